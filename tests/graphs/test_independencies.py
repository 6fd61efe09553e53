import random
from itertools import combinations, islice

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsep import (
    DsepError,
    Graph,
    LimitError,
    d_separated,
    implied_independencies,
    markov_basis,
    minimal_separators,
    smallest_separator,
)
from dsep.strategies import dags, graphs, separation_problems
from tests.graphs import oracles
from tests.graphs.oracles import separated, subsets


@settings(max_examples=max(150, settings().max_examples))
@given(separation_problems(graphs(min_nodes=4, max_nodes=8, max_parents=3), max_side=1))
def test_separators_are_those_that_trying_every_subset_finds(p):
    (a,), (b,) = p.a, p.b
    every = oracles.all_separators(p.graph, a, b)
    minimal = [cut for cut in every if not any(other < cut for other in every)]
    assert sorted(map(sorted, minimal_separators(p.graph, a, b))) == sorted(map(sorted, minimal))
    smallest = [cut for cut in every if len(cut) == len(every[0])]
    assert smallest_separator(p.graph, a, b) in (smallest or [None])


@pytest.mark.parametrize("seed", range(10))
def test_a_smallest_separator_of_a_larger_graph_has_as_many_nodes_as_there_are_routes(seed):
    chance = random.Random(seed)
    graph = Graph(
        (f"N{chance.randrange(max(n - 12, 0), n)}", f"N{n}") for n in range(1, 50) for _ in "abc"
    )
    for a, b in (chance.sample(graph.nodes, 2) for _ in range(15)):
        moral = nx.moral_graph(oracles.as_dag(graph).subgraph(graph.ancestors([a, b])))
        if not moral.has_edge(a, b):
            cut = smallest_separator(graph, a, b)
            assert d_separated(graph, a, b, given=cut)
            assert len(cut) == nx.node_connectivity(moral, a, b)


def test_no_separator_differs_from_the_empty_one():
    graph = Graph.parse("A <- U -> B; C; U [latent]")
    assert (list(minimal_separators(graph, "A", "B")), smallest_separator(graph, "A", "B")) == (
        [],
        None,
    )
    assert (
        list(minimal_separators(graph, "A", "C"))
        == [smallest_separator(graph, "A", "C")]
        == [set()]
    )


def test_minimal_and_smallest_are_named_apart():
    graph = Graph.parse("A -> {P Q} -> M -> B")

    def of_the_ends(**options):
        found = implied_independencies(graph, **options)
        return sorted(item.given for item in found if (item.a, item.b) == ("A", "B"))

    assert of_the_ends() == [("M",), ("P", "Q")]
    assert of_the_ends(separators="smallest") == [("M",)]
    assert len(of_the_ends(per_pair=1)) == 1


def test_exponentially_many_separators_are_listed_lazily(monkeypatch):
    graph = Graph.parse("; ".join(f"A -> P{n} -> Q{n} -> B" for n in range(40)))
    first = list(islice(minimal_separators(graph, "A", "B"), 100))
    assert len(set(first)) == 100
    assert all(d_separated(graph, "A", "B", given=cut) for cut in first)
    assert "over 2,000 independencies" in str(implied_independencies(graph))
    monkeypatch.setattr("dsep.separators.MAX_EXPORTED_SEPARATORS", 50)
    with pytest.raises(LimitError, match="Markov basis"):
        implied_independencies(graph).to_csv()


@given(dags())
def test_the_basis_of_a_dag_gives_each_node_its_parents(graph):
    dag, expected = oracles.as_dag(graph), {}
    for node in graph.nodes:
        if others := set(dag) - nx.descendants(dag, node) - {node, *dag.pred[node]}:
            expected[node] = (others, set(dag.pred[node]))
    assert [(i.a, (set(i.b), set(i.given))) for i in markov_basis(graph)] == list(expected.items())


@given(graphs(min_nodes=3))
def test_the_basis_is_true_observable_and_covers_every_separable_pair(graph):
    covered = set()
    for item in markov_basis(graph):
        assert oracles.separated(graph, [item.a], item.b, item.given)
        assert not graph.latent & {item.a, *item.b, *item.given}
        covered |= {frozenset((item.a, other)) for other in item.b}
    pairs = combinations(set(graph.nodes) - graph.latent, 2)
    assert covered == {frozenset(p) for p in pairs if smallest_separator(graph, *p) is not None}


def test_a_list_can_be_read_twice_and_names_its_reading_of_confounds():
    found = implied_independencies(Graph.parse("A <-> B <-> C"))
    assert [str(item) for item in found] == [str(item) for item in found] == ["A _||_ C"]
    assert "hidden common cause" in str(found)
    assert not implied_independencies(Graph.parse("A -> B"))


@pytest.mark.parametrize("options", [{"separators": "minimum"}, {"per_pair": 0}])
def test_a_bad_option_is_refused(options):
    with pytest.raises(DsepError, match="separator"):
        implied_independencies(Graph.parse("A; B"), **options)


@given(graphs(min_nodes=3, max_nodes=6), st.data())
def test_statements_about_selected_cases_hold_and_cover_every_pair_that_they_can(graph, data):
    selected = data.draw(st.sets(st.sampled_from(graph.nodes), min_size=1, max_size=2))
    free = set(graph.nodes) - graph.latent - selected
    expected = set()
    for a, b in combinations(sorted(free), 2):
        cuts = [selected.union(cut) for cut in subsets(free - {a, b})]
        cuts = [cut for cut in cuts if separated(graph, [a], [b], cut)]
        expected |= {(a, b, tuple(sorted(c))) for c in cuts if not any(d < c for d in cuts)}
    assert {(i.a, i.b, i.given) for i in implied_independencies(graph, given=selected)} == expected
    basis = list(markov_basis(graph, given=selected))
    assert all(selected <= set(i.given) and separated(graph, [i.a], i.b, i.given) for i in basis)
    assert {frozenset([i.a, b]) for i in basis for b in i.b} == {frozenset(e[:2]) for e in expected}


def test_commands_condition_on_the_nodes_that_selected_the_cases(cli):
    collider = ["--graph", "A -> Listed <- B; Listed [selected]"]
    assert cli("independencies", *collider).out.startswith("The graph implies no independence")
    assert cli("clues", *collider, "--query", "B").out.startswith("A can be informative")
