"""A field guide: what it takes to give the answer, and the next clue, after any findings."""

import heapq
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from dsep.design.planning.plans import Plan
from dsep.design.planning.states import evidence_states
from dsep.design.planning.steps import Step
from dsep.design.query.variables import Value
from dsep.design.seeds import Seed
from dsep.design.value.case import Case
from dsep.design.value.linked import LinkedStates, linked_states
from dsep.design.value.losses import Scale
from dsep.design.value.sets import ceiling
from dsep.design.value.states import MAX_STATES, exact_states, weighted_states
from dsep.errors import LimitError

MAX_GUIDE_BYTES = 1_800_000
"""What the states may take on a page: 12 bytes each, and one more for each subject of a clue."""

MAX_LINKED_STATES = 50_000
"""The most states in all the groups of a guide."""

MAX_FORESEEN = 4**8
"""Up to this many sets of findings, the best next clue is worked out for every one."""

MAX_STEPS = 10_000
"""How many of the likeliest steps of a plan's tree are kept."""

Findings = frozenset[tuple[str, Value]]


@dataclass(frozen=True, eq=False)
class Guide:
    """The `states` give the answer after any findings of `clues`: exactly, unless a sample.

    They have no reading of a clue that was left out to make room, which the graph separates from
    the query. `next` is the clue to look for after some findings, or None to stop.
    """

    clues: tuple[str, ...]
    states: list[LinkedStates]
    scale: Scale
    sample_size: int
    next: dict[Findings, str | None]
    plan: Plan


def field_guide(plan: Plan, *, seed: Seed = 0) -> Guide:
    """The guide to all the clues that `plan` was offered.

    >>> from dsep.design import Study
    >>> guide = field_guide(Study.example("democracy").plan(budget=2.5))
    >>> guide.clues, guide.next[frozenset()], guide.next[frozenset({("M", 1)})]
    (('M', 'P'), 'M', 'P')
    """
    case, clues = plan.problem.case, plan.problem.offered
    useful = tuple(filter(case.screen(clues).can_matter, clues))
    states, sample_size = linked_states(case, clues, most=MAX_LINKED_STATES), 0
    if states is None:
        whole = exact_states(case, clues, most=_room(case, clues)) or weighted_states(
            case, useful, most=_room(case, useful), seed=seed
        )
        states, sample_size = [LinkedStates.of(whole)], len(whole) * whole.is_sampled
    following = dict(_foreseen(plan, clues)) or dict(_foreseen(plan, useful))
    following |= islice(_steps(plan.tree), MAX_STEPS)
    return Guide(clues, states, case.scale(case.pooled()), sample_size, following, plan)


def _room(case: Case, clues: tuple[str, ...]) -> int:
    subjects = {(case.clues[clue].about, case.clues[clue].informant) for clue in clues}
    return min(MAX_STATES, MAX_GUIDE_BYTES // (12 + len(subjects)))


def _foreseen(plan: Plan, clues: tuple[str, ...]) -> Iterator[tuple[Findings, str | None]]:
    """The best next clue after all findings within the budget, on the plan or off it, if few."""
    problem = plan.problem
    if not clues or math.prod(each + 1 for each in problem.case.counts(clues)) > MAX_FORESEEN:
        return
    with suppress(LimitError):  # the clues are few, but the model is too wide to join them
        table = evidence_states(
            problem.case,
            clues,
            budget=problem.budget,
            price=problem.price,
            until=problem.until,
            loss=problem.loss,
        )
        kept = table.possible & (table.spent <= ceiling(problem.budget))
        options = [[(c, r) for r in each] for c, each in zip(clues, table.reports, strict=True)]
        for cell, place in zip(np.argwhere(kept).tolist(), table.next[kept].tolist(), strict=True):
            found = (each[at] for each, at in zip(options, cell, strict=True) if at < len(each))
            yield frozenset(found), clues[place] if place >= 0 else None


def _steps(tree: Step) -> Iterator[tuple[Findings, str | None]]:
    """The steps of a tree, likeliest first."""
    order = count()
    waiting = [(-1.0, next(order), Findings(), tree)]
    while waiting:
        priority, _, found, step = heapq.heappop(waiting)
        yield found, step.clue
        for report, chance, after in step.branches:
            more = found | {(str(step.clue), report)}
            heapq.heappush(waiting, (priority * chance, next(order), more, after))
