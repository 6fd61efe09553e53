"""Running the chains until they have converged, or until it is plain that they will not."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Floats
from dsep.design.fitting.convergence import (
    MIN_ESS,
    Aim,
    Convergence,
    diagnose,
    not_converged,
    slowest,
)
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
    names = density.likelihood.shares.places
    kept: list[State] = []
    done, goal, found = 0, length * aim.thin, None
    while True:
        if found is None or found.shortfall(aim.ess) > 2:
            sampler.warm_up(is_rough=aim.ess < MIN_ESS and found is None)
        kept, times = _respaced(kept, done, goal, length)
        before = sampler.work
        for iteration in range(done + 1, goal + 1):
            sampler.advance()
            if iteration in times:
                kept.append(sampler.draw)
            if sampler.work > allowed:
                raise not_converged(found, aim.ess)
            aim.progress(iteration, goal)
        summaries = _over(kept, partial(_summaries, density))
        found = diagnose(slowest([each.T for each in summaries], sampler.chains))
        if (shortfall := found.shortfall(aim.ess)) < 1:
            shares = _over(kept, lambda draws: list(density.shares(draws, names).values()))
            return dict(zip(names, shares, strict=True)), found

        needed = (sampler.work - before) / (goal - done) * goal * shortfall
        if goal * sampler.chains / found.ess > SLOW and sampler.escalate():
            kept, done, goal = [], 0, length * aim.thin
        elif sampler.work > allowed / 5 and needed > 10 * allowed:
            raise not_converged(found, aim.ess)
        else:
            done, goal = goal, math.ceil(goal * np.clip(1.15 * shortfall, 1.3, 2))


def _respaced(kept: list[State], done: int, goal: int, length: int) -> tuple[list[State], set[int]]:
    """The draws to go on with, and the iterations at which to take the rest.

    They are spread evenly up to the `goal`. Chains that have fallen short lose their first fifth.
    """
    times = np.linspace(goal // 5 if done else 0, goal, length + 1, dtype=int)[1:]
    late = kept[len(kept) * (goal - done) // (4 * done or 1) :]
    places = np.linspace(0, len(late) - 1, np.count_nonzero(times <= done), dtype=int)
    return [late[at] for at in places], set(times.tolist())


def _over(kept: list[State], function: Callable[[State], list[Floats]]) -> list[Floats]:
    """Some arrays that are [draw, ...], chain after chain, computed a batch of draws at a time."""
    chains, size = kept[0].position.shape[1], max(BATCH_CELLS // kept[0].position.size, 1)
    if size >= len(kept):
        return function(_stacked(kept))
    wholes = [np.empty((chains, len(kept), *each.shape[1:])) for each in function(kept[0])]
    for start in range(0, len(kept), size):
        for whole, part in zip(wholes, function(_stacked(kept[start : start + size])), strict=True):
            whole[:, start : start + size] = part.reshape(chains, -1, *part.shape[1:])
    return [whole.reshape(-1, *whole.shape[2:]) for whole in wholes]


def _stacked(states: list[State]) -> State:
    """The states as the columns of one, chain after chain."""
    arrays = zip(*((state.position, *state.types) for state in states), strict=True)
    position, *types = (np.stack(each, axis=-1).reshape(len(each[0]), -1) for each in arrays)
    return State(position, tuple(types))


def _summaries(density: Density, draws: State) -> list[Floats]:
    """Groups of [draw, quantity]: each cell's chance, the shares, and how uneven any atoms are."""
    likelihood = density.likelihood
    few = [name for name, at in likelihood.shares.places.items() if at.shape[-1] <= MANY_TYPES]
    groups = [each.reshape(len(each), -1) for each in density.shares(draws, few).values()]
    groups.append(np.exp(likelihood.log_chances(np.log(density.sums(draws)[0]))).T)
    for atoms, span in zip(density.atoms, density.spans, strict=True):
        if atoms.name not in few:
            squares = (atoms.weights(draws.position[span]) ** 2).sum(axis=0)
            groups.append(squares.reshape(-1, draws.position.shape[1]).T)
    return groups
