"""Beliefs about a node whose types are too many to list."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.model.beliefs import monotone
from dsep.design.model.beliefs.base import Beliefs, Sample, Ties
from dsep.design.model.beliefs.signs import Allowed
from dsep.design.model.beliefs.spec import Stated
from dsep.design.model.beliefs.summing import ShareTable, TypeClass, add_listed
from dsep.design.model.beliefs.types import Types, distinct_rows, setting_of
from dsep.design.model.beliefs.uniform import add_uniform
from dsep.design.model.network import Copies, Network
from dsep.design.query.variables import Variable
from dsep.errors import LimitError
from dsep.wording import number


@dataclass(frozen=True, eq=False)
class Unlisted(Beliefs):
    """Equal shares for all that the signs allow, but for a few `named` types with their own."""

    stated: Stated
    allowed: Allowed
    weight: float
    named: Types | None = None
    shares: Floats = field(default_factory=lambda: np.zeros(0))

    @property
    def uniform(self) -> Allowed | None:  # type: ignore[override]
        """All that the signs allow, unless some types are named."""
        return None if self.named else self.allowed

    @property
    def is_solvable(self) -> bool:  # type: ignore[override]
        """Whether its signs are few enough."""
        return self.allowed.is_countable

    @property
    def error(self) -> float:  # type: ignore[override]
        """That of the shares of the allowed types, where they are estimated."""
        return self.allowed.error

    @property
    def mixture(self) -> Floats:
        """The chance of picking each named type outright, then of drawing from all the types."""
        even = (1 - self.shares.sum()) / (1 - len(self.shares) / self.allowed.count)
        return np.append(np.maximum(self.shares - even / self.allowed.count, 0), even)

    def add_to(self, network: Network, copies: Copies, ties: Ties) -> None:
        """With named types, a switch picks them or the rest."""
        space, named, owner = self.allowed, self.named, self.name
        if named is None:
            add_uniform(network, owner, space, copies)
            return
        picked = {inputs: network.variable(owner, space.size) for inputs in copies}
        drawn = {inputs: network.variable(owner, space.size) for inputs in copies}
        padded = Types(named.responses[[*range(len(named)), 0]], space.shape, space.size)
        switch = TypeClass(network.variable(owner, 2), np.array([0] * len(named) + [1]))
        add_listed(network, owner, padded, ShareTable.of(self.mixture[None]), picked, switch)
        add_uniform(network, owner, space, drawn)
        either = np.indices((space.size, space.size))
        for inputs, output in copies.items():
            network.define(output, either, [switch.variable, picked[inputs], drawn[inputs]])

    def draw_types(self, sample: Sample) -> tuple[Integers, Integers]:
        """A named type, or else any that the signs allow."""
        responses = self.allowed.sample(len(sample.which), sample.rng)
        if self.named:
            picks = sample.choose(self.mixture)
            is_named = picks < len(self.named)
            responses[is_named] = self.named.responses[picks[is_named]]
        return distinct_rows(responses)

    def draw_levels(self, sample: Sample, inputs: Sequence[Integers]) -> Integers:
        """The same, at one setting only."""
        space = self.allowed
        settings = np.arange(math.prod(space.signed_shape))[:, None]
        even = monotone.joint(space.signed_shape, space.size, settings)
        levels = sample.choose(even, space.signed_setting(inputs))
        if not self.named:
            return levels
        picks, count = sample.choose(self.mixture), len(self.named)
        named = self.named.responses[picks % count, setting_of(space.shape, inputs)]
        return np.where(picks < count, named, levels)

    def is_like(self, other: Beliefs) -> bool:
        """The same signs, and the same named types with the same shares."""
        return (
            isinstance(other, Unlisted)
            and self.allowed == other.allowed
            and all(map(np.array_equal, self.shown_types(), other.shown_types()))
        )

    def overview(self, title: str) -> str:
        """How many types there are, and how they split what the named ones leave."""
        count = self.allowed.count
        many = f"{number(count)} possible types, too many" if count < math.inf else "too many types"
        rest = f"Those not shown split {number(1 - self.shares.sum())} equally."
        equal = rest if self.named else "All are equally likely."
        return f"{title} has {many} to list. {equal}"

    def shown_types(self) -> tuple[Integers, Floats]:
        """The named types."""
        return (self.named.responses, self.shares) if self.named else super().shown_types()

    def with_parent(self, parent: Variable, sign: str) -> dict[str, Any]:
        """Signs carry over as they are."""
        if self.named:
            raise LimitError(f"{self.name} has too many types to carry its stated beliefs over.")
        return {}
