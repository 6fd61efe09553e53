// Results that follow the study. A panel says what it wants as it is drawn, and is drawn again when
// that arrives. A newer request takes the place of an older one, whose reply is then never shown.

/** @import { Requests } from "../protocol.d.ts" */
/** @import { Watched } from "../types.d.ts" */

import { Unreachable } from "../homes/server.js";
import { Refusal, ask, messageOf } from "../python.js";
import { state, update } from "../state.js";

/**
 * @typedef {Watched<unknown> & {
 *   asked: unknown[], subject: string, since: number, control: AbortController
 * }} Watch
 */

/** Work that was cut short starts again once typing has paused for as long as it has waited, or this. */
const MAX_PAUSE_MS = 600;

/** @type {Map<keyof Requests, Watch>} */
const watches = new Map();
/** @type {Set<keyof Requests>} */
const wanted = new Set();
let ranked = Promise.resolve();

/**
 * The latest result of a request. While a new one is on its way, the last about this subject stays.
 * @template {keyof Requests} N
 * @param {N} name
 * @param {Requests[N]["arguments"]} args
 */
export function watch(name, args, subject = "") {
  const asked = [...Object.values(args), state.unreachable];
  let current = watches.get(name);
  if (!current?.asked.every((value, at) => value === asked[at])) {
    const last = current?.subject === subject ? current : null;
    const pause = current?.busy ? Math.min(performance.now() - current.since, MAX_PAUSE_MS) : 0;
    current?.control.abort();
    current = {
      asked,
      subject,
      since: current?.busy ? current.since : performance.now(),
      control: new AbortController(),
      value: last?.value ?? null,
      problem: last?.problem ?? null,
      busy: true,
      stopped: false,
      progress: null,
    };
    watches.set(name, current);
    const following = follow(current, name, args, pause);
    if (name === "rank") ranked = following;
  }
  wanted.add(name);
  return /** @type {Watched<Requests[N]["result"]>} */ (current);
}

/** Call this after each drawing. It ends the work that no panel asked for. */
export function dropUnwanted() {
  for (const name of watches.keys()) if (!wanted.has(name)) restart(name);
  wanted.clear();
}

/** @param {keyof Requests} name */
export function stop(name) {
  const current = watches.get(name);
  if (!current) return;
  current.control.abort();
  Object.assign(current, { value: null, busy: false, stopped: true });
  update();
}

/**
 * Forget a result, so that it is asked for anew when it is next wanted.
 * @param {keyof Requests} name
 */
export function restart(name) {
  watches.get(name)?.control.abort();
  watches.delete(name);
}

/**
 * @template {keyof Requests} N
 * @param {Watch} current
 * @param {N} name
 * @param {Requests[N]["arguments"]} args
 * @param {number} pause
 */
async function follow(current, name, args, pause) {
  const { signal } = current.control;
  /** @param {Partial<Watch>} changes */
  const hear = (changes) => {
    if (signal.aborted) return;
    Object.assign(current, changes);
    update();
  };
  try {
    if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
    // The ranking comes first, even if it is asked for later in this same drawing.
    if (name !== "rank") await Promise.resolve().then(() => ranked);
    signal.throwIfAborted();
    const value = await ask(name, args, { signal, onProgress: (progress) => hear({ progress }) });
    hear({ value, problem: null, busy: false });
  } catch (error) {
    const failure = { message: messageOf(error), place: [], line: null };
    if (error instanceof Unreachable) hear({ busy: false });
    else hear({ problem: error instanceof Refusal ? error.problem : failure, busy: false });
  }
}
