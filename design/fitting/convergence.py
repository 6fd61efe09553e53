"""Whether chains have converged: rank-normalised R-hat and effective sample size.

They are those of Vehtari et al. (2021), and are tested against ArviZ. See docs/methods.md.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Flags, Floats
from dsep.errors import DsepError
from dsep.progress import Progress, quietly
from dsep.wording import advice, number, option

MAX_RHAT = 1.01
MIN_ESS = 1000

SUSPECTS = 4
"""How many quantities each screen passes on to the full diagnostics."""


class NotConverged(DsepError):
    """The chains did not converge within the work allowed, so there is no answer."""


@dataclass(frozen=True)
class Aim:
    """Draws worth `ess`, and at least `thin` iterations apart, in `effort` times the usual work."""

    ess: float
    effort: float
    thin: int = 1
    progress: Progress = quietly


@dataclass(frozen=True)
class Convergence:
    """The highest R-hat and the lowest effective sample size among some quantities."""

    rhat: float
    ess: float

    def shortfall(self, ess: float = MIN_ESS) -> float:
        """About how many times as long the chains must be. Under 1, they are long enough.

        Where a rough answer with fewer than the usual effective draws will do, so will its R-hat.
        """
        # The margin keeps an R-hat that passes from being printed as 1.010.
        excess = 0.94 * (MAX_RHAT - 1) * max(MIN_ESS / ess, 1)
        return max((self.rhat - 1) / excess, ess / self.ess)

    def __and__(self, other: Convergence) -> Convergence:
        return Convergence(max(self.rhat, other.rhat), min(self.ess, other.ess))


def diagnose(values: Floats) -> Convergence:
    """The convergence of `values`, [quantity, chain, draw]. A constant counts as converged."""
    found, half = Convergence(1, math.inf), values.shape[2] // 2
    for chains in values[_varies(values.reshape(len(values), -1))]:
        halves = np.concatenate([chains[:, :half], chains[:, -half:]])
        bulk, tails = _normal_scores(halves), _normal_scores(abs(halves - np.median(halves)))
        found &= Convergence(max(_rhat(bulk), _rhat(tails)), _effective_draws(bulk))
    return found if found.ess < math.inf else Convergence(1, values[0].size)


def slowest(groups: Sequence[Floats], chains: int) -> Floats:
    """The quantities whose means over long, or short, stretches of a chain differ the most.

    Each group is [quantity, draw], and the result [quantity, chain, draw]. To rank the draws of
    every quantity, as the full diagnostics do, would cost more than to sample them.
    """
    rows = [row for values in groups for row in values]
    scores = np.concatenate([_unevenness(values, chains) for values in groups], axis=1)
    suspects = np.unique(np.argsort(-scores, axis=1)[:, :SUSPECTS])
    return np.array([rows[at].reshape(chains, -1) for at in suspects])


def _unevenness(values: Floats, chains: int) -> Floats:
    """[halves or sixteenths, quantity]: the part of the variance that lies between stretches."""
    by_chain = values.reshape(len(values), chains, -1)
    length = by_chain.shape[2] // 16
    stretches = by_chain[..., : 16 * length].reshape(len(values), -1, length).mean(axis=2)
    halves = stretches.reshape(len(values), -1, 8).mean(axis=2)
    between = np.array([halves.var(axis=1), stretches.var(axis=1)])
    return np.asarray(_varies(values) * between / np.maximum(values.var(axis=1), 1e-300))


def _varies(values: Floats) -> Flags:
    """Whether each row differs between draws by more than rounding would make it."""
    low, high = values.min(axis=1), values.max(axis=1)
    return np.asarray(high - low > 1e-12 * np.maximum(1, np.abs(high)))


def _normal_scores(values: Floats) -> Floats:
    """Each value's rank, as a quantile of the normal distribution. Ties share their mean rank."""
    from scipy.special import ndtri

    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = counts.cumsum() - (counts - 1) / 2
    return np.asarray(ndtri((ranks - 3 / 8) / (values.size + 1 / 4))[which].reshape(values.shape))


def _rhat(chains: Floats) -> float:
    within, length = chains.var(axis=1, ddof=1).mean(), chains.shape[1]
    return math.sqrt(1 - 1 / length + chains.mean(axis=1).var(ddof=1) / max(within, 1e-300))


def _effective_draws(chains: Floats) -> float:
    """By Geyer's initial monotone sequence of autocorrelations, summed in pairs."""
    length, means = chains.shape[1], chains.mean(axis=1)
    spectrum = (abs(np.fft.rfft(chains - means[:, None], 2 * length)) ** 2).mean(axis=0)
    covariances = np.fft.irfft(spectrum)[: length - length % 2] / length
    within, total = covariances[0] * length / (length - 1), covariances[0] + means.var(ddof=1)
    correlations = np.append(1, 1 - (within - covariances[1:]) / total)
    pairs = np.minimum.accumulate(correlations.reshape(-1, 2).sum(axis=1)).clip(0)
    return float(chains.size / max(2 * pairs.sum() - 1, 1 / math.log10(chains.size)))


def not_converged(found: Convergence | None, ess: float) -> NotConverged:
    """The refusal to answer, with how far the chains came if they were ever judged."""
    reached = found and (
        f" R-hat is {found.rhat:.3f} (it must be under {MAX_RHAT}) and the effective sample size "
        f"is {number(found.ess)} (it must reach {number(ess)})."
    )
    check = advice(command=" (try dsep check --only independence)", python="")
    return NotConverged(
        f"The fit did not converge in the work allowed, so there is no answer.{reached or ''} This "
        "happens where very many cases say little about a node that is latent or seldom observed, "
        f"where they contradict the model{check}, or where prior weights are tiny. Add signs, "
        f"leave that node out or raise the weight; or allow more work with {option('effort', 10)}."
    )
