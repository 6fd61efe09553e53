// Python's weighted states, times each finding's chance in them. Where the states come in linked
// groups, sums pass along the links: up to the first group, and back down.

/**
 * @typedef {object} Tree The states under one theory, as `linked.py` describes them.
 * @property {number} chance
 * @property {string} asked
 * @property {{ weights: string, above: number, links: string, linksAbove: string }[]} groups
 * @property {string[]} columns For each state of some group, its row in some clues' tables.
 * @property {({ group: number, column: number, table: number[][] } | null)[]} readings By clue.
 *
 * @typedef {[clue: number, level: number][]} Levels What has been found.
 * @typedef {{ weights: Float64Array, sums: Float64Array }[]} Weighed Each group's weights, given
 *   all that was found in and below it, and their sums by link.
 */

/** The character that stands for 0, where a list of small numbers is a string. */
export const ZERO = 40;

/** @param {ArrayLike<number>} numbers @param {number} place */
export const at = (numbers, place) => numbers[place] ?? 0;

/** @param {Iterable<number>} numbers */
export function sum(numbers) {
  let total = 0;
  for (const number of numbers) total += number;
  return total;
}

/** @param {string} text */
const numbers = (text) => Uint16Array.from(text, (letter) => letter.charCodeAt(0) - ZERO);

/** @param {string} text */
const floats = (text) =>
  new Float64Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);

/** The sum of the weights that have each key. @param {Float64Array} weights
 * @param {ArrayLike<number>} keys @param {number} size */
function sumsBy(weights, keys, size) {
  const sums = new Float64Array(size);
  for (let state = 0; state < weights.length; state++) {
    const key = at(keys, state);
    sums[key] = at(sums, key) + at(weights, state);
  }
  return sums;
}

/** Multiply each weight by its key's factor, and scale them to add up to 1 so that no run of
 * findings underflows. Returns the log of what they added up to.
 * @param {Float64Array} weights @param {ArrayLike<number>} keys @param {ArrayLike<number>} factors */
function multiply(weights, keys, factors) {
  weights.forEach((weight, state) => (weights[state] = weight * at(factors, at(keys, state))));
  const total = sum(weights);
  if (total) weights.forEach((weight, state) => (weights[state] = weight / total));
  return Math.log(total);
}

/** @template T @param {T[]} items @param {number} place */
function item(items, place) {
  const found = items[place];
  if (found === undefined) throw new Error("The page's data are damaged.");
  return found;
}

export class States {
  /** @param {Tree} tree */
  constructor(tree) {
    this.tree = tree;
    this.asked = numbers(tree.asked);
    this.columns = tree.columns.map(numbers);
    this.groups = tree.groups.map(({ weights, above, links, linksAbove }) => {
      const fromAbove = numbers(linksAbove);
      const size = 1 + fromAbove.reduce((most, link) => Math.max(most, link), 0);
      return { start: floats(weights), above, links: numbers(links), fromAbove, size };
    });
  }

  /** The way up. `logChance` is that of the theory and the findings together.
   * @param {Levels} found @returns {{ weighed: Weighed, logChance: number }} */
  weigh(found) {
    const weighed = this.groups.map(({ start }) => ({ weights: start.slice(), sums: start }));
    let logChance = Math.log(this.tree.chance);
    for (const [clue, level] of found) {
      const reading = this.tree.readings[clue];
      if (!reading) continue;
      const chances = reading.table.map((row) => at(row, level));
      const rows = item(this.columns, reading.column);
      logChance += multiply(item(weighed, reading.group).weights, rows, chances);
    }
    for (let place = weighed.length - 1; place > 0; place--) {
      const { above, links, fromAbove, size } = item(this.groups, place);
      const own = item(weighed, place);
      own.sums = sumsBy(own.weights, links, size);
      logChance += multiply(item(weighed, above).weights, fromAbove, own.sums);
    }
    return { weighed, logChance };
  }

  /** The way down: the chance of one value of the query, and of that with each clue's findings.
   * @param {Weighed} weighed @param {number} value */
  jointly(weighed, value) {
    const first = item(weighed, 0).weights.map((w, state) => (this.asked[state] === value ? w : 0));
    const chances = [first];
    this.groups.slice(1).forEach(({ above, links, fromAbove, size }, place) => {
      const { weights, sums } = item(weighed, place + 1);
      const ofLink = sumsBy(item(chances, above), fromAbove, size);
      const ratios = ofLink.map((chance, link) => chance && chance / at(sums, link));
      chances.push(weights.map((weight, state) => weight * at(ratios, at(links, state))));
    });
    const findings = this.tree.readings.map((reading) => {
      if (!reading) return [];
      const { group, column, table } = reading;
      const ofRow = sumsBy(item(chances, group), item(this.columns, column), table.length);
      return item(table, 0).map((_, level) =>
        sum(table.map((r, n) => at(r, level) * at(ofRow, n))),
      );
    });
    return { chance: sum(first), findings };
  }
}
