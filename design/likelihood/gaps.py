"""Planning the sums over what was not observed: variable elimination, for many patterns at once.

What a pattern observes cuts the network into small pieces, however wide the whole is. So each
pattern is eliminated over its own gaps alone, and sums that come out the same are kept once. The
plan is an arithmetic circuit, whose *gates* are the cells and then the sums. See docs/methods.md.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Flags, Integers
from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.inference.ordering import elimination_order
from dsep.design.likelihood.cells import CERTAIN, IMPOSSIBLE, Cells
from dsep.design.model.beliefs.types import distinct_rows
from dsep.design.model.network import Network
from dsep.design.query.expressions import mentioned
from dsep.errors import LimitError
from dsep.wording import listing

MAX_TERMS = 2**22
"""The most products that the sums over missing values may hold."""


class TooManyGaps(LimitError):
    """The sums over what some patterns leave unobserved would not fit."""


@dataclass(frozen=True, eq=False)
class _Tables:
    """A table for each of some patterns: where it starts in `gates`, and each gap's stride there.

    `strides` is [variable of `scope`, table], and is 0 where the variable is not in that table.
    """

    gates: Integers
    scope: Integers
    patterns: Integers
    starts: Integers
    strides: Integers

    def where(self, chosen: Flags) -> _Tables:
        strides = self.strides[:, chosen]
        used = strides.any(axis=1)
        patterns, starts = self.patterns[chosen], self.starts[chosen]
        return _Tables(self.gates, self.scope[used], patterns, starts, strides[used])


class Plan:
    """The chance of each pattern, as a product of gates.

    After the patterns of `cases` come two more that observe nothing: a case that enters the data,
    and one that is censored. `results` pairs some patterns with a gate that each is multiplied by.
    Each entry of `sums` has the width of some new gates, and their terms as [term, factor].
    """

    def __init__(self, cells: Cells, cases: Cases) -> None:
        self.cells, self.gates = cells, len(cells.fixed)
        self.patterns = len(cases.patterns) + 2
        self.results: list[tuple[Integers, Integers]] = []
        self.sums: list[tuple[Integers, Integers]] = []
        self._sizes = np.array(cells.network.sizes)
        self._terms = 0

        levels = np.full((len(self._sizes), self.patterns), UNSEEN, dtype=np.int16)
        for name, column in zip(cases.nodes, cases.patterns.T, strict=True):
            if name in cells.real:
                levels[cells.real[name], :-2] = column
        levels[cells.censor, :-1], levels[cells.censor, -1] = 0, 1
        needed = _needed(cells, levels)
        rows = zip(levels, cells.network.owners, strict=True)
        order = _order(cells.network, [UNSEEN in row[needed[owner]] for row, owner in rows])
        self._turn = np.argsort(order)
        self._buckets: list[list[_Tables]] = [[] for _ in order]

        for number, (variables, _) in enumerate(cells.network.factors):
            scope = np.array(variables)
            patterns = np.flatnonzero(needed[cells.owners[number]]).astype(np.int32)
            seen, shape = levels[scope][:, patterns], self._sizes[scope]
            strides = (shape.prod() // shape.cumprod()).astype(np.int32)[:, None]
            starts, steps = (strides * seen.clip(0)).sum(axis=0), strides * (seen == UNSEEN)
            self._file(_Tables(cells.tables[number], scope, patterns, starts, steps))
        for variable, bucket in zip(order, self._buckets, strict=True):
            if bucket:
                self._sum_out(variable, bucket)
                bucket.clear()

    def _file(self, tables: _Tables) -> None:
        """Put each table in the bucket of its first gap, or among the results if it has none."""
        never = len(self._buckets)
        turns = np.where(tables.strides, self._turn[tables.scope, None], never)
        firsts = turns.min(axis=0, initial=never)
        for first in np.flatnonzero(np.bincount(firsts)):
            part = tables.where(firsts == first)
            if first == never:
                self.results.append((part.patterns, part.gates[part.starts]))
            else:
                self._buckets[first].append(part)

    def _sum_out(self, variable: int, bucket: list[_Tables]) -> None:
        """Multiply each pattern's tables that hold `variable`, and sum it out of the product."""
        scope = np.setdiff1d(np.concatenate([each.scope for each in bucket]), variable)
        patterns, met = np.unique(np.concatenate([t.patterns for t in bucket]), return_counts=True)
        shapes = np.ones((len(scope), len(patterns)), dtype=int)
        for tables in bucket:
            for other, stride in zip(tables.scope, tables.strides, strict=True):
                holders = patterns.searchsorted(tables.patterns[stride > 0])
                shapes[np.ix_(scope == other, holders)] = self._sizes[other]
        size = self._sizes[variable]
        if self._terms + size * shapes.prod(axis=0, dtype=float).sum() > MAX_TERMS:
            raise self._refusal([variable, *scope])
        lengths, strides = shapes.prod(axis=0), shapes.cumprod(axis=0) // shapes
        starts = lengths.cumsum() - lengths

        terms = np.full((lengths.sum(), size, met.max()), CERTAIN, dtype=np.int32)
        filled = np.zeros(len(patterns), dtype=int)  # how many factors each pattern's terms have
        for tables in bucket:
            own = patterns.searchsorted(tables.patterns)
            table = np.repeat(np.arange(len(own)), lengths[own])  # an entry a cell of the result
            cell = np.arange(len(table)) - (lengths[own].cumsum() - lengths[own])[table]
            pattern, source = own[table], tables.starts[table]
            for other, stride in zip(tables.scope, tables.strides[:, table], strict=True):
                level = np.arange(size)[:, None]
                if other != variable:
                    level = cell // strides[scope.searchsorted(other), pattern] % self._sizes[other]
                source = source + level * stride
            terms[starts[pattern] + cell, :, filled[pattern]] = tables.gates[source].T
            filled[own] += 1
        self._file(_Tables(self._gates_for(terms), scope, patterns, starts, strides * (shapes > 1)))

    def _gates_for(self, terms: Integers) -> Integers:
        """A gate for each sum in `terms`, which is [sum, term, factor]. Equal sums share one."""
        terms.sort(axis=2)
        terms[terms[..., 0] == IMPOSSIBLE] = IMPOSSIBLE
        distinct, which = distinct_rows(terms.reshape(len(terms), -1))
        distinct = distinct.reshape(-1, *terms.shape[1:])
        is_possible = distinct[..., 0] != IMPOSSIBLE
        widths = is_possible.sum(axis=1)
        gates = np.where(widths, self.gates + np.arange(len(widths)), IMPOSSIBLE)
        self.sums.append((widths, distinct[is_possible]))
        self.gates += len(widths)
        self._terms += widths.sum()
        return gates.astype(np.int32)[which]

    def _refusal(self, variables: list[int]) -> TooManyGaps:
        names = dict.fromkeys(filter(None, (self.cells.network.owners[v] for v in variables)))
        return TooManyGaps(
            f"What these data leave unobserved would need sums of over {MAX_TERMS:,} terms (at "
            f"{listing(names)}). Fit fewer cases, or leave out nodes that are seldom observed, "
            "some confounds, or some causes of a node with strengths."
        )


