// A node's beliefs, as signs, chances or strengths, with the effects that they imply.

/** @import { Chance, ChanceRow, Edits, Implied, Node } from "../protocol.d.ts" */

import { h } from "../dom.js";
import { button, choices, field, labelled, menu } from "../parts/controls.js";
import { currentProblem, problemAt } from "../parts/problems.js";
import { state, update } from "../state.js";
import { edit } from "../study/editing.js";
import { inForce, labelOf, nodeNamed, scope, stated, valueInWords } from "../study/reading.js";
import { watch } from "../study/watching.js";

/** @param {Node} node */
export function beliefs(node) {
  const file = state.outline?.filed_in;
  const title = node.parents.length ? "How its causes work" : "How common it is";
  const editors = file ? filed(file) : stating(node);
  return h("section", { key: "beliefs" }, h("h2", {}, title), editors, implications(node));
}

/** @param {string} file */
function filed(file) {
  const copy = button("Copy them here", () => edit("take_in", {}), { class: "link" });
  return h("p.hint", {}, `The beliefs are read from ${file}. `, copy, " to change them.");
}

/** @param {Node} node */
function stating(node) {
  const { name, parents, values, others } = node;
  /** @type {Array<[Node["beliefs"], string]>} */
  const ways = [
    ["signs", parents.length ? "Signs" : "No view"],
    ["chances", "Chances"],
  ];
  if (parents.length && values.length === 2) ways.push(["strengths", "Strengths"]);
  /** @param {Node["beliefs"]} beliefs */
  const restate = (beliefs) => edit("state_beliefs", { name, beliefs });
  const editor = { signs, chances, strengths }[node.beliefs](node);
  const problem = problemAt([...scope(), "nodes", name, node.beliefs]);
  return [
    choices("State beliefs as", ways, node.beliefs, (way) => way !== node.beliefs && restate(way)),
    editor,
    problem,
    problem &&
      node.beliefs === "chances" &&
      button("Start the table again", () => restate("chances"), { class: "link" }),
    others.length > 0 &&
      h(
        "p.hint",
        {},
        `The study also states ${others.join(", ")} for this node. `,
        button("See its text", () => update({ page: "text" }), { class: "link" }),
      ),
  ];
}

/**
 * @param {string} cause
 * @param {string} effect
 */
export function signChoices(cause, effect) {
  const arrow = state.outline?.arrows.find(
    (each) => each.cause === cause && each.effect === effect && !each.confound,
  );
  /** @type {Array<[string, string]>} */
  const options = [
    ["+", "+ raises"],
    ["-", "− lowers"],
  ];
  if (nodeNamed(effect)?.beliefs === "signs") options.push(["?", "either"]);
  return choices(`Sign of ${labelOf(cause)}`, options, arrow?.sign ?? "?", (sign) =>
    edit("set_sign", { cause, effect, sign: /** @type {Edits["set_sign"]["sign"]} */ (sign) }),
  );
}

/** @param {Node} node */
function signs({ name, parents }) {
  return parents.map((parent) =>
    h("div.stack", { key: parent }, h("span", {}, labelOf(parent)), signChoices(parent, name)),
  );
}

/** @param {Node} node */
function chances({ name, label, values, rows, parents, has_a_yes: isOne }) {
  const what = isOne
    ? `The chance that ${label} is “${valueInWords(values[1], values)}”`
    : `The chances of ${values.join(", ")}`;
  return [
    h("p.hint", {}, parents.length ? `${what}, when:` : `${what}:`),
    rows.map((row) => figureRow(rowInWords(row), row.place, "numbers", isOne ? "" : "several")),
    parents.length > 0 && coupling(name),
  ];
}

/**
 * A table does not say what would have happened in a single case. The coupling does.
 * @param {string} name
 */
function coupling(name) {
  const place = [...scope(), "nodes", name, "coupling"];
  const chosen = String(inForce(...place) ?? stated("coupling") ?? "monotone");
  /** @type {Array<[string, string]>} */
  const options = [
    ["monotone", "never runs against the table"],
    ["independent", "can run either way"],
  ];
  if (chosen === "unknown") options.unshift([chosen, "Choose…"]);
  const choice = menu(options, chosen, (typed) => edit("enter", { place, typed, reading: "text" }));
  return labelled("In a single case, an effect", choice, { place });
}

/** @param {ChanceRow} row */
function rowInWords({ setting, place }) {
  if (!setting) return place.at(-1) ?? "";
  const terms = Object.entries(setting).map(
    ([name, value]) => `${labelOf(name)}: ${valueInWords(value, nodeNamed(name)?.values ?? [])}`,
  );
  return terms.join(", ") || "In any case";
}

/** @param {Node} node */
function strengths({ name, label, parents }) {
  const place = [...scope(), "nodes", name];
  return [
    h("p.hint", {}, `The chance that each cause, on its own, brings ${label} about:`),
    parents.map((parent) => figureRow(labelOf(parent), [...place, "strengths", parent], "number")),
    figureRow("With none of them", [...place, "leak"], "number"),
  ];
}

/**
 * @param {string} label
 * @param {string[]} place
 * @param {"number" | "numbers"} reading
 */
function figureRow(label, place, reading, look = "") {
  const row = h("label.pair", { class: look }, h("span", {}, label), field(place, reading));
  return h("div", { key: place.join() }, row, problemAt(place));
}

/** @param {Node} node */
function implications({ name, values }) {
  if (currentProblem()) return null;
  const implied = watch("implied", { text: state.text, node: name, theory: state.theory }, name);
  const shown = implied.value && !implied.problem && effects(implied.value, values);
  return h("div", { key: "implied", "aria-busy": implied.busy }, shown);
}

/**
 * @param {Implied} implied
 * @param {unknown[]} values
 */
function effects({ effects, base_rates: rates }, values) {
  const often = rates.map(({ name, shown }) => `${valueInWords(name, values)} ${shown}`);
  return h(
    "div.implied",
    {},
    h("h3", {}, "This implies"),
    effects.map(({ cause, chances }) => split(labelOf(cause), chances)),
    often.length > 0 && h("p.hint", {}, `Across all cases: ${often.join(", ")}.`),
  );
}

/**
 * One bar, split among the ways in which a cause can work.
 * @param {string} cause
 * @param {Chance[]} chances
 */
function split(cause, chances) {
  const parts = chances.map(({ share }) => h("i", { style: { width: `${100 * (share ?? 0)}%` } }));
  const words = chances.filter(({ share }) => share).map(({ name, shown }) => `${name} ${shown}`);
  return h(
    "div.effect",
    { key: cause },
    h("span", {}, cause),
    h("span.split", {}, parts),
    h("span.hint", {}, words.join(" · ")),
  );
}
