"""Leaving out of a network the levels that its tables rule out, so that its cliques shrink."""

import math
from collections.abc import Collection
from functools import partial

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.model.network import Factor, Network

MAX_SEARCHED_CELLS = 2**12
"""A larger table is not searched for levels that it rules out."""


def possible_levels(network: Network, keep: Collection[int]) -> dict[int, Integers]:
    """The levels left to each variable that loses some, at the first draw. `keep` lose none.

    Tables come in causal order, so one pass carries what is impossible from causes to effects.
    """
    left: dict[int, Integers] = {}
    for scope, table in network.factors:
        if math.prod(network.sizes[variable] for variable in scope) > MAX_SEARCHED_CELLS:
            continue
        *cells, _ = np.nonzero(_narrowed(scope, table, left, slice(1)))
        for variable, places in zip(scope, cells, strict=True):
            levels = left.get(variable, np.arange(network.sizes[variable]))
            possible = levels[np.bincount(places, minlength=len(levels)) > 0]
            if 0 < len(possible) < len(levels) and variable not in keep:
                left[variable] = possible
    return left


def pruned(network: Network, left: dict[int, Integers]) -> Network:
    """The same product of tables, over the levels that are `left`."""
    sizes = [len(left[v]) if v in left else size for v, size in enumerate(network.sizes)]
    smaller = Network(sizes, network.owners)
    for scope, table in network.factors:
        smaller.add(scope, partial(_narrowed, scope, table, left))
    return smaller


def _narrowed(
    scope: tuple[int, ...], table: Factor, left: dict[int, Integers], draws: slice
) -> Floats:
    cells = table(draws)
    for axis, variable in enumerate(scope):
        if variable in left:
            cells = cells.take(left[variable], axis=axis)
    return cells
