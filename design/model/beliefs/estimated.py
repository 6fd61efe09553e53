"""Shares of the monotone functions of too many parents to count: see `docs/methods.md`.

They are read off one fixed pool of drawn functions, so every run gives the same. What holds of the
true shares is then made to hold of the estimates: reordering the parents changes nothing, nor does
swapping on and off throughout; only what the signs forbid has no share; and a table adds up to
those of fewer worlds.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Flags, Floats, Integers
from dsep.design.limits import MAX_ESTIMATED_CELLS
from dsep.design.model.beliefs import heat_bath
from dsep.design.model.beliefs.types import distinct_rows
from dsep.errors import LimitError

ERROR = 0.002
"""The standard error of a share, at most. It is that of a proportion among 62,500 cases."""

POOL_WORDS = 2**15
WORDS_COUNTED = 2**11
"""A table is counted over 64 times as many pairs of a function and an order of its parents."""

LEAST_COUNT = 20
"""What is seen less often than this in the pool is not estimated by counting."""

MAX_HALVINGS = 30
"""One parent fewer halves a share at most this often, so that products of shares stay above 0."""

RAKING_ROUNDS = 100


def joint(parents: int, settings: Integers) -> Floats:
    """The share of functions with each pattern of levels at each row of `settings`.

    `settings` is [row, copy], and the result is [row, level of copy 0, level of copy 1, ...].

    >>> joint(12, np.array([[0b111111, 0b011111]]))[0].round(2).tolist()
    [[0.5, 0.0], [0.49, 0.01]]
    """
    opposite = 2**parents - 1 - settings
    own, dual = np.split(_joint(parents, np.concatenate([settings, opposite])), 2)
    shares: Floats = (own + np.flip(dual, axis=tuple(range(1, dual.ndim)))) / 2
    return shares


def _joint(parents: int, settings: Integers) -> Floats:
    """The same, with one table for all rows that differ only in the order of parents or copies."""
    rows, copies = settings.shape
    if copies == 1:
        return _pool(parents).by_height[np.bitwise_count(settings[:, 0])]
    order = _order_of_copies(settings)
    standard = _with_parents_sorted(parents, np.take_along_axis(settings, order, axis=1))
    distinct, which = distinct_rows(standard)
    if len(distinct) * 2**copies > MAX_ESTIMATED_CELLS:
        raise too_many_worlds()
    tables = _tables(parents, distinct).reshape(len(distinct), -1)
    cells = 2 ** (copies - 1 - order.argsort(axis=1)) @ _patterns(copies)
    shares: Floats = tables[which[:, None], cells]
    return shares.reshape(rows, *(2,) * copies)


def too_many_worlds() -> LimitError:
    """The refusal of a table that would take too long to count or to estimate."""
    return LimitError(
        "The query needs this node in too many worlds for its signed parents. Add some of "
        'them to given, leave some unsigned ("?"), or give the nodes fewer values.'
    )


def _order_of_copies(settings: Integers) -> Integers:
    """Each row's copies by height, then by how many parents they have on in common with others."""
    shared = np.bitwise_count(settings[:, :, None] & settings[:, None, :]).astype(int)
    return np.lexsort([(shared**2).sum(axis=2), np.bitwise_count(settings)])


def _with_parents_sorted(parents: int, settings: Integers) -> Integers:
    """One row for all those that differ only in the order of the parents."""
    worlds = np.arange(settings.shape[1])
    on_in = np.sort([(settings >> parent & 1) @ 2**worlds for parent in range(parents)], axis=0)
    return np.column_stack([2 ** np.arange(parents) @ (on_in >> world & 1) for world in worlds])


def _patterns(copies: int) -> Integers:
    """[copy, cell]: each copy's level in each cell of a flat table."""
    return np.indices((2,) * copies).reshape(copies, -1)


