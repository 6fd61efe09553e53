"""Numbers of every kind, varied by the library and by rewriting the text of the study."""

import json
import math

import numpy as np
import pytest

from dsep import DsepError
from dsep.design import Model, Study
from dsep.design.checks import bounds, relaxations, sweep, tipping_points
from dsep.design.sensitivity import ranges

EVIDENCE = """
query = "Y[X=1] > Y[X=0]"
given = "X==1 & Y==1"
findings = {{ minutes = 1, copy = 1, B = 1 }}

[nodes.M]
chances = {{ "X==0" = {m0}, otherwise = {m1} }}
coupling = "{coupling}"

[nodes.B]
chances = {root}
source = {{ sensitivity = {seen}, false_positive = 0.2 }}

[nodes.Y]
strengths = {{ M = {strength}, B = 0.5 }}
leak = 0.1

[nodes.K]
shares = {{ "01" = {share} }}

[evidence.minutes]
about = "M[X=1] > M[X=0]"
sensitivity = {hit}
false_positive = {alarm}
informant = "clerk"

[evidence.copy]
about = "M"
sensitivity = 0.8
false_positive = 0.3
informant = "clerk"

[evidence.diary]
about = "Y[M=1] > Y[M=0]"
sensitivity = {diary}
false_positive = 0.3
availability = {there}

[informants.clerk]
reliability = {honest}
otherwise = {guess}
"""
GRAPH = 'graph = "X -> M -> Y <- B; B -> K"\n'
RIVALS = f"""
[theories.norms]
weight = {{odds}}
{GRAPH}
[theories.power]
graph = "X -> M -> Y <- B; B -> K; X -> B"
nodes.B.chances = {{{{ "X==0" = 0.1, "X==1" = 0.9 }}}}
"""
NUMBERS = {
    "M: X==0": ("m0", 0.3),
    "M: otherwise": ("m1", 0.7),
    "B: 1": ("root", 0.4),
    "B: sensitivity": ("seen", 0.9),
    "Y: M": ("strength", 0.6),
    "K: 01": ("share", 0.6),
    "minutes: sensitivity": ("hit", 0.6),
    "minutes: false_positive": ("alarm", 0.1),
    "diary: sensitivity": ("diary", 0.6),
    "diary: availability": ("there", 0.8),
    "clerk: reliability": ("honest", 0.7),
    "clerk: otherwise": ("guess", 0.4),
    "M -> Y: maybe": ("real", 0.8),
    "norms: weight": ("weight", 0.75),
}
FORMS = {
    "one model": GRAPH + EVIDENCE,
    "independent": GRAPH + EVIDENCE.replace("{coupling}", "independent"),
    "doubtful": GRAPH + 'maybe = {{ "M -> Y" = {real} }}' + EVIDENCE,
    "doubtful table": GRAPH + 'maybe = {{ "X -> M" = 0.7 }}' + EVIDENCE,
    "rivals": EVIDENCE + RIVALS,
    "which": EVIDENCE.replace('query = "Y[X=1] > Y[X=0]"', 'query = "theory"') + RIVALS,
}


def written(form, **changes):
    values = dict(NUMBERS.values()) | {"coupling": "monotone"} | changes
    return Study.parse(FORMS[form].format(odds=values["weight"] / (1 - values["weight"]), **values))


def figure(study, like):
    answer, likeliest = study.answer(), like.answer().likeliest
    return answer.chances[likeliest] if likeliest else answer.value


def best(study):
    found = study.rank().best
    return found.clues[0] if found else ""


