"""Hamiltonian Monte Carlo, with every chain in one array. See docs/methods.md."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from dsep.design.arrays import Floats

Function = Callable[[Floats], Floats]
"""A function of positions, which are [coordinate, chain]."""

ACCEPTANCE = 0.88

LENGTH = 3.0
"""How far a trajectory goes on average, in standard deviations of the posterior."""

MAX_CORRELATED = 64
"""With more coordinates than this, their correlations are not estimated."""


class Hamiltonian:
    """`scale` is a root of the inverse mass matrix, or a column if diagonal. `step` is [chain]."""

    def __init__(self, scale: Floats, step: Floats) -> None:
        self.scale, self.step = scale, step

    @property
    def steps(self) -> float:
        """The mean number of leapfrog steps in a whole trajectory."""
        return float(LENGTH / self.step[0])

    def move(
        self, log: Function, gradient: Function, start: Floats, steps: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Where each chain is after one trajectory, and what its chance of acceptance was."""
        step = self.step * rng.uniform(0.4, 1.3, len(self.step))  # short steps free a stuck chain
        momentum, position = rng.standard_normal(start.shape), start.copy()
        energy = (momentum**2).sum(axis=0) / 2 - log(start)
        with np.errstate(all="ignore"):  # a trajectory that diverges is rejected below
            push = step * self._scaled(gradient(position))
            momentum += push / 2
            for _ in range(steps):
                position += step * self._scaled(momentum)
                push = step * self._scaled(gradient(position))
                momentum += push
            momentum -= push / 2
            gain = energy - (momentum**2).sum(axis=0) / 2 + log(position)
        chances = np.exp(np.where(np.isfinite(gain), np.minimum(gain, 0), -np.inf))
        return np.where(rng.random(len(chances)) < chances, position, start), chances

    def tune_step(self, chances: Floats, gain: float) -> None:
        """Lengthen each step if its chance of acceptance is above the aim, and else shorten it."""
        self.step = self.step * np.exp(gain * (chances - ACCEPTANCE))

    def tune_scale(self, positions: Floats, gradients: Floats) -> None:
        """Take the geometric mean of the positions' covariance and the gradients' inverse one.

        For a normal posterior both are its covariance. On a curved ridge, the first says how far
        there is to go and the second how short a step must be.
        """
        stiffness = np.linalg.norm(self._scaled(gradients))
        if 1 < len(positions) <= MAX_CORRELATED:
            root = _power(_covariance(gradients), 0.5)
            inverse = np.linalg.inv(root)
            mean = inverse @ _power(root @ _covariance(positions) @ root, 0.5) @ inverse
            scale = _power(mean, 0.5)
            spreads = np.linalg.solve(scale, positions).var(axis=1)
        else:
            scale = np.sqrt(positions.std(axis=1) / gradients.std(axis=1))[:, None]
            spreads = (positions / scale).var(axis=1)
        self.scale = scale * np.sqrt(spreads.mean())
        self.step = self.step * stiffness / np.linalg.norm(self._scaled(gradients))

    def _scaled(self, values: Floats) -> Floats:
        return self.scale * values if self.scale.shape[1] == 1 else self.scale @ values


def _covariance(values: Floats) -> Floats:
    covariance = np.cov(values)
    return covariance + 1e-8 * np.diag(np.diag(covariance))


def _power(matrix: Floats, power: float) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return np.asarray((vectors * np.maximum(values, 1e-14 * values[-1]) ** power) @ vectors.T)
