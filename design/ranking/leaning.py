"""Prior draws that lean towards what is known about a case, so that few of them are wasted.

The chance of the evidence is linear in any one Dirichlet's shares. With the others at their means,
its posterior is therefore the prior with one more case, of a type drawn from the case's own.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.inference.case import Case
from dsep.design.inference.draws import Draws, dirichlet

MAX_SHARES = 512
"""A node with more shares than this is drawn from its prior."""


@dataclass(frozen=True, eq=False)
class Leaning:
    """Each node's prior weights and each type's factor on the evidence, as [Dirichlet, type]."""

    nodes: Mapping[str, tuple[Floats, Floats]]

    @classmethod
    def of(cls, case: Case) -> Leaning:
        """Lean on the nodes seen and their parents, of which the evidence says most."""
        nodes, seen = {}, [fact.node for fact in case.evidence.sightings]
        for name in sorted(set(seen).union(*map(case.model.graph.parents, seen))):
            alpha = dirichlet(case.model.nodes, name)
            if alpha is not None and alpha.size <= MAX_SHARES:
                nodes[name] = alpha.reshape(-1, alpha.shape[-1]), _factors(case, name, alpha)
        return cls(nodes)

    def applied(self, draws: Draws, rng: np.random.Generator) -> tuple[Draws, Floats]:
        """Prior draws, each moved by one more case; and the log of how much likelier that is."""
        shares, logs = dict(draws.shares), np.zeros(draws.count)
        for name, (alpha, factors) in self.nodes.items():
            size, chances = (draws.count, len(alpha)), _means(alpha * factors)
            types = rng.multinomial(1, chances, size)
            step = rng.beta(1, alpha.sum(axis=1), size)[..., None]
            moved = (1 - step) * shares[name].reshape(types.shape) + step * types
            logs += np.log((moved * factors).sum(axis=-1)).sum(axis=-1)
            shares[name] = moved.reshape(shares[name].shape)
        return Draws(draws.count, shares, draws.fixed), logs


def _means(alpha: Floats) -> Floats:
    means: Floats = alpha / alpha.sum(axis=-1, keepdims=True)
    return means


def _factors(case: Case, name: str, alpha: Floats) -> Floats:
    """One pass of the engine, in which each draw gives one Dirichlet wholly to one type."""
    means = _means(alpha.reshape(-1, alpha.shape[-1]))
    shares, rows = np.tile(means, (*means.shape, 1, 1)), np.arange(len(means))
    shares[rows, :, rows] = np.eye(means.shape[1])
    draws = Draws(alpha.size, {name: shares.reshape(alpha.size, *alpha.shape)})
    logs = Case(case.model, evidence=case.evidence, draws=draws).tabulate().log_evidence
    chances = np.exp(logs - logs.max()).reshape(means.shape)
    factors: Floats = chances / (means * chances).sum(axis=1, keepdims=True)
    return factors
