"""Graphs as ggdag, Mermaid, bnlearn, Tetrad and the old dagitty write them."""

import json

import pytest

from dsep import DsepError, Graph

FORK = Graph.parse("Z -> X -> Y <- Z")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "dagify(Y ~ X + Z, X ~ Z)",
        "library(ggdag)\n# dagify(A ~ B)\ng <- ggdag::dagify(\n  X + Y ~ Z, # both\n  Y ~ `X`,\n"
        "  coords = time_ordered_coords(), labels = names\n) |> ggdag()",
        "flowchart LR\n  Z --> X & Y\n  X --> Y",
        "graph TD;Z-->X-->Y;Z-.->Y;",
        "```mermaid\n---\ntitle: A fork\n---\n%% a note\nflowchart\n  Z -- raises --> X ==> Y\n"
        "  subgraph s [Causes]\n direction LR\n Z -. may lower .-> Y\n end\n  X ~~~ Z\n"
        "  style X fill:#f9f,stroke:#333\n```\n",
        "graph LR\n  1((Z)) --->|raises| 2{{X}}\n  1 & 2 == so ==> 3[/Y/]  %% the outcome",
        "[Z][X|Z][Y|X:Z]",
        '"[Z][X|Z][Y|X:Z]"\n',
        'dag = model2network("[Z][Y|Z:X]\n[X|Z]")',
        "Graph Nodes:\nX;Y;Z\n\nGraph Edges:\n1. X --> Y dd nl\n2. Z --> X\n3. Y <-- Z\n\n"
        "Graph Attributes:\nBIC: -3.5\n",
        "X E @0,1\nY O @2,1\nZ 1 @1,0\n\nZ X @0.5,0.5 Y\nX Y\n",
        "X E\nY O\nZ 1\n\n0 1 0\n0 0 0\n1 1 0",
    ],
)
def test_one_graph_reads_alike_in_every_format(text, newline):
    assert Graph.parse(text.replace("\n", newline)) == FORK


@pytest.mark.parametrize(
    "text",
    [
        "dagify(X ~ U, X ~ ~Y, latent = c('U'))",
        "flowchart LR\n U:::latent --> X <--> Y",
        "flowchart LR\n U[Unmeasured causes] --> X <-.-> Y",
        "Graph Nodes:\n(U),X,Y\nGraph Edges:\n1. U --> X\n2. X <-> Y",
        "U U\nX 1\nY 1\n\nU X\nX Y\nY X",
    ],
)
def test_confounds_and_latent_nodes_are_kept(text):
    assert Graph.parse(text) == Graph.parse("U -> X <-> Y; U [latent]")


