"""Beliefs as a table of chances: of each value of a node, at each setting of its parents."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.model.beliefs import coupling
from dsep.design.model.beliefs.base import Beliefs, Sample, Ties
from dsep.design.model.beliefs.restrictions import Restriction
from dsep.design.model.beliefs.rows import read_chances, row_settings
from dsep.design.model.beliefs.signs import DIRECTIONS
from dsep.design.model.beliefs.spec import Stated
from dsep.design.model.beliefs.summing import SMALL_TABLE, ShareTable, add_listed
from dsep.design.model.beliefs.types import Types, distinct_rows, merged_types, setting_of
from dsep.design.model.beliefs.weights import default_weight
from dsep.design.model.beliefs.words import setting_in_words
from dsep.design.model.network import Copies, Mixture, Network, Slot, variables_in
from dsep.design.model.spec import ModelSpec
from dsep.design.query.variables import Variable, spelled
from dsep.errors import DsepError, LimitError, at

LIFTED_CHANCE = 0.05
"""The part of each row that is spread evenly, to try a table without its chances of 0."""

NEW_ODDS_RATIO = 4
"""How far a signed new parent moves the odds of the node's highest value against its lowest."""


@dataclass(frozen=True, eq=False)
class Chances(Beliefs):
    """`alpha` is [setting, level]: each row is a Dirichlet, whose mean is that row of `table`."""

    stated: Stated
    table: Floats
    alpha: Floats
    coupling: str

    @classmethod
    def declared(
        cls, stated: Stated, defaults: ModelSpec, each: float | None, total: float | None
    ) -> Chances:
        """The table that a node's keys state. A row weighs `total`, or else `each` a value."""
        spec = stated.spec
        with at(f"{stated.place}.chances"):
            for key in ("drop", "keep", "shares", "strengths", "leak"):
                if getattr(spec, key) not in (None, ()):
                    raise DsepError(f"chances state all of a node's beliefs. Remove {key}.")
            if isinstance(spec.alpha, Mapping):
                raise DsepError("chances state all of a node's beliefs. Give alpha one number.")
            table = read_chances(stated.signature, spec.chances)
        possible = np.count_nonzero(table, axis=1, keepdims=True)
        weights = total or (each * possible if each else default_weight(possible))
        own = None if spec.coupling == "unknown" else spec.coupling
        how = own or defaults.coupling or spec.coupling or "monotone"
        return cls(stated, table, weights * table, how).with_signs_that_hold()

    def with_signs_that_hold(self) -> Chances:
        """A node's own sign must hold. Its table outranks a sign stated for the whole study."""
        signs, own = list(self.stated.signs), self.stated.spec.signs_of(self.stated.parents)
        for place, parent in enumerate(self.stated.parents):
            if signs[place] != "?" and not self._obeys(place, signs[place]):
                if parent in own:
                    with at(f"{self.stated.place}.signs"):
                        raise DsepError(
                            f"Under the {self.coupling} coupling, the chances of {self.name} allow "
                            f'effects of {parent} against the sign "{signs[place]}". Remove the '
                            "sign, or change them."
                        )
                signs[place] = "?"
        return replace(self, stated=replace(self.stated, signs=tuple(signs)))

    def _obeys(self, place: int, sign: str) -> bool:
        ends = coupling.quantile_ends(self.table)[:, 1:-1]  # the chance of each level or a lower
        cube = np.moveaxis(ends.reshape(*self.signature.shape[::-1], -1), -2 - place, 0)
        before, after = (cube[:-1], cube[1:])[:: 1 if sign == "+" else -1]
        if self.coupling == "independent":
            return not ((before < 1) & (after > 0)).any()
        return bool((after <= before).all())

    @cached_property
    def weight(self) -> float:  # type: ignore[override]
        """That of its heaviest row."""
        return float(self.alpha.sum(axis=-1).max())

    @cached_property
    def open_coupling(self) -> str | None:  # type: ignore[override]
        """Its coupling, if two or more of its rows leave something to chance."""
        return self.coupling if np.count_nonzero(self.table.max(axis=1) < 1) > 1 else None

    @property
    def is_ordered(self) -> bool:  # type: ignore[override]
        """Whether it has a sign of its own, which only the order of its rows upholds."""
        own = self.stated.spec.signs_of(self.stated.parents)
        return self.open_coupling == "monotone" and bool(set(own.values()) - {"?"})

    @property
    def reported(self) -> int | slice:  # type: ignore[override]
        """Of two values, the chance of the second."""
        return 1 if self.signature.node.size == 2 else slice(None)

    def add_to(self, network: Network, copies: Copies, ties: Ties) -> None:
        """One world needs only the table. More are tied together by the coupling."""
        table = self.table[None] if ties.drawn is None else ties.drawn
        free = variables_in([slot for inputs in copies for slot in inputs])
        if len(copies) < 2 or not (free or self._is_monotone):
            for inputs, output in copies.items():
                self._add_one(network, table, inputs, output)
            return
        is_monotone = self._is_monotone
        if is_monotone and self.signature.node.size ** len(copies) > SMALL_TABLE:
            types, shares = self.spelled_out(ties.drawn)
            add_listed(network, self.name, types, ShareTable.of(shares), copies)
            return

        def together(draws: slice) -> Floats:
            settings = [setting_of(self.signature.shape, network.levels(s, free)) for s in copies]
            part = table[draws] if len(table) > 1 else table
            return np.moveaxis(coupling.joint(part, settings, is_monotone=is_monotone), 0, -1)

        network.add((*free, *copies.values()), together)

    def _add_one(
        self, network: Network, table: Floats, inputs: Sequence[Slot], output: int
    ) -> None:
        cube = table.reshape(len(table), *self.signature.shape[::-1], -1)
        rows = cube[:, *(~slot if slot < 0 else slice(None) for slot in inputs[::-1])]
        shares = Mixture(lambda draws: rows[draws] if len(rows) > 1 else rows, None, rows.shape[1:])
        network.add((*variables_in(inputs[::-1]), output), shares)

    @property
    def _is_monotone(self) -> bool:
        """Whether its coupling is monotone. To ask is to need one."""
        if self.open_coupling == "unknown":
            raise DsepError(
                f"This depends on what {self.name} would have been under other values of its "
                "parents, which a network's table does not say. If its values are in order, put "
                'coupling = "monotone" at the top of the study or under '
                f'[{self.stated.place}]; if not, coupling = "independent".'
            )
        return self.coupling != "independent"

    def spelled_out(self, drawn: Floats | None = None) -> tuple[Types, Floats]:
        """The types that its coupling gives."""
        table = self.table[None] if drawn is None else drawn
        found = coupling.spelled_out(table, is_monotone=self._is_monotone)
        if found is None:
            raise LimitError(
                f"The table of {self.name} has too many types to list under the {self.coupling} "
                "coupling, as this view, a confound or a doubtful arrow needs. Give it fewer "
                "parents."
            )
        return merged_types(self.signature, *found)

    def dirichlets(self, earlier: Mapping[str, Types | None]) -> Floats | None:
        """[setting, level]."""
        return None if earlier else self.alpha

    def draw_shares(self, alpha: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Rows that are sums of one Dirichlet over types keep their means, weight and order."""
        if not self.is_ordered:
            return super().draw_shares(alpha, count, rng)
        types, (shares,) = self.spelled_out()
        drawn = rng.dirichlet(self.weight * shares, count)
        return np.stack([drawn @ (types.responses == at) for at in range(types.size)], axis=-1)

    def axes(self) -> dict[str, list[str]]:
        """The settings and, if there are over two, the values."""
        node, settings = self.signature.node, range(len(self.table))
        axes = {f"setting_of_{self.name}": [setting_in_words(self.signature, s) for s in settings]}
        return axes | ({f"value_of_{self.name}": [*map(str, node.values)]} if node.size > 2 else {})

    def draw_types(self, sample: Sample) -> tuple[Integers, Integers]:
        """One uniform number for each case, or one for each of its settings."""
        ends = coupling.quantile_ends(self.table[None] if sample.drawn is None else sample.drawn)
        which, settings = 0 if sample.drawn is None else sample.which, len(self.table)
        numbers = sample.rng.random((len(sample.which), 1 if self._is_monotone else settings))
        responses = np.zeros((len(numbers), settings), dtype=np.uint8)
        for level in range(1, self.signature.node.size):
            responses += numbers >= ends[which, :, level]
        return distinct_rows(responses)

    def draw_levels(self, sample: Sample, inputs: Sequence[Integers]) -> Integers:
        """From the row of each case's setting."""
        setting = setting_of(self.signature.shape, inputs)
        if sample.drawn is None:
            return sample.choose(self.table, setting)
        return sample.choose(sample.drawn, sample.which * len(self.table) + setting)

    def is_like(self, other: Beliefs) -> bool:
        """The same table. Draws of it hold under either coupling."""
        return (
            isinstance(other, Chances)
            and self.table.shape == other.table.shape
            and np.allclose(self.table, other.table, rtol=1e-9, atol=0)
        )

    def overview(self, title: str) -> str:
        """What its coupling adds to the table."""
        opening = f"{title} follows a table of chances. Its coupling is"
        if self.coupling not in coupling.COUPLINGS:
            return f"{opening} not stated, so its types are unknown."
        return f"{opening} {self.coupling}: {coupling.COUPLINGS[self.coupling]}."

    def share_in_words(self, cell: tuple[int, ...]) -> str:
        """A value at a setting."""
        value = spelled(self.signature.node.values[cell[-1]])
        return f"{value} if {setting_in_words(self.signature, cell[-2])}"

    @cached_property
    def _named_cells(self) -> dict[str, tuple[Flags | int, int]]:
        """The settings and the level of each stated chance. Of no and yes, only that of yes."""
        chances, node = self.stated.spec.chances, self.signature.node
        rows: Mapping[str, Flags | int]
        if isinstance(chances, Mapping):
            rows = row_settings(self.signature, list(chances))
        else:
            rows = {setting_in_words(self.signature, s): s for s in range(len(self.table))}
        if node.has_a_yes:
            return {text: (where, 1) for text, where in rows.items()}
        return {
            f"{value} if {text}": (where, level)
            for text, where in rows.items()
            for level, value in enumerate(node.values)
        }

    @property
    def adjustable(self) -> Mapping[str, float]:
        """Each row as it is typed; with other values than no and yes, as in "high if X==1"."""
        return {name: float(self.table[cell].max()) for name, cell in self._named_cells.items()}

    def adjusted(self, names: Sequence[str], chances: Floats) -> Floats:
        """The other values of each row keep their proportions."""
        table = np.zeros((len(chances), *self.table.shape))
        others = np.maximum(self.table, 1e-200)
        for name, column in zip(names, chances.T, strict=True):
            where, level = self._named_cells[name]
            settings = np.arange(len(self.table))[where].reshape(-1)
            table[:, settings, level], others[settings, level] = column[:, None], 0
        rest, room = 1 - table.sum(axis=-1, keepdims=True), others.sum(axis=-1, keepdims=True)
        if (rest < -1e-9).any() or not room.all():
            raise DsepError(
                f"The chances in a row of {self.name} must add up to 1. Vary fewer of them, or "
                "over less."
            )
        table += rest.clip(0) * others / room
        return np.where(table < 1e-150, 0, table)

    def restrictions(self) -> Iterator[Restriction]:
        """Chances of 0, and a monotone coupling."""
        if not self.table.all():
            table = (1 - LIFTED_CHANCE) * self.table + LIFTED_CHANCE / self.table.shape[1]
            keys = {"chances": self._as_rows(table), "parents": self.stated.parents, "signs": None}
            words = f"the chances of 0 or 1 in the table of {self.name}"
            yield Restriction("chances", "", words, keys | {"ranges": None})
        if self.open_coupling == "monotone":
            words = f"the monotone coupling of {self.name}"
            yield Restriction("coupling", "", words, {"coupling": "independent", "signs": None})

    def with_parent(self, parent: Variable, sign: str) -> dict[str, Any]:
        """The same table at each value of the new parent, with its odds tilted by any sign."""
        heights = np.outer(
            np.linspace(-0.5, 0.5, parent.size), np.linspace(0, 1, self.table.shape[1])
        )
        tilts = NEW_ODDS_RATIO ** (DIRECTIONS[sign] * heights)
        tables = [self.table * tilt for tilt in tilts[:: -1 if parent.is_reversed else 1]]
        rows = [row for t in tables for row in self._as_rows(t / t.sum(axis=1, keepdims=True))]
        return {"chances": rows, "signs": None}

    def _as_rows(self, table: Floats) -> list[list[float]]:
        """`table` as a user would list it."""
        step = -1 if self.signature.node.is_reversed else 1
        rows: list[list[float]] = self.signature.in_listed_order(table)[:, ::step].tolist()
        return rows
