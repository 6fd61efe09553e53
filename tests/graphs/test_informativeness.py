import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsep import DsepError, Graph, LimitError, d_connected_to, informativeness_table
from dsep.strategies import graphs, separation_problems
from tests.graphs import oracles


@st.composite
def tables(draw):
    p = draw(separation_problems(graphs(min_nodes=4, max_nodes=8)))
    free = [node for node in p.graph.nodes if node not in p.a | p.given]
    over = draw(st.permutations(free))[:4]
    return informativeness_table(p.graph, p.a, over=over, given=p.given)


@given(tables())
def test_the_table_equals_one_sweep_for_each_subset(table):
    rows = {frozenset(row["given"]): row["informative"] for row in table.rows()}
    assert len(rows) == 2 ** len(table.over)
    for seen, informative in rows.items():
        reached = d_connected_to(table.graph, table.query, given=table.given | seen)
        assert set(informative) == reached - table.graph.latent
        assert all(table.informative(clue, seen) == (clue in reached) for clue in table.clues)
    for clue in table.clues:
        assert set(map(frozenset, table.conditions(clue))) == {s for s in rows if clue in rows[s]}


def holds(words, seen):
    """Read a summary such as "if A and B are seen and C is unseen; or if D is seen" back."""
    if words in ("always", "never"):
        return words == "always"
    return any(
        all(
            (node in seen) == (state == "seen")
            for nodes, state in re.findall(r"(.*?) (?:is|are) (seen|unseen)", rule)
            for node in re.findall("[A-Z]", nodes)
        )
        for rule in words.split("; or ")
        if rule != "in other cases"
    )


@given(tables())
def test_the_summary_in_words_says_what_the_table_says(table):
    for clue in table.clues:
        words = table.when(clue)
        for seen in oracles.subsets(set(table.over) - {clue}):
            said, truth = holds(words, seen), table.informative(clue, seen)
            assert said == truth or (truth and words.endswith("in other cases"))


def test_a_small_table_prints_as_the_book_does():
    table = informativeness_table(Graph.parse("X -> {K Y}; Y -> K; Q -> Y"), "Q", over=["X", "Y"])
    assert re.search(r"K +0, X, Y +if Y is unseen; or if X is unseen", str(table))


def test_a_table_over_twenty_nodes_is_packed_and_summarised():
    chain = [f"N{n}" for n in range(20)]
    graph = Graph.parse(" -> ".join(["K", *chain]) + " <- Q")
    table = informativeness_table(graph, "Q", over=chain)
    assert (table.size, table.count("K"), table.count("N18")) == (2**20, 1, 2**18)
    assert table.when("N17") == "if N19 is seen and N18 is unseen"
    assert "1,048,576 subsets" in str(table)
    with pytest.raises(LimitError, match="exported"):
        table.to_csv()


def test_a_table_too_large_or_ill_posed_is_refused():
    graph = Graph(("Q", f"K{n}") for n in range(60))
    with pytest.raises(LimitError, match="over 23 nodes, not 60"):
        informativeness_table(graph, "Q", over=graph.children("Q"))
    with pytest.raises(DsepError, match="always given"):
        informativeness_table(graph, "Q", over="K1", given="K1")
    with pytest.raises(DsepError, match="that the table is over"):
        informativeness_table(graph, "Q", over="K1").informative("K2", "K3")
