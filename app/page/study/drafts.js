// Changes that are not saved yet wait in the browser, so that a reload or a restart loses nothing.

/** @import { Waiting } from "../types.d.ts" */

import { state } from "../state.js";

/**
 * `base` is the stored text that the changes were made to, and `address` that of their page.
 * @typedef {{
 *   text: string, waiting: Waiting[], theory: string | null,
 *   base: string, sent: string | null, address: string
 * }} Draft
 */

const tab = sessionStorage.getItem("dsep tab") ?? String(Math.random());
sessionStorage.setItem("dsep tab", tab);

/** @param {string} path */
const prefix = (path) => `dsep draft ${path} `;

/** @param {string | null} sent */
export function keepDraft(sent) {
  const { stored, text, waiting, theory } = state;
  if (!stored) return;
  const key = prefix(stored.path) + tab;
  if (text === stored.text && !waiting.length) return localStorage.removeItem(key);
  /** @type {Draft} */
  const draft = { text, waiting, theory, base: stored.text, sent, address: location.pathname };
  try {
    localStorage.setItem(key, JSON.stringify(draft));
  } catch {
    // The study is too large for the browser's store. Closing the page still asks first.
  }
}

/**
 * This tab's draft, or else one that was left when an earlier `dsep app` stopped.
 * @param {string} path
 * @returns {Draft | null}
 */
export function takeDraft(path) {
  const own = prefix(path) + tab;
  for (const key of [own, ...Object.keys(localStorage)]) {
    /** @type {Draft | null} */
    const draft = key.startsWith(prefix(path)) && JSON.parse(localStorage.getItem(key) ?? "null");
    if (draft && (key === own || draft.address !== location.pathname)) {
      localStorage.removeItem(key);
      return draft;
    }
  }
  return null;
}
