"""Choosing the bundles of parallel edges that the moves work on. See `moves` for the terms."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from dsep.design.arrays import Floats, Integers
from dsep.design.fitting.matrices import DENSE, Matrix, ones_at, quickest
from dsep.design.fitting.moves import Round
from dsep.design.fitting.space import Space, Span

MAX_EDGES = 256
"""Of a larger bundle, a round takes this many edges, and prefers those with more chance."""


class Bundles:
    """Plans rounds for some blocks.

    Over joint types, a prior on confounded nodes is a Dirichlet times a power of each earlier
    member's marginal chances. So those join the cells as `sums`, with fixed `prior_powers`.
    """

    def __init__(self, space: Space, spans: Sequence[Span], rng: np.random.Generator) -> None:
        self.space, self.spans, self.rng = space, spans, rng
        powers = np.zeros(len(space.prior.alpha))
        for span in spans:
            earlier, later = span.shares[:, :-1], span.shares[:, 1:]
            powers[earlier] = (
                space.prior.alpha[earlier] - space.prior.weight[space.prior.row[later]]
            )
        tied = np.flatnonzero(powers)
        self.prior_powers = powers[tied, None]
        sums = csr_array(vstack([space.in_cell, space.in_share[tied]]))
        self.sums, self.by_type = quickest(sums), quickest(sums.T)
        self.span_of = np.zeros(sums.shape[0], dtype=int)
        for number, span in enumerate(spans):
            self.span_of[span.cells[span.cells >= 0]] = number
            self.span_of[space.in_cell.shape[0] :][np.isin(tied, span.shares)] = number
        # A sum of random numbers, one for each cell, tells a difference between types at a glance.
        marks = np.append(rng.integers(2**63, size=space.in_cell.shape[0]), 0)
        self.keys = [marks[span.cells].sum(axis=1) for span in spans]

    def round(self, typical: Floats) -> Round:
        """A round at random, which favours joint types whose `typical` chance is high."""
        bundles = [
            span.types[self._bundle(span, keys, typical[span.types])]
            for span, keys in zip(self.spans, self.keys, strict=True)
        ]
        edges = np.concatenate(bundles, axis=1)
        count = edges.shape[1]
        sizes = np.array([bundle.shape[1] for bundle in bundles])
        bundle = np.repeat(np.arange(len(bundles)), sizes)
        place = np.arange(count) - (sizes.cumsum() - sizes)[bundle]
        one = np.flatnonzero((place % 2 == 0) & (place + 1 < sizes[bundle]))
        pairs = np.array([[one, count + one + 1], [count + one, one + 1]])

        ends = self.by_type[edges.ravel()]  # [end, sum]
        slope = ends[count:] - ends[:count]
        sums = np.flatnonzero(abs(slope).sum(axis=0))
        rest = self.sums[sums].copy()
        if isinstance(rest, csr_array):
            rest.data[np.isin(rest.indices, edges)] = 0
            rest.eliminate_zeros()
        else:
            rest[:, edges.ravel()] = 0
        alpha = self.space.weight[edges][..., None]
        is_tied = bool((sums >= self.space.in_cell.shape[0]).any())
        return Round(
            edges,
            alpha,
            bundle,
            _summing(bundle, len(bundles)),
            sums,
            rest,
            quickest(ends[:, sums].T),
            quickest(slope[:, sums].T),
            _summing(self.span_of[sums], len(bundles)),
            pairs,
            is_tied=is_tied,
            is_local=is_tied and self.rng.random() < 0.4,
            is_flat=bool((alpha == 1).all()),
            redraws=bool(alpha.min() < 0.5),
        )

    def _bundle(self, span: Span, keys: Integers, typical: Floats) -> Integers:
        """[low or high, edge]: the edges parallel to one between two types, most often alike."""
        rng = self.rng
        luck = np.sqrt(typical) / rng.standard_exponential((2, len(keys)))
        first = luck[0].argmax()
        distance = (span.cells != span.cells[first]).sum(axis=1)
        appeal = luck[1] * rng.choice([1e-3, 1e-3, 0.3]) ** np.clip(distance, 1, 50)
        appeal[first] = -1
        shift = (keys[[appeal.argmax()]] - keys[first])[0]

        # Types that the data cannot tell apart have one key. They are matched at random.
        order = np.lexsort((-luck[1], keys))
        ranked = keys[order]
        rank = np.arange(len(keys)) - np.searchsorted(ranked, ranked)
        partner = np.searchsorted(ranked, ranked + shift) + rank + (shift == 0)
        is_edge = np.append(ranked, -1)[partner.clip(max=len(keys))] == ranked + shift
        if shift == 0:
            is_edge &= rank % 2 == 0
        edges = np.array([order[is_edge], order[partner[is_edge]]])
        # Neighbours swap, and a swap is long only if both edges have chance to give.
        room = typical[edges].min(axis=0) * rng.lognormal(0, 2, edges.shape[1])
        return edges[:, np.argsort(-room)[:MAX_EDGES]]


def _summing(groups: Integers, count: int) -> Matrix:
    """The matrix that adds things up within each of `count` groups."""
    if count * len(groups) < DENSE:
        return np.eye(count)[:, groups]
    return ones_at(groups, np.arange(len(groups)), (count, len(groups)))
