// The pages that are tables to fill in.

/** @import { Edits } from "../protocol.d.ts" */
/** @import { Child } from "../types.d.ts" */
/** @import { Reading } from "./controls.js" */

import { h } from "../dom.js";
import { edit } from "../study/editing.js";
import { button, field, iconButton } from "./controls.js";
import { icon } from "./icons.js";
import { nameField } from "./names.js";
import { problemAt } from "./problems.js";

/** @typedef {Edits["add_row"]["rows"]} Rows */

/**
 * @param {string} title
 * @param {string} lead
 * @param {Child[]} children
 */
export function page(title, lead, ...children) {
  return h("section.page", { key: title }, h("h1", {}, title), h("p.lead", {}, lead), children);
}

/**
 * A table of controls. Under each row go its further controls, and the problem at its place.
 * @param {string[]} headers
 * @param {Array<{ place: string[], cells: Child[], below?: Child }>} rows
 */
export function grid(headers, rows) {
  /** @type {(child: Child) => Child} */
  const across = (child) => child && h("tr", {}, h("td", { colspan: headers.length }, child));
  const bodies = rows.map(({ place, cells, below }) =>
    h(
      "tbody",
      { "data-row": place.at(-1) },
      h(
        "tr",
        {},
        cells.map((cell) => h("td", {}, cell)),
      ),
      across(below),
      across(problemAt(place)),
    ),
  );
  const heads = headers.map((text) => h("th", {}, text));
  return h("div.scrolls", {}, h("table.grid", {}, h("thead", {}, h("tr", {}, heads)), bodies));
}

/**
 * The controls of one row of the study's evidence, trips, informants or theories.
 * @param {Rows} rows
 * @param {string} name
 */
export function controlsOf(rows, name) {
  return {
    place: [rows, name],
    name: nameField([rows, name], name, (to) => edit("rename_row", { rows, name, to }), {
      "aria-label": `${name}: name`,
      class: "short",
    }),
    /** @type {(key: string, reading: Reading, placeholder?: string) => Child} */
    cell: (key, reading, placeholder = "") =>
      field([rows, name, key], reading, { "aria-label": `${name}: ${key}`, placeholder }),
    bin: iconButton("bin", `Delete ${name}`, () => edit("delete_row", { rows, name })),
  };
}

/**
 * @param {Rows} rows
 * @param {string} label
 */
export function addButton(rows, label) {
  return button([icon("plus"), label], () => edit("add_row", { rows }), { key: rows });
}
