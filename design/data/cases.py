"""Data as a model sees them: each distinct pattern of values, and how many cases show it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dsep.design.arrays import Integers
from dsep.design.data.spelling import fold
from dsep.design.query.variables import Variable
from dsep.errors import DsepError, unknown
from dsep.wording import counted, listing, option

UNSEEN = -1
"""The level of a node that was not observed."""


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    """`patterns` is [pattern, node] of levels, or `UNSEEN`; `counts` is [pattern].

    `nodes` are those that have a column, in causal order. `notes` say how the data were read.
    `names` has the pattern of each case that has a name, in the order of the rows.

    >>> cases = Cases.of("XY", [[1, 1], [0, -1], [1, 1]])
    >>> cases.patterns.tolist(), cases.counts.tolist(), cases.total
    ([[0, -1], [1, 1]], [1, 2], 3)
    """

    nodes: tuple[str, ...]
    patterns: NDArray[np.int16]
    counts: NDArray[np.int64]
    notes: tuple[str, ...] = ()
    names: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        nodes: Iterable[str],
        levels: ArrayLike,
        counts: ArrayLike | None = None,
        names: Mapping[str, int] | None = None,
    ) -> Cases:
        """Cases from rows of levels. Equal rows are merged, and those that count 0 left out.

        `names` has the row of each named case.
        """
        nodes = tuple(nodes)
        rows = np.asarray(levels, dtype=np.int16)
        rows = rows.reshape(len(rows), len(nodes))
        first, which = group_rows(rows)
        totals = np.zeros(len(first), dtype=np.int64)
        np.add.at(totals, which, 1 if counts is None else np.asarray(counts, dtype=np.int64))
        is_kept = totals > 0
        patterns = np.ascontiguousarray(rows).take(first[is_kept], axis=0)
        places = is_kept.cumsum() - 1
        named = {name: int(places[which[row]]) for name, row in (names or {}).items()}
        return cls(nodes, patterns, totals[is_kept], names=named)

    def __post_init__(self) -> None:
        self.patterns.flags.writeable = self.counts.flags.writeable = False

    @property
    def total(self) -> int:
        """The number of cases."""
        return int(self.counts.sum())

    def gaps(self) -> dict[str, int]:
        """For each node, the number of cases in which it was not observed."""
        columns = zip(self.nodes, self.patterns.T, strict=True)
        return {name: int(self.counts[levels == UNSEEN].sum()) for name, levels in columns}

    def known(self, name: str) -> str:
        """The name of a case as the data spell it, or an error that suggests the nearest.

        >>> cases = Cases.of("X", [[1], [0]], names={"Chad": 0, "Peru": 1})
        >>> cases.known("peru"), cases.seen(cases.names["Peru"]), cases.names_of(1)
        ('Peru', {'X': 0}, ('Chad',))
        """
        if not self.names:
            raise DsepError(
                "The cases have no names. Say which column of the data holds them, as in "
                f"{option('case_column', 'country')}."
            )
        wanted = fold(name)
        for each in self.names:
            if fold(each) == wanted:
                return each
        raise unknown(name, "a case in the data", self.names)

    def names_of(self, pattern: int) -> tuple[str, ...]:
        """The named cases that show one pattern."""
        return tuple(name for name, place in self.names.items() if place == pattern)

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
