import json
import math

import numpy as np
import pytest

from dsep import DsepError
from dsep.design import Model
from dsep.design.checks import compare, leave_one_out
from dsep.design.checks.pareto import smoothed
from dsep.design.data.cases import Cases
from tests.checks.running import STRONG, WEAK, direct_effect


@pytest.mark.parametrize("number", range(9))
def test_the_reference_fits(third_party, number):
    fits = third_party / "fits"
    expected = json.loads((fits / "expected.json").read_text())[number]
    model = Model.read(fits / f"{expected['study']}.toml")
    found = leave_one_out(model.fit(fits / f"{expected['data']}.csv", seed=1))
    assert found.log_likelihood == pytest.approx(expected["loo_log_likelihood"], abs=0.5)


@pytest.mark.parametrize(("alpha", "refit"), [(1, False), (1, True), (0.1, False)])
def test_a_lone_node_gives_the_dirichlet_rule_of_succession(alpha, refit):
    counts = np.array([30, 6, 1])
    model = Model("X", alpha=alpha).with_node("X", values=[0, 1, 2])
    found = leave_one_out(model.fit(Cases.of("X", [[0], [1], [2]], counts), seed=1), refit=refit)
    exact = np.log((counts - 1 + alpha) / (counts.sum() - 1 + 3 * alpha))
    assert [each.log_likelihood for each in found.types] == pytest.approx(exact, abs=0.15)
    assert found.log_likelihood == pytest.approx(counts @ exact, abs=4 * found.simulation_error)
    assert found.simulation_error < 0.15
    assert found.error == pytest.approx(
        np.repeat(exact, counts).std(ddof=1) * math.sqrt(37), rel=0.05
    )
    assert [each.refitted for each in found.types] == [refit, refit, refit or alpha < 1]


def test_a_single_case_is_predicted_by_the_prior():
    found = leave_one_out(Model("X").fit(Cases.of("X", [[1]]), seed=1), refit=True)
    assert found.types[0].likelihood == pytest.approx(0.5, abs=0.02)


def test_expected_counts_allow_for_how_the_clues_were_sought():
    data = direct_effect().astype(float)
    data.loc[data.index % 2 == 0, "M"] = np.nan
    found = leave_one_out(STRONG.fit(data, seed=1))
    assert sum(each.expected for each in found.types) == pytest.approx(200, rel=0.05)


def test_the_direct_effect_is_preferred_by_over_two_standard_errors():
    found = compare({"strong": STRONG, "weak": WEAK}, direct_effect())
    strong, weak = found["strong"], found.best
    assert weak.name == "weak"
    assert strong.is_clearly_worse
    assert -strong.difference > 2 * strong.difference_error
    pairs = zip(strong.loo.types, weak.loo.types, strict=True)
    gaps = np.concatenate([[a.log_likelihood - b.log_likelihood] * a.count for a, b in pairs])
    assert (strong.difference, strong.difference_error) == pytest.approx(
        (gaps.sum(), gaps.std(ddof=1) * 200**0.5)
    )


def test_data_types_are_paired_whatever_the_order_of_the_nodes():
    cases = Cases.of("XY", [[0, 0], [0, 1], [1, 0], [1, 1]], [40, 3, 25, 12])
    forward = Model("X -> Y").fit(cases, seed=1)
    second = compare({"forward": forward, "back": Model("Y -> X")}).entries[1]
    assert second.difference_error < 1.5
    assert not second.is_clearly_worse


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (Model("X -> Y"), "cover different columns of the data: only one has M"),
        (STRONG.with_node("M", values=[0, 1, 2]), "give M different values"),
        (STRONG.keep("Y", "Y = M"), r"^other, data, row .*no chance"),
    ],
)
def test_models_that_cannot_be_compared_are_refused(other, message):
    with pytest.raises(DsepError, match=message):
        compare({"strong": STRONG, "other": other}, direct_effect())


def test_a_fit_to_other_cases_is_refused():
    with pytest.raises(DsepError, match="different cases"):
        compare({"half": STRONG.fit(direct_effect()[:100], seed=1), "weak": WEAK}, direct_effect())


@pytest.mark.parametrize(("draws", "spread"), [(400, 1), (2048, 0.5), (8192, 3)])
def test_the_smoothed_weights_are_those_of_arviz(draws, spread):
    array_stats = pytest.importorskip("arviz_stats.base").array_stats
    logs = np.random.default_rng(draws).normal(0, spread, draws)
    (weights, shape), (theirs, their_shape) = smoothed(-logs), array_stats.psislw(logs)
    assert shape == pytest.approx(their_shape, abs=1e-6)
    assert weights == pytest.approx(theirs, abs=1e-6)
