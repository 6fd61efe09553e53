"""Backward induction: in each evidence state, stop or make the move whose future is best.

With e the findings so far, L(e) the loss of stopping, and r the loss that a unit of cost is worth,

    V(e) = min{ L(e), min over clues k within the budget of  r cost(k | e) + Σ_f P(f | e) V(e, f) }.

This is Bellman's equation for sequential sampling (DeGroot, Optimal Statistical Decisions, 1970,
ch. 12). Where the confidence asked for is reached, L(e) counts as 0. See docs/methods.md.
"""

from itertools import pairwise

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.planning.lattice import Lattice
from dsep.design.planning.numbering import SetGroup
from dsep.design.planning.steps import Branch, Step, stops
from dsep.design.value.losses import NEGLIGIBLE, Preposterior
from dsep.design.value.sets import SLACK
from dsep.progress import Progress, quietly

STOP = -1

TIE_BREAKING_COST = 1e-10
"""In breaking ties, a free clue costs this share of the dearest: none is sought idly."""


def best_moves(lattice: Lattice, rate: float, progress: Progress = quietly) -> Integers:
    """Each state's best move, or `STOP`, where a unit of cost is worth `rate` of the loss.

    Of moves that are as good, the one that costs least in expectation wins, and then the one
    that is most useful.
    """
    outlook, costs = lattice.outlook, lattice.problem.costs
    token = TIE_BREAKING_COST * ((costs.own + costs.fares).max(initial=0) or 1) * (costs.own == 0)
    # How the best plan from each state ends, times the state's chance:
    # [loss with all costs charged, or those costs alone; state].
    future = np.empty((2, lattice.size))
    chosen = np.full(lattice.size, STOP, dtype=np.int32)
    for group in lattice.groups:
        progress(group.states.start, lattice.size)
        chance, risk = group.of(outlook.chance), group.of(outlook.risk)
        loss, cost = group.of(future)
        if lattice.problem.until is not None:
            risk = np.where(group.of(lattice.is_confident), 0, risk)
        loss[:] = risk + rate * group.costs[:, None] * chance if rate else risk
        cost[:] = (group.costs + token[group.members].sum(axis=1))[:, None] * chance
        if not group.grids:
            continue
        order = _most_useful_first(lattice, group)
        after, places = np.empty((2, len(order), chance.shape[1])), order.argsort()
        for each in group.extensions:
            after[:, places[each.moves]] = each.larger.summed(each.larger.of(future), each.place)
        margin = NEGLIGIBLE / 8 * (loss + lattice.problem.loss_now * chance)
        choice = group.of(chosen)
        for sets, moves, options in group.grids:
            losses, spendings = after[:, moves].reshape(2, options, -1, chance.shape[1])
            least = losses.min(axis=0)
            np.putmask(spendings, losses > (tied := least + margin[sets]), np.inf)
            cheapest = spendings.min(axis=0)
            # Counting back from the last move, the first of those as good has the highest count.
            back = np.arange(moves.stop - moves.start, 0, -1, dtype=np.int32).reshape(
                options, -1, 1
            )
            count = (back * (spendings <= cheapest * (1 + SLACK))).max(axis=0)
            going = loss[sets] > tied
            choice[sets] = np.where(going, group.first_move + order[moves.stop - count], STOP)
            cost[sets] = np.where(going, cheapest, cost[sets])
            loss[sets] = np.minimum(loss[sets], least)
    return chosen


def _most_useful_first(lattice: Lattice, group: SetGroup) -> Integers:
    """The group's moves, with those of each set in order of the loss that the larger set leaves.

    That order is the same whatever was found, so a plan whose order is free reads as one list.
    """
    left = np.empty(group.grids[-1].moves.stop)
    for each in group.extensions:
        left[each.moves] = lattice.set_losses[each.larger]
    left, order = np.round(left / (lattice.problem.loss_now or 1), 12), np.arange(len(left))
    for _, moves, options in group.grids:
        ranks = left[moves].reshape(options, -1).argsort(axis=0, kind="stable")
        order[moves] = np.take_along_axis(order[moves].reshape(options, -1), ranks, 0).ravel()
    return order


def stops_in(lattice: Lattice, states: Integers) -> list[Step]:
    """The step that stops in each of some possible states."""
    whole = lattice.outlook
    figures = (each[states] for each in (whole.chance, whole.answer, whole.variance, whole.risk))
    chance, answer, variance, risk = figures
    likeliest = None if whole.likeliest is None else whole.likeliest[states]
    outlook = Preposterior(chance, answer, variance, risk, likeliest)
    return stops(outlook, lattice.is_confident[states], lattice.problem.scale)


def best_tree(lattice: Lattice, rate: float, progress: Progress = quietly) -> Step:
    """The optimal plan on `lattice`."""
    return _grow(lattice, best_moves(lattice, rate, progress), np.array([lattice.size - 1]))[0]


def _grow(lattice: Lattice, chosen: Integers, states: Integers) -> list[Step]:
    """The trees that make the `chosen` moves from `states`."""
    steps, chance = stops_in(lattice, states), lattice.outlook.chance
    if not len(going := (chosen[states] != STOP).nonzero()[0]):
        return steps
    origins = states[going]
    sought = lattice.moves.clue[moves := chosen[origins]]
    which, findings, reached = lattice.successors(origins, moves)
    pairs = zip(sought[which].tolist(), findings.tolist(), strict=True)
    found = [lattice.reports[clue][finding] for clue, finding in pairs]
    shares: Floats = chance[reached] / chance[origins[which]]
    branches = list(map(Branch, found, shares.tolist(), _grow(lattice, chosen, reached)))
    spans = pairwise(which.searchsorted(np.arange(len(going) + 1)).tolist())
    for at, clue, cost, (start, stop) in zip(
        going.tolist(), sought.tolist(), lattice.cost_of(moves).tolist(), spans, strict=True
    ):
        steps[at] = steps[at].looking(lattice.problem.clues[clue], cost, branches[start:stop])
    return steps
