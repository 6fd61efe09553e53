"""A case in the data, as evidence that the engine can weigh."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from dsep.design.inference.evidence import Evidence, Fact, Observation
from dsep.design.model.causal import CausalModel
from dsep.design.query.binding import Condition
from dsep.design.query.expressions import Apply
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import spelled


def case_evidence(
    model: CausalModel, levels: Mapping[str, int], *, entered: bool = True
) -> Evidence:
    """That these nodes have these levels and, with `entered`, that the case is not censored."""
    facts: list[Fact] = []
    for name, level in levels.items():
        variable = model.variables[name]
        text = f"{name}={variable.values[level]}"
        facts.append(Observation(text, name, np.eye(variable.size)[level]))
    for text, rule in model.censoring.items() if entered else ():
        facts.append(Condition(f"a case that is not censored by {text}", Apply("!", (rule,))))
    return Evidence(tuple(facts))


def case_statement(model: CausalModel, levels: Mapping[str, int]) -> str | None:
    """The same as a user would type it for `given`; None if nothing is known.

    >>> case_statement(CausalModel("X -> Y", censored=["Y==0"]), {"X": 1})
    'X==1 & !(Y==0)'
    """
    seen = (f"{quoted(n)}=={spelled(model.variables[n].values[at])}" for n, at in levels.items())
    return " & ".join([*seen, *(f"!({rule})" for rule in model.spec.censored)]) or None
