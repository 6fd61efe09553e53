"""Every evidence state that a budget can reach: a set of clues, and what each turned up.

Sets with the same numbers of findings form a block, and each block is one array operation.
A state's number is its set's `start`, plus the place of its findings in that set's table.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.planning.problem import Problem
from dsep.design.query.variables import Value
from dsep.design.value.joints import Joints, Members
from dsep.design.value.losses import Preposterior
from dsep.design.value.sets import SetsOfSize, affordable_sets
from dsep.errors import LimitError
from dsep.progress import Progress, quietly

MAX_STATES = 3**15
"""The most evidence states that are solved exactly: fifteen two-outcome clues, with no budget."""

MAX_LEAVES = 2**20
"""The most joint findings of one set, and so the most ways in which a plan can end."""

MAX_CELLS = 2**27
"""The most states times values of the query."""

MAX_WORK = 200_000
"""The most passes of the engine times the size of the study, where no one table has every clue."""

ITEM_SIZE = 4
"""In that size a node counts as 1. An item may need worlds of its own, and counts as this."""


class Link(NamedTuple):
    """Without the member at `place`, each set of `larger` is one of `sets`, in another block.

    Putting the member back is one of that block's `moves`, and may be the set's `first`.
    """

    larger: Block
    place: int
    sets: Integers
    moves: Integers
    first: Flags


class Choice(NamedTuple):
    """`sets` that each have as many moves. Those are `moves`, as [turn, set], in order of clue."""

    sets: Integers | slice
    moves: slice
    turns: int


@dataclass(frozen=True, eq=False)
class Block:
    """Sets of one `shape`: `members` is [set, place], and their states are `states`, set by set.

    A move adds a clue to a set. The block's own are numbered from 0, and come in the lattice's
    from `first_move`. `links` group them by where they lead, and `choices` by where they start.
    """

    shape: tuple[int, ...]
    members: Integers
    costs: Floats
    states: slice
    first_move: int
    links: tuple[Link, ...]
    choices: tuple[Choice, ...]

    def of(self, array: Floats) -> Floats:
        """This block's part of an array over states, as a view [..., set, findings]."""
        return array[..., self.states].reshape(*array.shape[:-1], len(self.members), -1)

    def summed(self, array: Floats, place: int) -> Floats:
        """An array [..., set, findings], summed over the findings of the member at `place`."""
        count, stride = self.shape[place], self.stride(place)
        if stride <= 8:  # NumPy adds short runs slowly
            total = array.reshape(*array.shape[:-2], -1, count * stride) @ _adder(count, stride)
        else:
            split = array.reshape(*array.shape[:-1], -1, count, stride)
            total = split[..., 0, :] + split[..., 1, :]
            for finding in range(2, count):
                total += split[..., finding, :]
        return total.reshape(*array.shape[:-1], -1)

    def stride(self, place: int) -> int:
        """What one finding of the member at `place` adds to a state's number."""
        return math.prod(self.shape[place + 1 :])


@dataclass(frozen=True, eq=False)
class Moves:
    """Each way to add a `clue` to a set: where the states start, before and after; its stride."""

    clue: Integers
    origin: Integers
    target: Integers
    stride: Integers


@dataclass(frozen=True, eq=False)
class Lattice:
    """`blocks` run from the largest sets to the empty one, whose only state is the last."""

    problem: Problem
    blocks: list[Block]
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
        most = min(most, MAX_STATES, MAX_CELLS / len(problem.answer.distribution))
        if sizes.sum() > most or sizes.max() > MAX_LEAVES:
            raise _too_many()
        blocks, moves = _arrange(layers, counts)
        return cls(problem, blocks, moves, *_tabulate(problem, blocks, progress))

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
    def set_losses(self) -> dict[Block, Floats]:
        """The loss that each set of each block is expected to leave."""
        return {block: block.of(self.outlook.risk).sum(axis=1) for block in self.blocks}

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
        starts = [np.arange(b.states.start, b.states.stop, math.prod(b.shape)) for b in self.blocks]
        return np.concatenate(starts), np.concatenate([block.costs for block in self.blocks])

    def successors(self, states: Integers, moves: Integers) -> tuple[Integers, Integers, Integers]:
        """The possible states after each move: which move led there, its finding, the state."""
        stride, count = self.moves.stride[moves], self.counts[self.moves.clue[moves]]
        high, low = np.divmod(states - self.moves.origin[moves], stride)
        first = self.moves.target[moves] + high * stride * count + low
        which, finding = (np.arange(count.max(initial=0)) < count[:, None]).nonzero()
        reached = first[which] + finding * stride[which]
        possible = self.outlook.chance[reached] > 0
        return which[possible], finding[possible], reached[possible]


@cache
def _adder(count: int, stride: int) -> Floats:
    """The matrix that adds up `count` runs of `stride` numbers."""
    return np.tile(np.eye(stride), (count, 1))


def _too_many() -> LimitError:
    return LimitError("There are too many evidence states. Lower the budget, or list fewer clues.")


def _alike(layer: SetsOfSize, counts: Integers) -> Iterator[tuple[tuple[int, ...], Integers]]:
    """Each shape in a layer, with the rows that have it."""
    shapes, rows = counts[layer.members], np.arange(len(layer.members))
    while len(rows):
        same = (shapes == shapes[0]).all(axis=1)
        yield tuple(shapes[0].tolist()), rows[same]
        shapes, rows = shapes[~same], rows[~same]


