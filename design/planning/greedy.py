"""Greedy plans: look next for the clue that teaches most now, or most for its cost.

The likelier branches are listed exactly, and one search is simulated from the end of each of the
others. A search's gain is the sum of what each of its steps was expected to gain,

    G = Σ_t [ L(e_t) - Σ_f P(f | e_t) L(e_t, f) ],

which has the mean of the gain that comes about, and less variance. See docs/methods.md.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.planning.induction import STOP
from dsep.design.planning.predictive import UNSEEN, Predictive, drawn
from dsep.design.planning.problem import NEXT_TO_NOTHING, Problem
from dsep.design.planning.steps import Branch, Step, stops
from dsep.design.value.losses import NEGLIGIBLE, TINY
from dsep.progress import Progress

MAX_GREEDY_CELLS = 2**28
"""The steps of the greedy plans, times the searches followed, times the cells that each takes."""

SEARCHES = range(64, 2049)
"""A branch is listed if one in so many searches takes it."""

SEARCHES_TO_COMPARE = 512
"""With fewer for each rule, chance would decide between rules, so only the first is tried."""

MAX_LISTED_DEPTH = 100


class Rule(Enum):
    """What a clue's gain is set against."""

    NO_COST = auto()
    COST = auto()
    SHARED_COST = auto()
    """Its own cost, and a share of its trip's, in proportion to what the trip's clues gain."""


class Simulation(NamedTuple):
    """The standard errors of a result's expected figures. They are 0 where those are exact.

    With `sampled_states`, every chance comes from a sample of that many states of the case.
    """

    learning_error: float = 0.0
    cost_error: float = 0.0
    confident_error: float = 0.0
    sampled_states: int = 0


class Proposal(NamedTuple):
    """A plan that a search found, and the `clues` that it can look for, in order of first use."""

    tree: Step
    simulation: Simulation = Simulation()
    clues: tuple[str, ...] = ()


class _Searches(NamedTuple):
    """Searches under way. Each `is_listed` as a `step` of the tree, or else went on from that."""

    found: Integers
    chance: Floats
    spent: Floats
    step: Integers
    is_listed: Flags

    def take(self, which: Integers | Flags) -> _Searches:
        return _Searches(*(each[which] for each in self))  # type: ignore[arg-type]


@dataclass
class _Onward:
    """The search that is simulated from a step with this `chance`, and what it has come to."""

    chance: float
    narrowing: float = 0
    """The fall in the variance, as `gain` is the fall in the loss."""
    gain: float = 0
    cost: float = 0
    confident: float = 0


def rules(problem: Problem) -> list[Rule]:
    """The rules that differ here, the most promising first."""
    costs = problem.costs
    if problem.is_order_free:
        return [Rule.NO_COST]
    if not costs.fares.any() and not np.ptp(costs.own):
        return [Rule.COST]
    return [Rule.SHARED_COST] * bool(costs.fares.any()) + [Rule.COST, Rule.NO_COST]


