// All that the page knows. Only `text` is the study; the rest is how it is being looked at.

/** @import { State } from "./types.d.ts" */

const NOTICE_MS = 7000;

/** @type {State} */
export const state = {
  text: "",
  outline: null,
  theory: null,
  waiting: [],
  past: [],
  future: [],

  stored: null,
  conflict: null,
  unsaved: null,
  unreachable: false,

  page: "theory",
  result: "ranking",
  selection: null,
  clue: null,
  terms: { budget: "", until: "", ...JSON.parse(sessionStorage.getItem("dsep terms") ?? "{}") },
  data: null,
  job: null,
  dialog: null,
  notice: null,

  camera: null,
  naming: null,
  dragged: null,
  linking: null,
};

/** @type {Array<() => void>} */
const listeners = [];
let isDue = false;

/**
 * Change the state. The listeners hear of it once, after all the changes of the moment.
 * @param {Partial<State>} changes
 */
export function update(changes = {}) {
  Object.assign(state, changes);
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    for (const listener of listeners) listener();
  });
}

/** @param {() => void} listener */
export function onUpdate(listener) {
  listeners.push(listener);
}

/**
 * Say something for a few seconds.
 * @param {string} text
 */
export function notify(text, isError = false) {
  const notice = { text, isError };
  update({ notice });
  setTimeout(() => state.notice === notice && update({ notice: null }), NOTICE_MS);
}
