// The query and what is known, from plain questions or typed.

/** @import { Node, Question } from "../protocol.d.ts" */

import { h } from "../dom.js";
import { button, checkbox, field, iconButton, labelled, menu } from "../parts/controls.js";
import { problemAt } from "../parts/problems.js";
import { state, update } from "../state.js";
import { edit } from "../study/editing.js";
import { labelOf, namesAt, nodeNamed, stated, valueInWords } from "../study/reading.js";

/**
 * The questions that can be asked of a cause and an outcome.
 * @param {string} cause
 * @param {string} outcome
 * @returns {Record<Question["form"], string>}
 */
function forms(cause, outcome) {
  const isYesNo = nodeNamed(state.outline?.question?.outcome ?? "")?.values.join() === "0,1";
  return {
    raised: `Did ${cause} ${isYesNo ? "cause" : "raise"} ${outcome}?`,
    lowered: `Did ${cause} ${isYesNo ? "prevent" : "lower"} ${outcome}?`,
    mattered: `Did ${cause} matter to ${outcome}?`,
    effect: `What is the effect of ${cause} on ${outcome}?`,
  };
}

/** The question while its cause or its outcome is still to be chosen. @type {Question} */
let partial = { form: "raised", cause: "", outcome: "" };
let wantsToType = false;

/** The query as a plain question, if it is one. */
export function questionInWords() {
  const { question, query_place: place = [] } = state.outline ?? {};
  if (question)
    return forms(`“${labelOf(question.cause)}”`, `“${labelOf(question.outcome)}”`)[question.form];
  if (stated(...place) === "theory") return "Which theory is right?";
  const node = nodeAsked();
  return node ? `What is “${node.label}” in this case?` : "";
}

/** The node, if the query is just a node. */
function nodeAsked() {
  return nodeNamed(String(stated(...(state.outline?.query_place ?? []))).replaceAll("`", ""));
}

export function questionPanel() {
  const { nodes = [], question, known, query_place: place = [] } = state.outline ?? {};
  const hasTheories = namesAt("theories").length > 0;
  if (nodes.length < 2 && !hasTheories) {
    const hint = "Once there are two nodes, you can ask here whether one caused the other.";
    return h("section", {}, h("h2", {}, "The question"), h("p.hint", {}, hint));
  }
  const asksWhich = hasTheories && stated(...place) === "theory";
  const mustType = (!questionInWords() && stated(...place) !== undefined) || !known;
  const isTyped = wantsToType || mustType || namesAt("query").length > 1;
  const toggle = () => ((wantsToType = !wantsToType), update());
  /** @param {boolean} which */
  const askWhich = (which) =>
    edit("enter", { place, typed: which ? "theory" : "", reading: "text" });
  return [
    h(
      "section",
      { key: "question" },
      h("h2", {}, "The question"),
      hasTheories && checkbox("Ask which theory is right", asksWhich, askWhich),
      !asksWhich && nodes.length > 1 && plainQuestion(nodes, question ?? partial),
      !asksWhich && !question && askingForNode(nodes),
      isTyped ? typedQueries() : problemAt(["query"]),
    ),
    h(
      "section",
      { key: "known" },
      nodes.length > 0 && h("h2", {}, "What you already know"),
      known && knownValues(nodes, known),
      isTyped &&
        labelled("Given", field(["given"], "text", { class: "code", spellcheck: "false" }), {
          place: ["given"],
          hint: "Any statement, such as X==1 & Y==1.",
        }),
      problemAt(["given"]),
      !mustType &&
        button(isTyped ? "Hide the formulas" : "Type a query", toggle, { class: "link" }),
    ),
    nodes.length > 1 && h("section", { key: "signs" }, h("h2", {}, "Beliefs"), usualSign()),
  ];
}

/**
 * @param {Node[]} nodes
 * @param {Question} question
 */
