from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from dsep import DsepError
from dsep.design import ImpossibleEvidence, Model, Study
from dsep.design.checks import bounds, sweep
from dsep.design.sensitivity import parameters, ranges
from dsep.design.strategies import studies
from dsep.errors import LimitError
from tests.checks.running import ATTRIBUTION

NOISY = Model("X -> Y <- B").with_node("Y", strengths={"X": 0.6, "B": 0.3}, leak=0.1)
CONFOUNDED = Model("X -> M -> Y; M <-> Y").with_when("Y", {"M": "01"}, shares={"01": 0.7})


def answer_at(study, shares):
    model = study.model
    for node, stated in shares.items():
        model = model.with_shares(node, stated)
    return study.replace(model=model).answer().value


def test_table_16_2():
    found = sweep(ATTRIBUTION, {"Y": {"10": np.linspace(0, 0.25, 6)}})
    assert found.answers.round(3).tolist() == [0.167, 0.183, 0.2, 0.217, 0.233, 0.25]
    assert found.after["M", 0].round(3).tolist() == [0, 0.068, 0.125, 0.173, 0.214, 0.25]
    assert found.after["M", 1].round(3).tolist() == [0.25] * 6
    assert found.best.tolist() == ["M"] * 5 + [""]


@settings(max_examples=40)
@given(studies(max_nodes=4), st.data())
def test_each_point_of_a_sweep_is_the_model_with_that_share(study, data):
    node = data.draw(st.sampled_from(list(study.model.nodes.values())))
    assume(node.beliefs.types and len(node.beliefs.types) > 1)
    label = node.signature.label(node.beliefs.types.responses[-1])
    model = study.model.with_node(node.name, parents=node.parents)
    try:
        slow = [
            study.replace(model=model.with_shares(node.name, {label: x})).rank() for x in (0.1, 0.3)
        ]
    except DsepError:
        assume(False)
    found = sweep(study.replace(model=model), {node.name: {label: [0.1, 0.3]}})
    for at, ranking in enumerate(slow):
        assert found.answers[at] == pytest.approx(ranking.answer.value)
        for score in ranking.scores:
            if score.verdict != "observed":
                assert found.learning[score.clues[0]][at] == pytest.approx(score.learning, abs=1e-9)


@pytest.mark.parametrize(
    "model", [ATTRIBUTION.model.with_shares("Y", {"10": 0, "00": 0.2}), CONFOUNDED]
)
def test_a_swept_share_replaces_the_stated_one_and_gives_way_to_a_when(model):
    study, values = ATTRIBUTION.replace(model=model), [0, 0.2, 0.7]
    found = sweep(study, {"Y": {"10": values}, "M": {"01": values[1:]}})
    slow = [
        [answer_at(study, {"Y": {"10": y}, "M": {"01": m}}) for m in values[1:]] for y in values
    ]
    np.testing.assert_allclose(found.answers, slow)


def test_strengths_are_swept_by_the_name_of_the_cause():
    study = Study(NOISY, "Y[X=1] > Y[X=0]", "X==1 & B==1 & Y==1")
    found = sweep(study, {"Y": {"X": [0, 0.6], "leak": [0.1, 1]}})
    np.testing.assert_allclose(found.answers, [[0, 0], [0.505348, 0]], atol=1e-6)


def test_impossible_points_are_blank_in_whichever_batch_they_fall(monkeypatch):
    monkeypatch.setattr(parameters, "BATCH_CELLS", 1)
    found = sweep(ATTRIBUTION, {"Y": {"00": [0, 0.6, 1], "01": [0, 0.6]}})
    assert np.isnan(found.answers).tolist() == [[False, False], [False, True], [True, True]]
    assert "blank row" in repr(found)
    with pytest.raises(ImpossibleEvidence):
        sweep(ATTRIBUTION, {"Y": {"00": [1]}})


@pytest.mark.parametrize(
    ("shares", "message"),
    [
        ({}, "one or two"),
        ({"Y": {"10": [0], "01": [0], "00": [0]}}, "one or two"),
        ({"Y": [0.1]}, "Name the node"),
        ({"Y": {"10": 0.1}}, "list of shares"),
        ({"Y": {"10": [1.5]}}, "from 0 to 1"),
        ({"y": {"10": [0]}}, 'Did you mean "Y"'),
        ({"Y": {"1?": [0.1], "10": [0.1]}}, "overlap"),
        ({"Y": {"10": [0.7], "01": [0.7]}}, "add up to 1"),
    ],
)
def test_a_bad_sweep_is_refused_with_its_cure(shares, message):
    with pytest.raises(DsepError, match=message):
        sweep(ATTRIBUTION, shares)


def test_a_wide_node_is_refused_but_may_stand_beside_the_swept_one():
    study = Study(Model("{A B C D E} -> Y"), "Y[A=1] > Y[A=0]", "Y==1")
    assert sweep(study, {"B": {"1": [0.1, 0.9]}}).answers == pytest.approx([0.25, 0.25])
    with pytest.raises(LimitError, match="too many types"):
        sweep(study, {"Y": {"Y = A": [0.1]}})


RANGES = {"M": {"01": (0.2, 0.6), "10": (0, 0.5)}, "Y": {"10": (0, 0.25), "11": (0.1, 0.9)}}


