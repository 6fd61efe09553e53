from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsep import DsepError, Graph, LimitError

CHAIN = Graph([("X", "M"), ("M", "Y")])


@pytest.mark.parametrize(
    ("text", "graph"),
    [
        ("X -> Y <- X", Graph([("X", "Y")])),
        ("X -> Y; K", Graph([("X", "Y")], nodes="K")),
        ("A; B", Graph(nodes=["A", "B"])),
        ("X -> Y; K <-> Y", Graph([("X", "Y")], confounds=[("K", "Y")])),
        ("X -> { A B C }", Graph(("X", effect) for effect in "ABC")),
        ("{A, B} -> {C -> D}", Graph([*((a, b) for a in "AB" for b in "CD"), ("C", "D")])),
        ("dag { U [unobserved] U -> X }", Graph([("U", "X")], latent="U")),
        (
            "graph [latent]; network -> dag",
            Graph([("network", "dag")], nodes="graph", latent="graph"),
        ),
    ],
)
def test_statements_mean_what_they_say(text, graph):
    assert Graph.parse(text) == graph


@pytest.mark.parametrize(
    "text",
    [
        "X->M->Y",
        "Y <- M <- X;",
        "X → M\xa0→ Y",
        "\ufeff# a theory\r\n\r\nX -> M\r\nM -> Y  # the second step\r\n",
        "X -> M ->\n  Y",
        "DAG {\n X -> M M -> Y }",
        '# saved\ndag theory {\nbb="0,0,1,1"\nX -> M [pos="1,2"]\nM -> Y [beta=0.3]\n}',
        "digraph { X -> M -> Y }",
    ],
)
def test_a_graph_as_people_type_it_is_the_same_graph(text):
    assert Graph.parse(text) == CHAIN


@pytest.mark.parametrize("name", ["state_capacity", "state.capacity", "Größe", "युद्ध", "1990", "no"])
def test_plain_names_are_kept(name):
    assert Graph.parse(f"{name} -> Y").parents("Y") == (name,)


@pytest.mark.parametrize("quote", "\"'`")
@pytest.mark.parametrize("name", ["state capacity", "Health [at admission]", "civil-war", "a;#{b"])
def test_quoted_names_are_kept(name, quote):
    assert Graph.parse(f"{quote}{name}{quote} -> Y").parents("Y") == (name,)


def test_marks_and_positions_are_kept():
    graph = Graph.parse('X [exposure,pos="-1.5,2"]; Y [Outcome]; A [adjusted]; {S T} [selected]')
    assert (graph.exposure, graph.outcome, graph.adjusted) == ({"X"}, {"Y"}, {"A"})
    assert (graph.selected, graph.positions) == ({"S", "T"}, {"X": (-1.5, 2)})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("aid -> civil-war", "in quotes.*column 13"),
        ("dag { aid -> civil-war }", "in quotes"),
        ("state capacity -> growth", 'in quotes \\("state capacity"\\)'),
        ("X -> A, B", "braces"),
        ("X -- Y", "no DAG"),
        ("X @-> Y", "no DAG"),
        ("pdag { X -> Y }", "not a DAG"),
        ("Growth -> Votes -> Aid -> Growth", "Aid -> Growth -> Votes -> Aid"),
        ("X -> X", "X -> X"),
        ("X <-> X", "with itself"),
        ("X -> Y\nY -> ", "ends too soon.*line 2"),
        ("X -> {}", "Name a node"),
        ("X [latnet]", 'Did you mean "latent"'),
        ("X -> Y [latent]", "after one node"),
        ('X [pos="1"]', 'pos="1,2"'),
        ("X = Y", "Write an arrow"),
        ("“civil war” -> Y", "straight quotes"),
        ('"X -> Y"', "whole graph is in quotes"),
        ("g <- dagitty('dag { X -> Y }')", "R code"),
        ("dag { X -> Y }\ndag { A -> B }", "after other text"),
        ("Theory\ndag { X -> Y }", "after other text"),
        (" # nothing\n", "empty"),
        ('"" -> Y', "cannot name a node"),
        (None, "use read"),
    ],
)
def test_bad_text_gets_the_place_and_the_cure(text, message):
    with pytest.raises(DsepError, match=message):
        Graph.parse(text)


@pytest.mark.parametrize("start", ["dag ", "digraph "])
def test_nesting_and_size_have_limits(start):
    assert Graph.parse(start + "{" * 50 + "X" + "}" * 50).nodes == ("X",)
    with pytest.raises(LimitError, match="50 deep"):
        Graph.parse(start + "{" * 5000 + "X" + "}" * 5000)
    left, right = (" ".join(f"{side}{n}" for n in range(1500)) for side in "AB")
    with pytest.raises(LimitError, match="2,000,000 edges"):
        Graph.parse(f"{start}{{ {{{left}}} -> {{{right}}} }}")


def test_a_long_chain_does_not_recurse():
    assert len(Graph.parse(" -> ".join(f"N{n}" for n in range(5000))).edges) == 4999


PIECES = r"""X Y Z -> <- <-> -- { } [ ] ; , = : " ' ` \ # // /* */ ( ) | < > latent pos bb dir both
    "1,2" "nan,1" "" dag graph node edge subgraph id label source target directed 1 -1 variable
    probability"""
OPENINGS = ["", "X ->", "dag {", "digraph {", "network n {}", "graph [ directed 1", "<graphml>"]
soups = st.tuples(
    st.sampled_from(OPENINGS),
    st.lists(st.sampled_from([*PIECES.split(), "\n"]) | st.text(max_size=2), max_size=12).map(
        " ".join
    ),
    st.sampled_from(["", "}", "]", "</graphml>"]),
).map(" ".join)


@settings(max_examples=max(600, settings().max_examples))
@given(soups | st.text())
def test_any_text_gives_a_graph_or_a_message(text):
    graph = None
    with suppress(DsepError):
        graph = Graph.parse(text)
    assert graph is None or Graph.parse(graph.to_dagitty()) == graph
