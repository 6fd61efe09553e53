import json
from itertools import islice

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from dsep import DsepError, Graph, adjustment_sets, check_adjustment
from dsep.strategies import graphs
from tests.graphs.oracles import as_dag, subsets


def recovers(graph, cause, outcome, effect):
    """Whether regression on a set finds the effect, in a linear model with arbitrary weights."""
    dag = as_dag(graph)
    index = {node: place for place, node in enumerate(dag)}
    weights = nx.to_numpy_array(dag) * np.random.default_rng(0).uniform(0.5, 1.5, (len(dag),) * 2)
    x, y = ([index[node] for node in sorted(side)] for side in (cause, outcome))
    flow = np.linalg.inv(np.eye(len(dag)) - weights)
    covariance = flow.T @ flow
    if effect == "total":
        weights[:, x] = 0
        weights = np.linalg.inv(np.eye(len(dag)) - weights)

    def by_adjusting_for(nodes):
        held = x + [index[node] for node in {*nodes, *graph.selected}]
        slopes = np.linalg.solve(covariance[np.ix_(held, held)], covariance[np.ix_(held, y)])
        return np.allclose(slopes[: len(x)], weights[np.ix_(x, y)], rtol=0, atol=1e-9)

    return by_adjusting_for


@settings(max_examples=max(150, settings().max_examples))
@given(graphs(min_nodes=4, max_confounds=2, max_latent=1), st.data())
def test_sets_are_sufficient_just_where_regression_finds_the_effect(graph, data):
    effect = data.draw(st.sampled_from(["total", "direct"]))
    nodes = data.draw(st.permutations(sorted(set(graph.nodes) - graph.latent)))
    count = data.draw(st.integers(1, 2))
    cause, outcome, others = nodes[:count], nodes[count : count + 1], nodes[count + 1 :]
    if count == 1 and effect == "total" and others and data.draw(st.booleans()):
        outcome.append(others.pop())
    selected, including = (others[at : at + data.draw(st.integers(0, 1))] for at in (0, 1))
    graph, others = graph.replace(selected=selected), set(others) - set(selected)
    # Where a second cause follows the outcome, a regression on both means nothing.
    assume(count == 1 or graph.descendants(outcome).isdisjoint(cause))
    works = recovers(graph, cause, outcome, effect)
    sufficient = [frozenset(nodes) for nodes in subsets(others) if works(nodes)]
    if effect == "direct":  # Pearl's rule bars the outcome's effects even where the effect is 0
        after = graph.descendants(graph.descendants(cause) & set(outcome))
        sufficient = [nodes for nodes in sufficient if after.isdisjoint({*nodes, *selected})]
    for nodes in map(frozenset, subsets(others)):
        check = check_adjustment(graph, cause, outcome, adjusted=nodes, effect=effect)
        assert bool(check) == (nodes in sufficient), check
    sufficient = [nodes for nodes in sufficient if nodes >= set(including)]
    minimal = [nodes for nodes in sufficient if not any(other < nodes for other in sufficient)]
    found = adjustment_sets(graph, cause, outcome, effect=effect, including=including)
    assert sorted(map(sorted, found)) == sorted(map(sorted, minimal))
    if minimal:
        assert found.smallest in minimal
        assert len(found.smallest) == min(map(len, minimal))
    else:
        assert found.smallest is None
        assert any(why in " ".join(str(found).split()) for why in ("open:", "carries", "affected"))


def test_published_graphs_give_the_sets_that_dagitty_gives(third_party):
    for name, expected in json.loads((third_party / "adjustment_sets.json").read_text()).items():
        graph = Graph.read(third_party / "graphs" / name).replace(adjusted=(), selected=())
        for effect in ("total", "direct"):
            found = adjustment_sets(graph, expected["cause"], expected["outcome"], effect=effect)
            assert sorted(map(sorted, found)) == sorted(map(sorted, expected[effect])), name


def test_a_few_of_a_vast_number_of_sets_come_at_once():
    doors = "; ".join(f"X <- A{n} -> B{n} -> Y" for n in range(60))
    found = adjustment_sets(f"X -> Y; {doors}", "X", "Y")
    assert [len(nodes) for nodes in islice(found, 3)] == [60] * 3
    assert len(found.smallest) == 60


M_BIAS = "X <- A -> C <- B -> Y <- M <- X; X [exposure]; Y [outcome]"


@pytest.mark.parametrize(
    ("marks", "options", "words"),
    [
        ("", [], "No adjustment is needed for the total effect of X on Y."),
        ("", ["--effect", "direct"], "direct effect of X on Y, adjust for M. That is the only"),
        ("C [adjusted]", [], "adjust for A and C. None is smaller, of 2 minimal sets."),
        ("C [adjusted]", ["--including", "nothing"], "No adjustment is needed"),
        ("C [selected]", [], "among the cases selected by C, adjust for A."),
        ("Y -> S; S [selected]", [], "selected by S, which is affected by the outcome, Y."),
        ("X <-> Y", [], "leaves this one open: X <-> Y."),
        (
            "",
            ["--test", "C"],
            "does not give the total effect of X on Y. This path is open: X <- A",
        ),
        ("", ["--test", "A,C"], "Adjusting for A and C gives the total effect"),
        ("", ["--test", "nothing"], "Adjusting for nothing gives"),
        ("M -> K", ["--test", "K"], "K is affected by M, which carries a part of the effect."),
        ("", ["--including", "M"], "No adjustment that includes M gives"),
    ],
)
def test_the_command_says_what_to_adjust_for_and_why(cli, marks, options, words):
    assert words in " ".join(cli("adjust", "--graph", f"{M_BIAS}; {marks}", *options).out.split())


def test_a_study_gives_its_query_and_results_export(cli):
    rows = json.loads(cli("adjust", "--example", "democracy", "--format", "json").out)
    assert (rows["cause"], rows["outcome"], rows["rows"]) == (
        ["I"],
        ["D"],
        [{"nodes": [], "size": 0}],
    )
    csv = check_adjustment(M_BIAS, adjusted="C").to_csv().splitlines()
    assert csv[0] == "nodes,sufficient,path,reason"
    assert csv[1].startswith("C,False,X <- A -> C <- B -> Y,")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "needs a cause and a different outcome.*cause='X'"),
        ({"cause": "X", "outcome": "U"}, "U is marked as latent"),
        ({"cause": "X", "outcome": "Y", "effect": "indirect"}, "not a kind of effect"),
        ({"cause": "X", "outcome": "Y", "including": "U"}, "U is latent"),
        ({"cause": "X", "outcome": "Y", "including": "X"}, "X is the cause or the outcome"),
    ],
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(DsepError, match=message):
        adjustment_sets("U -> X -> Y; U [latent]", **keys)
