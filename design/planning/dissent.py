"""What each rival theory loses by following the common plan, against the best plan of its own."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.planning.problem import Problem
from dsep.design.planning.steps import Step
from dsep.design.value.case import ModelCase
from dsep.design.value.joints import Joints, Members


class PlanDissent(NamedTuple):
    """Were a `theory` known to be true: the `first` clue of its own best plan, and its `learning`.

    `regret` is how much less the common plan would teach, net of costs if there is a price.
    """

    theory: str
    first: str | None
    learning: float
    regret: float


def dissents(
    problem: Problem, tree: Step, best_tree: Callable[[Problem], Step]
) -> Iterator[PlanDissent]:
    """One for each theory that is still possible. `tree` must list every branch."""
    rivals = problem.answer.theories
    if rivals is None or rivals.is_asked:
        return
    losses, costs = _followed(problem, tree)
    for at, standing in enumerate(rivals.standings):
        if not standing.after:
            continue
        own = Problem.of(
            _at_common_costs(problem, problem.case.models[at]),
            problem.offered,
            budget=problem.budget,
            price=problem.price,
            loss=problem.loss,
            seed=problem.seed,
        )
        best = best_tree(own)
        extra = losses[at] - best.expected_loss + own.rate * (costs[at] - best.expected_cost)
        regret = max(round(float(extra) / own.loss_now, 12), 0.0) if own.loss_now else 0.0
        yield PlanDissent(standing.theory, best.clue, own.learning(best.expected_loss), regret)


def _at_common_costs(problem: Problem, case: ModelCase) -> ModelCase:
    common = problem.case.clues
    changed = {
        name: replace(case.clues[name], cost=clue.cost, trip=clue.trip)
        for name, clue in common.items()
        if (clue.cost, clue.trip) != (case.clues[name].cost, case.clues[name].trip)
    }
    return replace(case, items={**case.items, **changed})


def _followed(problem: Problem, tree: Step) -> tuple[Floats, Floats]:
    """The expected loss and the expected cost of `tree` under each theory."""
    case, clues = problem.case, problem.clues
    places = {clue: at for at, clue in enumerate(clues)}
    ends: dict[Members, list[list[int]]] = {}
    for path, _, step in tree.walk():
        if step.clue is None:
            found = sorted((places[c], case.clues[c].reports.index(report)) for c, report in path)
            ends.setdefault(tuple(at for at, _ in found), []).append([at for _, at in found])
    losses, costs = np.zeros((2, len(case.models)))
    for members, table in Joints(case, clues, by_draw=True).tables(list(ends)):
        reached = table[..., None][:, :, *np.array(ends[members], int).T, [0]]
        outlook = problem.scale.weigh(reached.swapaxes(0, 1)[problem.possible], problem.loss)
        losses += outlook.risk.sum(axis=-1)
        costs += outlook.chance.sum(axis=-1) * problem.cost(*(clues[at] for at in members))
    return losses, costs
