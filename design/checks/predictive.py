"""The second strategy: are the data unusual under the updated model? (Section 16.1.2)

Posterior predictive p-values (Gelman, Meng and Stern 1996). See docs/methods.md.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.checks import statistics as features
from dsep.design.checks.independence import check_level
from dsep.design.checks.missingness import how_sought
from dsep.design.checks.replicates import Replicates
from dsep.design.checks.replicates import replicates as draw_replicates
from dsep.design.checks.statistics import FeatureKind, Features, Function
from dsep.design.fitting.fit import Fit
from dsep.design.limits import MAX_REPLICATES
from dsep.design.seeds import Seed, generator
from dsep.design.sensitivity.rivals import check_fitted
from dsep.display import Block, Cell, Table
from dsep.errors import DsepError, look_up
from dsep.progress import Progress, as_progress, quietly
from dsep.results import Result, Row
from dsep.wording import counted, number

SHOWN_STATISTICS = 12


@dataclass(frozen=True, eq=False)
class Statistic:
    """One feature of the data, beside its value in each replicate that has one.

    `expected` is the mean of `replicated`, and `low` to `high` holds 95% of them. `p_value` is the
    share that lie at least as far from that mean as `observed` does, with its simulation `error`;
    `at_least` is the share that are at least `observed`. `adjusted` allows for the other checks.
    """

    name: str
    kind: FeatureKind
    observed: float
    replicated: Floats = field(repr=False)
    expected: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan
    error: float = math.nan
    at_least: float = math.nan
    adjusted: float = math.nan

    @property
    def title(self) -> str:
        """Its name as it stands after "the" in a sentence."""
        forms = {"count": f"number of {self.name}", "own": f'statistic "{self.name}"'}
        return forms.get(self.kind, self.name)


@dataclass(frozen=True, repr=False, eq=False)
class PredictiveChecks(Result):
    """Bayesian p-values. A statistic is unusual if its adjusted p-value is at most `level`."""

    row_type = Statistic

    statistics: tuple[Statistic, ...]
    replicates: int
    level: float
    notes: tuple[str, ...]

    def __getitem__(self, name: str) -> Statistic:
        return look_up(name, "a statistic here", {each.name: each for each in self.statistics})

    @property
    def by_surprise(self) -> list[Statistic]:
        """The statistics that could be judged, the most unusual first."""
        judged = (each for each in self.statistics if not math.isnan(each.p_value))
        return sorted(judged, key=lambda each: (each.adjusted, each.p_value))

    @property
    def failures(self) -> list[Statistic]:
        """The unusual statistics, the most unusual first."""
        return [each for each in self.by_surprise if each.adjusted <= self.level]

    def records(self) -> Sequence[Statistic]:
        """One row a statistic."""
        return self.statistics

    def summary(self) -> Row:
        """The conclusion, and the statistics behind it."""
        return {
            "conclusion": self.sentence(),
            "replicates": self.replicates,
            "level": self.level,
            "unusual": tuple(each.name for each in self.failures),
            "notes": self.notes,
        }

    def sentence(self) -> str:
        """The conclusion in words."""
        total = counted(len(self.by_surprise), "feature")
        if not (failures := self.failures):
            return f"Of {total} of the data, none is unusual under the updated model."
        worst = failures[0]
        return (
            f"Of {total} of the data, the updated model fails to reproduce {len(failures):,}"
            f"{'. Above all,' if failures[1:] else ':'} the {worst.title} is "
            f"{number(worst.observed)} in the data, and {number(worst.low)} to "
            f"{number(worst.high)} in 95% of replicates."
        )

    def blocks(self) -> Iterator[Block]:
        """The conclusion, then the user's own statistics and the most unusual of the others."""
        yield self.sentence()
        judged = sorted(self.by_surprise, key=lambda each: each.kind != "own")
        rows: list[list[Cell]] = [
            [
                s.name,
                *(round(x, 12) for x in (s.observed, s.expected, s.low, s.high)),
                s.p_value,
                s.adjusted,
            ]
            for s in judged[:SHOWN_STATISTICS]
        ]
        headers = ["feature", "observed", "expected", "2.5%", "97.5%", "p", "adjusted p"]
        yield Table(headers, rows, len(judged) - len(rows))
        error = max((each.error for each in judged), default=0)
        yield (
            f"Each p is two-sided, from {counted(self.replicates, 'replicate')}, with a simulation "
            f"error of at most {error:.1g}. Bayesian p-values are not calibrated: the model has "
            "already seen these data, so a large one is weak comfort."
        )
        if undefined := len(self.statistics) - len(judged):
            yield f"Undefined in these data, and so not judged: {counted(undefined, 'feature')}."
        yield from self.notes


