"""Hamiltonian Monte Carlo over the logs of the shares.

Where much is unobserved, the data confine the shares to a thin, curved ridge. Drawing the missing
values crosses it in a number of sweeps that grows as the cases do; a trajectory needs about the
square root of that many steps.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import diags_array

from dsep.design.arrays import Floats
from dsep.design.fitting.likelihood import Likelihood
from dsep.design.fitting.matrices import Matrix
from dsep.design.fitting.space import TINY

MAX_STEPS = 4000
MAX_DENSE = 1000
"""With more shares than this, or under two draws a share, their correlations are not estimated."""


@dataclass(frozen=True, eq=False)
class Hamiltonian:
    """`scale` is a symmetric square root of the covariance of the logs of the shares."""

    likelihood: Likelihood
    scale: Matrix
    step: float

    @classmethod
    def tuned(
        cls, likelihood: Likelihood, draws: Floats, shares: Floats, rng: np.random.Generator
    ) -> Hamiltonian:
        """Take the scale from `draws`, [chain, draw, share], and a step that is mostly accepted."""
        prior, draws = likelihood.space.prior, draws.reshape(-1, draws.shape[-1])
        # A share with a small weight has a long tail of logs, which the Gibbs steps see to.
        logs = np.log(draws + 0.01 * draws.mean(axis=0) + TINY).T
        logs -= prior.totals(logs) / prior.totals(np.ones_like(logs))
        if len(logs) > min(MAX_DENSE, len(draws) / 2):
            scale = diags_array(logs.std(axis=1))
        else:
            covariance = np.cov(logs)
            covariance += np.diag(np.diag(covariance)) * len(logs) / len(draws) * 0.1
            variances, axes = np.linalg.eigh(covariance)
            scale = (axes * np.sqrt(variances.clip(0))) @ axes.T
        found = cls(likelihood, scale, 0.05)
        for trial in range(24):
            shares, accepted = found.travel(shares, 6, rng)
            found = replace(found, step=found.step * np.exp((accepted - 0.8) * 8 / (3 + trial)))
        return found

    @property
    def steps(self) -> int:
        """The mean length of a trajectory, which is to cover about two standard deviations."""
        return int(np.clip(2 / self.step, 2, MAX_STEPS))

    def move(self, shares: Floats, rng: np.random.Generator) -> Floats:
        """One trajectory for each chain."""
        return self.travel(shares, 1 + int(self.steps * rng.uniform(0.5, 1.5)), rng)[0]

    def travel(self, shares: Floats, steps: int, rng: np.random.Generator) -> tuple[Floats, float]:
        """Where the chains are after `steps` leapfrog steps, and the mean chance of acceptance."""
        prior = self.likelihood.space.prior
        alpha, chains = prior.alpha[:, None], shares.shape[1]
        size = self.step * np.exp(rng.uniform(-1, 0.3, chains))  # the ridge's width varies

        def push(shares: Floats) -> Floats:
            weights = alpha + self.likelihood.gradient(shares)
            weights -= shares * prior.totals(weights)
            return np.asarray(size * (self.scale @ weights))

        momentum = rng.standard_normal(shares.shape)
        gain = 0.5 * (momentum**2).sum(axis=0) - self.likelihood.log(shares)
        new, force = shares, push(shares)
        with np.errstate(all="ignore"):  # a trajectory that diverges is rejected below
            momentum += force / 2
            for _ in range(steps):
                shift = size * (self.scale @ momentum)
                new = new * np.exp(shift)
                totals = prior.sums @ new
                new /= totals[prior.row]
                gain += prior.alpha @ shift - prior.weight @ np.log(totals)
                momentum += (force := push(new))
            momentum -= force / 2
            gain += self.likelihood.log(new) - 0.5 * (momentum**2).sum(axis=0)
        chance = np.exp(np.where(np.isfinite(gain), gain, -np.inf).clip(max=0))
        return np.where(rng.random(chains) < chance, new, shares), float(chance.mean())