def test_marks_labels_and_positions_are_kept():
    graph = Graph.parse(
        """dagify(y ~ x, exposure = "x", outcome = “y”, labels = c(x = "Foreign\\naid", "z" = "No"),
        coords = list(x = c(x = -1, y = 2.5), y = c(x = 0, y = 1)))"""
    )
    assert (graph.exposure, graph.outcome, graph.labels) == ({"x"}, {"y"}, {"x": "Foreign aid"})
    assert graph.positions == {"x": (-1, 0), "y": (2.5, -1)}
    graph = Graph.parse("foreign%20aid E @1,2\nY O\nW A\n\nforeign%20aid Y")
    assert (graph.positions, graph.adjusted) == ({"foreign aid": (1, 2)}, {"W"})
    graph = Graph.parse('graph LR\n civil-war["War (civil)<br>#35;1"] --> B@{ label: "Aid" }')
    assert graph.labels == {"civil-war": "War (civil) #1", "B": "Aid"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dagify(y ~ x - z)", "Write a formula as"),
        ("dagify(y ~ log(x))", "Write a formula as"),
        ("dagify(y ~ x", "does not end"),
        ("dagify(y ~ x)\ndagify(y ~ z)", "2 times"),
        ("dagify(y ~ x, latent = hidden)", "the names themselves"),
        ("dagify(y ~ x, latnt = 'x')", 'Did you mean "latent"'),
        ("dagify(y ~ x, exposure = 'z')", '"z" is not a node'),
        ("flowchart LR\n A --- B", "no DAG.*line 2"),
        ("flowchart LR\n A -- why --- B --> C", "no DAG"),
        ("flowchart LR\n A --- B --> C", "no DAG"),
        ("flowchart LR\n A o--o B", "no DAG"),
        ("flowchart LR\n A --x B", "no DAG"),
        ("flowchart LR\n state capacity --> B", "Write a flowchart's lines"),
        ("flowchart LR\n A --> s\n subgraph s\n B\n end", "whole subgraph s"),
        ("[A][B|C]", '"C" is not a listed node'),
        ("[A][A|B][B]", "A is listed twice"),
        ("[A] B|A]", "Write a model string"),
        ("[A][B|A", "should end here"),
        ("Graph Nodes:\nA;B\nGraph Edges:\n1. A o-> B", "no DAG"),
        ("Graph Nodes:\nA;B\nGraph Edges:\n1. A --- B", "no DAG"),
        ("Graph Nodes:\nA;B\nGraph Edges:\n1. A causes B", "is no edge"),
        ("Graph Nodes:\nA;B", "one of"),
        ("A E\nB O\n\nA C", '"C" is not a listed node'),
        ("A E\nB O\n\n0 1\n0", "does not fit 2 nodes"),
    ],
)
def test_what_cannot_be_read_as_a_dag_is_refused(text, message):
    with pytest.raises(DsepError, match=message):
        Graph.parse(text)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('<mxfile host="x"><diagram/></mxfile>', "draw.io"),
        ('<?xml version="1.0"?>\n<!-- saved -->\n<gexf/>', "GEXF"),
        ('<graphml xmlns:yjs="http://www.yworks.com/xml/yfiles-for-html/2.0/xaml"/>', "yEd Live"),
        ("<svg/>", "SVG"),
        ("// ~->[DNET-1]->~\nbnet Asia {\n}", "Netica"),
        ("BAYES\n2\n2 2\n", "UAI"),
        ('*Vertices 2\n1 "A"', "Pajek"),
        ("\\begin{tikzpicture}\n\\draw[->] (a) -- (b);", "TikZ"),
        ('{"nodes": [], "links": []}', "JSON"),
        ('[["A", "B"]]', "JSON"),
        ("sequenceDiagram\n A->>B: hello", "Mermaid diagram"),
        ("from,to\nA,B\n", "table of edges"),
        ("Source;Target\nA;B\n", "table of edges"),
        (";A;B\nA;0;1\nB;0;0\n", "adjacency matrix"),
        ("y ~ x + z\nx ~ z", "lavaan"),
        ('title = "Aid"\ngraph = "X -> Y"', "a study"),
    ],
)
def test_a_format_that_is_not_read_is_named(text, name):
    with pytest.raises(DsepError, match=f"^Th(is is|ese are) [^.]*{name}"):
        Graph.parse(text)


def test_published_files_give_their_edges(third_party):
    folder = third_party / "formats"
    expected = json.loads((folder / "expected.json").read_text())
    # The answers take this file's matrix for a list of edges between nodes called 0 and 1.
    # dagitty has the same graph in its present format.
    expected["old_dagitty_2.txt"] = Graph.read(third_party / "graphs/polzer2012.dagitty").edges
    for name, edges in expected.items():
        assert set(Graph.read(folder / name).edges) == set(map(tuple, edges)), name


def test_a_node_that_is_called_as_a_command_of_mermaid_keeps_its_arrows():
    assert Graph.parse("flowchart LR\n class --> style\n style --> end") == Graph.parse(
        "class -> style -> end"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "“state capacity” –> Größe\n",
        "digraph {\n“state capacity” -> Größe\n}",
        "dagify(Größe ~ `state capacity`)",
    ],
)
def test_a_graph_as_word_and_notepad_save_it_is_the_same_graph(tmp_path, text, encoding):
    (path := tmp_path / "graph.txt").write_text(text, encoding=encoding, newline="\r\n")
    assert Graph.read(path) == Graph([("state capacity", "Größe")])
