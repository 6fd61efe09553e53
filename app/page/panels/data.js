// Learning from many cases: the fit, and the checks.

/** @import { Upload } from "../protocol.d.ts" */
/** @import { Data } from "../types.d.ts" */

import { h } from "../dom.js";
import { button, checkbox, field, labelled } from "../parts/controls.js";
import { downloadStudy, fileButton } from "../parts/files.js";
import { passages } from "../parts/passages.js";
import { complaint } from "../parts/problems.js";
import { page } from "../parts/sheets.js";
import { isInstalled, messageOf } from "../python.js";
import { state, update } from "../state.js";
import { runJob } from "../study/jobs.js";
import { isBlank } from "../study/reading.js";

export function dataPage() {
  return page(
    "Data",
    "With a table of many cases, dsep learns how often each cause works, and checks your theory " +
      "against them. Give it a row for each case and a column for each node. Gaps are fine.",
    !isInstalled ? needsInstalling() : state.data ? loaded(state.data) : choosing(),
  );
}

function needsInstalling() {
  return h(
    "div.empty",
    {},
    h("p", {}, "Fitting needs the installed app. Download your study, and open it there with:"),
    h("pre", {}, "dsep app study.toml"),
    button("Download the study", downloadStudy),
  );
}

function choosing() {
  if (isBlank()) return h("p.empty", {}, "Draw a theory first.");
  return h(
    "div.empty",
    {},
    h("p", {}, "CSV, Excel, Stata, SPSS or R. The file stays on this computer."),
    fileButton("Choose a data file", fit, "primary"),
  );
}

/** @param {Data} data */
function loaded(data) {
  const { file, ticket, used, problem } = data;
  const disabled = state.job !== null;
  return [
    h(
      "div.row",
      { key: "file" },
      h("strong", {}, file.name),
      ticket && button("Check the theory", () => check(ticket), { class: "primary", disabled }),
      button(ticket ? "Fit again" : "Fit", () => fit(file), { disabled }),
      fileButton("Another file", fit),
    ),
    ticket && checkbox("Rank and plan on this fit", used, (used) => change(file, { used })),
    problem && complaint(problem),
    reading(Boolean(problem)),
    data.checks.length > 0 && [h("h2", {}, "The checks"), passages(data.checks)],
    data.fit.length > 0 && [h("h2", {}, "The fit"), passages(data.fit)],
  ];
}

/**
 * The study's keys that settle doubts about a file.
 * @param {boolean} open
 */
function reading(open) {
  const fields = [
    labelled("Column that names the cases", field(["case_column"], "text")),
    labelled("Column that counts them", field(["count_column"], "text")),
    labelled("Sheet", field(["sheet"], "text")),
    labelled("Marks of a gap", field(["missing"], "words", { placeholder: "-99, unknown" })),
  ];
  const summary = h("summary.hint", {}, "How to read the file");
  return h("details", { key: "reading", open }, summary, h("div.more", {}, fields));
}

/** @param {Upload} file */
export async function fit(file) {
  update({ data: { file, ticket: null, used: false, fit: [], checks: [], problem: null } });
  try {
    const fitted = await runJob("Fitting…", "fit", { data: file });
    if (fitted) change(file, { ticket: fitted.ticket, fit: fitted.passages, used: true });
  } catch (error) {
    change(file, { problem: messageOf(error) });
  }
}

/** @param {string} ticket */
async function check(ticket) {
  const file = state.data?.file;
  try {
    const checks = await runJob("Checking…", "check", { fit: ticket });
    if (checks) change(file, { checks, problem: null });
  } catch (error) {
    change(file, { problem: messageOf(error) });
  }
}

/**
 * Change what is known of the data, unless another file has been chosen since.
 * @param {Upload | undefined} file
 * @param {Partial<Data>} changes
 */
function change(file, changes) {
  if (state.data && state.data.file === file) update({ data: { ...state.data, ...changes } });
}
