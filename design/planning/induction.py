"""Backward induction: in each evidence state, stop or make the move whose future is best."""

from itertools import pairwise

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.planning.lattice import Lattice
from dsep.design.planning.steps import Branch, Step
from dsep.design.value.losses import NEGLIGIBLE
from dsep.design.value.sets import SLACK
from dsep.progress import Progress, quietly

STOP = -1

TIE_BREAKING_COST = 1e-10
"""In breaking ties, a free clue costs this share of the dearest: none is sought idly."""


def best_moves(lattice: Lattice, rate: float, progress: Progress = quietly) -> Integers:
    """Each state's best move, or `STOP`, where a unit of cost is worth `rate` of the loss.

    Of moves that are as good, the one that costs least in expectation wins, and then the first.
    """
    outlook, least_cost = (
        lattice.outlook,
        TIE_BREAKING_COST * (lattice.problem.costs.max(initial=0) or 1),
    )
    is_free = np.array([not lattice.problem.case.clues[c].cost for c in lattice.problem.clues])
    # How the best plan from each state ends, times the state's chance:
    # [loss with all costs charged, or those costs alone; state].
    future = np.empty((2, lattice.size))
    chosen = np.full(lattice.size, STOP, dtype=np.int32)
    for block in lattice.blocks:
        progress(block.states.start, lattice.size)
        chance, risk = block.of(outlook.chance), block.of(outlook.risk)
        loss, cost = block.of(future)
        loss[:] = risk + rate * block.costs[:, None] * chance if rate else risk
        cost[:] = (block.costs + least_cost * is_free[block.members].sum(axis=1))[:, None] * chance
        if not block.choices:
            continue
        after = np.empty((2, block.choices[-1].moves.stop, chance.shape[1]))
        for link in block.links:
            after[:, link.moves] = link.larger.summed(link.larger.of(future), link.place)
        margin = NEGLIGIBLE / 8 * (loss + lattice.problem.loss_now * chance)
        choice = chosen[block.states].reshape(chance.shape)
        for sets, moves, turns in block.choices:
            losses, spendings = after[:, moves].reshape(2, turns, -1, chance.shape[1])
            least = losses.min(axis=0)
            np.putmask(spendings, losses > (tied := least + margin[sets]), np.inf)
            cheapest = spendings.min(axis=0)
            # Counting back from the last move, the first of those as good has the highest count.
            back = np.arange(moves.stop - moves.start, 0, -1, dtype=np.int32).reshape(turns, -1, 1)
            count = (back * (spendings <= cheapest * (1 + SLACK))).max(axis=0)
            going = loss[sets] > tied
            choice[sets] = np.where(going, block.first_move + moves.stop - count, STOP)
            cost[sets] = np.where(going, cheapest, cost[sets])
            loss[sets] = np.minimum(loss[sets], least)
    return chosen


def standing(lattice: Lattice, states: Integers) -> Floats:
    """The figures of the `Step` that stops in each of some possible states, as [figure, state]."""
    outlook = lattice.outlook
    chance = outlook.chance[states]
    variance, loss = outlook.variance[states] / chance, outlook.risk[states] / chance
    return np.array([outlook.answer[states], variance, variance, loss, np.zeros(len(states))])


def best_tree(lattice: Lattice, rate: float, progress: Progress = quietly) -> Step:
    """The optimal plan on `lattice`."""
    (tree,), _ = _grow(lattice, best_moves(lattice, rate, progress), np.array([lattice.size - 1]))
    return tree


def _grow(lattice: Lattice, chosen: Integers, states: Integers) -> tuple[list[Step], Floats]:
    """The trees that make the `chosen` moves from `states`, and their three expected figures."""
    figures, problem, chance = standing(lattice, states), lattice.problem, lattice.outlook.chance
    clues: list[str | None] = [None] * len(states)
    forks: list[tuple[Branch, ...]] = [()] * len(states)
    if len(going := (chosen[states] != STOP).nonzero()[0]):
        origins = states[going]
        sought = lattice.moves.clue[moves := chosen[origins]]
        which, findings, reached = lattice.successors(origins, moves)
        steps, expected = _grow(lattice, chosen, reached)
        shares = chance[reached] / chance[origins[which]]
        starts = which.searchsorted(np.arange(len(going)))
        figures[2:, going] = np.add.reduceat(expected * shares, starts, axis=1)
        figures[4, going] += lattice.cost_of(moves)
        pairs = zip(sought[which].tolist(), findings.tolist(), strict=True)
        found = [lattice.reports[clue][finding] for clue, finding in pairs]
        branches = tuple(map(Branch, found, shares.tolist(), steps))
        spans = pairwise([*starts.tolist(), len(branches)])
        for at, clue, (start, stop) in zip(going.tolist(), sought.tolist(), spans, strict=True):
            clues[at], forks[at] = problem.clues[clue], branches[start:stop]
    return list(map(Step, *figures.tolist(), clues, forks)), figures[2:]
