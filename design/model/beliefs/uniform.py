"""Summing out a node with equal shares over all that its signs allow, without listing them.

Two copies share one monotone function if their unsigned parents agree, and are independent if not.
So all that the unsigned parents decide is a partition of the copies, which is refined one parent
at a time; a node can have any number of them. The signed parents are interchangeable, so all that
they decide is a tally: how many of them take each pattern of levels across the copies.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.limits import MAX_TALLIES, MAX_TRANSITIONS
from dsep.design.model.beliefs import monotone
from dsep.design.model.beliefs.signs import Allowed
from dsep.design.model.beliefs.types import distinct_rows, strides
from dsep.design.model.network import Copies, Network, Slot, constant, too_wide, variables_in
from dsep.errors import at

ONE_TABLE = 2**12
"""Signed parents with more settings than this, over all copies, are tallied step by step."""

Partition = tuple[int, ...]
"""For each copy, the first copy in its block."""


def add_uniform(
    network: Network,
    owner: str,
    space: Allowed,
    copies: Copies,
    switches: Mapping[int, Slot] | None = None,
) -> None:
    """Tie a node's copies to their inputs, every allowed type being as likely as any other.

    `switches` holds, by the parent's place, a slot of its own for each arrow that may be absent.
    Where that is 0, the node is equally likely to be any allowed type that ignores the parent.
    """
    arrows = [(switches or {}).get(place, constant(1)) for place in range(len(space.shape))]
    known = [
        place
        for place in space.unsigned
        if arrows[place] == constant(1) and all(inputs[place] < 0 for inputs in copies)
    ]
    groups: dict[tuple[Slot, ...], dict[tuple[Slot, ...], int]] = {}
    for inputs, output in copies.items():
        groups.setdefault(tuple(inputs[place] for place in known), {})[inputs] = output
    for group in groups.values():
        parents = [[arrow, *slots] for arrow, *slots in zip(arrows, *group, strict=True)]
        _add_group(network, owner, space, parents, list(group.values()))


def _add_group(
    network: Network, owner: str, space: Allowed, parents: list[list[Slot]], outputs: list[int]
) -> None:
    """Each of `parents` is the slot of its arrow, and then the slot that each copy reads."""
    partitions, state = [(0,) * len(outputs)], constant(0)
    for place in space.unsigned:
        if len(set(parents[place][1:])) > 1:
            partitions, state = _refined(network, owner, partitions, state, parents[place])
    if state < 0:
        partitions = [partitions[~state]]
    patterns, tallies = _signed_parents(network, owner, space, parents, len(outputs))
    tallies = _shortened(network, owner, tallies)
    scope = [*variables_in([state]), *(v for tally in tallies for v in tally.scope), *outputs]

    def table(_: slice) -> Floats:
        whole = reduce(_Tally.joined, tallies, _NO_PARENTS)
        with at(f"nodes.{owner}"):
            chances = [_chances(space.size, patterns[whole.rows], each) for each in partitions]
        cells = np.stack(chances)[:, whole.row_at]
        return cells.reshape(*(network.sizes[variable] for variable in scope), 1)

    network.add(scope, table)


def _refined(
    network: Network, owner: str, partitions: list[Partition], state: Slot, parent: list[Slot]
) -> tuple[list[Partition], Slot]:
    """Split each block by the level of one more unsigned parent, if its arrow is there."""
    free = variables_in(parent)
    shape = [len(partitions), *(network.sizes[variable] for variable in free)]
    if math.prod(shape) > MAX_TRANSITIONS:
        raise too_wide([owner, *(network.owners[variable] for variable in free)])
    found: dict[Partition, int] = {}
    step = []
    for number, *values in product(*map(range, shape)):
        is_real, *levels = [~slot if slot < 0 else values[free.index(slot)] for slot in parent]
        keys = [(b, level * is_real) for b, level in zip(partitions[number], levels, strict=True)]
        step.append(found.setdefault(tuple(map(keys.index, keys)), len(found)))
    return list(found), network.gate(owner, np.reshape(step, shape), [state, *free])


@dataclass(frozen=True, eq=False)
class _Tally:
    """What some signed parents can come to: each of `rows` holds their patterns' numbers, sorted.

    `row_at` has an axis for each variable in `scope`, and says which row those levels give.
    """

    owner: str
    rows: Integers
    row_at: Integers
    scope: tuple[int, ...]

    def joined(self, other: _Tally) -> _Tally:
        """The tally of both sets of parents."""
        if len(self.rows) * len(other.rows) > MAX_TALLIES:
            raise too_wide([other.owner])
        mine, theirs = np.indices((len(self.rows), len(other.rows))).reshape(2, -1)
        rows, which = distinct_rows(np.sort(np.hstack([self.rows[mine], other.rows[theirs]])))
        row_at = which[np.add.outer(self.row_at * len(other.rows), other.row_at)]
        return _Tally(other.owner, rows, row_at, self.scope + other.scope)

    def as_variable(self, network: Network) -> _Tally:
        """The same tally, read from one new variable, if that at least halves `row_at`."""
        if 2 * len(self.rows) > self.row_at.size:
            return self
        variable = network.variable(self.owner, len(self.rows))
        network.define(variable, self.row_at, self.scope)
        return _Tally(self.owner, self.rows, np.arange(len(self.rows)), (variable,))


_NO_PARENTS = _Tally("", np.zeros((1, 0), dtype=np.uint8), np.array(0), ())


def _signed_parents(
    network: Network, owner: str, space: Allowed, parents: list[list[Slot]], copies: int
) -> tuple[Integers, list[_Tally]]:
    """The patterns that the signed parents can take, in order of size, and each one's own tally.

    A pattern is a parent's number of values, then its level in each copy, turned round by a "-".
    A parent without its arrow might as well have one value.
    """
    ignored = np.array([[1] + [0] * copies], dtype=np.uint8)
    scopes = [variables_in(parents[place]) for place in space.signed]
    grids = []
    for place, free in zip(space.signed, scopes, strict=True):
        if math.prod(network.sizes[variable] for variable in free) > MAX_TRANSITIONS:
            raise too_wide([owner, *(network.owners[variable] for variable in free)])
        is_real, *levels = np.broadcast_arrays(*network.levels(parents[place], free))
        rising = [space.rising(place, level) for level in levels]
        pattern = np.stack([np.full(is_real.shape, space.shape[place]), *rising], axis=-1)
        grids.append(np.where(is_real[..., None], pattern, ignored[0]).astype(np.uint8))
    flat = [grid.reshape(-1, 1 + copies) for grid in grids]
    patterns, numbers = distinct_rows(np.concatenate([ignored, *flat]))
    numbers = numbers[1:].astype(np.min_scalar_type(len(patterns)))
    tallies = []
    for grid, free in zip(grids, scopes, strict=True):
        own, numbers = np.split(numbers, [grid[..., 0].size])
        rows, row_at = np.unique(own, return_inverse=True)
        tallies.append(_Tally(owner, rows[:, None], row_at.reshape(grid.shape[:-1]), tuple(free)))
    return patterns, tallies or [_Tally(owner, np.zeros((1, 1), np.uint8), np.array(0), ())]


def _shortened(network: Network, owner: str, tallies: list[_Tally]) -> list[_Tally]:
    """The parents' own tallies or, if one table over them would be large, three running ones.

    One runs over the parents that all copies share, and one over each half of the others.
    """
    if math.prod(tally.row_at.size for tally in tallies) <= ONE_TABLE:
        return tallies
    shared = [tally for tally in tallies if len(tally.scope) < 2]
    others = [tally for tally in tallies if len(tally.scope) >= 2]
    parts = shared, others[: len(others) // 2], others[len(others) // 2 :]
    return [reduce(lambda a, b: a.joined(b).as_variable(network), part) for part in parts if part]


def _chances(size: int, patterns: Integers, partition: Partition) -> Floats:
    """[tally, level of each copy...], from patterns that are [tally, parent, size and levels]."""
    chances = np.ones((len(patterns), *(size,) * len(partition)))
    shapes, which = distinct_rows(patterns[:, :, 0])
    for number, sizes in enumerate(shapes.tolist()):
        shape = tuple(values for values in sizes if values > 1)
        chosen = which == number
        settings = np.array(strides(sizes)) @ patterns[chosen, :, 1:]
        for first in set(partition):
            block = np.array(partition) == first
            shares = monotone.joint(shape, size, settings[:, block])
            chances[chosen] *= shares.reshape(-1, *np.where(block, size, 1))
    return chances
