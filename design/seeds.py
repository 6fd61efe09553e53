"""Where randomness comes from."""

import numpy as np

from dsep.errors import DsepError

Seed = int | np.random.Generator | None
"""A number for the same draws each time, None for fresh ones, or a generator to go on with."""


def generator(seed: Seed) -> np.random.Generator:
    """The source of random numbers that `seed` stands for."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise DsepError(f"The seed cannot be {seed!r}. Give a whole number, 0 or more.") from None
