import json
import math

import numpy as np
import pandas as pd
import pytest

from dsep import DsepError, LimitError
from dsep.design import Model, Study
from dsep.design.data import Cases
from dsep.design.selection import options, select, select_cases

CHAIN = Study(Model("X -> M -> Y", signs="+"), query="Y[X=1] - Y[X=0]")
SIX = pd.DataFrame({"X": [0, 0, 0, 1, 1, 1], "Y": [0, 0, 1, 0, 1, 1]})
SHARE = Study(Model("X -> Y"), query="X==1")


@pytest.fixture(scope="module")
def six():
    return CHAIN.model.fit(SIX, seed=1, ess=4000)


def assert_learns(option, share):
    assert option.learning == pytest.approx(share, abs=4 * option.mcse + 1e-9)


def test_table_13_7_of_the_book(six):
    found = select_cases(CHAIN, six, look=2, seed=1)
    assert found.variance == pytest.approx(0.01727, abs=4 * found.variance_mcse)
    by_cases = {option.among: option for option in found.options}
    expected = {
        (("X=0, Y=0", 1), ("X=1, Y=1", 1)): 0.01512,
        (("X=0, Y=1", 1), ("X=1, Y=0", 1)): 0.01724,
        (("X=1, Y=1", 2),): 0.01569,
    }
    for among, variance in expected.items():
        option = by_cases[among]
        assert option.expected_variance == pytest.approx(variance, abs=4 * found.variance_mcse)
        assert option.learning == pytest.approx(1 - variance / 0.01727, abs=4 * option.mcse + 6e-4)
    assert found.best.among == next(iter(expected))
    assert (len(found.options), found.best.cost) == (8, 2)


def test_where_mixes_are_too_many_the_best_is_still_found(six, monkeypatch):
    monkeypatch.setattr(options, "MAX_MIXES", 1)
    assert dict(select_cases(CHAIN, six, look=2, seed=1).best.among) == {
        "X=0, Y=0": 1,
        "X=1, Y=1": 1,
    }


def test_no_more_cases_are_searched_than_lack_the_clue(six):
    (option,) = select_cases(CHAIN, six, look=[50, 60], seed=1).options
    assert (option.nodes, option.cases) == (("M",), 6)


def test_a_budget_buys_whole_cases_at_each_price(six):
    study = CHAIN.replace(model=CHAIN.model.with_node("M", cost=4))
    found = select_cases(study, six, budget=9, case_cost=1, seed=1)
    assert {(each.action, each.nodes, each.cases, each.cost) for each in found.options} == {
        ("look", ("M",), 2, 8),
        ("add", ("X", "Y"), 3, 9),
        ("add", ("X", "M", "Y"), 1, 7),
    }


def test_on_the_prior_new_cases_teach_what_the_beta_says():
    found = select_cases(SHARE, add=[1, 8], seed=1)
    assert found.variance == pytest.approx(1 / 12, abs=4 * found.variance_mcse)
    assert len(found.options) == 4
    for option in found.options:
        assert_learns(option, option.cases / (option.cases + 2))


def test_after_data_a_look_teaches_what_a_new_case_would():
    cases = Cases.of(["X", "Z"], [[1, -1], [0, -1], [-1, 1]], [6, 2, 5])
    study = Study(Model("X; Z"), query="X==1", clues=["X"])
    found = select_cases(study, cases, look=5, add=5, observe="X", ess=2000, seed=1)
    assert sorted(option.action for option in found.options) == ["add", "look"]
    for option in found.options:
        assert_learns(option, 5 / 15)


def test_a_node_with_three_values_and_a_strength_are_learned():
    three = Study(Model("X").with_node("X", values=["a", "b", "c"]), query='X=="b"')
    assert_learns(select_cases(three, add=6, seed=1).best, 6 / 9)
    model = Model("X -> Y").keep("X", "1").with_node("Y", strengths={"X": 0.5})
    assert_learns(select_cases(Study(model, query="Y"), add=10, seed=1).best, 10 / 20)


def test_a_source_that_is_often_silent_teaches_less():
    model = SHARE.model.with_node("X", source={"availability": 0.5})
    assert_learns(select_cases(SHARE.replace(model=model), add=1, observe="X", seed=1).best, 1 / 6)


def test_censored_cases_teach_nothing_about_how_common_they_are():
    found = select_cases(SHARE.replace(model=SHARE.model.replace(censored=["X==0"])), seed=1)
    assert found.best is None
    assert "No option is expected to teach" in str(found)


