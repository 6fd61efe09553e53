import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsep import DsepError, Graph, LimitError, doubtful_verdicts
from dsep.graph import theta
from dsep.masks import subset
from dsep.strategies import graphs
from tests.graphs.oracles import separated


@settings(max_examples=max(100, settings().max_examples))
@given(graphs(min_nodes=3, max_nodes=6, max_confounds=2).filter(lambda g: g.edges), st.data())
def test_one_sweep_agrees_with_judging_each_graph_apart(plain, data):
    node = st.sampled_from(plain.nodes)
    statement = st.lists(st.tuples(node, st.sets(node, max_size=2)), max_size=2)
    doubtful = data.draw(st.lists(st.sampled_from(plain.edges), max_size=3, unique=True))
    outcomes, fact = data.draw(statement), data.draw(statement)
    query, known = data.draw(st.sets(node, max_size=1)), data.draw(st.sets(node, max_size=2))
    known |= {"fact"}

    def types(graph, asked):
        reached = {n for end, fixed in asked for n in graph.ancestors(end, stop=fixed)}
        return {theta(n) for n in reached if n in plain}

    def with_fact(graph):
        edges = [*graph.edges, *((parent, "fact") for parent in types(graph, fact))]
        return Graph(edges, nodes=[*graph.nodes, "fact"], latent=graph.latent)

    whole = plain.with_thetas()
    result = doubtful_verdicts(
        with_fact(whole), doubtful, query, outcomes=outcomes, given=known, about={"fact": fact}
    )
    for row in result.rows():
        informative = []
        for number in range(result.size):
            absent = set(doubtful) - set(subset(doubtful, number))
            graph = with_fact(whole.replace(edges=set(whole.edges) - absent))
            asked = (types(graph, outcomes) | query) - known
            informative.append(not separated(graph, [row["clue"]], asked, known))
        assert result.masks[row["clue"]] == sum(flag << at for at, flag in enumerate(informative))
        assert row["verdict"] == (
            "all" if all(informative) else "some" if any(informative) else "none"
        )
        assert row["deciding"] == tuple(
            " -> ".join(arrow)
            for place, arrow in enumerate(doubtful)
            if any(flag != informative[at ^ 1 << place] for at, flag in enumerate(informative))
        )


def test_the_words_name_the_arrows_that_a_clue_needs():
    graph = Graph.parse("X -> M -> Y -> S; M -> K -> L; M -> L; Z -> X").with_thetas()
    result = doubtful_verdicts(
        graph, "M -> Y; M -> K; M -> L", outcomes=[("Y", "X")], given="X", labels={"S": "Spoor (S)"}
    )
    when = {row["clue"]: row["when"] for row in result.rows()}
    assert when["M"] == "if M -> Y is real"  # without it, M's type is no part of the query
    assert when["L"] == "if M -> Y and M -> K are real; or if M -> Y and M -> L are real"
    assert (when["S"], when["Z"]) == ("always", "never")
    assert " ".join(str(result).split()).startswith(
        "Y and Spoor (S) can be informative in all 8 possible graphs, and M, K and L in some. "
        "That is with 3 arrows in doubt, and given X."
    )


def test_an_arrow_that_is_not_there_and_too_many_arrows_are_refused():
    with pytest.raises(DsepError, match="Y -> X is no arrow of the graph"):
        doubtful_verdicts("X -> Y", "Y -> X", "Y")
    with pytest.raises(DsepError, match='"theta_Y" is not a node'):
        doubtful_verdicts("X -> Y", "X -> Y", outcomes=[("Y", "X")])
    chain = Graph((f"N{n}", f"N{n + 1}") for n in range(40))
    with pytest.raises(LimitError, match="23 arrows can be judged in doubt, not 40"):
        doubtful_verdicts(chain, chain.edges, "N0")
