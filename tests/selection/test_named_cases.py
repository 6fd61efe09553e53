import json

import pandas as pd
import pytest

from dsep import DsepError
from dsep.design import Model, Study
from dsep.design.selection import case_answers, select_cases
from tests.selection.test_selection import CHAIN, SIX, assert_learns

NAMED = SIX.assign(country=["Malawi", "Chad", "Peru", "Nepal", "Albania", "Ghana"])
TWO_CLUES = Study(Model("A; B; Z"), query="A==1 & B==1")
UNSEEN = pd.DataFrame({"Z": [1, 1, 1], "A": [None, None, 1]})


def test_the_cases_to_study_are_named_with_those_that_would_do_as_well():
    found = select_cases(CHAIN, NAMED, look=2, seed=1)
    assert found.recommendation().startswith("Study Malawi and Albania, looking for M:")
    assert "Chad for Malawi; Ghana for Albania" in " ".join(str(found).split())
    assert next(found.rows())["names"] == ("Malawi", "Albania")


def test_a_case_in_the_data_is_not_counted_twice():
    """Shares (never, as X, always) are Dirichlet. One case with X = Y = 1 is as X half the time."""
    study = Study(Model("X -> Y", signs="+"), "Y[X=1] > Y[X=0]")
    data = pd.DataFrame({"country": ["Chad", "Peru"], "X": [1, 0], "Y": [1, 0]})
    # Given both rows, the four pairs of types weigh 2 (both as X), 1, 1 and 1.
    for each in case_answers(study, data, seed=1).answers:
        assert each.answer == pytest.approx(3 / 5, abs=4 * each.error)
        assert each.error < 0.01  # counted twice, it would be 0.625


def test_each_case_has_the_answer_and_best_clue_of_its_own_study():
    study = CHAIN.replace(query="Y[X=1] > Y[X=0]", given="X==1")
    posterior = study.model.fit(NAMED, seed=1)
    found = case_answers(study, posterior)
    assert len(found.answers) == 6
    for each in found.answers:
        ranking = posterior.study_of(study, each.case).rank()
        assert each.answer == pytest.approx(ranking.answer.value)
        assert each.best_clue == ("M" if ranking.best else "")
    assert sorted(each.cases for each in case_answers(study, SIX, seed=1).answers) == [1, 1, 2, 2]


def test_a_visit_yields_several_clues_and_is_paid_once():
    found = select_cases(TWO_CLUES, UNSEEN, look=3, visit_cost=5, seed=1)
    costs = {(each.nodes, each.cases): each.cost for each in found.options}
    assert costs == {(("A",), 2): 12, (("B",), 3): 18, (("A", "B"), 3): 20}
    # The shares end as Beta(1, 1) after three cases each, one of which showed A = 1 before.
    before = (1 / 2) * (1 / 3) - (2 / 3 / 2) ** 2
    explained = (4 / 9 + 1 / 18 * 2 / 5) * (1 / 4 + 1 / 12 * 3 / 5) - (2 / 3 / 2) ** 2
    assert found.best.nodes == ("A", "B")
    assert_learns(found.best, explained / before)


def test_the_nodes_of_one_trip_make_a_visit():
    model = Model("A; B; Z", nodes={name: {"trip": "capital"} for name in "AB"})
    study = Study(model, "A==1 & B==1", trips={"capital": {"cost": 4}})
    best = select_cases(study, UNSEEN[:2], budget=12, seed=1).options
    assert (("A", "B"), 2, 12) in [(o.nodes, o.cases, o.cost) for o in best if o.action == "look"]


def test_a_which_question_counts_every_value_in_any_order():
    for values in (["aid", "trade", "luck"], ["luck", "aid", "trade"]):
        found = select_cases(Study(Model("H").with_node("H", values=values), "H"), add=6, seed=1)
        assert_learns(found.best, 6 / 9)
        assert found.variance == pytest.approx(3 / 18, abs=4 * found.variance_mcse)
        assert "luck in 33" in " ".join(str(found).split())


def test_under_rivals_each_theory_counts_by_its_weight_and_variance():
    theories = {"light": {"weight": 3}, "heavy": {"prior_weight": 8}}
    study = Study(Model("X"), "X==1", theories=theories)
    parts = {3 / 12: 4 / 6, 1 / 36: 4 / 12}  # each weight times variance, and its learning
    expected = sum(size * share for size, share in parts.items()) / sum(parts)
    assert_learns(select_cases(study, add=4, seed=1).best, expected)
    answers = case_answers(
        study.replace(query="theory"), pd.DataFrame({"X": [1, 1]}), seed=1
    ).answers
    # Like any given, a row weighs the theories: by its chance after the other case, 2/3 or 5/9.
    assert (answers[0].likeliest, answers[0].answer) == ("light", pytest.approx(18 / 23, abs=0.01))
    with pytest.raises(DsepError, match="no case can be chosen to answer which is true"):
        select_cases(study.replace(query="theory"))


@pytest.mark.parametrize(
    ("study", "keys", "message"),
    [
        (CHAIN.replace(maybe={"X -> M": 0.5}), {}, "same in every case"),
        (CHAIN, {"visit": ["M"]}, "no cases to look in"),
        (CHAIN, {"data": SIX, "look": 2, "observe": ["X"]}, "No new case is weighed"),
        (CHAIN, {"data": SIX, "add": 2, "visit_cost": 1}, "No old case is weighed"),
        (CHAIN.model, {}, "There is no query"),
    ],
)
def test_what_would_go_unused_or_has_no_meaning_is_refused(study, keys, message):
    with pytest.raises(DsepError, match=message):
        select_cases(study, **keys)


def test_the_command_lists_each_case_and_takes_visits(cli, tmp_path):
    NAMED.to_csv(data := tmp_path / "six.csv", index=False)
    asked = ["--graph", "X -> M -> Y <- B", "--signs", "+", "--query", "Y[X=1] > Y[X=0]"]
    asked += ["--data", data, "--format", "json"]
    rows = json.loads(cli("cases", *asked, "--each").out)["rows"]
    assert {row["case"] for row in rows} == set(NAMED.country)
    run = cli("cases", *asked, "--look", 1, "--visit", "M,B", "--visit-cost", 3, "--ess", 1000)
    best = json.loads(run.out)["rows"][0]
    assert (sorted(best["nodes"]), best["cost"]) == (["B", "M"], 5)
    assert "Leave out --look" in cli("cases", *asked, "--each", "--look", 2).err
