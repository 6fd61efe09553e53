"""The one Monte Carlo error, of a weighted mean over draws. See docs/methods.md."""

import numpy as np

from dsep.design.arrays import Floats

BATCHES = 32
"""Neighbouring draws of a chain are alike, but this many long batches are nearly independent."""


def monte_carlo_error(figures: Floats, weights: Floats, *, serial: bool) -> Floats:
    """The standard error of Σ wx / Σ w, for `figures` x that are [..., draw].

    By the delta method it is that of the sum of w (x - mean) / Σ w. Where the draws are `serial`,
    those terms are first added up in batches (the method of batch means).

    >>> monte_carlo_error(np.array([0.0, 1.0]), np.ones(2), serial=False).item()
    0.5
    """
    weights = weights / weights.sum()
    terms = weights * (figures - (figures @ weights)[..., None])
    if serial and len(weights) > BATCHES:
        terms = np.add.reduceat(terms, np.arange(BATCHES) * len(weights) // BATCHES, axis=-1)
    count = terms.shape[-1]
    errors: Floats = np.sqrt((terms**2).sum(axis=-1) * count / max(count - 1, 1))
    return errors
