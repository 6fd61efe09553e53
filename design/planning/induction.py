"""Backward induction: in each evidence state, stop or make the move whose future is best."""

import numpy as np

from dsep.design.arrays import Integers
from dsep.design.planning.lattice import Lattice
from dsep.design.planning.steps import Branch, Step
from dsep.design.ranking.scores import NEGLIGIBLE
from dsep.design.ranking.sets import SLACK
from dsep.progress import Progress, quietly

STOP = -1

BOTHER = 1e-10
"""In breaking ties, a free clue costs this share of the cheapest other: none is sought idly."""


def best_moves(lattice: Lattice, rate: float, progress: Progress = quietly) -> Integers:
    """Each state's best move, or `STOP`, where a unit of cost is worth `rate` of the loss.

    Of moves that are as good, the one that costs least in expectation wins, and then the first.
    """
    costs, stakes = lattice.problem.costs, lattice.stakes
    costs = np.maximum(costs, BOTHER * costs[costs > 0].min(initial=1))
    charges = np.array([rate * lattice.problem.costs, costs])[:, lattice.moves.clue, None]
    # What following the best plan from each state comes to, times the state's chance:
    # [loss with its costs charged, or cost alone; state].
    future = np.zeros((2, lattice.size))
    future[0] = stakes.risk
    chosen = np.full(lattice.size, STOP, dtype=np.int32)
    for block in lattice.blocks:
        progress(block.states.start, lattice.size)
        if not block.larger:
            continue
        parts = [larger.summed(larger.of(future), place) for larger, place in block.larger]
        after = np.concatenate(parts, axis=1)  # [2, move, findings]
        del parts
        chance, best = block.of(stakes.chance), block.of(future)
        choice = chosen[block.states].reshape(chance.shape)
        margin = NEGLIGIBLE / 8 * (block.of(stakes.risk) + lattice.problem.loss_now * chance)
        for sets, moves in block.rounds:
            numbers = block.first_move + moves
            option, held = after.take(moves, axis=1), best[:, sets]
            option += charges.take(numbers, axis=1) * chance[sets]
            gain, tie = held[0] - option[0], margin[sets]
            wins = (gain > tie) | ((gain >= -tie) & (option[1] < held[1] * (1 - SLACK)))
            best[:, sets] = np.where(wins, option, held)
            choice[sets] = np.where(wins, numbers[:, None], choice[sets])
    return chosen


def stops(lattice: Lattice, states: Integers) -> list[Step]:
    """The step of stopping in each of some possible states."""
    stakes = lattice.stakes
    chance = stakes.chance[states]
    variance, loss = (stakes.spread[states] / chance).tolist(), stakes.risk[states] / chance
    return list(map(Step, stakes.answer[states].tolist(), variance, variance, loss.tolist()))


def grow(lattice: Lattice, chosen: Integers, states: Integers | None = None) -> list[Step]:
    """The trees that make the `chosen` moves from each of `states`; by default, from the start."""
    states = np.array([lattice.size - 1]) if states is None else states
    steps = stops(lattice, states)
    if not len(going := (chosen[states] != STOP).nonzero()[0]):
        return steps
    origins, problem, chance = states[going], lattice.problem, lattice.stakes.chance
    which, findings, reached = lattice.successors(origins, chosen[origins])
    clues = lattice.moves.clue[chosen[origins]]
    pairs = zip(clues[which].tolist(), findings.tolist(), strict=True)
    found = [lattice.reports[clue][finding] for clue, finding in pairs]
    shares = (chance[reached] / chance[origins[which]]).tolist()
    branches = list(map(Branch, found, shares, grow(lattice, chosen, reached)))
    ends, costs = np.bincount(which).cumsum().tolist(), problem.costs.tolist()
    for at, clue, start, stop in zip(
        going.tolist(), clues.tolist(), [0, *ends], ends, strict=False
    ):
        steps[at] = steps[at].looking(problem.clues[clue], costs[clue], branches[start:stop])
    return steps


def best_tree(lattice: Lattice, rate: float, progress: Progress = quietly) -> Step:
    """The optimal plan on `lattice`."""
    return grow(lattice, best_moves(lattice, rate, progress))[0]
