// All that can be said of one node.

/** @import { Node } from "../protocol.d.ts" */

import { deleteSelection } from "../canvas/actions.js";
import { h } from "../dom.js";
import { button, checkbox, field, labelled } from "../parts/controls.js";
import { nameField } from "../parts/names.js";
import { problemAt } from "../parts/problems.js";
import { state, update } from "../state.js";
import { edit } from "../study/editing.js";
import { ranking, scope, stated } from "../study/reading.js";
import { beliefs } from "./beliefs.js";

/** @param {Node} node */
export function nodePanel(node) {
  const { name, label, values } = node;
  const place = placeOf(name);
  const isYesNo = values.join() === "0,1";
  const sections = [
    h(
      "section",
      { key: "names" },
      labelled(
        "Name",
        nameField(["nodes", name], name, (to) => edit("rename_node", { name, to })),
      ),
      labelled("Longer label", field(place("label"), "text", { placeholder: "optional" }), {
        place: place("label"),
      }),
      labelled(
        "Values, lowest first",
        nameField(
          place("values"),
          isYesNo ? "" : values.join(", "),
          (typed) => edit("set_values", { name, typed }),
          {
            placeholder: "no and yes; or: low, mid, high",
          },
        ),
        { place: place("values") },
      ),
    ),
    beliefs(node),
    asClue(node),
    h(
      "section",
      { key: "end" },
      labelled("Note", field(place("note"), "text", { rows: 2 }, "textarea"), {
        place: place("note"),
      }),
      button("Delete this node", deleteSelection, { class: "danger" }),
    ),
  ];
  return [h("h2.subject", {}, label), problemAt(["nodes", name]), sections];
}

/** @param {Node} node */
function asClue({ name, latent }) {
  const place = placeOf(name);
  const ranked = ranking()?.value;
  const isOffered = Boolean(ranked?.clues.some((clue) => clue.name === name));
  const addEvidence = () => {
    edit("add_row", { rows: "evidence", about: name });
    update({ page: "evidence" });
  };
  return h(
    "section",
    { key: "clue" },
    h("h2", {}, "Looking for it"),
    checkbox("It can never be seen (latent)", latent, (latent) =>
      edit("set_latent", { name, latent }),
    ),
    !latent && [
      Boolean(ranked?.sentence) &&
        !Object.hasOwn(state.outline?.known ?? {}, name) &&
        checkbox("Rank it as a clue", isOffered, (offered) => edit("offer", { name, offered })),
      labelled("Cost", field(place("cost"), "number", { placeholder: "1" }), {
        place: place("cost"),
        hint: "In any unit, such as days.",
      }),
    ],
    button("Add evidence about it", addEvidence, { class: "link" }),
  );
}

/**
 * Where a key of a node is: with the theory in view if it is stated there, and else at the top.
 * @param {string} name
 */
function placeOf(name) {
  /** @param {string} key */
  return (key) => {
    const own = [...scope(), "nodes", name, key];
    return stated(...own) === undefined ? ["nodes", name, key] : own;
  };
}
