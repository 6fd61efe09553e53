import json
from xml.etree import ElementTree

import networkx as nx
import pygraphviz
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import dsep
from dsep import DsepError, Graph, clue_verdicts, d_connected_to, implied_independencies
from dsep.graph import MARKS
from dsep.strategies import dags, graphs

AWKWARD = [
    "dag",
    "graph",
    "node",
    "bb",
    "a b",
    'a"b',
    "a\\",
    "%1",
    "<b>&amp;",
    "A <-> B",
    "1e5",
    "-1",
    "7",
    "end",
    "Aid",
    "aid",
    "Unobserved",
    "dagify(",
    "[A]",
]
names = st.sampled_from(AWKWARD) | st.text(
    st.characters(codec="utf-8", exclude_characters="\n\r"), min_size=1, max_size=4
).filter(str.strip)


@st.composite
def annotated(draw):
    graph = draw(graphs(min_nodes=2, max_nodes=5, names=names))
    nodes, numbers = st.sampled_from(graph.nodes), st.floats(allow_nan=False, allow_infinity=False)
    return Graph(
        graph.edges,
        nodes=graph.nodes,
        confounds=graph.confounds,
        positions=draw(st.dictionaries(nodes, st.tuples(numbers, numbers))),
        labels=draw(st.dictionaries(nodes, names)),
        **{mark: draw(st.sets(nodes, max_size=2)) for mark in MARKS},
    )


def marks(graph):
    return {mark: getattr(graph, mark) for mark in MARKS}


@given(annotated())
def test_reading_what_was_written_gives_the_graph_with_its_marks_and_positions(graph):
    copies = [Graph.parse(graph.to_dagitty()), Graph.parse(graph.to_dot())]
    for copy in [*copies, Graph.from_networkx(graph.to_networkx())]:
        assert (copy, marks(copy), copy.positions) == (graph, marks(graph), graph.positions)
        assert copy.labels == graph.labels
    for copy in map(Graph.parse, (graph.to_statements(), graph.to_mermaid())):
        assert (copy, marks(copy)) == (graph, marks(graph))


@given(graphs())
def test_graphviz_reads_our_dot_and_we_read_its_layout(graph):
    drawn = pygraphviz.AGraph(string=graph.to_dot())
    drawn.layout("dot")
    copy = Graph.parse(drawn.string())
    assert (copy, set(copy.positions)) == (graph, set(graph.nodes))


@given(graphs())
def test_gml_and_graphml_saved_by_networkx_read_back(graph):
    for generate in (nx.generate_gml, nx.generate_graphml):
        assert Graph.parse("\n".join(generate(graph.to_networkx()))) == graph


@given(dags(max_nodes=4))
def test_pgmpy_networks_and_their_bif_read_back(graph):
    pytest.importorskip("pgmpy")
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.readwrite import BIFWriter

    model = DiscreteBayesianNetwork(graph.edges)
    model.add_nodes_from(graph.nodes)
    model.get_random_cpds(n_states=2, inplace=True, seed=0)
    assert Graph.from_pgmpy(model) == Graph.parse(str(BIFWriter(model)).strip()) == graph


def test_pgmpy_roles_and_bidirected_edges_are_kept_and_undirected_ones_refused():
    pytest.importorskip("pgmpy")
    from pgmpy.base import ADMG, DAG, PDAG

    roles = {"latents": {"U"}, "exposures": {"X"}, "outcomes": {"Y"}}
    graph = Graph.from_pgmpy(DAG([("U", "X"), ("X", "Y")], **roles))
    assert (graph.latent, graph.exposure, graph.outcome) == ({"U"}, {"X"}, {"Y"})
    mixed = ADMG(directed_ebunch=[("X", "Y")], bidirected_ebunch=[("X", "Y")])
    assert Graph.from_pgmpy(mixed) == Graph.parse("X -> Y; X <-> Y")
    with pytest.raises(DsepError, match="no DAG"):
        Graph.from_pgmpy(PDAG(undirected_ebunch=[("X", "Y")]))


def test_dot_defaults_subgraphs_ports_and_directions_mean_what_graphviz_draws():
    graph = Graph.parse(
        """// a drawing
        strict Digraph "my theory" {
          graph [rankdir=LR]; node [shape=box]; ranksep=-.5
          subgraph cluster_hidden { node [observed="no"]; edge [dir=both]; U -> V }
          A:e -> {B; C} -> D:top:n [label=<<b>x</b>>] [color="#ff0000"];  /* a diamond */
          D -> E [dir=back]; F, G -> "H \\"I\\""; A [pos="1,2!"]
        }"""
    )
    expected = "U <-> V; {U V} [latent]; A -> {B C} -> D <- E; {F G} -> 'H \"I\"'"
    assert (graph, graph.positions) == (Graph.parse(expected), {"A": (1, -2)})


