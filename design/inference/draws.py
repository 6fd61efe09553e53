"""Draws of the shares λ: from the prior, from a posterior, or along a sweep."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.model.beliefs.kinds import MAX_DRAWN, Listed, NoisyOr, Unlisted
from dsep.design.model.nodes import Node
from dsep.design.seeds import Seed, generator
from dsep.errors import DsepError, LimitError

MAX_SHARES = 2**27
"""The most numbers that one set of draws may hold: 1 GB."""


@dataclass(frozen=True, eq=False)
class Draws:
    """`shares[node]` is [draw, ...], the rest shaped as `dirichlet` is for that node.

    A node that is left out keeps its mean shares. `fixed` names those that could not be drawn.
    `ess` is the number of independent draws that these are worth, if they are not independent.
    """

    count: int
    shares: Mapping[str, Floats]
    fixed: tuple[str, ...] = ()
    ess: float | None = None


def dirichlet(nodes: Mapping[str, Node], name: str) -> Floats | None:
    """A node's prior weights, one Dirichlet along the last axis; None if it is held fixed.

    For listed types this is [type of each earlier node..., type], and a weight of 0 is a type that
    a `when` removed. For strengths it is [leak and then each parent, fails or suffices].
    """
    node = nodes[name]
    beliefs = node.beliefs
    if isinstance(beliefs, NoisyOr):
        return None if node.earlier else beliefs.alpha
    earlier = [nodes[other].beliefs for other in node.earlier]
    shape = [len(other.types) for other in earlier if isinstance(other, Listed)]
    if isinstance(beliefs, Unlisted) or len(shape) < len(earlier):
        return None
    if len(beliefs.types) > MAX_DRAWN or math.prod(shape) * len(beliefs.types) > 16 * MAX_DRAWN:
        return None
    types = dict(zip(node.earlier, np.indices(shape, sparse=True), strict=True))
    cell = tuple(classes[types[other]] for other, classes in beliefs.classes.items())
    return np.broadcast_to(beliefs.alpha[cell], (*shape, len(beliefs.types)))


def draw_prior(nodes: Mapping[str, Node], names: Iterable[str], count: int, seed: Seed) -> Draws:
    """`count` draws of the shares of the nodes in `names`."""
    if count < 1:
        raise DsepError("Ask for at least one draw.")
    priors = {name: dirichlet(nodes, name) for name in names}
    free = {name: alpha for name, alpha in priors.items() if alpha is not None}
    if count * (each := sum(alpha.size for alpha in free.values())) > MAX_SHARES:
        raise LimitError(f"{count:,} draws would not fit. Ask for {MAX_SHARES // each:,} at most.")
    rng = generator(seed)
    shares = {}
    for name, alpha in free.items():
        rows = [rng.dirichlet(row, count) for row in alpha.reshape(-1, alpha.shape[-1])]
        shares[name] = np.stack(rows, axis=1).reshape(count, *alpha.shape)
    return Draws(count, shares, tuple(name for name in priors if name not in free))
