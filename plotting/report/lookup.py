"""A field guide as the JSON that the page's script looks its answers up in."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.planning.plans import Plan
from dsep.design.reporting.guide import Guide
from dsep.design.value.sets import ceiling
from dsep.wording import number


def lookup(guide: Guide, plan: Plan) -> dict[str, Any]:
    """Every number is written out here, so that the page shows just what Python would print."""
    budget = plan.problem.budget

    def spending(cost: float) -> str:
        if budget == math.inf:
            return number(cost)
        return f"{number(cost)} of {number(budget)}" + ": over budget" * (cost > ceiling(budget))

    steps = guide.steps and [" ".join(f"{c}:{found}" for c, found in step) for step in guide.steps]
    return {
        "answer": _column(guide.answer, shown),
        "spent": _column(guide.spent, spending),
        "next": guide.next.tolist(),
        "steps": steps,
    }


def shown(answer: float) -> str:
    """An answer as the guide shows it, or nothing for an impossible state.

    >>> shown(0.12766), shown(-1e-17), shown(math.nan)
    ('0.128', '0', '')
    """
    return "" if math.isnan(answer) else number(round(answer, 14))


def _column(figures: Floats, written: Callable[[float], str]) -> dict[str, Any]:
    """Each distinct text once, and for each state the place of its own."""
    distinct, places = np.unique(figures, return_inverse=True)
    texts, merged = np.unique([*map(written, distinct.tolist())], return_inverse=True)
    return {"texts": texts.tolist(), "at": merged[places].tolist()}
