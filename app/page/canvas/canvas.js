// The drawing, with its tools, its key, and the field in which a node is named.

/** @import { Naming } from "../types.d.ts" */

import { h, valueOf } from "../dom.js";
import { isWelcome, welcome } from "../panels/welcome.js";
import { button, iconButton, menu } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { state, update } from "../state.js";
import { catchUp } from "../study/editing.js";
import { labelOf, namesAt, ranking } from "../study/reading.js";
import { finishNaming, startLink, startNode, tidy } from "./actions.js";
import { measureView, toWindow, view, zoomBy } from "./camera.js";
import { drawing } from "./drawing.js";

export function canvas() {
  return h(
    "section.canvas",
    { key: "canvas", mounted: measureView },
    !isWelcome() && tools(),
    drawing(),
    isWelcome() ? welcome() : h("div.foot", { key: "foot" }, caption(), zooming()),
    !isWelcome() && !state.outline?.nodes.length && !state.naming && undrawn(),
    state.naming && nameBox(state.naming),
  );
}

/** @param {string | null} theory */
export function showTheory(theory) {
  update({ theory, page: "theory", selection: null, camera: null });
  catchUp();
}

function tools() {
  const { linking, outline } = state;
  const disabled = (outline?.nodes.length ?? 0) < 2;
  /** @type {Array<[string | null, string]>} */
  const theories = namesAt("theories").map((name) => [name, `Theory: ${name}`]);
  /** @type {(confound: boolean, title: string) => import("../types.d.ts").Props} */
  const tool = (confound, title) => ({
    "aria-pressed": linking?.confound === confound,
    title,
    disabled,
  });
  return h(
    "div.tools",
    { key: "tools" },
    h(
      "div.cluster",
      { role: "toolbar", "aria-label": "Drawing" },
      button([icon("plus"), "Node"], () => startNode(), { title: "Add a node (N)" }),
      button([icon("arrow"), "Arrow"], () => startLink(false), tool(false, "Draw an arrow (A)")),
      button(
        [icon("confound"), "Confound"],
        () => startLink(true),
        tool(true, "Join two nodes that share a hidden cause (C)"),
      ),
      button([icon("tidy"), "Tidy"], tidy, { title: "Lay the drawing out afresh (T)", disabled }),
    ),
    theories.length > 0 && menu(theories, state.theory, showTheory, { "aria-label": "Theory" }),
  );
}

/** Why the drawing is empty, though the study is not. */
function undrawn() {
  if (state.waiting.length) return null;
  const [words, label, page] = state.outline?.problem
    ? /** @type {const} */ (["The drawing returns once the text is mended.", "Study file", "text"])
    : /** @type {const} */ ([
        "This theory has no drawing, and needs none: evidence alone can tell it from its rivals.",
        "Evidence",
        "evidence",
      ]);
  const go = button(`Go to ${label}`, () => update({ page }));
  return h("div.undrawn", { key: "undrawn" }, h("p", {}, words), go);
}

function zooming() {
  return h(
    "div.cluster",
    { key: "zoom" },
    iconButton("minus", "Zoom out", () => zoomBy(0.8)),
    iconButton("plus", "Zoom in", () => zoomBy(1.25)),
    iconButton("fit", "Show everything", () => update({ camera: null })),
  );
}

/** What to do next while drawing; and once there is a ranking, the key to the shading. */
function caption() {
  const advice = nextStep();
  if (advice) return h("p.advice", { role: "status" }, advice);
  const entries = Object.entries({
    informative: "teaches",
    uninformative: "teaches nothing on these beliefs",
    separated: "cannot teach",
    observed: "known",
  });
  return h(
    "ul.key",
    { "aria-label": "Key" },
    ranking()?.value?.sentence &&
      entries.map(([verdict, words]) => h("li", {}, h("i", { class: verdict }), words)),
  );
}

function nextStep() {
  const { linking, naming, outline } = state;
  if (naming) return "Type a short name, such as Aid or Protest, and press Enter.";
  if (linking?.from) {
    const from = labelOf(linking.from);
    if (linking.confound) return `Choose the node that shares a hidden cause with ${from}.`;
    return `Choose what ${from} affects, or an empty spot for a new node.`;
  }
  if (linking) return linking.confound ? "Choose the first of the two nodes." : "Choose the cause.";
  if (outline?.problem || outline?.arrows.length) return null;
  if (!outline?.nodes.length) return "Double-click anywhere to add a node.";
  return "Drag from a node's round handle to its effect, or to an empty spot.";
}

/** @param {Naming} naming */
function nameBox(naming) {
  const { x, y } = toWindow(naming);
  /** @param {string} typed */
  const finish = (typed) => state.naming === naming && finishNaming(typed);
  return h("input.naming", {
    key: JSON.stringify(naming),
    "aria-label": "Name of the node",
    placeholder: "Name",
    value: naming.typed ?? naming.renames ?? "",
    autocomplete: "off",
    style: {
      left: `${Math.min(Math.max(x, 90), view.width - 90)}px`,
      top: `${Math.min(Math.max(y, 30), view.height - 30)}px`,
    },
    mounted: (input) => (input.focus(), /** @type {HTMLInputElement} */ (input).select()),
    onblur: (event) => finish(valueOf(event) === naming.typed ? "" : valueOf(event)),
    onkeydown(event) {
      if (event.key === "Enter" && !event.isComposing) finish(valueOf(event));
      if (event.key === "Escape") finish("");
    },
  });
}
