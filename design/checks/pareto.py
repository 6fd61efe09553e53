"""Pareto-smoothed importance weights (Vehtari, Simpson, Gelman, Yao and Gabry 2024).

The largest weights give way to the quantiles of a generalised Pareto distribution that is fitted to
them, and its shape k says how far they can be trusted. See docs/methods.md.
"""

import math

import numpy as np

from dsep.design.arrays import Floats


def smoothed(log_ratios: Floats) -> tuple[Floats, float]:
    """Log weights that add up to 1, and the shape of their tail: infinite if it has none."""
    logs = log_ratios - log_ratios.max()
    length = int(min(len(logs) / 5, 3 * math.sqrt(len(logs))))
    largest = np.argpartition(logs, -length - 1)[-length - 1 :]
    last, *tail = largest[logs[largest].argsort()]
    excesses = np.exp(logs[tail]) - (cutoff := math.exp(logs[last]))
    shape = math.inf
    if excesses[int(length / 4 + 0.5) - 1] > 0:
        shape, scale = _pareto(excesses)
        survival = 1 - (np.arange(length) + 0.5) / length
        logs[tail] = np.log(cutoff + scale * np.expm1(-shape * np.log(survival)) / shape).clip(
            max=0
        )
    return logs - math.log(np.exp(logs).sum()), shape


def _pareto(excesses: Floats) -> tuple[float, float]:
    """The shape and scale of sorted `excesses`, by the posterior mean of Zhang and Stephens (2009).

    The shape is then drawn towards 0.5 by a prior that is worth ten draws.
    """
    count = len(excesses)
    points = 30 + int(math.sqrt(count))
    steps = 1 - np.sqrt(points / (np.arange(points) + 0.5))
    grid = 1 / excesses[-1] + steps / (3 * excesses[int(count / 4 + 0.5) - 1])  # of -shape / scale
    shapes = np.log1p(-grid[:, None] * excesses).mean(axis=1)
    profile = count * (np.log(-grid / shapes) - shapes - 1)
    ratio = float(np.average(grid, weights=np.exp(profile - profile.max())))
    shape = float(np.log1p(-ratio * excesses).mean())
    return (count * shape + 5) / (count + 10), -shape / ratio
