// The pane that follows every edit: the answer, and the ranking or the plan.

/** @import { Chance, Problem, Ranked } from "../protocol.d.ts" */

import { select } from "../canvas/actions.js";
import { h } from "../dom.js";
import { button, choices } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { awaited, bar } from "../parts/passages.js";
import { complaint, currentProblem, goTo } from "../parts/problems.js";
import { state, update } from "../state.js";
import { fitInUse, ranking } from "../study/reading.js";
import { fit } from "./data.js";
import { planPanel } from "./plan.js";
import { questionInWords } from "./question.js";
import { rankingPanel } from "./ranking.js";

export function results() {
  const [ranked, problem] = [ranking(), currentProblem()];
  const shown = problem
    ? trouble(problem)
    : ranked
      ? awaited("rank", ranked, (value) => (value.sentence ? advice(value) : steps()))
      : steps();
  return h("aside.results", { key: "results", "aria-label": "Results" }, shown);
}

/** @param {Ranked} ranked */
function advice(ranked) {
  /** @type {Array<[typeof state.result, string]>} */
  const tabs = [
    ["ranking", "What to look for"],
    ["plan", "Plan for a budget"],
  ];
  return [
    answer(ranked),
    choices("Results", tabs, state.result, (result) => update({ result }), "tabs"),
    state.result === "plan" ? planPanel() : rankingPanel(ranked),
  ];
}

/** @param {Ranked} ranked */
function answer({ answer: figures, sentence }) {
  const rows = figures.map(({ name, shown, share }) =>
    h(
      "div.figure",
      { key: name, class: name && "named" },
      name && h("span", {}, name),
      h("strong", {}, shown),
      share !== null && bar(share),
    ),
  );
  return h(
    "section.answer",
    { key: "answer", "aria-live": "polite" },
    h("h2", {}, fitInUse() ? "The answer, after the data" : "The answer so far"),
    h("p.asked", {}, questionInWords()),
    rows,
    questionInWords() && !fitInUse() ? inPlainWords(figures, sentence) : h("p.hint", {}, sentence),
  );
}

/**
 * Under a plain question, the answer's own sentence, with its formulas, is folded away.
 * @param {Chance[]} figures
 * @param {string} sentence
 */
function inPlainWords([first], sentence) {
  const what =
    first?.share === null ? "The expected value" : first?.name ? "The chances" : "The chance";
  const summary = h("summary", {}, `${what}, given what you know so far`);
  return h("details.hint", {}, summary, h("p", {}, sentence));
}

/** @param {Problem} problem */
function trouble(problem) {
  const { data } = state;
  const withoutData = () => data && update({ data: { ...data, used: false } });
  return h(
    "section.trouble",
    { key: "trouble" },
    h("h2", {}, "Something needs mending"),
    problem.place.length > 0 && h("p.place", {}, problem.place.join(" › ")),
    complaint(problem.message),
    h(
      "div.row",
      {},
      (problem.place.length > 0 || problem.line !== null) && button("Show me", () => goTo(problem)),
      data?.used && [
        button("Fit again", () => fit(data.file)),
        button("Rank without the data", withoutData),
      ],
    ),
    h("p.hint", {}, "Nothing is lost. The ranking comes back once this is mended, or undone."),
  );
}

/** The way from an empty page to a field guide. */
function steps() {
  const isDrawn = Boolean(state.outline?.arrows.length);
  const toQuestion = () => (update({ page: "theory" }), select(null));
  const list = [
    [
      "Draw your theory",
      "A node for each thing that may or may not happen, and an arrow from each cause to its effects.",
    ],
    ["Ask about your case", "Pick the cause and the outcome, and say what you already know."],
    ["See what to look for", "The clues are ranked here, afresh after every change."],
    [
      "Take a field guide along",
      "Set a budget and print the plan. Record your findings, and watch the answer move.",
    ],
  ].map(([title, words], at) =>
    h(
      "li",
      { "aria-current": at === Number(isDrawn) ? "step" : null },
      h("span.count", {}, isDrawn && at === 0 ? icon("tick") : String(at + 1)),
      h(
        "div",
        {},
        h("strong", {}, title),
        h("p", {}, words),
        isDrawn && at === 1 && button("Ask the question", toQuestion, { class: "primary" }),
      ),
    ),
  );
  return h("section", { key: "steps" }, h("h2", {}, "Four steps"), h("ol.steps", {}, list));
}
