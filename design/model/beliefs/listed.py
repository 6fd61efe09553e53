"""Summing out a node whose types are listed."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.model.beliefs.types import Types, distinct_rows, strides
from dsep.design.model.network import Network, Slot, variables_in

Copies = Mapping[tuple[Slot, ...], int]
"""A node in several worlds: for each distinct row of inputs, the variable that is its output."""

SMALL = 2**12
"""A table up to this size is never worth taking apart."""

DIAGRAM_OVERHEAD = 16
DENSE = 2**16


@dataclass(frozen=True, eq=False)
class Shares:
    """`table(draws)` is [draw, *scope, type]; the scope is the kinds of confounded nodes."""

    table: Callable[[slice], Floats]
    scope: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Kind:
    """A variable that tells a node's types apart only as far as other nodes' beliefs do."""

    variable: int
    of_type: Integers


def add_listed(
    network: Network,
    owner: str,
    types: Types,
    shares: Shares,
    copies: Copies,
    kind: Kind | None = None,
) -> None:
    """Tie a node's copies to their inputs: in one table, unless decision diagrams are smaller."""
    free = variables_in([slot for inputs in copies for slot in inputs])
    settings = math.prod(map(network.sizes.__getitem__, free))
    outputs = types.size ** len(copies)
    if settings * outputs > SMALL:
        diagrams = [_diagram(types, inputs) for inputs in copies]
        widths = [max(len(step) for step, _ in diagram[1:]) for diagram in diagrams]
        cost = DIAGRAM_OVERHEAD * math.prod(widths) * max(widths, default=1)
        if not free or cost < settings * (outputs + len(types)):
            theta = network.variable(owner, len(types))
            network.add((*shares.scope, theta), lambda d: np.moveaxis(shares.table(d), 0, -1))
            if kind:
                network.define(kind.variable, kind.of_type, [theta])
            for diagram, output in zip(diagrams, copies.values(), strict=True):
                state = theta
                for step, inputs in diagram[:-1]:
                    state = network.gate(owner, step, [state, *inputs])
                network.define(output, diagram[-1][0], [state])
            return

    scope = (*shares.scope, *free, *copies.values(), *([kind.variable] if kind else ()))
    place = {variable: number for number, variable in enumerate(free)}
    wiring = tuple([tuple(map(place.get, inputs, inputs)) for inputs in copies])

    def table(draws: slice) -> Floats:
        weights = shares.table(draws)
        small = kind is None and len(types) * settings * outputs <= DENSE
        spread = _remembered_spread(types, wiring) if small else _spread(types, wiring, kind)
        cells = weights.reshape(-1, len(types)) @ spread
        shape = [network.sizes[variable] for variable in scope]
        result: Floats = cells.reshape(len(weights), -1).T.reshape(*shape, -1)
        return result

    network.add(scope, table)


def _spread(types: Types, wiring: Sequence[Sequence[Slot]], kind: Kind | None = None) -> Any:
    """The 0/1 matrix from each type to the cells [*free inputs, *outputs, kind] that it fills."""
    sizes = {s: size for row in wiring for s, size in zip(row, types.shape, strict=True) if s >= 0}
    rows = math.prod(sizes.values())
    grid = np.indices([sizes[slot] for slot in sorted(sizes)]).reshape(len(sizes), rows)
    cells, width = np.tile(np.arange(rows), (len(types), 1)), rows
    for inputs in wiring:
        setting = np.zeros(rows, dtype=int)
        for slot, stride in zip(inputs, strides(types.shape), strict=True):
            setting += stride * (~slot if slot < 0 else grid[slot])
        cells, width = cells * types.size + types.responses[:, setting], width * types.size
    if kind:
        kinds = int(kind.of_type.max()) + 1
        cells, width = cells * kinds + kind.of_type[:, None], width * kinds
    if len(types) * width <= 64 * DENSE:
        dense = np.zeros((len(types), width))
        np.put_along_axis(dense, cells, 1, axis=1)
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
