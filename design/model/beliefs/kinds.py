"""The forms that beliefs about one node take. Only `Listed` spells its types out."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.model.beliefs import monotone
from dsep.design.model.beliefs.signs import Allowed
from dsep.design.model.beliefs.types import Types, distinct_rows, levels_at, setting_of

MAX_DRAWN = 2**16
"""A node with more types than this is not listed unasked, and is held fixed in draws."""

MAX_SPELLED_CAUSES = 10
"""The most strengths whose types are listed on request."""


@dataclass(frozen=True, eq=False)
class Listed:
    """A Dirichlet over listed types, or one for each class of the types of confounded nodes.

    `alpha` is [class of each node in `classes`..., type]. `classes` maps each confounded node that
    makes a difference to the class of each of its types. Where every type that the signs allow
    has the same share, `uniform` says so, which can save going through the list.
    """

    types: Types
    alpha: Floats
    classes: Mapping[str, Integers] = field(default_factory=dict)
    uniform: Allowed | None = None

    @property
    def shares(self) -> Floats:
        """The mean of each Dirichlet."""
        shares: Floats = self.alpha / self.alpha.sum(axis=-1, keepdims=True)
        return shares


@dataclass(frozen=True, eq=False)
class Unlisted:
    """Equal shares for all that the signs allow, but for a few `named` types with their own."""

    allowed: Allowed
    weight: float
    named: Types | None = None
    shares: Floats = field(default_factory=lambda: np.zeros(0))

    @property
    def mixture(self) -> Floats:
        """The chance of picking each named type outright, then of drawing from all the types."""
        even = (1 - self.shares.sum()) / (1 - len(self.shares) / self.allowed.count)
        return np.append(np.maximum(self.shares - even / self.allowed.count, 0), even)

    def response_chances(self, levels: Sequence[Integers]) -> Floats:
        """[..., level of the node] where its parents have these levels."""
        space = self.allowed
        settings = np.arange(math.prod(space.signed_shape))[:, None]
        even = monotone.joint(space.signed_shape, space.size, settings)
        chances: Floats = self.mixture[-1] * even[space.signed_setting(levels)]
        for responses, share in zip(
            self.named.responses if self.named else (), self.mixture, strict=False
        ):
            chances = (
                chances + share * np.eye(space.size)[responses[setting_of(space.shape, levels)]]
            )
        return chances


@dataclass(frozen=True, eq=False)
class NoisyOr:
    """Each cause, where present, suffices with its own chance; so does the leak, which comes first.

    `present` is the level at which each parent is a cause. Each chance is the mean of a Beta.
    """

    chances: Floats
    present: tuple[int, ...]
    weight: float

    @property
    def alpha(self) -> Floats:
        """Each Beta as a Dirichlet over (fails, suffices)."""
        alpha: Floats = self.weight * np.column_stack([1 - self.chances, self.chances])
        return alpha

    def response_chances(self, levels: Sequence[Integers]) -> Floats:
        """[..., level of the node] where its parents have these levels."""
        off: Floats = np.array(1 - self.chances[0])
        for level, present, chance in zip(levels, self.present, self.chances[1:], strict=True):
            off = off * np.where(level == present, 1 - chance, 1)
        return np.stack([off, 1 - off], axis=-1)

    def causes_present(self) -> Flags:
        """[leak and then each parent, setting]."""
        shape = (2,) * len(self.present)
        causes = [levels_at(shape, place) == level for place, level in enumerate(self.present)]
        return np.array([np.ones(2 ** len(shape), dtype=bool), *causes])

    def spelled_out(self) -> Listed:
        """The same shares over listed types: one for each set of causes that suffice."""
        shape = (2,) * len(self.present)
        responses = np.zeros((1, 2 ** len(shape)), dtype=np.uint8)
        shares = np.ones(1)
        for cause, chance in zip(self.causes_present(), self.chances, strict=True):
            responses = np.concatenate([responses, responses | cause])
            shares = np.concatenate([shares * (1 - chance), shares * chance])
        backwards, which = distinct_rows(responses[shares > 0, ::-1])
        alpha = self.weight * np.bincount(which, shares[shares > 0]).astype(float)
        return Listed(Types(backwards[:, ::-1].copy(), shape, 2), alpha)


Beliefs = Listed | Unlisted | NoisyOr
