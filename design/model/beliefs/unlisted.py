"""Beliefs about a node whose types are too many to list."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, product
from typing import Any

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.limits import MAX_DOUBTS_WITH_SHARES
from dsep.design.model.beliefs import doubts, monotone
from dsep.design.model.beliefs.base import Beliefs, Sample, Ties
from dsep.design.model.beliefs.signs import Allowed, allowed
from dsep.design.model.beliefs.spec import Stated
from dsep.design.model.beliefs.summing import ShareTable, TypeClass, add_listed
from dsep.design.model.beliefs.types import Types, distinct_rows, levels_at, setting_of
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

    def add_to(self, network: Network, copies: Copies, ties: Ties) -> None:
        """With named types, one variable says whether the node has one of those or another."""
        space, named, owner = self.allowed, self.named, self.name
        arrows = doubts.switches(network, self.stated)
        if named is None:
            add_uniform(network, owner, space, copies, arrows)
            return
        picked = {inputs: network.variable(owner, space.size) for inputs in copies}
        drawn = {inputs: network.variable(owner, space.size) for inputs in copies}
        padded = Types(named.responses[[*range(len(named)), 0]], space.shape, space.size)
        is_other = TypeClass(network.variable(owner, 2), np.array([0] * len(named) + [1]))
        mixtures = np.array([self._mixture(absent) for absent in self._graphs()])
        mixtures = mixtures.reshape(1, *(2,) * len(arrows), -1)
        shares = ShareTable(lambda _: mixtures, tuple(arrows.values()))
        add_listed(network, owner, padded, shares, picked, is_other)
        add_uniform(network, owner, space, drawn, arrows)
        either = np.indices((space.size, space.size))
        for inputs, output in copies.items():
            network.define(output, either, [is_other.variable, picked[inputs], drawn[inputs]])

    def draw_types(self, sample: Sample) -> tuple[Integers, Integers]:
        """A named type, or else any that the signs allow."""
        space, shape = self._without(sample.absent), self.allowed.shape
        responses = space.sample(len(sample.which), sample.rng)
        if sample.absent:
            levels = [levels_at(shape, at) for at in range(len(shape)) if at not in sample.absent]
            responses = responses[
                :, np.broadcast_to(setting_of(space.shape, levels), math.prod(shape))
            ]
        if self.named:
            picks = sample.choose(self._mixture(sample.absent))
            is_named = picks < len(self.named)
            responses[is_named] = self.named.responses[picks[is_named]]
        return distinct_rows(responses)

    def draw_levels(self, sample: Sample, inputs: Sequence[Integers]) -> Integers:
        """The same, at one setting only."""
        space = self._without(sample.absent)
        settings = np.arange(math.prod(space.signed_shape))[:, None]
        even = monotone.joint(space.signed_shape, space.size, settings)
        read = [level for place, level in enumerate(inputs) if place not in sample.absent]
        levels = sample.choose(even, space.signed_setting(read))
        if not self.named:
            return levels
        picks, count = sample.choose(self._mixture(sample.absent)), len(self.named)
        named = self.named.responses[picks % count, setting_of(self.allowed.shape, inputs)]
        return np.where(picks < count, named, levels)

    def _graphs(self) -> list[list[int]]:
        """For each way that its doubtful arrows can be, the places of those that are absent."""
        places = list(self.stated.doubts)
        if len(places) > MAX_DOUBTS_WITH_SHARES:
            raise LimitError(
                f"{self.name} has shares, so at most {MAX_DOUBTS_WITH_SHARES} of its arrows can be "
                "doubtful. Doubt fewer, or give it signs or strengths instead."
            )
        return [list(compress(places, row)) for row in product((1, 0), repeat=len(places))]

    def _without(self, absent: Sequence[int]) -> Allowed:
        """What the signs allow of the other parents."""
        space = self.allowed
        is_left = [place not in absent for place in range(len(space.shape))]
        shape, signs = compress(space.shape, is_left), compress(space.signs, is_left)
        return allowed(tuple(shape), space.size, tuple(signs))

    def _mixture(self, absent: Sequence[int]) -> Floats:
        """The chance of picking each named type outright, then of drawing from all the types."""
        assert self.named is not None
        count = self.allowed.count
        even = (1 - self.shares.sum()) / (1 - len(self.shares) / count)
        picked = np.maximum(self.shares - even / count, 0) * doubts.ignoring(self.named, absent)
        if absent:  # of types past counting, next to none ignore a parent
            even *= self._without(absent).count / count if count < math.inf else 1e-300
        return np.asarray(np.append(picked, even) / (picked.sum() + even))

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
        return f"{title} has {many} to list." + f" {equal}" * (not self.stated.doubts)

    def shown_types(self) -> tuple[Integers, Floats]:
        """The named types."""
        if not self.named:
            return super().shown_types()
        shares = np.zeros(len(self.named))
        for absent, chance in zip(
            self._graphs(), doubts.graph_chances(self.stated.doubts).flat, strict=True
        ):
            *picked, even = self._mixture(absent)
            each = even / self._without(absent).count * doubts.ignoring(self.named, absent)
            shares += chance * (picked + each)
        return self.named.responses, shares

    def with_parent(self, parent: Variable, sign: str) -> dict[str, Any]:
        """Signs carry over as they are."""
        if self.named:
            raise LimitError(f"{self.name} has too many types to carry its stated beliefs over.")
        return {}