Arrival = tuple[Block, int, Integers]
"""A block, a place, and the row in the layer below of each of its sets without that member."""


def _arrange(layers: list[SetsOfSize], counts: Integers) -> tuple[list[Block], Moves]:
    """Number the states, and the moves between them."""
    blocks: list[Block] = []
    moves: list[Integers] = []
    arriving: dict[tuple[int, ...], list[Arrival]] = {}
    state = move = 0
    for layer in reversed(layers):
        for shape, rows in _alike(layer, counts):
            size = math.prod(shape)
            links, choices, table = _moves(arriving.pop(shape, []), rows, state, size)
            states = slice(state, state := state + len(rows) * size)
            members, costs = layer.members[rows], layer.costs[rows]
            blocks.append(block := Block(shape, members, costs, states, move, links, choices))
            moves.append(table)
            move += table.shape[1]
            for place, left in enumerate(layer.without[rows].T):
                smaller = shape[:place] + shape[place + 1 :]
                arriving.setdefault(smaller, []).append((block, place, left))
    return blocks, Moves(*np.concatenate(moves, axis=1))


def _moves(
    arrivals: list[Arrival], rows: Integers, start: int, size: int
) -> tuple[tuple[Link, ...], tuple[Choice, ...], Integers]:
    """The moves from the sets in `rows`, whose states run from `start`, and their `Moves`."""
    if not arrivals:
        return (), (), np.zeros((4, 0), dtype=int)
    sets = rows.searchsorted(np.concatenate([left for _, _, left in arrivals]))
    clues = np.concatenate([block.members[:, place] for block, place, _ in arrivals])
    by_set, options = np.lexsort((clues, sets)), np.bincount(sets, minlength=len(rows))
    firsts = options.cumsum() - options
    choices, parts, done = [], [], 0
    for turns in sorted({*options.tolist()} - {0}):
        having = (options == turns).nonzero()[0]
        parts.append(by_set[firsts[having] + np.arange(turns)[:, None]].ravel())
        span = slice(done, done := done + len(parts[-1]))
        choices.append(Choice(having if len(having) < len(rows) else slice(None), span, turns))
    order, numbers = np.concatenate(parts), np.empty(done, dtype=int)
    numbers[order] = np.arange(done)
    first = by_set[firsts[sets]] == np.arange(done)

    links, targets, strides, done = [], [], np.empty(done, dtype=int), 0
    for block, place, left in arrivals:
        span = slice(done, done := done + len(left))
        links.append(Link(block, place, sets[span], numbers[span], first[span]))
        targets.append(np.arange(block.states.start, block.states.stop, size * block.shape[place]))
        strides[span] = block.stride(place)
    table = np.array([clues, start + sets * size, np.concatenate(targets), strides])
    return tuple(links), tuple(choices), table.take(order, axis=1)


def _largest(block: Block) -> Integers:
    """The sets to which nothing can be added."""
    is_largest = np.ones(len(block.members), dtype=bool)
    for choice in block.choices:
        is_largest[choice.sets] = False
    return is_largest.nonzero()[0]


def _tabulate(
    problem: Problem, blocks: list[Block], progress: Progress
) -> tuple[Preposterior, Flags]:
    """Get the largest sets' tables from the engine, and sum each other set's from a larger one."""
    homes: dict[Members, tuple[Block, int]] = {}
    for block in blocks:
        rows = _largest(block)
        for row, members in zip(rows.tolist(), block.members[rows].tolist(), strict=True):
            homes[tuple(members)] = block, row
    joints = Joints(problem.case, problem.clues)
    items = sum(problem.case.clues[clue].is_item for clue in problem.clues)
    passes = joints.passes(list(homes))
    if passes > 1 and passes * (problem.case.effort + ITEM_SIZE * items) > MAX_WORK:
        raise _too_many()

    values = problem.scale.values
    tables = {b: np.empty((len(values), len(b.members), math.prod(b.shape))) for b in blocks}
    for members, table in joints.tables(list(homes), progress):
        block, row = homes[members]
        tables[block][:, row] = table[0].reshape(len(problem.possible), -1)[problem.possible]

    size = blocks[-1].states.stop
    chance, answer, spread = np.empty((3, size))
    risk = spread if problem.loss == "variance" else np.empty(size)
    likeliest = np.empty(size, dtype=np.int32) if problem.scale.names else None
    is_confident = np.empty(size, dtype=bool)
    for block in blocks:
        progress(block.states.start, size)
        for larger, place, sets, _, first in block.links:
            if len(rows := first.nonzero()[0]):
                tables[block][:, sets[rows]] = larger.summed(tables[larger].take(rows, 1), place)
        for spent in [each for each in tables if len(each.shape) > len(block.shape) + 1]:
            del tables[spent]
        states, table = block.states, tables[block].reshape(len(values), -1)
        found = problem.scale.weigh(table, problem.loss)
        chance[states], answer[states] = found.chance, found.answer
        spread[states], risk[states] = found.variance, found.risk
        is_confident[states] = problem.is_confident(table)
        if likeliest is not None:
            likeliest[states] = found.likeliest
    return Preposterior(chance, answer, spread, risk, likeliest), is_confident