BIF = """network n { property "a }"; }
variable A { type discrete [2] { a, b }; } // the cause
variable B {}
"""
GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{}</graphml>'


@pytest.mark.parametrize(
    "text",
    [
        BIF + "probability (A) { table 0.5, 0.5; } probability (B | A) { (a) 1, 0; (b) 0, 1; }",
        BIF + 'probability ("A") {}\nprobability ("B" "A") {}',
        'Creator "x" graph [ directed 1 node [ id "A" ] node [ id 1 label "B" ] '
        'edge [ source "A" target 1 ] ]',
        GRAPHML.format(
            '<key id="k" for="node" attr.name="name" attr.type="string"/>'
            '<graph edgedefault="directed"><node id="n0"><data key="k">A</data></node>'
            '<node id="B"/><edge source="n0" target="B"/></graph>'
        ),
    ],
)
def test_a_file_is_known_by_its_text_whatever_its_name(tmp_path, text):
    (path := tmp_path / "saved.txt").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert Graph.read(path) == Graph([("A", "B")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("graph { A -- B }", "no DAG"),
        ("graph { A }", "undirected"),
        ("digraph { A -> B [dir=none] }", "no DAG"),
        ("digraph { A -> B [arrowhead=none] }", "no DAG"),
        ("digraph { A -> B [style=invis] }", "invisible"),
        ("digraph { A -> B [dir=both, arrowtail=odot, arrowhead=odot] }", '"odot".*no DAG'),
        ("digraph { A -> B [dir=both, arrowtail=odot] }", '"odot".*no DAG'),
        ("digraph { A -> B [arrowhead=odot] }", '"odot".*no DAG'),
        ("digraph { A -> B [dir=both, arrowtail=tee] }", '"tee".*no DAG'),
        ("digraph { A -> B [color=transparent] }", "invisible"),
        ("digraph { A [style=invis]; A -> B }", "A is invisible"),
        ("digraph { A -> B [lhead=cluster_b] }", "whole cluster"),
        ("digraph { A -> subgraph s {} }", "empty subgraph"),
        ("digraph { U [latent=perhaps] }", "latent=perhaps is neither"),
        ("digraph { 0 [label=Aid]; 1 [label=Aid] }", "own name"),
        ("graph [ directed 1 node [ id 0 isGroup 1 ] ]", "groups of nodes"),
        ("digraph { A <-> B }", "dir=both"),
        ("digraph { covid-19 -> B }", "in quotes"),
        ("digraph { A -> B }\ndigraph { C }", "one digraph.*line 2"),
        ('digraph { A [pos="here"] }', "position of A"),
        ("digraph {}", "empty"),
        ("graph [ node [ id 0 ] ]", "undirected"),
        ('graph [ directed 1 node [ id 0 label "A" ] node [ id 1 label "A" ] ]', "own name"),
        ("graph [ directed 1 edge [ source 0 target 1 ] ]", "not valid GML"),
        ("<graphml><graph>", "not valid GraphML"),
        (GRAPHML.format('<graph edgedefault="directed"/>' * 2), "several graphs"),
        (BIF + "probability (A) {}", "B has 1 declaration and 0 tables"),
        (BIF + "probability (A) {} probability (B | C) {}", '"C" is not a declared variable'),
        (BIF + "potential (A) {}", "not valid BIF.*line 4"),
    ],
)
def test_nothing_is_skipped_in_silence(tmp_path, text, message):
    (path := tmp_path / "theory").write_text(text)
    with pytest.raises(DsepError, match=f"theory[:,] .*{message}"):
        Graph.read(path)


def test_gml_keeps_names_in_any_script_and_drawn_positions():
    graph = Graph.parse('graph [ directed 1 node [ id 0 label "Größe" graphics [ x 1.5 y 2 ] ] ]')
    assert graph.positions == {"Größe": (1.5, 2)}


def test_networkx_nodes_become_text_unless_two_would_merge():
    assert Graph.from_networkx(nx.DiGraph([(1, 2)])) == Graph([("1", "2")])
    with pytest.raises(DsepError, match="own name"):
        Graph.from_networkx(nx.DiGraph([(1, "1")]))
    with pytest.raises(DsepError, match="Pass a DiGraph"):
        Graph.from_networkx([("A", "B")])