def test_a_confounded_model_agrees_with_its_closed_form():
    model = Model("X -> Y; X <-> Y")
    found = select_cases(Study(model, query="Y", given="X==1"), add=1, seed=1)
    assert_learns(found.best, 0.5 * 1 / 5)  # half of all cases have X=1, and Y is then Beta(2, 2)


def test_latent_nodes_are_never_observed():
    study = CHAIN.replace(model=CHAIN.model.with_node("M", latent=True))
    assert [option.nodes for option in select_cases(study, seed=1).options] == [("X", "Y")]
    with pytest.raises(DsepError, match="observe: M is latent"):
        select_cases(study, observe="M")


def test_a_fixed_answer_is_said_to_be_fixed():
    found = select_cases(Study(Model("X -> Y").keep("Y", "Y = X"), query="Y[X=1]"), seed=1)
    assert (str(found), found.options) == (
        "No case can teach anything: the answer is fixed at 1.",
        (),
    )


def test_shares_that_cannot_be_drawn_are_named():
    study = Study(Model("{ A B C D E } -> Y"), query="A==1")
    assert "Y cannot be drawn" in select_cases(study, add=1, observe="A", seed=1).notes[0]


def test_a_new_case_with_too_many_outcomes_is_passed_over_or_refused(monkeypatch):
    monkeypatch.setattr(select, "MAX_CHANCES", 4 * 1024)
    found = select_cases(CHAIN, ess=1024, seed=1)
    assert [option.nodes for option in found.options] == [("X", "Y")]
    assert "X, M and Y can turn out in too many ways" in found.notes[0]
    with pytest.raises(LimitError, match="Name fewer nodes"):
        select_cases(CHAIN, observe=["X", "M", "Y"], ess=1024)


def test_kinds_of_case_that_were_not_weighed_are_counted(six, monkeypatch):
    monkeypatch.setattr(select, "MAX_PATTERNS", 2)
    found = select_cases(CHAIN, six, look=4, seed=1)
    assert dict(found.best.among) == {"X=0, Y=0": 2, "X=1, Y=1": 2}
    assert "Of 4 kinds of case" in found.notes[-1]


def test_a_long_mix_is_summed_up():
    among = tuple((f"A={at}, B=0, C=1", 1) for at in range(20))
    text = options.Option("look", ("K",), 20, among, 20).text({"K": "K"})
    assert text.startswith("look for K in 20 cases of 20 kinds")


def test_a_bound_is_shown_as_a_bound():
    found = select_cases(CHAIN, add=5000, ess=2000, seed=1)
    assert found.best.at_least
    assert "remove at least" in found.recommendation()
    assert "(*)" in str(found)


def test_the_same_seed_gives_the_same_ranking():
    first, second = (select_cases(CHAIN, ess=2000, seed=5) for _ in range(2))
    assert first == second
    assert np.isfinite(first.to_frame().mcse).all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"look": 2}, "no cases to look in"),
        ({"add": 0}, "add: give a whole number"),
        ({"add": 2.5}, "add: give a whole number"),
        ({"add": 2, "budget": 5}, "not both"),
        ({"budget": math.nan}, "above 0"),
        ({"case_cost": -1}, "0 or more"),
        ({"ess": 10}, "at least 1,000"),
        ({"observe": "Q"}, '"Q" is not a node'),
    ],
)
def test_bad_options_are_refused(keys, message):
    with pytest.raises(DsepError, match=message):
        select_cases(CHAIN, **keys)


def test_a_fit_of_another_model_is_refused(six):
    with pytest.raises(DsepError, match="another model"):
        select_cases(CHAIN.replace(model=Model("X -> M -> Y")), six)


def test_the_command_works_from_data_and_from_a_saved_fit(cli, six, tmp_path):
    SIX.to_csv(data := tmp_path / "six.csv", index=False)
    six.save(fit := tmp_path / "six.fit")
    asked = ["--graph", "X -> M -> Y", "--signs", "+", "--query", "Y[X=1] - Y[X=0]", "--look", 2]
    run = cli("cases", *asked, "--data", data, "--ess", 1000)
    assert run.out.startswith("Look for M in 1 case with (X=0, Y=0) and 1 case with (X=1, Y=1)")
    run = cli("cases", *asked, "--fit", fit, "--add", 1, "--observe", "Y, X", "--format", "json")
    rows = json.loads(run.out)["rows"]
    assert rows[0]["among"] == {"X=0, Y=0": 1, "X=1, Y=1": 1}
    assert [row["nodes"] for row in rows if row["action"] == "add"] == [["X", "Y"]]
