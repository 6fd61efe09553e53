// Opening, replacing, sharing, exporting and help.

/** @import { Child, Dialog } from "../types.d.ts" */

import { h, valueOf } from "../dom.js";
import { button, iconButton, labelled } from "../parts/controls.js";
import { downloadStudy, fileButton } from "../parts/files.js";
import { complaint } from "../parts/problems.js";
import { ask, isInstalled, messageOf } from "../python.js";
import { notify, state, update } from "../state.js";
import { offerStudy, openStudy } from "../study/opening.js";
import { exportChoices } from "./exporting.js";
import { examples } from "./welcome.js";

const HELP = [
  ["Add a node", "Double-click an empty spot", "N"],
  ["Add an effect of a node", "Drag its round handle to an empty spot", "E"],
  ["Draw an arrow", "Drag the handle to another node", "A, Tab, Enter"],
  ["Draw a confound", "Choose Confound, then two nodes", "C, Tab, Enter"],
  ["Select", "Click a node or an arrow", "Tab"],
  ["Rename", "Double-click the node", "F2"],
  ["Move", "Drag the node, or the background", "Arrow keys"],
  ["Delete", "Select it, then use the pane beside", "Delete"],
  ["Zoom", "Scroll, or pinch", "+, −, 0"],
  ["Undo, redo", "The arrows at the top", "Ctrl+Z, Ctrl+Y"],
];

let pasted = "";
/** @type {string | null} */
let refusal = null;

function close() {
  refusal = null;
  update({ dialog: null });
}

/** @param {Dialog} shown */
export function dialog(shown) {
  const [title, body] = contents(shown);
  return h(
    "dialog",
    {
      key: shown.kind,
      "aria-label": title,
      mounted: (element) => /** @type {HTMLDialogElement} */ (element).showModal(),
      onclose: close,
      onpointerdown: (event) => event.target === event.currentTarget && close(),
    },
    h("div", {}, h("header", {}, h("h1", {}, title), iconButton("close", "Close", close)), body),
  );
}

/**
 * @param {Dialog} shown
 * @returns {[string, Child]}
 */
function contents(shown) {
  switch (shown.kind) {
    case "open":
      return ["Open", opening()];
    case "replace":
      return ["Replace this study?", replacing(shown.text)];
    case "share":
      return ["Share as a link", sharing(shown.link)];
    case "export":
      return ["Export", exportChoices()];
    case "help":
      return ["How to draw", help()];
  }
}

function opening() {
  /** @param {Promise<string>} reading */
  async function open(reading) {
    try {
      offerStudy(await reading);
      [pasted, refusal] = ["", null];
    } catch (error) {
      refusal = messageOf(error);
      update();
    }
  }
  const area = h("textarea.code", {
    value: pasted,
    rows: 5,
    autofocus: true,
    spellcheck: "false",
    placeholder: "Aid -> Schools -> Enrolment\nPeace -> Enrolment",
    oninput: (event) => (pasted = valueOf(event)),
  });
  return [
    labelled("Paste arrows, dagitty code, DOT or a study", area),
    refusal && complaint(refusal),
    h(
      "div.row",
      { key: "buttons" },
      button("Use this", () => open(ask("open_text", { pasted })), { class: "primary" }),
      fileButton("Choose a file", (file) => open(ask("open_file", { file }))),
      button("Start empty", () => offerStudy(""), { class: "quiet" }),
    ),
    h("h2", {}, "Examples"),
    examples(),
  ];
}

/** @param {string} text */
function replacing(text) {
  const where = isInstalled ? state.stored?.name : "this browser";
  return [
    h(
      "p",
      {},
      `This takes the place of the study in ${where}. Undo brings it back, but only until you `,
      "reload or close the page.",
    ),
    h(
      "div.row",
      {},
      button("Replace it", () => openStudy(text), { class: "primary" }),
      button("Download it first", downloadStudy),
      button("Cancel", close, { class: "quiet" }),
    ),
  ];
}

/** @param {string} link */
function sharing(link) {
  async function copy() {
    await navigator.clipboard.writeText(link);
    close();
    notify("The link is copied.");
  }
  return [
    h("p", {}, "The link holds the whole study as it is now, with its notes and findings."),
    labelled("Link", h("textarea.code", { value: link, rows: 4, readonly: true })),
    "clipboard" in navigator && h("div.row", {}, button("Copy", copy, { class: "primary" })),
  ];
}

function help() {
  /** @type {(tag: string, cells: string[]) => Child} */
  const row = (tag, cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h(tag, {}, cell)),
    );
  const rows = HELP.map((cells) => row("td", cells));
  return [
    h(
      "table",
      {},
      h("thead", {}, row("th", ["To", "Mouse or touch", "Keys"])),
      h("tbody", {}, rows),
    ),
    h(
      "p.hint",
      {},
      "A chosen clue's path to the question is lit in amber. It passes a θ: the way in which that ",
      "node responds to its causes in this case, which is what a causal question is about.",
    ),
  ];
}
