"""Running the chains until they have converged, or until it is plain that they will not."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.draws import MAX_SHARES
from dsep.design.fitting.convergence import MAX_RHAT, Convergence, NotConverged, diagnose, slowest
from dsep.design.fitting.sampler import Sampler
from dsep.errors import LimitError
from dsep.progress import Progress
from dsep.wording import number

MAX_WORK = 2e10
"""The work after which a fit gives up, at an effort of 1: some minutes. See `Sampler.work`."""

DRAWS_PER_EFFECTIVE = 8
"""Chains are thinned to at most this many draws for each effective draw that is asked for."""

Watch = Callable[[Floats], Convergence]
"""Judges something more than the shares, from draws that are [chain, draw, share]."""


@dataclass(frozen=True, eq=False)
class Run:
    """`draws` is [chain, draw, share], kept from `sweeps` sweeps of each chain, warm-up included."""

    draws: Floats
    sweeps: int
    convergence: Convergence


def run(
    sampler: Sampler,
    *,
    ess: int,
    effort: float,
    others: int,
    watch: Watch | None,
    progress: Progress,
) -> Run:
    """Sample ever longer, always dropping the first fifth. Each draw needs room for `others` more."""
    chains, width = sampler.chains, len(sampler.shares)
    room = min(DRAWS_PER_EFFECTIVE * ess, MAX_SHARES // (width + others))
    if room < 1.5 * ess:
        raise LimitError(
            f"Enough draws of {width + others:,} shares would not fit in memory. Rule out types "
            "with signs or keep, or use strengths, at the nodes that have the most parents."
        )
    kept = np.empty((chains, max(room // chains, 64), width))
    times: list[int] = []  # the sweep at which each draw in `kept` was made
    sweeps, most = 0, int(effort * MAX_WORK / sampler.work)
    goal = max(int(1.25 * min(4 * ess, room) / chains), 160)
    while True:
        warm_up = goal // 5
        stride = 2 ** int(np.ceil(np.log2(max((goal - warm_up) / kept.shape[1], 1))))
        staying = [at for at, time in enumerate(times) if time > warm_up and time % stride == 0]
        for place, at in enumerate(staying):
            kept[:, place] = kept[:, at]
        times = [times[at] for at in staying]
        while sweeps < goal:
            sampler.sweep()
            sweeps += 1
            if sweeps == 24:
                sampler.adapt(sampler.shares.T[None], goal)
            if sweeps > warm_up and sweeps % stride == 0 and len(times) < kept.shape[1]:
                kept[:, len(times)] = sampler.shares.T
                times.append(sweeps)
            if sweeps % 16 == 0:
                progress(sweeps, goal)
        draws = kept[:, : len(times)]
        found = _convergence(sampler, draws)
        if watch and found.shortfall(ess) < 1:
            found &= watch(draws)
        if (shortfall := found.shortfall(ess)) < 1:
            return Run(draws, sweeps, found)
        if sweeps >= most or (sweeps > most / 8 and sweeps * shortfall > 10 * most):
            raise _failure(found, ess, sweeps)
        goal = min(int(sweeps * np.clip(1.1 * shortfall, 1.3, 3)), most)
        sampler.adapt(draws[:, len(times) // 2 :], goal - sweeps)


def _convergence(sampler: Sampler, draws: Floats) -> Convergence:
    """Of the slowest shares, and of the slowest cells, which the data pin down more finely."""
    space = sampler.space
    cells = np.stack([(space.to_cells @ space.joint(chain.T)).T for chain in draws])
    suspects = [values[..., slowest(values)] for values in (draws, cells)]
    return diagnose(np.concatenate(suspects, axis=-1))


def _failure(found: Convergence, ess: int, sweeps: int) -> NotConverged:
    return NotConverged(
        f"The fit did not converge, so there is no answer. After {sweeps:,} sweeps R-hat is "
        f"{found.rhat:.3f} (it must be under {MAX_RHAT}) and the effective sample size is "
        f"{number(found.ess)} (it must reach {ess:,}). This happens where very many cases say "
        "little about a node that is latent or seldom observed, or where prior weights are tiny. "
        "Add signs, leave that node out or raise the prior weight; or allow more work with "
        "dsep fit --effort 10, or effort=10 in Python."
    )
