"""Building the circuit of a data set.

The unobserved variables of a pattern fall into clusters, which are summed out apart. Patterns with
the same cluster are wired together, and sums that come out the same are kept once.
"""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.data.cases import UNSEEN, Cases, group_rows
from dsep.design.fitting.blocks import CERTAIN, IMPOSSIBLE, Factoring
from dsep.design.fitting.circuit import Circuit
from dsep.design.model.beliefs.types import distinct_rows
from dsep.errors import LimitError
from dsep.wording import listing

MAX_TERMS = 2**22
"""The most products that the sums over missing values may hold."""

MAX_GAPS = 50_000
"""The most different sets of nodes that cases may be missing."""

Cluster = tuple[frozenset[int], tuple[int, ...]]
"""Unobserved variables, and the factors that tie them together."""


@dataclass(frozen=True, eq=False)
class _Table:
    """`gates` is [pattern, *scope], with the scope sorted; `depth` counts the sums beneath."""

    scope: list[int]
    gates: Integers
    depth: int = 0


@dataclass(eq=False)
class _Sums:
    """The sums so far, by depth and width: the first gate's number, and [sum, term, factor]."""

    factoring: Factoring
    gates: int
    terms: int = 0
    layers: dict[tuple[int, int], list[tuple[int, Integers]]] = field(default_factory=dict)

    def sum_out(self, cluster: Cluster, levels: Integers) -> Integers:
        """The gate that holds the cluster's sum, for each pattern in `levels`."""
        hidden, numbers = cluster
        tables = [self._sliced(number, hidden, levels) for number in numbers]
        near = {v: {u for t in tables if v in t.scope for u in t.scope} for v in hidden}
        sizes = self.factoring.sizes
        while near:
            variable = min(near, key=lambda v: (math.prod([sizes[u] for u in near[v]]), v))
            clique = near.pop(variable)
            for other in clique - {variable}:
                near[other] = (near[other] | clique) - {variable}
            bucket = [table for table in tables if variable in table.scope]
            tables = [table for table in tables if variable not in table.scope]
            tables.append(self._sum(bucket, sorted(clique), variable, len(levels)))
        return tables[0].gates

    def _sliced(self, number: int, hidden: frozenset[int], levels: Integers) -> _Table:
        factor = self.factoring.factors[number]
        order = sorted(
            range(len(factor.scope)), key=lambda a: (factor.scope[a] in hidden, factor.scope[a])
        )
        seen = tuple([levels[:, v] for v in sorted(factor.scope) if v not in hidden])
        gates = factor.cells.transpose(order)[seen or None]
        return _Table(sorted(hidden.intersection(factor.scope)), gates)

    def _sum(self, bucket: list[_Table], clique: list[int], variable: int, rows: int) -> _Table:
        sizes = self.factoring.sizes
        shape = [rows, *(sizes[v] for v in clique)]
        self.terms += math.prod(shape)
        if self.terms > MAX_TERMS:
            owners = dict.fromkeys(self.factoring.owners[v] for v in clique)
            raise _too_many_gaps(f"sums of over {MAX_TERMS:,} terms (at {listing(owners)})")
        factors = np.empty((*shape, len(bucket)), dtype=np.int32)
        for place, table in enumerate(bucket):
            axes = [sizes[v] if v in table.scope else 1 for v in clique]
            factors[..., place] = table.gates.reshape(-1, *axes)
        axis = 1 + clique.index(variable)
        width, depth = shape.pop(axis), 1 + max(table.depth for table in bucket)
        sums = np.moveaxis(factors, axis, -2).reshape(-1, width, len(bucket))
        self.layers.setdefault((depth, width), []).append((self.gates, sums))
        first, self.gates = self.gates, self.gates + len(sums)
        rest = [v for v in clique if v != variable]
        return _Table(rest, np.arange(first, self.gates).reshape(shape), depth)

    def merged(self) -> tuple[list[tuple[Integers, Integers]], Integers]:
        """Each layer's distinct gates with their sums, and the gate that stands for each gate."""
        same = np.arange(self.gates, dtype=np.int32)
        layers = []
        for _, pieces in sorted(self.layers.items()):
            gates = np.concatenate([first + np.arange(len(sums)) for first, sums in pieces])
            most = max(sums.shape[2] for _, sums in pieces)
            sums = np.full((len(gates), pieces[0][1].shape[1], most), CERTAIN, dtype=np.int32)
            start = 0
            for _, piece in pieces:
                sums[start : start + len(piece), :, : piece.shape[2]] = same[piece]
                start += len(piece)
            sums.sort(axis=2)
            sums[sums[..., 0] == IMPOSSIBLE] = [IMPOSSIBLE, *[CERTAIN] * (most - 1)]
            distinct, which = distinct_rows(sums.reshape(len(sums), -1))
            distinct = distinct.reshape(-1, *sums.shape[1:])
            stands_for = np.empty(len(distinct), dtype=np.int32)
            stands_for[which] = gates
            possible = distinct[..., 0] != IMPOSSIBLE
            # A sum of no term, or of one term with one factor, needs no gate of its own.
            plain = (possible.sum(axis=1) < 2) & (distinct[..., :-1] <= CERTAIN).all(axis=(1, 2))
            stands_for[plain] = (distinct[..., -1] * possible)[plain].max(axis=1)
            same[gates] = stands_for[which]
            layers.append((stands_for[~plain], distinct[~plain]))
        return layers, same


