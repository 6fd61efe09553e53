"""Draws of the shares λ: from the prior, from a posterior, or along a sweep."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.inference.error import monte_carlo_error
from dsep.design.limits import MAX_SHARES
from dsep.design.model.causal import CausalModel
from dsep.design.model.nodes import Node
from dsep.design.seeds import Seed, generator
from dsep.errors import DsepError, LimitError
from dsep.graph import Names


@dataclass(frozen=True, eq=False)
class Draws:
    """Draws of the shares of a `model`. `shares[node]` is [draw, ...], shaped as its prior is.

    A node that is left out keeps its mean shares. Draws from Markov chains come chain after chain,
    and are worth `ess` independent ones. Each draw counts by its entry in `log_weights`, if any.
    Those read from a fit that `is_format_1` keep what its model meant when it was saved.
    """

    model: CausalModel
    count: int
    shares: Mapping[str, Floats]
    ess: float | None = None
    log_weights: Floats | None = None
    is_format_1: bool = False

    @property
    def fixed(self) -> tuple[str, ...]:
        """The nodes that keep their mean shares because they cannot be drawn."""
        nodes = self.model.nodes
        return tuple(n for n in nodes if n not in self.shares and dirichlet(nodes, n) is None)

    def model_for(self, model: CausalModel) -> CausalModel:
        """A study's model, as these draws read it.

        In format 1 a type weighed 1 unless a weight was stated, `ranges` set no shares, and values
        such as "yes" and "no" kept their listed order.
        """
        if not self.is_format_1:
            return model
        if not (model.spec.alpha or model.spec.prior_weight):
            model = model.replace(alpha=1)
        for name, node in model.nodes.items() if self.model.difference(model) else ():
            if node.spec.ranges or node.variable.is_reversed:
                model = model.with_node(name, ranges=None, as_listed=True)
        return model

    def take(self, which: slice | Integers) -> Draws:
        """Some of the draws."""
        return replace(
            self,
            count=len(np.arange(self.count)[which]),
            shares={name: table[which] for name, table in self.shares.items()},
            log_weights=None if self.log_weights is None else self.log_weights[which],
        )

    def batches(self, size: int) -> Iterator[Draws]:
        """The draws, `size` at a time."""
        return (self.take(slice(start, start + size)) for start in range(0, self.count, size))

    def error(self, figures: Floats, log_weights: Floats | None = None) -> Floats:
        """The Monte Carlo standard error of the weighted mean of `figures`, as [..., draw]."""
        logs = np.zeros(self.count) if log_weights is None else log_weights
        return monte_carlo_error(figures, np.exp(logs - logs.max()), serial=self.ess is not None)


def dirichlet(nodes: Mapping[str, Node], name: str) -> Floats | None:
    """A node's prior weights, one Dirichlet along the last axis; None if it is held fixed."""
    node = nodes[name]
    return node.beliefs.dirichlets({other: nodes[other].beliefs.types for other in node.earlier})


def draw_prior(
    model: CausalModel, count: int, *, seed: Seed = None, nodes: Names | None = None
) -> Draws:
    """`count` draws of the shares from the prior: of `nodes`, or of every node."""
    wanted = model.graph.known(model.graph.nodes if nodes is None else nodes)
    if count < 1:
        raise DsepError("Ask for at least one draw.")
    priors = {name: dirichlet(model.nodes, name) for name in model.nodes if name in wanted}
    free = {name: alpha for name, alpha in priors.items() if alpha is not None}
    if count * (each := sum(alpha.size for alpha in free.values())) > MAX_SHARES:
        raise LimitError(f"{count:,} draws would not fit. Ask for {MAX_SHARES // each:,} at most.")
    rng = generator(seed)
    shares = {n: model.nodes[n].beliefs.draw_shares(alpha, count, rng) for n, alpha in free.items()}
    return Draws(model, count, shares)
