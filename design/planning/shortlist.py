"""Past the exact range: the most promising clues, as many as can be planned for exactly.

This finds what a greedy search misses, such as clues that teach only together.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, zip_longest

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.planning.lattice import Lattice
from dsep.design.planning.problem import Problem
from dsep.design.value.joints import Joints, Members
from dsep.errors import LimitError
from dsep.progress import Progress, quietly

MAX_SHORTLIST_STATES = 3**13
MAX_SHORTLIST_FINDINGS = 2**17
"""The most evidence states of a shortlist within the budget, and findings of it all."""

MAX_PAIRING_WORK = 40_000
"""The clues that are tried with every other, times the size of the study to the power of 1.5."""


def shortlist(problem: Problem, favourites: Sequence[str], progress: Progress = quietly) -> Lattice:
    """The lattice over `favourites` and the most promising clues, taken in turns while they fit."""
    in_turns = chain(*zip_longest(promising(problem, progress), favourites))
    order = [clue for clue in dict.fromkeys(in_turns) if clue is not None]
    findings = np.log2(problem.case.counts(order)).cumsum()
    for count in range(int((findings <= math.log2(MAX_SHORTLIST_FINDINGS)).sum()), 0, -1):
        with suppress(LimitError):
            return Lattice.of(problem.among(order[:count]), most=MAX_SHORTLIST_STATES)
    return Lattice.of(problem.among(()))


def promising(problem: Problem, progress: Progress = quietly) -> list[str]:
    """The clues, by the most that each teaches for its cost: alone, or beside a leading one.

    The leaders are the clues that do best alone. A pair that teaches more than its members do apart
    lifts both, which is how clues that are worthless alone get onto a shortlist.
    """
    clues, count = problem.clues, len(problem.clues)
    costs = problem.costs.own + problem.costs.fares
    floor = 1e-6 * (costs.max(initial=0) or 1)  # stands for the cost of a free clue
    gains = _gains(problem, clues, [(at,) for at in range(count)])
    merit = gains / np.maximum(costs, floor)

    # With the leaders first, each of them takes one pass of the engine at most.
    order = np.argsort(-merit, kind="stable")
    leaders = max(4, int(MAX_PAIRING_WORK / (problem.case.effort + count) ** 1.5))
    places = np.argwhere(np.arange(min(leaders, count))[:, None] < np.arange(count))
    pairs = order[places]
    totals = costs[pairs[:, 0]] + problem.costs.added(pairs[:, :1], pairs[:, 1])
    within = totals <= problem.cap
    places, pairs, totals = places[within], pairs[within], totals[within]
    ranked = [clues[at] for at in order]
    together = _gains(problem, ranked, list(map(tuple, places.tolist())), progress)
    for one, other in (pairs.T, pairs.T[::-1]):
        added = (together - gains[other]) / np.maximum(totals - costs[other], floor)
        np.maximum.at(merit, one, np.minimum(added, together / np.maximum(totals, floor)))
    return [clues[at] for at in np.argsort(-merit, kind="stable")]


def _gains(
    problem: Problem, clues: Sequence[str], sets: Sequence[Members], progress: Progress = quietly
) -> Floats:
    """What each set of `clues` is expected to take off the loss."""
    left = {
        members: problem.scale.weigh(table[0, problem.possible], problem.loss).risk.sum()
        for members, table in Joints(problem.case, clues).tables(sets, progress)
    }
    return np.array([problem.loss_now - left[members] for members in sets])
