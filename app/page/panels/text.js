// The study file itself.

import { h, valueOf } from "../dom.js";
import { complaint, currentProblem } from "../parts/problems.js";
import { page } from "../parts/sheets.js";
import { isInstalled } from "../python.js";
import { state } from "../state.js";
import { replaceText } from "../study/editing.js";

export function textPage() {
  const problem = currentProblem();
  const where = isInstalled ? `in ${state.stored?.path}` : "in this browser";
  return page(
    "Study file",
    `All that you do here is kept as this text, ${where}. You can change it directly.`,
    h("textarea.code.source", {
      key: "source",
      value: state.text,
      "aria-label": "The study's text",
      "aria-invalid": problem !== null,
      spellcheck: "false",
      autocapitalize: "off",
      wrap: "off",
      oninput: (event) => replaceText(valueOf(event), "source"),
      mounted: (element) => problem?.line && selectLine(element, problem.line),
    }),
    problem && complaint([problem.place.join("."), problem.message].filter(Boolean).join(": ")),
  );
}

/**
 * @param {HTMLElement} element
 * @param {number} line counted from 1
 */
function selectLine(element, line) {
  const lines = state.text.split("\n");
  const end = lines.slice(0, line).join("\n").length;
  const area = /** @type {HTMLTextAreaElement} */ (element);
  area.setSelectionRange(end - (lines[line - 1]?.length ?? 0), end);
  area.focus();
  area.scrollTop = (area.scrollHeight * (line - 4)) / lines.length;
}
