"""Beliefs as a Dirichlet over a list of types, or one for each type of confounded nodes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.limits import MAX_CARRIED_TYPES
from dsep.design.model.beliefs import doubts
from dsep.design.model.beliefs.base import MAX_DRAWN, Beliefs, Sample, Ties
from dsep.design.model.beliefs.selectors import matching
from dsep.design.model.beliefs.signs import DIRECTIONS, Allowed
from dsep.design.model.beliefs.spec import Stated
from dsep.design.model.beliefs.summing import ShareTable, add_listed
from dsep.design.model.beliefs.types import Signature, Types
from dsep.design.model.beliefs.uniform import add_uniform
from dsep.design.model.beliefs.weights import reweighted
from dsep.design.model.network import Copies, Network
from dsep.design.query.variables import Variable
from dsep.errors import DsepError, LimitError
from dsep.wording import counted, listing

FEW_TYPES = 1000
"""Up to here, going through the list is quicker than counting."""


@dataclass(frozen=True, eq=False)
class Listed(Beliefs):
    """`alpha` is [class of each node in `classes`..., type]. A weight of 0 rules a type out."""

    stated: Stated
    types: Types = field()
    alpha: Floats
    classes: Mapping[str, Integers] = field(default_factory=dict)
    uniform: Allowed | None = None
    ranged: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, beliefs: Beliefs) -> Listed:
        """The mean shares of `beliefs` of any kind over a list of types, if all arrows are real."""
        if isinstance(beliefs, Listed):
            return beliefs
        sure = copy(beliefs)
        vars(sure)["stated"] = replace(beliefs.stated, doubts={})
        types, shares = sure.spelled_out()
        return cls(beliefs.stated, types, beliefs.weight * shares[0])

    @cached_property
    def shares(self) -> Floats:
        """The mean of each Dirichlet."""
        shares: Floats = self.alpha / self.alpha.sum(axis=-1, keepdims=True)
        return shares

    @cached_property
    def weight(self) -> float:  # type: ignore[override]
        """That of its heaviest Dirichlet."""
        return float(self.alpha.sum(axis=-1).max())

    def shares_of(self, selectors: Iterable[str]) -> dict[str, float]:
        """The total share of the types that each selector matches."""
        found = {text: matching(text, self.signature, self.types) for text in selectors}
        return {text: float(self.shares @ matches) for text, matches in found.items()}

    def after(self, alpha: Floats, number: int, place: str) -> Floats:
        """`alpha`, as [..., type], once the node's `when` of this number has reweighed it."""
        return reweighted(alpha, self.stated.spec.when[number], self.signature, self.types, place)

    def add_to(self, network: Network, copies: Copies, ties: Ties) -> None:
        """Go through the list, unless the shares are equal and counting is quicker."""
        arrows = doubts.switches(network, self.stated)
        is_plain = ties.drawn is None and ties.own is None
        if self.uniform and is_plain and len(self.types) > FEW_TYPES and len(copies) <= 4:
            add_uniform(network, self.name, self.uniform, copies, arrows)
            return
        table = self.shares[None] if ties.drawn is None else ties.drawn
        shares = real = ShareTable.of(table, ties.earlier)
        if arrows:
            kept = doubts.kept_types(self.stated, self.types, table[..., 0].size)
            scope = (*real.scope, *arrows.values())
            shares = ShareTable(lambda draws: doubts.in_proportion(real.table(draws), kept), scope)
        add_listed(network, self.name, self.types, shares, copies, ties.own)

    def spelled_out(self, drawn: Floats | None = None) -> tuple[Types, Floats]:
        """They already are."""
        shares = self.shares[None] if drawn is None else drawn
        if not self.stated.doubts:
            return self.types, shares
        kept = doubts.kept_types(self.stated, self.types, shares[..., 0].size)
        each = doubts.in_proportion(shares, kept.reshape(-1, len(self.types)))
        return self.types, doubts.graph_chances(self.stated.doubts).ravel() @ each

    def check_doubts(self) -> None:
        """Refuse doubtful arrows without which the node would have no type."""
        if (self.alpha @ doubts.ignoring(self.types, self.stated.doubts)).all():
            return
        parents = listing(self.stated.parents[place] for place in self.stated.doubts)
        raise DsepError(
            f"Without its arrows from {parents}, {self.name} would keep only the types that ignore "
            f"them, and its beliefs leave none. Give such a type a share under "
            f"[{self.stated.place}], or doubt fewer arrows."
        )

    def check_other_arrows(self) -> None:
        """Refuse a doubtful arrow without which another parent would lose all its effect."""
        parents = self.stated.parents
        responds = [~doubts.ignoring(self.types, [place]) for place in range(len(parents))]
        for place, other in product(self.stated.doubts, range(len(parents))):
            is_lost = responds[other].any() and responds[place][responds[other]].all()
            if is_lost and other != place:
                raise DsepError(
                    f"The chances of {self.name} do not say what {parents[other]} would do without "
                    f"the arrow from {parents[place]}. Give {self.name} strengths or signs "
                    "instead, or state the two tables as rival theories."
                )

    def dirichlets(self, earlier: Mapping[str, Types | None]) -> Floats | None:
        """[type of each earlier node..., type]."""
        shape, count = [len(types) for types in earlier.values() if types], len(self.types)
        if len(shape) < len(earlier) or count > MAX_DRAWN:
            return None
        if math.prod(shape) * count > 16 * MAX_DRAWN:
            return None
        picks = dict(zip(earlier, np.indices(shape, sparse=True), strict=True))
        return np.broadcast_to(self.alpha[self.class_of(picks)], (*shape, count))

    def class_of(self, picks: Mapping[str, Integers]) -> tuple[Integers, ...]:
        """Where in `alpha` to look, when the earlier nodes are of these types."""
        return tuple(of_type[picks[other]] for other, of_type in self.classes.items())

    def axes(self) -> dict[str, list[str]]:
        """The label of each type."""
        return {f"theta_{self.name}": list(map(self.signature.label, self.types.responses))}

    def draw_types(self, sample: Sample) -> tuple[Integers, Integers]:
        """From the shares that go with each case's earlier types."""
        if sample.drawn is None:
            shares, cell = self.shares, self.class_of(sample.earlier)
        else:
            shares, cell = sample.drawn, (sample.which, *sample.earlier.values())
        if sample.absent:
            shares = doubts.in_proportion(shares, doubts.ignoring(self.types, sample.absent))
        rows = np.ravel_multi_index(cell, shares.shape[:-1]) if cell else 0
        return self.types.responses, sample.choose(shares, rows)

    def is_like(self, other: Beliefs) -> bool:
        """The same types, with the same mean shares at each type of the earlier nodes."""
        return (
            isinstance(other, Listed)
            and np.array_equal(self.types.responses, other.types.responses)
            and self.classes.keys() == other.classes.keys()
            and all(np.array_equal(own, other.classes[n]) for n, own in self.classes.items())
            and np.allclose(self.shares, other.shares, rtol=1e-9, atol=0)
        )

    def overview(self, title: str) -> str:
        """How many types there are."""
        return f"{title} has {counted(len(self.types), 'possible type')}."

    def with_parent(self, parent: Variable, sign: str) -> dict[str, Any]:
        """It has one of its old types at each value of the new parent, independently."""
        if not self.stated.picks_types:
            return {}
        if self.classes or len(self.types) ** parent.size > MAX_CARRIED_TYPES:
            raise LimitError(f"{self.name} has too many types to carry its stated beliefs over.")
        picks = np.array(list(product(range(len(self.types)), repeat=parent.size)))
        responses = self.types.responses[picks].astype(int)  # [type, new parent, old setting]
        steps = np.diff(responses, axis=1) * DIRECTIONS[sign]
        obeys = (steps >= 0).all(axis=(1, 2))
        weights = self.shares[picks[obeys]].prod(axis=1)
        signature = Signature(self.signature.node, (*self.signature.parents, parent))
        labels = [signature.label(each.ravel()) for each in responses[obeys]]
        alpha = np.maximum(weights / weights.sum(), 1e-300).tolist()
        keys = {"keep": labels, "alpha": dict(zip(labels, alpha, strict=True))}
        return keys | {"prior_weight": self.weight} | dict.fromkeys(("drop", "shares"))
