// The static site: Python runs in this browser, which also keeps the study.

/** @import { Home } from "../types.d.ts" */

import { send } from "./pool.js";

const path = new URL(".", location.href).pathname;
const KEY = `dsep study ${path}`;

/** The text is its own version. */
function stored() {
  const text = localStorage.getItem(KEY) ?? "";
  return { name: "study.toml", path, text, version: text };
}

/** @type {Home} */
export const browser = {
  send,

  read: async () => stored(),

  async write(text, version) {
    if (stored().version === version) localStorage.setItem(KEY, text);
    return stored();
  },
};
