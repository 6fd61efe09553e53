"""A table of chances, as the shares of the types that its coupling gives.

That is its form where a `when` or a doubtful arrow must tell types apart, and for a node with no
parents, whose types are its values. Each row is still a Dirichlet with the stated mean.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.model.beliefs.chances import Chances
from dsep.design.model.beliefs.listed import Listed
from dsep.design.model.beliefs.restrictions import Restriction
from dsep.design.model.beliefs.rows import read_chances
from dsep.design.query.variables import Variable
from dsep.errors import DsepError, LimitError, at


@dataclass(frozen=True, eq=False)
class TypedChances(Listed):
    """`origin` is the node's own table. `by_when` has the shares of each `when` that has one."""

    origin: Chances = field(kw_only=True)
    by_when: Mapping[int, Floats] = field(kw_only=True)

    @classmethod
    def of_table(cls, chances: Chances, each: float) -> TypedChances:
        """The types of the node's table and of those in its `when`s, weighing `each` on average."""
        stated, tables = chances.stated, {}
        for number, when in enumerate(stated.spec.when):
            if when.chances is not None:
                with at(f"{stated.place}.when.{number + 1}.chances"):
                    if when.shares:
                        raise DsepError("Give either chances or shares.")
                    tables[number] = read_chances(stated.signature, when.chances)
                    other = replace(chances, stated=stated, table=tables[number])
                    stated = other.with_signs_that_hold().stated
        types, (own, *others) = chances.spelled_out(np.stack([chances.table, *tables.values()]))
        by_when = dict(zip(tables, others, strict=True))
        return cls(stated, types, each * len(types) * own, origin=chances, by_when=by_when)

    @property
    def open_coupling(self) -> str | None:  # type: ignore[override]
        """That of its table."""
        return self.origin.open_coupling

    def shares_of(self, selectors: Iterable[str]) -> dict[str, float]:
        """A row of its table keeps its name, beside the selectors of its types."""
        rows = self.origin.adjustable if self.stated.parents else {}
        return {**rows, **super().shares_of(text for text in selectors if text not in rows)}

    def after(self, alpha: Floats, number: int, place: str) -> Floats:
        """A `when` with chances replaces the shares, and its `alpha` sets only their weight."""
        if number not in self.by_when:
            return super().after(alpha, number, place)
        weights = super().after(alpha, number, place).sum(axis=-1, keepdims=True)
        return np.asarray(weights * self.by_when[number])

    def overview(self, title: str) -> str:
        """That of its table, if it has parents."""
        return self.origin.overview(title) if self.stated.parents else super().overview(title)

    def restrictions(self) -> Iterator[Restriction]:
        """Those of its table."""
        return self.origin.restrictions()

    def with_parent(self, parent: Variable, sign: str) -> dict[str, Any]:
        """As for its table."""
        if self.classes:
            raise LimitError(
                f"A when reweighs the types of {self.name}, which a parent would change."
            )
        return self.origin.with_parent(parent, sign)