@pytest.mark.parametrize("form", FORMS)
def test_a_tipping_point_is_where_the_rewritten_study_tips(form):
    study = written(form)
    confidence = figure(study, study) - 0.02
    found = tipping_points(study, confidence)
    points = [each for each in found.points if each.number in NUMBERS]
    assert len(points) == 12 + (form == "doubtful")  # rivals add a weight, and differ on B
    assert sum(each.distance < 1 for each in points) > 1
    for each in points:
        key, stated = NUMBERS[each.number]
        assert each.stated == pytest.approx(stated)
        if each.distance < 1:
            there = figure(written(form, **{key: each.conclusion_tips_at}), study)
            assert there == pytest.approx(confidence, abs=2e-5 if each.exact else 1e-3)
        for x in (0.01, 0.5, 0.99):
            if abs(x - stated) < each.distance:
                assert figure(written(form, **{key: x}), study) > confidence
        if 1e-3 < (x := each.advice_tips_at) < 1 - 1e-3:
            step = math.copysign(1e-3, x - stated)
            sides = [best(written(form, **{key: x + way * step})) for way in (-1, 1)]
            assert sides == [found.best, each.best_then]
    assert any(each.advice_distance < 1 for each in points)


@pytest.mark.parametrize("form", ["one model", "doubtful", "doubtful table", "rivals", "which"])
def test_each_point_of_a_sweep_is_the_rewritten_study(form):
    study = written(form)
    labels = [each.number for each in tipping_points(study).points if each.number in NUMBERS]
    for label in labels:
        owner, name = label.split(": ")
        found = sweep(study, {owner: {name: [0.15, 0.85]}})
        for at, x in enumerate([0.15, 0.85]):
            slow = written(form, **{NUMBERS[label][0]: x})
            assert found.answers[at] == pytest.approx(figure(slow, study))
            assert found.best[at] == best(slow)


def test_a_rate_and_a_row_of_chances_make_a_grid():
    found = sweep(
        written("one model"), {"minutes": {"sensitivity": [0, 1]}, "M": {"X==0": [0.1, 0.9]}}
    )
    slow = [[written("one model", hit=a, m0=b).answer().value for b in (0.1, 0.9)] for a in (0, 1)]
    np.testing.assert_allclose(found.answers, slow)


@pytest.mark.parametrize("most", [1, 1024])
def test_stated_ranges_of_evidence_bound_the_answer_at_their_ends(most, monkeypatch):
    monkeypatch.setattr(ranges, "MAX_RESTATED", most)
    ends = {"hit": [0.5, 0.9], "honest": [0.4, 1], "diary": [0.1, 0.9]}
    found = bounds(written("one model", **ends))
    slow = [
        written("one model", hit=a, honest=b).answer().value for a in (0.5, 0.9) for b in (0.4, 1)
    ]
    assert (found.lowest, found.highest) == pytest.approx((min(slow), max(slow)))
    assert found.exact == (most > 1)


def test_bounds_are_not_called_exact_where_rows_of_chances_can_cross():
    apart, crossing = ({"M": {"X==0": (0.1, high)}} for high in (0.6, 0.9))
    assert [bounds(written("one model"), each).exact for each in (apart, crossing)] == [True, False]


def test_a_tip_within_a_stated_range_is_said_to_be():
    memo = {"about": "X", "sensitivity": 0.9, "false_positive": [0.05, 0.35]}
    study = Study(Model("X"), "X", evidence={"memo": memo}, findings={"memo": 1})
    assert "from 0.2 to 0.225, within its stated range" in tipping_points(study, 0.8).sentence()


def test_a_which_question_tips_where_another_value_overtakes():
    memo = {"about": "theory", "chances": {"a": 0.6, "b": 0.3, "c": 0.1}}
    theories = {name: {} for name in "abc"}
    study = Study(None, "theory", theories=theories, evidence={"memo": memo}, findings={"memo": 1})
    found = tipping_points(study)
    tips = {each.number: each.conclusion_tips_at for each in found.points}
    assert (tips["memo: a"], tips["memo: c"], tips["a: weight"]) == (0.3, 0.6, 0.2)
    assert found.query == 'theory == "a"'


def test_relaxations_try_the_other_coupling_and_leave_evidence_out_of_the_graph():
    for form, other in (("one model", "independent"), ("independent", "one model")):
        found = {each.change: each for each in relaxations(written(form)).relaxations}
        expected = written(other).answer().value
        assert found["try the other coupling of M"].answer == pytest.approx(expected)
        assert not any(item in change for change in found for item in ("minutes", "diary"))


