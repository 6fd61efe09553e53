"""Every evidence state that a budget can reach: a set of clues, and what each turned up.

Sets with the same numbers of findings form a block, and each block is one array operation.
A state's number is its set's `start`, plus the place of its findings in that set's table.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.planning.problem import Problem
from dsep.design.ranking.joints import Joints, Members
from dsep.design.ranking.losses import Stakes, stakes
from dsep.design.ranking.sets import Layer, affordable_sets
from dsep.design.variables import Value
from dsep.errors import LimitError
from dsep.progress import Progress, quietly

MAX_STATES = 3**15
"""The most evidence states that are solved exactly: fifteen two-outcome clues, with no budget."""

MAX_CELLS = 2**27
"""The most states times values of the query."""

MAX_WORK = 200_000
"""The most passes of the engine times nodes of the model, where no one table holds every clue."""


@dataclass(frozen=True, eq=False)
class Block:
    """Sets of one `shape`: `members` is [set, place], and their states are `states`, set by set.

    `larger` names each block from which this one is left when the member at some place is dropped.
    Their sets, in that order, are the block's moves, numbered from `first_move`. `rounds` deals
    the moves out so that none has two from the same set: each round is (sets, moves).
    """

    shape: tuple[int, ...]
    members: Integers
    costs: Floats
    states: slice
    larger: tuple[tuple[Block, int], ...]
    first_move: int
    rounds: tuple[tuple[Integers | slice, Integers], ...]

    def of(self, array: Floats) -> Floats:
        """This block's part of an array over states, as a view [..., set, findings]."""
        return array[..., self.states].reshape(*array.shape[:-1], len(self.members), -1)

    def summed(self, array: Floats, place: int) -> Floats:
        """An array [..., set, findings], summed over the findings of the member at `place`."""
        split = array.reshape(*array.shape[:-1], -1, self.shape[place], self.stride(place))
        total = split[..., 0, :] + split[..., 1, :]
        for finding in range(2, self.shape[place]):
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
    stakes: Stakes

    @classmethod
    def of(cls, problem: Problem, progress: Progress = quietly) -> Lattice:
        """Tabulate every state, or refuse quickly if they are too many."""
        # With clues in order of their number of findings, few sets differ in shape.
        order = np.argsort(problem.counts, kind="stable")
        problem = replace(problem, clues=tuple(problem.clues[at] for at in order))
        counts = np.array(problem.counts, dtype=int)
        layers = affordable_sets(problem.costs, problem.cap)
        states = sum(counts[layer.members].prod(axis=1, dtype=float).sum() for layer in layers)
        if states > MAX_STATES or states * len(problem.answer.distribution) > MAX_CELLS:
            raise _too_many()
        blocks, moves = _arrange(layers, counts)
        return cls(problem, blocks, moves, _tabulate(problem, blocks, progress))

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.stakes.chance)

    @cached_property
    def counts(self) -> Integers:
        """How many findings each clue has."""
        return np.array(self.problem.counts, dtype=int)

    @cached_property
    def reports(self) -> list[tuple[Value, ...]]:
        """What each clue can turn up."""
        return [self.problem.case.model.nodes[clue].reports for clue in self.problem.clues]

    def successors(self, states: Integers, moves: Integers) -> tuple[Integers, Integers, Integers]:
        """The possible states after each move: which move led there, its finding, the state."""
        stride, count = self.moves.stride[moves], self.counts[self.moves.clue[moves]]
        high, low = np.divmod(states - self.moves.origin[moves], stride)
        first = self.moves.target[moves] + high * stride * count + low
        which, finding = (np.arange(count.max(initial=0)) < count[:, None]).nonzero()
        reached = first[which] + finding * stride[which]
        possible = self.stakes.chance[reached] > 0
        return which[possible], finding[possible], reached[possible]


def _too_many() -> LimitError:
    return LimitError("There are too many evidence states. Lower the budget, or list fewer clues.")


def _alike(layer: Layer, counts: Integers) -> Iterator[tuple[tuple[int, ...], Integers]]:
    """Each shape in a layer, with the rows that have it."""
    shapes, rows = counts[layer.members], np.arange(len(layer.members))
    while len(rows):
        same = (shapes == shapes[0]).all(axis=1)
        yield tuple(shapes[0].tolist()), rows[same]
        shapes, rows = shapes[~same], rows[~same]


