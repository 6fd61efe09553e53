"""Types, restrictions, weights and confounding."""

import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsep import DsepError
from dsep.design import Model

TWO = Model("X -> Y <- Z").with_node("Y", parents=["X", "Z"])
TIED = Model("X -> Y; X <-> Y")


def shares(model, node="Y", column="share"):
    return {row["type"]: row[column] for row in model.types(node).rows()}


def test_types_come_in_the_books_order():
    assert list(shares(TIED)) == ["00", "10", "01", "11"]


def test_the_first_parent_varies_fastest_in_a_label():
    assert list(shares(TWO.keep("Y", "Y = X"))) == ["0101"]
    assert list(shares(TWO.with_node("Y", parents=["Z", "X"]).keep("Y", "Y = X"))) == ["0011"]


@pytest.mark.parametrize(
    ("selector", "labels"),
    [
        ("0?01", ["0001", "0101"]),
        ("Y = X & !Z", ["0100"]),
        ("Y = X + Z == 1", ["0110"]),
        ("Y = 1", ["1111"]),
        ("always(Y[X=1] > Y[X=0])", ["0101"]),
        ("always(Y == Z)", ["0011"]),
        ("Y[X=1,Z=1] - Y[X=0,Z=1] - Y[X=1,Z=0] + Y[X=0,Z=0] == 2", ["1001"]),
        ("sometimes(Y[X=1] > Y[X=0] & Y[Z=1] < Y[Z=0] & Y[X=0,Z=1] == 1)", ["0110"]),
    ],
)
def test_a_selector_keeps_these_types(selector, labels):
    assert list(shares(TWO.keep("Y", selector))) == labels


def test_a_bare_statement_in_drop_means_sometimes():
    signed = shares(TWO.with_signs("Y", X="+"))
    assert len(signed) == 9
    assert shares(TWO.drop("Y", "Y[X=1] < Y[X=0]")) == signed
    assert shares(TWO.drop("Y", "Y[X=0] > Y[X=1]")) == signed
    assert len(shares(TWO.drop("Y", "always(Y[X=1] < Y[X=0])"))) == 15


@given(
    st.lists(st.tuples(st.integers(2, 3), st.sampled_from("+-?")), max_size=2), st.integers(2, 3)
)
def test_signs_allow_just_the_types_with_no_effect_against_them(parents, size):
    names = "AB"[: len(parents)]
    nodes = {n: {"values": list(range(k))} for n, (k, _) in zip(names, parents, strict=True)}
    nodes["Y"] = {
        "values": list(range(size)),
        "signs": dict(zip(names, [s for _, s in parents], strict=True)),
    }
    model = Model("Y; " + "; ".join(f"{name} -> Y" for name in names), nodes=nodes)
    shape = [k for k, _ in parents]
    every = np.array(list(product(range(size), repeat=int(np.prod(shape)))))[:, ::-1]
    obeys = np.ones(len(every), dtype=bool)
    for place, (_, sign) in enumerate(parents):
        steps = np.diff(every.reshape(-1, *shape[::-1]), axis=-1 - place).reshape(len(every), -1)
        obeys &= (steps * {"+": 1, "-": -1, "?": 0}[sign] >= 0).all(axis=1)
    assert model.node("Y").listed().types.responses.tolist() == every[obeys].tolist()


def test_a_nodes_own_signs_outrank_the_studys():
    assert Model("X -> Y <- Z", signs="+").with_signs("Y", Z="?").node("Y").signs == ("+", "?")


def test_shares_follow_alpha_and_keep_proportions_and_the_total_weight():
    model = TIED.with_node("Y", alpha={"01": 3, "00": 2}, shares={"?1": 0.8})
    assert shares(model) == pytest.approx({"00": 0.4 / 3, "10": 0.2 / 3, "01": 0.6, "11": 0.2})
    assert model.node("Y").prior_weight == pytest.approx(7)


def test_a_share_of_zero_removes_the_type():
    assert list(shares(TIED.with_shares("Y", {"10": 0}))) == ["00", "01", "11"]


def test_the_nearest_stated_weight_wins():
    model = Model("X -> Y -> K", prior_weight=10).with_node("Y", alpha=0.5)
    model = model.with_node("K", alpha={"01": 5})
    assert [node.prior_weight for node in model.nodes.values()] == pytest.approx([10, 2, 10])
    assert shares(model, "K")["01"] == pytest.approx(5 / 8)


def test_each_matching_when_applies_in_turn():
    model = TIED.with_when("Y", {"X": "?"}, shares={"00": 0.4})
    model = model.with_when("Y", {"X": "1"}, shares={"01": 0.6})
    assert model.query("Y[X=1] + Y[X=0] == 0", "X==0").value == pytest.approx(0.4)
    assert model.query("Y[X=1] + Y[X=0] == 0", "X==1").value == pytest.approx(0.2)
    assert shares(model)["00"] == pytest.approx(0.3)
    assert shares(model, column="share if X is of type 1")["01"] == pytest.approx(0.6)


def test_several_confounds_condition_jointly():
    model = Model("A <-> Y; B <-> Y").with_when("Y", {"A": "1", "B": "0"}, shares={"1": 0.9})
    values = [model.query("Y", f"A=={a} & B=={b}").value for a, b in product((0, 1), repeat=2)]
    assert values == pytest.approx([0.5, 0.5, 0.9, 0.5])


def test_order_decides_between_confounded_nodes_that_the_graph_does_not():
    with pytest.raises(DsepError, match=re.escape('order = ["B", "A"]')):
        Model("A <-> B").with_when("A", {"B": "1"}, shares={"1": 0.9})
    model = Model("A <-> B", order=["B", "A"]).with_when("A", {"B": "1"}, shares={"1": 0.9})
    assert model.query("A").value == pytest.approx(0.7)


