"""Weighted means over draws that come in batches, with their Monte Carlo errors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.value.losses import TINY


@dataclass(frozen=True, eq=False)
class Weighted:
    """Sums over draws of w and w², and for each figure x of wx, w²x and w²x².

    >>> first = Weighted.of(np.array([[1.0]]), np.array([3.0]))
    >>> both = first + Weighted.of(np.array([[0.0]]), np.array([1.0]))
    >>> both.mean.tolist(), both.effective
    ([0.75], 1.6)
    """

    weight: float
    square: float
    sums: Floats

    @classmethod
    def of(cls, figures: Floats, weights: Floats) -> Weighted:
        """The sums of `figures`, which are [..., draw]."""
        squares = weights**2
        sums = np.array([figures @ weights, figures @ squares, figures**2 @ squares])
        return cls(float(weights.sum()), float(squares.sum()), sums)

    def __add__(self, other: Weighted) -> Weighted:
        return Weighted(
            self.weight + other.weight, self.square + other.square, self.sums + other.sums
        )

    @property
    def effective(self) -> float:
        """How many equally weighted draws would be as precise (Kish's number)."""
        return self.weight**2 / self.square if self.square else 0.0

    @property
    def mean(self) -> Floats:
        """Each figure's weighted mean; 0 if nothing has any weight."""
        mean: Floats = self.sums[0] / max(self.weight, TINY)
        return mean

    @property
    def error(self) -> Floats:
        """The standard error of `mean`: with equal weights, the usual one."""
        scatter = self.sums[2] - 2 * self.mean * self.sums[1] + self.mean**2 * self.square
        # What is left under this share of the terms is their rounding error.
        scatter = np.where(scatter > 1e-12 * self.sums[2], scatter, 0.0)
        return np.sqrt(scatter / max(self.weight**2 - self.square, self.square, TINY))
