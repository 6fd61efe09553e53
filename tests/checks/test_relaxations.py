from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given, settings

from dsep import DsepError
from dsep.design import ImpossibleEvidence, Model, Study
from dsep.design.checks import check, relaxations, side_by_side
from dsep.design.data.cases import Cases
from dsep.design.inference.draws import dirichlet
from dsep.design.sensitivity.assumptions import Assumption, assumptions
from dsep.design.sensitivity.variants import THINNEST, relaxed, variants
from dsep.design.strategies import studies
from tests.checks.running import ATTRIBUTION, STRONG, WEAK, direct_effect


def test_every_kind_of_restriction_is_given_up_alone():
    keys = {"M": {"signs": "+", "drop": ["00"]}, "Y": {"keep": ["?1", "00"], "shares": {"11": 0}}}
    model = Model("X -> M -> Y", nodes=keys)
    left = {
        each.change: len(relaxed(model, each).nodes[each.node].listed().types)
        for each in assumptions(model)
        if each.kind not in ("arrow", "confound")
    }
    assert left == {
        "unsign X -> M": 3,
        'restore "00" to M': 3,
        "lift the keep of Y": 3,
        'allow "11" in Y': 3,
    }


def test_assumptions_are_listed_by_how_far_they_move_the_answer():
    study = Study.example("democracy")
    found = relaxations(study)
    moves = [abs(each.move) for each in found.relaxations]
    assert moves == sorted(moves, reverse=True)
    assert len(moves) == 14
    assert found.is_complete
    by_change = {each.assumption.change: each for each in found.relaxations}
    for parent, node in study.model.graph.edges:
        slow = study.replace(model=study.model.with_signs(node, {parent: "?"})).rank()
        each = by_change[f"unsign {parent} -> {node}"]
        assert each.answer == pytest.approx(slow.answer.value)
        assert each.changes_best == (slow.best.clues != ("P",))


def test_a_new_arrow_carries_stated_shares_over():
    model = STRONG.with_shares("Y", {"01": 0.7, "10": 0})
    looser = relaxed(model, Assumption("arrow", "Y", "X"))
    for x in (0, 1):
        assert looser.query(f"Y[X={x}, M=1] > Y[X={x}, M=0]").value == pytest.approx(0.7)
    assert looser.query("Y[X=1, M=1] != Y[X=0, M=1]").value > 0
    rising = relaxed(model, Assumption("arrow", "Y", "X"), sign="+")
    assert rising.query("Y[X=1, M=.] < Y[X=0, M=.]").value == 0


def test_a_new_confound_ties_types_and_leaves_their_own_shares():
    model = Model("X -> Y").with_shares("X", {"1": 0.3}).with_shares("Y", {"01": 0.5})
    gaps = {}
    for each in variants(model, Assumption("confound", "Y", "X")):
        study = Study(each.model, "Y[X=1] > Y[X=0]", draws=each.draws)
        assert study.answer().value == pytest.approx(0.5)
        high, low = (study.replace(query="Y[X=0]", given=f"X=={x}").answer().value for x in (1, 0))
        gaps[each.how] = high - low
    assert gaps["aligned"] > 0.1 > -0.1 > gaps["opposed"]


@settings(max_examples=15)
@given(studies(max_nodes=3))
def test_each_assumption_of_any_model_is_tried_or_given_a_reason(study):
    try:
        found = relaxations(study)
    except ImpossibleEvidence:
        assume(False)
    tried = {each.assumption for each in found.relaxations}
    assert tried | set(found.skipped) == set(assumptions(study.model))
    assert all(np.isfinite(each.answer) for each in found.relaxations)
    assert repr(found)


def test_strengths_and_wide_nodes_are_relaxed_or_named_as_not_tried():
    strengths = dict.fromkeys("ABCDE", 0.3)
    model = Model("{A B C D E} -> Y; K").with_node("Y", strengths=strengths)
    found = relaxations(Study(model, "Y[A=1] > Y[A=0]", "A==1 & Y==1"))
    moves = {each.assumption.change: each.move for each in found.relaxations}
    assert moves["add K -> Y"] < 0
    assert moves["let the causes of Y interact"]
    assert "not listed" in found.skipped[Assumption("confound", "Y", "A")]


def test_only_the_nearest_are_tried_and_the_result_says_so():
    found = relaxations(ATTRIBUTION, most=2)
    assert {each.assumption.change for each in found.relaxations} == {"add X -> Y", "add X <-> Y"}
    assert "Only the nearest" in repr(found)


