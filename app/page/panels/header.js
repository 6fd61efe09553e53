// The top of the page: the title, the pages, whether all is saved, and what must be settled first.

/** @import { Child, Page } from "../types.d.ts" */

import { h } from "../dom.js";
import { button, choices, field, iconButton } from "../parts/controls.js";
import { downloadStudy } from "../parts/files.js";
import { isInstalled } from "../python.js";
import { state, update } from "../state.js";
import { redo, undo } from "../study/editing.js";
import { sharedLink } from "../study/opening.js";
import { isBlank, namesAt } from "../study/reading.js";
import { settle } from "../study/saving.js";

/** @type {Array<[Page, string]>} */
const PAGES = [
  ["theory", "Theory"],
  ["evidence", "Evidence"],
  ["theories", "Rivals"],
  ["findings", "Findings"],
  ["data", "Data"],
  ["text", "Study file"],
];

export function isSaved() {
  return state.text === state.stored?.text && !state.waiting.length && !state.conflict;
}

export function header() {
  const share = async () => update({ dialog: { kind: "share", link: await sharedLink() } });
  const disabled = isBlank();
  return h(
    "header.top",
    { key: "top" },
    h("span.brand", {}, h("img", { src: "icon.svg", alt: "" }), "dsep"),
    field(["title"], "text", {
      class: "title",
      "aria-label": "Title",
      placeholder: "Untitled study",
    }),
    h("span.status", { title: state.stored?.path }, status()),
    iconButton("undo", "Undo", undo, { disabled: !state.past.length }),
    iconButton("redo", "Redo", redo, { disabled: !state.future.length }),
    iconButton("help", "Help", () => update({ dialog: { kind: "help" } })),
    button("Open", () => update({ dialog: { kind: "open" } })),
    !isInstalled && button("Share", share, { disabled }),
    button("Export", () => update({ dialog: { kind: "export" } }), { disabled }),
  );
}

export function navigation() {
  /** @type {Array<[Page, Child]>} */
  const tabs = PAGES.map(([page, label]) => {
    const count = namesAt(page).length;
    return [page, [label, count > 0 && h("span.count", { "aria-hidden": true }, String(count))]];
  });
  return h(
    "nav",
    { key: "pages" },
    choices("Pages", tabs, state.page, (page) => update({ page }), "tabs"),
  );
}

export function banner() {
  const keep = button("Download the study", downloadStudy);
  if (state.unreachable) {
    const words =
      "dsep app has stopped. Start it again in the same folder, and the page that it opens will " +
      "pick up your unsaved changes from this browser.";
    return warning(words, keep);
  }
  if (state.conflict) {
    return warning(
      "The study was changed elsewhere while you were changing it here. Nothing is saved until you " +
        "choose. Undo then brings back the other version.",
      button("Use the other version", () => settle("theirs")),
      button("Keep mine", () => settle("mine")),
    );
  }
  return state.unsaved && warning(`Your changes are not saved. ${state.unsaved}`, keep);
}

/**
 * @param {string} words
 * @param {Child[]} buttons
 */
function warning(words, ...buttons) {
  return h("div.banner", { key: "banner", role: "alert" }, h("p", {}, words), buttons);
}

function status() {
  if (!isSaved())
    return state.conflict || state.unreachable || state.unsaved ? "Not saved" : "Saving…";
  if (!state.text) return "";
  return isInstalled ? `Saved in ${state.stored?.name}` : "Saved in this browser";
}
