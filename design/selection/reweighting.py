"""How much further data are expected to teach, judged by reweighting draws of the shares.

This is preposterior analysis (Raiffa and Schlaifer 1961). By the law of total variance, data D are
expected to remove Var(E[Q | D]), and E[Q | D] = Σ Q(λ) P(D | λ) / Σ P(D | λ) over the draws λ:
importance sampling. A linear guess at E[Q | D] serves as a control variate, and a jackknife over
batches of draws removes the leading bias. See docs/methods.md.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.inference.error import BATCHES, monte_carlo_error

MAX_DATA_SETS = 256
"""Up to this many possible data sets are all weighed; of more, `SIMULATED` are drawn."""

SIMULATED = 512

NOISY = 0.005
"""If simulating only so many leaves an error over this, a better guess takes most of it out."""

MIN_EFFECTIVE = 30
"""The fewest draws that the weights may typically rest on."""

MAX_REGRESSED = 256
"""The most findings whose counts the query is regressed on."""

_LOG_ZERO = -1e4


@dataclass(frozen=True, eq=False)
class Search:
    """One search repeated in `cases` alike cases. `chances` is [draw, finding].

    Where a finding shows several nodes, `layout` has for each a setting and a report, as [finding].
    """

    cases: int
    chances: Floats
    layout: tuple[tuple[Integers, Integers], ...] = ()


Forecast = Callable[[Floats, Sequence[Search], Sequence[Floats]], Floats]
"""Guesses the query's value at each draw from counts simulated there, without seeing that value."""


@dataclass(frozen=True)
class Learning:
    """The share of the variance that is expected to go, and its Monte Carlo standard error.

    With `at_least`, the weights were degenerate, and `share` is only a lower bound.
    """

    share: float
    error: float
    at_least: bool = False
    noise: float = 0
    """The part of `error` that comes of simulating only some of the possible data sets."""


