"""Jumps between mirror images of the posterior.

If a node is never observed, exchanging two of its values leaves the likelihood as it was. With
many cases the two images are far apart, and no small step leads from one to the other. The same
can hold of a node that is seen only in some kinds of case.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.fitting.likelihood import Likelihood
from dsep.design.fitting.space import TINY
from dsep.design.model.beliefs.kinds import Listed
from dsep.design.model.beliefs.types import levels_at, strides
from dsep.design.model.causal import CausalModel
from dsep.design.model.nodes import Node

MAX_VALUES = 8
"""Exchanges are tried among a node's first few values only, to bound their number."""


def mirrors(
    model: CausalModel, places: Mapping[str, Integers], names: Iterable[str]
) -> Iterator[Integers]:
    """The permutation of all shares for each exchange at these nodes that the types allow."""
    for name in names:
        size = model.variables[name].size
        touched = [model.nodes[n] for n in places if n == name or name in model.nodes[n].parents]
        for pair in combinations(range(min(size, MAX_VALUES)), 2):
            exchange = np.arange(size, dtype=np.uint8)
            exchange[list(pair)] = pair[::-1]
            found = {node.name: _mirrored_types(node, name, exchange) for node in touched}
            images = {other: image for other, image in found.items() if image is not None}
            if len(images) == len(found):
                yield np.concatenate([_permuted(model.nodes[n], places[n], images) for n in places])


def reflect(
    likelihood: Likelihood, mirror: Integers, shares: Floats, rng: np.random.Generator
) -> Floats:
    """Offer half of the chains their image."""
    alpha, image = likelihood.space.prior.alpha, shares[mirror]
    gain = likelihood.log(image) - likelihood.log(shares)
    gain += (alpha[mirror] - alpha) @ np.log(np.maximum(shares, TINY))
    offered = (rng.random(len(gain)) < 0.5) & np.array_equal(alpha > 0, alpha[mirror] > 0)
    return np.where(offered & (gain + rng.standard_exponential(len(gain)) > 0), image, shares)


def _mirrored_types(node: Node, name: str, exchange: Integers) -> Integers | None:
    """What each type of `node` becomes when values of `name` are exchanged, if all are allowed."""
    if not isinstance(node.beliefs, Listed):
        return None
    types = node.beliefs.types
    if node.name == name:
        images = exchange[types.responses]
    else:
        place = node.parents.index(name)
        levels = levels_at(types.shape, place)
        shifts = (exchange[levels] - levels) * strides(types.shape)[place]
        images = types.responses[:, np.arange(len(levels)) + shifts]
    number = {row.tobytes(): at for at, row in enumerate(types.responses.astype(np.uint8))}
    found = np.array([number.get(row.tobytes(), -1) for row in images.astype(np.uint8)])
    return found if found.min() >= 0 else None


def _permuted(node: Node, places: Integers, images: Mapping[str, Integers]) -> Integers:
    for axis, name in enumerate((*node.earlier, node.name)):
        if name in images:
            places = places.take(images[name], axis=axis)
    return places.ravel()
