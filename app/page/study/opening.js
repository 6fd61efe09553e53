// Putting another study in the place of this one: an example, a file, a paste or a shared link.

import { messageOf } from "../python.js";
import { notify, state, update } from "../state.js";
import { replaceText } from "./editing.js";
import { restart } from "./watching.js";

const LINK = "#study=";
const MAX_SHARED_BYTES = 2_000_000;

/**
 * Open a study, after asking if that would replace one.
 * @param {string} text
 */
export function offerStudy(text) {
  if (state.text.trim() && state.text !== text) update({ dialog: { kind: "replace", text } });
  else openStudy(text);
}

/** @param {string} text */
export function openStudy(text) {
  restart("rank");
  update({ dialog: null, page: "theory", camera: null, selection: null, clue: null, data: null });
  replaceText(text);
}

/** A link that holds the whole study. It is after the #, so it is sent to no server. */
export async function sharedLink() {
  const packed = new Blob([state.text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const safe = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return location.origin + location.pathname + LINK + safe;
}

/** Open the study in the page's own address, if there is one. */
export async function openSharedLink() {
  if (!location.hash.startsWith(LINK)) return;
  const base64 = location.hash.slice(LINK.length).replaceAll("-", "+").replaceAll("_", "/");
  history.replaceState(null, "", location.pathname);
  try {
    offerStudy(await unpacked(base64));
  } catch (error) {
    const reason = error instanceof RangeError ? messageOf(error) : "It may have been cut short.";
    notify(`The study in this link cannot be read. ${reason} Ask for its file instead.`, true);
  }
}

/** @param {string} base64 */
function unpacked(base64) {
  let size = 0;
  const limited = new TransformStream({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MAX_SHARED_BYTES) throw new RangeError("It is over 2 MB.");
      output.enqueue(chunk);
    },
  });
  const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(text.pipeThrough(limited)).text();
}
