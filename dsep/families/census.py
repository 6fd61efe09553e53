"""Counting a family's graphs by when their clue can be informative, or by its role."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dsep.display import SHOWN_ROWS, Block, Table
from dsep.families.batches import Batch, batches
from dsep.families.diagram import BATCH_GRAPHS, Diagram, Stem
from dsep.families.rules import Filter, Rules
from dsep.informativeness import conditions_label
from dsep.masks import subset
from dsep.progress import Progress, quietly
from dsep.results import Result, Row
from dsep.wording import counted, listing, percent

if TYPE_CHECKING:
    from concurrent.futures import Executor

TOTAL = "total"
SHARDS = 256
"""A census is cut into about this many tasks, unless they would be too small to send."""


@dataclass(frozen=True, repr=False)
class Census(Result):
    """How many of a family's `size` graphs have each pattern of informativeness, or each role.

    A pattern has one digit for each subset of `over`: "0011" is informative given Y or XY, and not
    given nothing or X. With several `clues`, a graph counts wherever any of them does.
    """

    size: int
    by: str
    counts: Mapping[str, int]
    clues: tuple[str, ...]
    over: tuple[str, ...]

    @property
    def columns(self) -> Sequence[str]:
        """What is counted, then the count and its share of the family."""
        kinds = ("role",) if self.by == "role" else ("pattern", "informative_given")
        return (*kinds, "graphs", "share")

    def rows(self) -> Iterator[Row]:
        """One row for each pattern or role that occurs, the commonest first."""
        for key, count in self.counts.items():
            sets = (subset(self.over, number) for number, flag in enumerate(key) if flag == "1")
            kinds = (key,) if self.by == "role" else (key, conditions_label(sets))
            yield dict(zip(self.columns, (*kinds, count, count / self.size), strict=True))

    def summary(self) -> Row:
        """The family's size, and what was counted."""
        return {"size": self.size, "clues": self.clues, "over": self.over}

    def blocks(self) -> Iterator[Block]:
        """The size, then the counts."""
        size = f"The family has {counted(self.size, 'graph')}."
        if not self.counts:
            yield size
            return
        clue = listing(self.clues, last="or")
        heading = f"role of {clue}" if self.by == "role" else f"{clue} can be informative given"
        rows = [list(row.values())[-3:] for row in self.rows()]
        shown = [[kind, count, percent(share)] for kind, count, share in rows[:SHOWN_ROWS]]
        yield size + (
            " A graph can count in several rows." * (self.by == "role" or len(self.clues) > 1)
        )
        yield Table([heading, "graphs", "share"], shown, len(rows) - len(shown))
        if self.by != "role":
            yield "0 stands for nothing observed."


@dataclass(frozen=True)
class Survey:
    """All that a worker needs in order to count a part of a family."""

    rules: Rules
    filters: tuple[Filter, ...]
    diagram: Diagram
    clues: tuple[int, ...]
    by: str

    def run(self, executor: Executor | None, progress: Progress) -> Census:
        """Count the whole family, here or on the executor's workers."""
        if executor is None:
            counts = self.count(self.diagram.stems(), progress)
        else:
            counts = self._sharded(executor, progress)
        size = counts.pop(TOTAL, 0)
        ordered = dict(sorted((+counts).items(), key=lambda item: (-item[1], item[0])))
        names = self.rules.names
        return Census(size, self.by, ordered, names(self.clues), names(self.rules.over))

    def count(self, stems: Iterable[Stem], progress: Progress = quietly) -> Counter[str]:
        """The counts within some stems."""
        counts: Counter[str] = Counter()
        done = 0
        for batch in batches(self.rules, self.filters, self.diagram, stems):
            if batch.kept:
                counts.update({key: mask.bit_count() for key, mask in self._groups(batch).items()})
            progress(done := done + batch.size, self.diagram.size)
        return counts

    def _groups(self, batch: Batch) -> dict[str, int]:
        groups = defaultdict(int, {TOTAL: batch.kept})
        for clue in self.clues:
            masks = batch.roles[clue] if self.by == "role" else batch.patterns(clue)
            for key, mask in masks.items():
                groups[key] |= mask & batch.kept
        return groups

    def _shard(self, stem: Stem) -> Counter[str]:
        return self.count(self.diagram.stems(start=stem))

    def _sharded(self, executor: Executor, progress: Progress) -> Counter[str]:
        from concurrent.futures import as_completed

        size = self.diagram.size
        most = max(size // SHARDS, min(16 * BATCH_GRAPHS, size // 4), 1)
        shards = {executor.submit(self._shard, stem): stem for stem in self.diagram.stems(most)}
        counts: Counter[str] = Counter()
        done = 0
        try:
            for shard in as_completed(shards):
                counts.update(shard.result())
                progress(done := done + self.diagram.counts[shards[shard].state], size)
        finally:
            for shard in shards:  # after an error or Ctrl-C, leave the executor no work
                shard.cancel()
        return counts
