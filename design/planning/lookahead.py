"""Past the exact range: solve exactly over a shortlist, and draw up a new one as findings come in.

A new plan for a branch is taken only if it is better, so the search never loses ground.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dsep.design.planning.bundles import Bundle, best_set
from dsep.design.planning.induction import best_tree
from dsep.design.planning.lattice import Lattice
from dsep.design.planning.problem import Problem
from dsep.design.planning.steps import Step
from dsep.design.value.joints import Joints, Members
from dsep.design.value.losses import NEGLIGIBLE, TINY
from dsep.errors import LimitError
from dsep.progress import Progress, quietly

FIRST_STATES = 3**13
"""The most evidence states of the first shortlist."""

LATER_STATES = 3**8
"""The most evidence states of each shortlist drawn up after a finding."""

EFFORT = 3000
"""The shortlists drawn up after findings, times the nodes of the model."""

PAIRED = 40_000
"""The clues that are tried with every other at the start, times the nodes of the model."""


def _expected_losses(
    problem: Problem, sets: Sequence[Members], progress: Progress = quietly
) -> dict[Members, float]:
    """The loss that each set of the problem's clues is expected to leave."""
    tables = Joints(problem.case, problem.clues).tables(sets, progress)
    return {
        members: float(
            problem.scale.weigh(table[0, problem.possible, ..., None], problem.loss).risk.sum()
        )
        for members, table in tables
    }


def promising(problem: Problem, leads: int, progress: Progress = quietly) -> list[str]:
    """The clues, by the most that each teaches for its cost: alone, or beside one of `leads`.

    The leads are the clues that do best alone. A pair that teaches more than its members do apart
    lifts both, which is how clues that are worthless alone get onto a shortlist.
    """
    costs, places = problem.costs, range(len(problem.clues))
    left = _expected_losses(problem, [(), *((at,) for at in places)])
    gains = np.array([left[()] - left[at,] for at in places])
    floor = max(1e-6 * costs.max(initial=0), math.sqrt(TINY))  # stands for the cost of a free clue
    merit = gains / np.maximum(costs, floor)
    # With the leads first, each of them takes one pass of the engine at most.
    order = np.argsort(-merit, kind="stable").tolist()
    ranked = replace(problem, clues=tuple(problem.clues[at] for at in order))
    pairs: list[Members] = [
        (a, b)
        for a in places[:leads]
        for b in places[a + 1 :]
        if costs[order[a]] + costs[order[b]] <= problem.cap
    ]
    for pair, after in _expected_losses(ranked, pairs, progress).items():
        a, b = (order[at] for at in pair)
        gain, cost = left[()] - after, max(costs[a] + costs[b], floor)
        for one, other in ((a, b), (b, a)):
            added = (gain - gains[other]) / max(costs[one], floor)
            merit[one] = max(merit[one], min(added, gain / cost))
    return [problem.clues[at] for at in np.argsort(-merit, kind="stable")]


def shortlist(problem: Problem, order: Sequence[str], states: int) -> Lattice:
    """The lattice over as many of the clues in `order` as have at most this many states."""
    sizes = np.cumsum(np.log1p(problem.case.counts(order)))
    for count in range(int((sizes <= math.log(states + 0.5)).sum()), 0, -1):
        try:
            return Lattice.of(problem.among(order[:count]))
        except LimitError:
            continue
    return Lattice.of(problem.among(()))


def first_shortlist(problem: Problem, progress: Progress = quietly) -> Lattice:
    """The shortlist to start from: the best bundle so far stays, while the others take turns."""
    waiting = promising(problem, max(4, int(PAIRED / problem.case.effort**1.5)), progress)
    lattice = shortlist(problem, waiting, FIRST_STATES)
    best, tried = best_set(lattice), set(lattice.problem.clues)
    for _ in range(3):
        if not (waiting := [clue for clue in waiting if clue not in tried]):
            break
        rival = shortlist(problem, [*best.clues, *waiting], FIRST_STATES)
        if tried.issuperset(rival.problem.clues):
            break
        tried.update(rival.problem.clues)
        if _total(problem, found := best_set(rival)) < _total(problem, best):
            lattice, best = rival, found
    return lattice


def _total(problem: Problem, result: Bundle | Step) -> float:
    cost = result.cost if isinstance(result, Bundle) else result.expected_cost
    return result.expected_loss + problem.rate * cost


def improve(problem: Problem, tree: Step, progress: Progress = quietly) -> Step:
    """Plan again after each of the likelier findings of `tree`, and keep what is better."""
    effort = EFFORT / problem.case.effort
    done = iter(range(math.ceil(effort) + 1))
    return _Search(lambda: progress(next(done, effort), effort)).after(problem, tree, effort)


@dataclass(frozen=True)
class _Search:
    """`effort` is the number of shortlists still to be drawn up. Branches share it by chance."""

    tick: Callable[[], None]

    def after(self, problem: Problem, step: Step, effort: float) -> Step:
        if (clue := step.clue) is None:
            return step
        branches = [
            each._replace(step=self.at(problem.after({clue: each.found}), each.step, share))
            if (share := effort * each.chance) >= 1
            else each
            for each in step.branches
        ]
        return step.looking(clue, problem.cost(clue), branches)

    def at(self, problem: Problem, step: Step, effort: float) -> Step:
        if not problem.clues or not step.variance:
            return step
        self.tick()
        rival = best_tree(shortlist(problem, promising(problem, 3), LATER_STATES), problem.rate)
        is_better = _total(problem, rival) < _total(problem, step) - NEGLIGIBLE * problem.loss_now
        return self.after(problem, rival if is_better else step, effort - 1)
