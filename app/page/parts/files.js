// Files that the user chooses, and files handed to the user.

/** @import { Upload } from "../protocol.d.ts" */

import { h } from "../dom.js";
import { messageOf } from "../python.js";
import { notify, state } from "../state.js";

const MAX_FILE_BYTES = 25_000_000;

/**
 * A button that asks for a file.
 * @param {string} label
 * @param {(file: Upload) => unknown} use
 */
export function fileButton(label, use, look = "") {
  /** @param {Event} event */
  async function onchange(event) {
    const input = /** @type {HTMLInputElement} */ (event.target);
    try {
      for (const file of input.files ?? []) use(await uploaded(file));
    } catch (error) {
      notify(messageOf(error), true);
    }
    input.value = "";
  }
  return h("label.button", { class: look }, label, h("input.unseen", { type: "file", onchange }));
}

/** @param {Upload} file */
export function download({ name, content }) {
  save(name, new Blob([Uint8Array.from(atob(content), (char) => char.charCodeAt(0))]));
}

/** This needs no Python, so it works when the server has stopped. */
export function downloadStudy() {
  save(state.stored?.name ?? "study.toml", new Blob([state.text]));
}

/**
 * @param {string} name
 * @param {Blob} blob
 */
function save(name, blob) {
  const href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {File} file
 * @returns {Promise<Upload>}
 */
function uploaded(file) {
  if (file.size > MAX_FILE_BYTES) {
    throw new Error(
      `${file.name} is over ${MAX_FILE_BYTES / 1e6} MB. Use the dsep command for it.`,
    );
  }
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(reader.error);
    reader.onload = () => {
      resolve({ name: file.name, content: String(reader.result).split("base64,")[1] ?? "" });
    };
    reader.readAsDataURL(file);
  });
}
