// The clues, best first. The chosen one opens, to show what each finding would do and why.

/** @import { Ranked, RankedClue } from "../protocol.d.ts" */

import { reveal } from "../canvas/camera.js";
import { reason } from "../canvas/drawing.js";
import { h } from "../dom.js";
import { button } from "../parts/controls.js";
import { bar, passages } from "../parts/passages.js";
import { state, update } from "../state.js";
import { edit } from "../study/editing.js";
import { stated } from "../study/reading.js";
import { findingInWords, record } from "./findings.js";

const SHOWN = 60;

const VERDICTS = {
  uninformative: "teaches nothing",
  separated: "cannot teach",
  observed: "known",
};

let showsAll = false;

/** @param {Ranked} ranked */
export function rankingPanel({ advice, clues, notes }) {
  const shown = clues.filter((clue, at) => showsAll || at < SHOWN || clue.name === state.clue);
  const showAll = () => ((showsAll = true), update());
  return h(
    "section.ranking",
    { key: "ranking" },
    passages(advice),
    clues.length > 0 && clues[0]?.verdict !== "informative" && wayForward(),
    clues.length > 0 &&
      h("div.heads", {}, h("span", {}, "Clue"), h("span", {}, "Learning"), h("span", {}, "Cost")),
    h("ol.clues", {}, shown.map(entry)),
    shown.length < clues.length && button(`Show all ${clues.length}`, showAll, { class: "link" }),
    clues.length > 0 &&
      h(
        "p.hint",
        {},
        "Learning is the share of your uncertainty that a clue is expected to remove. ",
        "Choose a clue to see why.",
      ),
    notes.length > 0 && h("div.notes", { key: "notes" }, passages(notes)),
  );
}

/** What to try where no clue teaches anything. */
function wayForward() {
  const sign = () => edit("enter", { place: ["signs"], typed: "+", reading: "text" });
  const isUnsigned = state.outline?.arrows.some((arrow) => arrow.sign === "?" && !arrow.confound);
  if (!isUnsigned || (stated("signs") ?? "?") !== "?") {
    return h("p.hint", {}, "Clues can still teach in combination. The plan looks for that.");
  }
  return [
    h("p", {}, "Choose each arrow, and say which way it works. Or, for all that have no sign:"),
    h("div.row", {}, button("No cause lowers its effect", sign, { class: "primary" })),
  ];
}

/** @param {RankedClue} clue */
function entry(clue) {
  const { name, title, verdict, learning, share, cost } = clue;
  const isOpen = state.clue === name;
  function onclick() {
    update({ clue: isOpen ? null : name });
    if (!isOpen) reveal(clue.node);
  }
  return h(
    "li",
    { key: name, class: verdict, "data-clue": name },
    h(
      "button.clue",
      { type: "button", "aria-expanded": isOpen, onclick },
      h("span.title", {}, title),
      h("span.learning", {}, verdict === "informative" ? learning : VERDICTS[verdict]),
      h("span.cost", {}, cost),
      verdict === "informative" && bar(share),
    ),
    isOpen && details(clue),
  );
}

/** @param {RankedClue} clue */
function details({ name, verdict, outcomes, reason: whyNot }) {
  const rows = outcomes.map(({ found, chance, answer }) => {
    const words = findingInWords(name, found);
    const props = { class: "link", "aria-label": `Record ${words}` };
    return h(
      "tr",
      {},
      h("td", {}, words),
      h("td.number", {}, chance),
      h("td.number", {}, answer),
      h(
        "td.number",
        {},
        button("Record", () => record(name, found), props),
      ),
    );
  });
  const headers = ["If you find", "Chance", "Answer", ""].map((text, at) =>
    h("th", { class: at > 0 && "number" }, text),
  );
  return h(
    "div.details",
    {},
    rows.length > 0 && h("table", {}, h("thead", {}, h("tr", {}, headers)), h("tbody", {}, rows)),
    whyNot && h("p", {}, whyNot),
    verdict.endsWith("informative") && h("p.path", {}, reason()?.value?.sentence),
  );
}