function plainQuestion(nodes, question) {
  /** @param {Partial<Question>} changes */
  function choose(changes) {
    partial = { ...(state.outline?.question ?? partial), ...changes };
    const { cause, outcome } = partial;
    if (!nodeNamed(cause) || !nodeNamed(outcome)) return update();
    edit("ask", partial).then(() => (partial = { form: "raised", cause: "", outcome: "" }));
  }
  /** @param {"cause" | "outcome"} role */
  function nodeMenu(role) {
    /** @type {Array<[string, string]>} */
    const options = nodes.map(({ name, label }) => [name, label]);
    const chosen = nodeNamed(question[role]) ? question[role] : "";
    if (!chosen) options.unshift(["", "Choose…"]);
    return menu(options, chosen, (name) => choose({ [role]: name }));
  }
  const { form } = question;
  const wordings = /** @type {Array<[Question["form"], string]>} */ (
    Object.entries(forms("it", "the outcome"))
  );
  return [
    labelled("Which cause are you asking about?", nodeMenu("cause")),
    labelled("Which outcome?", nodeMenu("outcome")),
    state.outline?.question &&
      labelled(
        "What do you want to know?",
        menu(wordings, form, (form) => choose({ form })),
      ),
  ];
}

/** @param {Node[]} nodes */
function askingForNode(nodes) {
  /** @type {Array<[string, string]>} */
  const options = nodes.map(({ name, label }) => [name, label]);
  const chosen = nodeAsked()?.name ?? "";
  if (!chosen) options.unshift(["", "Choose…"]);
  const choice = menu(options, chosen, (name) => edit("ask_about", { name }));
  return nodes.length > 0 && labelled("Or find out about one node", choice);
}

function typedQueries() {
  const names = namesAt("query");
  const hint = "Y[X=1] is what Y would be, were X set to 1. Put a name with spaces in `backticks`.";
  const places = names.length ? names.map((name) => ["query", name]) : [["query"]];
  const props = { class: "code", spellcheck: "false", rows: 2, placeholder: "Y[X=1] > Y[X=0]" };
  return places.map((place, at) =>
    labelled(place[1] ? `Query: ${place[1]}` : "Query", field(place, "text", props, "textarea"), {
      place,
      hint: at === 0 && hint,
    }),
  );
}

/**
 * @param {Node[]} nodes
 * @param {Record<string, string | number>} known
 */
function knownValues(nodes, known) {
  /** @type {(name: string, value: string | number | null) => unknown} */
  const know = (name, value) => edit("know", { name, value });
  const rows = nodes
    .filter(({ name }) => Object.hasOwn(known, name))
    .map(({ name, label, values }) => {
      /** @type {Array<[string | number | null, string]>} */
      const options = values.map((value) => [value, valueInWords(value, values)]);
      return h(
        "div.pair",
        { key: name },
        h("span", {}, label),
        menu(options, known[name] ?? null, (value) => know(name, value), { "aria-label": label }),
        iconButton("close", `${label} is not known`, () => know(name, null)),
      );
    });
  /** @type {Array<[Node | null, string]>} */
  const others = nodes
    .filter(({ name, latent }) => !latent && !Object.hasOwn(known, name))
    .map((node) => [node, node.label]);
  /** @param {Node | null} node */
  const add = (node) => node && know(node.name, node.values.at(-1) ?? null);
  return [
    rows,
    others.length > 0 &&
      menu([[null, "Add something known…"], ...others], null, add, {
        "aria-label": "Add something known",
        class: "adding",
      }),
  ];
}

function usualSign() {
  /** @type {Array<[string, string]>} */
  const options = [
    ["+", "never lowers its effect (+)"],
    ["-", "never raises its effect (−)"],
    ["?", "may work either way"],
  ];
  /** @param {string} typed */
  const choose = (typed) => edit("enter", { place: ["signs"], typed, reading: "text" });
  return labelled(
    "Unless its arrow says otherwise, a cause",
    menu(options, String(stated("signs") ?? "?"), choose),
    { place: ["signs"], hint: "Choose a node or an arrow in the drawing to say more about it." },
  );
}
