"""A field guide: for each state of the evidence, the answer and what to look for next."""

import heapq
import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.planning.induction import STOP
from dsep.design.planning.plans import Plan
from dsep.design.planning.problem import Problem
from dsep.design.planning.states import evidence_states
from dsep.design.planning.steps import Step
from dsep.design.query.variables import Value
from dsep.errors import LimitError

MAX_STATES = 4**8
"""Enough for ten binary clues, or for eight whose sources can also turn up nothing."""

MAX_STEPS = 5000
"""How many steps of a plan's tree stand in for a table that would be larger."""

State = tuple[tuple[int, int], ...]
"""The clues looked for, in the guide's order: each one's place, and that of its report."""


@dataclass(frozen=True, eq=False)
class Guide:
    """`answer`, `spent` and `next` have an entry for each state. `next` is a place in `clues`.

    A guide to every state has no `steps`. Its states are numbered with a digit for each clue, the
    first clue highest: the place of what was found in its `reports`, or their number if the clue
    has not been looked for. An impossible state's answer is NaN, and `next` is -1 to stop.

    Otherwise the states are the `steps` of a plan: all of them, or if `cut` the likeliest.
    `idle` clues were left out to make room, and cannot move the answer whatever else is found.
    """

    clues: tuple[str, ...]
    reports: tuple[tuple[Value, ...], ...]
    answer: Floats
    spent: Floats
    next: Integers
    steps: tuple[State, ...] | None = None
    cut: bool = False
    idle: tuple[str, ...] = ()


def field_guide(plan: Plan) -> Guide:
    """Every state of the evidence if they fit, and otherwise those that `plan` reaches.

    >>> from dsep.design import Study
    >>> guide = field_guide(Study.example("democracy").plan())
    >>> guide.clues, len(guide.answer), round(float(guide.answer[-1]), 3)
    (('M', 'P'), 9, 0.128)
    """
    problem = plan.problem
    case, clues = problem.case, problem.offered

    def fits() -> bool:
        return math.prod(each + 1 for each in case.counts(clues)) <= MAX_STATES

    if not fits():
        clues = Problem.of(case, clues).clues  # without a budget: the reader may overspend
    if fits():
        with suppress(LimitError):  # the clues are few, but the model is too wide to join them
            states = evidence_states(
                case, clues, budget=problem.budget, price=problem.price, loss=problem.loss
            )
            figures = states.answer.ravel(), states.spent.ravel(), states.next.ravel()
            idle = tuple(clue for clue in problem.offered if clue not in clues)
            return Guide(states.clues, states.reports, *figures, idle=idle)
    return _along(plan)


def _along(plan: Plan) -> Guide:
    problem, order = plan.problem, count()
    waiting = [(-1.0, next(order), dict[str, Value](), plan.tree)]
    reached: list[tuple[dict[str, Value], Step]] = []
    while waiting and len(reached) < MAX_STEPS:
        priority, _, found, step = heapq.heappop(waiting)
        reached.append((found, step))
        for report, chance, after in step.branches:
            more = {**found, str(step.clue): report}
            heapq.heappush(waiting, (priority * chance, next(order), more, after))
    clues = tuple(dict.fromkeys(step.clue for _, step in reached if step.clue is not None))
    reports = tuple(problem.case.clues[clue].reports for clue in clues)
    steps = tuple(
        tuple((at, reports[at].index(found[c])) for at, c in enumerate(clues) if c in found)
        for found, _ in reached
    )
    return Guide(
        clues,
        reports,
        np.array([step.answer for _, step in reached]),
        np.array([problem.cost(*found) for found, _ in reached]),
        np.array([STOP if step.clue is None else clues.index(step.clue) for _, step in reached]),
        steps,
        cut=bool(waiting),
    )
