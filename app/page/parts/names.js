// Fields whose edit is made only once they are finished, as a new name's is.
// Until Python has accepted what was typed, it waits here, and survives a reload.

/** @import { Props } from "../types.d.ts" */

import { h, valueOf } from "../dom.js";
import { update } from "../state.js";
import { complaint } from "./problems.js";

const KEY = "dsep unfinished";

/** @type {Map<string, { typed: string, refusal?: string }>} */
const unfinished = new Map(JSON.parse(sessionStorage.getItem(KEY) ?? "[]"));

/**
 * @param {string[]} subject what the field is about, which tells it from all others
 * @param {string} value
 * @param {(typed: string) => Promise<string | undefined>} finish which gives any refusal
 * @param {Props} props
 */
export function nameField(subject, value, finish, props = {}) {
  const key = JSON.stringify([...subject, value]);
  const entry = unfinished.get(key);

  /** @param {string} typed */
  async function submit(typed) {
    if (!unfinished.has(key) || unfinished.get(key)?.refusal) return;
    const refusal = typed === value ? undefined : await finish(typed);
    keep(key, refusal ? { typed, refusal } : null);
  }
  const input = h("input", {
    name: JSON.stringify(subject),
    value: entry?.typed ?? value,
    autocomplete: "off",
    spellcheck: "false",
    ...props,
    "aria-invalid": Boolean(entry?.refusal || props["aria-invalid"]),
    oninput: (event) => keep(key, { typed: valueOf(event) }),
    onblur: (event) => submit(valueOf(event)),
    onkeydown(event) {
      if (event.key === "Escape") keep(key, null);
      if (event.key === "Escape" || event.key === "Enter") {
        /** @type {HTMLElement} */ (event.target).blur();
      }
    },
  });
  return [input, entry?.refusal && complaint(entry.refusal)];
}

/**
 * @param {string} key
 * @param {{ typed: string, refusal?: string } | null} entry
 */
function keep(key, entry) {
  if (entry) unfinished.set(key, entry);
  else unfinished.delete(key);
  sessionStorage.setItem(KEY, JSON.stringify([...unfinished]));
  update();
}
