// Workers that each run Python. One that is at work cannot be interrupted, so a slow request gets a
// spare worker started beside it, and is ended with its worker once nobody waits for it.

/** @import { Listening } from "../types.d.ts" */

/**
 * @typedef {Listening & {
 *   request: string, resolve: (reply: string) => void, reject: (error: unknown) => void
 * }} Task
 * @typedef {{ worker: Worker, isReady: boolean, task: Task | null, since: number }} Runner
 */

const PATIENCE_MS = 1200;
const MAX_WORKERS = 3;

/** @type {Set<Runner>} */
const runners = new Set();
/** @type {Task[]} */
let queue = [];

/**
 * @param {string} request
 * @param {Listening} listening
 * @returns {Promise<string>}
 */
export function send(request, listening) {
  return new Promise((resolve, reject) => {
    queue.push({ request, resolve, reject, ...listening });
    listening.signal?.addEventListener("abort", () => {
      reject(listening.signal?.reason);
      dispatch();
    });
    dispatch();
  });
}

function dispatch() {
  queue = queue.filter((task) => !task.signal?.aborted);
  for (const runner of runners) {
    if (isSlow(runner) && runner.task?.signal?.aborted) end(runner);
    const task = runner.isReady && !runner.task && queue.shift();
    if (task) {
      Object.assign(runner, { task, since: performance.now() });
      runner.worker.postMessage(task.request);
      setTimeout(dispatch, PATIENCE_MS + 50);
    }
  }
  const isNeeded = runners.size > 0 || queue.length > 0;
  if (isNeeded && runners.size < MAX_WORKERS && [...runners].every(isSlow)) start();
}

/** @param {Runner} runner */
function isSlow(runner) {
  return runner.task !== null && performance.now() - runner.since > PATIENCE_MS;
}

function start() {
  const worker = new Worker(new URL("../workers/python.js", import.meta.url), { type: "module" });
  /** @type {Runner} */
  const runner = { worker, isReady: false, task: null, since: 0 };
  runners.add(runner);
  worker.onmessage = ({ data }) => {
    if ("progress" in data) return runner.task?.onProgress?.(data.progress);
    if ("failure" in data) return fail(runner, data.failure);
    runner.task?.resolve(data.reply);
    Object.assign(runner, { isReady: true, task: null });
    dispatch();
  };
  worker.onerror = (event) => fail(runner, event.message ?? "its script did not load");
}

/**
 * @param {Runner} runner
 * @param {string} reason
 */
function fail(runner, reason) {
  end(runner);
  const error = new Error(`Python failed in this browser: ${reason}`);
  for (const task of runner.task ? [runner.task] : queue.splice(0)) task.reject(error);
  if (runner.isReady) dispatch();
}

/** @param {Runner} runner */
function end(runner) {
  runner.worker.terminate();
  runners.delete(runner);
}
