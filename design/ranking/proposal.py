"""An importance proposal: prior draws moved towards what is known, so that few are wasted.

The chance of the evidence is linear in any one Dirichlet's shares. With the others at their means,
its posterior is therefore the prior with one more case, of a type drawn from the case's own.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.inference.draws import Draws, dirichlet
from dsep.design.query.expressions import Constant
from dsep.design.value.case import ModelCase

MOVED_SHARES = 512
"""A node with more shares than this is drawn from its prior."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """Each node's prior weights and each type's factor on the evidence, as [Dirichlet, type]."""

    nodes: Mapping[str, tuple[Floats, Floats]]

    @classmethod
    def of(cls, case: ModelCase) -> Proposal:
        """Move the nodes seen and their parents, of which the evidence says most."""
        nodes, seen = {}, [fact.node for fact in case.evidence.observations]
        for name in sorted(set(seen).union(*map(case.model.graph.parents, seen))):
            alpha = dirichlet(case.model.nodes, name)
            beliefs = case.model.nodes[name].beliefs
            is_linear = beliefs.types or not (beliefs.open_coupling and case.evidence.expressions)
            can_move = is_linear and not beliefs.is_ordered  # or its rows must move together
            if alpha is not None and alpha.size <= MOVED_SHARES and can_move:
                nodes[name] = alpha.reshape(-1, alpha.shape[-1]), _factors(case, name, alpha)
        return cls(nodes)

    def applied(self, draws: Draws, rng: np.random.Generator) -> Draws:
        """Prior draws, each moved by one more case, and weighted to undo the move."""
        shares, logs = dict(draws.shares), np.zeros(draws.count)
        for name, (alpha, factors) in self.nodes.items():
            size, chances = (draws.count, len(alpha)), _means(alpha * factors)
            types = rng.multinomial(1, chances, size)
            step = rng.beta(1, alpha.sum(axis=1), size)[..., None]
            moved = (1 - step) * shares[name].reshape(types.shape) + step * types
            logs += np.log((moved * factors).sum(axis=-1)).sum(axis=-1)
            shares[name] = moved.reshape(shares[name].shape)
        return replace(draws, shares=shares, log_weights=-logs)


def _means(alpha: Floats) -> Floats:
    means: Floats = alpha / alpha.sum(axis=-1, keepdims=True)
    return means


def _factors(case: ModelCase, name: str, alpha: Floats) -> Floats:
    """One pass of the engine, in which each draw gives one Dirichlet wholly to one type."""
    means = _means(alpha.reshape(-1, alpha.shape[-1]))
    shares, rows = np.tile(means, (*means.shape, 1, 1)), np.arange(len(means))
    shares[rows, :, rows] = np.eye(means.shape[1])
    draws = Draws(case.model, alpha.size, {name: shares.reshape(alpha.size, *alpha.shape)})
    logs = replace(case, query=Constant(1), draws=draws).tabulate().log_evidence
    chances = np.exp(logs - logs.max()).reshape(means.shape)
    factors: Floats = chances / (means * chances).sum(axis=1, keepdims=True)
    return factors
