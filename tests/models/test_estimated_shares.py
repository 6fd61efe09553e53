"""Signs on 7 to 16 parents: drawn functions stand in for the counts, to within a stated error."""

import json
import math
import subprocess
import sys
from itertools import islice, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsep import LimitError
from dsep.design import Model, Study
from dsep.design.inference.elimination import marginals
from dsep.design.model.beliefs import estimated, heat_bath, monotone, uniform
from dsep.design.model.beliefs.signs import Allowed
from dsep.design.model.network import Network, constant

EFFECT = "Y[X=1] > Y[X=0]"


def causes(count):
    names = ["X", *(f"C{place}" for place in range(1, count))]
    return Model(f"{{{' '.join(names)}}} -> Y", signs="+"), names


def fan(count):
    return Model(f"X -> {{{' '.join(f'M{place}' for place in range(count))}}} -> Y", signs="+")


def nearby_settings(parents, copies, rows=100):
    """Rows of settings that differ in few parents, so are far from independent."""
    first, some, others = np.random.default_rng(0).integers(2**parents, size=(3, rows, copies))
    return first[:, :1] ^ (some & others)


def shares_by_height(functions):
    """The share of functions that are on at each height, their duals included."""
    heights = heat_bath.heights(len(functions).bit_length() - 1)
    on = np.bincount(heights, np.bitwise_count(functions).mean(axis=1) / 64) / np.bincount(heights)
    return (on + 1 - on[::-1]) / 2


@pytest.mark.parametrize(("parents", "copies"), list(product((5, 6), (1, 2, 3, 4))))
def test_estimates_agree_with_the_counts(parents, copies):
    settings = nearby_settings(parents, copies)
    exact = monotone.joint((2,) * parents, 2, settings)
    found = estimated.joint(parents, settings)
    assert np.abs(found - exact).max() < 2 * estimated.ERROR
    assert np.array_equal(found > 0, exact > 0)


@pytest.mark.parametrize("parents", [7, 8, 9])
def test_the_chains_settle_where_long_runs_from_nothing_do(parents):
    nothing = np.zeros((2**parents, 2**13 >> parents), dtype=np.uint64)
    run = islice(heat_bath.scans(nothing, np.random.default_rng(1)), 1500, 2500, 10)
    expected = np.mean([shares_by_height(functions) for functions in run], axis=0)
    found = estimated.joint(parents, (2 ** np.arange(parents + 1) - 1)[:, None])[:, 1]
    assert found == pytest.approx(expected, abs=estimated.ERROR)


@pytest.mark.parametrize("parents", range(12, 17))
def test_many_parents_agree_with_the_bethe_approximation(parents):
    """Only three heights are open, and they are taken to have no loops. Nothing here is drawn."""
    middle = parents // 2
    down, up = middle, parents - middle  # the neighbours of a middle setting
    seen_from_below = seen_from_above = 0.5
    for _ in range(100):
        for_on, for_off = 1 + seen_from_below**up, 1 + (1 - seen_from_above) ** down
        odds = for_on**down / for_off**up
        seen_from_below, seen_from_above = odds / (odds + for_on), odds / (odds + 1 / for_off)
    below, above = seen_from_below ** (up + 1), (1 - seen_from_above) ** (down + 1)
    on = np.zeros(parents + 1)
    on[middle:] = 1
    on[middle - 1 : middle + 2] = below / (1 + below), odds / (1 + odds), 1 / (1 + above)
    found = estimated.joint(parents, (2 ** np.arange(parents + 1) - 1)[:, None])[:, 1]
    assert found == pytest.approx((on + 1 - on[::-1]) / 2, abs=estimated.ERROR)


@pytest.mark.parametrize(("parents", "copies"), list(product((7, 10, 13, 16), (2, 3, 4))))
def test_tables_add_up_to_those_of_fewer_worlds(parents, copies):
    settings = nearby_settings(parents, copies)
    tables = estimated.joint(parents, settings)
    assert tables.min() >= 0
    for copy in range(copies):
        fewer = estimated.joint(parents, np.delete(settings, copy, axis=1))
        assert tables.sum(axis=1 + copy) == pytest.approx(fewer, abs=1e-9 if copies < 4 else 1e-4)


@pytest.mark.parametrize("parents", [7, 10, 13])
def test_tables_agree_with_fresh_functions(parents):
    functions = monotone.sample((2,) * parents, 2, 1024, np.random.default_rng(1))
    assert (functions[:, 1::2] >= functions[:, ::2]).all()
    settings = nearby_settings(parents, 3, rows=20)
    cells = functions[:, settings] @ [4, 2, 1]
    seen = (cells[..., None] == np.arange(8)).mean(axis=0)
    assert estimated.joint(parents, settings).reshape(-1, 8) == pytest.approx(seen, abs=0.06)


def test_the_order_of_the_worlds_makes_no_difference():
    settings = nearby_settings(9, 3)
    turned = estimated.joint(9, settings[:, [2, 0, 1]])
    assert turned == pytest.approx(estimated.joint(9, settings).transpose(0, 3, 1, 2), abs=1e-9)


@pytest.mark.parametrize("model", [causes(7)[0], causes(16)[0], fan(9), fan(16)])
def test_parents_that_are_alike_tie(model):
    scores = Study(model, EFFECT, "X==1 & Y==1").rank().scores
    variances = [score.expected_variance for score in scores]
    assert np.ptp(variances) < 1e-12
    assert variances[0] < model.query(EFFECT, given="X==1 & Y==1").variance - 1e-6


def test_where_nothing_is_known_no_clue_teaches_by_sampling_error():
    """On and off can be swapped throughout, so either finding leaves the answer as it was."""
    model = fan(7).with_node("M0", signs="-").with_node("M1", signs="-")
    assert {score.verdict for score in Study(model, EFFECT).rank().scores} <= {
        "uninformative",
        "separated",
    }


