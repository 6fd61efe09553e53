// What any findings come to: the answer, its error, any clash among them, and the next clue.

import { at, States, sum, ZERO } from "./states.js";

/**
 * @typedef {object} Finding
 * @property {number} code Its number among the findings of all clues.
 * @property {number | null} level Its column in the clue's table; null for a search in vain.
 * @property {string} claim
 *
 * @typedef {object} Clue
 * @property {number} place
 * @property {string} name
 * @property {string} title
 * @property {number} cost
 * @property {[string, number][]} trips
 * @property {Record<string, Finding>} findings By their spelling in a study file.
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
 * @property {import("./states.js").Tree[]} trees
 * @property {Clue[]} clues
 * @property {[string | null, string][]} foreseen A next clue, and the findings that call for it.
 *
 * @typedef {Map<Clue, Finding>} Found
 * @typedef {{ value: number, name: string | undefined }} Answer
 */

const NEGLIGIBLE = 1e-12;

export class Adviser {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.theories = data.trees.map((tree) => new States(tree));
    this.foreseen = new Map(
      data.foreseen.flatMap(([next, keys]) => keys.split(" ").map((key) => [key, next])),
    );
  }

  /** The theories that allow some findings, each with its states weighed by them.
   * @param {Iterable<[Clue, Finding]>} found */
  possible(found) {
    /** @type {import("./states.js").Levels} */
    const levels = [...found].flatMap(([{ place }, { level }]) =>
      level === null ? [] : [[place, level]],
    );
    const all = this.theories.map((states) => ({ states, ...states.weigh(levels) }));
    return all.filter(({ logChance }) => logChance > -Infinity);
  }

  /** The chance of each value of the query and, for each clue that is left, [finding][value].
   * @param {Found} found */
  chances(found) {
    const possible = this.possible(found);
    const peak = Math.max(...possible.map(({ logChance }) => logChance));
    const odds = possible.map(({ logChance }) => Math.exp(logChance - peak));
    const mixed = (/** @type {number[]} */ each) =>
      sum(each.map((chance, theory) => (chance * at(odds, theory)) / sum(odds)));
    const byValue = this.data.values.map((_, value) =>
      possible.map(({ states, weighed }) => states.jointly(weighed, value)),
    );
    const joint = (/** @type {Clue} */ { place }) =>
      (byValue[0]?.[0]?.findings[place] ?? []).map((_, level) =>
        byValue.map((each) => mixed(each.map(({ findings }) => at(findings[place] ?? [], level)))),
      );
    const left = this.data.clues.filter((clue) => !found.has(clue));
    return {
      chances: byValue.map((each) => mixed(each.map(({ chance }) => chance))),
      joints: new Map(left.map((clue) => [clue, joint(clue)])),
    };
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
   * @param {Found} found @param {Answer} answer */
  error(found, answer) {
    const [sample] = this.possible(found);
    const weights = sample?.weighed[0]?.weights ?? new Float64Array();
    const asked = sample?.states.asked ?? [];
    const { values, names } = this.data;
    const figures = names ? names.map((name) => Number(name === answer.name)) : values;
    const gaps = weights.map((w, state) => w * (at(figures, at(asked, state)) - answer.value));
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
      if (!this.possible(others).length) kept.delete(clue);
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
