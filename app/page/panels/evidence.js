// The tables of evidence, and of the trips and informants that items share.

import { h } from "../dom.js";
import { button, field, labelled, menu } from "../parts/controls.js";
import { nameField } from "../parts/names.js";
import { isAtFault } from "../parts/problems.js";
import { addButton, controlsOf, grid, page } from "../parts/sheets.js";
import { state, update } from "../state.js";
import { edit } from "../study/editing.js";
import { namesAt, stated } from "../study/reading.js";

const FURTHER = ["about", "trip", "informant", "availability", "note"];

/** The item whose further keys are in view. @type {string | null} */
let opened = null;

export function evidencePage() {
  const [items, trips, informants] = [namesAt("evidence"), namesAt("trips"), namesAt("informants")];
  const file = stated("evidence_file");
  const headers = [
    "Name",
    "What you might find",
    "It is about",
    "Found if true",
    "if false",
    "Cost",
  ];
  return page(
    "Evidence",
    "You seldom see a step of your theory itself. You find minutes, letters and interviews that " +
      "speak to it. List each, with the chance of finding it if the step happened and if it did not.",
    items.length
      ? grid([...headers, "", ""], items.map(item))
      : h("p.empty", {}, "No items yet. Until a node has some, it is ranked as if seen directly."),
    Boolean(file) && h("p.hint", {}, `More items are read from ${file}.`),
    addButton("evidence", "Add an item"),
    items.length > 0 && h("p.hint", {}, "If unsure of a chance, give a range: 0.5 to 0.8."),
    h("h2", {}, "Trips"),
    h("p.hint", {}, "A cost that is paid once, with the first item that needs it."),
    trips.length > 0 && grid(["Name", "Cost", "Note", ""], trips.map(trip)),
    addButton("trips", "Add a trip"),
    h("h2", {}, "Informants"),
    h("p.hint", {}, "Someone who may be unreliable, so that their items stand or fall together."),
    informants.length > 0 &&
      grid(
        ["Name", "Chance reliable", "If not, chance of a yes", "Note", ""],
        informants.map(informant),
      ),
    addButton("informants", "Add an informant"),
  );
}

/** @param {string} name */
function item(name) {
  const { place, cell, bin, name: named } = controlsOf("evidence", name);
  const hasTable = namesAt(...place, "chances").length > 0;
  const subject = String(stated(...place, "about") ?? "");
  const isTyped = !state.outline?.subjects.some(({ about }) => about === subject);
  const isOpen = opened === name || FURTHER.some((key) => isAtFault([...place, key]));
  const toggle = () => ((opened = isOpen ? null : name), update());
  const extras = [hasTable && chances(name), (isTyped || isOpen) && statement(name, subject)];
  return {
    place,
    cells: [
      named,
      cell("label", "text", "A description"),
      aboutMenu(name, isTyped ? "" : subject),
      !hasTable && cell("sensitivity", "rate"),
      !hasTable && cell("false_positive", "rate"),
      cell("cost", "number", "1"),
      button(isOpen ? "Less" : "More", toggle, { class: "link", "aria-expanded": isOpen }),
      bin,
    ],
    below: (hasTable || isTyped || isOpen) && h("div.more", {}, extras, isOpen && further(name)),
  };
}

/**
 * @param {string} name
 * @param {string} subject
 */
function aboutMenu(name, subject) {
  /** @type {Array<[string, string]>} */
  const options = (state.outline?.subjects ?? []).map(({ about, words }) => [about, words]);
  /** @param {string} about */
  const choose = (about) =>
    about ? edit("set_about", { name, about }) : ((opened = name), update());
  return menu([...options, ["", "A statement…"]], subject, choose, {
    "aria-label": `${name}: about`,
  });
}

/**
 * @param {string} name
 * @param {string} subject
 */
function statement(name, subject) {
  const props = { class: "code", "aria-invalid": isAtFault(["evidence", name, "about"]) };
  const typed = nameField(
    ["evidence", name, "about"],
    subject,
    (about) => edit("set_about", { name, about }),
    props,
  );
  return labelled("About, as a statement", typed);
}

/** @param {string} name */
function chances(name) {
  const place = ["evidence", name, "chances"];
  return namesAt(...place).map((value) =>
    labelled(`Chance if ${value}`, field([...place, value], "rate")),
  );
}

/** @param {string} name */
function further(name) {
  /** @param {"trip" | "informant"} key */
  function shared(key) {
    const place = ["evidence", name, key];
    const chosen = String(stated(...place) ?? "");
    /** @type {Array<[string, string]>} */
    const options = [...new Set(["", ...namesAt(`${key}s`), chosen])].map((n) => [n, n || "none"]);
    return menu(options, chosen, (typed) => edit("enter", { place, typed, reading: "text" }));
  }
  return [
    labelled("Trip", shared("trip")),
    labelled("Informant", shared("informant")),
    labelled(
      "Chance of access",
      field(["evidence", name, "availability"], "rate", { placeholder: "1" }),
    ),
    labelled("Why these numbers", field(["evidence", name, "note"], "text")),
  ];
}

/** @param {string} name */
function trip(name) {
  const { place, cell, bin, name: named } = controlsOf("trips", name);
  return { place, cells: [named, cell("cost", "number"), cell("note", "text"), bin] };
}

/** @param {string} name */
function informant(name) {
  const { place, cell, bin, name: named } = controlsOf("informants", name);
  const rates = [cell("reliability", "rate"), cell("otherwise", "rate", "0.5")];
  return { place, cells: [named, ...rates, cell("note", "text"), bin] };
}
