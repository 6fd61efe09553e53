"""Beliefs as strengths (noisy-OR): each cause, where present, suffices with its own chance.

The leak is a cause that is always present, and comes first. A sign "-" makes a parent's absence
the cause.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.limits import MAX_SPELLED_CAUSES
from dsep.design.model.beliefs.base import Beliefs, Sample, Ties
from dsep.design.model.beliefs.doubts import switches
from dsep.design.model.beliefs.restrictions import Restriction
from dsep.design.model.beliefs.spec import Stated
from dsep.design.model.beliefs.summing import ShareTable, add_listed
from dsep.design.model.beliefs.types import Types, distinct_rows, levels_at, merged_types
from dsep.design.model.network import Copies, Network, Slot
from dsep.design.query.variables import Variable
from dsep.errors import DsepError, at
from dsep.wording import listing, number

LEAK = "leak"

STRENGTH_WEIGHT = 10
"""How many cases a strength weighs as much as, unless `prior_weight` says."""


@dataclass(frozen=True, eq=False)
class Strengths(Beliefs):
    """`chances` are the leak and then each parent's strength. Each is the mean of a Beta."""

    stated: Stated
    chances: Floats
    weight: float

    reported = 1
    new_signs = "+-"

    @classmethod
    def declared(cls, stated: Stated, weight: float | None) -> Strengths:
        """The strengths that a node's keys state, checked."""
        signature, strengths = stated.signature, stated.spec.strengths or {}
        with at(f"{stated.place}.strengths"):
            stated.check_parents(strengths)
            for key in ("drop", "keep", "alpha", "shares", "when"):
                if getattr(stated.spec, key):
                    raise DsepError(
                        f"strengths and leak state all of a node's beliefs. Remove {key}."
                    )
            for variable in (signature.node, *signature.parents):
                if variable.size != 2:
                    raise DsepError(
                        f"Strengths need nodes with two values, and {variable.name} has "
                        f"{variable.size}. Use signs or formulas here, or add a two-valued node "
                        "for the cause."
                    )
            for name in stated.parents:
                if name not in strengths:
                    raise DsepError(f"{name} has no strength. Give it one; 0 means no effect.")
        chances = [stated.spec.leak or 0.0, *map(strengths.__getitem__, stated.parents)]
        return cls(stated, np.array(chances, dtype=float), weight or STRENGTH_WEIGHT)

    @property
    def present(self) -> tuple[int, ...]:
        """The level at which each parent is a cause."""
        return tuple(int(sign != "-") for sign in self.stated.signs)

    def add_to(self, network: Network, copies: Copies, ties: Ties) -> None:
        """A chain of two-type steps, which copies share for as long as their inputs agree."""
        table, present = self._shares(ties.drawn), self.present
        arrows = switches(network, self.stated)
        places = sorted(range(len(present)), key=lambda p: len({row[p] for row in copies}))
        so_far: dict[tuple[Slot, ...], tuple[Slot, ...]] = dict.fromkeys(copies, ())
        for done, place in enumerate([None, *places]):
            step: dict[tuple[Slot, ...], int] = {}
            for inputs, output in copies.items():
                key = () if place is None else (*so_far[inputs], inputs[place])
                if key not in step:
                    step[key] = output if done == len(places) else network.variable(self.name, 2)
                so_far[inputs] = (step[key],)
            types, row = (_LEAK, 0) if place is None else (_cause(present[place]), place + 1)
            shares = ShareTable.of(table[:, row])
            if place in arrows:  # without its arrow, a cause always fails
                either = np.stack(np.broadcast_arrays([1.0, 0.0], table[:, row]), axis=1)
                shares = ShareTable.of(either, [(arrows[place], np.arange(2))])
            add_listed(network, self.name, types, shares, step)

    def spelled_out(self, drawn: Floats | None = None) -> tuple[Types, Floats]:
        """A type for each set of causes that suffice."""
        if len(self.present) > MAX_SPELLED_CAUSES:
            return super().spelled_out()
        causes, table = self._causes(), self._shares(drawn, self.stated.doubts)
        responses = np.zeros((1, causes.shape[1]), dtype=np.uint8)
        shares = np.ones((len(table), 1))
        for cause, (fails, suffices) in zip(causes, table.transpose(1, 2, 0), strict=True):
            responses = np.concatenate([responses, responses | cause])
            shares = np.hstack([shares * fails[:, None], shares * suffices[:, None]])
        return merged_types(self.signature, responses, shares)

    def dirichlets(self, earlier: Mapping[str, Types | None]) -> Floats | None:
        """[leak and then each parent, fails or suffices]."""
        return None if earlier else self.weight * self._shares()[0]

    def axes(self) -> dict[str, list[str]]:
        """The causes."""
        return {f"cause_of_{self.name}": [f"({LEAK})", *self.stated.parents]}

    def draw_types(self, sample: Sample) -> tuple[Integers, Integers]:
        """Draw which causes suffice."""
        table = self._shares(sample.drawn, dict.fromkeys(sample.absent, 0))
        chances = table[0 if sample.drawn is None else sample.which, :, 1]
        suffices = sample.rng.random((len(sample.which), len(self.chances))) < chances
        return distinct_rows((suffices @ self._causes()).view(np.uint8))

    def draw_levels(self, sample: Sample, inputs: Sequence[Integers]) -> Integers:
        """It is 0 only if every cause that is present fails."""
        which = 0 if sample.drawn is None else sample.which
        leak, *causes = self._shares(sample.drawn, dict.fromkeys(sample.absent, 0))[..., 0].T
        off = leak[which]
        for level, present, fails in zip(inputs, self.present, causes, strict=True):
            off = off * np.where(level == present, fails[which], 1)
        return np.asarray(sample.rng.random(len(sample.which)) >= off, dtype=np.uint8)

    def is_like(self, other: Beliefs) -> bool:
        """The same causes, with the same strengths."""
        return (
            isinstance(other, Strengths)
            and self.present == other.present
            and np.allclose(self.chances, other.chances, rtol=1e-9, atol=0)
        )

    def overview(self, title: str) -> str:
        """Each strength, and the leak."""
        causes = zip(self.signature.parents, self.present, self.chances[1:], strict=True)
        strengths = (f"{p.name}={p.values[level]} with {number(q)}" for p, level, q in causes)
        return (
            f"Each cause of {title} suffices with its own chance, independently: "
            f"{listing(strengths, limit=60)}. With none, it happens with chance "
            f"{number(self.chances[0])}."
        )

    def share_in_words(self, cell: tuple[int, ...]) -> str:
        """A strength, or the leak."""
        return f"strength of {self.stated.parents[cell[0] - 1]}" if cell[0] else LEAK

    @property
    def adjustable(self) -> Mapping[str, float]:
        """The leak, and each parent's strength."""
        return dict(zip((LEAK, *self.stated.parents), self.chances.tolist(), strict=True))

    def adjusted(self, names: Sequence[str], chances: Floats) -> Floats:
        """The other strengths stay."""
        rows = {name: row for row, name in enumerate((LEAK, *self.stated.parents))}
        table = np.tile(self.chances, (len(chances), 1))
        table[:, [rows[name] for name in names]] = chances
        return np.stack([1 - table, table], axis=-1)

    def restrictions(self) -> Iterator[Restriction]:
        """That the causes act alone, each in one direction, and perhaps that one is needed."""
        if self.present:
            signs = dict(zip(self.stated.parents, ("-+"[at] for at in self.present), strict=True))
            words = f"the strengths of {self.name}" + " with no leak" * (not self.chances[0])
            keys = {"strengths": None, "leak": None, "ranges": None, "signs": signs}
            yield Restriction("strengths", "", words, keys)

    def with_parent(self, parent: Variable, sign: str) -> dict[str, Any]:
        """The new cause is as strong as the others are on average."""
        typical = float(np.mean(self.chances[1:] if self.present else self.chances))
        return {"strengths": {**(self.stated.spec.strengths or {}), parent.name: typical}}

    def _shares(
        self, drawn: Floats | None = None, real: Mapping[int, float] | None = None
    ) -> Floats:
        """[draw, cause, fails or suffices], where arrows are `real` only with these chances."""
        table = (
            np.stack([1 - self.chances, self.chances], axis=-1)[None] if drawn is None else drawn
        )
        if not real:
            return table
        chances = np.array([[real.get(place, 1)] for place in range(-1, len(self.present))])
        return np.asarray(chances * table + (1 - chances) * [1, 0])

    def _causes(self) -> Flags:
        """[cause, setting]: where it is present."""
        shape = self.signature.shape
        causes = [levels_at(shape, place) == level for place, level in enumerate(self.present)]
        return np.array([np.ones(2 ** len(shape), dtype=bool), *causes])


_LEAK = Types(np.array([[0], [1]]), (), 2)


@cache
def _cause(present: int) -> Types:
    """One more cause, over (on so far, parent): it fails, or it suffices where it is present."""
    so_far, parent = levels_at((2, 2), 0), levels_at((2, 2), 1)
    return Types(np.array([so_far, so_far | (parent == present)]), (2, 2), 2)