def _arrange(layers: list[Layer], counts: Integers) -> tuple[list[Block], Moves]:
    """Number the states, and the moves between them."""
    blocks: list[Block] = []
    moves = [np.zeros((4, 0), dtype=int)]
    arriving: dict[tuple[int, ...], list[tuple[Block, int, Integers]]] = {}
    state = move = 0
    for layer in reversed(layers):
        for shape, rows in _alike(layer, counts):
            size, larger = math.prod(shape), arriving.pop(shape, [])
            rounds: tuple[tuple[Integers | slice, Integers], ...] = ()
            if larger:
                sets = np.searchsorted(rows, np.concatenate([left for _, _, left in larger]))
                clues = np.concatenate([block.members[:, place] for block, place, _ in larger])
                targets = [
                    np.r_[b.states.start : b.states.stop : math.prod(b.shape)] for b, *_ in larger
                ]
                strides = np.repeat([b.stride(at) for b, at, _ in larger], list(map(len, targets)))
                moves.append(
                    np.array([clues, state + sets * size, np.concatenate(targets), strides])
                )
                rounds = _rounds(sets, clues, len(rows))
            states = slice(state, state := state + len(rows) * size)
            sources = tuple((block, place) for block, place, _ in larger)
            block = Block(
                shape, layer.members[rows], layer.costs[rows], states, sources, move, rounds
            )
            blocks.append(block)
            move += sum(len(left) for _, _, left in larger)
            for place, left in enumerate(layer.without[rows].T):
                arriving.setdefault(shape[:place] + shape[place + 1 :], []).append(
                    (block, place, left)
                )
    return blocks, Moves(*np.concatenate(moves, axis=1))


def _rounds(
    sets: Integers, clues: Integers, count: int
) -> tuple[tuple[Integers | slice, Integers], ...]:
    """Each set's first move, then each one's second, and so on, in the order of the clues."""
    order = np.lexsort((clues, sets))
    options = np.bincount(sets, minlength=count)
    first = options.cumsum() - options
    rounds, shared = [], options.min()
    for turn in range(options.max()):
        having = slice(None) if turn < shared else (options > turn).nonzero()[0]
        rounds.append((having, order[first[having] + turn]))
    return tuple(rounds)


def _largest(block: Block) -> Integers:
    """The sets to which nothing can be added."""
    is_largest = np.ones(len(block.members), dtype=bool)
    if block.rounds:
        is_largest[block.rounds[0][0]] = False
    return is_largest.nonzero()[0]


def _tabulate(problem: Problem, blocks: list[Block], progress: Progress) -> Stakes:
    """Get the largest sets' tables from the engine, and sum each other set's from a larger one."""
    homes: dict[Members, tuple[Block, int]] = {}
    for block in blocks:
        rows = _largest(block)
        for row, members in zip(rows.tolist(), block.members[rows].tolist(), strict=True):
            homes[tuple(members)] = block, row
    joints = Joints(problem.case, problem.clues)
    if (passes := joints.passes(list(homes))) > 1 and passes * problem.effort > MAX_WORK:
        raise _too_many()

    values = np.array([value for value, _ in problem.answer.distribution])
    tables = {b: np.empty((len(values), len(b.members), math.prod(b.shape))) for b in blocks}
    for members, table in joints.tables(list(homes), progress):
        block, row = homes[members]
        tables[block][:, row] = table[0].reshape(len(problem.possible), -1)[problem.possible]

    size = blocks[-1].states.stop
    chance, answer, spread = np.empty((3, size))
    risk = spread if problem.loss == "variance" else np.empty(size)
    for block in blocks:
        progress(block.states.start, size)
        _sum_down(block, tables)
        for spent in [each for each in tables if len(each.shape) > len(block.shape) + 1]:
            del tables[spent]
        found, states = (
            stakes(values, tables[block].reshape(len(values), -1), problem.loss),
            block.states,
        )
        chance[states], answer[states] = found.chance, found.answer
        spread[states], risk[states] = found.spread, found.risk
    return Stakes(chance, answer, spread, risk)


def _sum_down(block: Block, tables: dict[Block, Floats]) -> None:
    """Fill in the table of each set that has a move, from the set that its first move leads to."""
    if not block.rounds:
        return
    having, moves = block.rounds[0]
    sets, start = np.arange(len(block.members))[having], 0
    for larger, place in block.larger:
        stop = start + len(larger.members)
        if (here := (start <= moves) & (moves < stop)).any():
            tables[block][:, sets[here]] = larger.summed(
                tables[larger][:, moves[here] - start], place
            )
        start = stop
