"""Data sets drawn from a posterior, censored and sought as the real one was."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Flags, Floats, Integers
from dsep.design.checks.missingness import Missingness
from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.inference.draws import Draws
from dsep.design.inference.simulation import draw_cases
from dsep.design.likelihood.patterns import log_chances
from dsep.design.limits import MAX_REPLICATED_VALUES
from dsep.design.model.causal import CausalModel
from dsep.design.query.expressions import holds
from dsep.errors import LimitError

MAX_JOINT = 2**10
"""Up to this many complete patterns, a replicate is one multinomial draw, whatever its size."""


@dataclass(frozen=True, eq=False)
class Replicates:
    """`count` data sets in one table, in order: row r is `counts[r]` cases of set `which[r]`."""

    count: int
    which: Integers
    levels: Mapping[str, Integers]
    counts: Integers

    @classmethod
    def of(cls, cases: Cases) -> Replicates:
        """The real data, as a batch of one."""
        columns = dict(zip(cases.nodes, cases.patterns.T, strict=True))
        return cls(1, np.zeros(len(cases.counts), dtype=int), columns, cases.counts)

    def totals(self, values: Floats | Flags) -> Floats:
        """For each data set, the sum over its cases of `values`, which are [row]."""
        return np.bincount(self.which, self.counts * values, minlength=self.count).astype(float)


def replicates(
    model: CausalModel,
    cases: Cases,
    missingness: Missingness,
    draws: Draws,
    picks: Integers,
    rng: np.random.Generator,
) -> Iterator[Replicates]:
    """In batches, one data set of the size of `cases` for each of the draws in `picks`."""
    names = [name for name in model.nodes if name in cases.nodes]
    cells = math.prod(model.variables[name].size for name in names)
    rows = min(cases.total, cells << len(missingness.rules)) if cells <= MAX_JOINT else cases.total
    if cells > MAX_JOINT and len(picks) * rows * len(model.nodes) > MAX_REPLICATED_VALUES:
        raise LimitError(
            f"{len(picks):,} replicates of {cases.total:,} cases with this many columns would take "
            "too long. Ask for fewer replicates, or check a sample of the cases."
        )
    shares = sum(each[0].size for each in draws.shares.values())
    step = max(1, BATCH_CELLS // max(rows * len(model.nodes), shares, min(cells, MAX_JOINT)))
    for start in range(0, len(picks), step):
        some = picks[start : start + step]
        batch = draws.take(some)
        make = _by_pattern if cells <= MAX_JOINT else _by_case
        yield _sought(model, make(model, names, batch, cases.total, rng), missingness, rng)


def _by_pattern(
    model: CausalModel, names: Sequence[str], draws: Draws, total: int, rng: np.random.Generator
) -> Replicates:
    grid = np.indices([model.variables[name].size for name in names]).reshape(len(names), -1).T
    every = Cases.of(names, grid)
    chances = np.exp(log_chances(model, every, draws))
    counts = rng.multinomial(total, chances / chances.sum(axis=1, keepdims=True))
    which, pattern = np.nonzero(counts)
    levels = dict(zip(names, every.patterns[pattern].T, strict=True))
    return Replicates(draws.count, which, levels, counts[which, pattern])


def _by_case(
    model: CausalModel, names: Sequence[str], draws: Draws, total: int, rng: np.random.Generator
) -> Replicates:
    """Draw every case, and draw again those that are censored."""
    which = np.repeat(np.arange(draws.count), total)
    levels = {name: np.empty(len(which), dtype=np.int16) for name in names}
    pending, spent = np.arange(len(which)), 0
    while len(pending):
        if (spent := spent + len(pending) + 100) > 200 * (len(which) + 1000):
            raise LimitError("Nearly every case is censored, so replicates would take too long.")
        found, _ = draw_cases(model, which[pending], rng, draws.shares)
        for name in names:
            levels[name][pending] = found[name]
        is_censored = np.zeros(len(pending), dtype=bool)
        for rule in model.censored:
            is_censored |= holds(rule, found, model.variables)
        pending = pending[is_censored]
    return Replicates(draws.count, which, levels, np.ones(len(which), dtype=np.int64))


def _sought(
    model: CausalModel, whole: Replicates, missingness: Missingness, rng: np.random.Generator
) -> Replicates:
    """Split each row into the cases in which a node is sought and those in which it is not."""
    seen, which, counts = dict(whole.levels), whole.which, whole.counts
    for name, rule in missingness.rules.items():
        found = rng.binomial(counts, rule.chances(seen, model.variables, len(counts)))
        halves = np.column_stack([found, counts - found])
        row, is_unseen = np.nonzero(halves)
        which, counts = which[row], halves[row, is_unseen]
        if len(row) > len(halves):
            seen = {key: each[row] for key, each in seen.items()}
        seen[name] = np.where(is_unseen, UNSEEN, seen[name])
    return Replicates(whole.count, which, seen, counts)
