// The answer and the next clue after any ticks: Python's weighted states, times each finding's
// chance in them.

/**
 * @typedef {object} Finding
 * @property {number} code Its number among the findings of all clues.
 * @property {number | null} level Its column in the clue's table; null for a search in vain.
 * @property {string} claim
 *
 * @typedef {object} Clue
 * @property {string} name
 * @property {string} title
 * @property {number} cost
 * @property {[string, number][]} trips
 * @property {Record<string, Finding>} findings By their spelling in a study file.
 * @property {number} column Which of the columns gives each state's row of the table.
 * @property {number[][] | null} table [row][finding]; null if it can never move the answer.
 *
 * @typedef {object} Data
 * @property {string} id
 * @property {number | null} budget
 * @property {number | null} ceiling The budget, with room for rounding error.
 * @property {number} rate The loss that one unit of cost is worth.
 * @property {number | null} until The confidence at which to stop.
 * @property {"variance" | "entropy" | "error"} loss
 * @property {number[]} values
 * @property {string[] | null} names
 * @property {string} given
 * @property {boolean} isSampled
 * @property {string} weights
 * @property {string} asked Each state's place among the values.
 * @property {string[]} columns
 * @property {Clue[]} clues
 * @property {[string | null, string][]} foreseen A next clue, and the findings that call for it.
 *
 * @typedef {Map<Clue, Finding>} Found
 * @typedef {{ value: number, name: string | undefined }} Answer
 */

const ZERO = 40;
const NEGLIGIBLE = 1e-12;

/** @param {ArrayLike<number>} numbers @param {number} place */
const at = (numbers, place) => numbers[place] ?? 0;

/** @param {Iterable<number>} numbers */
function sum(numbers) {
  let total = 0;
  for (const number of numbers) total += number;
  return total;
}

/** @param {string} text */
const decoded = (text) => Uint16Array.from(text, (letter) => letter.charCodeAt(0) - ZERO);

