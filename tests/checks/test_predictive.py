from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings

from dsep import DsepError
from dsep.design import Model
from dsep.design.checks import predictive_checks, replicates
from dsep.design.checks.missingness import how_sought
from dsep.design.data.cases import Cases
from dsep.design.likelihood.patterns import log_chances
from dsep.design.strategies import models
from tests.checks.running import STRONG, WEAK, direct_effect, mediated


@cache
def partly_sought():
    data = mediated().astype(float)
    data.loc[data.Y == 0, "M"] = np.nan
    return STRONG.fit(data, seed=1)


@pytest.mark.parametrize(("size", "chance"), [(4, 0.255), (8, 0.187), (16, 0.156), (32, 0.141)])
def test_figure_16_2(size, chance):
    posterior = Model("X -> Y").fit(Cases.of("XY", [[0, 0], [1, 1]], [size // 2] * 2), seed=1)
    agreement = {"X = Y": lambda cases: np.equal(*cases.to_numpy().T).mean()}
    assert predictive_checks(posterior, agreement)["X = Y"].at_least == pytest.approx(
        chance, abs=0.025
    )


def test_only_the_model_without_the_direct_effect_is_surprised():
    strong, weak = (predictive_checks(m.fit(direct_effect(), seed=1)) for m in (STRONG, WEAK))
    assert strong.failures[0].name == "correlation of X and Y"
    assert strong["mean of Y"].p_value > 0.5
    assert not weak.failures


def test_p_values_are_two_sided_about_the_mean():
    each = predictive_checks(partly_sought())["correlation of X and Y"]
    far = abs(each.replicated - each.replicated.mean()) >= abs(
        each.observed - each.replicated.mean()
    )
    assert each.p_value == pytest.approx(far.mean())
    assert each.adjusted >= each.p_value


def test_the_built_in_statistics_agree_with_pandas_in_every_replicate():
    slow = {
        "mean of M": lambda cases: cases.M.mean(),
        "correlation of X and M": lambda cases: cases.X.corr(cases.M),
        "cases with X=1, Y=0": lambda c: ((c.X == 1) & (c.Y == 0) & c.M.isna()).sum(),
    }
    own = {f"own {name}": function for name, function in slow.items()}
    checks = predictive_checks(partly_sought(), own, replicates=100)
    for name in slow:
        assert checks[name].observed == pytest.approx(checks[f"own {name}"].observed)
        assert checks[name].replicated == pytest.approx(checks[f"own {name}"].replicated)
    assert np.isnan(checks["correlation of M and Y"].p_value)


@pytest.mark.parametrize("most_cells", [1, 1024])
def test_replicates_follow_the_rule_and_not_the_mask(most_cells, monkeypatch):
    monkeypatch.setattr(replicates, "MAX_JOINT", most_cells)
    own = {
        "against the rule": lambda cases: (cases.M.notna() != (cases.Y == 1)).sum(),
        "sought": lambda cases: cases.M.count(),
        "cases": len,
    }
    checks = predictive_checks(partly_sought(), own, replicates=100)
    assert not checks["against the rule"].replicated.any()
    assert checks["sought"].replicated.std() > 3
    assert set(checks["cases"].replicated) == {200}
    assert not checks.failures


def assert_cases_follow_their_chances(model):
    nodes, rng, size = model.graph.nodes, np.random.default_rng(1), 20_000
    draws = model.draw(2, seed=1)
    batch = replicates._by_case(model, nodes, draws, size, rng)
    for draw in range(2):
        rows = np.column_stack([batch.levels[name][batch.which == draw] for name in nodes])
        found = Cases.of(nodes, rows)
        chances = np.exp(log_chances(model, found, draws)[draw])
        assert chances.all()
        assert (abs(found.counts - size * chances) < 5 * np.sqrt(size * chances) + 3).all()


@settings(max_examples=25)
@given(models(max_nodes=4))
def test_cases_drawn_one_by_one_follow_the_exact_chances(model):
    assert_cases_follow_their_chances(model)


def test_censored_cases_and_wide_nodes_are_replicated_too():
    assert_cases_follow_their_chances(Model("{A B C D E} -> Y", censored=["A==0 & Y==0"]))


def test_a_function_sees_named_values_and_must_return_a_number():
    model = Model("X").with_node("X", values=["low", "mid", "high"])
    posterior = model.fit(Cases.of("X", [[0], [2]], [5, 7]), seed=1)
    high = predictive_checks(posterior, {"high": lambda c: (c.X == "high").sum()}, replicates=100)
    assert high["high"].observed == 7
    with pytest.raises(DsepError, match='"all" must return one number'):
        predictive_checks(posterior, {"all": lambda cases: cases.X})
    with pytest.raises(DsepError, match="a name and a function"):
        predictive_checks(posterior, [len])


def test_a_clue_is_replicated_only_where_its_rule_is_seen_to_hold():
    rules = {"Y": {"sought_when": "X==1"}, "M": {"sought_when": "Y==1"}}
    model = Model("X -> M -> Y", nodes=rules)
    patterns = [[0, -1, -1], [1, -1, 0], [1, 0, 1], [1, 1, 1]]
    cases = Cases.of("XMY", patterns, [100, 32, 4, 64])
    found = predictive_checks(
        model.fit(cases, seed=1),
        {"stray": lambda data: (data.M.notna() & data.Y.isna()).sum()},
        replicates=200,
    )
    assert not found.failures
    assert not found["stray"].replicated.any()
    assert how_sought(model, cases).selectors("M") == {frozenset("XY")}
