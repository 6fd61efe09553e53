"""Arrows that may not be real. Without one, a node keeps the types that ignore that parent.

Each doubtful arrow is one two-valued variable of the network, and the node's shares depend on
those that point to it. So k arrows cost one pass, and not one for each of 2^k graphs.
"""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from dsep.design.arrays import Flags, Floats
from dsep.design.limits import MAX_DOUBTED_SHARES
from dsep.design.model.beliefs.spec import Stated
from dsep.design.model.beliefs.types import Types
from dsep.design.model.network import Network
from dsep.errors import LimitError


def switches(network: Network, stated: Stated) -> dict[int, int]:
    """For the place of each doubtful parent, the variable that is 1 where its arrow is real."""
    name, parents = stated.signature.node.name, stated.signature.parents
    return {at: network.switch(parents[at].name, name, p) for at, p in stated.doubts.items()}


def graph_chances(doubts: Mapping[int, float]) -> Floats:
    """[whether each doubtful arrow is real...]."""
    return np.asarray(math.prod(np.ix_(*([1 - p, p] for p in doubts.values()))), dtype=float)


def ignoring(types: Types, places: Iterable[int]) -> Flags:
    """Which of `types` respond to none of these parents."""
    ignores = np.ones(len(types), dtype=bool)
    for place in places:
        ignores &= ~types.effects(place).any(axis=1)
    return ignores


def kept_types(stated: Stated, types: Types, rows: int = 1) -> Flags:
    """[whether each doubtful arrow is real..., type], if there is room for so many `rows` of it."""
    if rows * len(types) << len(stated.doubts) > MAX_DOUBTED_SHARES:
        raise LimitError(
            f"{stated.signature.node.name} has too many types for {len(stated.doubts)} doubtful "
            "arrows. Doubt fewer, give it strengths, or ask for fewer draws."
        )
    kept = np.ones(len(types), dtype=bool)
    for place in reversed(list(stated.doubts)):
        kept = np.stack([kept & ignoring(types, [place]), kept])
    return kept


def in_proportion(shares: Floats, kept: Flags) -> Floats:
    """`shares`, [..., type], over only the types `kept` in each graph: [..., *graph, type]."""
    left = np.expand_dims(shares, tuple(range(-kept.ndim, -1))) * kept
    left = np.where(left.any(axis=-1, keepdims=True), left, kept)  # a draw can underflow to 0
    return np.asarray(left / left.sum(axis=-1, keepdims=True))
