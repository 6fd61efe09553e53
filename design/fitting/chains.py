"""Running the chains until they have converged, or until it is plain that they will not."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.fitting.convergence import Convergence, diagnose, not_converged, slowest
from dsep.design.fitting.density import Density, State
from dsep.design.fitting.sampler import Sampler
from dsep.progress import Progress

MAX_SAMPLING_WORK = 5e10
"""The work after which a part gives up, at an effort of 1: about five minutes."""

SLOW = 40
"""Chains that need more iterations than this for an effective draw do not mix."""

MANY_TYPES = 1000
"""Among more types than this, any one share is nearly always 0, and says nothing of convergence."""


@dataclass(frozen=True)
class Goal:
    """So many `chains` of this `length`, worth `ess` draws. The draws are at least `thin` apart."""

    chains: int
    length: int
    ess: float
    effort: float
    thin: int


def run(sampler: Sampler, goal: Goal, progress: Progress) -> tuple[dict[str, Floats], Convergence]:
    """Sample ever longer, until the draws have converged. They come chain after chain."""
    density, allowed = sampler.density, goal.effort * MAX_SAMPLING_WORK
    found = None

    def check_work(needed: float) -> None:
        if needed > allowed:
            raise not_converged(found, goal.ess)

    kept: list[State] = []
    start, end, needs_tuning = 0, goal.length * goal.thin, True
    while True:
        for _ in sampler.warm_up() if needs_tuning else ():
            check_work(sampler.work)
        # Draws are spread evenly over all iterations but, once they are many, the first fifth.
        times = set(np.linspace(end // 5 if start else 0, end, goal.length + 1)[1:].astype(int))
        old = kept[max(0, len(kept) * (end - start) // (4 * start or 1)) :]
        kept = [
            old[at]
            for at in np.linspace(0, len(old) - 1, sum(t <= start for t in times), dtype=int)
        ]
        before = sampler.work
        for iteration in range(start + 1, end + 1):
            sampler.advance()
            if iteration in times:
                kept.append(sampler.draw)
            check_work(sampler.work)
            progress(iteration, end)
        draws = _stacked(kept)
        found = diagnose(slowest(_summaries(density, draws), goal.chains))
        if (shortfall := found.shortfall(goal.ess)) < 1:
            return density.shares(draws, density.likelihood.shares.places), found
        needs_tuning = shortfall > 2
        if end * goal.chains / found.ess > SLOW and sampler.escalate():
            kept, start, end = [], 0, goal.length * goal.thin
        else:
            if sampler.work > allowed / 5:  # give up early if there is no hope
                check_work((sampler.work - before) / (end - start) * end * shortfall / 10)
            start, end = end, math.ceil(end * np.clip(1.15 * shortfall, 1.3, 3))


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
