"""Summing out a node whose types are listed."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.model.beliefs.types import Types, distinct_rows, setting_of
from dsep.design.model.network import Copies, Mixture, Network, Slot, variables_in

SMALL_TABLE = 2**12
"""A table up to this size is never worth taking apart."""

DIAGRAM_OVERHEAD = 16
"""A cell of a decision diagram takes about as long as this many of one table."""

DENSE_CELLS = 2**16
"""A matrix from types to cells is remembered up to this size, and dense up to 64 times it."""


@dataclass(frozen=True, eq=False)
class ShareTable:
    """`table(draws)` is [draw, *scope, type]; the scope is what the shares depend on."""

    table: Callable[[slice], Floats]
    scope: tuple[int, ...] = ()

    @classmethod
    def of(cls, shares: Floats, earlier: Sequence[tuple[int, Integers]] = ()) -> ShareTable:
        """From [draw, row..., type]. `earlier` has a variable and its levels' rows, an axis."""

        def table(draws: slice) -> Floats:
            part = shares[draws] if len(shares) > 1 else shares
            for axis, (_, rows) in enumerate(earlier, start=1):
                part = part.take(rows, axis=axis)
            return part

        return cls(table, tuple(variable for variable, _ in earlier))

    def add_to(self, network: Network, variable: int) -> None:
        """Make the shares the chances of the levels of `variable`."""
        scope = (*self.scope, variable)
        network.add(scope, Mixture(self.table, None, tuple(network.sizes[v] for v in scope)))


@dataclass(frozen=True, eq=False)
class TypeClass:
    """A variable that tells a node's types apart only as far as other nodes' beliefs do."""

    variable: int
    of_type: Integers

    @property
    def examples(self) -> Integers:
        """One type of each class."""
        return np.unique(self.of_type, return_index=True)[1]


def add_listed(
    network: Network,
    owner: str,
    types: Types,
    shares: ShareTable,
    copies: Copies,
    own_class: TypeClass | None = None,
) -> None:
    """Tie a node's copies to their inputs: in one table, unless decision diagrams are smaller."""
    free = variables_in([slot for inputs in copies for slot in inputs])
    settings = math.prod(map(network.sizes.__getitem__, free))
    outputs = types.size ** len(copies)
    if settings * outputs > SMALL_TABLE:
        diagrams = [_diagram(types, inputs) for inputs in copies]
        widths = [max(len(step) for step, _ in diagram[1:]) for diagram in diagrams]
        cost = DIAGRAM_OVERHEAD * math.prod(widths) * max(widths, default=1)
        if not free or cost < settings * (outputs + len(types)):
            theta = network.variable(owner, len(types))
            shares.add_to(network, theta)
            if own_class:
                network.define(own_class.variable, own_class.of_type, [theta])
            for diagram, output in zip(diagrams, copies.values(), strict=True):
                state = theta
                for step, inputs in diagram[:-1]:
                    state = network.gate(owner, step, [state, *inputs])
                network.define(output, diagram[-1][0], [state])
            return

    scope = (*shares.scope, *free, *copies.values(), *([own_class.variable] if own_class else ()))
    place = {variable: number for number, variable in enumerate(free)}
    reads = tuple([tuple(map(place.get, inputs, inputs)) for inputs in copies])

    def spread() -> Any:
        small = own_class is None and len(types) * settings * outputs <= DENSE_CELLS
        return _remembered_spread(types, reads) if small else _spread(types, reads, own_class)

    network.add(scope, Mixture(shares.table, spread, tuple(network.sizes[v] for v in scope)))


def _spread(
    types: Types, reads: Sequence[Sequence[Slot]], own_class: TypeClass | None = None
) -> Any:
    """The 0/1 matrix from each type to the cells [*free inputs, *outputs, class] that it fills."""
    sizes = {s: size for row in reads for s, size in zip(row, types.shape, strict=True) if s >= 0}
    rows = math.prod(sizes.values())
    grid = np.indices([sizes[slot] for slot in sorted(sizes)]).reshape(len(sizes), rows)
    cells, width = np.arange(rows)[None].repeat(len(types), axis=0), rows
    for inputs in reads:
        levels = [np.array(~slot) if slot < 0 else grid[slot] for slot in inputs]
        setting = np.broadcast_to(setting_of(types.shape, levels), rows)
        cells, width = cells * types.size + types.responses[:, setting], width * types.size
    if own_class:
        classes = int(own_class.of_type.max()) + 1
        cells, width = cells * classes + own_class.of_type[:, None], width * classes
    if len(types) * width <= 64 * DENSE_CELLS:
        dense = np.zeros((len(types), width))
        dense[np.arange(len(types))[:, None], cells] = 1
        return dense
    from scipy.sparse import csr_array

    starts = np.arange(0, cells.size + 1, rows)
    return csr_array((np.ones(cells.size), cells.ravel(), starts), shape=(len(types), width))


_remembered_spread = lru_cache(maxsize=512)(_spread)


def _diagram(types: Types, inputs: Sequence[Slot]) -> list[tuple[Integers, list[Slot]]]:
    """Steps that read one parent at a time, remembering only what is left of the response.

    Each step is a function of the state and of the inputs beside it. The first state is the type,
    and the last step gives the node's level.
    """
    cube = types.responses.reshape(len(types), *types.shape[::-1])
    cube = cube[(..., *(~slot if slot < 0 else slice(None) for slot in reversed(inputs)))]
    left, step = distinct_rows(cube.reshape(len(types), -1))
    steps: list[tuple[Integers, list[Slot]]] = [(step, [])]
    for slot, size in zip(reversed(inputs), reversed(types.shape), strict=True):
        if slot >= 0:
            left, step = distinct_rows(left.reshape(len(left) * size, -1))
            steps.append((step.reshape(-1, size), [slot]))
    return [*steps, (left[:, 0], [])]
