"""Dirichlets as independent Gamma weights, each over the total. See docs/methods.md."""

from collections.abc import Callable

import numpy as np
from scipy.special import wrightomega

from dsep.design.arrays import Floats, Integers
from dsep.design.likelihood.matrices import quickest
from dsep.design.likelihood.parts import Likelihood

Backward = Callable[[Floats], Floats]
"""From the gradient by each of the likelihood's sums, that by some coordinates, with the prior."""

SQUEEZE = 0.3

FAINTEST = -300.0
"""The log of the least weight."""


class Gammas:
    """The weights of some `shares` of a likelihood, each with one coordinate z.

    The log of a weight is z - c exp(-z). Under a light prior, logs have a very long tail of values
    that all amount to no share at all. The second term draws that tail in to a few units of z.
    """

    def __init__(self, likelihood: Likelihood, shares: Integers) -> None:
        self.shares = shares
        self._alpha = likelihood.shares.alpha[shares, None]
        self._unit = np.maximum(self._alpha, 1)  # of the weights, so that z stays near 0
        self._squeeze = SQUEEZE / self._unit
        self.spread = self._unit**-0.5
        to_sums = likelihood.to_sums[:, shares].multiply(self._unit.T)
        self._to_sums, self._from_sums = quickest(to_sums), quickest(to_sums.T)

    def start(self, chains: int, rng: np.random.Generator) -> Floats:
        """[coordinate, chain], about as far apart as the prior would put them."""
        centre = np.log(self._alpha / self._unit).clip(-2)
        return np.asarray(centre + self.spread * rng.uniform(-1, 1, (len(centre), chains)))

    def weights(self, z: Floats) -> Floats:
        """[share, chain]."""
        return np.asarray(self._unit * np.exp(np.maximum(z - self._squeeze * np.exp(-z), FAINTEST)))

    def coordinates(self, weights: Floats) -> Floats:
        """The inverse of `weights`."""
        logs = np.log(weights / self._unit)
        return np.asarray(logs + wrightomega(np.log(self._squeeze) - logs))

    def log_prior(self, z: Floats) -> Floats:
        """[chain]: the Gamma densities of the logs, times the slope of each log in z."""
        shift = self._squeeze * np.exp(-z)
        logs = z - shift
        densities = self._alpha * logs - self._unit * np.expm1(logs) + np.log1p(shift)
        return np.asarray(densities.sum(axis=0))

    def sums(self, z: Floats) -> tuple[Floats, Backward]:
        """What these weights add to each of the likelihood's sums, and the way back."""
        shift = self._squeeze / np.exp(z)
        weights = np.exp(np.maximum(z - shift, FAINTEST))

        def backward(by_sums: Floats) -> Floats:
            by_logs = (self._from_sums @ by_sums - self._unit) * weights + self._alpha
            slope = 1 + shift
            return np.asarray(by_logs * slope - shift / slope)

        return self._to_sums @ weights, backward
