"""Causal types, one type for every node, listed in full. Only the teaching views need this."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Floats, Integers
from dsep.design.inference.draws import Draws
from dsep.design.inference.evidence import Evidence
from dsep.design.limits import MAX_CAUSAL_TYPES, MAX_TYPED_NODES
from dsep.design.model.beliefs.types import Types, levels_at, setting_of
from dsep.design.model.causal import CausalModel
from dsep.design.query.expressions import Expression, Outcome, evaluate
from dsep.errors import DsepError, LimitError


@dataclass(frozen=True, eq=False)
class CausalTypes:
    """`picks[node]` is the node's type in each causal type; the first node varies fastest.

    `shares[node]` is [draw, row..., type], and `rows[node]` picks the row of each causal type.
    """

    model: CausalModel
    count: int
    types: Mapping[str, Types]
    picks: Mapping[str, Integers]
    shares: Mapping[str, Floats]
    rows: Mapping[str, Sequence[Integers]]
    _levels: dict[Outcome, Integers] = field(default_factory=dict)

    @classmethod
    def of(cls, model: CausalModel, draws: Draws | None = None) -> CausalTypes:
        """List a model's causal types, or refuse if they are too many."""
        if len(model.nodes) > MAX_TYPED_NODES:
            raise LimitError(f"Causal types are listed for at most {MAX_TYPED_NODES} nodes.")
        types, shares, count, drawn = {}, {}, 1, draws.shares if draws else {}
        for name, node in model.nodes.items():
            types[name], shares[name] = node.beliefs.spelled_out(drawn.get(name))
            if (count := count * len(types[name])) > MAX_CAUSAL_TYPES:
                raise LimitError(
                    f"This model has over {MAX_CAUSAL_TYPES:,} causal types, too many to list. "
                    "Use a smaller one for this view; queries, traces and plans need no list."
                )
        shape = tuple(map(len, types.values()))
        picks = {name: levels_at(shape, place) for place, name in enumerate(types)}
        rows = {
            name: [picks[other] for other in node.earlier]
            if name in drawn
            else [of_type[picks[other]] for other, of_type in node.beliefs.classes.items()]
            for name, node in model.nodes.items()
        }
        return cls(model, count, types, picks, shares, rows)

    def labels(self, name: str) -> list[str]:
        """The label of a node's type in each causal type."""
        labels = list(map(self.model.nodes[name].signature.label, self.types[name].responses))
        return [labels[pick] for pick in self.picks[name].tolist()]

    def levels(self, outcome: Outcome) -> Integers:
        """The level of an outcome under each causal type."""
        if outcome not in self._levels:
            node, setting = self.model.nodes[outcome.node], dict(outcome.world).get(outcome.node)
            if isinstance(setting, Outcome):
                levels = self.levels(setting)
            elif setting is not None:
                levels = np.full(self.count, setting)
            else:
                inputs = [self.levels(Outcome(parent, outcome.world)) for parent in node.parents]
                responses = self.types[node.name].responses
                levels = responses[self.picks[node.name], setting_of(node.signature.shape, inputs)]
            self._levels[outcome] = levels
        return self._levels[outcome]

    def values(self, expression: Expression) -> Floats:
        """The value of a query or a statement under each causal type."""

        def numbers(outcome: Outcome) -> Floats:
            return np.array(self.model.variables[outcome.node].numbers, float)[self.levels(outcome)]

        return np.broadcast_to(evaluate(expression, numbers), self.count)

    def likelihood(self, evidence: Evidence) -> Floats:
        """The chance of the evidence under each causal type: 0 or 1, unless a source can err."""
        if evidence.reports:
            raise DsepError(
                f"This table cannot weigh an item of evidence, such as {evidence.reports[0].text}. "
                "Leave those findings out, or trace them instead."
            )
        factors = [
            fact.likelihood[self.levels(Outcome(fact.node))] for fact in evidence.observations
        ]
        return math.prod(
            [*factors, *map(self.values, evidence.statements)], start=np.ones(self.count)
        )

    def prior(self) -> Floats:
        """The chance of each causal type: at the mean shares, or on average over the draws."""
        total, step = np.zeros(self.count), max(1, BATCH_CELLS // self.count)
        draws = max(map(len, self.shares.values()))
        for start in range(0, draws, step):
            factors = (self._shares(name, slice(start, start + step)) for name in self.types)
            total += math.prod(factors, start=np.ones((1, 1))).sum(axis=0)
        return total / draws

    def _shares(self, name: str, draws: slice) -> Floats:
        """[draw, causal type]: the share of the node's type, given the earlier nodes' types."""
        table = self.shares[name]
        table = table[draws] if len(table) > 1 else table
        cells = np.ravel_multi_index([*self.rows[name], self.picks[name]], table.shape[1:])
        return table.reshape(len(table), -1)[:, cells]
