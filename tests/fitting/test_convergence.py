import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from dsep.design.fitting.convergence import diagnose, slowest


@pytest.mark.parametrize("memory", [-0.3, 0, 0.6, 0.9])
@pytest.mark.parametrize("shape", ["normal", "tied", "unequal"])
def test_the_diagnostics_are_those_of_arviz(memory, shape):
    values = lfilter([1], [1, -memory], np.random.default_rng(1).standard_normal((16, 501)))
    values = {"tied": values.clip(0), "unequal": values * np.linspace(1, 2, 16)[:, None]}.get(
        shape, values
    )
    found, axes = diagnose(values[None]), {"chain_axis": 0, "draw_axis": 1}
    assert found.rhat == pytest.approx(max(array_stats.rhat(values, **axes), 1), abs=1e-4)
    assert found.ess == pytest.approx(array_stats.ess(values, **axes), rel=0.03)


def test_chains_that_are_stuck_apart_have_not_converged_and_a_constant_has():
    assert diagnose(np.arange(8.0).repeat(100).reshape(1, 8, 100)).shortfall() > 10
    assert diagnose(np.ones((1, 8, 200))).shortfall() < 1


def test_the_screen_finds_the_one_slow_quantity_among_many():
    values = np.random.default_rng(1).standard_normal((300, 4, 400))
    values[123] += values[0].cumsum(axis=1) / 10
    flat = values.reshape(300, -1)
    assert (slowest([flat[:100], flat[100:]], 4) == values[123]).all(axis=(1, 2)).any()
