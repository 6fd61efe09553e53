"""The query jointly with each of many sets of clues, from few passes of the engine."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from dsep.design.arrays import Floats
from dsep.design.inference.engine import Tables
from dsep.design.value.case import Case
from dsep.errors import LimitError
from dsep.progress import Progress, quietly

Members = tuple[int, ...]
"""A set of clues, as their places in a list, in rising order."""

MAX_ONE_TABLE_FINDINGS = 2**18
"""Clues with at most this many joint findings are tabulated in one table."""

MAX_SHARED_FINDINGS = 16
"""Sets share a pass while all but their last members have this many joint findings."""


@dataclass
class _Pass:
    """Sets of which all but the last member are among `together`."""

    together: Members
    sets: list[Members] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Joints:
    """Tables over sets of `clues`: [draw, value of the query, finding of each member...].

    Unless `by_draw`, the draws are pooled into one.
    """

    case: Case
    clues: Sequence[str]
    by_draw: bool = False

    def passes(self, sets: Sequence[Members]) -> int:
        """About how many passes of the engine `tables` would take."""
        return 1 if self._fit_one_table(sets) else len(self._passes(sets, MAX_SHARED_FINDINGS))

    def tables(
        self, sets: Sequence[Members], progress: Progress = quietly
    ) -> Iterator[tuple[Members, Floats]]:
        """Each set with its table, in no fixed order."""
        if sets and self._fit_one_table(sets):
            union = sorted(set().union(*sets))
            try:
                joint = self._tabulate((), union).joint
            except LimitError:
                if len(sets) == 1:
                    raise
            else:
                yield from _marginals(joint, union, sorted(sets), 0)
                return
        passes = self._passes(sets, MAX_SHARED_FINDINGS)
        for done, each in enumerate(passes):
            progress(done, len(passes))
            yield from self._run(each)

    def _tabulate(self, each: Iterable[int], together: Iterable[int]) -> Tables:
        apart, jointly = ([self.clues[at] for at in places] for places in (each, together))
        if self.by_draw:
            return self.case.tabulate(apart, together=jointly)
        return self.case.pooled(apart, together=jointly)

    def _findings(self, members: Iterable[int]) -> int:
        return math.prod(self.case.counts(map(self.clues.__getitem__, members)))

    def _fit_one_table(self, sets: Sequence[Members]) -> bool:
        # The engine's work grows with the draws, and that of many small passes hardly does.
        return (
            len(sets) == 1
            or self._findings(set().union(*sets)) * self.case.draw_count <= MAX_ONE_TABLE_FINDINGS
        )

    def _passes(self, sets: Iterable[Members], shared: int) -> list[_Pass]:
        passes: list[_Pass] = []
        for stem, alike in groupby(sorted(sets, key=_stem), key=_stem):
            wider = tuple(sorted({*stem, *passes[-1].together})) if passes else stem
            if passes and self._findings(wider) <= shared:
                passes[-1].together = wider
            else:
                passes.append(_Pass(stem))
            passes[-1].sets.extend(alike)
        return passes

    def _run(self, work: _Pass) -> Iterator[tuple[Members, Floats]]:
        """The tables of one pass or, if the engine finds that too wide, of narrower ones."""
        ends = sorted({end for each in work.sets for end in each[-1:]} - {*work.together})
        try:
            # Coming back down the tree costs a table for each joint finding, so has its limits.
            is_narrow = self._findings(work.together) <= MAX_SHARED_FINDINGS * len(ends)
            found = self._tabulate(ends, work.together) if is_narrow else None
        except LimitError:
            found = None
        if found is not None:
            for members in work.sets:
                others = tuple(2 + at for at, c in enumerate(work.together) if c not in members)
                is_inside = not members or members[-1] in work.together
                table = found.joint if is_inside else found.each[self.clues[members[-1]]]
                yield members, table.sum(axis=others)
        elif len(narrower := self._passes(work.sets, 0)) > 1:
            for each in narrower:
                yield from self._run(each)
        else:
            yield from ((members, self._tabulate((), members).joint) for members in work.sets)


def _stem(members: Members) -> Members:
    return members[:-1]


def _marginals(
    table: Floats, rest: Sequence[int], sets: Sequence[Members], kept: int
) -> Iterator[tuple[Members, Floats]]:
    """Sum a table down to sorted sets that share their first `kept` members, and so their sums.

    The table's axes are the draw, the query, those members, and then the clues in `rest`.
    """
    for following, alike in groupby(sets, key=lambda members: members[kept : kept + 1]):
        if not following:
            yield next(alike), table.reshape(*table.shape[: 2 + kept], -1).sum(axis=-1)
            continue
        while rest[0] != following[0]:
            table, rest = table.sum(axis=2 + kept), rest[1:]
        yield from _marginals(table, rest[1:], list(alike), kept + 1)
