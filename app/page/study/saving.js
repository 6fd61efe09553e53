// Keeping the stored study and the page in step, without ever overwriting someone else's change.

/** @import { Stored } from "../protocol.d.ts" */

import { Unreachable } from "../homes/server.js";
import { home, messageOf } from "../python.js";
import { notify, onUpdate, state, update } from "../state.js";
import { keepDraft, takeDraft } from "./drafts.js";
import { catchUp, replaceText } from "./editing.js";

const LOOK_MS = 1500;

/** The last text that was sent to be written. */
let sent = /** @type {string | null} */ (null);
let isBusy = false;

/** Open the stored study, with whatever an earlier page could not save, and keep it saved. */
export async function openStored() {
  const stored = await home.read();
  const draft = takeDraft(stored.path);
  update({ stored, text: draft?.text ?? stored.text, waiting: draft?.waiting ?? [] });
  if (draft?.theory) update({ theory: draft.theory });
  if (draft && ![draft.base, draft.sent, draft.text].includes(stored.text)) {
    update({ stored: { ...stored, text: draft.base }, conflict: stored });
  }
  onUpdate(() => {
    keepDraft(sent);
    if (needsWriting() && sent !== state.text) synchronize();
  });
  setInterval(() => document.hidden || synchronize(), LOOK_MS);
  addEventListener("focus", synchronize);
  addEventListener("storage", synchronize);
  await catchUp();
}

/**
 * End a conflict. Undo then brings back the version that was not kept.
 * @param {"mine" | "theirs"} kept
 */
export function settle(kept) {
  const { conflict } = state;
  if (!conflict) return;
  sent = null;
  update({ stored: conflict, conflict: null });
  if (kept === "theirs") replaceText(conflict.text);
  else state.past.push(conflict.text);
}

function needsWriting() {
  return !state.conflict && state.text !== state.stored?.text;
}

/** Write the page's changes if it has any, and else look for someone else's. */
async function synchronize() {
  const before = state.stored;
  if (isBusy || !before) return;
  isBusy = true;
  try {
    const text = needsWriting() ? (sent = state.text) : null;
    const stored = await (text === null ? home.read() : home.write(text, before.version));
    if (stored.text === text || stored.text === state.text) accept(stored);
    else if (stored.version !== (state.conflict ?? before).version) meet(stored);
    if (state.unsaved) update({ unsaved: null });
    if (state.waiting.length) catchUp(); // they were held up while the server was away
  } catch (error) {
    if (!(error instanceof Unreachable)) update({ unsaved: messageOf(error) });
  }
  isBusy = false;
  if (needsWriting() && sent !== state.text) synchronize();
}

/** @param {Stored} stored */
function accept(stored) {
  if (stored.version !== state.stored?.version || state.conflict) {
    update({ stored, conflict: null });
  }
}

/**
 * Someone else has stored this.
 * @param {Stored} stored
 */
function meet(stored) {
  if (state.conflict || needsWriting()) return update({ conflict: stored });
  sent = null;
  update({ stored });
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  replaceText(stored.text);
  notify("The study was changed elsewhere, and this page has followed.");
}
