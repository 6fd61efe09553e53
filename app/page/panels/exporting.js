// The dialog of things to take away.

/** @import { Requests } from "../protocol.d.ts" */
/** @import { Child } from "../types.d.ts" */

import { h } from "../dom.js";
import { button } from "../parts/controls.js";
import { download, downloadStudy } from "../parts/files.js";
import { isInstalled, messageOf } from "../python.js";
import { notify, state, update } from "../state.js";
import { runJob } from "../study/jobs.js";
import { fitInUse } from "../study/reading.js";

/** @typedef {Requests["export"]["arguments"]["name"]} Export */

/** @param {Export} name */
export async function exportFile(name) {
  const { terms, theory } = state;
  update({ dialog: null });
  try {
    const file = await runJob(`Making ${name}…`, "export", {
      name,
      terms,
      theory,
      fit: fitInUse(),
    });
    if (!file) return;
    download(file);
    notify(`${name} is in your downloads.`);
  } catch (error) {
    notify(messageOf(error), true);
  }
}

export function exportChoices() {
  const { budget } = state.terms;
  const terms = budget.trim() ? `a budget of ${budget}` : "no budget set";
  /** @type {(name: Export, label: string, disabled?: boolean) => Child} */
  const file = (name, label, disabled = false) =>
    button(label, () => exportFile(name), { "aria-label": name, disabled });
  /** @type {(name: Export, label: string) => Child} */
  const drawn = (name, label) => file(name, label, !isInstalled);
  return [
    entry(
      "Field guide",
      `The plan, with ${terms}, to take along. Tick your findings in it, offline, or print it.`,
      [file("field-guide.html", "Web page")],
    ),
    entry("Report", "The same with figures, for a colleague. Markdown is text alone.", [
      drawn("report.html", "Web page"),
      drawn("report.docx", "Word"),
      file("report.md", "Markdown"),
    ]),
    entry("The theory", "The drawing, shaded by learning; or its graph, for dagitty.", [
      drawn("theory.png", "PNG"),
      drawn("theory.svg", "SVG"),
      drawn("theory.pdf", "PDF"),
      file("graph.dagitty", "dagitty"),
    ]),
    entry("The ranking", "A chart, or every figure for a spreadsheet.", [
      drawn("ranking.png", "PNG"),
      file("ranking.csv", "CSV"),
    ]),
    entry("The plan", "Its tree, as a figure.", [drawn("plan.png", "PNG")]),
    entry("The study", "Everything here, as one file that every dsep command reads.", [
      button("Study file", downloadStudy),
    ]),
    !isInstalled &&
      h(
        "p.hint",
        {},
        "Figures, and reports that hold them, need the installed app. Download the study file, and open it there.",
      ),
  ];
}

/**
 * @param {string} title
 * @param {string} words
 * @param {Child} buttons
 */
function entry(title, words, buttons) {
  const about = h("div", {}, h("strong", {}, title), h("p.hint", {}, words));
  return h("div.export", {}, about, h("div.row", {}, buttons));
}
