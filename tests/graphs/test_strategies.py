import pytest
from hypothesis import find, given, settings

from dsep import DsepError, Graph, d_separated
from dsep.strategies import dags, graphs, separation_problems

SEARCH = settings(max_examples=2000)


@given(graphs(min_nodes=3, max_nodes=30, max_parents=2, max_confounds=1, max_latent=1))
def test_graphs_keep_their_bounds(graph):
    assert 3 <= len(graph.nodes) <= 30
    assert max(len(graph.parents(node)) for node in graph.nodes) <= 2
    assert max(len(graph.confounds), len(graph.latent)) <= 1


@given(separation_problems(graphs()))
def test_a_problem_has_two_sides_and_observes_only_other_observable_nodes(p):
    assert min(len(p.a), len(p.b)) >= 1
    assert len(p.a | p.b | p.given) == len(p.a) + len(p.b) + len(p.given)
    assert not p.given & p.graph.latent


def test_even_the_complete_dag_against_the_alphabet_can_come_up():
    wanted = Graph.parse("C -> B -> A <- C")
    assert find(dags(min_nodes=3, max_nodes=3), lambda g: g == wanted, settings=SEARCH) == wanted


def test_the_belief_that_observing_only_blocks_shrinks_to_one_collider():
    def opens(p):
        return d_separated(p.graph, p.a, p.b) and not d_separated(p.graph, p.a, p.b, given=p.given)

    p = find(separation_problems(dags(min_nodes=2)), opens, settings=SEARCH)
    (collider,) = p.given
    assert set(p.graph.edges) == {(node, collider) for node in p.a | p.b}
    assert len(p.graph.nodes) == 3


def test_impossible_bounds_are_refused():
    with pytest.raises(DsepError, match="min_nodes"):
        find(dags(min_nodes=5, max_nodes=2), bool)
