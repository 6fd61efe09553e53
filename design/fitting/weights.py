"""Each node's prior weight beside its cases, lest a weight that nobody stated swamp them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.inference.draws import dirichlet
from dsep.design.model.beliefs.kinds import Listed
from dsep.design.model.beliefs.selectors import read_selector
from dsep.design.model.causal import CausalModel
from dsep.errors import DsepError
from dsep.wording import counted, listing, number

LIGHT = 64
"""A prior weight up to this is never questioned."""


def observed(cases: Cases) -> Counter[str]:
    """In how many cases each node was observed."""
    columns = zip(cases.nodes, cases.patterns.T, strict=True)
    return Counter({name: int(cases.counts @ (levels != UNSEEN)) for name, levels in columns})


def total_weight(model: CausalModel, name: str) -> float:
    """A node's prior weight, summed over the Dirichlets among which a confound splits the cases."""
    node = model.nodes[name]
    alpha = dirichlet(model.nodes, name) if isinstance(node.beliefs, Listed) else None
    return node.prior_weight if alpha is None else float(alpha.sum())


def check_weights(model: CausalModel, names: Iterable[str], cases: Cases) -> None:
    """Refuse a prior weight that nobody stated, if it would swamp the cases that show its node."""
    seen = observed(cases)
    weights = _unstated_weights(model, names)
    if heavy := [name for name, weight in weights.items() if weight > (seen[name] or cases.total)]:
        worst = listing(f"{name} ({number(weights[name])})" for name in heavy)
        raise DsepError(
            f"Each type counts as one case unless you say otherwise, so the prior would outweigh "
            f"your {counted(seen[heavy[0]] or cases.total, 'case')} at {worst}. Say how many cases "
            f"your beliefs are worth, at the top of the study or under [nodes.{heavy[0]}]:\n"
            "  prior_weight = 10\nor write alpha = 1 at the top to keep this weight."
        )


def weight_notes(model: CausalModel, cases: Cases) -> Iterator[str]:
    """Point out an unstated prior that the data outweigh, but by too little to leave it behind."""
    seen = +observed(cases)
    for name, weight in _unstated_weights(model, seen).items():
        if weight <= seen[name] < 100 * weight:
            yield (
                f"The prior on {name} counts as {number(weight)} cases, one for each type. It "
                "pulls effects towards zero, and can make a true theory fail its checks. State "
                "prior_weight = 10 to let the data speak."
            )


def _unstated_weights(model: CausalModel, names: Iterable[str]) -> dict[str, float]:
    """The weights over `LIGHT` that nobody stated."""
    if model.spec.alpha or model.spec.prior_weight:
        return {}
    weights = {name: _unstated_weight(model, name) for name in names}
    return {name: weight for name, weight in weights.items() if weight > LIGHT}


def _unstated_weight(model: CausalModel, name: str) -> float:
    """A table of `alpha` states the weight only of the types that it matches."""
    node = model.nodes[name]
    if node.spec.prior_weight or isinstance(node.spec.alpha, float):
        return 0
    if not node.spec.alpha:
        return total_weight(model, name)
    types = node.listed().types
    selectors = (read_selector(text, node.signature) for text in node.spec.alpha)
    matched = sum(each.matches(types).sum() for each in selectors)  # a share of 0 may leave none
    return float(len(types) - matched) * total_weight(model, name) / node.prior_weight
