"""The simulation error of a figure that is a sum over the draws of a chain."""

import numpy as np

from dsep.design.arrays import Floats

STRETCHES = 20
"""Neighbouring draws are alike, but the sums of this many long stretches are nearly independent."""


def sum_variance(terms: Floats) -> float:
    """The variance of the sum of `terms`, one for each draw, by the method of batch means."""
    sums = [stretch.sum() for stretch in np.array_split(terms, STRETCHES)]
    return STRETCHES * float(np.var(sums, ddof=1))
