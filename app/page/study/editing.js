// Changing the study's text: by Python's edits, one at a time, or outright. And undoing that.

/** @import { Edit, Edits, Outline } from "../protocol.d.ts" */
/** @import { Waiting } from "../types.d.ts" */

import { Unreachable } from "../homes/server.js";
import { ask, messageOf } from "../python.js";
import { notify, state, update } from "../state.js";

const MAX_UNDO = 200;

/** What `state.outline` is the outline of. */
let outlined = /** @type {{ text: string, theory: string | null } | null} */ (null);
/** @type {string | undefined} */
let lastGroup;
/** @type {Promise<void> | null} */
let working = null;

/**
 * Make an edit, after those that are waiting. Once none is left, the promise gives any refusal.
 * @template {keyof Edits} N
 * @param {N} name
 * @param {Edits[N]} args
 * @param {string} [group]
 */
export async function edit(name, args, group) {
  const isSuperseded = group && state.waiting.length > 1 && state.waiting.at(-1)?.group === group;
  if (isSuperseded) state.waiting.pop();
  /** @type {Waiting} */
  const waiting = { edit: /** @type {Edit} */ ({ name, arguments: args }), group };
  update({ waiting: [...state.waiting, waiting] });
  await catchUp();
  return waiting.refusal;
}

/**
 * @param {string} text
 * @param {string} [group]
 */
export function replaceText(text, group) {
  remember(text, group);
  return catchUp();
}

export const undo = () => travel(state.past, state.future);
export const redo = () => travel(state.future, state.past);

/** Whether the outline is that of the text, with every edit made. */
export function isCaughtUp() {
  return !state.waiting.length && outlined?.text === state.text && outlined.theory === state.theory;
}

/** Make the edits that are waiting, and bring the outline up to date. */
export function catchUp() {
  working ??= work().finally(() => (working = null));
  return working;
}

async function work() {
  while (!isCaughtUp()) {
    const { text, theory } = state;
    const [next] = state.waiting;
    try {
      const edited = await ask("edit", { text, theory, edits: next ? [next.edit] : [] });
      if (state.text !== text || state.theory !== theory) continue;
      remember(edited.text, next?.group);
      show(edited.outline);
      if (next) keepSelected(next.edit);
      if (edited.remarks.length) notify(`${edited.remarks.join(" ")} Undo takes this back.`);
    } catch (error) {
      if (error instanceof Unreachable) return;
      notify(messageOf(error), true);
      if (!next) return;
      next.refusal = messageOf(error);
    }
    if (next) update({ waiting: state.waiting.slice(1) });
  }
}

/** @param {Outline} outline */
function show(outline) {
  const { problem } = outline;
  // While the text cannot be read, the last drawing stays in view.
  update({ outline: problem && state.outline ? { ...state.outline, problem } : outline });
  if (!problem) update({ theory: outline.theory });
  outlined = { text: state.text, theory: state.theory };
}

/**
 * What is selected stays so when it is renamed or turned round.
 * @param {Edit} made
 */
function keepSelected(made) {
  const { selection } = state;
  if (made.name === "reverse" && selection?.kind === "arrow") {
    update({ selection: { ...selection, cause: selection.effect, effect: selection.cause } });
  } else if (made.name === "rename_node" && selection?.kind === "node") {
    const name = made.arguments.to.trim().replace(/\s+/g, " ");
    if (selection.name === made.arguments.name) update({ selection: { kind: "node", name } });
  }
}

/**
 * @param {string} text
 * @param {string | undefined} group
 */
function remember(text, group) {
  if (text === state.text) return;
  if (!group || group !== lastGroup) state.past = [...state.past, state.text].slice(-MAX_UNDO);
  lastGroup = group;
  update({ text, future: [] });
}

/**
 * @param {string[]} from
 * @param {string[]} to
 */
function travel(from, to) {
  const text = state.waiting.length ? undefined : from.pop();
  if (text === undefined) return;
  to.push(state.text);
  lastGroup = undefined;
  update({ text });
  catchUp();
}
