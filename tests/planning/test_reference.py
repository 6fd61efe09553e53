import json

import pytest

from tests.planning.twins import REFERENCE, reference

STUDIES = json.loads((REFERENCE / "studies" / "expected.json").read_text())
AUDIT = json.loads((REFERENCE / "workloads" / "expected.json").read_text())["audit"]


@pytest.mark.parametrize("name", STUDIES)
def test_pairs_and_best_plans_match_the_reference(name):
    study, expected = reference(name), STUDIES[name]
    found = {",".join(sorted(s.clues)): s.expected_variance for s in study.rank(size=2).scores}
    assert found == pytest.approx(expected["expected_variance"], abs=1e-9)
    for budget, variance in expected["best_plan_variance"].items():
        assert study.plan(budget=float(budget)).expected_variance == pytest.approx(
            variance, abs=1e-9
        )


@pytest.mark.parametrize("budget", ["6", "12", "14"])
def test_the_audit_has_the_reference_bundles_and_plans(budget):
    study = reference("audit")
    bundle, plan = study.best_bundle(budget=int(budget)), study.plan(budget=int(budget))
    assert bundle.expected_variance == pytest.approx(
        AUDIT["best_bundle_variance"][budget], abs=1e-9
    )
    assert plan.expected_variance == pytest.approx(AUDIT["best_plan_variance"][budget], abs=1e-9)
    assert plan.fixed_list_does_as_well == (budget != "12")


def test_the_frontier_of_figure_12_7_has_plans_off_the_hull():
    frontier = reference("book_democracy").frontier()
    rows = [(r["plan"], r["expected_cost"], r["expected_variance"]) for r in frontier.rows()]
    assert rows == [
        ("nothing", 0, pytest.approx(0.111363, abs=1e-6)),
        ("M", 1, pytest.approx(0.108511, abs=1e-6)),
        ("P", 1.5, pytest.approx(0.107298, abs=1e-6)),
        ("P; if P=0: M", pytest.approx(1.776596), pytest.approx(0.106070, abs=1e-6)),
        ("M; if M=1: P", pytest.approx(2.276596), pytest.approx(0.104863, abs=1e-6)),
    ]
    assert (frontier.kind, frontier.on_hull) == ("all", (True, False, False, True, True))


@pytest.mark.parametrize(("availability", "variance"), [(1, 0.156506), (0.5, 0.158253)])
def test_a_fallible_source_has_the_worked_answers(availability, variance):
    study = reference("book_monotone_chain")
    source = {"sensitivity": 0.8, "false_positive": 0.1, "availability": availability}
    study = study.replace(model=study.model.with_node("M", source=source))
    for result in (study.rank().best, study.best_bundle(1), study.plan(1)):
        assert result.expected_variance == pytest.approx(variance, abs=1e-6)
    assert study.replace(findings={"M": 1}).answer().value == pytest.approx(0.242424, abs=1e-6)


def test_a_clue_separated_alone_is_planned_for_beside_another():
    study = reference("trap_collider_pair")
    separated = {s.clues[0] for s in study.rank().scores if s.verdict == "separated"}
    assert separated & set(study.best_bundle().clues)
    assert study.plan().expected_variance < study.rank().scores[0].expected_variance - 1e-6
