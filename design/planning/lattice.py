"""Every evidence state that a budget can reach, with its chance and the loss of stopping there.

An evidence state e is a set of clues S with a finding for each. This is preposterior analysis
(Raiffa and Schlaifer, Applied Statistical Decision Theory, 1961, ch. 1). The engine gives the table
P(q, e) of the query's values q for each set to which nothing can be added. The table of any other
set follows by summing out the findings f of one more clue,

    P(q, e) = Σ_f P(q, e, f),

and `Scale.weigh` turns each table into P(e), the answer, and P(e) L(e), where L is the loss.
A set's expected loss is Σ_e P(e) L(e). `numbering` lays the states out in arrays, and `induction`
finds the best plan on them. See docs/methods.md.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.limits import (
    MAX_EXACT_STATES,
    MAX_LATTICE_CELLS,
    MAX_PLAN_ENDS,
    MAX_TABULATING_WORK,
)
from dsep.design.planning.numbering import Moves, SetGroup, numbered
from dsep.design.planning.problem import Problem
from dsep.design.query.variables import Value
from dsep.design.value.joints import Joints, Members
from dsep.design.value.losses import Preposterior
from dsep.design.value.sets import affordable_sets
from dsep.errors import LimitError
from dsep.progress import Progress, quietly

ITEM_SIZE = 4
"""In that size a node counts as 1. An item may need worlds of its own, and counts as this."""


@dataclass(frozen=True, eq=False)
class Lattice:
    """`groups` run from the largest sets to the empty one, whose only state is the last.

    `outlook` and `is_confident` have an entry for each state.
    """

    problem: Problem
    groups: list[SetGroup]
    moves: Moves
    outlook: Preposterior
    is_confident: Flags

    @classmethod
    def of(cls, problem: Problem, progress: Progress = quietly, most: float = math.inf) -> Lattice:
        """Tabulate every state, or refuse quickly if they are too many, or over `most`."""
        # With clues in order of their number of findings, few sets differ in shape.
        order = np.argsort(problem.counts, kind="stable")
        problem = replace(problem, clues=tuple(problem.clues[at] for at in order))
        counts = np.array(problem.counts, dtype=int)
        layers = affordable_sets(problem.costs, problem.cap)
        sizes = np.concatenate([counts[each.members].prod(axis=1, dtype=float) for each in layers])
        most = min(most, MAX_EXACT_STATES, MAX_LATTICE_CELLS / len(problem.answer.distribution))
        if sizes.sum() > most or sizes.max() > MAX_PLAN_ENDS:
            raise _too_many()
        groups, moves = numbered(layers, counts)
        return cls(problem, groups, moves, *_weighed(problem, groups, progress))

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.outlook.chance)

    @cached_property
    def counts(self) -> Integers:
        """How many findings each clue has."""
        return np.array(self.problem.counts, dtype=int)

    @cached_property
    def reports(self) -> list[tuple[Value, ...]]:
        """What each clue can turn up."""
        return [self.problem.case.clues[clue].reports for clue in self.problem.clues]

    @cached_property
    def set_losses(self) -> dict[SetGroup, Floats]:
        """The loss that each set of each group is expected to leave."""
        return {group: group.of(self.outlook.risk).sum(axis=1) for group in self.groups}

    def cost_of(self, moves: Integers) -> Floats:
        """What each move costs: a trip is paid for with the first clue that needs it."""
        starts, costs = self._sets
        before, after = (
            starts.searchsorted(at[moves]) for at in (self.moves.origin, self.moves.target)
        )
        return np.maximum(costs[after] - costs[before], 0)

    @cached_property
    def _sets(self) -> tuple[Integers, Floats]:
        """Where each set's states start, and what it costs."""
        starts = [np.arange(g.states.start, g.states.stop, math.prod(g.shape)) for g in self.groups]
        return np.concatenate(starts), np.concatenate([group.costs for group in self.groups])

    def successors(self, states: Integers, moves: Integers) -> tuple[Integers, Integers, Integers]:
        """The possible states after each move: which move led there, its finding, the state."""
        stride, count = self.moves.stride[moves], self.counts[self.moves.clue[moves]]
        high, low = np.divmod(states - self.moves.origin[moves], stride)
        first = self.moves.target[moves] + high * stride * count + low
        which, finding = (np.arange(count.max(initial=0)) < count[:, None]).nonzero()
        reached = first[which] + finding * stride[which]
        possible = self.outlook.chance[reached] > 0
        return which[possible], finding[possible], reached[possible]


def _weighed(
    problem: Problem, groups: list[SetGroup], progress: Progress
) -> tuple[Preposterior, Flags]:
    """Each state's chance, answer and losses, and whether it has the confidence to stop at."""
    size = groups[-1].states.stop
    chance, answer, variance = np.empty((3, size))
    risk = variance if problem.loss == "variance" else np.empty(size)
    likeliest = np.empty(size, dtype=np.int32) if problem.scale.names else None
    is_confident = np.empty(size, dtype=bool)
    for states, table in _tables(problem, groups, progress):
        found = problem.scale.weigh(table, problem.loss)
        chance[states], answer[states] = found.chance, found.answer
        variance[states], risk[states] = found.variance, found.risk
        is_confident[states] = problem.is_confident(table)
        if likeliest is not None:
            likeliest[states] = found.likeliest
    return Preposterior(chance, answer, variance, risk, likeliest), is_confident


def _tables(
    problem: Problem, groups: list[SetGroup], progress: Progress
) -> Iterator[tuple[slice, Floats]]:
    """Each group's states, with P(q, e) as [value of the query, state]."""
    tables = _of_full_sets(problem, groups, progress)
    for group in groups:
        progress(group.states.start, groups[-1].states.stop)
        for larger, place, sets, _, first in group.extensions:
            if len(rows := first.nonzero()[0]):
                tables[group][:, sets[rows]] = larger.summed(tables[larger].take(rows, 1), place)
        for spent in [each for each in tables if len(each.shape) > len(group.shape) + 1]:
            del tables[spent]
        yield group.states, tables[group].reshape(len(tables[group]), -1)


def _of_full_sets(
    problem: Problem, groups: list[SetGroup], progress: Progress
) -> dict[SetGroup, Floats]:
    """Each group's table [value of the query, set, findings], filled in only for the full sets."""
    homes: dict[Members, tuple[SetGroup, int]] = {}
    for group in groups:
        rows = group.full_sets()
        for row, members in zip(rows.tolist(), group.members[rows].tolist(), strict=True):
            homes[tuple(members)] = group, row
    joints = Joints(problem.case, problem.clues)
    items = sum(problem.case.clues[clue].is_item for clue in problem.clues)
    passes = joints.passes(list(homes))
    if passes > 1 and passes * (problem.case.effort + ITEM_SIZE * items) > MAX_TABULATING_WORK:
        raise _too_many()

    values = len(problem.scale.values)
    tables = {g: np.empty((values, len(g.members), math.prod(g.shape))) for g in groups}
    for members, table in joints.tables(list(homes), progress):
        group, row = homes[members]
        tables[group][:, row] = table[0].reshape(len(problem.possible), -1)[problem.possible]
    return tables


def _too_many() -> LimitError:
    return LimitError("There are too many evidence states. Lower the budget, or list fewer clues.")
