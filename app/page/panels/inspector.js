// The pane beside the drawing: the question, or the node or arrow that is selected.

import { select } from "../canvas/actions.js";
import { h } from "../dom.js";
import { button } from "../parts/controls.js";
import { state } from "../state.js";
import { nodeNamed } from "../study/reading.js";
import { arrowPanel } from "./arrow.js";
import { nodePanel } from "./node.js";
import { questionPanel } from "./question.js";

export function inspector() {
  const details = selected();
  const back = button("‹ The question", () => select(null), { class: "link back" });
  return h(
    "aside.inspector",
    { key: state.selection?.kind, "aria-label": "Details" },
    details ? [back, details] : questionPanel(),
  );
}

function selected() {
  const { selection, outline } = state;
  if (selection?.kind === "node") {
    const node = nodeNamed(selection.name);
    return node && nodePanel(node);
  }
  const arrow = outline?.arrows.find(
    ({ cause, effect, confound }) =>
      cause === selection?.cause && effect === selection.effect && confound === selection.confound,
  );
  return arrow && arrowPanel(arrow);
}