def wire(factoring: Factoring, cases: Cases) -> Circuit:
    """The circuit whose value is the likelihood of `cases`."""
    levels, counts = _levels(factoring, cases)
    unseen = np.asfortranarray(levels == UNSEEN)
    in_cells = np.zeros(factoring.cell_count)
    for factor in factoring.factors:
        whole = np.flatnonzero(~unseen[:, factor.scope].any(axis=1))
        cells = factor.cells[tuple(levels[:, variable][whole] for variable in factor.scope)]
        in_cells += np.bincount(cells, counts[whole], factoring.cell_count)

    sums = _Sums(factoring, factoring.cell_count)
    tops = [(np.zeros(0, dtype=int), np.zeros(0, dtype=int))]  # patterns, and a gate for each
    for cluster, rows in _clusters(factoring, unseen).items():
        first: Integers = np.arange(len(rows))
        which = first
        if len(rows) > 8:
            scope = {v for number in cluster[1] for v in factoring.factors[number].scope}
            first, which = group_rows(levels[rows[:, None], sorted(scope)])
        tops.append((rows, sums.sum_out(cluster, levels[rows[first]])[which]))
    layers, same = sums.merged()
    patterns, gates = (np.concatenate(each) for each in zip(*tops, strict=True))
    gates = same[gates]
    in_gates = np.bincount(gates, counts[patterns], sums.gates).astype(float)
    in_gates[: len(in_cells)] += in_cells
    ends = range(len(levels) - 2, len(levels)) if factoring.censor else ()
    censor = [int(gates[patterns == row].max(initial=IMPOSSIBLE)) for row in ends]
    return _pruned(layers, in_gates, censor, factoring.cell_count, cases.total)


def _levels(factoring: Factoring, cases: Cases) -> tuple[Integers, Floats]:
    """[pattern, variable] and counts. Censoring adds a case that enters and one that does not."""
    rows = np.flatnonzero(cases.counts)
    extra = 2 if factoring.censor else 0
    levels = np.full((len(rows) + extra, len(factoring.sizes)), UNSEEN, dtype=np.int16, order="F")
    for name, column in zip(cases.nodes, cases.patterns.T, strict=True):
        if name in factoring.priors:
            levels[: len(rows), factoring.owners.index(name)] = column[rows]
    if factoring.censor:
        levels[:-1, factoring.censor], levels[-1, factoring.censor] = 0, 1
    return levels, np.append(cases.counts[rows], np.zeros(extra))


def _clusters(factoring: Factoring, unseen: Flags) -> dict[Cluster, Integers]:
    """Every cluster, with the patterns that have it."""
    gappy = np.flatnonzero(unseen.any(axis=1))
    first, which = group_rows(unseen[gappy].view(np.int8))
    if len(first) > MAX_GAPS:
        raise _too_many_gaps(f"sums for over {MAX_GAPS:,} different sets of missing nodes")
    gaps = unseen[gappy[first]]
    members = np.split(gappy[which.argsort(kind="stable")], np.bincount(which).cumsum()[:-1])
    found: dict[Cluster, list[Integers]] = defaultdict(list)
    for gap, needed, rows in zip(gaps, _needed(factoring, gaps), members, strict=False):
        for cluster in _connected(factoring, gap, needed):
            found[cluster].append(rows)
    return {cluster: np.concatenate(rows) for cluster, rows in found.items()}


def _needed(factoring: Factoring, gaps: Flags) -> Flags:
    """[gap, factor]. A factor that leads to nothing observed sums to 1, and is left out."""
    matters, before = ~gaps, -1
    needed = np.zeros((len(gaps), len(factoring.factors)), dtype=bool)
    while before != (before := int(needed.sum())):
        for number, factor in reversed(list(enumerate(factoring.factors))):
            needed[:, number] = matters[:, factor.outputs].any(axis=1)
            matters[:, factor.scope] |= needed[:, [number]]
    return needed


def _connected(factoring: Factoring, gap: Flags, needed: Flags) -> list[Cluster]:
    unseen = frozenset(np.flatnonzero(gap).tolist())
    clusters: list[Cluster] = []
    for number in np.flatnonzero(needed).tolist():
        if hidden := unseen.intersection(factoring.factors[number].scope):
            numbers: tuple[int, ...] = (number,)
            for touching in [each for each in clusters if not hidden.isdisjoint(each[0])]:
                clusters.remove(touching)
                hidden, numbers = hidden | touching[0], touching[1] + numbers
            clusters.append((hidden, numbers))
    return clusters


def _pruned(
    layers: list[tuple[Integers, Integers]],
    counts: Floats,
    censor: list[int],
    cell_count: int,
    total: int,
) -> Circuit:
    """The circuit of the gates that some case can reach, numbered afresh."""
    reached = counts > 0
    reached[[IMPOSSIBLE, CERTAIN, *censor]] = True
    kept: list[tuple[Integers, Integers]] = []
    for gates, sums in reversed(layers):
        if (used := reached[gates]).any():
            kept.insert(0, (gates[used], sums[used]))
            reached[sums[used]] = True
    cells = np.flatnonzero(reached[:cell_count])
    order = np.concatenate([cells, *(gates for gates, _ in kept)])
    number = np.zeros(len(counts), dtype=np.int32)
    number[order] = np.arange(len(order))
    ends = (int(number[censor[0]]), int(number[censor[1]])) if any(censor[1:]) else None
    return Circuit.of(cells, [number[sums] for _, sums in kept], counts[order], total, ends)


def _too_many_gaps(what: str) -> LimitError:
    return LimitError(
        f"What these data leave unobserved would need {what}. Fit fewer cases, or leave out "
        "nodes that are seldom observed, some confounds, or some causes of a node with strengths."
    )
