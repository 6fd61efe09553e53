// The reader's ticks: kept by the browser, and written as the findings of a study file.

/**
 * @typedef {{ found: string, date: string, note: string }} Tick `found` is empty for "not yet".
 * @typedef {[string, Tick][]} Entries By the clue's name, in the order of ticking.
 * @typedef {{ ticks: Entries, cleared: Entries[] }} Kept
 */

const PREFIX = "dsep-guide";

export class Ticks {
  /** A browser may give all files one store. So ticks are kept under both the report and its path.
   * @param {string} id */
  constructor(id) {
    this.id = id;
    this.key = `${PREFIX} ${id} ${location.pathname}`;
    this.isKept = true;
    /** @type {Map<string, Tick>} */
    this.now = new Map();
    /** What each clearing took away. @type {Entries[]} */
    this.cleared = [];
    this.load();
  }

  load() {
    const kept = this.read(this.key);
    this.now = new Map(kept.ticks);
    this.cleared = kept.cleared;
  }

  /** @param {string} key @returns {Kept} */
  read(key) {
    try {
      return JSON.parse(localStorage.getItem(key) ?? '{"ticks": [], "cleared": []}');
    } catch {
      this.isKept = false;
      return { ticks: [], cleared: [] };
    }
  }

  keep() {
    try {
      localStorage.setItem(
        this.key,
        JSON.stringify({ ticks: [...this.now], cleared: this.cleared }),
      );
      this.isKept = true;
    } catch {
      this.isKept = false;
    }
  }

  /** A clue that is ticked anew goes last, and is dated today.
   * @param {string} name @param {Partial<Tick>} change */
  set(name, change) {
    const old = this.now.get(name) ?? { found: "", date: "", note: "" };
    const isNew = Boolean(change.found) && !old.found;
    if (isNew) this.now.delete(name);
    this.now.set(name, { ...old, ...(isNew && { date: old.date || today() }), ...change });
    this.keep();
  }

  clear() {
    this.cleared.push([...this.now]);
    this.now = new Map();
    this.keep();
  }

  undo() {
    this.add(this.cleared.pop() ?? []);
  }

  /** Take in other ticks, but not over those that are here. @param {Entries} others */
  add(others) {
    this.now = new Map([...others, ...[...this.now].filter(([, tick]) => isUsed(tick))]);
    this.keep();
  }

  /** Ticks made in this report when it lay elsewhere, or in another that lay here.
   * @returns {{ path: string, isSameReport: boolean, ticks: Entries }[]} */
  elsewhere() {
    return (this.isKept ? Object.keys(localStorage) : []).sort().flatMap((key) => {
      const [prefix, id, path = ""] = key.split(" ");
      const isSameReport = id === this.id;
      if (prefix !== PREFIX || isSameReport === (path === location.pathname)) return [];
      return [{ path, isSameReport, ticks: this.read(key).ticks }];
    });
  }
}

/** @param {Tick} tick */
export const isUsed = (tick) => Boolean(tick.found || tick.note);

/** Sections to add at the end of a study file. A note with no tick becomes a comment.
 * @param {Entries} ticks */
export function asToml(ticks) {
  const sections = ticks.map(([name, { found, date, note }]) => {
    if (!found) return note ? `\n# A note on ${quoted(name)}: ${quoted(note)}\n` : "";
    const lines = [`[findings.${quoted(name)}]`, `found = ${found}`];
    if (/^\d{4}-\d\d-\d\d$/.test(date)) lines.push(`date = ${date}`);
    if (note) lines.push(`note = ${quoted(note)}`);
    return `\n${lines.join("\n")}\n`;
  });
  return sections.join("");
}

/** JSON's strings are TOML's, but for one character. @param {string} text */
const quoted = (text) => JSON.stringify(text.toWellFormed()).replaceAll("\x7f", "\\u007f");

function today() {
  const now = new Date();
  return new Date(now.getTime() - 60_000 * now.getTimezoneOffset()).toISOString().slice(0, 10);
}
