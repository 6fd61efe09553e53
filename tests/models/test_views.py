"""Types in words, descriptions, simulation and export."""

import json
import sys
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from dsep import DsepError, LimitError, results
from dsep.design import Model, Study
from dsep.design.inference.simulation import simulate
from dsep.design.model.beliefs.types import Signature, levels_at
from dsep.design.model.beliefs.words import in_words
from dsep.design.query.variables import Variable
from dsep.design.strategies import models
from dsep.display import Table, as_text

WIDE = Model(
    "{A B C D E} -> {F N W}; A -> B",
    signs="+",
    nodes={
        "F": {"signs": "?", "shares": {"F = A & B": 0.6}},
        "N": {"strengths": dict.fromkeys("ABCDE", 0.3), "leak": 0.1, "signs": {"A": "-"}},
        "W": {"signs": {"A": "?", "B": "-", "C": "?"}},
    },
)


@given(st.lists(st.integers(0, 2), min_size=6, max_size=6))
def test_the_words_for_a_type_say_what_it_does(responses):
    signature = Signature(Variable("Y", (0, 1, 2)), (Variable("A"), Variable("B", (0, 1, 2))))
    *rules, otherwise = in_words(signature, np.array(responses)).split("; ")
    for setting, level in enumerate(responses):
        at = {name: str(levels_at((2, 3), place)[setting]) for place, name in enumerate("AB")}
        said = [
            rule[0]
            for rule in rules
            for clause in rule[5:].split(", or ")
            if all(at[part[0]] in part for part in clause.split(" and "))
        ]
        assert set(said or otherwise[-1]) == {str(level)}


def test_types_of_wide_nodes_are_summarised():
    assert "Those not shown split 0.4 equally" in str(WIDE.types("F"))
    assert "160,000 possible types" in str(WIDE.types("W"))
    assert WIDE.types("N").to_frame().share.sum() == pytest.approx(1)


def test_describe_shows_that_flat_is_a_strong_belief():
    text = str(Model("X -> Y").describe())
    assert "itself a strong belief" in text
    assert "X raises Y in 25% of cases" in " ".join(text.split())


def test_describe_gives_effects_base_rates_and_weights():
    model = Model("X -> Y <- B").with_node("Y", strengths={"X": 0.6, "B": 0.3}, leak=0.1)
    rows = {(row["other"], row["node"]): row for row in model.describe().rows()}
    assert rows["X", "Y"]["positive"] == pytest.approx(0.6 * 0.9 * 0.85)
    assert rows["X", "Y"]["negative"] == 0
    assert rows[None, "Y"]["base_rate"][0] == pytest.approx(0.9 * 0.7 * 0.85)
    assert (rows[None, "X"]["prior_weight"], rows[None, "Y"]["prior_weight"]) == (2, 10)


def test_describe_points_out_a_confound_that_changes_nothing():
    model = Model("X -> Y; X <-> Y")
    assert model.describe().idle_confounds == (("X", "Y"),)
    assert model.with_when("Y", {"X": "?"}, shares={"01": 0.5}).describe().idle_confounds
    assert not model.with_when("Y", {"X": "1"}, shares={"01": 0.5}).describe().idle_confounds


def exact_joint(model):
    return model.case().tabulate(together=model.graph.nodes).joint[0, 0]


def assert_frequencies_fit(model, frame):
    exact = exact_joint(model)
    counts = np.zeros(exact.shape)
    levels = [frame[name].map(one.level).astype(int) for name, one in model.variables.items()]
    np.add.at(counts, tuple(levels), 1)
    assert not counts[exact == 0].any()
    common = exact * len(frame) >= 10
    observed = [*counts[common], counts[~common].sum() + 10]
    expected = [*exact[common] * len(frame), exact[~common].sum() * len(frame) + 10]
    assert chisquare(observed, expected).pvalue > 1e-6


@given(models())
def test_simulated_frequencies_fit_the_exact_ones(model):
    assert_frequencies_fit(model, model.simulate(5000, seed=1))


@pytest.mark.parametrize("types", [False, True])
def test_wide_nodes_are_simulated_rightly(types):
    assert_frequencies_fit(WIDE, WIDE.simulate(30_000, seed=1, types=types))


def test_types_give_the_values_and_survive_an_intervention():
    model = Study.example("three-clues").model
    treated, control = (model.simulate(20_000, seed=2, do={"X": x}, types=True) for x in (1, 0))
    assert treated.theta_Y.equals(control.theta_Y)
    assert (treated.theta_K1.astype(str).str[1].astype(int) == treated.K1).all()
    assert (treated.Y > control.Y).mean() == pytest.approx(model.query("te(X, Y)").value, abs=0.01)


def test_simulated_cases_hide_latent_nodes_and_so_can_be_fitted():
    model = Model("U [latent]; X <- U -> Y", signs="+")
    assert model.fit(model.simulate(20, seed=1), seed=1).cases.nodes == ("X", "Y")
    assert {"U", "theta_U"} < set(model.simulate(20, seed=1, types=True))