export class States {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    const bytes = Uint8Array.from(atob(data.weights), (letter) => letter.charCodeAt(0));
    this.start = new Float64Array(bytes.buffer);
    this.asked = decoded(data.asked);
    this.columns = data.columns.map(decoded);
    this.foreseen = new Map(
      data.foreseen.flatMap(([next, keys]) => keys.split(" ").map((key) => [key, next])),
    );
  }

  /** Each state's chance after some findings: all 0, if no state allows them.
   * @param {Iterable<[Clue, Finding]>} found */
  weights(found) {
    const weights = this.start.slice();
    for (const [{ table, column }, { level }] of found) {
      if (table === null || level === null) continue;
      const rows = this.columns[column] ?? [];
      const chances = table.map((row) => at(row, level));
      weights.forEach((weight, state) => (weights[state] = weight * at(chances, at(rows, state))));
      const total = sum(weights) || 1;
      weights.forEach((weight, state) => (weights[state] = weight / total));
    }
    return weights;
  }

  /** The chance of each value of the query. @param {Float64Array} weights */
  chances(weights) {
    const chances = this.data.values.map(() => 0);
    this.asked.forEach(
      (value, state) => (chances[value] = at(chances, value) + at(weights, state)),
    );
    return chances;
  }

  /** The query jointly with a clue: [finding][value].
   * @param {Float64Array} weights @param {Clue} clue @returns {number[][]} */
  joint(weights, { table, column }) {
    if (table === null) return [];
    const rows = this.columns[column] ?? [];
    const size = this.data.values.length;
    const cells = new Float64Array(table.length * size);
    for (let state = 0; state < weights.length; state++) {
      const cell = at(rows, state) * size + at(this.asked, state);
      cells[cell] = at(cells, cell) + at(weights, state);
    }
    return (table[0] ?? []).map((_, finding) =>
      this.data.values.map((_, value) =>
        sum(table.map((row, place) => at(row, finding) * at(cells, place * size + value))),
      ),
    );
  }

  /** The mean of the query, or its likeliest name; null if these chances are all 0.
   * @param {number[]} chances @returns {Answer | null} */
  answer(chances) {
    const { values, names } = this.data;
    const total = sum(chances);
    if (!total) return null;
    if (names === null) {
      const mean = sum(chances.map((chance, place) => chance * at(values, place))) / total;
      return { value: mean, name: undefined };
    }
    const most = Math.max(...chances);
    const leaders = names.filter((_, place) => at(chances, place) >= most * (1 - NEGLIGIBLE));
    return { value: most / total, name: leaders.sort()[0] };
  }

  /** The standard error of an answer from sampled states, by the delta method. Few states may agree
   * by luck, so it is never less than one of them could move the answer.
   * @param {Float64Array} weights @param {Answer} answer */
  error(weights, answer) {
    const { values, names } = this.data;
    const figures = names ? names.map((name) => Number(name === answer.name)) : values;
    const gaps = weights.map((w, state) => w * (at(figures, at(this.asked, state)) - answer.value));
    const oneState = sum(weights.map((weight) => weight ** 2));
    const span = Math.max(...figures) - Math.min(...figures);
    return Math.hypot(Math.sqrt(sum(gaps.map((gap) => gap ** 2))), (span * oneState) / 2);
  }

  /** Of findings that no state allows, some that clash, of which none can be spared.
   * @param {Found} found */
  clash(found) {
    const kept = new Map(found);
    for (const clue of found.keys()) {
      const others = [...kept].filter(([other]) => other !== clue);
      if (!sum(this.weights(others))) kept.delete(clue);
    }
    return kept;
  }

  /** What some clues cost, with each trip paid once. @param {Clue[]} clues */
  cost(clues) {
    const trips = new Map(clues.flatMap((clue) => clue.trips));
    return sum(clues.map((clue) => clue.cost)) + sum(trips.values());
  }

  /** Whether some value of the query has the confidence asked for. @param {number[]} chances */
  isConfident(chances) {
    return Math.max(...chances) >= (this.data.until ?? Infinity) * (1 - 1e-9);
  }

  /** The clue to look for, or null to stop. Where Python has not foreseen these findings, it is the
   * one within the budget that teaches most for its cost.
   * @param {Found} found @param {Map<Clue, number[][]>} joints Those of the clues that are left.
   * @returns {{ clue: Clue | null, isBest: boolean }} */
  next(found, joints) {
    const codes = [...found.values()].map(({ code }) => code + ZERO).sort((a, b) => a - b);
    const name = this.foreseen.get(String.fromCharCode(...codes));
    if (name !== undefined) {
      return { clue: this.data.clues.find((clue) => clue.name === name) ?? null, isBest: true };
    }
    const spent = this.cost([...found.keys()]);
    const cap = this.data.ceiling ?? Infinity;
    const within = [...joints].filter(([clue]) => this.cost([...found.keys(), clue]) <= cap);
    let best = { clue: /** @type {Clue | null} */ (null), perCost: 0 };
    for (const [clue, joint] of within) {
      const total = this.cost([...found.keys(), clue]);
      const now = this.risk(this.data.values.map((_, v) => sum(joint.map((row) => at(row, v)))));
      const gain = now - sum(joint.map((row) => this.risk(row)));
      const isWorthIt = gain > 1e-9 * now + this.data.rate * (total - spent);
      const perCost = gain / Math.max(total - spent, NEGLIGIBLE);
      if (isWorthIt && perCost > best.perCost) {
        best = { clue, perCost };
      }
    }
    return { clue: best.clue, isBest: !within.length };
  }

  /** The loss where the query has these chances, times their sum. @param {number[]} chances */
  risk(chances) {
    const { loss, names, values } = this.data;
    const total = sum(chances);
    if (chances.filter(Boolean).length < 2) return 0;
    if (loss === "error") return total - Math.max(...chances);
    if (loss === "entropy") return -sum(chances.map((p) => p && p * Math.log2(p / total)));
    if (names) return sum(chances.map((p) => p * (1 - p / total)));
    const mean = this.answer(chances)?.value ?? 0;
    return sum(chances.map((p, place) => p * (at(values, place) - mean) ** 2));
  }
}
