"""Running the chains until they have converged, or until it is plain that they will not."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.fitting.atoms import MANY_TYPES
from dsep.design.fitting.convergence import MAX_RHAT, Convergence, NotConverged, diagnose, slowest
from dsep.design.fitting.sampler import Sampler
from dsep.design.inference.draws import MAX_SHARES
from dsep.errors import LimitError
from dsep.progress import Progress
from dsep.wording import number

MAX_WORK = 3e11
"""The work after which a fit gives up, at an effort of 1: about five minutes."""

FEWEST_SWEEPS = 160

PILOT = FEWEST_SWEEPS // 6
"""After this many sweeps, the chains show which types matter and how widely the shares range."""

SLOW = 60
"""Chains that need more sweeps than this for an effective draw get trajectories at any cost."""

STUCK = 450
"""Chains that still need more sweeps than this may be on different peaks, and get tempering."""

DRAWS_PER_EFFECTIVE = 8
"""Chains are thinned to at most this many draws for each effective draw that is asked for."""

Watch = Callable[[Floats], Convergence]
"""Judges something more than the shares, from draws that are [chain, draw, share]."""


def run(
    sampler: Sampler,
    *,
    ess: int,
    effort: float,
    others: int,
    watch: Watch | None,
    progress: Progress,
) -> tuple[Floats, Convergence]:
    """Sample ever longer, until the draws, [chain, draw, share], have converged.

    Each draw needs room in memory for `others` more numbers.
    """
    record = _Record(sampler, ess, others)
    allowed = effort * MAX_WORK
    left, goal = allowed, max(int(2.5 * ess / sampler.chains), FEWEST_SWEEPS)
    while True:
        before = sampler.sweeps
        draws, found, goal = record.extend(goal, progress), record.convergence(), sampler.sweeps
        left -= (goal - before) * sampler.work
        if watch and found.shortfall(ess) < 1:
            found &= watch(draws)
        if (shortfall := found.shortfall(ess)) < 1:
            return record.packed(), found
        is_hopeless = left < 0.8 * allowed and goal * shortfall * sampler.work > 10 * allowed
        if left < 0.01 * allowed or is_hopeless:
            raise _failure(found, ess, goal)
        recent = draws[:, draws.shape[1] // 2 :]
        lag = (goal * 0.8) / (found.ess / sampler.chains)  # sweeps for one effective draw
        if _add_remedy(sampler, recent, lag):
            record.forget()
            goal = FEWEST_SWEEPS
        else:
            more = int(goal * np.clip(1.1 * shortfall - 1, 0.3, 2))
            sampler.adapt(recent, more)
            goal += min(more, math.ceil(left / sampler.work))


def _add_remedy(sampler: Sampler, draws: Floats, lag: float) -> bool:
    """Give slow chains the cheapest remedy that they have not had, if there is one."""
    if lag <= SLOW:
        return False
    if sampler.add_mirrors() or sampler.add_trajectories(draws, at_any_cost=True):
        return True
    return lag > STUCK and sampler.add_rungs()


class _Record:
    """The draws so far and their summaries: evenly thinned, and without the first fifth."""

    def __init__(self, sampler: Sampler, ess: int, others: int) -> None:
        width, summaries = len(sampler.shares), len(sampler.summaries())
        room = min(DRAWS_PER_EFFECTIVE * ess, MAX_SHARES // (width + summaries + others))
        if room < 1.5 * ess:
            raise LimitError(
                f"Enough draws of {width + others:,} shares would not fit in memory. Rule out "
                "types with signs or keep, or use strengths, at the nodes with the most parents."
            )
        self.sampler, self.room, self.is_tight = sampler, room // sampler.chains, room < 4 * ess
        self.shares = np.empty((sampler.chains, self.room, width))
        self.summaries = np.empty((sampler.chains, self.room, summaries))
        self.times: list[int] = []  # the sweep at which each draw was made

    def forget(self) -> None:
        """Start again from where the chains are."""
        self.sampler.sweeps, self.times = 0, []

    def extend(self, goal: int, progress: Progress) -> Floats:
        """Sweep on until there have been `goal` sweeps, and give the draws worth keeping."""
        sampler = self.sampler
        stride = 2 ** max(math.ceil(math.log2((goal - goal // 5) / self.room)), 0)
        if self.is_tight:  # half of the room would be too few draws
            goal = max(goal, 5 * (stride * self.room // 4))
        warm_up = goal // 5
        staying = [at for at, t in enumerate(self.times) if t > warm_up and t % stride == 0]
        for place, at in enumerate(staying):
            self.shares[:, place] = self.shares[:, at]
            self.summaries[:, place] = self.summaries[:, at]
        self.times = [self.times[at] for at in staying]
        pilot = []
        while sampler.sweeps < goal:
            sampler.sweep()
            if PILOT // 3 < sampler.sweeps <= PILOT:
                pilot.append(sampler.shares.T)
            if sampler.sweeps == PILOT:
                sampler.add_trajectories(np.stack(pilot, axis=1))
                sampler.plan(sampler.shares.T[None], goal)
            if sampler.sweeps > warm_up and sampler.sweeps % stride == 0:
                self.shares[:, len(self.times)] = sampler.shares.T
                self.summaries[:, len(self.times)] = sampler.summaries().T
                self.times.append(sampler.sweeps)
            progress(sampler.sweeps, goal)
        return self.shares[:, : len(self.times)]

    def convergence(self) -> Convergence:
        """Of the slowest shares and summaries. One among very many shares is mostly just 0."""
        length, places = len(self.times), self.sampler.places.values()
        few = [slice(at.min(), at.max() + 1) for at in places if at.shape[-1] <= MANY_TYPES]
        groups = [self.summaries[:, :length], *(self.shares[:, :length, each] for each in few)]
        return diagnose(slowest(groups))

    def packed(self) -> Floats:
        """The draws with no gaps between chains, moved in place since they may fill the memory."""
        chains, length = self.sampler.chains, len(self.times)
        rows = self.shares.reshape(chains * self.room, -1)
        for chain in range(chains):
            rows[chain * length : (chain + 1) * length] = self.shares[chain, :length]
        return rows[: chains * length].reshape(chains, length, -1)


def _failure(found: Convergence, ess: int, sweeps: int) -> NotConverged:
    return NotConverged(
        f"The fit did not converge, so there is no answer. After {sweeps:,} sweeps R-hat is "
        f"{found.rhat:.3f} (it must be under {MAX_RHAT}) and the effective sample size is "
        f"{number(found.ess)} (it must reach {ess:,}). This happens where very many cases say "
        "little about a node that is latent or seldom observed, where they contradict the model "
        "(try dsep check --only independence), or where prior weights are tiny. "
        "Add signs, leave that node out or raise the prior weight; or allow more work with "
        "dsep fit --effort 10, or effort=10 in Python."
    )
