"""The evidence log: weights, confidence by step and link, and the ceiling."""

import math

import pytest

from dsep.design import Model, Study
from dsep.design.tracing import ceiling

EFFECT, GIVEN = "Y[X=1] > Y[X=0]", "X==1 & Y==1"
TEXT = f"""
graph = "X -> M -> Y"
query = {{ effect = "{EFFECT}", link = "Y[M=1] > Y[M=0]" }}
given = "{GIVEN}"
signs = "+"
[findings]
talk = {{ found = 1, date = 2027-03-02, note = "Tape 4" }}
memo = {{ found = "yes", date = 2027-03-01 }}
[evidence]
memo = {{ about = "M", sensitivity = 0.8, false_positive = 0.1 }}
talk = {{ about = "link", sensitivity = 0.6, false_positive = 0.06 }}
"""


def test_findings_are_logged_by_date_with_weights_that_add_up_for_every_query():
    study = Study.parse(TEXT)
    trace = study.trace()
    assert Study.parse(study.to_toml()) == study
    for name in study.query_names:
        start, *findings = trace.path(name)
        assert [(each.clue, each.date) for each in findings] == [
            ("memo", "2027-03-01"),
            ("talk", "2027-03-02"),
        ]
        before, after = (10 * math.log10(b.answer / (1 - b.answer)) for b in (start, findings[-1]))
        assert sum(each.decibels for each in findings) == pytest.approx(after - before)
    assert trace.path("link")[-1].decibels == pytest.approx(10)
    assert "Tape 4" in str(trace)


def test_each_step_and_link_has_the_chance_of_its_own_query():
    model = Model("X -> M -> Y <- X; B -> Y", signs="+").with_signs("Y", M="-")
    study = Study(model, EFFECT, GIVEN, findings={"B": 0})
    found = {(c.cause, c.node, c.claim): c for c in study.trace().confidence.records()}
    queries = {
        (None, "M", 1): "M==1",
        ("X", "M", "raises"): "M[X=1] > M[X=0]",
        ("X", "Y", "raises"): "Y[X=1, M=M] > Y[X=0, M=M]",
        ("M", "Y", "lowers"): "Y[M=1] < Y[M=0]",
    }
    for claim, query in queries.items():
        assert found[claim].before == pytest.approx(model.query(query, GIVEN).value)
        assert found[claim].now == pytest.approx(model.query(query, f"{GIVEN} & B==0").value)


def test_the_weakest_link_is_on_the_strongest_chain_and_not_on_a_side_path():
    model = Model(
        "X -> {A B} -> Y",
        nodes={
            "A": {"strengths": {"X": 0.9}},
            "B": {"strengths": {"X": 0.01}},
            "Y": {"strengths": {"A": 0.6, "B": 0.6}},
        },
    )
    weakest = Study(model, EFFECT, "X==1").trace().confidence.weakest
    assert (weakest.cause, weakest.node) == ("A", "Y")


def test_a_link_beside_another_path_is_called_direct_and_only_an_effect_has_a_weakest():
    model = Model("X -> M -> Y <- X", signs="+")
    found = Study(model, EFFECT, GIVEN).trace().confidence
    assert set(map(found.words, found.links)) == {"X raises M", "M raises Y", "X directly raises Y"}
    assert Study(model, "Y==1").trace().confidence.weakest is None


def test_the_ceiling_says_which_link_no_evidence_is_about():
    found = Study(Model("X -> M -> Y", signs="+"), EFFECT, GIVEN).trace().ceiling
    assert (found.value, found.findings) == (pytest.approx(0.25), {"M": 1})
    assert found.reason.endswith("would be only 0.5: no evidence is about that link.")


def test_a_ceiling_that_was_only_searched_for_says_so(monkeypatch):
    study = Study.example("advocacy")
    exact = study.trace().ceiling
    monkeypatch.setattr(ceiling, "MAX_CEILING_FINDINGS", 1)
    searched = study.trace().ceiling
    assert (exact.proven, searched.proven) == (True, False)
    assert study.answer().value < searched.value <= exact.value + 1e-12
    assert "others might give more" in str(searched)


def test_a_search_in_vain_says_how_it_was_read_and_what_an_absence_would_give():
    answer = Study.example("democracy", findings={"M": "nothing"}).answer()
    absent = Study.example("democracy", findings={"M": 0}).answer().value
    (note,) = (note for note in answer.notes if "could not find out" in note)
    assert f"M=0, which would make the answer {absent:.3g}" in note
