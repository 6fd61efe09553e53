"""The answer that a large set of findings would lead to, learned from simulated ones.

This is the regression estimator of the value of sample information (Strong, Oakley, Brennan and
Breeze 2015), cross-fitted. See docs/methods.md.

Each draw of the shares yields one set of findings. The shares are regressed on the rates in those
findings, the query is put to the shares so predicted, and further regressions refine that guess.
Every guess is made by a fit that did not see its draw, so it can only understate what is learned.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.selection.reweighting import Search
from dsep.design.value.case import ModelCase

FOLDS = 16
DRAWS_A_TERM = 50
"""A regression has at most one term for this many draws."""

MAX_TERMS = 300
REFINEMENTS = 3

FEW_RATES = 4
"""Up to this many rates, regression alone finds the answer, and the query is not put again."""

KNOTS = (-3, -2, -1, -0.3, 0.3, 1, 2, 3)
"""Where a guess may bend, in standard deviations from its mean."""


def population_answers(case: ModelCase) -> Floats:
    """[draw] of the query's average over the cases that are as given."""
    tables = case.tabulate()
    values: Floats = tables.joint @ tables.values
    possible = np.isfinite(tables.log_evidence)
    values[~possible] = values[possible].mean()  # shares so small that they round to 0
    return values


def forecast(
    case: ModelCase, values: Floats, searches: Sequence[Search], counts: Sequence[Floats]
) -> Floats:
    """[draw] of guesses at `values`, from each search's `counts`, which are [draw, finding]."""
    rates = np.hstack([_rates(*each) for each in zip(searches, counts, strict=True)])
    terms = _standard(rates)[:, :MAX_TERMS]
    target = values[:, None]
    is_few = terms.shape[1] <= FEW_RATES
    guesses = _held_out(terms, target) if is_few else _through_shares(case, terms)
    for _ in range(REFINEMENTS):
        guesses = _held_out(_spline_terms(_standard(guesses), terms), target)
        guesses = guesses.clip(values.min(), values.max())
    return guesses[:, 0]


def _through_shares(case: ModelCase, terms: Floats) -> Floats:
    """[draw, 1] of the query at the shares that `terms` predict."""
    assert case.draws is not None
    count = len(terms)
    shares = {name: each[:count] for name, each in case.draws.shares.items()}
    flat = [each.reshape(count, -1) for each in shares.values()]
    ends = np.cumsum([each.shape[1] for each in flat])
    predicted = np.split(_held_out(terms, np.hstack(flat)), ends[:-1], axis=1)
    for (name, drawn), guess in zip(shares.items(), predicted, strict=True):
        positive = np.maximum(guess.reshape(drawn.shape), drawn.mean(axis=0) / 1000)
        shares[name] = positive / positive.sum(axis=-1, keepdims=True)
    draws = replace(case.draws, count=count, shares=shares)
    return population_answers(replace(case, draws=draws))[:, None]


def _rates(search: Search, counts: Floats) -> Floats:
    """[draw, rate] of how often a node shows a value in a setting, shrunk as a Beta prior would."""
    findings = np.arange(counts.shape[1])
    pairs = [
        (settings == setting, (settings == setting) & (reports == report))
        for settings, reports in search.layout or [(0 * findings, findings)]
        for setting in np.unique(settings)
        for report in np.unique(reports[settings == setting])[1:]
    ]
    flags = np.array(pairs[:MAX_TERMS], dtype=float).reshape(-1, 2, len(findings))
    within, shows = flags[:, 0].T, flags[:, 1].T  # each [finding, rate]
    chances = search.chances[: len(counts)]
    true = chances @ shows / np.maximum(chances @ within, 1e-300)
    mean = true.mean(axis=0)
    weight = np.maximum(mean * (1 - mean) / np.maximum(true.var(axis=0), 1e-12) - 1, 0.01)
    rates: Floats = (counts @ shows + weight * mean) / (counts @ within + weight)
    return rates


def _spline_terms(guess: Floats, rates: Floats) -> Floats:
    """A guess, bent at `KNOTS`, then as many rates and products as the draws can bear."""
    room = min(len(rates) // DRAWS_A_TERM, MAX_TERMS)
    bends = np.maximum(guess[:, :, None] * np.sign(KNOTS) - np.abs(KNOTS), 0).sum(axis=1)
    guess, rates = guess.sum(axis=1, keepdims=True), rates[:, :room].clip(-4, 4)
    left, right = np.triu_indices(rates.shape[1])
    groups = [guess, bends, rates, guess * rates, guess * rates**2]
    if len(left) <= room:
        groups.append(rates[:, left] * rates[:, right])
    fits = np.cumsum([group.shape[1] for group in groups]) <= room
    return _standard(np.hstack([group for group, fit in zip(groups, fits, strict=True) if fit]))


def _standard(terms: Floats) -> Floats:
    """The columns that vary, centred and scaled."""
    spread = terms.std(axis=0)
    scaled: Floats = (terms - terms.mean(axis=0))[:, spread > 1e-9] / spread[spread > 1e-9]
    return scaled


def _held_out(terms: Floats, targets: Floats) -> Floats:
    """[draw, target], each run of draws predicted by a ridge regression on the other runs."""
    folds = np.column_stack([np.ones(len(terms)), terms]).reshape(FOLDS, -1, terms.shape[1] + 1)
    squares = folds.swapaxes(1, 2) @ folds
    moments = folds.swapaxes(1, 2) @ targets.reshape(FOLDS, -1, targets.shape[1])
    ridge = np.diag([0, *[terms.shape[1]] * terms.shape[1]])
    slopes = np.linalg.solve(squares.sum(axis=0) - squares + ridge, moments.sum(axis=0) - moments)
    predicted: Floats = (folds @ slopes).reshape(targets.shape)
    return predicted
