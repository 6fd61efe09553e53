// Showing what is wrong with the study, at the place where it can be mended.

/** @import { Problem } from "../protocol.d.ts" */
/** @import { Page } from "../types.d.ts" */

import { h } from "../dom.js";
import { state, update } from "../state.js";
import { catchUp } from "../study/editing.js";
import { nodeNamed, ranking } from "../study/reading.js";

/** @type {Record<string, Page>} */
const PAGES = {
  nodes: "theory",
  maybe: "theory",
  query: "theory",
  given: "theory",
  signs: "theory",
  evidence: "evidence",
  trips: "evidence",
  informants: "evidence",
  theories: "theories",
  findings: "findings",
};

let isShown = false;

/** Call this before each drawing. */
export function forgetShown() {
  isShown = false;
}

export function currentProblem() {
  return state.outline?.problem ?? ranking()?.problem ?? null;
}

/**
 * Whether the problem is at this place, or within it.
 * @param {string[]} place
 */
export function isAtFault(place) {
  const problem = currentProblem();
  if (!problem) return false;
  // A node's keys may be stated for one theory or for all, and the fault is shown at either.
  const [faulty, here] = [withoutTheory(problem.place), withoutTheory(place)];
  return here.every((key, at) => faulty[at] === key);
}

/**
 * The problem, if it is within this place and no smaller place has shown it.
 * @param {string[]} place
 */
export function problemAt(place) {
  if (isShown || !isAtFault(place)) return null;
  isShown = true;
  return complaint(currentProblem()?.message ?? "");
}

/** @param {string} message */
export function complaint(message) {
  const [words, ...quoted] = message.split("\n");
  const lines = quoted.length > 0 && h("pre", {}, quoted.join("\n"));
  return h("div.complaint", { role: "alert" }, words, lines);
}

/** @param {Problem} problem */
export async function goTo({ place }) {
  const [first = "", name = ""] = withoutTheory(place);
  const isNode = first === "nodes";
  const isLost = state.outline?.problem || (isNode && place[0] === "nodes" && !nodeNamed(name));
  update({
    page: (!isLost && Object.hasOwn(PAGES, first) && PAGES[first]) || "text",
    selection: isNode ? { kind: "node", name } : null,
    theory: place[0] === "theories" && place[1] ? place[1] : state.theory,
  });
  await catchUp();
  requestAnimationFrame(() => {
    const field = document.querySelector("[aria-invalid=true]");
    if (field instanceof HTMLElement) field.focus();
  });
}

/** @param {string[]} place */
function withoutTheory(place) {
  return place[0] === "theories" && place[2] === "nodes" ? place.slice(2) : place;
}
