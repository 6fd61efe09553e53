"""Items of evidence, their trips and their informants."""

import re
from itertools import product

import pytest
from hypothesis import given

from dsep import DsepError
from dsep.design import Model, Study
from tests.evidence.twin import Reports, studies_with_items

CHAIN = Model("X -> M -> Y -> K", signs="+")
EFFECT, GIVEN, LINK = "Y[X=1] > Y[X=0]", "X==1 & Y==1", "Y[M=1] > Y[M=0]"
RATES = {"sensitivity": 0.8, "false_positive": 0.1}


def chain(**keys):
    return Study(CHAIN, EFFECT, GIVEN, **keys)


def learning(study, size=1, **options):
    return {score.clues: score.learning for score in study.rank(size, **options).scores}


@given(studies_with_items())
def test_the_engine_equals_enumeration_with_items_about_random_statements(study):
    twin, ranking = Reports(study), study.rank(2)
    assert (ranking.answer.value, ranking.answer.variance) == pytest.approx(twin.answer(), abs=1e-9)
    for score in ranking.scores:
        if score.verdict != "observed":
            expected = twin.expected_variance(score.clues)
            assert score.expected_variance == pytest.approx(expected, abs=1e-9)


@given(studies_with_items())
def test_the_ceiling_is_the_highest_answer_that_any_findings_give(study):
    twin, ceiling = Reports(study), study.trace().ceiling
    left = [clue for clue in study.clues if clue not in study.findings]
    every = (dict(zip(left, found, strict=True)) for found in product((0, 1), repeat=len(left)))
    highest = max(twin.answer(findings)[0] for findings in every)
    assert ceiling.proven
    assert ceiling.value == pytest.approx(highest, abs=1e-9)
    assert twin.answer(ceiling.findings)[0] == pytest.approx(highest, abs=1e-9)


def test_an_item_with_perfect_rates_equals_looking_at_the_node():
    study = chain(evidence={"seen": {"about": "M"}}, clues=["M", "seen"])
    assert learning(study)["seen",] == pytest.approx(learning(study)["M",]) == 0.0625
    assert study.replace(findings={"seen": 1}).answer().value == pytest.approx(0.25)


def test_an_item_is_the_same_mechanism_as_a_source():
    rates = {**RATES, "availability": 0.5}
    sourced = Study(CHAIN.with_node("M", source=rates), EFFECT, GIVEN).rank().best
    item = chain(evidence={"memo": {"about": "M", **rates}}).rank().best
    assert item.expected_variance == pytest.approx(sourced.expected_variance, abs=1e-12)
    assert item.expected_variance == pytest.approx(0.158253, abs=1e-6)


def test_two_copies_of_one_report_count_once():
    copies = {"memo": {"about": "M", **RATES}, "a": {"about": "memo"}, "b": {"about": "memo"}}
    study = chain(evidence=copies)
    assert learning(study, 2)["a", "b"] == pytest.approx(learning(study)["memo",])
    once, twice = (study.replace(findings=dict.fromkeys(each, 1)) for each in ("a", "ab"))
    assert twice.answer().value == pytest.approx(once.answer().value)


def test_a_free_trip_and_a_fully_reliable_informant_change_nothing():
    plain = {"memo": {"about": "M", **RATES}, "talk": {"about": LINK, **RATES}}
    tied = {name: {**item, "trip": "t", "informant": "i"} for name, item in plain.items()}
    keys = {"trips": {"t": {"cost": 0}}, "informants": {"i": {"reliability": 1}}}
    one, other = chain(evidence=plain), chain(evidence=tied, **keys)
    assert learning(other, 2) == pytest.approx(learning(one, 2))
    assert other.plan(2).expected_cost == pytest.approx(one.plan(2).expected_cost)


def test_a_trip_is_paid_once_and_a_finding_shows_that_it_is_paid():
    items = {name: {"about": LINK, **RATES, "trip": "far"} for name in "ab"}
    study = chain(evidence=items, trips={"far": {"cost": 3}}, clues=["a", "b"])
    costs = {score.clues: score.cost for score in study.rank(2, budget=5).scores}
    assert costs == {("a",): 4, ("b",): 4, ("a", "b"): 5}
    assert study.replace(findings={"a": "nothing"}).rank(budget=1).best.cost == 1


