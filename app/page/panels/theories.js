// The table of rival theories.

import { showTheory } from "../canvas/canvas.js";
import { h } from "../dom.js";
import { button } from "../parts/controls.js";
import { passages } from "../parts/passages.js";
import { currentProblem } from "../parts/problems.js";
import { addButton, controlsOf, grid, page } from "../parts/sheets.js";
import { state } from "../state.js";
import { namesAt, ranking } from "../study/reading.js";

export function theoriesPage() {
  const names = namesAt("theories");
  const notes = (!currentProblem() && ranking()?.value?.notes) || [];
  const start = state.outline?.nodes.length
    ? "You have one theory. A rival starts as a copy of it, which you then redraw."
    : "A theory needs no drawing. Name the rivals here, and say under Evidence how likely each " +
      "item is if each theory is true.";
  return page(
    "Rival theories",
    "When several accounts compete and only one can be true, give each a weight: its odds before " +
      "you knew anything of this case. A clue can then teach by telling them apart.",
    names.length
      ? grid(["Name", "What it says", "Weight", "Note", "", ""], names.map(row))
      : h("p.empty", {}, start),
    addButton("theories", "Add a rival theory"),
    names.length > 1 && notes.length > 0 && [h("h2", {}, "How they stand"), passages(notes)],
  );
}

/** @param {string} name */
function row(name) {
  const { place, cell, bin, name: named } = controlsOf("theories", name);
  const draw = button("Draw it", () => showTheory(name), { "aria-label": `Draw ${name}` });
  return {
    place,
    cells: [
      named,
      cell("label", "text"),
      cell("weight", "number", "1"),
      cell("note", "text"),
      draw,
      bin,
    ],
  };
}
