"""Drawing monotone functions of many two-valued parents, by Gibbs sampling: see `docs/methods.md`.

A setting is a number whose bits are the parents' levels, and its *height* is how many are on. Each
bit of a word belongs to a chain of its own, so one operation on a word moves 64 functions.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from dsep.design.arrays import Integers

Words = NDArray[np.uint64]
"""Functions side by side, as [setting, word]."""

ALL_ON = np.uint64(2**64 - 1)

SCANS = 120
"""Nine parents are the slowest to settle: the gap that is left shrinks by e in about 15 scans."""


def sample(parents: int, draws: int, rng: np.random.Generator) -> Integers:
    """Functions drawn with equal chances, as [draw, setting]."""
    words = settled(parents, -(-draws // 64), rng)
    functions = np.unpackbits(words.view(np.uint8), axis=1, count=draws).T
    return np.where(rng.random((draws, 1)) < 0.5, functions, 1 - functions[:, ::-1])


def settled(parents: int, words: int, rng: np.random.Generator) -> Words:
    """Chains that have forgotten their start, but for being the dual of what they might have been.

    Nearly all monotone functions are off below a middle height and on above it, so the chains start
    there. An odd number of parents has two such heights, and a chain hardly ever crosses between
    them. The dual, `not f(not x)`, swaps the two: the caller must take it half of the time.
    """
    return next(islice(scans(majority(parents, words), rng), SCANS, None))


def majority(parents: int, words: int) -> Words:
    """Copies of the function that is on where most parents are."""
    is_on = 2 * heights(parents) > parents
    return np.repeat(is_on[:, None] * ALL_ON, words, axis=1)


def heights(parents: int) -> Integers:
    """How many parents are on at each setting."""
    return np.bitwise_count(np.arange(2**parents))


def scans(functions: Words, rng: np.random.Generator) -> Iterator[Words]:
    """Toss a coin at each setting that its neighbours leave free, in place, again and again."""
    parents = len(functions).bit_length() - 1
    steps = [_neighbours(parents, height) for height in range(parents + 1)]
    while True:
        yield functions
        for settings, lower, upper in steps:  # settings of one height are never neighbours
            must = np.bitwise_or.reduce(functions.take(lower, axis=0))
            may = np.bitwise_and.reduce(functions.take(upper, axis=0))
            functions[settings] = must | (may & rng.integers(2**64, size=may.shape, dtype="u8"))


def _neighbours(parents: int, height: int) -> tuple[Integers, Integers, Integers]:
    """The settings of one height, and those just below and above, as [neighbour, setting]."""
    settings = np.flatnonzero(heights(parents) == height)
    beside = np.sort(settings ^ (1 << np.arange(parents))[:, None], axis=0)
    return settings, beside[:height], beside[height:]
