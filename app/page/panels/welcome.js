// The empty page, which says what the workbench is for and offers three ways to begin.

import { startNode } from "../canvas/actions.js";
import { h } from "../dom.js";
import { button } from "../parts/controls.js";
import { state, update } from "../state.js";
import { offerStudy } from "../study/opening.js";
import { isBlank } from "../study/reading.js";
import { watch } from "../study/watching.js";

/** Whether nothing is drawn, or about to be. */
export function isWelcome() {
  return isBlank() && !state.naming && !state.waiting.some(({ edit }) => edit.name === "add_node");
}

export function welcome() {
  return h(
    "div.welcome",
    { key: "welcome" },
    h(
      "div.card",
      {},
      h("img", {
        src: "welcome.svg",
        alt: "Aid affects Schools, which affects Enrolment. Schools is shaded as the clue to seek.",
      }),
      h("h1", {}, "Which evidence should you look for?"),
      h(
        "p.lead",
        {},
        "Draw what you think causes what, and ask about one case. dsep ranks the clues by how much ",
        "each would teach, plans the search, and weighs what you find.",
      ),
      h(
        "div.row",
        {},
        button("Draw a theory", () => startNode(), { class: "primary" }),
        button("Paste or open a graph", () => update({ dialog: { kind: "open" } })),
      ),
      h("h2", {}, "Or explore an example"),
      examples(),
    ),
  );
}

export function examples() {
  const entries = watch("examples", {}).value ?? [];
  const buttons = entries.map(({ name, title, text }) =>
    button(title, () => offerStudy(text), { key: name, class: "entry" }),
  );
  return h("div.entries", {}, buttons);
}
