"""Causal types, one type for every node, listed in full. Only the teaching views need this."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Floats, Integers
from dsep.design.inference.draws import Draws
from dsep.design.inference.evidence import Evidence
from dsep.design.model.beliefs.kinds import Listed, NoisyOr
from dsep.design.model.beliefs.types import levels_at, setting_of
from dsep.design.model.causal import CausalModel
from dsep.design.query.expressions import Expression, Outcome, evaluate
from dsep.errors import LimitError

MAX_CAUSAL_TYPES = 2**17
MAX_NODES = 100


@dataclass(frozen=True, eq=False)
class CausalTypes:
    """`picks[node]` is the node's type in each causal type; the first node varies fastest."""

    model: CausalModel
    count: int
    beliefs: Mapping[str, Listed]
    picks: Mapping[str, Integers]
    _levels: dict[Outcome, Integers] = field(default_factory=dict)

    @classmethod
    def of(cls, model: CausalModel) -> CausalTypes:
        """List a model's causal types, or refuse if they are too many."""
        if len(model.nodes) > MAX_NODES:
            raise LimitError(f"Causal types are listed for at most {MAX_NODES} nodes.")
        beliefs, count = {}, 1
        for name, node in model.nodes.items():
            beliefs[name] = node.listed()
            if (count := count * len(beliefs[name].types)) > MAX_CAUSAL_TYPES:
                raise LimitError(
                    f"This model has over {MAX_CAUSAL_TYPES:,} causal types, too many to list. "
                    "Use a smaller one for this view; queries, traces and plans need no list."
                )
        shape = tuple(len(each.types) for each in beliefs.values())
        picks = {name: levels_at(shape, place) for place, name in enumerate(beliefs)}
        return cls(model, count, beliefs, picks)

    def labels(self, name: str) -> list[str]:
        """The label of a node's type in each causal type."""
        labels = list(
            map(self.model.nodes[name].signature.label, self.beliefs[name].types.responses)
        )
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
                responses = self.beliefs[node.name].types.responses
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
        factors = [
            fact.likelihood[self.levels(Outcome(fact.node))] for fact in evidence.observations
        ]
        return math.prod(
            [*factors, *map(self.values, evidence.statements)], start=np.ones(self.count)
        )

    def prior(self, draws: Draws | None = None) -> Floats:
        """The chance of each causal type: at the mean shares, or on average over `draws`."""
        draws, total = draws or Draws(self.model, 1, {}), np.zeros(self.count)
        for batch in draws.batches(max(1, BATCH_CELLS // self.count)):
            shares = (self._shares(name, batch.shares.get(name)) for name in self.beliefs)
            total += math.prod(shares, start=np.ones((batch.count, 1))).sum(axis=0)
        return total / draws.count

    def _shares(self, name: str, drawn: Floats | None) -> Floats:
        """[draw, causal type]: the share of the node's type, given the earlier nodes' types."""
        node, beliefs, own = self.model.nodes[name], self.beliefs[name], self.picks[name]
        if drawn is None:
            classes = (of_type[self.picks[other]] for other, of_type in beliefs.classes.items())
            shares: Floats = beliefs.shares[None, *classes, own]
            return shares
        if isinstance(node.beliefs, NoisyOr):
            return _spelled_shares(node.beliefs, beliefs, drawn)[:, own]
        cells = [*(self.picks[other] for other in node.earlier), own]
        return drawn.reshape(len(drawn), -1)[:, np.ravel_multi_index(cells, drawn.shape[1:])]


def _spelled_shares(strengths: NoisyOr, listed: Listed, drawn: Floats) -> Floats:
    """[draw, type], from strengths as [draw, leak and then each parent, fails or suffices]."""
    places = {row.tobytes(): at for at, row in enumerate(listed.types.responses.astype(bool))}
    present, shares = strengths.causes_present(), np.zeros((len(drawn), len(listed.types)))
    for suffices in np.ndindex(*[2] * len(present)):
        responses = present[np.array(suffices, dtype=bool)].any(axis=0)
        if (at := places.get(responses.tobytes())) is not None:
            shares[:, at] += drawn[:, range(len(present)), suffices].prod(axis=1)
    return shares
