from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsep.design.selection import reweighting
from dsep.design.selection.reweighting import BATCHES, QueryDraws, Search


def no_forecast(values, searches, counts):
    return np.zeros(len(values))


def plain_learning(values, searches):
    """Go through every sequence of findings, one case at a time."""
    cases = [search.chances for search in searches for _ in range(search.cases)]
    left = 0
    for found in product(*(chances.T for chances in cases)):
        weights = np.prod(found, axis=0)
        mean = np.average(values, weights=weights)
        left += weights.mean() * np.average((values - mean) ** 2, weights=weights)
    return 1 - left / values.var()


def plain_jackknife(values, searches):
    block = np.arange(len(values)) // (len(values) // BATCHES)
    parts = [
        plain_learning(values[kept], [Search(s.cases, s.chances[kept]) for s in searches])
        for kept in (block != out for out in range(BATCHES))
    ]
    share = BATCHES * plain_learning(values, searches) - (BATCHES - 1) * np.mean(parts)
    return max(share, 0), np.sqrt(BATCHES - 1) * np.std(parts)


@given(
    st.integers(0, 999),
    st.lists(st.tuples(st.integers(1, 2), st.integers(1, 3)), min_size=1, max_size=2),
    st.sampled_from([0, 256]),
)
def test_learning_and_its_error_are_those_of_every_sequence_of_findings(seed, shapes, linear):
    rng = np.random.default_rng(seed)
    searches = [Search(cases, rng.dirichlet([3] * kinds, 10 * BATCHES)) for cases, kinds in shapes]
    values = searches[0].chances[:, 0] ** 2 + rng.random(10 * BATCHES)
    with patch.object(reweighting, "MAX_REGRESSED", linear):
        found = QueryDraws(values).learning(searches, rng, no_forecast)
    assert (found.share, found.error) == pytest.approx(plain_jackknife(values, searches), abs=1e-6)


@pytest.mark.parametrize(
    ("kinds", "cases", "at_least"),
    [(2, 5, False), (4, 20, False), (16, 200, True), (2, 10**6, True)],
)
def test_a_share_is_learned_as_the_dirichlet_says(kinds, cases, at_least):
    rng = np.random.default_rng(1)
    shares = rng.dirichlet(np.ones(kinds), 8000)
    found = QueryDraws(shares[:, 0]).learning([Search(cases, shares)], rng, no_forecast)
    assert found.at_least == at_least
    assert found.share == pytest.approx(cases / (cases + kinds), abs=4 * found.error + 1e-6)
    assert found.error < 0.01


def test_degenerate_weights_never_pass_for_learning():
    rng = np.random.default_rng(2)
    unrelated = Search(500, rng.dirichlet(np.ones(16), 4000))
    found = QueryDraws(rng.random(4000)).learning([unrelated], rng, no_forecast)
    assert found.at_least
    assert found.share < 0.005


def test_what_no_straight_line_can_learn_is_counted():
    rng = np.random.default_rng(3)
    shares = rng.dirichlet([1, 1], 20_000)
    found = QueryDraws((shares[:, 0] - 0.5) ** 2).learning([Search(5, shares)], rng, no_forecast)
    assert found.share == pytest.approx(5 / 14, abs=4 * found.error)


def test_the_error_allows_for_draws_that_repeat_their_neighbours():
    rng = np.random.default_rng(4)
    shares = rng.dirichlet([1, 1], 3200)
    once, repeated = (
        QueryDraws(each[:, 0]).learning([Search(2, each)], rng, no_forecast)
        for each in (shares, shares.repeat(10, axis=0))
    )
    assert repeated.error == pytest.approx(once.error)
