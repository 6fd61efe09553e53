// All that can be said of one arrow or confound.

/** @import { Arrow } from "../protocol.d.ts" */

import { deleteSelection, select } from "../canvas/actions.js";
import { h } from "../dom.js";
import { button, checkbox, field, labelled } from "../parts/controls.js";
import { state } from "../state.js";
import { edit } from "../study/editing.js";
import { labelOf, nodeNamed } from "../study/reading.js";
import { signChoices } from "./beliefs.js";

/** @param {Arrow} arrow */
export function arrowPanel(arrow) {
  const { cause, effect, confound } = arrow;
  const title = `${labelOf(cause)} ${confound ? "↔" : "→"} ${labelOf(effect)}`;
  const reverse = () => edit("reverse", { cause, effect });
  return [
    h("h2.subject", {}, title),
    confound ? aboutConfound() : [sign(arrow), doubt(arrow)],
    h(
      "section.row",
      { key: "end" },
      !confound && button("Turn it round", reverse),
      button(`Delete this ${confound ? "confound" : "arrow"}`, deleteSelection, {
        class: "danger",
      }),
    ),
  ];
}

/** @param {Arrow} arrow */
function sign({ cause, effect }) {
  const toEffect = () => select({ kind: "node", name: effect });
  const hasTable = nodeNamed(effect)?.beliefs === "chances" || Boolean(state.outline?.filed_in);
  const hint = hasTable
    ? `That follows from the chances of ${labelOf(effect)}. `
    : "“Raises” means that it may raise the effect or do nothing, but never lowers it. ";
  return h(
    "section",
    { key: "sign" },
    h("h2", {}, "Which way it works"),
    !hasTable && signChoices(cause, effect),
    h("p.hint", {}, hint, button("See the implied effects", toEffect, { class: "link" })),
  );
}

/** @param {Arrow} arrow */
function doubt({ cause, effect, doubt: place }) {
  return h(
    "section",
    { key: "doubt" },
    h("h2", {}, "Is it real?"),
    checkbox("I am not sure that this arrow exists", place !== null, (doubtful) =>
      edit("doubt", { cause, effect, doubtful }),
    ),
    place && labelled("The chance that it does", field(place, "number"), { place }),
  );
}

function aboutConfound() {
  return h(
    "section",
    { key: "confound" },
    h("p", {}, "Something unseen affects both, so each may be a clue to how the other works."),
    h(
      "p.hint",
      {},
      "It changes the figures once the theory is fitted to data, or once a “when” in the study's ",
      "text says how the two go together.",
    ),
  );
}
