import pickle
from itertools import product
from unittest.mock import patch

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsep
from dsep import DsepError, Graph, d_connected_to, d_separated
from dsep.strategies import dags, graphs, separation_problems
from dsep.sweep import Ball, numbered
from tests.graphs import oracles


@given(separation_problems())
def test_separation_agrees_with_moralisation_and_networkx(p):
    verdict = d_separated(p.graph, p.a, p.b, given=p.given)
    assert verdict == oracles.separated(p.graph, p.a, p.b, p.given)
    assert verdict == nx.is_d_separator(p.graph.to_networkx(), set(p.a), set(p.b), set(p.given))


@given(separation_problems(graphs(min_nodes=2, max_nodes=12)))
def test_small_and_large_graphs_are_swept_alike(p):
    sources = p.a.union(sorted(p.given)[:1])  # an observed source reaches nothing
    small, large = d_connected_to(p.graph, sources, given=p.given), p.graph.replace()
    with patch("dsep.separation.MAX_MASKED_NODES", 0):
        assert d_connected_to(large, sources, given=p.given) == small
    for graph in (p.graph, large):
        assert not d_connected_to(graph, ())
        with pytest.raises(DsepError, match="is not a node"):
            d_connected_to(graph, sources, given="?")


@pytest.mark.usefixtures("pgmpy")
@given(separation_problems(dags(min_nodes=2), max_side=1))
def test_a_sweep_agrees_with_pgmpy(p):
    from pgmpy.base import DAG

    model, (source,) = DAG(p.graph.edges), p.a
    model.add_nodes_from(p.graph.nodes)
    theirs = model.active_trail_nodes(source, observed=list(p.given))[source]
    assert d_connected_to(p.graph, source, given=p.given) == theirs - {source}


@given(graphs(min_nodes=3, max_nodes=5, max_parents=2, max_confounds=1))
def test_separation_is_a_compositional_graphoid(graph):
    for parts in product("abwz-", repeat=len(graph.nodes) - 2):
        place = dict(zip(graph.nodes, ("a", *parts, "b"), strict=True))
        a, b, w, z = ({node for node in place if place[node] == part} for part in "abwz")

        def apart(others, known, a=a):
            return d_separated(graph, a, others, given=known)

        assert apart(b, z) == d_separated(graph, b, a, given=z), "symmetry"
        if apart(b | w, z):
            assert apart(b, z), "decomposition"
            assert apart(b, z | w), "weak union"
        else:
            assert not (apart(b, z) and apart(w, z | b)), "contraction"
            assert not (apart(b, z | w) and apart(w, z | b)), "intersection"
            assert not (apart(b, z) and apart(w, z)), "composition"


def dependence(p, seed):
    """How far from independent the sides are, if every node is binary with a random table."""
    dag, rng = oracles.as_dag(p.graph), np.random.default_rng(seed)
    axis = {node: place for place, node in enumerate(dag)}
    factors = []
    for node in dag:
        parents = [axis[parent] for parent in dag.pred[node]]
        factors += [rng.dirichlet([1, 1], size=[2] * len(parents)), [*parents, axis[node]]]
    sides = [[axis[node] for node in sorted(side)] for side in (p.a, p.b, p.given)]
    joint = np.einsum(*factors, [place for side in sides for place in side])
    joint = joint.reshape([2 ** len(side) for side in sides])
    joint = joint / joint.sum((0, 1))
    return np.abs(joint - joint.sum(0, keepdims=True) * joint.sum(1, keepdims=True)).max()


@given(separation_problems())
def test_proposition_1_separated_is_always_independent_and_connected_is_sometimes_not(p):
    dependent = max(dependence(p, seed) for seed in range(4)) > 1e-12
    assert dependent != d_separated(p.graph, p.a, p.b, given=p.given)


def test_a_latent_node_gets_one_verdict_from_either_end_and_is_never_a_clue():
    graph = Graph.parse("U -> X -> Y; U [latent]")
    assert not d_separated(graph, "U", "Y")
    assert not d_separated(graph, "Y", "U")
    assert dsep.connected_clues(graph, "Y") == {"X"}


