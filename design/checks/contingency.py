"""Tests of independence on tables of counts, as [stratum, level of a, level of b].

A Monte Carlo permutation test of G² = 2 Σ n log(n / expected), summed over strata. See
docs/methods.md.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Floats, Integers

ENOUGH = 400
"""Shuffling stops after this many tables as extreme as the data's: a relative error of 5%."""


@dataclass(frozen=True)
class PermutationTest:
    """G², its p-value with that figure's standard error, and the least p that the margins allow."""

    statistic: float
    p_value: float
    error: float
    least: float


def slopes(tables: Integers, a: Floats, b: Floats) -> tuple[Floats, Floats, Floats]:
    """In each stratum, the slope of `a` on `b`, its HC2 standard error, and the t test's p-value.

    For two-valued nodes the slope is a difference in means. What is undefined is NaN.

    >>> values = np.array([0.0, 1.0])
    >>> [each.round(3).item() for each in slopes(np.array([[[8, 3], [2, 7]]]), values, values)]
    [0.5, 0.203, 0.024]
    """
    from scipy.special import stdtr

    def total(cells: Floats) -> Floats:
        return np.asarray(np.where(tables > 0, tables * cells, 0).sum(axis=(1, 2), keepdims=True))

    with np.errstate(divide="ignore", invalid="ignore"):
        cases = total(np.ones(1))
        x, y = b - total(b) / cases, a[:, None] - total(a[:, None]) / cases
        spread = total(x**2)
        slope = total(x * y) / spread
        room = 1 - 1 / cases - x**2 / spread  # one minus the leverage
        scaled = np.where(room > 1e-12, (y - slope * x) ** 2 / room, np.nan)
        error = np.sqrt(total(x**2 * scaled)) / spread
        error = np.where(error > 1e-12 * abs(slope), error, np.nan)
        p_value = 2 * stdtr(cases - 2, -abs(slope / error))
    return slope.ravel(), error.ravel(), p_value.ravel()


def varies(tables: Integers) -> np.ndarray:
    """The strata in which both nodes take more than one value."""
    a, b = (np.count_nonzero(tables.sum(axis=axis), axis=1) > 1 for axis in (2, 1))
    return np.asarray(a & b)


def permutation_test(tables: Integers, most: int, rng: np.random.Generator) -> PermutationTest:
    """The chance of so large a G² when one node is shuffled within each stratum.

    Given its margins, a table of independent nodes is hypergeometric whatever their shares, so the
    test keeps its level in tables of any size. So does stopping early, by the rule of Besag and
    Clifford (1991): after `ENOUGH` extreme tables, or else after `most` in all.
    """
    rows, columns = tables.sum(axis=2), tables.sum(axis=1)
    observed = float(_entropy(tables).sum())
    slack = 1e-14 * observed + 1e-9
    parts: list[Floats] = []
    drawn = extreme = 0
    while drawn < most and extreme < ENOUGH:
        size = min(max(drawn, 2 * ENOUGH), most - drawn, max(1, BATCH_CELLS // tables.size))
        parts.append(_shuffled(rows, columns, size, rng))
        drawn, extreme = drawn + size, extreme + int((parts[-1] >= observed - slack).sum())
    scores = np.concatenate(parts)
    if extreme >= ENOUGH:
        drawn = int(np.flatnonzero(scores >= observed - slack)[ENOUGH - 1]) + 1
        p_value = ENOUGH / drawn
    else:
        p_value = (extreme + 1) / (drawn + 1)
    least = float((scores >= max(scores.max(), observed) - slack).mean())
    margins = _entropy(rows).sum() + _entropy(columns).sum() - _entropy(rows.sum(axis=1)).sum()
    error = math.sqrt(p_value * (1 - p_value) / drawn)
    gain = observed - float(margins)
    return PermutationTest(2 * gain if gain > slack else 0.0, p_value, error, least)


def holm(p_values: Floats) -> Floats:
    """Holm's adjustment, which holds the chance of any false alarm however the tests are related.

    >>> holm(np.array([0.04, 0.01, 0.5])).round(9).tolist()
    [0.08, 0.03, 0.5]
    """
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def _shuffled(rows: Integers, columns: Integers, size: int, rng: np.random.Generator) -> Floats:
    """The part of G² / 2 that the margins leave free, for `size` random sets of tables."""
    left = np.repeat(columns.T[:, None], size, axis=1)  # [level of b, shuffle, stratum]
    score = np.zeros(left.shape[1:])
    for row in rows.T[:-1]:
        wanted, others = np.broadcast_to(row, score.shape), left.sum(axis=0)
        for column in left[:-1]:
            others -= column
            cell = rng.hypergeometric(column, others, wanted)
            column -= cell
            wanted = wanted - cell
            score += _entropy(cell)
        left[-1] -= wanted
        score += _entropy(wanted)
    return np.asarray((score + _entropy(left).sum(axis=0)).sum(axis=1))


def _entropy(counts: Integers) -> Floats:
    return np.asarray(counts * np.log(np.maximum(counts, 1)))