def test_the_ending_chooses_what_is_written_and_an_unknown_one_writes_nothing(tmp_path):
    graph = Graph.parse("X -> Größe; X <-> Y")
    for name, start in {
        "g.txt": "X -> ",
        "g.DAGITTY": "dag {",
        "g.gv": "digraph {",
        "g.mmd": "flowchart",
    }.items():
        graph.write(tmp_path / name)
        assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)
        assert Graph.read(tmp_path / name) == graph
    with pytest.raises(DsepError, match="dagitty"):
        graph.write(tmp_path / "g.toml")
    with pytest.raises(DsepError, match="Cannot read"):
        Graph.read(tmp_path / "g.toml")


def test_a_notebook_draws_names_as_text_and_leaves_a_large_graph_undrawn():
    picture = ElementTree.fromstring(Graph(nodes=AWKWARD)._repr_svg_())
    assert {item.text for item in picture.iterfind(".//{*}text")} == set(AWKWARD)
    assert Graph(nodes=map(str, range(400)))._repr_svg_() is None


def test_published_graphs_read_and_give_the_published_answers(third_party):
    folder = third_party / "graphs"
    answers = json.loads((folder / "expected.json").read_text())
    files = {path.name for path in folder.iterdir()} - {"expected.json", "SOURCES.tsv"}
    for name in files | set(answers):
        graph = Graph.read(folder / name)
        assert Graph.parse(graph.to_dagitty()).positions == graph.positions
        if not (expected := answers.get(name)):
            assert graph.edges
            continue
        parts = {part: expected[part] for part in ("nodes", "confounds", "latent")}
        assert graph == Graph(expected["edges"], **parts), name
        for case in expected["sweeps"]:
            reached = d_connected_to(graph, case["query"], given=case["given"])
            assert reached == set(case["connected"]), name
        ours = {(i.a, i.b, i.given) for i in implied_independencies(graph)}
        theirs = {(*sorted((a, b)), tuple(sorted(cut))) for a, b, cut in expected["independencies"]}
        assert ours == theirs, (name, len(ours), len(theirs))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("digraph { subgraph s {A B} X -> subgraph s {} }", "X -> {A B}"),
        ("strict digraph { A -> B; A -> B [dir=both] }", "A <-> B"),
        ("digraph { A -> B; A -> B [dir=both] }", "A -> B; A <-> B"),
        ("digraph { A -> B [dir=both, arrowhead=none] }", "B -> A"),
        ("digraph { A -> B [arrowhead=tee] }", "A -> B"),
        (
            'digraph { 0 [label=Aid]; "1" [label="Civil\\nwar"]; 0 -> 1 -> 2 }',
            'Aid -> "Civil war" -> 2',
        ),
        ("digraph { 0 [name=Aid]; 1 [label=<<b>R&amp;D</b>>]; 0 -> 1 }", 'Aid -> "R&D"'),
        ('digraph { U [label="Unobserved Confounders"]; U -> X }', "U [latent]; U -> X"),
        ('digraph { U [label="Unobserved Confounders", observed=yes] }', "U"),
        ('digraph { T [label="Latent TB"]; U [Hidden=True] }', "T; U [latent]"),
    ],
)
def test_dot_means_what_is_drawn(text, expected):
    assert Graph.parse(text) == Graph.parse(expected)


def blocks(inner):
    group = st.tuples(st.sampled_from(["", "subgraph s ", "subgraph t "]), inner)
    group = group.map(lambda parts: f"{parts[0]}{{ {parts[1]} }}")
    styles = st.sampled_from(["node [latent=true]", "node [latent=false]", "A", "B", "C"])
    arrow = st.tuples(st.sampled_from("XYZ"), group).map(" -> ".join)
    return st.lists(styles | group | arrow, max_size=4).map("; ".join)


@given(st.recursive(st.sampled_from("ABC"), blocks, max_leaves=8))
def test_subgraphs_and_their_defaults_are_read_as_graphviz_reads_them(body):
    text = f"digraph {{ node [latent=false]; K; {body} }}"
    theirs = pygraphviz.AGraph(string=text)
    try:
        ours = Graph.parse(text)
    except DsepError as error:
        assume("cycle" not in str(error) and "empty subgraph" not in str(error))
        raise
    assert set(ours.edges) == set(map(tuple, theirs.edges()))
    assert ours.latent == {node for node in theirs if node.attr["latent"] == "true"}


def test_labels_are_kept_and_only_annotate():
    graph = Graph.parse('digraph { node [label="\\N"]; A [label="Foreign\\naid"]; A -> B }')
    assert (graph, graph.labels) == (Graph([("A", "B")]), {"A": "Foreign aid"})
    assert graph.with_thetas().labels == graph.labels
    assert Graph.parse("\n".join(nx.generate_graphml(graph.to_networkx()))).labels == graph.labels
    assert str(clue_verdicts(graph, "B")).startswith("Foreign aid (A) can be informative")


