"""Label switching: jumps between mirror images of the posterior. See docs/methods.md.

If a node is never observed, exchanging two of its values leaves the likelihood as it was. With
many cases the two images are far apart, and no trajectory leads from one to the other. The same
can hold of a node that is seen only in some kinds of case.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dsep.design.arrays import Floats, Integers
from dsep.design.fitting.density import Density, State
from dsep.design.likelihood.cells import ABSENT
from dsep.design.model.beliefs.types import distinct_rows, levels_at, strides
from dsep.design.model.nodes import Node

MAX_SWITCHED_VALUES = 8
"""Exchanges are tried among a node's first few values only, to bound their number."""


class Switch:
    """An exchange of two values of a node, from what each type of some nodes then becomes."""

    def __init__(self, density: Density, images: Mapping[str, Integers]) -> None:
        self._atoms, self._images = density.atoms, images
        self._sources = np.arange(len(density.spread))
        self.is_allowed = True
        for name, alpha in density.likelihood.shares.priors.items():
            earlier = density.likelihood.cells.model.nodes[name].earlier
            self.is_allowed &= np.array_equal(alpha > 0, self._moved(alpha, (*earlier, name)) > 0)
            own = density.coordinates(name)
            has_atoms = own.shape != alpha.shape
            sources = self._moved(own, earlier if has_atoms else (*earlier, name))
            self._sources[own[own != ABSENT]] = sources[own != ABSENT]
        self._spans = density.spans

    def image(self, state: State) -> tuple[State, Floats]:
        """The mirror image, and what its atoms' types gain in log prior."""
        types, gain = [], np.zeros(state.position.shape[1])
        for atoms, span, old in zip(self._atoms, self._spans, state.types, strict=True):
            new = old[self._sources[span] - span.start]
            types.append(self._images[atoms.name][new] if atoms.name in self._images else new)
            gain += atoms.log_prior_of(types[-1]) - atoms.log_prior_of(old)
        return State(state.position[self._sources], tuple(types)), gain

    def _moved(self, values: NDArray[Any], axes: tuple[str, ...]) -> NDArray[Any]:
        for axis, name in enumerate(axes):
            if name in self._images:
                values = values.take(self._images[name], axis=axis)
        return values


def switches(density: Density) -> Iterator[Switch]:
    """Every exchange, at a node with gaps, that the types of that node and its children allow."""
    likelihood = density.likelihood
    nodes = [likelihood.cells.model.nodes[name] for name in likelihood.shares.places]
    gaps = (
        likelihood.data.gaps()
        if likelihood.circuit.layers
        else dict.fromkeys(likelihood.shares.places, 0)
    )
    for node in (node for node in nodes if gaps.get(node.name, likelihood.cases)):
        touched = [other for other in nodes if other is node or node.name in other.parents]
        for pair in combinations(range(min(node.variable.size, MAX_SWITCHED_VALUES)), 2):
            exchange = np.arange(node.variable.size, dtype=np.uint8)
            exchange[list(pair)] = pair[::-1]
            found = {other.name: _mirrored_types(other, node.name, exchange) for other in touched}
            images = {name: image for name, image in found.items() if image is not None}
            if len(images) == len(found) and (switch := Switch(density, images)).is_allowed:
                yield switch


def _mirrored_types(node: Node, name: str, exchange: Integers) -> Integers | None:
    """What each type of `node` becomes when values of `name` are exchanged, if all are allowed."""
    if (types := node.beliefs.types) is None:
        return None
    if node.name == name:
        images = exchange[types.responses]
    else:
        place = node.parents.index(name)
        levels = levels_at(types.shape, place)
        shifts = (exchange[levels] - levels) * strides(types.shape)[place]
        images = types.responses[:, np.arange(len(levels)) + shifts]
    first, which = distinct_rows(np.vstack([types.responses, images]).astype(np.uint8))
    if len(first) > len(types):
        return None
    return np.argsort(which[: len(types)])[which[len(types) :]]
