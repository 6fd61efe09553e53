// Looking things up in the study as it is shown.

import { state } from "../state.js";
import { watch } from "./watching.js";

/**
 * The value that the study states at a place, if any.
 * @param {string[]} place
 * @returns {unknown}
 */
export function stated(...place) {
  /** @type {unknown} */
  let found = state.outline?.keys;
  for (const key of place) {
    found = isTable(found) && Object.hasOwn(found, key) ? found[key] : undefined;
  }
  return found;
}

/**
 * The same, but where a rival theory says nothing of a node's key, it is the one at the top.
 * @param {string[]} place
 */
export function inForce(...place) {
  const isRivals = place[0] === "theories" && place[2] === "nodes";
  const isInherited = isRivals && stated(...place.slice(0, 5)) === undefined;
  return stated(...(isInherited ? place.slice(2) : place));
}

/**
 * The keys of the table at a place.
 * @param {string[]} place
 */
export function namesAt(...place) {
  const found = stated(...place);
  return isTable(found) ? Object.keys(found) : [];
}

/** Where the keys of the theory in view are. */
export function scope() {
  const theory = state.outline?.theory;
  return theory ? ["theories", theory] : [];
}

/** @param {string} name */
export function nodeNamed(name) {
  return state.outline?.nodes.find((node) => node.name === name);
}

/** @param {string} name */
export function labelOf(name) {
  return nodeNamed(name)?.label ?? name;
}

/**
 * A value in words: the usual two are "no" and "yes".
 * @param {unknown} value
 * @param {unknown[]} values
 */
export function valueInWords(value, values) {
  const isYesNo = values.join() === "0,1";
  return (isYesNo && { 0: "no", 1: "yes" }[String(value)]) || String(value);
}

/** Whether there is nothing yet to draw or rank. */
export function isBlank() {
  return !state.outline?.problem && !state.outline?.nodes.length && !namesAt("theories").length;
}

/** The fit that results are to rest on, if any. */
export function fitInUse() {
  return state.data?.used ? state.data.ticket : null;
}

/** The ranking, which also finds whatever is wrong with the study. */
export function ranking() {
  return isBlank() ? null : watch("rank", { text: state.text, fit: fitInUse() });
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
function isTable(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