@pytest.mark.parametrize("shape", ["layers", "zigzag"])
def test_a_sweep_enters_each_node_at_most_twice(shape):
    if shape == "layers":
        pairs = product(range(40), range(12), range(12))
        graph = Graph((f"{layer}.{a}", f"{layer + 1}.{b}") for layer, a, b in pairs)
        source, observed, end = "0.0", ["40.0"], "0.11"
    else:
        graph = Graph((f"R{n + side}", f"C{n}") for n in range(5000) for side in (0, 1))
        source, observed, end = "R0", [f"C{n}" for n in range(5000)], "R5000"
    (adjacency, index), moves = numbered(graph), []
    ball = Ball(adjacency, {index[node]: 1 for node in observed})
    ball.roll([index[source]], moves)
    assert ball.reached[index[end]]
    assert len(moves) <= 2 * len(graph.nodes)


@given(graphs())
def test_each_node_gets_a_latent_type_and_confounds_tie_the_types(graph):
    typed, names = graph.with_thetas(), {node: f"theta_{node}" for node in graph.nodes}
    assert typed.latent == graph.latent.union(names.values())
    assert not typed.confounds
    for node, name in names.items():
        assert set(typed.parents(node)) == {*graph.parents(node), name}
    ordered = (sorted(pair, key=graph.nodes.index) for pair in graph.confounds)
    ties = {(names[a], names[b]) for a, b in ordered}
    assert {edge for edge in typed.edges if edge[1] not in graph} == ties


def test_a_chain_of_confounds_links_types_that_hidden_causes_leave_apart():
    graph = Graph.parse("A <-> B <-> C")
    assert d_separated(graph, "A", "C")
    assert not d_separated(graph.with_thetas(), "A", "C")
    assert d_separated(graph.with_thetas(order=["A", "C", "B"]), "A", "C")


def test_the_cause_is_a_clue_to_the_effect_only_once_the_outcome_is_seen():
    graph = Graph.parse("X -> Y").with_thetas()
    clues = [dsep.connected_clues(graph, "theta_Y", given=known) for known in ((), "X", "Y")]
    assert clues == [{"Y"}, {"Y"}, {"X"}]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Graph.parse("Y; theta_Y").with_thetas(), "Rename that node"),
        (lambda: Graph.parse("X -> Y; X <-> Y").with_thetas(["Y", "X"]), "causes first"),
        (lambda: d_separated(Graph.parse("Aid -> Y"), "aid", "Y"), 'Did you mean "Aid"'),
        (lambda: d_separated(Graph.parse("X -> Y"), "X", ["X", "Y"]), "both sides"),
        (lambda: Graph([("X", "two\nlines")]), "one line"),
        (lambda: Graph("X -> Y"), "Graph.parse"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(DsepError, match=message):
        mistake()


@given(graphs(), st.randoms(use_true_random=False))
def test_the_order_of_edges_changes_nothing(graph, chance):
    shuffled = graph.replace(edges=chance.sample(graph.edges, len(graph.edges)))
    assert (shuffled, shuffled.nodes, hash(shuffled)) == (graph, graph.nodes, hash(graph))


def test_a_graph_survives_pickling_and_leaves_its_memos_behind():
    graph = Graph.parse('X [exposure, pos="1,2"]; X -> M -> Y; M <-> Y')
    fresh = pickle.dumps(graph)
    reached = d_connected_to(graph, "X", given=graph.children("X"))
    assert pickle.dumps(graph) == fresh
    copy = pickle.loads(fresh)
    assert (copy, copy.exposure, copy.positions) == (graph, {"X"}, {"X": (1, 2)})
    assert d_connected_to(copy, "X", given="M") == reached == {"Y"}


def test_every_public_name_can_be_loaded():
    assert all(getattr(dsep, name) and name in dir(dsep) for name in dsep.__all__)
    assert not hasattr(dsep, "clue_familly")


def test_none_is_read_as_nothing_given():
    assert not d_separated(Graph.parse("X -> M -> Y"), "X", "Y", given=None)