def test_a_node_can_need_a_trip_too():
    study = Study(CHAIN.with_node("M", trip="far"), EFFECT, GIVEN, trips={"far": {"cost": 3}})
    assert study.rank().best.cost == 4


def test_an_item_can_matter_just_by_testing_its_informant():
    items = {
        "talk": {"about": LINK, "informant": "clerk"},
        "quiz": {"about": "X", "informant": "clerk"},
    }
    study = chain(evidence=items, informants={"clerk": {"reliability": 0.5}})
    assert learning(study)["quiz",] == 0
    after = study.replace(findings={"talk": 1})
    assert learning(after)["quiz",] > 0.01
    assert "It tests the reliability of clerk" in after.verdicts().reasons.sentence("quiz")


def test_a_verdict_on_an_item_needs_no_theta():
    study = chain(evidence={"talk": {"about": LINK}, "sign": {"about": "K"}})
    reasons = {row["clues"][0]: row["reason"] for row in study.verdicts().rows()}
    assert reasons["talk"].endswith("It bears on how Y responds to its causes.")
    assert reasons["sign"].startswith("It is about K. Every path to the query is blocked")


def test_a_node_with_items_is_no_candidate_unless_it_states_a_cost():
    items = {"memo": {"about": "M", **RATES}}
    assert chain(evidence=items).clues == ("K", "memo")
    priced = Study(CHAIN.with_node("M", cost=1), EFFECT, GIVEN, evidence=items)
    assert Study.parse(priced.to_toml()).clues == ("M", "K", "memo")


def test_a_range_counts_as_its_middle_and_an_item_can_be_about_a_named_query():
    ranged = {"about": "link", "sensitivity": [0.7, 0.9], "false_positive": 0.1}
    study = Study(CHAIN, {"effect": EFFECT, "link": LINK}, GIVEN, evidence={"e": ranged})
    plain = chain(evidence={"e": {"about": LINK, **RATES}})
    assert learning(study)["e",] == pytest.approx(learning(plain)["e",])


def test_an_item_about_a_query_stays_about_it_when_another_is_asked():
    study = chain(evidence={"e": {"about": "query", **RATES}}, findings={"e": 1})
    spelled = chain(evidence={"e": {"about": EFFECT, **RATES}}, findings={"e": 1})
    expected = spelled.replace(query="M[X=0]").answer().value
    assert study.replace(query="M[X=0]").answer().value == pytest.approx(expected)
    assert Study.parse(study.to_toml(), query="M[X=0]").answer().value == pytest.approx(expected)


def test_chances_go_with_the_values_that_they_name():
    model = Model("H").with_node("H", values=["low", "mid", "high"])
    item = {"about": "H", "chances": {"high": 0.1, "MID": 0.8, "low": 0.1}}
    answer = Study(model, "H", evidence={"e": item}, findings={"e": "yes"}).answer()
    assert answer.chances == pytest.approx({"low": 0.1, "mid": 0.8, "high": 0.1})


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ({"about": "e"}, "evidence.e.about: e is about itself"),
        ({"about": "other"}, "is about itself, by way of"),
        ({"about": "Q"}, 'evidence.e.about: "Q" is not a node or an item'),
        ({"about": "te(X, Y)"}, "evidence.e.about: te(X, Y) is a number"),
        ({"about": "M -> Y"}, "Write a link as"),
        ({"about": "M", "sensitivity": 60}, "evidence.e.sensitivity: 60 will not do"),
        ({"about": "M", "false_positive": -0.1}, "evidence.e.false_positive: -0.1 will not do"),
        ({"about": "M", "sensitivity": [0.9, 0.2]}, "a range runs from lowest to highest"),
        ({"about": "M", "sensitivty": 0.5}, 'Did you mean "sensitivity"?'),
        ({"about": "M", "chances": {"1": 0.5}}, "evidence.e: Its chances leave out 0"),
        ({"about": "M", "trip": "moon"}, 'evidence.e.trip: "moon" is not a trip'),
        ({"about": "M", "informant": "spy"}, '"spy" is not an informant'),
        ({"cost": 2}, 'evidence.e: The key "about" is missing'),
    ],
)
def test_a_faulty_item_is_named(item, message):
    with pytest.raises(DsepError, match=re.escape(message)):
        chain(evidence={"e": item, "other": {"about": "e"}})