def test_bounds_contain_every_sampled_answer_and_are_attained():
    found, rng, inside = bounds(ATTRIBUTION, RANGES), np.random.default_rng(1), 0
    for _ in range(150):
        shares = {
            n: {t: rng.uniform(*ends) for t, ends in each.items()} for n, each in RANGES.items()
        }
        if all(sum(each.values()) < 1 for each in shares.values()):
            assert found.lowest <= answer_at(ATTRIBUTION, shares) <= found.highest
            inside += 1
    assert found.exact
    assert inside > 100
    for end in ("lowest", "highest"):
        shares = {node: {} for node in RANGES}
        for each in found.ranges:
            shares[each.node][each.selector] = getattr(each, f"at_{end}")
            assert each.low <= getattr(each, f"at_{end}") <= each.high
        assert answer_at(ATTRIBUTION, shares) == pytest.approx(getattr(found, end))


@settings(max_examples=25)
@given(studies(max_nodes=4, confounded=False), st.data())
def test_bounds_are_the_extremes_of_a_grid_that_includes_the_corners(study, data):
    nodes = [n for n in study.model.nodes.values() if n.beliefs.types]
    nodes = [n for n in nodes if len(n.beliefs.types) > 1 and not n.spec.shares][:2]
    assume(nodes)
    model, grid = study.model, {}
    for node in nodes:
        model = model.with_node(node.name, parents=node.parents)
        label = node.signature.label(data.draw(st.sampled_from(list(node.beliefs.types.responses))))
        grid[node.name] = {label: np.linspace(0.1, 0.8, 5)}
    study = study.replace(model=model)
    try:
        answers = sweep(study, grid).answers
    except ImpossibleEvidence:
        assume(False)
    found = bounds(study, {n: dict.fromkeys(each, (0.1, 0.8)) for n, each in grid.items()})
    assert (found.lowest, found.highest) == pytest.approx((answers.min(), answers.max()))


def test_ranges_may_overlap_each_other_and_stated_shares_hold():
    model = Model("X -> Y").with_node(
        "Y", shares={"00": 0.2}, ranges={"?1": [0.3, 0.7], "1?": [0.4, 0.5]}
    )
    found = bounds(Study(model, "Y[X=1] - Y[X=0]"))
    assert (found.lowest, found.highest) == pytest.approx((-0.2, 0.3))


def test_corners_that_rule_the_evidence_out_are_passed_over():
    found = bounds(
        Study(Model("X -> Y"), "Y[X=1] > Y[X=0]", "X==1 & Y==1"),
        {"Y": {"01": (0, 0.4), "11": (0, 0.4)}},
    )
    assert (found.lowest, found.highest, found.exact) == (0, 1, True)


def test_strengths_are_bounded_at_the_corners_of_their_box():
    study, box = Study(NOISY, "Y[X=1] > Y[X=0]", "X==1 & Y==1"), {"X": (0.2, 0.9), "B": (0.1, 0.8)}
    corners = [
        study.replace(model=NOISY.with_node("Y", strengths={"X": x, "B": b})).answer().value
        for x, b in product(*box.values())
    ]
    found = bounds(study, {"Y": box})
    assert (found.lowest, found.highest) == pytest.approx((min(corners), max(corners)))


def test_a_search_says_that_it_is_not_exact(monkeypatch):
    exact = bounds(ATTRIBUTION, RANGES)
    monkeypatch.setattr(ranges, "MAX_CORNERS", 1)
    searched = bounds(ATTRIBUTION, RANGES)
    assert (searched.lowest, searched.highest) == pytest.approx((exact.lowest, exact.highest))
    assert "NOT exact" in repr(searched)
    assert not bounds(ATTRIBUTION.replace(model=CONFOUNDED), RANGES).exact


def test_a_long_chain_of_ranges_is_searched():
    names = [f"N{at}" for at in range(70)]
    study = Study(Model(" -> ".join(names), signs="+"), "N69[N0=1] > N69[N0=0]")
    found = bounds(study, {name: {"01": (0.9, 0.99)} for name in names[1:]})
    assert (found.lowest, found.highest) == pytest.approx((0.9**69, 0.99**69))
    assert not found.exact


@pytest.mark.parametrize(
    ("given_ranges", "message"),
    [
        (None, "No number is given as a range"),
        ({"Y": {"10": (0.5, 0.2)}}, "backwards"),
        ({"Y": {"10": (0.6, 0.7), "01": (0.6, 0.7)}}, "nodes.Y.ranges: No shares"),
        ({"Y": {"10": (0, 2)}}, "less than or equal to 1"),
    ],
)
def test_bad_ranges_are_refused(given_ranges, message):
    with pytest.raises(DsepError, match=message):
        bounds(ATTRIBUTION, given_ranges)


@pytest.mark.parametrize(
    ("model", "selector", "share"),
    [
        (Model("X -> Y"), "01", 0.25),
        (Model("X -> Y").with_shares("Y", {"01": 0}), "01", 0),
        (NOISY.with_node("Y", strengths={"X": 0.2, "B": 0.3}), "X", 0.2),
    ],
)
def test_bounds_that_leave_out_the_stated_answer_say_why(model, selector, share):
    study = ATTRIBUTION.replace(model=model)
    found = bounds(study, {"Y": {selector: (0.6, 0.9)}})
    assert found.stated == study.answer().value < found.lowest
    assert found.ranges[0].stated == pytest.approx(share)
    assert f'outside these bounds, because "Y: {selector}" is {share}' in found.sentence()
    assert not bounds(study, {"Y": {selector: (0, 0.9)}}).note
