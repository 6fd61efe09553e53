"""Summing each pattern's gaps out of a product of tables, for many patterns at once.

What a pattern observes cuts the network into small pieces, however wide the whole is. So each
pattern is eliminated over its own gaps alone. That is planned once, as a few sparse matrices over
one long column of logarithms, and then costs little at each draw of the shares.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.data.cases import UNSEEN
from dsep.design.inference.elimination import BATCH_CELLS, FLOOR

MAX_WORK = 2**12
"""A pattern whose tables hold more cells than this is left out of the plan."""


@dataclass(frozen=True, eq=False)
class _Terms:
    """A table for each of some patterns: where it starts in the column, and each gap's stride.

    `strides` is [variable of `scope`, table], and is 0 where the variable is not in that table.
    """

    scope: Integers
    patterns: Integers
    starts: Integers
    strides: Integers

    def where(self, chosen: Flags) -> _Terms:
        strides = self.strides[:, chosen]
        used = strides.any(axis=1)
        return _Terms(self.scope[used], self.patterns[chosen], self.starts[chosen], strides[used])


class Plan:
    """The sums for `levels`, which is [variable, pattern]. Variables go in the order given.

    The column starts with the tables over `scopes`, each flattened. `is_planned` is [pattern].
    """

    def __init__(self, sizes: Integers, scopes: Sequence[Integers], levels: Integers) -> None:
        self.is_planned = np.ones(levels.shape[1], dtype=bool)
        self._sizes, self._length = sizes, 0
        self._work = np.zeros(levels.shape[1])
        self._buckets: list[list[_Terms]] = [[] for _ in range(len(sizes) + 1)]
        self._steps: list[tuple[int, Any]] = []
        everyone = np.arange(levels.shape[1])
        for scope in scopes:
            shape, seen = sizes[scope].tolist(), levels[scope]
            strides = np.array([math.prod(shape[at + 1 :]) for at in range(len(shape))], dtype=int)
            starts = self._length + strides @ np.maximum(seen, 0)
            self._file(_Terms(scope, everyone, starts, strides[:, None] * (seen == UNSEEN)))
            self._length += math.prod(shape)
        for variable in range(len(sizes)):
            if terms := [t.where(self.is_planned[t.patterns]) for t in self._buckets[variable]]:
                self._sum_out(variable, terms)
        done = self._buckets.pop()
        self._total = self._adding(
            [t.patterns for t in done], [t.starts for t in done], everyone.size
        )
        self._buckets.clear()

    def log_totals(self, logs: Floats) -> Floats:
        """[pattern, draw], from the flattened log tables as [cell, draw]."""
        totals = np.empty((len(self.is_planned), logs.shape[1]))
        batch = max(BATCH_CELLS // 8 // self._length, 8)
        for first in range(0, logs.shape[1], batch):
            part = logs[:, first : first + batch]
            column, end = np.empty((self._length, part.shape[1])), len(logs)
            column[:end] = part
            for size, adding in self._steps:
                products = (adding @ column[:end]).reshape(size, -1, part.shape[1])
                peak = products.max(axis=0, initial=FLOOR)
                products -= peak
                with np.errstate(divide="ignore"):
                    sums = np.log(np.exp(products, out=products).sum(axis=0))
                np.add(sums, peak, out=column[end : (end := end + len(sums))])
            totals[:, first : first + batch] = self._total @ column
        return totals

    def _file(self, terms: _Terms) -> None:
        """Put each table in the bucket of its first gap, or in the last bucket if it has none."""
        last = len(self._sizes)
        if not terms.strides.any():
            self._buckets[last].append(terms)
            return
        firsts = np.where(terms.strides, terms.scope[:, None], last).min(axis=0)
        for first in np.flatnonzero(np.bincount(firsts)):
            self._buckets[first].append(terms.where(firsts == first))

    def _sum_out(self, variable: int, bucket: list[_Terms]) -> None:
        """Multiply each pattern's tables that hold `variable`, and sum it out of the product."""
        scope = np.unique(np.concatenate([[variable], *(terms.scope for terms in bucket)]))
        has = np.zeros((len(scope), len(self.is_planned)), dtype=bool)
        for terms in bucket:
            has[np.ix_(scope.searchsorted(terms.scope), terms.patterns)] |= terms.strides > 0
        shapes = np.where(has, self._sizes[scope, None], 1)
        self._work += has[0] * shapes.prod(axis=0, dtype=float)
        self.is_planned &= self._work <= MAX_WORK
        patterns = np.flatnonzero(has[0] & self.is_planned)
        if not len(patterns):
            return
        size, shapes = int(self._sizes[variable]), shapes[1:, patterns]
        strides = (shapes.cumprod(axis=0) // shapes) * (shapes > 1)
        lengths = shapes.prod(axis=0)
        starts, total = lengths.cumsum() - lengths, int(lengths.sum())

        rows, columns = [], []
        level = np.arange(size)[:, None]
        for each in bucket:
            terms = each.where(self.is_planned[each.patterns])
            own = patterns.searchsorted(terms.patterns)
            table = np.repeat(np.arange(len(own)), lengths[own])  # one entry a cell of the result
            cell = np.arange(len(table)) - (lengths[own].cumsum() - lengths[own])[table]
            source = terms.starts[table]
            for other, stride in zip(terms.scope, terms.strides, strict=True):
                if other == variable:
                    source = source + level * stride[table]
                else:
                    step = np.maximum(strides[scope.searchsorted(other) - 1, own], 1)
                    source = source + cell // step[table] % self._sizes[other] * stride[table]
            rows.append((level * total + starts[own][table] + cell).ravel())
            columns.append(source.ravel())
        self._steps.append((size, self._adding(rows, columns, size * total)))
        self._file(_Terms(scope[1:], patterns, self._length + starts, strides))
        self._length += total

    def _adding(self, rows: Sequence[Integers], columns: Sequence[Integers], height: int) -> Any:
        """The matrix that adds these places of the column into these rows."""
        from scipy.sparse import coo_array

        places = np.concatenate(rows, dtype=np.int32), np.concatenate(columns, dtype=np.int32)
        return coo_array((np.ones(len(places[0])), places), shape=(height, self._length)).tocsr()
