// Asking Python, wherever it runs.

/** @import { Problem, Requests } from "./protocol.d.ts" */
/** @import { Listening } from "./types.d.ts" */

import { browser } from "./homes/browser.js";
import { server } from "./homes/server.js";

export const isInstalled = document.documentElement.dataset.home === "server";
export const home = isInstalled ? server : browser;

/** Python's answer to bad input. */
export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super([problem.place.join("."), problem.message].filter(Boolean).join(": "));
    this.problem = problem;
  }
}

/**
 * @template {keyof Requests} N
 * @param {N} name
 * @param {Requests[N]["arguments"]} args
 * @param {Listening} listening
 * @returns {Promise<Requests[N]["result"]>}
 */
export async function ask(name, args, listening = {}) {
  const reply = JSON.parse(await home.send(JSON.stringify({ name, arguments: args }), listening));
  if (reply.problem) throw new Refusal(reply.problem);
  return reply.result;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
