// The best plan within a budget.

/** @import { Passage } from "../protocol.d.ts" */

import { h, valueOf } from "../dom.js";
import { button, labelled } from "../parts/controls.js";
import { awaited, passages } from "../parts/passages.js";
import { state, update } from "../state.js";
import { fitInUse, ranking } from "../study/reading.js";
import { watch } from "../study/watching.js";
import { exportFile } from "./exporting.js";

export function planPanel() {
  const { text, budget } = state;
  const input = h("input", {
    value: budget,
    inputmode: "decimal",
    placeholder: "no limit",
    oninput(event) {
      sessionStorage.setItem("dsep budget", valueOf(event));
      update({ budget: valueOf(event) });
    },
  });
  return h(
    "section.plan",
    { key: "plan" },
    h(
      "div.row",
      {},
      labelled("Budget left to spend", input),
      button("Field guide", () => exportFile("field-guide.html"), { class: "primary" }),
    ),
    awaited("plan", watch("plan", { text, budget, fit: fitInUse() }), (list) =>
      list.filter(({ text }) => text !== ranking()?.value?.sentence).map(part),
    ),
  );
}

/**
 * The plan's outline is set as steps, each as deep as it was indented.
 * @param {Passage} passage
 */
function part(passage) {
  if (passage.kind !== "verbatim") return passages([passage]);
  const steps = passage.text.split("\n").map((line) => {
    const depth = (line.length - line.trimStart().length) / 2;
    return h("li", { style: { marginLeft: `${depth * 14}px` } }, line.trim());
  });
  return h("ol.outline", {}, steps);
}