def test_labels_use_the_values_where_those_are_digits_and_a_root_goes_by_its_value():
    model = Model("X -> Y", nodes={"X": {"values": ["lo", "hi"]}, "Y": {"values": [1, 2, 3]}})
    model = model.with_shares("X", {"hi": 0.9}).keep("Y", "13")
    assert model.query("Y").value == pytest.approx(2.8)


def test_editing_a_model_leaves_the_original_alone():
    TIED.with_signs("Y", X="+").with_node("X", latent=True)
    assert len(shares(TIED)) == 4
    with pytest.raises(AttributeError):
        TIED.graph = None


def test_draws_have_the_stated_means_and_wide_nodes_are_held_fixed_visibly():
    model = Model("{A B C D E} -> W; A -> Y; A <-> Y").with_when(
        "Y", {"A": "1"}, shares={"01": 0.7}
    )
    draws = model.draw(4000, seed=1)
    assert draws.fixed == ("W",)
    assert draws.shares["Y"].mean(axis=0)[:, 2] == pytest.approx([0.25, 0.7], abs=0.02)
    assert np.array_equal(draws.shares["Y"], model.draw(4000, seed=1).shares["Y"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"signs": {"Q": "+"}}, 'signs: "Q" is not a parent of Y (its parents are Z, M)'),
        ({"signs": {"M": "positive"}}, "signs.M: 'positive' will not do: this should be '+', '-'"),
        ({"drop": ["Y[X=1] < Y[X=0]"]}, 'drop: "X" is not a parent of Y'),
        ({"keep": ["0001"]}, 'parents = ["Z", "M"]'),
        ({"keep": ["0"]}, 'keep: The label "0" has 1 digit, but a type of Y has 4'),
        ({"keep": ["0002"]}, '"2" in "0002" stands for no value of Y'),
        ({"keep": ["Y[M=1] > Y[M=0]"]}, "sometimes(Y[M=1] > Y[M=0]) or always("),
        ({"keep": ["Y = M + Z"]}, "can give 2, which is no value of Y"),
        ({"keep": ["M = Z"]}, "starts with Y ="),
        ({"keep": []}, "keeps no type"),
        ({"keep": ["Y = !M"], "signs": "+"}, '"Y = !M" matches no type'),
        ({"drop": ["Y == Y"]}, "drops every type"),
        ({"shares": {"Y = M": 0.7, "Y = Z": 0.6}}, "shares: The shares add up to 1.3"),
        ({"shares": {"Y = M": 1.5}}, "less than or equal to 1"),
        ({"shares": {"Y = M": 0.1, "always(Y == M)": 0.1}}, "both match the type 0011"),
        ({"keep": "Y = M", "shares": {"Y = M": 0.5}}, "no type is left to take the rest"),
        ({"alpha": 0}, "greater than 0"),
        ({"alpha": 1, "prior_weight": 2}, "Keep one"),
        ({"parents": ["M"]}, "parents: List each parent of Y once"),
        ({"values": [2, 1]}, "values: List the numbers from lowest to highest"),
        ({"cost": -1}, "cost: -1 will not do"),
        ({"cost": "a week"}, "should be a number"),
        ({"cost": True}, "should be a number"),
        ({"sign": {"M": "+"}}, 'Did you mean "signs"?'),
        ({"strengths": {"M": 0.5}}, "Z has no strength"),
        ({"strengths": {"M": 0.5, "Z": 0.5}, "keep": "Y = M"}, "Remove keep"),
        ({"ranges": {"Y = M": [0.5, 0.1]}}, "runs backwards"),
        ({"when": [{"types": {"M": "01"}}]}, "when.1.types: M and Y are not confounded"),
        ({"when": [{"shares": {"01": 1}}]}, 'The key "types" is missing'),
        ({"source": {"sensitivty": 0.9}}, 'Did you mean "sensitivity"?'),
        ({"sought_when": "M[X=1]==1"}, "is counterfactual"),
    ],
)
def test_bad_beliefs_name_the_place_and_the_cure(keys, message):
    with pytest.raises(DsepError) as error:
        Model("X -> M -> Y <- Z", nodes={"Y": keys})
    assert str(error.value).startswith("nodes.Y")
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("values", "selector", "mean"),
    [
        ([1.0, 2.0, 3.0], "1", 1),
        ([10, 20, 30], "20.0", 20),
        ([-1, 0, 1], "0", 0),
        (["a", "b"], "B", 1),
    ],
)
def test_a_root_is_selected_by_its_value_never_its_place(values, selector, mean):
    assert Model("X", nodes={"X": {"values": values, "keep": selector}}).query("X").value == mean


def test_a_digit_that_could_be_a_place_or_a_value_is_refused():
    with pytest.raises(DsepError, match="is not a value of X"):
        Model("X", nodes={"X": {"values": [10, 20, 30], "keep": "2"}})
    model = Model("X -> Y").with_node("Y", values=[-1, 0, 1])
    with pytest.raises(DsepError, match=r"Use a, b, c or \?"):
        model.keep("Y", "01")
    assert model.keep("Y", "ac").query("te(X, Y)").value == 2


def test_a_formula_never_copies_a_name_onto_another_of_the_nodes_names():
    nodes = {"X": {"values": ["low", "high"]}, "Y": {"values": ["high", "low"], "keep": "Y = X"}}
    with pytest.raises(DsepError, match="order their values differently"):
        Model("X -> Y", nodes=nodes)