@pytest.mark.parametrize("seed", [-1, 0.5, "one"])
def test_a_seed_that_is_no_whole_number_is_refused(seed):
    for random in (WIDE.simulate, WIDE.draw):
        with pytest.raises(DsepError, match="The seed cannot be"):
            random(2, seed=seed)


def test_simulation_refuses_bad_requests():
    with pytest.raises(DsepError, match="do: 2 is not a value of A"):
        WIDE.simulate(5, do={"A": 2})
    with pytest.raises(LimitError, match="at most"):
        WIDE.simulate(10**12)
    assert WIDE.simulate(0, types=True).empty


def assert_pgmpy_agrees(model, network):
    from pgmpy.inference import VariableElimination

    assert network.check_model()
    factor = VariableElimination(network).query(list(model.graph.nodes), show_progress=False)
    joint = factor.values.transpose([factor.variables.index(node) for node in model.graph.nodes])
    assert joint == pytest.approx(exact_joint(model))
    assert factor.state_names == {name: list(one.values) for name, one in model.variables.items()}


@pytest.mark.usefixtures("pgmpy")
@settings(max_examples=settings().max_examples // 2)
@given(models(max_nodes=4), st.booleans())
def test_pgmpys_inference_on_the_export_equals_ours(model, thetas):
    assert_pgmpy_agrees(model, model.to_pgmpy(thetas=thetas))


@pytest.mark.usefixtures("pgmpy")
def test_wide_nodes_export_without_their_types():
    assert_pgmpy_agrees(WIDE, WIDE.to_pgmpy())
    with pytest.raises(LimitError, match="F has too many types"):
        WIDE.to_pgmpy(thetas=True)


@pytest.mark.usefixtures("pgmpy")
def test_the_export_with_thetas_answers_counterfactuals():
    from pgmpy.inference import VariableElimination

    network = Model("X -> M -> Y", signs="+").to_pgmpy(thetas=True)
    types = VariableElimination(network).query(["theta_M", "theta_Y"], {"X": 1, "Y": 1})
    assert types.get_value(theta_M="01", theta_Y="01") == pytest.approx(0.2)
    assert network.latents == {f"theta_{node}" for node in "XMY"}


def test_named_values_and_numbers_keep_their_kind_in_simulated_cases():
    model = Model("X -> Y", nodes={"X": {"values": ["lo", "hi"]}, "Y": {"values": [0.5, 2]}})
    frame = model.simulate(200, seed=1)
    assert set(zip(frame.X, frame.Y, strict=True)) == set(product(["lo", "hi"], [0.5, 2]))


def test_a_study_shows_its_graph_in_a_notebook_and_a_result_its_table():
    study = Study(Model('X -> "<b>" -> Y', signs="+"), "te(X, Y)", "X==1 & Y==1")
    assert "&lt;b&gt;" in study._repr_svg_()
    assert ">&lt;b&gt;</td>" in study.rank()._repr_html_()


@pytest.mark.parametrize("count", [0, 30_000])
def test_only_selected_cases_are_simulated(count):
    model = Model("S [selected]; X -> S <- Y").keep("S", "S = X | Y")
    cases = model.simulate(count, seed=1, types=True)
    assert len(cases) == count == cases["S"].sum()
    assert cases["X"].sum() == pytest.approx(2 / 3 * count, rel=0.02)
    assert (cases["theta_X"].astype(int) == cases["X"]).all()
    with pytest.raises(DsepError, match="next to none"):
        model.with_shares("X", {"1": 0}).with_shares("Y", {"1": 0}).simulate(5)


def test_without_pgmpy_the_export_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pgmpy.factors.discrete", None)
    with pytest.raises(DsepError, match="pip install pgmpy"):
        Model("X -> Y").to_pgmpy()


def test_simulated_cases_are_written_as_json_in_parts(monkeypatch):
    monkeypatch.setattr(results, "ROWS_AT_A_TIME", 10)
    parts = []
    simulation = simulate(Model("X -> Y"), 95, seed=1)
    simulation.write_json(SimpleNamespace(write=parts.append, writelines=parts.extend))
    assert max(part.count('"X"') for part in parts) == 10
    assert json.loads("".join(parts))["rows"] == list(simulation.rows())


def test_a_narrow_table_keeps_the_words_of_its_headers_whole(monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    headers = ["false_positive of a", "sensitivity of b", "best clue", "why", "learning"]
    text = as_text([Table(headers, [[0.1, 0.2, "a long label", "a long reason for it", "12%"]])])
    assert set(" ".join(headers).split()) <= set(text.split())
    assert max(map(len, text.splitlines())) <= 60


def test_a_posterior_stands_for_its_draws():
    study = Study(Model("X -> Y"), "te(X, Y)")
    posterior = study.model.fit(study.model.simulate(20, seed=1), seed=1)
    assert study.replace(draws=posterior).draws is posterior.draws
