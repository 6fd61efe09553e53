"""The third strategy: how well is each case predicted from all the others? (Section 16.1.3)

Pareto-smoothed importance sampling (Vehtari, Gelman and Gabry 2017), done once for each data type:
weighting each draw λ by 1 / P(type | λ) turns the posterior into the one that lacks such a case.
See docs/methods.md.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.checks.missingness import how_sought
from dsep.design.checks.pareto import smoothed
from dsep.design.data.cases import Cases
from dsep.design.fitting.fit import Fit
from dsep.design.fitting.fit import refit as fit_again
from dsep.design.inference.draws import Draws, draw_prior
from dsep.design.likelihood.patterns import log_chances
from dsep.design.seeds import Seed, generator
from dsep.design.sensitivity.rivals import check_fitted
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.progress import Progress, as_progress, quietly
from dsep.results import Result, Row
from dsep.wording import counted

MAX_SHAPE = 0.7
"""Weights whose tail has a Pareto shape above this are not used."""

MILD = math.log(10)
"""Weights that all lie within this ratio of each other have no tail to smooth."""


@dataclass(frozen=True)
class DataType:
    """One pattern of observed values, and the log of its chance when one such case is left out.

    `expected` is the count at that chance, given how the nodes were sought. `pareto_k` judges the
    weights, and is NaN where they are too even to need it. Above the limit, the model was
    `refitted` without the case.
    """

    label: str
    count: int
    log_likelihood: float
    likelihood: float
    expected: float
    pareto_k: float
    refitted: bool


@dataclass(frozen=True, repr=False, eq=False)
class LeaveOneOut(Result):
    """The log of the product of each case's chance, given all the other cases.

    `error` is its standard error over samples of cases, and `simulation_error` that from the draws.
    `types` go with the patterns of `cases`.
    """

    row_type = DataType

    log_likelihood: float
    error: float
    simulation_error: float
    types: tuple[DataType, ...]
    cases: Cases

    def records(self) -> Sequence[DataType]:
        """One row a data type."""
        return self.types

    def summary(self) -> Row:
        """The total and its errors."""
        return {
            "log_likelihood": self.log_likelihood,
            "error": self.error,
            "simulation_error": self.simulation_error,
            "cases": self.cases.total,
            "refitted": sum(each.refitted for each in self.types),
        }

    def blocks(self) -> Iterator[Block]:
        """The total, then the data types, the commonest first."""
        refitted = sum(each.refitted for each in self.types)
        yield (
            f"The leave-one-out log-likelihood of the {counted(self.cases.total, 'case')} is "
            f"{self.log_likelihood:,.1f} (standard error {self.error:,.1f}, Monte Carlo error "
            f"{self.simulation_error:.1g}). Higher is better, among models of the same data."
        )
        shown = sorted(self.types, key=lambda each: -each.count)[:SHOWN_ROWS]
        rows: list[list[Cell]] = [
            [t.label, t.count, t.expected, t.likelihood, t.log_likelihood, "refitted" * t.refitted]
            for t in shown
        ]
        headers = ["data type", "cases", "expected", "chance", "log", ""][: 5 + bool(refitted)]
        yield Table(headers, [row[: len(headers)] for row in rows], len(self.types) - len(rows))


def leave_one_out(
    posterior: Fit, *, refit: bool = False, seed: Seed = None, progress: Progress | bool = quietly
) -> LeaveOneOut:
    """Predict each case from the others: by weights where they can be trusted, or else by a fit.

    `refit` fits anew for every data type. Without a `seed`, the posterior's own is used.

    >>> from dsep.design import Model
    >>> cases = Cases.of("X", [[0], [1]], [30, 10])
    >>> [round(each.likelihood, 1) for each in leave_one_out(Model("X").fit(cases, seed=1)).types]
    [0.7, 0.2]
    """
    progress = as_progress(progress)
    check_fitted(posterior)
    model, cases = posterior.model, posterior.cases
    rng = generator(posterior.seed if seed is None else seed)
    logs = np.ascontiguousarray(log_chances(model, cases, posterior.draws).T)  # [pattern, draw]
    limit = min(MAX_SHAPE, 1 - 1 / math.log10(logs.shape[1]))
    sought = how_sought(model, cases).chances(cases, model.variables)
    types, influence, variance = [], np.zeros(logs.shape[1]), 0.0
    for place, (count, chances) in enumerate(zip(cases.counts.tolist(), logs, strict=True)):
        progress(place, len(logs))
        weights, shape = (chances, math.nan) if refit else _log_weights(chances)
        if is_refitted := refit or shape > limit:
            draws = _without_one(posterior, place, rng)
            alone = Cases.of(cases.nodes, cases.patterns[[place]])
            value, terms = _mean(log_chances(model, alone, draws)[:, 0], None)
            variance += float(draws.error(count * terms)) ** 2
        else:
            value, terms = _mean(chances, weights)
            influence += count * terms
        label, chance = cases.label(place, model.variables), math.exp(value)
        expected = chance * cases.total * sought[place]
        types.append(DataType(label, count, value, chance, expected, shape, is_refitted))
    values = np.array([each.log_likelihood for each in types])
    simulation_error = math.sqrt(variance + posterior.draws.error(influence) ** 2)
    total = float(cases.counts @ values)
    return LeaveOneOut(total, total_error(values, cases), simulation_error, tuple(types), cases)


def total_error(values: Floats, cases: Cases) -> float:
    """The standard error of a sum over cases, of `values` that are [pattern]."""
    deviations = values - cases.counts @ values / cases.total
    return math.sqrt(cases.total * (cases.counts @ deviations**2) / max(cases.total - 1, 1))


def _log_weights(logs: Floats) -> tuple[Floats, float]:
    """Log weights that add up to 1, and the Pareto shape of their tail."""
    if not np.isfinite(logs).all():
        return logs, math.inf
    if np.ptp(logs) < MILD:
        return -logs + logs.min() - math.log(np.exp(logs.min() - logs).sum()), math.nan
    return smoothed(-logs)


def _mean(logs: Floats, log_weights: Floats | None) -> tuple[float, Floats]:
    """The log of a weighted mean of chances, and each draw's influence on that figure."""
    weights = np.full(len(logs), 1 / len(logs)) if log_weights is None else np.exp(log_weights)
    parts = weights * np.exp(logs - logs.max())
    return math.log(parts.sum()) + float(logs.max()), len(logs) * (parts / parts.sum() - weights)


def _without_one(posterior: Fit, place: int, rng: np.random.Generator) -> Draws:
    """Draws from a fit to all the cases but one that shows this pattern."""
    model, cases = posterior.model, posterior.cases
    counts = cases.counts - (np.arange(len(cases.counts)) == place)
    if not counts.any():
        return draw_prior(model, posterior.draws.count, seed=rng)
    rest = Cases.of(cases.nodes, cases.patterns, counts)
    return fit_again(posterior, model, rest, seed=rng).draws