class QueryDraws:
    """The query's value at each draw, in batches of equal length, centred and scaled."""

    def __init__(self, values: Floats) -> None:
        self.count = len(values) - len(values) % BATCHES
        values = values[: self.count]
        self.scale = float(values.std())
        self.values = (values - values.mean()) / self.scale
        self.means = _leaving_out(self.batched(self.values).mean(axis=1))
        self.variances = _leaving_out(self.batched(self.values**2).mean(axis=1)) - self.means**2

    def batched(self, table: Floats) -> Floats:
        """[draw, ...] as [batch, draw, ...]."""
        return table[: self.count].reshape(BATCHES, -1, *table.shape[1:])

    def variance(self) -> tuple[float, float]:
        """The query's variance now, and its Monte Carlo error."""
        return _jackknife(self.variances * self.scale**2)

    def learning(
        self, searches: Sequence[Search], rng: np.random.Generator, forecast: Forecast
    ) -> Learning:
        """What these searches together are expected to teach.

        That is what some guess explains, and what the right answer adds to the guess. A straight
        line is tried first, because what it explains is known exactly.
        """
        straight = self._from_line(searches, rng)
        if not straight.at_least and straight.noise < NOISY:
            return straight
        counts = _simulated(searches, np.arange(self.count), rng)
        guesses = forecast(self.values, searches, counts)
        missed = _leaving_out(self.batched((self.values - guesses) ** 2).mean(axis=1))
        explained = self.variances - missed
        bound = _share(explained / self.variances, at_least=True)
        if straight.at_least:
            return max(straight, bound, key=lambda each: each.share)
        some = rng.integers(self.count, size=SIMULATED)
        sample = np.hstack([each[some] for each in counts])
        weighed = self._beyond(explained, guesses[some], searches, sample, None)
        # Rare data sets may rest on a draw or two, and then the weights only blur the guess.
        is_blurred = weighed.error > max(2 * bound.error + NOISY, (weighed.share - bound.share) / 3)
        return bound if is_blurred else weighed

    def _from_line(self, searches: Sequence[Search], rng: np.random.Generator) -> Learning:
        counts, log_ways = _listed(searches) or (
            np.hstack(_simulated(searches, rng.integers(self.count, size=SIMULATED), rng)),
            None,
        )
        explained, guesses = np.zeros(BATCHES + 1), self.means[:, None]
        if sum(search.chances.shape[1] for search in searches) <= MAX_REGRESSED:
            line = Regression(self, [search.chances for search in searches])
            sizes = np.array([search.cases for search in searches], dtype=float)
            explained, guesses = line.explained(sizes), guesses + line.fitted(sizes, counts)
        return self._beyond(explained, guesses, searches, counts, log_ways)

    def _beyond(
        self,
        explained: Floats,
        guesses: Floats,
        searches: Sequence[Search],
        counts: Floats,
        log_ways: Floats | None,
    ) -> Learning:
        """Add to what the guesses explain their squared distance from the right answers.

        The data sets in `counts` are all that there are or, without `log_ways`, simulated.
        """
        totals, answers, effective, log_scale = self._weighed(searches, counts)
        # Simulated data sets came by their chance over all batches, which leaving one out alters.
        chances = totals * (1 / totals[0] if log_ways is None else np.exp(log_ways + log_scale))
        chances /= chances.sum(axis=1, keepdims=True)
        if chances[0] @ (1 / effective) > 1 / MIN_EFFECTIVE:
            return _share(explained / self.variances, at_least=True)
        rest = (answers - guesses) ** 2
        noise = float(rest[0].std()) / math.sqrt(len(counts)) if log_ways is None else 0
        return _share((explained + (chances * rest).sum(axis=1)) / self.variances, noise=noise)

    def _weighed(
        self, searches: Sequence[Search], counts: Floats
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """Weigh the draws by each data set's chance.

        Gives the mean weight and the answer then, each as [batches left out, data set]; and, as
        [data set], how many draws the weights rest on and the log of the unit that they are in.
        """
        used = counts.any(axis=0)
        chances = np.hstack([search.chances for search in searches])[:, used]
        with np.errstate(divide="ignore"):
            logs = np.maximum(np.log(chances), _LOG_ZERO)
        peaks, sums, squares = [], [], []
        for batch, values in zip(self.batched(logs), self.batched(self.values), strict=True):
            weights = batch @ counts[:, used].T
            peaks.append(weights.max(axis=0))
            weights = np.exp(np.maximum(weights - peaks[-1], -300))
            sums.append([weights.sum(axis=0), values @ weights])
            squares.append(np.einsum("ij,ij->j", weights, weights))
        peak = np.max(peaks, axis=0)
        units = np.exp(np.maximum(peaks - peak, -300))
        totals, moments = _leaving_out(np.array(sums) * units[:, None]).swapaxes(0, 1)
        effective = (BATCHES * totals[0]) ** 2 / (squares * units**2).sum(axis=0)
        return totals, moments / totals, effective, peak


class Regression:
    """The best straight-line guess of the query from counts of findings.

    The right answer is never a worse guess, so what this explains is a lower bound on learning.
    It needs no weights, and holds for any number of cases.
    """

    def __init__(self, draws: QueryDraws, chances: Sequence[Floats]) -> None:
        self.search = np.repeat(np.arange(len(chances)), [each.shape[1] for each in chances])
        batches = draws.batched(np.hstack(chances))
        centre = batches.mean(axis=(0, 1))
        batches, length = batches - centre, batches.shape[1]
        shift = _leaving_out(batches.mean(axis=1))
        self.means = centre + shift  # each array starts with [batches left out]
        products = _leaving_out(batches.swapaxes(1, 2) @ batches) / length
        self.between = products - shift[:, :, None] * shift[:, None]
        with_query = _leaving_out((draws.batched(draws.values)[:, None] @ batches)[:, 0]) / length
        self.with_query = with_query - shift * draws.means[:, None]
        seconds = self.between + self.means[:, :, None] * self.means[:, None]
        diagonal = self.means[:, None] * np.eye(len(centre))
        self.within = (diagonal - seconds) * (self.search[:, None] == self.search)

    def explained(self, sizes: Floats, which: slice = slice(None)) -> Floats:
        """[batches left out] of the variance explained, with `sizes` cases for each search."""
        slopes, with_query = self._slopes(sizes, which)
        explained: Floats = (slopes * with_query).sum(axis=1)
        return explained

    def fitted(self, sizes: Floats, counts: Floats) -> Floats:
        """[batches left out, data set] of the guess, less its mean."""
        slopes, cases = self._slopes(sizes, slice(None))[0], sizes[self.search]
        fitted: Floats = slopes @ counts.T - (slopes * cases * self.means).sum(axis=1)[:, None]
        return fitted

    def _slopes(self, sizes: Floats, which: slice) -> tuple[Floats, Floats]:
        cases = sizes[self.search]
        spread = np.outer(cases, cases) * self.between[which] + cases * self.within[which]
        # Counts add up to their cases, so the matrix is singular but for this ridge.
        spread += np.eye(len(cases)) * 1e-10 * (1 + spread.max())
        with_query = cases * self.with_query[which]
        return np.linalg.solve(spread, with_query[..., None])[..., 0], with_query


def _simulated(
    searches: Sequence[Search], truths: Integers, rng: np.random.Generator
) -> list[Floats]:
    """For each search, [truth, finding] of counts that might turn up at these draws."""
    return [rng.multinomial(each.cases, each.chances[truths]).astype(float) for each in searches]


def _listed(searches: Sequence[Search]) -> tuple[Floats, Floats] | None:
    """Every possible data set, and the log of the ways it can come about; None if too many."""
    shapes = [(search.cases, search.chances.shape[1]) for search in searches]
    if (
        math.prod(math.comb(cases + kinds - 1, kinds - 1) for cases, kinds in shapes)
        > MAX_DATA_SETS
    ):
        return None
    each = [
        [np.diff([-1, *bars, cases + kinds - 1]) - 1 for bars in _bars(cases, kinds)]
        for cases, kinds in shapes
    ]
    counts = np.array([np.concatenate(parts) for parts in product(*each)], dtype=float)
    orders = sum(math.lgamma(cases + 1) for cases, _ in shapes)
    return counts, orders - np.vectorize(math.lgamma)(counts + 1).sum(axis=1)


def _bars(cases: int, kinds: int) -> list[tuple[int, ...]]:
    """Each way to put dividers into a row of cases, so as to sort them into kinds."""
    return list(combinations(range(cases + kinds - 1), kinds - 1)) if kinds > 1 else [()]


def _leaving_out(by_batch: Floats) -> Floats:
    """The mean over all batches, then the means that leave out each batch in turn."""
    mixing = np.vstack([np.full(BATCHES, 1 / BATCHES), (1 - np.eye(BATCHES)) / (BATCHES - 1)])
    return np.tensordot(mixing, by_batch, 1)


def _jackknife(figures: Floats) -> tuple[float, float]:
    """A figure less its bias, and its standard error, from the forms that `_leaving_out` gives."""
    pseudo_values = BATCHES * figures[0] - (BATCHES - 1) * figures[1:]
    error = monte_carlo_error(pseudo_values, np.ones(BATCHES), serial=False)
    return float(pseudo_values.mean()), float(error)


def _share(figures: Floats, *, noise: float = 0, at_least: bool = False) -> Learning:
    share, error = _jackknife(figures)
    return Learning(
        min(share, 1) if share > 1e-12 else 0, math.hypot(error, noise), at_least, noise
    )
