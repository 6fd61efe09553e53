"""Doubtful arrows: one pass equals the mixture of the graphs."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from dsep import DsepError
from dsep.design import Model
from dsep.design.inference.draws import draw_prior
from dsep.design.model.beliefs import resolve
from dsep.design.strategies import models, queries
from dsep.design.tracing.causal_types import CausalTypes
from dsep.design.views.chance_tables import chance_table
from tests.models.test_chances import EFFECT, assert_matches_reference
from tests.oracle import Enumeration


def doubting(model, chances):
    return model.replace(maybe={f"{a} -> {b}": chance for (a, b), chance in chances.items()})


def one_graph(model, absent, shares=None):
    """Every causal type of `model` without some arrows, from the definition."""
    shares = dict(shares or {})
    for name in {effect for _, effect in absent}:
        node, lost = model.nodes[name], [cause for cause, effect in absent if effect == name]
        if node.spec.strengths:
            model = model.with_node(name, strengths=node.spec.strengths | dict.fromkeys(lost, 0))
            continue
        types = node.listed().types
        cubes = [each.reshape(types.shape, order="F") for each in types.responses]
        axes = tuple(map(node.parents.index, lost))
        kept = np.array([not np.ptp(cube, axis=axes).any() for cube in cubes])
        earlier = {other: model.nodes[other].listed().types for other in node.earlier}
        table = shares.get(name, node.listed().dirichlets(earlier)) * kept
        shares[name] = table / table.sum(axis=-1, keepdims=True)
    return Enumeration(model, shares)


def mixture(model, chances, query, shares=None):
    """The mean of a query, graph by graph."""
    total = 0
    for real in product((False, True), repeat=len(chances)):
        weight = math.prod(p if r else 1 - p for p, r in zip(chances.values(), real, strict=True))
        if weight:
            absent = [edge for edge, is_real in zip(chances, real, strict=True) if not is_real]
            total += weight * one_graph(model, absent, shares).answer(model.case(query))[0]
    return total


@st.composite
def doubts(draw):
    """A model, chances for some of its arrows, and the model that doubts them."""
    model = draw(models(max_nodes=4, max_causal_types=3000))
    assume(model.graph.edges)
    edges = draw(st.lists(st.sampled_from(model.graph.edges), min_size=1, max_size=3, unique=True))
    chances = {edge: draw(st.sampled_from([0.3, 0.8, 0, 1])) for edge in edges}
    try:
        return model, chances, doubting(model, chances)
    except DsepError as error:
        assume("leave none" not in str(error))
        raise


@pytest.mark.parametrize("name", [f"maybe_{number}" for number in range(6)])
def test_the_reference_studies(name):
    assert_matches_reference(name)


@given(doubts(), st.data())
def test_doubtful_arrows_equal_the_mixture_of_their_graphs(found, data):
    model, chances, doubted = found
    query = data.draw(queries(model))
    expected = mixture(model, chances, query)
    assert doubted.query(query).value == pytest.approx(expected, abs=1e-10)
    types = CausalTypes.of(doubted)
    assert types.prior() @ types.values(doubted.case(query).query) == pytest.approx(expected)


def test_so_does_each_draw_of_the_shares():
    model, chances = Model("X -> M -> Y <- X", alpha=1), {("X", "M"): 0.4, ("X", "Y"): 0.7}
    doubted = doubting(model, chances)
    draws = draw_prior(doubted, 3, seed=1)
    tables = doubted.case(EFFECT, draws=draws).tabulate()
    for draw, value in enumerate(tables.joint @ tables.values):
        shares = {name: each[draw] for name, each in draws.shares.items()}
        assert value == pytest.approx(mixture(model, chances, EFFECT, shares))


KINDS = {
    "flat": {},
    "signs": {"signs": {"X": "+", "A": "-"}},
    "named": {"signs": {"X": "+"}, "shares": {"Y = X": 0.3, "Y = X & B": 0.2}},
    "strengths": {"strengths": {"X": 0.6, "A": 0.3, "B": 0.5}, "leak": 0.1},
    "chances": {
        "chances": {"X & B": 0.9, "!X & !B": 0.1, "otherwise": 0.4},
        "coupling": "independent",
    },
}


@pytest.fixture(params=[*KINDS, "flat, unlisted", "signs, unlisted", "named, unlisted"])
def kind(request, monkeypatch):
    """Keys for `Y`, and the model with them whose types are listed."""
    name, _, is_unlisted = request.param.partition(", ")
    model = Model("{X A B} -> Y", nodes={"Y": KINDS[name]})
    if is_unlisted:
        monkeypatch.setattr(resolve, "MAX_DRAWN", 4)
    return model


def test_every_kind_is_a_mixture_of_its_own(kind):
    chances = {("B", "Y"): 0.4, ("X", "Y"): 0.7}
    doubted = doubting(kind, chances)
    for query in (EFFECT, "Y[B=1] - Y[B=0] + Y * A"):
        assert doubted.query(query).value == pytest.approx(mixture(kind, chances, query))
    for row in list(doubted.types("Y").rows())[:3]:
        settings = (f"Y[A={a}, B={b}, X={x}]" for x, b, a in product((0, 1), repeat=3))
        is_type = " & ".join(
            f"{y}=={digit}" for y, digit in zip(settings, row["type"], strict=True)
        )
        assert row["share"] == pytest.approx(mixture(kind, chances, is_type))


@pytest.mark.parametrize("types", [False, True])
def test_simulated_cases_all_come_from_one_graph(kind, types):
    tables = [chance_table(doubting(kind, {("B", "Y"): p}), "Y").table[:, 1] for p in (0, 1)]
    doubted, seen = doubting(kind, {("B", "Y"): 0.5}), set()
    for seed in range(4):
        cases = doubted.simulate(20_000, seed=seed, types=types)
        rates = cases.groupby(list(kind.node("Y").parents[::-1]))["Y"].mean().to_numpy()
        seen |= {(fits := tuple(np.abs(rates - table).max() < 0.04 for table in tables))}
        assert any(fits)
    assert all(map(any, zip(*seen, strict=True)))


@pytest.mark.parametrize("keys", [{"signs": "+"}, {}, {"strengths": {"X": 0.6, "B": 0.3}}])
def test_a_chance_of_1_or_0_equals_the_arrow_being_there_or_not(keys):
    def learned(model):
        return model.query(EFFECT, "X==1 & Y==1 & B==1").value

    there = Model("X -> Y <- B", nodes={"Y": keys})
    alone = {"strengths": {"X": 0.6}} if "strengths" in keys else keys
    assert learned(doubting(there, {("B", "Y"): 1})) == pytest.approx(learned(there))
    assert learned(doubting(there, {("B", "Y"): 0})) == pytest.approx(
        learned(Model("X -> Y; B", nodes={"Y": alone}))
    )


def test_a_node_must_have_a_type_that_ignores_a_doubtful_parent():
    with pytest.raises(DsepError, match="maybe: Without its arrows from X, Y would keep"):
        Model("X -> Y", maybe={"X -> Y": 0.5}).keep("Y", "Y = X")


def test_doubting_one_arrow_into_a_table_never_silences_another():
    def doubted(chances):
        nodes = {"Y": {"chances": chances, "parents": ["X", "W"]}}
        return Model("X -> Y <- W", nodes=nodes, maybe={"W -> Y": 0.01})

    with pytest.raises(DsepError, match="what X would do without the arrow from W"):
        doubted({"X & W": 0.9, "!X & !W": 0.1, "otherwise": 0.8})
    kept = doubted({"X & W": 0.9, "X & !W": 0.8, "!X & W": 0.2, "!X & !W": 0.1})
    assert kept.query(EFFECT).value == pytest.approx(0.01 * 0.7 + 0.99 * 0.6 / 0.8)


def test_describe_and_export_allow_for_the_doubt():
    model = Model("X -> Y", signs="+", maybe={"X -> Y": 0.6})
    assert model.describe().arrows[0].positive == pytest.approx(0.2)
    pytest.importorskip("pgmpy")
    assert model.to_pgmpy().get_cpds("Y").values[1] == pytest.approx([0.4, 0.6])
    assert model.to_pgmpy(thetas=True).get_cpds("theta_Y").values == pytest.approx([0.4, 0.2, 0.4])