def _tables(parents: int, settings: Integers) -> Floats:
    """Tables that agree with those of one world fewer, and otherwise follow the pool."""
    (rows, copies), pool = settings.shape, _pool(parents)
    fewer = np.concatenate([np.delete(settings, copy, axis=1) for copy in range(copies)])
    margins = _joint(parents, fewer).reshape(copies, rows, *(2,) * (copies - 1))

    is_below = (settings[:, :, None] & ~settings[:, None, :] == 0) & ~np.eye(copies, dtype=bool)
    levels = _patterns(copies)
    is_forbidden = is_below.reshape(rows, -1) @ (levels[:, None] > levels).reshape(copies**2, -1)
    tables = _raked(np.where(is_forbidden, 0.0, 1.0).reshape(rows, *(2,) * copies), margins)

    # Where one setting is below another, the margins have already decided the table.
    counted = ~is_below.any(axis=(1, 2)) & pool.is_open[np.bitwise_count(settings)].all(axis=1)
    if counted.any():
        # The table so far counts as one more function, so that nothing possible gets no share.
        counts = pool.counts(settings[counted]) + tables[counted]
        tables[counted] = _raked(counts, margins[:, counted])
    return tables


def _raked(tables: Floats, margins: Floats) -> Floats:
    """Iterative proportional fitting, until each table summed over copy i is its `margins[i]`."""
    unsettled = np.arange(len(tables))
    for _ in range(RAKING_ROUNDS):
        before = after = tables[unsettled]
        for axis, margin in enumerate(margins[:, unsettled], start=1):
            total = after.sum(axis=axis, keepdims=True)
            after = after / np.where(total > 0, total, 1) * np.expand_dims(margin, axis)
        tables[unsettled] = after
        moved = np.abs(after - before) > 1e-13 * before
        unsettled = unsettled[moved.reshape(len(unsettled), -1).any(axis=1)]
        if not len(unsettled):
            break
    return tables


@dataclass(frozen=True, eq=False)
class _Pool:
    """Drawn functions and their duals.

    `bits[parent, order]` is where each order of the parents puts one. `by_height` is [height,
    level], and `is_open` says at which heights the pool often shows both levels.
    """

    functions: heat_bath.Words
    bits: Integers
    by_height: Floats
    is_open: Flags

    def counts(self, settings: Integers) -> Floats:
        """[row, level of copy 0, ...]: how often each pattern occurs, over all the orders."""
        rows, copies = settings.shape
        batches = math.ceil(rows * 2**copies * WORDS_COUNTED / BATCH_CELLS)
        parts = map(self._counts, np.array_split(settings, min(batches, rows)))
        return np.concatenate(list(parts), dtype=float).reshape(rows, *(2,) * copies)

    def _counts(self, settings: Integers) -> Integers:
        cells = np.full((len(settings), 1, WORDS_COUNTED), heat_bath.ALL_ON)
        for setting in settings.T[::-1]:
            reordered = (setting[:, None] >> np.arange(len(self.bits)) & 1) @ self.bits
            is_on = self.functions.take(reordered, axis=0).reshape(len(settings), 1, -1)
            cells = np.concatenate([cells & ~is_on, cells & is_on], axis=1)
        counts: Integers = np.bitwise_count(cells).sum(axis=-1)
        return counts


@cache
def _pool(parents: int) -> _Pool:
    rng = np.random.default_rng(parents)
    drawn = heat_bath.settled(parents, max(POOL_WORDS >> parents, 1), rng)
    functions = np.hstack([drawn, ~drawn[::-1]])
    words = functions.shape[1]
    bits = 2 ** rng.random((parents, WORDS_COUNTED // words)).argsort(axis=0)

    heights = heat_bath.heights(parents)
    times_on = np.bincount(heights, np.bitwise_count(functions).sum(axis=1))
    on = times_on / (np.bincount(heights) * 64 * words)
    for height in reversed(np.flatnonzero(times_on < LEAST_COUNT).tolist()):
        halvings = _forced(parents, height) - _forced(parents, height + 1)
        on[height] = on[height + 1] / 2 ** min(halvings, MAX_HALVINGS)
    # By duality a function is off at one height as often as it is on at the opposite one.
    by_height = np.column_stack([on[::-1], on])
    by_height /= by_height.sum(axis=1, keepdims=True)
    is_open = by_height.min(axis=1) * 64 * WORDS_COUNTED >= LEAST_COUNT
    return _Pool(functions, bits, by_height, is_open)


def _forced(parents: int, height: int) -> int:
    """How many settings, up to the middle height, must be on if one at this height is.

    Each is about as good as a coin, so each halves the share.
    """
    return sum(math.comb(parents - height, up) for up in range(parents // 2 - height + 1))