def test_a_number_that_cannot_move_alone_is_named_and_the_others_still_move():
    table = {"X & W": 0.9, "X & !W": 0.8, "!X & W": 0.2, "!X & !W": 0.1}
    model = Model("X -> Y <- W", nodes={"Y": {"chances": table}}, maybe={"W -> Y": 0.5})
    found = tipping_points(Study(model, "Y[X=1] > Y[X=0]"))
    assert "W -> Y: maybe" in [each.number for each in found.points]
    assert "Y: X & !W" in found.left_out
    assert "Not moved" in str(found)


def test_a_row_that_only_one_theory_states_is_named_with_that_theory():
    theories = {
        name: {"graph": f"{name} -> Y; A; B", "nodes": {"Y": {"chances": rows}}}
        for name, rows in {"A": {"A": 0.8, "!A": 0.1}, "B": {"B": 0.6, "!B": 0.3}}.items()
    }
    found = tipping_points(Study(query="theory", given="Y==1", theories=theories))
    assert {"A.Y: A", "B.Y: !B"} <= {each.number for each in found.points}


def test_each_rival_theory_is_relaxed_within_the_mixture():
    found = {each.change: each for each in relaxations(written("rivals")).relaxations}
    text = FORMS["rivals"] + 'nodes.M.coupling = "independent"'
    values = dict(NUMBERS.values()) | {"coupling": "monotone", "odds": 3}
    expected = Study.parse(text.format(**values)).answer().value
    assert found["try the other coupling of M in power"].answer == pytest.approx(expected)


@pytest.mark.parametrize(
    ("varied", "message"),
    [
        ({"minute": {"sensitivity": [0.5]}}, 'Did you mean "minutes"'),
        ({"minutes": {"specificity": [0.5]}}, "not a number of minutes"),
        ({"M": {"X==7": [0.5]}}, "not a number of M"),
    ],
)
def test_an_unknown_number_is_refused_with_the_known_ones(varied, message):
    with pytest.raises(DsepError, match=message):
        sweep(written("one model"), varied)


def test_a_confidence_in_percent_is_refused():
    with pytest.raises(DsepError, match=r"write 85% as 0\.85"):
        tipping_points(written("one model"), 85)


def test_the_command_takes_the_ends_of_a_stated_range_and_gives_tipping_points(cli, tmp_path):
    written("one model", hit=[0.5, 0.9]).save(path := tmp_path / "study.toml")
    run = cli(
        "sensitivity", path, "--vary", "minutes: sensitivity", "--steps", 2, "--format", "json"
    )
    assert [row["minutes: sensitivity"] for row in json.loads(run.out)["rows"]] == [0.5, 0.9]
    assert "Tipping points" in cli("sensitivity", path, "--most", 2).out
    run = cli("sensitivity", path, "--confidence", 0.2, "--format", "json")
    assert json.loads(run.out)["confidence"] == 0.2


def test_a_confounded_table_of_named_values_is_varied_and_bounded_by_its_rows():
    def study(left, **keys):
        chances = {"X==1": [left, 1 - left], "X==0": [0.5, 0.5]}
        nodes = {
            "K": {"values": ["left", "right"], "chances": chances, **keys},
            "Y": {"chances": {'K=="left"': 0.1, "otherwise": 0.7}},
        }
        return Study(Model("X -> K -> Y; X <-> K", nodes=nodes), "Y[X=1] > Y[X=0]", "X==1 & Y==1")

    ends = [study(left).answer().value for left in (0.1, 0.3)]
    ranged = study(0.2, ranges={"left if X==1": [0.1, 0.3]})
    found = bounds(ranged)
    assert (found.highest, found.lowest) == pytest.approx(ends)
    (point,) = (each for each in tipping_points(ranged).points if each.has_range)
    assert point.answers == pytest.approx(ends, abs=1e-3)


def test_a_confound_is_fitted_beside_a_table_of_chances():
    model = Model("X -> Y").with_node("Y", chances={"X==0": 0.3, "X==1": 0.6})
    found = relaxations(Study(model, "Y[X=1] - Y[X=0]"), model.simulate(50, seed=1))
    assert "add X <-> Y" in [each.change for each in found.relaxations]
