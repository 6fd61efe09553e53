"""Whether cases can speak for themselves: neither swamped by a prior, nor sought on the unseen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from dsep.design.beliefs.kinds import Listed
from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.draws import dirichlet
from dsep.design.query.expressions import Expression, holds, mentioned
from dsep.errors import DsepError, at
from dsep.wording import counted, listing, number

if TYPE_CHECKING:
    from dsep.design.model import Model

LIGHT = 64
"""A prior weight up to this is never questioned."""

MAX_COMPLETIONS = 4096


def observed(cases: Cases) -> Counter[str]:
    """In how many cases each node was observed."""
    columns = zip(cases.nodes, cases.patterns.T, strict=True)
    return Counter({name: int(cases.counts @ (levels != UNSEEN)) for name, levels in columns})


def total_weight(model: Model, name: str) -> float:
    """A node's prior weight, summed over the Dirichlets among which a confound splits the cases."""
    node = model.nodes[name]
    alpha = dirichlet(model.nodes, name) if isinstance(node.beliefs, Listed) else None
    return node.prior_weight if alpha is None else float(alpha.sum())


def check_weights(model: Model, names: Iterable[str], cases: Cases) -> None:
    """Refuse a prior weight that nobody stated, if it would swamp the cases that show its node."""
    seen = observed(cases)
    weights = _unstated_weights(model, names)
    if heavy := [name for name, weight in weights.items() if weight > (seen[name] or cases.total)]:
        worst = listing(f"{name} ({number(weights[name])})" for name in heavy)
        raise DsepError(
            f"Each type counts as one case unless you say otherwise, so the prior would outweigh "
            f"your {counted(seen[heavy[0]] or cases.total, 'case')} at {worst}. Say how many cases "
            f"your beliefs are worth, at the top of the study or under [nodes.{heavy[0]}]:\n"
            "  prior_weight = 10\nor write alpha = 1 to keep this weight."
        )


def weight_notes(model: Model, cases: Cases) -> Iterator[str]:
    """Point out an unstated prior that the data outweigh, but by too little to leave it behind."""
    seen = +observed(cases)
    for name, weight in _unstated_weights(model, seen).items():
        if weight <= seen[name] < 100 * weight:
            yield (
                f"The prior on {name} counts as {number(weight)} cases, one for each type. It "
                "pulls effects towards zero, and can make a true theory fail its checks. State "
                "prior_weight = 10 to let the data speak."
            )


def check_seeking(model: Model, cases: Cases) -> None:
    """Refuse gaps that the likelihood cannot ignore: a clue sought on values that were not seen."""
    for column, name in enumerate(cases.nodes):
        if (rule := model.nodes[name].sought_when) is None:
            continue
        needed, is_seen = sorted(mentioned(rule)), cases.patterns[:, column] != UNSEEN
        with at(f"nodes.{name}.sought_when"):
            if name in needed and not is_seen.all():
                raise DsepError(
                    f"A gap in {name} then says something of its value, which a fit would miss. "
                    "Write in the values that the gaps stand for, and remove the rule."
                )
            shown = cases.patterns[is_seen & (cases.counts > 0)]
            columns = dict(zip(cases.nodes, shown.T, strict=True))
            absent = np.full(len(shown), UNSEEN)
            for levels in set(zip(*(columns.get(n, absent).tolist() for n in needed), strict=True)):
                if not _surely(model, rule, dict(zip(needed, levels, strict=True))):
                    raise DsepError(
                        f"The data have {name} in cases where they do not show that this holds. "
                        f"Correct or fill in {listing(needed)} there, or remove the rule."
                    )


def _unstated_weights(model: Model, names: Iterable[str]) -> dict[str, float]:
    """The weights over `LIGHT` that nobody stated."""
    if model.spec.alpha or model.spec.prior_weight:
        return {}
    specs = {name: model.nodes[name].spec for name in names}
    unstated = (name for name, spec in specs.items() if not (spec.alpha or spec.prior_weight))
    return {name: weight for name in unstated if (weight := total_weight(model, name)) > LIGHT}


def _surely(model: Model, rule: Expression, levels: dict[str, int]) -> bool:
    """Whether `rule` holds whatever the unseen nodes are."""
    options = [
        range(model.variables[name].size) if level == UNSEEN else [level]
        for name, level in levels.items()
    ]
    if np.prod([len(each) for each in options], dtype=float) > MAX_COMPLETIONS:
        return False
    columns = np.array(list(product(*options))).T
    return bool(holds(rule, dict(zip(levels, columns, strict=True)), model.variables).all())
