"""How evidence states and the moves between them are numbered, so that arrays can hold them.

Sets whose members have the same numbers of findings form a group. A state's number is the start of
its set, plus the place of its findings in that set's table. A move adds one clue to a set. With two
yes/no clues A and B, the groups and their states are

    {A, B}      0: A=0, B=0    1: A=0, B=1    2: A=1, B=0    3: A=1, B=1
    {A}, {B}    4: A=0         5: A=1         6: B=0         7: B=1
    {}          8: nothing seen

so the move from {A} that adds B leads from state 5 to state 2 or 3. No chance or loss enters here.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.value.sets import SetsOfSize


class Extension(NamedTuple):
    """The `moves` that put the member at `place` into each set of a `larger` group.

    Each starts from one of `sets`, and may be the `first` move that its set has.
    """

    larger: SetGroup
    place: int
    sets: Integers
    moves: Integers
    first: Flags


class MoveGrid(NamedTuple):
    """`sets` that each have so many `options`. Their `moves` are [option, set], by clue."""

    sets: Integers | slice
    moves: slice
    options: int


@dataclass(frozen=True, eq=False)
class SetGroup:
    """Sets of one `shape`: `members` is [set, place], and their states are `states`, set by set.

    The group's moves are numbered from 0, and come among all moves from `first_move`. `extensions`
    list them by where they lead, and `grids` by where they start.
    """

    shape: tuple[int, ...]
    members: Integers
    costs: Floats
    states: slice
    first_move: int
    extensions: tuple[Extension, ...]
    grids: tuple[MoveGrid, ...]

    def of(self, array: NDArray[Any]) -> NDArray[Any]:
        """This group's part of an array over states, as a view [..., set, findings]."""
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

    def full_sets(self) -> Integers:
        """The sets to which the budget lets nothing be added."""
        is_full = np.ones(len(self.members), dtype=bool)
        for grid in self.grids:
            is_full[grid.sets] = False
        return is_full.nonzero()[0]


class Moves(NamedTuple):
    """Each way to add a `clue` to a set: where the states start, before and after; its stride."""

    clue: Integers
    origin: Integers
    target: Integers
    stride: Integers


Arrival = tuple[SetGroup, int, Integers]
"""A group, a place, and the row in the layer below of each of its sets without that member."""


def numbered(layers: list[SetsOfSize], counts: Integers) -> tuple[list[SetGroup], Moves]:
    """Number the states, and the moves between them."""
    groups: list[SetGroup] = []
    moves: list[Integers] = []
    arriving: dict[tuple[int, ...], list[Arrival]] = {}
    state = move = 0
    for layer in reversed(layers):
        for shape, rows in _alike(layer, counts):
            size = math.prod(shape)
            extensions, grids, table = _moves(arriving.pop(shape, []), rows, state, size)
            states = slice(state, state := state + len(rows) * size)
            members, costs = layer.members[rows], layer.costs[rows]
            groups.append(group := SetGroup(shape, members, costs, states, move, extensions, grids))
            moves.append(table)
            move += table.shape[1]
            for place, left in enumerate(layer.without[rows].T):
                smaller = shape[:place] + shape[place + 1 :]
                arriving.setdefault(smaller, []).append((group, place, left))
    return groups, Moves(*np.concatenate(moves, axis=1))


def _moves(
    arrivals: list[Arrival], rows: Integers, start: int, size: int
) -> tuple[tuple[Extension, ...], tuple[MoveGrid, ...], Integers]:
    """The moves from the sets in `rows`, whose states run from `start`, and their `Moves`."""
    if not arrivals:
        return (), (), np.zeros((4, 0), dtype=int)
    sets = rows.searchsorted(np.concatenate([left for _, _, left in arrivals]))
    clues = np.concatenate([group.members[:, place] for group, place, _ in arrivals])
    by_set, widths = np.lexsort((clues, sets)), np.bincount(sets, minlength=len(rows))
    firsts = widths.cumsum() - widths
    # Number the moves so that those of sets with equally many form a grid.
    grids, parts, done = [], [], 0
    for options in sorted({*widths.tolist()} - {0}):
        having = (widths == options).nonzero()[0]
        parts.append(by_set[firsts[having] + np.arange(options)[:, None]].ravel())
        span = slice(done, done := done + len(parts[-1]))
        grids.append(MoveGrid(having if len(having) < len(rows) else slice(None), span, options))
    order, numbers = np.concatenate(parts), np.empty(done, dtype=int)
    numbers[order] = np.arange(done)
    first = by_set[firsts[sets]] == np.arange(done)

    # Then list the same moves by the group that they lead to.
    extensions, targets, strides, done = [], [], np.empty(done, dtype=int), 0
    for group, place, left in arrivals:
        span = slice(done, done := done + len(left))
        extensions.append(Extension(group, place, sets[span], numbers[span], first[span]))
        targets.append(np.arange(group.states.start, group.states.stop, size * group.shape[place]))
        strides[span] = group.stride(place)
    table = np.array([clues, start + sets * size, np.concatenate(targets), strides])
    return tuple(extensions), tuple(grids), table.take(order, axis=1)


def _alike(layer: SetsOfSize, counts: Integers) -> Iterator[tuple[tuple[int, ...], Integers]]:
    """Each shape in a layer, with the rows that have it."""
    shapes, rows = counts[layer.members], np.arange(len(layer.members))
    while len(rows):
        same = (shapes == shapes[0]).all(axis=1)
        yield tuple(shapes[0].tolist()), rows[same]
        shapes, rows = shapes[~same], rows[~same]


@cache
def _adder(count: int, stride: int) -> Floats:
    """The matrix that adds up `count` runs of `stride` numbers."""
    return np.tile(np.eye(stride), (count, 1))
