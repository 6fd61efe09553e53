"""Whether chains have converged: rank-normalised R-hat and effective sample size, by ArviZ."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Flags, Floats
from dsep.errors import DsepError

MAX_RHAT = 1.01
MIN_ESS = 1000

SUSPECTS = 6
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
        # The margin keeps an R-hat that passes from being printed as 1.010.
        return max((self.rhat - 1) / (0.94 * (MAX_RHAT - 1)), ess / self.ess)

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


def slowest(groups: Sequence[Floats]) -> Floats:
    """The quantities whose means over long, or short, stretches of a chain differ the most.

    Each group, and the result, is [chain, draw, quantity]. To rank the draws of every quantity,
    as the full diagnostics do, would cost more than to sample them.
    """
    scores = np.concatenate([_unevenness(values) for values in groups], axis=1)
    starts = np.cumsum([0, *(values.shape[2] for values in groups)])
    suspects = np.unique(np.argsort(-scores, axis=1)[:, :SUSPECTS])
    homes = np.searchsorted(starts, suspects, side="right") - 1
    return np.dstack(
        [groups[g][..., at - starts[g]] for g, at in zip(homes, suspects, strict=True)]
    )


def _unevenness(values: Floats) -> Floats:
    """[halves or sixteenths, quantity]: the part of the variance that lies between stretches."""
    chains, length, count = values.shape
    variance = sum(chain.var(axis=0) for chain in values) / chains + values.mean(1).var(0)
    between = [
        values[:, length % pieces :].reshape(chains, pieces, -1, count).mean(2).var(axis=(0, 1))
        for pieces in (2, 16)
    ]
    return np.asarray(np.where(_varies(values), between / np.maximum(variance, 1e-300), 0))


def _varies(values: Floats) -> Flags:
    """Whether each quantity differs between draws by more than rounding would make it."""
    low, high = values.min(axis=(0, 1)), values.max(axis=(0, 1))
    return np.asarray(high - low > 1e-12 * np.maximum(1, np.abs(high)))
