"""Compact forms equal their spelled-out types, and work far beyond what could be listed."""

import re
import tomllib
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from dsep import LimitError
from dsep.design import Model, Study
from dsep.design.model.beliefs import monotone, resolve
from dsep.design.model.beliefs.unlisted import Unlisted
from dsep.design.strategies import queries
from tests.oracle import Enumeration

EFFECT = "Y[X=1] > Y[X=0]"


def mediators(count, **keys):
    """Y has `count` parents, each of which is X or else 0, with even chances."""
    names = [f"M{place}" for place in range(count)]
    nodes = {name: {"keep": [f"{name} = X", f"{name} = 0"]} for name in names}
    return Model(f"X -> {{{' '.join(names)}}} -> Y", nodes={**nodes, "Y": keys}), names


@given(st.data(), st.tuples(*[st.sampled_from("?+-")] * 3), st.booleans())
def test_an_unlisted_node_equals_its_spelled_out_types(data, signs, named):
    keys = {"signs": dict(zip("XAB", signs, strict=True))}
    if named:
        keys["shares"] = {"Y = 1": 0.3, f"Y = {'!' * (signs[1] == '-')}A": 0.2}
    spelled = Model("X -> {A B} -> Y; X -> Y", nodes={"Y": keys})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resolve, "MAX_DRAWN", 16)
        compact = spelled.replace()
    assert isinstance(compact.node("Y").beliefs, Unlisted)
    study = Study(compact, data.draw(queries(compact)), "Y==1")
    case, oracle = study.case(), Enumeration(spelled)
    assert study.answer().value == pytest.approx(oracle.answer(case)[0])
    for score in study.rank().scores:
        assert score.expected_variance == pytest.approx(oracle.expected_variance(case, score.clues))


@given(st.lists(st.integers(2, 3), max_size=2).map(tuple), st.integers(2, 4), st.data())
def test_counting_monotone_functions_equals_going_through_them(shape, size, data):
    functions = monotone.listed(shape, size)
    assert monotone.count(shape, size) == len(functions)
    settings = data.draw(st.lists(st.integers(0, functions.shape[1] - 1), min_size=1, max_size=3))
    expected = np.zeros((size,) * len(settings))
    np.add.at(expected, tuple(functions[:, settings].T), 1 / len(functions))
    assert monotone.joint(shape, size, np.array([settings]))[0] == pytest.approx(expected)


@pytest.mark.parametrize(("shape", "size"), [((2, 2, 2), 2), ((2, 3), 3), ((), 3)])
def test_drawn_monotone_functions_are_equally_likely(shape, size):
    drawn = Counter(map(bytes, monotone.sample(shape, size, 20_000, np.random.default_rng(1))))
    assert set(drawn) == set(map(bytes, monotone.listed(shape, size)))
    assert chisquare(list(drawn.values())).pvalue > 0.001


@pytest.mark.parametrize("count", [12, 60])
def test_a_flat_node_takes_any_number_of_parents(count):
    model, _ = mediators(count)
    assert model.query(EFFECT).value == pytest.approx((1 - 0.5**count) / 4, abs=1e-12)


def test_six_signed_parents_beside_unsigned_ones():
    signs = {f"M{place}": "+" for place in range(6)}
    six, _ = mediators(6, signs=signs)
    nine, _ = mediators(9, signs=signs)
    # Unless the three unsigned parents all stay at 0, Y follows another function.
    lowest, alone = 1 / 7_828_354, six.query("Y[X=1]").value
    expected = six.query(EFFECT).value / 8 + 7 / 8 * alone * (1 - lowest)
    assert nine.query(EFFECT).value == pytest.approx(expected, abs=1e-12)


def test_formula_types_with_shares_on_sixteen_parents():
    _, names = mediators(16)
    every, some = f"Y = {' & '.join(names)}", f"Y = {' | '.join(names)}"
    kept, _ = mediators(16, keep=[every, some], shares={every: 0.25})
    assert kept.query(EFFECT).value == pytest.approx(0.25 * 0.5**16 + 0.75 * (1 - 0.5**16))
    mixed, _ = mediators(16, shares={every: 0.2, some: 0.4})
    expected = 0.2 * 0.5**16 + (0.4 + 0.4 / 4) * (1 - 0.5**16)
    assert mixed.query(EFFECT).value == pytest.approx(expected, abs=1e-12)
    assert len(Study(mixed, EFFECT, "X==1 & Y==1").rank().scores) == 16


def test_strengths_on_two_hundred_parents():
    model, names = mediators(200, strengths={f"M{place}": 0.01 for place in range(200)}, leak=0.1)
    assert model.query(EFFECT).value == pytest.approx(0.9 * (1 - 0.995**200))
    assert len(Study(model, EFFECT, "X==1 & Y==1").rank().scores) == len(names)


def test_a_minus_sign_makes_absence_the_cause():
    model = Model("X -> Y").with_node("Y", strengths={"X": 0.6}, signs={"X": "-"})
    assert model.query("te(X, Y)").value == pytest.approx(-0.6)


def test_draws_of_strengths_reach_the_engine():
    model = Model("X -> Y").with_node("Y", strengths={"X": 0.6}, leak=0.2)
    draws = model.draw(5, seed=1)
    leak, strength = draws.shares["Y"][:, :, 1].T
    assert model.case(EFFECT, draws=draws).tabulate().joint[:, 1] == pytest.approx(
        strength * (1 - leak)
    )


def test_dropping_negative_effects_on_a_wide_node_is_a_sign():
    dropped, _ = mediators(8, drop=["decreasing(M0, Y)", "Y[M1=0] < Y[M1=1]"])
    signed, _ = mediators(8, signs={"M0": "+", "M1": "-"})
    assert dropped.query(EFFECT) == signed.query(EFFECT)


def test_wildcards_over_many_parents_need_no_table_over_all_worlds():
    model = Model("{X A B C D} -> Y", signs="+")
    matters = "Y[X=1, A=., B=., C=., D=.] > Y[X=0, A=., B=., C=., D=.]"
    assert model.query(matters).value == pytest.approx(1 - 168 / 7581)


def test_seventeen_signed_parents_are_refused_with_forms_that_work():
    model, _ = mediators(17, signs="+")
    with pytest.raises(LimitError, match="Y has 17 signed parents") as error:
        model.query(EFFECT)
    forms = re.findall(r"^  (.*)", str(error.value), re.MULTILINE)
    assert len(forms) == 3
    for form in forms:
        assert 0 < model.with_node("Y", **tomllib.loads(form)).query(EFFECT).value < 1
    assert model.query("M0").value == pytest.approx(0.25)  # Y is not needed


def test_a_statement_on_a_wide_node_is_refused_with_forms_that_work():
    with pytest.raises(LimitError, match=r"(?s)nodes.Y.keep: Y has too many types.*strengths"):
        mediators(6, keep=["sometimes(Y[M0=1] > Y[M0=0])"])


def test_a_share_of_zero_on_a_very_wide_node():
    model, _ = mediators(8, shares={"Y = M0": 0.5, "Y = M1": 0})
    assert model.query(EFFECT).value == pytest.approx(0.5 * 0.5 + 0.5 * (1 - 0.5**8) / 4)
