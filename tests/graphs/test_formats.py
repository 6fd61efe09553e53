import json
from xml.etree import ElementTree

import networkx as nx
import pygraphviz
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsep import DsepError, Graph, d_connected_to, implied_independencies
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
        **{mark: draw(st.sets(nodes, max_size=2)) for mark in MARKS},
    )


def marks(graph):
    return {mark: getattr(graph, mark) for mark in MARKS}


@given(annotated())
def test_reading_what_was_written_gives_the_graph_with_its_marks_and_positions(graph):
    copies = [Graph.parse(graph.to_dagitty()), Graph.parse(graph.to_dot())]
    for copy in [*copies, Graph.from_networkx(graph.to_networkx())]:
        assert (copy, marks(copy), copy.positions) == (graph, marks(graph), graph.positions)
    copy = Graph.parse(graph.to_statements())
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
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.readwrite import BIFWriter

    model = DiscreteBayesianNetwork(graph.edges)
    model.add_nodes_from(graph.nodes)
    model.get_random_cpds(n_states=2, inplace=True, seed=0)
    assert Graph.from_pgmpy(model) == Graph.parse(str(BIFWriter(model)).strip()) == graph


def test_pgmpy_roles_and_bidirected_edges_are_kept_and_undirected_ones_refused():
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
        (BIF + "probability (A) {}", 'B needs one "variable" and one "probability"'),
        (BIF + "probability (A) {} probability (B | C) {}", '"C" is not a declared variable'),
        (BIF + "potential (A) {}", "not valid BIF.*line 4"),
    ],
)
def test_nothing_is_skipped_in_silence(tmp_path, text, message):
    (path := tmp_path / "theory").write_text(text)
    with pytest.raises(DsepError, match=f"theory: .*{message}"):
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
    for name, start in {"g.txt": "X -> ", "g.DAGITTY": "dag {", "g.gv": "digraph {"}.items():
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