def predictive_checks(
    posterior: Fit,
    statistics: Mapping[str, Function] | None = None,
    *,
    replicates: int = 4000,
    level: float = 0.05,
    seed: Seed = 0,
    progress: Progress | bool = quietly,
) -> PredictiveChecks:
    """Set the data's means, correlations and counts of data types beside those of replicates.

    `statistics` are more features: functions of a DataFrame with one row a case. They should not
    depend on the order of the rows.

    >>> from dsep.design import Model
    >>> data = Model("X -> Y; M").keep("Y", "Y = X").simulate(60, seed=1)
    >>> checks = predictive_checks(Model("X -> M -> Y").fit(data, seed=1))
    >>> checks["correlation of X and Y"].p_value, checks["mean of Y"].p_value > 0.5
    (0.0, True)
    """
    progress = as_progress(progress)
    check_fitted(posterior)
    check_level(level)
    if not 100 <= replicates <= MAX_REPLICATES:
        raise DsepError(f"Ask for 100 to {MAX_REPLICATES:,} replicates, not {replicates:,}.")
    model, cases, rng = posterior.model, posterior.cases, generator(seed)
    missingness = how_sought(model, cases)
    variables = {name: model.variables[name] for name in cases.nodes}
    kinds = [features.means(variables), features.correlations(variables)]
    if statistics:
        kinds.append(features.own(variables, statistics, replicates * cases.total * len(variables)))
    picks = np.resize(rng.permutation(posterior.draws.count), replicates)
    batches = draw_replicates(model, cases, missingness, posterior.draws, picks, rng)
    first = next(batches)
    kinds.insert(2, features.type_counts(variables, cases, first))
    kinds = [kind for kind in kinds if kind.names]
    observed = [kind.of(Replicates.of(cases))[0] for kind in kinds]
    parts, done = [], 0
    for batch in chain([first], batches):
        parts.append([kind.of(batch) for kind in kinds])
        progress(done := done + batch.count, replicates)
    tables = map(np.concatenate, zip(*parts, strict=True))
    found = (_judged(*each, len(kinds)) for each in zip(kinds, observed, tables, strict=True))
    return PredictiveChecks(tuple(chain.from_iterable(found)), replicates, level, missingness.notes)


def _judged(kind: Features, observed: Floats, table: Floats, kinds: int) -> list[Statistic]:
    """Each statistic's p-value, and that of the most extreme of its kind being as extreme.

    The second allows for the rest of the kind however they are correlated (Westfall and Young's
    maximum statistic), and is multiplied by the number of kinds.
    """
    found, distances = [], {}
    extremes = np.zeros(len(table))  # in standard deviations
    for name, value, column in zip(kind.names, observed.tolist(), table.T, strict=True):
        defined = np.isfinite(column)
        found.append(each := Statistic(name, kind.name, value, values := column[defined]))
        if not math.isfinite(value) or len(values) < len(column) / 10:
            continue
        mean, scale = float(values.mean()), float(values.std())
        slack = 1e-9 * (scale + abs(mean))
        p_value = float((abs(values - mean) >= abs(value - mean) - slack).mean())
        low, high = np.quantile(values, [0.025, 0.975]).tolist()
        error = math.sqrt(max(p_value * (1 - p_value), 1 / len(values)) / len(values))
        at_least = float((values >= value - slack).mean())
        found[-1] = Statistic(
            name, each.kind, value, values, mean, low, high, p_value, error, at_least
        )
        if scale > slack:
            extremes[defined] = np.maximum(extremes[defined], abs(values - mean) / scale)
            distances[len(found) - 1] = (abs(value - mean) - slack) / scale
    for place, each in enumerate(found):
        share = float((extremes >= distances[place]).mean()) if place in distances else each.p_value
        found[place] = replace(each, adjusted=float(np.clip(share * kinds, each.p_value, 1)))
    return found
