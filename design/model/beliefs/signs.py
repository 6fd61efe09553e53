"""The types that a node's signs allow, known by their structure and listed only on demand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from dsep.design.arrays import Flags, Integers
from dsep.design.limits import MAX_LISTED_DIGITS, MAX_LISTED_TYPES
from dsep.design.model.beliefs import estimated, monotone
from dsep.design.model.beliefs.types import Types, levels_at, setting_of

DIRECTIONS = {"+": 1, "-": -1, "?": 0}


@dataclass(frozen=True)
class Allowed:
    """One monotone function of the signed parents for each setting of the unsigned ones.

    >>> Allowed(shape=(2, 2), size=2, signs=("+", "?")).count
    9.0
    """

    shape: tuple[int, ...]
    size: int
    signs: tuple[str, ...]

    @cached_property
    def signed(self) -> tuple[int, ...]:
        """The places of the signed parents. The one with most values is last, for small layers."""
        places = (place for place, sign in enumerate(self.signs) if sign != "?")
        return tuple(sorted(places, key=self.shape.__getitem__))

    @cached_property
    def unsigned(self) -> tuple[int, ...]:
        """The places of the other parents."""
        return tuple(place for place, sign in enumerate(self.signs) if sign == "?")

    @cached_property
    def signed_shape(self) -> tuple[int, ...]:
        """How many values each signed parent has."""
        return tuple(self.shape[place] for place in self.signed)

    @cached_property
    def strata(self) -> int:
        """The number of settings of the unsigned parents."""
        return math.prod(self.shape[place] for place in self.unsigned)

    @cached_property
    def is_countable(self) -> bool:
        """Whether equal shares over these types can be computed with, to within `error`."""
        return self.error > 0 or math.isfinite(monotone.count(self.signed_shape, self.size))

    @cached_property
    def error(self) -> float:
        """The standard error of a chance worked out from these types: 0, if they are counted."""
        return estimated.ERROR if monotone.is_estimated(self.signed_shape, self.size) else 0.0

    @cached_property
    def count(self) -> float:
        """The number of types; infinite if they are too many to count, or for a float."""
        each = float(monotone.count(self.signed_shape, self.size))
        return each**self.strata if min(self.strata, 2000) * math.log2(each) < 1000 else math.inf

    @cached_property
    def is_listable(self) -> bool:
        """Whether `listed` is within the limits."""
        return self.count <= min(MAX_LISTED_TYPES, MAX_LISTED_DIGITS // math.prod(self.shape))

    @cached_property
    def listed(self) -> Types:
        """Every type, in the book's order."""
        responses = monotone.listed(self.signed_shape, self.size)
        if set(self.signs) - {"+"} or self.signed_shape != self.shape:
            choices = np.indices((len(responses),) * self.strata).reshape(self.strata, -1).T
            responses = self.assemble(responses[choices])
        return Types(responses[np.lexsort(responses.T)], self.shape, self.size)

    def sample(self, draws: int, rng: np.random.Generator) -> Integers:
        """Types drawn with equal chances, as [draw, setting]."""
        functions = monotone.sample(self.signed_shape, self.size, draws * self.strata, rng)
        return self.assemble(functions.reshape(draws, self.strata, functions.shape[1]))

    def assemble(self, functions: Integers) -> Integers:
        """Turn [type, unsigned setting, signed setting] into [type, setting]."""
        levels = [levels_at(self.shape, place) for place in range(len(self.shape))]
        stratum = np.zeros(math.prod(self.shape), dtype=int)
        for place in self.unsigned:
            stratum = stratum * self.shape[place] + levels[place]
        return np.ascontiguousarray(functions[:, stratum, self.signed_setting(levels)])

    def signed_setting(self, levels: Sequence[Integers]) -> Integers:
        """The setting of the monotone function at these levels of all the parents."""
        return setting_of(self.signed_shape, [self.rising(at, levels[at]) for at in self.signed])

    def rising(self, place: int, levels: Integers) -> Integers:
        """A signed parent's levels as the monotone function takes them: a "-" turns them round."""
        return levels if self.signs[place] == "+" else self.shape[place] - 1 - levels

    def admits(self, types: Types) -> Flags:
        """Which of `types` obey the signs."""
        obeys = np.ones(len(types), dtype=bool)
        for place in self.signed:
            obeys &= (types.effects(place) * DIRECTIONS[self.signs[place]] >= 0).all(axis=1)
        return obeys


@lru_cache(maxsize=512)
def allowed(shape: tuple[int, ...], size: int, signs: tuple[str, ...]) -> Allowed:
    """The one `Allowed` that all nodes of this form share, with whatever it has worked out."""
    return Allowed(shape, size, signs)
