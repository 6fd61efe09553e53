// Buttons, menus and fields.

/** @import { Edits } from "../protocol.d.ts" */
/** @import { Child, Props } from "../types.d.ts" */
/** @import { Icon } from "./icons.js" */

import { h, valueOf } from "../dom.js";
import { state } from "../state.js";
import { edit } from "../study/editing.js";
import { inForce } from "../study/reading.js";
import { icon } from "./icons.js";
import { isAtFault, problemAt } from "./problems.js";

/** @typedef {Edits["enter"]["reading"]} Reading */

/**
 * @param {Child} label
 * @param {() => unknown} onclick
 * @param {Props} props
 */
export function button(label, onclick, props = {}) {
  return h("button.button", { type: "button", onclick, ...props }, label);
}

/**
 * @param {Icon} name
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Props} props
 */
export function iconButton(name, label, onclick, props = {}) {
  const named = { class: "quiet square", "aria-label": label, title: label, ...props };
  return button(icon(name), onclick, named);
}

/**
 * A field that edits the study at `place` as it is typed in.
 * @param {string[]} place
 * @param {Reading} reading
 * @param {Props} props
 */
export function field(place, reading, props = {}, tag = "input") {
  const group = JSON.stringify(place);
  const waiting = state.waiting.findLast((each) => each.group === group)?.edit;
  return h(tag, {
    name: group,
    class: reading !== "text" && reading !== "words" && "figure",
    value:
      waiting?.name === "enter" ? waiting.arguments.typed : asTyped(inForce(...place), reading),
    autocomplete: "off",
    "aria-invalid": isAtFault(place),
    oninput: (event) => edit("enter", { place, typed: valueOf(event), reading }, group),
    ...props,
  });
}

/**
 * A control under its label, with the problem at `place` or else a hint.
 * @param {string} label
 * @param {Child} control
 * @param {{ place?: string[], hint?: Child }} more
 */
export function labelled(label, control, { place, hint } = {}) {
  const note = (place && problemAt(place)) || (hint && h("p.hint", {}, hint));
  const named = h("label", {}, h("span.name", {}, label), control);
  return h("div.labelled", { key: label }, named, note);
}

/**
 * @template T
 * @param {Array<[T, string]>} options
 * @param {T} chosen
 * @param {(value: T) => unknown} choose
 * @param {Props} props
 */
export function menu(options, chosen, choose, props = {}) {
  /** @param {Event} event */
  function onchange(event) {
    const option = options[Number(valueOf(event))];
    if (option) choose(option[0]);
  }
  const value = String(options.findIndex(([each]) => each === chosen));
  const entries = options.map(([, label], at) => h("option", { value: at }, label));
  return h("select", { value, onchange, ...props }, entries);
}

/**
 * A few choices, side by side.
 * @template T
 * @param {string} label
 * @param {Array<[T, Child]>} options
 * @param {T} chosen
 * @param {(value: T) => unknown} choose
 */
export function choices(label, options, chosen, choose, look = "segments") {
  const buttons = options.map(([value, words]) =>
    h(
      "button",
      { type: "button", "aria-pressed": value === chosen, onclick: () => choose(value) },
      words,
    ),
  );
  return h("div", { class: look, role: "group", "aria-label": label }, buttons);
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} set
 */
export function checkbox(label, checked, set) {
  /** @param {Event} event */
  const onchange = (event) => set(/** @type {HTMLInputElement} */ (event.target).checked);
  return h(
    "label.check",
    { key: label },
    h("input", { type: "checkbox", checked, onchange }),
    label,
  );
}

/**
 * @param {unknown} value
 * @param {Reading} reading
 * @returns {string}
 */
function asTyped(value, reading) {
  if (Array.isArray(value)) return value.join(reading === "rate" ? " to " : ", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}