def _needed(cells: Cells, levels: Integers) -> dict[str, Flags]:
    """The patterns that need each node. One that leads to nothing observed sums to 1."""
    model, everywhere = cells.model, np.ones(levels.shape[1], dtype=bool)
    needed = dict.fromkeys(model.nodes, ~everywhere)
    needed |= {name: levels[variable] != UNSEEN for name, variable in cells.real.items()}
    needed |= dict.fromkeys(
        ["", *(n for rule in model.censored for n in mentioned(rule))], everywhere
    )
    pending = list(model.nodes)
    while pending:
        node = model.nodes[pending.pop()]
        for other in (*node.parents, *node.earlier):
            if (needed[node.name] > needed[other]).any():
                needed[other] = needed[other] | needed[node.name]
                pending.append(other)
    return needed


def _order(network: Network, has_gaps: list[bool]) -> list[int]:
    """The variables in an order that would suit a pattern with every gap there is."""
    factors = [(tuple(v for v in scope if has_gaps[v]), table) for scope, table in network.factors]
    everything = range(len(network.sizes))
    try:
        steps = elimination_order(Network(network.sizes, network.owners, factors), []).steps
    except LimitError:  # no pattern need have them all: those that meet few tables go first
        return sorted(everything, key=lambda v: sum(len(s) for s, _ in factors if v in s))
    return list(dict.fromkeys([*(v for summed, _ in steps for v in summed), *everything]))
