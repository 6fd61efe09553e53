"""Posteriors with several peaks."""

import numpy as np
import pytest

from dsep.design import Model
from dsep.design.data.cases import Cases
from dsep.design.fitting import tempering
from tests.fitting.twins import sampler_of

CHAIN = Model("X -> M -> Y")


def sought_where_y(*counts):
    """The chain explains these only if M follows X and Y follows M, or if both oppose."""
    patterns = [[0, -1, 0], [0, 0, 1], [0, 1, 1], [1, -1, 0], [1, 0, 1], [1, 1, 1]]
    return Cases.of("XMY", patterns, counts)


@pytest.mark.parametrize(
    ("counts", "effect"), [((450, 30, 20, 50, 200, 250), 0.46), ((450, 25, 25, 50, 225, 225), 0)]
)
def test_data_with_gaps_that_contradict_the_model_are_still_fitted(counts, effect):
    found = CHAIN.fit(sought_where_y(*counts), seed=1, effort=0.02).query("M[X=1] - M[X=0]")
    assert found.mean == pytest.approx(effect, abs=0.05)


def test_tempering_draws_every_chain_off_a_peak_that_holds_nothing():
    sampler = sampler_of(CHAIN, sought_where_y(450, 10, 40, 50, 200, 250))

    def following():
        shares = sampler.shares[sampler.places["M"]]
        return np.count_nonzero(shares[2] > shares[1])

    for _ in range(100):
        sampler.sweep()
    assert following()
    assert sampler.add_rungs()
    for _ in range(400):
        sampler.sweep()
    assert not following()


def test_tempering_leaves_a_known_posterior_as_it_is():
    sampler, draws = sampler_of(Model("X"), Cases.of("X", [[0], [1]], [299, 99])), []
    assert sampler.add_rungs()
    for turn in range(300):
        sampler.sweep()
        tempering.trade([sampler, *sampler._rungs], 2 * turn, sampler.rng)
        draws.append(sampler.shares[1])
    assert np.mean(draws) == pytest.approx(0.25, abs=0.001)
    assert np.var(draws) == pytest.approx(0.25 * 0.75 / 401, rel=0.06)
