"""Whether draws fitted under one model hold for another."""

from __future__ import annotations

import numpy as np

from dsep.design.inference.draws import dirichlet
from dsep.design.model.beliefs.kinds import Listed, NoisyOr
from dsep.design.model.causal import CausalModel
from dsep.wording import listing


def difference(fitted: CausalModel, other: CausalModel) -> str | None:
    """The first way in which graph or beliefs differ. Labels, costs and sources do not count."""
    if fitted.nodes.keys() != other.nodes.keys():
        return f"its nodes are {listing(fitted.nodes)}"
    if set(fitted.censored) != set(other.censored):
        return "other cases are censored"
    if changed := sorted(fitted.graph.latent ^ other.graph.latent):
        return f"{changed[0]} is latent in only one of them"
    for name, node in fitted.nodes.items():
        twin = other.nodes[name]
        if node.variable != twin.variable:
            return f"{name} has other values"
        if node.parents != twin.parents:
            return f"{name} has other parents, or the same in another order"
        if node.earlier != twin.earlier:
            return f"the confounds of {name} differ"
        if not _same_beliefs(fitted, other, name):
            return f"the beliefs about {name} differ"
    return None


def _same_beliefs(fitted: CausalModel, other: CausalModel, name: str) -> bool:
    first, second = fitted.nodes[name].beliefs, other.nodes[name].beliefs
    ours, theirs = dirichlet(fitted.nodes, name), dirichlet(other.nodes, name)
    if ours is None or theirs is None:
        return ours is theirs  # nothing was drawn for it, and no data bore on it
    if ours.shape != theirs.shape or not np.allclose(ours, theirs, rtol=1e-9, atol=0):
        return False
    if isinstance(first, Listed) and isinstance(second, Listed):
        return np.array_equal(first.types.responses, second.types.responses)
    return (
        isinstance(first, NoisyOr)
        and isinstance(second, NoisyOr)
        and first.present == second.present
    )
