"""Whether chains have converged: rank-normalised R-hat and effective sample size, by ArviZ."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.errors import DsepError

MAX_RHAT = 1.01
MIN_ESS = 1000

SUSPECTS = 4
"""How many quantities each screen passes on to the full diagnostics."""


class NotConverged(DsepError):
    """The chains did not converge within the work allowed, so there is no answer."""


@dataclass(frozen=True)
class Convergence:
    """The highest R-hat and the lowest effective sample size among some quantities."""

    rhat: float
    ess: float

    def shortfall(self, ess: float = MIN_ESS) -> float:
        """About how many times as long the chains must be. Under 1, they are long enough."""
        return max((self.rhat - 1) / (MAX_RHAT - 1), ess / self.ess)

    def __and__(self, other: Convergence) -> Convergence:
        return Convergence(max(self.rhat, other.rhat), min(self.ess, other.ess))


def diagnose(values: Floats) -> Convergence:
    """The convergence of `values`, [chain, draw, quantity]. A constant counts as converged."""
    from arviz_stats.base import array_stats

    values = values[..., _varies(values)]
    if not values.size:
        return Convergence(1, values.shape[0] * values.shape[1])
    axes = {"chain_axis": 0, "draw_axis": 1}
    with np.errstate(invalid="ignore", divide="ignore"):
        rhat, ess = array_stats.rhat(values, **axes), array_stats.ess(values, **axes)
    return Convergence(float(np.fmax.reduce(rhat, initial=1)), float(np.nanmin(ess)))


def mean_error(values: Floats) -> float:
    """The Monte Carlo standard error of the mean of `values`, [chain, draw]."""
    from arviz_stats.base import array_stats

    if not _varies(values[..., None])[0]:
        return 0.0
    return float(array_stats.mcse(values / values.std(), chain_axis=0, draw_axis=1) * values.std())


def slowest(values: Floats) -> Integers:
    """The quantities whose means over long, or short, stretches of a chain differ the most.

    Ranking every quantity would cost more than sampling it.
    """
    chains, length, count = values.shape
    varying = np.flatnonzero(_varies(values))
    variance = sum(chain.var(axis=0) for chain in values) / chains + values.mean(1).var(0)
    suspects = []
    for pieces in (2, 16):
        stretches = values[:, length % pieces :].reshape(chains, pieces, -1, count).mean(axis=2)
        ratios = stretches.var(axis=(0, 1))[varying] / np.maximum(variance[varying], 1e-300)
        suspects += varying[np.argsort(-ratios)[:SUSPECTS]].tolist()
    return np.unique(np.array(suspects, dtype=int))


def _varies(values: Floats) -> Integers:
    """Whether each quantity differs between draws by more than rounding would make it."""
    low, high = values.min(axis=(0, 1)), values.max(axis=(0, 1))
    return np.asarray(high - low > 1e-12 * np.maximum(1, np.abs(high)))
