// Results as Python words them, and how to show one that is still on its way.

/** @import { Passage, Requests } from "../protocol.d.ts" */
/** @import { Child, Watched } from "../types.d.ts" */

import { h } from "../dom.js";
import { update } from "../state.js";
import { restart, stop } from "../study/watching.js";
import { button } from "./controls.js";
import { complaint } from "./problems.js";

/** @param {Passage[]} list */
export function passages(list) {
  return h("div.passages", {}, list.map(passage));
}

/**
 * A watched result: its progress with a way to stop, its problem, or what `show` makes of it.
 * @template T
 * @param {keyof Requests} name
 * @param {Watched<T>} watched
 * @param {(value: T) => Child} show
 */
export function awaited(name, { value, problem, busy, stopped, progress }, show) {
  const again = () => (restart(name), update());
  const shown = problem ? complaint(problem.message) : value && show(value);
  return h(
    "div.awaited",
    { key: name, "aria-busy": busy },
    busy && working("Working…", progress, () => stop(name)),
    stopped && h("p.hint", {}, "Stopped. ", button("Start again", again, { class: "link" })),
    h("div.latest", { key: "latest" }, shown),
  );
}

/**
 * @param {string} label
 * @param {number | null} progress
 * @param {() => void} onStop
 */
export function working(label, progress, onStop) {
  const known = progress ? { key: "known", value: progress } : {};
  const bar = h("progress", { "aria-label": label, ...known });
  return h("div.working", { key: "working" }, h("span", {}, label), bar, button("Stop", onStop));
}

/** @param {number} share */
export function bar(share) {
  return h("span.bar", {}, h("span", { style: { width: `${100 * share}%` } }));
}

/** @param {Passage} block */
function passage({ kind, text, rows, numeric }) {
  if (kind === "heading") return h("h3", {}, text);
  if (kind === "verbatim") return h("pre", {}, text);
  if (kind === "paragraph") return h("p", {}, text);
  /** @type {(tag: string, cells: string[]) => Child} */
  const row = (tag, cells) =>
    h(
      "tr",
      {},
      cells.map((cell, at) => h(tag, { class: numeric[at] && "number" }, cell)),
    );
  const [headers = [], ...body] = rows;
  const lines = body.map((cells) => row("td", cells));
  const table = h("table", {}, h("thead", {}, row("th", headers)), h("tbody", {}, lines));
  return h("div.scrolls", { tabindex: 0 }, table, text && h("p.hint", {}, text));
}
