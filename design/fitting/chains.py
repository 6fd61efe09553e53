"""Running the chains until they have converged, or until it is plain that they will not."""

from __future__ import annotations

import math

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.fitting.convergence import Aim, Convergence, diagnose, not_converged, slowest
from dsep.design.fitting.density import Density, State
from dsep.design.fitting.sampler import Sampler

MAX_SAMPLING_WORK = 5e10
"""The work after which a part gives up, at an effort of 1: about five minutes."""

SLOW = 40
"""Chains that need more iterations than this for an effective draw do not mix."""

MANY_TYPES = 1000
"""Among more types than this, any one share is nearly always 0, and says nothing of convergence."""


def run(sampler: Sampler, length: int, aim: Aim) -> tuple[dict[str, Floats], Convergence]:
    """Sample ever longer, until `length` draws of each chain have converged."""
    density, allowed = sampler.density, aim.effort * MAX_SAMPLING_WORK
    kept: list[State] = []
    done, goal, found = 0, length * aim.thin, None
    while True:
        if found is None or found.shortfall(aim.ess) > 2:
            sampler.warm_up()
        kept, times = _respaced(kept, done, goal, length)
        before = sampler.work
        for iteration in range(done + 1, goal + 1):
            sampler.advance()
            if iteration in times:
                kept.append(sampler.draw)
            if sampler.work > allowed:
                raise not_converged(found, aim.ess)
            aim.progress(iteration, goal)
        draws = _stacked(kept)
        found = diagnose(slowest(_summaries(density, draws), sampler.chains))
        if (shortfall := found.shortfall(aim.ess)) < 1:
            return density.shares(draws, density.likelihood.shares.places), found

        needed = (sampler.work - before) / (goal - done) * goal * shortfall
        if goal * sampler.chains / found.ess > SLOW and sampler.escalate():
            kept, done, goal = [], 0, length * aim.thin
        elif sampler.work > allowed / 5 and needed > 10 * allowed:
            raise not_converged(found, aim.ess)
        else:
            done, goal = goal, math.ceil(goal * np.clip(1.15 * shortfall, 1.3, 3))


def _respaced(kept: list[State], done: int, goal: int, length: int) -> tuple[list[State], set[int]]:
    """The draws to go on with, and the iterations at which to take the rest.

    They are spread evenly up to the `goal`. Chains that have fallen short lose their first fifth.
    """
    times = np.linspace(goal // 5 if done else 0, goal, length + 1, dtype=int)[1:]
    late = kept[len(kept) * (goal - done) // (4 * done or 1) :]
    places = np.linspace(0, len(late) - 1, np.count_nonzero(times <= done), dtype=int)
    return [late[at] for at in places], set(times.tolist())


def _stacked(states: list[State]) -> State:
    """The states as the columns of one, chain after chain."""
    arrays = zip(*((state.position, *state.types) for state in states), strict=True)
    position, *types = (np.stack(each, axis=-1).reshape(len(each[0]), -1) for each in arrays)
    return State(position, tuple(types))


def _summaries(density: Density, draws: State) -> list[Floats]:
    """Groups of [quantity, draw]: each cell's chance, the shares, and how uneven any atoms are."""
    likelihood = density.likelihood
    few = [name for name, at in likelihood.shares.places.items() if at.shape[-1] <= MANY_TYPES]
    groups = [each.reshape(len(each), -1).T for each in density.shares(draws, few).values()]
    groups.append(np.exp(likelihood.log_chances(np.log(density.sums(draws)[0]))))
    for atoms, span in zip(density.atoms, density.spans, strict=True):
        if atoms.name not in few:
            squares = (atoms.weights(draws.position[span]) ** 2).sum(axis=0)
            groups.append(squares.reshape(-1, draws.position.shape[1]))
    return groups
