"""Parallel tempering: a way between peaks of the posterior, through fits to ever fewer cases.

Peaks arise where a node's types can be paired off in several ways that explain the data alike, as
under a confound, or where data with gaps contradict the model. With few cases they merge. Each
*rung* samples the posterior of a part of the cases, and trades states with its neighbours.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from dsep.design.data.cases import Cases

if TYPE_CHECKING:
    from dsep.design.fitting.sampler import Sampler

FEWEST_CASES = 16
MAX_RUNGS = 24
PILOT = 24

TOLL = 1.5
"""What a trade should cost in log-likelihood, on average. Two in five are then accepted."""


def rungs_below(top: Sampler) -> list[Sampler]:
    """Samplers of ever fewer of `top`'s cases; none, if it would take too many."""
    rungs = [top]
    while (total := rungs[-1].cases.total) > FEWEST_CASES:
        # Between r times as many cases, a trade costs (r + 1/r - 2) times the variance.
        half = 1 + TOLL / max(_settled_variance(rungs[-1]), 0.5) / 2
        ratio = half + math.sqrt(half**2 - 1)
        if len(rungs) + math.log(total / FEWEST_CASES, ratio) > MAX_RUNGS:
            return []
        rungs.append(rungs[-1].on(_thinned(top.cases, int(total / ratio))))
    return rungs[1:]


def trade(rungs: Sequence[Sampler], turn: int, rng: np.random.Generator) -> None:
    """Offer to exchange neighbours' states. Pairs alternate, so that a state keeps its way."""
    for one, other in zip(rungs[turn % 2 :: 2], rungs[turn % 2 + 1 :: 2], strict=False):
        both = np.hstack([one.shares, other.shares])
        leaving, coming = np.split(one.likelihood.log(both) - other.likelihood.log(both), 2)
        is_taken = coming - leaving + rng.standard_exponential(one.chains) > 0
        one.shares, other.shares = (
            np.where(is_taken, other.shares, one.shares),
            np.where(is_taken, one.shares, other.shares),
        )


def _settled_variance(sampler: Sampler) -> float:
    """Sweep a little, and give the variance of the log-likelihood within a chain."""
    logs = []
    for _ in range(2 * PILOT):
        sampler.sweep()
        logs.append(sampler.likelihood.log(sampler.shares))
    sampler.plan(sampler.shares.T[None], 1000)
    return float(np.median(np.var(logs[PILOT:], axis=0)))


def _thinned(cases: Cases, total: int) -> Cases:
    """About `total` of the cases, in proportions as nearly the same as whole numbers allow."""
    ends = np.rint(np.cumsum(cases.counts) * (total / cases.total)).astype(np.int64)
    return Cases.of(cases.nodes, cases.patterns, np.diff(ends, prepend=0))
