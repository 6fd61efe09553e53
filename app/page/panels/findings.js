// Recording what was found, and how the answer moved with each finding.

/** @import { Searchable } from "../protocol.d.ts" */

import { h, valueOf } from "../dom.js";
import { menu } from "../parts/controls.js";
import { awaited, passages } from "../parts/passages.js";
import { currentProblem } from "../parts/problems.js";
import { grid, page } from "../parts/sheets.js";
import { state } from "../state.js";
import { edit } from "../study/editing.js";
import { fitInUse, namesAt, ranking, stated, valueInWords } from "../study/reading.js";
import { watch } from "../study/watching.js";

const IN_VAIN = "nothing";

export function findingsPage() {
  const { searchable = [], known } = state.outline ?? {};
  const clues = searchable.filter(({ name, found }) => found || !Object.hasOwn(known ?? {}, name));
  const isTraced =
    namesAt("findings").length > 0 && !currentProblem() && ranking()?.value?.sentence;
  return page(
    "Findings",
    "Record what each search turned up. The answer and the ranking follow at once.",
    clues.length
      ? grid(["Clue", "Found", "Date", "Note"], clues.map(row))
      : h("p.empty", {}, "There is nothing to look for yet. Draw a theory, or add evidence."),
    isTraced && [
      h("h2", {}, "How the answer moved"),
      awaited("trace", watch("trace", { text: state.text, fit: fitInUse() }), passages),
    ],
  );
}

/**
 * Record a finding that is given as text, or with null take it back.
 * @param {string} name
 * @param {string | null} found
 */
export function record(name, found) {
  const value = reportsOf(name).find((report) => String(report) === found);
  return edit("record", { name, found: value ?? found });
}

/**
 * @param {string} name
 * @param {string} found
 */
export function findingInWords(name, found) {
  const reports = reportsOf(name);
  const isInVain = found === IN_VAIN && !reports.includes(found);
  return isInVain ? "could not tell" : valueInWords(found, reports);
}

/** @param {string} name */
function reportsOf(name) {
  return state.outline?.searchable.find((each) => each.name === name)?.reports ?? [];
}

/** @param {Searchable} clue */
function row({ name, label, reports, found }) {
  /** @type {Array<[string | null, string]>} */
  const options = [...new Set([...reports.map(String), IN_VAIN, found ?? IN_VAIN])].map((each) => [
    each,
    findingInWords(name, each),
  ]);
  /** @param {"date" | "note"} key */
  const annotation = (key) =>
    h("input", {
      type: key === "date" ? "date" : "text",
      value: String(stated("findings", name, key) ?? ""),
      disabled: found === null,
      "aria-label": `${label}: ${key}`,
      oninput: (event) => edit("annotate", { name, key, typed: valueOf(event) }, `${key} ${name}`),
    });
  const finding = menu([[null, "not looked for"], ...options], found, (to) => record(name, to), {
    "aria-label": `${label}: found`,
    class: found !== null && "recorded",
  });
  return {
    place: ["findings", name],
    cells: [label, finding, annotation("date"), annotation("note")],
  };
}
