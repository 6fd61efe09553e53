import json
import math

import numpy as np
import pandas as pd
import pytest

from dsep import DsepError, LimitError
from dsep.design import Model, Study
from dsep.design.data import Cases
from dsep.design.selection import candidates, options, population, select_cases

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
    monkeypatch.setattr(candidates, "MAX_NEW_CASE_CELLS", 4 * 1024)
    found = select_cases(CHAIN, ess=1024, seed=1)
    assert [option.nodes for option in found.options] == [("X", "Y")]
    assert "X, M and Y can turn out in too many ways" in found.notes[0]
    with pytest.raises(LimitError, match="Name fewer nodes"):
        select_cases(CHAIN, observe=["X", "M", "Y"], ess=1024)


def test_by_default_fewer_draws_are_used_if_that_lets_every_node_be_observed(monkeypatch):
    monkeypatch.setattr(candidates, "MAX_NEW_CASE_CELLS", 8 * 4096)
    found = select_cases(CHAIN, add=2, seed=1)
    assert (found.draws, found.best.nodes, found.notes) == (4096, ("X", "M", "Y"), ())


def test_kinds_of_case_that_were_not_weighed_are_counted(six, monkeypatch):
    monkeypatch.setattr(candidates, "MAX_PATTERNS", 2)
    found = select_cases(CHAIN, six, look=4, seed=1)
    assert dict(found.best.among) == {"X=0, Y=0": 2, "X=1, Y=1": 2}
    assert "Of 4 kinds of case" in found.notes[-1]


def test_a_long_mix_is_summed_up():
    among = tuple(options.AlikeCases(f"A={at}, B=0, C=1", (), 1, ()) for at in range(20))
    text = options.Option("look", ("K",), 20, among, 20).text({"K": "K"})
    assert text.startswith("look for K in 20 cases of 20 kinds")


def test_a_bound_is_shown_as_a_bound():
    found = select_cases(CHAIN, add=5000, ess=2000, seed=1)
    assert found.best.at_least
    assert "remove at least" in found.recommendation()
    assert "(*)" in str(found)


def test_many_new_cases_teach_what_a_gibbs_sampler_finds():
    found = select_cases(CHAIN, add=[50, 500], seed=1)
    assert [(each.cases, len(each.nodes)) for each in found.options] == [
        *((500, 3), (500, 2), (50, 3), (50, 2))
    ]
    assert found.best.learning == pytest.approx(gibbs_learning(500), abs=0.015)
    assert found.options[2].learning == pytest.approx(gibbs_learning(50), abs=0.025)
    assert max(each.mcse for each in found.options) < 0.015


def gibbs_learning(cases, worlds=6000):
    """What complete cases teach in `CHAIN`: half the squared gap of two draws is a variance."""
    rng = np.random.default_rng(0)
    ones = rng.binomial(cases, rng.random(worlds))
    before = after = 1
    for _ in "MY":
        shares = rng.dirichlet([1, 1, 1], worlds)  # never, as its cause, always
        before = before * shares[:, 1]
        always, ever = (
            rng.binomial(cases - ones, shares[:, 2]),
            rng.binomial(ones, 1 - shares[:, 0]),
        )
        for _ in range(30):
            low = rng.binomial(cases - ones - always, shares[:, 1] / shares[:, :2].sum(axis=1))
            high = rng.binomial(ever, shares[:, 1] / shares[:, 1:].sum(axis=1))
            counts = [cases - always - ever - low, low + high, always + ever - high]
            shares = rng.gamma(1 + np.transpose(counts))
            shares /= shares.sum(axis=1, keepdims=True)
        after, ones = after * shares[:, 1], always + ever
    return 1 - np.mean((after - before) ** 2) / 2 / before.var()


def test_what_only_a_product_of_three_rates_tells_is_counted():
    """Without the regressions of `forecast`, these options would be said to teach 2% and 0%."""
    study = Study(Model("X -> A -> B -> Y"), query="Y[X=1] - Y[X=0]")
    every, ends = select_cases(study, add=500, seed=1).options
    assert (len(every.nodes), len(ends.nodes)) == (4, 2)
    assert 0.85 < every.learning < 0.95
    assert ends.learning == pytest.approx(0.345, abs=0.04)


def test_a_bound_never_ranks_below_an_option_that_it_includes(monkeypatch):
    monkeypatch.setattr(population, "forecast", lambda case, values, *_: 0 * values)
    found = select_cases(CHAIN, add=[12, 5000], observe=["X", "M", "Y"], seed=1)
    assert [(each.cases, each.at_least) for each in found.options] == [(5000, True), (12, False)]


def test_a_new_case_shows_and_pays_for_a_node_only_where_it_is_sought():
    model = Model("X; Z").with_node("X", sought_when="Z==1", cost=4)
    (option,) = select_cases(Study(model, query="X==1"), add=1, seed=1).options
    assert_learns(option, 0.5 * 1 / 3)
    assert option.cost == pytest.approx(1 + 0.5 * 4, abs=0.03)
    assert option.text({"X": "X", "Z": "Z"}).endswith("X (only where Z==1) and Z")


def test_a_rule_fails_where_its_own_nodes_were_not_seen():
    model = Model("A; B; C").with_node("C", source={"availability": 0.5})
    model = model.with_node("A", sought_when="B==0").with_node("B", sought_when="C==1")
    (option,) = select_cases(Study(model, query="A==1"), add=1, observe="A", seed=1).options
    assert_learns(option, 0.5**3 / 3)


def test_a_node_whose_rule_needs_a_latent_one_is_not_sought():
    model = CHAIN.model.with_node("X", latent=True).with_node("M", sought_when="X==1")
    assert [each.nodes for each in select_cases(CHAIN.replace(model=model)).options] == [("Y",)]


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
    assert "Look for M in 1 case with (X=0, Y=0) and 1 case with (X=1, Y=1)" in run.out
    run = cli("cases", *asked, "--fit", fit, "--add", 1, "--observe", "Y, X", "--format", "json")
    rows = json.loads(run.out)["rows"]
    assert rows[0]["among"] == {"X=0, Y=0": 1, "X=1, Y=1": 1}
    assert [row["nodes"] for row in rows if row["action"] == "add"] == [["X", "Y"]]
