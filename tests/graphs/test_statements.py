from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsep import DsepError, Graph, LimitError
from dsep.design import Study
from dsep.formats.files import parse_any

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
        ("dag { X -> Y [beta=-0.3] }", Graph([("X", "Y")])),
        ("dag { X -> Y [color=red, beta = -1e-05] [penwidth=2] }", Graph([("X", "Y")])),
        ('dag { graph [bb="0,0,1,1"] node [shape=box] X -> Y }', Graph([("X", "Y")])),
        ("dag { X -> Y, Z -> Y }", Graph([("X", "Y"), ("Z", "Y")])),
        ("K\n{A B} -> Y", Graph([("A", "Y"), ("B", "Y")], nodes="K")),
        ("U [l]", Graph(nodes="U", latent="U")),
        ("U [latent=true]", Graph(nodes="U", latent="U")),
        ('U [observed="no"]; V [observed=yes]', Graph(nodes=["U", "V"], latent="U")),
        ('"Schools" -> "schools"', Graph([("Schools", "schools")])),
        ("X -> x; Y1 -> y1", Graph([("X", "x"), ("Y1", "y1")])),
        ('"Women’s “voice”" -> Y', Graph([("Women’s “voice”", "Y")])),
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
        "X –> M; Y <— M",
        "digraph { “X” -> ‘M’ -> „Y“ [label=“an arrow”] }",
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


@pytest.mark.parametrize("quote", ['""', "''", "``", "“”", "‘’", "„“", "«»", '“"'])
@pytest.mark.parametrize("name", ["state capacity", "Health [at admission]", "civil-war", "a;#{b"])
def test_quoted_names_are_kept(name, quote):
    assert Graph.parse(f"{quote[0]}{name}{quote[1]} -> Y").parents("Y") == (name,)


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
        ("“civil war -> Y", "Close the quotes"),
        ("diagraph { A -> B }", 'Start a graph with "dag {" or "digraph {"'),
        ("diagraph G\n{ A -> B }", 'Start a graph with "dag {" or "digraph {"'),
        ("dag { subgraph s { A -> B } }", "means nothing"),
        ("dag { X, Z -> Y }", "several names in braces"),
        ("dag { X -> Y,\n Z }", "several names in braces"),
        ("dag { U, V [latent] }", "several names in braces"),
        ("X {A B} -> Y", "; between statements"),
        ("X [latnet=true]", 'Did you mean "latent"'),
        ("X [latent=false]", "stands alone"),
        ("dag { X -> Y [dir=both] }", "Only DOT"),
        ("X --> Y", "Write an arrow as ->"),
        ("Aid -> Schools; schools -> Enrolment", "Schools and schools differ only"),
        ("digraph { Aid -> Schools; schools -> Enrolment }", "differ only"),
        ("flowchart LR\n Aid --> Schools\n schools --> Enrolment", "differ only"),
        ("dagify(Schools ~ Aid, Enrolment ~ schools)", "differ only"),
        ("theory.dagitty", "a file's name"),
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
    probability ~ + & --> <--> “ ” c( labels coords potential @1,2"""
OPENINGS = ["", "X ->", "dag {", "digraph {", "network n {}", "graph [ directed 1", "<graphml>"]
OPENINGS += [
    "flowchart LR\n",
    "dagify(",
    "[A]",
    "Graph Nodes:\nX\nGraph Edges:\n",
    "X E\n\n",
    "net {}",
]
soups = st.tuples(
    st.sampled_from(OPENINGS),
    st.lists(st.sampled_from([*PIECES.split(), "\n"]) | st.text(max_size=2), max_size=12).map(
        " ".join
    ),
    st.sampled_from(["", "}", "]", ")", "</graphml>"]),
).map(" ".join)


@settings(max_examples=max(600, settings().max_examples))
@given(soups | st.text())
def test_any_text_gives_a_graph_or_a_message(text):
    graph = None
    with suppress(DsepError):
        graph = Graph.parse(text)
    assert graph is None or Graph.parse(graph.to_dagitty()) == graph


def test_names_that_differ_in_case_are_written_so_that_they_read_back():
    graph = Graph([("Aid", "aid"), ("aid", "AID")])
    for text in (graph.to_statements(), graph.to_dagitty(), graph.to_dot(), graph.to_mermaid()):
        assert Graph.parse(text) == graph


def test_a_stored_text_keeps_the_names_that_it_was_saved_with():
    assert parse_any("Aid -> aid", stored=True) == Graph([("Aid", "aid")])
    assert parse_any("notes.txt", stored=True) == Graph(nodes="notes.txt")


def test_a_study_that_was_saved_with_bare_names_that_differ_in_case_still_opens():
    study = Study.parse('format = 1\ngraph = "Aid -> aid"\nquery = "aid==1"\n')
    assert study.model.graph == Graph([("Aid", "aid")])
    assert Study.parse(study.to_toml()).model.graph == study.model.graph
