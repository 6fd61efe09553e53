"""The acyclic graphs that have the required ancestry, as a binary decision diagram.

Edges are decided one at a time. All that a later decision needs from the earlier ones is which
nodes already lead to which, and only among the nodes that still have edges to decide. So the
49 million graphs with four clues pass through a few thousand states, which count and order them.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from dsep.errors import LimitError
from dsep.families.rules import Pair, Rules
from dsep.masks import ones
from dsep.sweep import EVERY

MAX_DIAGRAM_STATES = 2_000_000
BATCH_GRAPHS = 2**18
"""The most graphs judged at once: enough to hide Python's overhead, yet fit a processor's cache."""

REMEMBERED_GRAPHS = 2**13
"""Endings of up to this many graphs are remembered, since many beginnings share them."""

DEAD, DONE = 0, 1


class Stem(NamedTuple):
    """All the graphs that begin with these decisions, which lead to this state."""

    decisions: tuple[bool, ...]
    state: int


class Reach:
    """Who leads to whom, as a square matrix in one integer: bit `a * size + b` for a to b."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.identity = sum(self.bit(node, node) for node in range(size))
        self._row, self._column = ones(size), sum(self.bit(node, 0) for node in range(size))

    def bit(self, a: int, b: int) -> int:
        """The matrix in which only `a` leads to `b`."""
        return 1 << a * self.size + b

    def adding(self, matrix: int, a: int, b: int) -> int:
        """With the edge a -> b, whatever led to `a` leads to whatever `b` led to."""
        return matrix | (matrix >> a & self._column) * (matrix >> b * self.size & self._row)

    def closure(self, edges: Iterable[Pair]) -> int:
        """The matrix of a graph with these edges."""
        matrix = self.identity
        for a, b in edges:
            matrix = self.adding(matrix, a, b)
        return matrix

    def between(self, starts: Iterable[int], ends: Iterable[int]) -> int:
        """The matrix in which each of `starts` leads to each of `ends`."""
        return sum({self.bit(a, 0) for a in starts}) * sum({1 << b for b in ends})


@dataclass(frozen=True)
class Diagram:
    """For each state, where the next edge's absence and presence lead, and how many graphs do."""

    without: list[int]
    with_: list[int]
    counts: list[int]
    root: int

    @classmethod
    def of(cls, rules: Rules) -> Diagram:
        """Find the states edge by edge, then merge those that have the same futures."""
        reach = Reach(len(rules.nodes))
        start = reach.closure(rules.required)
        layers: list[dict[int, tuple[int, int | None]]] = []
        matrices = {start}
        for (a, b), keep in zip(rules.optional, _still_needed(rules, reach), strict=True):
            cycle = reach.bit(b, a)
            layer = {
                m: (m & keep, None if m & cycle else reach.adding(m, a, b) & keep) for m in matrices
            }
            layers.append(layer)
            matrices = {m for pair in layer.values() for m in pair if m is not None}
            if sum(map(len, layers)) + len(matrices) > MAX_DIAGRAM_STATES:
                raise LimitError(
                    "The family is too intricate to count. Require or forbid more edges."
                )
        needed = sum(reach.bit(a, b) for a, b in rules.ancestry)
        state_of: dict[int | None, int] = {m: DONE for m in matrices if m & needed == needed}
        states, counts = {(DEAD, DEAD): DEAD}, [0, 1]
        for layer in reversed(layers):
            after, state_of = state_of, {}
            for matrix, (absent, present) in layer.items():
                pair = after.get(absent, DEAD), after.get(present, DEAD)
                if pair not in states:
                    states[pair] = len(counts)
                    counts.append(counts[pair[0]] + counts[pair[1]])
                state_of[matrix] = states[pair]
        without, with_ = ([DEAD, *branch] for branch in zip(*states, strict=True))
        return cls(without, with_, counts, state_of.get(start, DEAD))

    @property
    def size(self) -> int:
        """How many graphs there are."""
        return self.counts[self.root]

    def stems(self, most: int = BATCH_GRAPHS, start: Stem | None = None) -> Iterator[Stem]:
        """Split the graphs, in order, into stems of at most `most`."""
        pending = [start or Stem((), self.root)]
        while pending:
            decisions, state = stem = pending.pop()
            if self.counts[state] > most:
                pending.append(Stem((*decisions, True), self.with_[state]))
                pending.append(Stem((*decisions, False), self.without[state]))
            elif state != DEAD:
                yield stem

    def decisions(self, stem: Stem, place: int) -> list[bool]:
        """Which optional edges the graph at `place` within a stem has."""
        decisions, state = list(stem.decisions), stem.state
        while state != DONE:
            skipped = self.counts[self.without[state]]
            decisions.append(present := place >= skipped)
            place -= skipped * present
            state = (self.with_ if present else self.without)[state]
        return decisions

    def edge_masks(self) -> Callable[[Stem], list[int]]:
        """A function that gives, for each optional edge, which of a stem's graphs have it."""

        def endings(state: int) -> list[int]:
            return (remembered if self.counts[state] <= REMEMBERED_GRAPHS else joined)(state)

        def joined(state: int) -> list[int]:
            if state == DONE:
                return []
            absent, present = self.without[state], self.with_[state]
            shift = self.counts[absent]
            this = ones(self.counts[present]) << shift
            if DEAD in (absent, present):
                return [this, *endings(absent or present)]
            pairs = zip(endings(absent), endings(present), strict=True)
            return [this, *[first | second << shift for first, second in pairs]]

        remembered = lru_cache(maxsize=2**13)(joined)
        return lambda stem: [EVERY * present for present in stem.decisions] + endings(stem.state)


def estimated_size(rules: Rules, probes: int = 200) -> int:
    """Knuth's estimate: the mean, over random ways of deciding, of the product of the choices."""
    reach, chance, total = Reach(len(rules.nodes)), random.Random(0), 0
    start = reach.closure(rules.required)
    for _ in range(probes):
        matrix, choices = start, 0
        for a, b in rules.optional:
            if not matrix & reach.bit(b, a):
                choices += 1
                if chance.random() < 0.5:
                    matrix = reach.adding(matrix, a, b)
        total += all(matrix & reach.bit(a, b) for a, b in rules.ancestry) << choices
    return total // probes


def _still_needed(rules: Rules, reach: Reach) -> Iterator[int]:
    """After each decision, the entries that could yet be part of a cycle or of a required path."""
    nodes = range(reach.size)
    possible = reach.closure(rules.required + rules.optional)
    useful = sum(reach.bit(a, b) for a in nodes for b in nodes if possible & reach.bit(b, a))
    for start, end in rules.ancestry:
        onwards = [node for node in nodes if possible & reach.bit(start, node)]
        useful |= reach.between(onwards, (n for n in nodes if possible & reach.bit(n, end)))
    for decided in range(1, len(rules.optional) + 1):
        # An old path matters from where a new edge ends to where another starts.
        gaps = [*((b, a) for a, b in rules.optional[decided:]), *rules.ancestry]
        yield reach.identity | useful & reach.between((a for a, _ in gaps), (b for _, b in gaps))