def greedy_plans(
    problem: Problem, predictive: Predictive, rng: np.random.Generator, progress: Progress
) -> list[Proposal]:
    """The plan of each rule that there is time for. A plan that is listed whole takes little."""
    room, every, plans = _room(problem, predictive), rules(problem), list[Proposal]()
    count = min(max(room // SEARCHES_TO_COMPARE, 1), len(every))
    for rule in every:
        if len(plans) < count or plans[-1].tree.is_complete:
            growth = _Growth(problem, predictive, rule, True, room // count, rng)
            plans.append(_grown(growth, progress))
    return plans


def greedy_list(
    problem: Problem, predictive: Predictive, rng: np.random.Generator, progress: Progress
) -> Proposal:
    """The plan that takes the same clues whatever turns up, unless the query is settled."""
    room = _room(problem, predictive) // 8  # enough to choose by: its figures are simulated anew
    return _grown(_Growth(problem, predictive, rules(problem)[0], False, room, rng), progress)


def _depth(problem: Problem) -> int:
    return max(int((np.sort(problem.costs.own).cumsum() <= problem.cap).sum()), 1)


def _cells(problem: Problem, predictive: Predictive) -> float:
    return predictive.cells + len(problem.scale.values) * max(problem.counts) * len(problem.clues)


def _room(problem: Problem, predictive: Predictive) -> int:
    """How many searches there is time to follow."""
    return int(MAX_GREEDY_CELLS / (_depth(problem) * _cells(problem, predictive)))


def _grown(growth: _Growth, progress: Progress) -> Proposal:
    problem, depth = growth.problem, _depth(growth.problem)
    cells = _cells(problem, growth.predictive)
    count, longest = len(problem.clues), MAX_GREEDY_CELLS / (SEARCHES[0] * cells)
    start = np.full((1, count), UNSEEN, dtype=np.int32)
    searches = _Searches(start, np.ones(1), np.zeros(1), np.zeros(1, int), np.ones(1, bool))
    for done in range(count + 1):
        progress(min(done, depth), depth)
        searches = growth.advance(searches, is_last=done > longest)
        if not len(searches.chance):
            break
    tree = growth.tree(0)
    # Simulation error could take a plan that settles nearly everything below zero.
    tree = tree._replace(
        expected_variance=max(tree.expected_variance, 0), expected_loss=max(tree.expected_loss, 0)
    )
    return Proposal(tree, growth.simulation(), tuple(growth.used))


@dataclass
class _Growth:
    """A tree as it grows: each listed step as a stop, and what is done there instead."""

    problem: Problem
    predictive: Predictive
    rule: Rule
    adapts: bool
    room: int
    rng: np.random.Generator
    taught: float = 0.0
    steps: list[Step] = field(default_factory=list)
    looks: dict[int, tuple[int, float]] = field(default_factory=dict)
    """The clue that a step looks for, and its cost."""
    forks: dict[int, list[tuple[int, float, int]]] = field(default_factory=dict)
    """After a step's search, each finding with its chance and the step that it leads to."""
    onward: dict[int, _Onward] = field(default_factory=dict)
    used: dict[str, None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.room = min(max(self.room, SEARCHES[0]), SEARCHES[-1])

    def advance(self, searches: _Searches, *, is_last: bool) -> _Searches:
        """Take one more step in each search. Return those that there are afterwards."""
        problem, scale, is_listed = self.problem, self.problem.scale, searches.is_listed
        tables = self.predictive.tables(searches.found)
        beliefs = tables[..., 0].sum(axis=1)
        now, after = scale.weigh(beliefs, problem.loss), scale.weigh(tables, problem.loss)
        is_confident = problem.is_confident(beliefs)
        self.steps += stops(
            scale.weigh(beliefs[:, is_listed], problem.loss), is_confident[is_listed], scale
        )
        for step in searches.step[is_confident & ~is_listed].tolist():
            self.onward[step].confident = 1

        gains = now.risk[:, None] - after.risk.sum(axis=0)
        narrowing = now.variance[:, None] - after.variance.sum(axis=0)
        fares = problem.costs.fares_after(searches.found != UNSEEN)
        is_done = is_last | is_confident | (now.variance == 0)
        clues = np.where(is_done, STOP, self._choose(searches, gains, narrowing, fares))
        going = np.flatnonzero(clues != STOP)
        searches, clues = searches.take(going), clues[going]
        cost = problem.costs.own[clues] + fares[going, clues]
        self.taught += float(searches.chance @ gains[going, clues])
        self.used |= dict.fromkeys(problem.clues[clue] for clue in np.unique(clues))

        chances = after.chance[:, going, clues].T
        forks = self._forks(searches, chances)
        for at, (step, clue) in enumerate(zip(searches.step.tolist(), clues.tolist(), strict=True)):
            if searches.is_listed[at]:
                self.looks[step] = clue, float(cost[at])
            if not forks[at]:
                onward = self.onward.setdefault(step, _Onward(float(searches.chance[at])))
                onward.narrowing += float(narrowing[going[at], clue])
                onward.gain += float(gains[going[at], clue])
                onward.cost += float(cost[at])
        searches = searches._replace(spent=searches.spent + cost, is_listed=forks)
        return self._after(searches, clues, chances)

    def _choose(
        self, searches: _Searches, gains: Floats, narrowing: Floats, fares: Floats
    ) -> Integers:
        """The clue that the rule picks in each search, or `STOP`. Arrays are [search, clue]."""
        problem, own = self.problem, self.problem.costs.own
        # No single clue may tip the conclusion, though several would: the variance shows the way.
        merit = gains + narrowing if problem.loss == "error" else gains
        if not self.adapts:
            gains, merit = (searches.chance[None] @ each for each in (gains, merit))
        is_open = searches.found == UNSEEN
        is_open &= searches.spent[:, None] + own + fares <= problem.cap
        merit = np.where(is_open, np.maximum(merit, 0), 0)
        if self.rule is Rule.SHARED_COST:
            fares = fares * merit / np.maximum(merit @ problem.costs.same_trip, TINY)
        costs = own + fares
        least = NEGLIGIBLE * problem.loss_now + NEXT_TO_NOTHING * self.taught / len(own)
        is_worth = merit > least
        if problem.rate:
            is_worth &= gains >= problem.rate * costs
        if self.rule is not Rule.NO_COST:
            merit = merit / np.maximum(costs, 1e-6 * ((own + problem.costs.fares).max() or 1))
        return np.where(is_worth.any(axis=1), np.where(is_worth, merit, 0).argmax(axis=1), STOP)

    def _forks(self, searches: _Searches, chances: Floats) -> Flags:
        """Which searches have their next findings listed: all if those fit, or else the likely."""
        all_fit = np.count_nonzero(chances) <= self.room
        is_likely = self.adapts & (searches.chance * self.room >= 1)
        is_shallow = (searches.found != UNSEEN).sum(axis=1) < MAX_LISTED_DEPTH
        forks: Flags = searches.is_listed & is_shallow & (all_fit | is_likely)
        return forks

    def _after(self, searches: _Searches, clues: Integers, chances: Floats) -> _Searches:
        """A listed search goes on with every possible finding, and any other with one at random."""
        is_drawn = drawn(chances, self.rng)[:, None] == np.arange(chances.shape[1])
        which, findings = np.where(searches.is_listed[:, None], chances > 0, is_drawn).nonzero()
        after, shares = searches.take(which), chances[which, findings]
        after.found[np.arange(len(which)), clues[which]] = findings
        for step, at in enumerate(np.flatnonzero(after.is_listed).tolist(), start=len(self.steps)):
            fork = int(findings[at]), float(shares[at]), step
            self.forks.setdefault(int(after.step[at]), []).append(fork)
            after.step[at], after.chance[at] = step, after.chance[at] * shares[at]
        return after

    def tree(self, at: int) -> Step:
        """The plan from one of the listed steps."""
        step = self.steps[at]
        if at not in self.looks:
            return step
        place, cost = self.looks[at]
        clue = self.problem.case.clues[self.problem.clues[place]]
        if at in self.forks:
            branches = [Branch(clue.reports[f], p, self.tree(to)) for f, p, to in self.forks[at]]
            return step.looking(clue.name, cost, branches)
        onward = self.onward[at]
        return step._replace(
            clue=clue.name,
            expected_variance=step.variance - onward.narrowing,
            expected_loss=step.loss - onward.gain,
            expected_cost=onward.cost,
            confident=onward.confident,
        )

    def simulation(self) -> Simulation:
        """Each open step is a stratum with one search, so the spread between them stands in."""
        errors = np.zeros(3)
        if self.onward:
            rows = [(o.chance, o.gain, o.cost, o.confident) for o in self.onward.values()]
            chances, *figures = np.array(rows).T
            means = np.average(figures, axis=1, weights=chances)[:, None] * (len(chances) > 1)
            errors = np.linalg.norm((figures - means) * chances, axis=1)
        loss, cost, confident = errors.tolist()
        sampled = self.predictive.sampled_states
        return Simulation(loss / self.problem.loss_now, cost, confident, sampled)
