"""Many Dirichlet distributions laid end to end, and drawn from in one go."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.fitting.matrices import ones_at, quickest


class Dirichlets:
    """`alpha` is [share]. `row` numbers the Dirichlet of each share, and `weight` is [row]."""

    def __init__(self, priors: Sequence[Floats]) -> None:
        self.alpha = np.concatenate([alpha.ravel() for alpha in priors])
        widths = np.concatenate([np.full(a.size // a.shape[-1], a.shape[-1]) for a in priors])
        self.row = np.repeat(np.arange(len(widths)), widths)
        self.weight = np.bincount(self.row, self.alpha)
        self._starts = widths.cumsum() - widths
        shape = len(widths), len(self.row)
        self.sums = quickest(ones_at(self.row, np.arange(len(self.row)), shape))

    def totals(self, values: Floats) -> Floats:
        """For each share, the total of `values`, [share, chain], over its Dirichlet."""
        return np.asarray((self.sums @ values)[self.row])

    def draw(self, counts: Floats, rng: np.random.Generator) -> Floats:
        """[share, chain]: shares given that so many cases have each type."""
        alpha = self.alpha[:, None] + counts
        if self.weight.min() >= 1:
            gammas = rng.standard_gamma(alpha)
        else:  # a whole row might underflow
            logs = log_gamma(alpha, rng)
            gammas = np.exp(logs - np.maximum.reduceat(logs, self._starts)[self.row])
        gammas /= self.totals(gammas)
        return gammas


def log_gamma(alpha: Floats, rng: np.random.Generator) -> Floats:
    """Logs of Gamma draws, however small: Gamma(a) is Gamma(a + 1) times U^(1/a)."""
    logs = np.log(rng.standard_gamma(alpha + 1))
    return np.asarray(logs - rng.standard_exponential(alpha.shape) / np.maximum(alpha, 1e-200))
