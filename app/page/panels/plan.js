// The best plan within a budget.

/** @import { Passage, Terms } from "../protocol.d.ts" */
/** @import { Child } from "../types.d.ts" */

import { h, valueOf } from "../dom.js";
import { button, labelled } from "../parts/controls.js";
import { awaited, passages } from "../parts/passages.js";
import { state, update } from "../state.js";
import { fitInUse, ranking } from "../study/reading.js";
import { watch } from "../study/watching.js";
import { exportFile } from "./exporting.js";

const OPEN_DEPTH = 2;

export function planPanel() {
  const { text, terms } = state;
  const guide = button("Field guide", () => exportFile("field-guide.html"), { class: "primary" });
  return h(
    "section.plan",
    { key: "plan" },
    h(
      "div.row",
      {},
      labelled("Budget left", term("budget", "no limit", "In the unit of the costs")),
      labelled("Sure enough at", term("until", "never", "Stop at this chance, such as 0.9")),
      guide,
    ),
    awaited("plan", watch("plan", { text, terms, fit: fitInUse() }), (list) =>
      list.filter(({ text }) => text !== ranking()?.value?.sentence).map(part),
    ),
  );
}

/**
 * @param {keyof Terms} key
 * @param {string} placeholder
 * @param {string} title
 */
function term(key, placeholder, title) {
  /** @param {Event} event */
  function oninput(event) {
    update({ terms: { ...state.terms, [key]: valueOf(event) } });
    sessionStorage.setItem("dsep terms", JSON.stringify(state.terms));
  }
  return h("input", { value: state.terms[key], inputmode: "decimal", placeholder, title, oninput });
}

/** @param {Passage} passage */
function part(passage) {
  if (passage.kind !== "verbatim") return passages([passage]);
  return h("div.outline", { key: passage.text }, steps(passage.text.split("\n"), 0));
}

/**
 * The plan's outline, in which a step holds those that are indented below it.
 * All but the first few are folded away, until what leads to them has been found.
 * @param {string[]} lines
 * @param {number} depth
 * @returns {Child[]}
 */
function steps(lines, depth) {
  const starts = lines.flatMap((line, at) => (at === 0 || line[2 * depth] !== " " ? [at] : []));
  return starts.map((start, at) => {
    const [line = "", ...below] = lines.slice(start, starts[at + 1]);
    if (!below.length) return h("p", {}, line.trim());
    const summary = h("summary", {}, line.trim());
    return h("details", { open: depth < OPEN_DEPTH }, summary, steps(below, depth + 1));
  });
}