def test_every_run_gives_the_same_answer():
    code = "from tests.models.test_estimated_shares import *; print(fan(8).query(EFFECT).value)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert float(printed) == fan(8).query(EFFECT).value


@pytest.mark.parametrize("parents", [8, 16])
def test_what_is_only_very_unlikely_is_not_called_impossible(parents):
    model, names = causes(parents)
    alone = " & ".join(["Y==1", "X==1", *(f"{name}==0" for name in names[1:])])
    assert model.query(EFFECT, given=alone).value == pytest.approx(1, abs=1e-3)
    assert model.query("Y[X=1] < Y[X=0]").value == 0


def test_evidence_about_a_link_agrees_with_simulated_types():
    model, link = fan(8), "Y[M0=1] > Y[M0=0]"
    rng = np.random.default_rng(1)
    types = monotone.sample((2,) * 8, 2, 100_000, rng)
    kinds = rng.integers(3, size=(len(types), 8))  # never, follows X, always
    treated, untreated = ((kinds >= least) @ 2 ** np.arange(8) for least in (1, 2))
    y = [types[np.arange(len(types)), at] for at in (treated, untreated, treated | 1, treated & ~1)]
    expected = (y[0] > y[1])[y[2] > y[3]].mean()
    assert model.query(EFFECT, given=f"X==1 & {link}").value == pytest.approx(expected, abs=0.015)


def test_simulation_and_description_agree_with_queries():
    model, _ = causes(11)
    cases = model.simulate(50_000, seed=1)
    assert cases.Y[cases.X == 1].mean() == pytest.approx(model.query("Y[X=1]").value, abs=0.01)
    assert len(model.simulate(5, seed=1, types=True)) == 5
    for arrow in model.describe().arrows:
        assert (arrow.positive, arrow.negative) == pytest.approx((model.query(EFFECT).value, 0))


def test_a_node_with_three_values_takes_one_parent_fewer(monkeypatch):
    shape, settings = (2,) * 5, nearby_settings(5, 2)
    exact = monotone.joint(shape, 3, settings)
    monkeypatch.setattr(monotone, "is_estimated", lambda *_: True)
    assert monotone.joint(shape, 3, settings) == pytest.approx(exact, abs=2 * estimated.ERROR)
    drawn = monotone.sample(shape, 3, 20_000, np.random.default_rng(1))[:, settings[:, 0]]
    assert drawn.mean(axis=0) == pytest.approx(exact.sum(axis=2) @ [0, 1, 2], abs=0.03)
    monkeypatch.undo()
    model = causes(15)[0].with_node("Y", values=[0, 1, 2])
    assert model.query("Y").value == pytest.approx(1)


def test_only_estimated_shares_have_an_error():
    errors = [Allowed((2,) * count, 2, ("+",) * count).error for count in (6, 7, 16)]
    assert errors == [0, 0.002, 0.002]
    assert Allowed((2,) * 9, 2, tuple("+-+-+-???")).error == 0


def test_too_many_worlds_are_refused():
    with pytest.raises(LimitError, match="too many worlds"):
        estimated.joint(16, nearby_settings(16, 12, rows=1000))


@given(st.data(), st.lists(st.integers(2, 3), min_size=1, max_size=3), st.booleans())
def test_absent_arrows_leave_the_types_that_ignore_them(data, sizes, step_by_step):
    shape = tuple(sizes) if math.prod(sizes) <= 9 else (2, 2, 2)
    signs = data.draw(st.tuples(*[st.sampled_from("?+-")] * len(shape)))
    doubtful = sorted(data.draw(st.sets(st.integers(0, len(shape) - 1))))
    space, network = Allowed(shape, 2, signs), Network()
    switches = {place: network.variable("arrow", 2) for place in doubtful}
    first = [network.variable("parent", size) for size in shape]
    choices = [
        [slot, constant(size - 1), network.variable("parent", size)]
        for slot, size in zip(first, shape, strict=True)
    ]
    second = [data.draw(st.sampled_from(slots)) for slots in choices]
    free = range(len(network.sizes))
    copies = {inputs: network.variable("Y", 2) for inputs in {tuple(first), tuple(second)}}
    for variable in free:
        network.weigh(variable, np.ones(network.sizes[variable]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(uniform, "ONE_TABLE", 0 if step_by_step else 2**30)
        uniform.add_uniform(network, "Y", space, copies, switches)
    found = marginals(network, [*free, *copies.values()]).joint[0]

    cube = space.listed.responses.reshape(-1, *shape[::-1]).T  # [*parents, type]
    levels = [data.draw(st.integers(0, network.sizes[variable] - 1)) for variable in free]
    for place, switch in switches.items():
        if not levels[switch]:
            cube = cube[..., (np.ptp(cube, axis=place) == 0).reshape(-1, cube.shape[-1]).all(0)]
    outputs = [cube[tuple(~s if s < 0 else levels[s] for s in inputs)] for inputs in copies]
    expected = np.zeros((2,) * len(copies))
    np.add.at(expected, tuple(outputs), 1 / cube.shape[-1])
    assert found[tuple(levels)] / found[tuple(levels)].sum() == pytest.approx(expected)


def test_graphs_of_the_sizes_of_published_ones_are_ranked_from_signs_alone():
    path = Path(__file__).parents[1] / "reference" / "dense_graphs.json"
    for graph in json.loads(path.read_text()):
        ranking = Study(Model(graph, signs="+"), EFFECT, "X==1 & Y==1").rank()
        assert 0 < ranking.scores[0].expected_variance < ranking.answer.variance
