// The installed app: Python runs in `dsep app`, which keeps the study in its file.

/** @import { Home } from "../types.d.ts" */

import { state, update } from "../state.js";

/** The server has stopped, or another has taken its port. */
export class Unreachable extends Error {
  constructor() {
    super("dsep app has stopped.");
  }
}

/** @type {Home} */
export const server = {
  send: (request, { signal, onProgress }) =>
    reaching(async () => {
      const response = await fetched("request", { method: "POST", body: request, signal });
      for await (const line of lines(response)) {
        if (!line.startsWith('{"progress"')) return line;
        onProgress?.(JSON.parse(line).progress);
      }
      throw new Unreachable();
    }),

  read: () => reaching(async () => (await fetched("study", {})).json()),

  write: (text, version) =>
    reaching(async () => {
      const body = JSON.stringify({ text, version });
      return (await fetched("study", { method: "PUT", body })).json();
    }),
};

/**
 * Do some work over the network, and note whether the server is there.
 * @template T
 * @param {() => Promise<T>} work
 */
async function reaching(work) {
  try {
    const result = await work();
    if (state.unreachable) update({ unreachable: false });
    return result;
  } catch (error) {
    // A TypeError is how fetch says that the connection failed.
    if (!(error instanceof TypeError || error instanceof Unreachable)) throw error;
    if (!state.unreachable) update({ unreachable: true });
    throw new Unreachable();
  }
}

/**
 * @param {string} address
 * @param {RequestInit} options
 */
async function fetched(address, options) {
  const response = await fetch(address, options);
  if (response.status === 403) throw new Unreachable();
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {Response} response */
async function* lines(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (reader) {
    const { value, done } = await reader.read();
    if (done) return;
    const whole = (rest + value).split("\n");
    rest = whole.pop() ?? "";
    yield* whole;
  }
}
