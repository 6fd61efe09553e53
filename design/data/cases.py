"""Data as a model sees them: each distinct pattern of values, and how many cases show it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dsep.design.arrays import Integers
from dsep.design.query.variables import Variable
from dsep.wording import counted, listing

UNSEEN = -1
"""The level of a node that was not observed."""


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    """`patterns` is [pattern, node] of levels, or `UNSEEN`; `counts` is [pattern].

    `nodes` are those that have a column, in causal order. `notes` say how the data were read.

    >>> cases = Cases.of("XY", [[1, 1], [0, -1], [1, 1]])
    >>> cases.patterns.tolist(), cases.counts.tolist(), cases.total
    ([[0, -1], [1, 1]], [1, 2], 3)
    """

    nodes: tuple[str, ...]
    patterns: NDArray[np.int16]
    counts: NDArray[np.int64]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, nodes: Iterable[str], levels: ArrayLike, counts: ArrayLike | None = None) -> Cases:
        """Cases from rows of levels. Equal rows are merged, and those that count 0 left out."""
        names = tuple(nodes)
        rows = np.asarray(levels, dtype=np.int16)
        rows = rows.reshape(len(rows), len(names))
        first, which = group_rows(rows)
        totals = np.zeros(len(first), dtype=np.int64)
        np.add.at(totals, which, 1 if counts is None else np.asarray(counts, dtype=np.int64))
        patterns = np.ascontiguousarray(rows).take(first[totals > 0], axis=0)
        return cls(names, patterns, totals[totals > 0])

    def __post_init__(self) -> None:
        self.patterns.flags.writeable = self.counts.flags.writeable = False

    @property
    def total(self) -> int:
        """The number of cases."""
        return int(self.counts.sum())

    def seen(self, pattern: int) -> dict[str, int]:
        """The level of each node that was observed in one pattern."""
        levels = zip(self.nodes, self.patterns[pattern].tolist(), strict=True)
        return {name: level for name, level in levels if level != UNSEEN}

    def label(self, pattern_index: int, variables: Mapping[str, Variable]) -> str:
        """What was observed in one pattern.

        >>> Cases.of("XMY", [[1, -1, 0]]).label(0, {name: Variable(name) for name in "XMY"})
        'X=1, Y=0'
        """
        seen = self.seen(pattern_index).items()
        return ", ".join(f"{name}={variables[name].values[at]}" for name, at in seen) or "nothing"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Cases)
            and self.nodes == other.nodes
            and np.array_equal(self.patterns, other.patterns)
            and np.array_equal(self.counts, other.counts)
        )

    def __repr__(self) -> str:
        patterns = counted(len(self.patterns), "pattern")
        return f"<{counted(self.total, 'case')} in {patterns} of {listing(self.nodes)}>"


def group_rows(rows: Integers) -> tuple[Integers, Integers]:
    """The first of each distinct row of levels, in sorted order, and which of them each row is.

    A row is packed into one integer, which sorts several times faster than its bytes do.
    """
    keys, span = np.zeros(len(rows), dtype=np.int64), 1
    for column in np.ascontiguousarray(rows.T):
        base = int(column.max(initial=0)) - UNSEEN + 1
        if span * base >= 2**63:
            keys, span = np.unique(keys, return_inverse=True)[1], len(rows)
        keys *= base
        keys += column - UNSEEN
        span *= base
    distinct, which = np.unique(keys, return_inverse=True)  # its `return_index` sorts slowly
    first = np.full(len(distinct), len(rows))
    np.minimum.at(first, which, np.arange(len(rows)))
    return first, which
