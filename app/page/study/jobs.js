// Long work that the user starts, such as a fit or a report. It shows progress and can be stopped.

/** @import { Requests } from "../protocol.d.ts" */
/** @import { Job } from "../types.d.ts" */

import { ask } from "../python.js";
import { state, update } from "../state.js";
import { catchUp } from "./editing.js";

/**
 * The result of a request about the study as it stands, or null if it was stopped.
 * @template {"fit" | "check" | "export"} N
 * @param {string} label
 * @param {N} name
 * @param {Omit<Requests[N]["arguments"], "text">} args
 */
export async function runJob(label, name, args) {
  const control = new AbortController();
  /** @type {Job} */
  const job = { label, progress: null, stop: () => control.abort() };
  state.job?.stop();
  update({ job });
  try {
    await catchUp();
    const whole = /** @type {Requests[N]["arguments"]} */ ({ ...args, text: state.text });
    return await ask(name, whole, {
      signal: control.signal,
      onProgress(progress) {
        job.progress = progress;
        update();
      },
    });
  } catch (error) {
    if (control.signal.aborted) return null;
    throw error;
  } finally {
    if (state.job === job) update({ job: null });
  }
}
