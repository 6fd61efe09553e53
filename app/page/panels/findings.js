// Recording what was found, and how the answer moved with each finding.

/** @import { Searchable } from "../protocol.d.ts" */

import { h, valueOf } from "../dom.js";
import { button, iconButton, menu } from "../parts/controls.js";
import { awaited, passages } from "../parts/passages.js";
import { currentProblem } from "../parts/problems.js";
import { grid, page } from "../parts/sheets.js";
import { state, update } from "../state.js";
import { edit } from "../study/editing.js";
import { fitInUse, namesAt, ranking, stated, valueInWords } from "../study/reading.js";
import { watch } from "../study/watching.js";

const IN_VAIN = "nothing";

/** The clue whose finding is about to be recorded. @type {string | null} */
let chosen = null;

export function findingsPage() {
  const { searchable = [], known } = state.outline ?? {};
  const names = namesAt("findings");
  const found = names.flatMap((name) => searchable.filter((clue) => clue.name === name));
  const open = searchable.filter((clue) => !clue.found && !Object.hasOwn(known ?? {}, clue.name));
  const isTraced = !currentProblem() && Boolean(ranking()?.value?.sentence);
  return page(
    "Findings",
    "Record what each search turned up. The answer and the ranking follow at once.",
    found.length > 0 && grid(["Clue", "Found", "Date", "Note", ""], found.map(row)),
    open.length > 0 && recorder(open),
    !searchable.length &&
      h("p.empty", {}, "There is nothing to look for yet. Draw a theory, or add evidence."),
    isTraced && [
      h("h2", {}, found.length ? "How the answer moved" : "What each clue could show"),
      awaited("trace", watch("trace", { text: state.text, fit: fitInUse() }), passages),
    ],
  );
}

/** @param {Searchable[]} open */
function recorder(open) {
  /** @type {Array<[string | null, string]>} */
  const options = open.map(({ name, label }) => [name, label]);
  const clue = open.find(({ name }) => name === chosen);
  /** @param {string | null} name */
  const choose = (name) => ((chosen = name), update());
  const buttons =
    clue &&
    possible(clue).map(([found, words]) =>
      button(words, () => (choose(null), record(clue.name, found))),
    );
  return h(
    "div.recorder.row",
    { key: "recorder" },
    menu([[null, "Choose a clue that you looked for…"], ...options], clue?.name ?? null, choose, {
      "aria-label": "The clue looked for",
    }),
    clue && [h("span", {}, "You found:"), buttons],
  );
}

/**
 * What a search could turn up, each with its words.
 * @param {Searchable} clue
 * @returns {Array<[string | null, string]>}
 */
function possible({ name, reports, found }) {
  const findings = new Set([...reports.map(String), IN_VAIN, found ?? IN_VAIN]);
  return [...findings].map((each) => [each, findingInWords(name, each)]);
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
function row(clue) {
  const { name, label, found } = clue;
  /** @param {"date" | "note"} key */
  const annotation = (key) =>
    h("input", {
      type: key === "date" ? "date" : "text",
      value: String(stated("findings", name, key) ?? ""),
      "aria-label": `${label}: ${key}`,
      oninput: (event) => edit("annotate", { name, key, typed: valueOf(event) }, `${key} ${name}`),
    });
  const cells = [
    label,
    menu(possible(clue), found, (to) => record(name, to), { "aria-label": `${label}: found` }),
    annotation("date"),
    annotation("note"),
    iconButton("bin", `Take back ${label}`, () => record(name, null)),
  ];
  return { place: ["findings", name], cells };
}
