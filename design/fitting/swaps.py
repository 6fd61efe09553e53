"""Swap moves: along the directions that complete data leave free. See docs/methods.md.

Very many cases confine the shares to a thin ridge, and a trajectory along it takes about √cases
steps. But where two types together fill the same cells as two others, as 00 and 11 do with 01 and
10, weight can pass from the one pair to the other unseen by the data, however many they are.
"""

from __future__ import annotations

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.likelihood.parts import TINY, Likelihood

ROUNDS = 48
"""Each round makes many swaps at once, which have no type in common."""

MAX_PAIRED_TYPES = 1024


class Swaps:
    """Rounds of swaps, each as [side, member of the pair, swap] of shares.

    A last, boundless share is in no cell. Paired with it, two types that the data cannot tell apart
    swap by themselves.
    """

    def __init__(self, likelihood: Likelihood, rng: np.random.Generator) -> None:
        shares = likelihood.shares
        self._alpha, self._rng = np.append(shares.alpha, 1)[:, None], rng
        # A sum of random numbers, one for each cell, tells which cells a pair fills at a glance.
        marks = rng.integers(2**63, size=likelihood.to_sums.shape[0])
        keys = np.append(likelihood.to_sums.T.astype(np.int64) @ marks, 0)
        members = (np.append(own[:MAX_PAIRED_TYPES], -1) for own in shares.totals.tolil().rows)
        pairs = np.hstack([own[np.array(np.triu_indices(len(own), 1))] for own in members])
        self._rounds = [self._round(pairs, keys[pairs].sum(axis=0)) for _ in range(ROUNDS)]

    def moved(self, weights: Floats) -> Floats:
        """The Gamma `weights`, [share, chain], after some rounds at random."""
        rng, weights = self._rng, np.vstack([weights, np.full(weights.shape[1], 1 / TINY)])
        for number in rng.integers(ROUNDS, size=ROUNDS):
            swaps = self._rounds[number]
            old, alpha = weights[swaps], self._alpha[swaps]
            # The lesser of each pair bounds the move. They share their total as a Beta would.
            least, shape = old.min(axis=1), alpha.min(axis=(0, 1), initial=1)
            fresh = rng.standard_gamma(shape, least.shape) + TINY
            fresh *= least.sum(axis=0) / fresh.sum(axis=0)
            new = old - least[:, None] + fresh[:, None]
            gain = ((alpha - 1) * np.log(new / old)).sum(axis=1) - (shape - 1) * np.log(
                fresh / least
            )
            is_taken = gain.sum(axis=0) + rng.standard_exponential(gain.shape[1:]) > 0
            weights[swaps] = np.where(is_taken, new, old)
        return weights[:-1]

    def _round(self, pairs: Integers, keys: Integers) -> Integers:
        order = np.lexsort((self._rng.random(len(keys)), keys))
        alike = self._rng.permutation(np.flatnonzero(keys[order[1:]] == keys[order[:-1]]))
        offers = pairs.T[order[np.column_stack([alike, alike + 1])]][: 8 * len(self._alpha)]
        chosen, used = [], set[int]()
        for (a, b), (c, d) in offers.tolist():
            if used.isdisjoint(own := {a, b, c, d} - {-1}) and len(own) == 4 - 2 * (b == -1):
                chosen.append([[a, b], [c, d]])
                used |= own
        return np.array(chosen, dtype=int).reshape(-1, 2, 2).transpose(1, 2, 0)
