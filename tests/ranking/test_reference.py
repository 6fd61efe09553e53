"""Answers from the book, from CausalQueries and from pyAgrum."""

import json
from pathlib import Path

import pytest

from dsep.design import Model, Study

REFERENCE = Path(__file__).parents[1] / "reference"
EXPECTED = {
    f"{folder}/{name}": answers
    for folder in ("studies", "workloads")
    for name, answers in json.loads((REFERENCE / folder / "expected.json").read_text()).items()
}
EFFECT = "Y[X=1] > Y[X=0]"


def assert_matches(study, expected):
    ranking = study.rank()
    assert ranking.answer.value == pytest.approx(expected["value"], abs=1e-9)
    assert ranking.answer.variance == pytest.approx(expected["variance"], abs=1e-9)
    singles = {clue: v for clue, v in expected["expected_variance"].items() if "," not in clue}
    found = {score.clues[0]: score.expected_variance for score in ranking.scores}
    assert found == pytest.approx(singles, abs=1e-9)


@pytest.mark.parametrize("name", EXPECTED)
def test_value_variance_and_every_clue_match_the_reference(name):
    assert_matches(Study.read(REFERENCE / f"{name}.toml"), EXPECTED[name])


@pytest.mark.parametrize(
    ("example", "name"),
    [
        ("democracy", "studies/book_democracy"),
        ("survival", "studies/book_survival_1"),
        ("three-clues", "studies/book_three_clues"),
        ("audit", "workloads/audit"),
    ],
)
def test_the_bundled_studies_state_the_reference_models(example, name):
    assert_matches(Study.example(example), EXPECTED[name])


@pytest.mark.parametrize(("clue", "value"), [("", 0.2), ("& M==0", 0), ("& M==1", 0.25)])
def test_table_7_9(clue, value):
    model = Model("X -> M -> Y").drop("M", "decreasing(X, M)").drop("Y", "decreasing(M, Y)")
    assert model.query(EFFECT, f"X==1 & Y==1 {clue}").value == pytest.approx(value)


@pytest.mark.parametrize(
    ("clues", "value"),
    [
        ("", 0.2),
        ("& K1==1", 0.25),
        ("& K2==1", 0.153846),
        ("& K3==1", 0.210843),
        ("& K1==1 & K2==1 & K3==1", 0.220930),
    ],
)
def test_table_7_11(clues, value):
    answer = Study.example("three-clues", given=f"Y==1 & X==1 {clues}").answer()
    assert answer.value == pytest.approx(value, abs=5e-7)


def test_section_7_5_1_flat_beliefs_make_a_connected_mediator_worthless():
    ranking = Study(Model("X -> M -> Y"), EFFECT, "X==1 & Y==1").rank()
    (score,) = ranking.scores
    assert (score.verdict, score.learning) == ("uninformative", 0)
    assert [finding.answer for finding in score.findings] == pytest.approx([0.25, 0.25])
    assert "are flat" in str(ranking)
    assert 'signs = "+"' in str(ranking)


def test_section_7_5_1_a_query_about_the_path_is_informed_even_on_flat_beliefs():
    study = Study(Model("X -> M -> Y"), "increasing(X, M) & increasing(M, Y)", "X==1 & Y==1")
    assert [each.answer for each in study.rank().best.findings] == pytest.approx([0, 0.25])


def test_section_7_5_2_a_clue_that_is_certain_teaches_nothing():
    model = Model("X -> M -> Y").keep("M", "M = X")
    (row,) = Study(model, EFFECT, "X==1", clues="M").rank().rows()
    assert row["verdict"] == "uninformative"
    assert "certain: 1" in row["reason"]


def test_three_values():
    model = Model("X -> Y", signs="+").with_node("Y", values=[0, 1, 2])
    assert model.query(EFFECT).value == pytest.approx(1 / 2)
    assert model.query(EFFECT, "X==1 & Y==2").value == pytest.approx(2 / 3)


def test_strengths():
    model = Model("X -> Y <- B").with_node("Y", strengths={"X": 0.6, "B": 0.3}, leak=0.1)
    assert model.query(EFFECT, "X==1 & B==1 & Y==1").value == pytest.approx(0.505348, abs=5e-7)
