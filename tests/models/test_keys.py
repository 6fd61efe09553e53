"""Every key of a node is used, or the node says that it is not."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsep import DsepError
from dsep.design import Model, Study
from dsep.design.checks import bounds
from dsep.design.data.reading import read_cases

RANGES = {"01": [0.7, 0.9], "10": [0, 0.05]}
PAIRS = [("False", "True"), ("no", "yes"), ("N", "Y"), ("absent", "Present"), ("0", "1")]


def shares(**keys):
    node = Model("X -> Y", nodes={"Y": keys}).node("Y")
    return node.listed().shares.tolist(), node.clashes


def test_unstated_shares_are_the_middles_of_their_ranges():
    assert shares(ranges=RANGES) == (pytest.approx([0.0875, 0.025, 0.8, 0.0875]), ())


def test_an_answer_lies_within_its_own_bounds():
    model = Model("X -> M -> Y", nodes={name: {"ranges": RANGES} for name in "MY"})
    study = Study(model, query="Y[X=1] > Y[X=0]", given="X==1 & Y==1")
    found = bounds(study)
    assert 0.65 < found.lowest < study.answer().value < found.highest < 0.95


def test_ranges_whose_middles_do_not_agree_give_way_in_proportion_to_their_widths():
    found, clashes = shares(ranges={"01": [0.6, 1], "11": [0.25, 0.45]})
    assert (found, clashes) == (pytest.approx([0, 0, 0.7, 0.3], abs=1e-6), ())


def test_overlapping_ranges_all_hold():
    found, clashes = shares(ranges={"?1": [0.6, 0.8], "01": [0.1, 0.3]}, shares={"00": 0.25})
    assert (found, clashes) == (pytest.approx([0.25, 0.05, 0.2, 0.5]), ())


@pytest.mark.parametrize("keys", [{"shares": {"01": 0.5}}, {"alpha": {"01": 3}}])
def test_a_stated_share_holds_and_its_clash_is_named(keys):
    found, (clash,) = shares(ranges=RANGES, **keys)
    assert found == pytest.approx([0.2375, 0.025, 0.5, 0.2375])
    assert 'put "01" at 0.5, outside its range of 0.7 to 0.9' in clash


def test_ranges_that_cannot_all_hold_are_named():
    found, clashes = shares(ranges={"01": [0.7, 0.9], "11": [0.7, 0.9]})
    assert found == pytest.approx([0, 0, 0.5, 0.5], abs=1e-6)
    assert len(clashes) == 2


def test_a_strength_outside_its_range_is_named():
    _, (clash,) = shares(strengths={"X": 0.5}, ranges={"X": [0.6, 0.7], "leak": [0, 0.1]})
    assert '"X" at 0.5' in clash


@given(st.data())
def test_ranges_around_any_shares_hold(data):
    truth = np.array(data.draw(st.lists(st.integers(1, 50), min_size=4, max_size=4)), dtype=float)
    truth /= truth.sum()
    groups = {"00": [0], "10": [1], "01": [2], "11": [3], "?1": [2, 3], "1?": [1, 3]}
    slack = st.sampled_from([0, 0.01, 0.2, 1])
    ranges = {}
    for text in data.draw(st.sets(st.sampled_from(sorted(groups)), min_size=1)):
        share = truth[groups[text]].sum()
        ranges[text] = [max(share - data.draw(slack), 0), min(share + data.draw(slack), 1)]
    assert shares(ranges=ranges)[1] == ()


@pytest.mark.parametrize("pair", PAIRS)
@pytest.mark.parametrize(
    "keys",
    [
        {"strengths": {"X": 0.6}, "leak": 0.1},
        {"signs": "+"},
        {"shares": {"M = X": 0.7, "M = 1": 0.2}},
        {"signs": "+", "source": {"sensitivity": 0.9, "false_positive": 0.2}},
    ],
)
def test_yes_is_1_in_either_order(pair, keys):
    def learning(values):
        nodes = {"X": {"values": values}, "M": {"values": values, **keys}, "Y": {"signs": "+"}}
        model = Model("X -> M -> Y", nodes=nodes)
        study = Study(model, query="Y[X=1] > Y[X=0]", given="X==1 & Y==1")
        return study.answer().value, study.replace(findings={"M": "yes"}).answer().value

    assert learning(pair[::-1]) == learning(pair) == learning([0, 1])


def test_data_read_yes_as_1_in_either_order():
    model = Model("X", nodes={"X": {"values": ["True", "False"]}})
    for column in (["True", "True", "False"], [1, 1, 0], ["yes", "yes", "no"]):
        cases = read_cases(model, pd.DataFrame({"X": column}))
        assert cases.counts[cases.patterns[:, 0] == 1].sum() == 2


def test_labels_and_matrices_follow_the_order_in_which_values_are_listed():
    values = {"values": ["True", "False"]}
    source = {"matrix": [[1, 0], [0.5, 0.5]]}
    nodes = {"X": values, "Y": {"keep": ["01"]}, "Z": {**values, "keep": ["01"], "source": source}}
    model = Model("X -> Y -> Z", nodes=nodes)
    assert model.query('Y[X="True"] == 0 & Z[Y=0] == "True"').value == 1
    assert [row["type"] for row in model.types("Y").rows()] == ["01"]
    assert [row["type"] for row in model.types("Z").rows()] == ["01"]
    assert Study(model, query="Z==1", findings={"Z": "False"}).answer().value == 0
    assert '0 stands for "True"' in model.with_shares("X", {"1": 0.2}).node("X").clashes[0]


def test_as_listed_keeps_the_order():
    model = Model("X", nodes={"X": {"values": ["yes", "no"], "as_listed": True}})
    assert model.variables["X"].values == ("yes", "no")


@pytest.mark.parametrize(
    "keys", [{"values": {"a", "b"}}, {"parents": {"X"}}, {"ranges": {"01": {0.1, 0.2}}}]
)
def test_a_set_is_refused_where_order_matters(keys):
    with pytest.raises(DsepError, match="a set has none"):
        Model("X -> Y", nodes={"Y": keys})


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("U", {"source": {"sensitivity": 0.9}}),
        ("U", {"cost": 2}),
        ("U", {"sought_when": "Y==1"}),
        ("U", {"signs": "+"}),
        ("Y", {"when": [{"types": {"U": "1"}}]}),
        ("Y", {"when": [{"types": {"U": "1"}, "alpha": 5}], "prior_weight": 3}),
    ],
)
def test_a_key_that_does_nothing_is_named(name, keys):
    model = Model("U [latent]; U -> Y; U <-> Y", nodes={name: keys})
    (clash,) = model.node(name).clashes
    assert clash.startswith(f"nodes.{name}.{next(iter(keys))} goes unused")