def test_with_data_the_missing_direct_effect_moves_the_answer():
    study = Study(STRONG, "Y[X=1] - Y[X=0]")
    found = relaxations(study, direct_effect(), most=3)
    moves = {each.assumption.change: each for each in found.relaxations}
    assert abs(found.answer) < 0.03
    assert moves["add X -> Y"].move > 0.2
    assert 0 < moves["add X -> Y"].error < 0.01


def test_models_stand_side_by_side_on_every_query():
    queries = {"cause": "Y[X=1] > Y[X=0]", "harm": "Y[X=1] < Y[X=0]"}
    study = Study(STRONG, queries, "X==1")
    models = {"strong": STRONG.replace(signs="+"), "weak": WEAK.replace(signs="+")}
    for row, model in zip(side_by_side(study, models).rows(), models.values(), strict=True):
        own = study.replace(model=model)
        assert row["answers"] == {name: own.answer(name).value for name in queries}
        assert (row["best_clue"],) == own.rank().best.clues


def test_a_model_that_cannot_answer_is_named():
    with pytest.raises(DsepError, match=r'^other, .*"X"'):
        side_by_side(ATTRIBUTION, {"other": Model("M -> Y")})
    with pytest.raises(DsepError, match="Give each model a name"):
        side_by_side(ATTRIBUTION, [STRONG])


@pytest.mark.parametrize(
    "keys",
    [{}, {"signs": "+"}, {"drop": ["00"]}, {"alpha": 3.0}, {"strengths": {"M": 0.5}}],
)
def test_a_relaxation_that_is_fitted_keeps_each_nodes_prior_weight(keys):
    model = STRONG.with_node("Y", **keys)
    for each in assumptions(model):
        if each.kind != "confound":
            looser = relaxed(model, each)
            for name, node in model.nodes.items():
                assert looser.nodes[name].prior_weight == pytest.approx(node.prior_weight)


def test_a_new_confound_shares_the_weight_out_but_not_too_thinly():
    def weight(earlier):
        return relaxed(STRONG, Assumption("confound", "Y", earlier)).nodes["Y"].prior_weight

    assert (weight("X"), weight("M")) == (4, 2)  # a case shows X's type, but only half of M's
    wide = relaxed(Model("A -> M <- B; M -> Y"), Assumption("confound", "Y", "M"))
    assert dirichlet(wide.nodes, "Y") == pytest.approx(THINNEST)


def test_a_true_arrow_into_a_node_with_many_types_improves_on_the_model():
    rows = list(product((0, 1), repeat=4))
    ones = [2 + 10 * a + 6 * c for a, _, c, _ in rows]
    counts = [n if row[3] else 20 - n for row, n in zip(rows, ones, strict=True)]
    found = check(Model("A -> Y <- B; C"), Cases.of("ABCY", rows, counts), most=2).comparison
    assert not found["add C -> Y"].is_clearly_worse
    assert found.entries[-1].name == "as stated"


@pytest.mark.parametrize(
    ("stated", "change"), [({"10": 0}, 'allow "10" in Y'), ({}, "allow other types in Y")]
)
def test_shares_that_add_up_to_one_make_room_for_the_types_that_they_left_out(stated, change):
    model = Model("X -> Y").with_shares("Y", {"01": 0.6, "00": 0.2, "11": 0.2, **stated})
    most = relaxations(Study(model, "Y[X=1] - Y[X=0]")).relaxations[0]
    assert (most.label, most.answer) == (change, pytest.approx(0.75 * 0.6 - 0.25))


def test_a_model_that_cannot_be_false_is_faulted_only_for_its_weight():
    model = Model("X -> Y", alpha=1, nodes={name: {"values": [0, 1, 2]} for name in "XY"})
    patterns = list(product(range(3), repeat=2))
    found = check(model, Cases.of("XY", patterns, [18 if x == y else 1 for x, y in patterns]))
    assert (found.faults, found.too_heavy) == ((False, True, False), ("Y",))
    assert "The prior weight of Y may be to blame" in found.verdict()


def test_a_false_sign_is_not_put_down_to_weight():
    model = Model("X -> Y", signs="+", prior_weight=10)
    found = check(model, Cases.of("XY", [[0, 1], [1, 0], [1, 1]], [40, 40, 5]), most=1)
    assert (found.faults, found.too_heavy) == ((False, True, True), ())