YED = """<?xml version="1.0"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
<key for="node" id="n" yfiles.type="nodegraphics"/>
<key for="edge" id="e" yfiles.type="edgegraphics"/>
<graph edgedefault="directed"><node id="A"/>
<node id="n1"><data key="n"><y:ShapeNode><y:NodeLabel>Civil
war</y:NodeLabel></y:ShapeNode></data></node>
<edge id="e0" source="A" target="n1"><data key="e"><y:PolyLineEdge>
<y:Arrows source="{}" target="{}"/></y:PolyLineEdge></data></edge></graph></graphml>"""
YED_GML = """Creator "yFiles" graph [ directed 1 node [ id "A" ] node [ id 1 label "Civil war" ]
edge [ source "A" target 1 graphics [ sourceArrow "{}" targetArrow "{}" ] ] ]"""


@pytest.mark.parametrize("file", [YED, YED_GML], ids=["GraphML", "GML"])
def test_the_arrowheads_that_yed_draws_decide(file):
    drawn = {("none", "standard"): "->", ("delta", "none"): "<-", ("standard", "standard"): "<->"}
    for ends, arrow in drawn.items():
        assert Graph.parse(file.format(*ends)) == Graph.parse(f'A {arrow} "Civil war"')
    for ends in (("none", "none"), ("transparent_circle", "standard")):
        with pytest.raises(DsepError, match="no DAG"):
            Graph.parse(file.format(*ends))


def test_a_position_is_written_in_full():
    graph = Graph(nodes="A", positions={"A": (0.00001, 1e17)})
    assert 'pos="0.00001,100000000000000000"' in graph.to_dagitty()


def test_numbers_stand_for_the_nodes_that_they_became():
    graph = Graph.from_networkx(nx.DiGraph([(0, 1), (1, 2)]))
    assert dsep.d_separated(graph, 0, 2, given=1)
    assert dsep.d_connected_to(graph, [0], given={2}) == {"1"}
    assert (graph.parents(1), graph.children(1), 1 in graph) == (("0",), ("2",), True)
    assert dsep.smallest_separator(graph, 0, 2) == {"1"}
    assert clue_verdicts(graph, 2, clues=1, cause=0, outcome=2).roles == {"1": ("mediator",)}
    assert dsep.informativeness_table(graph, 0, over={1}).when(2) == "if 1 is unseen"


@pytest.mark.parametrize(
    "ask",
    [
        lambda graph: dsep.d_separated(graph, "X", "Y", given="M"),
        lambda graph: dsep.d_connected_to(graph, "X"),
        lambda graph: dsep.connected_clues(graph, "X"),
        lambda graph: dsep.clue_verdicts(graph, "Y").verdicts,
        lambda graph: dsep.clue_roles(graph, cause="X", outcome="Y"),
        lambda graph: dsep.Reasons(graph, "Y").sentence("X"),
        lambda graph: dsep.informativeness_table(graph, "Y", over="M").masks,
        lambda graph: list(dsep.implied_independencies(graph)),
        lambda graph: list(dsep.markov_basis(graph)),
        lambda graph: list(dsep.minimal_separators(graph, "X", "Y")),
        lambda graph: dsep.smallest_separator(graph, "X", "Y"),
    ],
)
def test_text_serves_wherever_a_graph_is_wanted(ask):
    assert ask("X -> M -> Y") == ask(Graph([("X", "M"), ("M", "Y")]))
    with pytest.raises(DsepError, match="A list is no graph"):
        ask([("X", "Y")])


@pytest.mark.parametrize(
    "old",
    ["my notes", "X -> Y  # why", "X -> Z\n", "X -> Y; X [latent]\n", "dag {\nX\nY\nX -> Y\n}\n"],
)
def test_a_file_that_would_lose_something_is_replaced_only_on_demand(tmp_path, cli, old):
    (path := tmp_path / "g.txt").write_text(old)
    with pytest.raises(DsepError, match="overwrite=True"):
        Graph.parse("X -> Y").write(path)
    assert "--force" in cli("convert", "--graph", "X -> Y", "-o", path).err
    assert path.read_text() == old
    cli("convert", "--graph", "A -> B", "-o", path, "--force")
    assert path.read_text() == "A -> B\n"
    Graph.parse("X -> Y").write(path, overwrite=True)
    assert path.read_text() == "X -> Y\n"


def test_our_own_file_is_replaced_by_more_unless_it_is_read_only(tmp_path):
    for text in ("X -> Y", "X -> Y", "X -> Y -> K"):
        Graph.parse(text).write(path := tmp_path / "g.dot")
        assert Graph.read(path) == Graph.parse(text)
    path.chmod(0o444)
    with pytest.raises(DsepError, match="read-only"):
        Graph.parse(text).write(path)
