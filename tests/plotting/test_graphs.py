from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.colors import same_color, to_hex
from matplotlib.figure import Figure
from matplotlib.path import Path

from dsep import DsepError, Graph, LimitError, OpenPath
from dsep.plotting import draw_graph, marks, style
from dsep.plotting.annotations import MAX_NODES
from dsep.plotting.shapes import crossings
from tests.plotting.geometry import (
    arrows_drawn,
    assert_legible,
    faults,
    layer_of,
    node_names,
    shapes,
)

DEMOCRACY = Graph.parse("I -> M -> D <- P; I -> D")
STEMS = ["K", "Aid ", "Mass mobilization in the capital ", "StateCapacityIndex", "WWWWWWWWWWWWWW"]


@st.composite
def graphs(draw):
    """Names short and long, with confounds, with or without positions and θ nodes."""
    stems = draw(st.lists(st.sampled_from(STEMS), min_size=2, max_size=12))
    names = [f"{stem}{number}" for number, stem in enumerate(stems)]
    pairs = st.sampled_from(list(combinations(names, 2)))
    cell = st.tuples(st.integers(0, 5), st.integers(0, 5))
    cells = st.lists(cell, min_size=len(names), max_size=len(names), unique=True)
    graph = Graph(
        draw(st.lists(pairs, min_size=len(names) // 2, max_size=24)),
        nodes=names,
        confounds=draw(st.lists(pairs, max_size=3)),
        positions=dict(zip(names, draw(cells), strict=True)) if draw(st.booleans()) else None,
    )
    return graph.with_thetas() if draw(st.integers(0, 3)) == 3 else graph


def texts(ax):
    return [text.get_text() for text in ax.texts]


def centres(ax):
    boxes = [node.get_extents() for node in shapes(ax, "nodes")]
    return dict(zip(node_names(ax), [(box.min + box.max) / 2 for box in boxes], strict=True))


def fills(ax):
    colours = map(to_hex, layer_of(ax, "nodes").get_facecolor())
    return dict(zip(node_names(ax), colours, strict=True))


@given(graphs(), st.sampled_from(["auto", "right", "down"]))
def test_any_graph_is_legible(graph, layout):
    signs = {edge: "+" for edge in graph.edges if edge[0] not in graph.latent}
    ax = draw_graph(graph, signs=signs, layout=layout)
    assert_legible(ax)
    assert len(shapes(ax, "nodes")) == len(graph.nodes)
    assert len(shapes(ax, "signs")) == len(signs)
    assert len(shapes(ax, "arrowheads")) == len(graph.edges) + 2 * len(graph.confounds)


@settings(max_examples=25)
@given(graphs())
def test_the_edges_drawn_are_the_edges_of_the_graph(graph):
    short = {node: f"n{number}" for number, node in enumerate(graph.nodes)}
    expected = [(short[a], short[b]) for a, b in graph.edges + graph.confounds]
    assert sorted(arrows_drawn(draw_graph(graph, labels=short))) == sorted(expected)


@pytest.mark.parametrize("name", ["shrier2008", "sebastiani2005"])
@pytest.mark.parametrize("layout", ["auto", "right", "down"])
@pytest.mark.parametrize("thetas", [False, True])
def test_published_graphs_are_legible(third_party, name, layout, thetas):
    graph = Graph.read(third_party / "graphs" / f"{name}.dagitty")
    assert_legible(draw_graph(graph.with_thetas() if thetas else graph, layout=layout))


def test_the_geometry_check_finds_each_kind_of_fault():
    ax = draw_graph(Graph.parse("A -> B -> C"))
    ax.texts[0].set_text("A label that is far too long")
    edges = layer_of(ax, "edges").get_paths()
    edges[0] = Path([text.get_position() for text in ax.texts])
    found = " ".join(faults(ax))
    for fault in ("overlaps", "is clipped", "leaves its node", "an edge passes through"):
        assert fault in found


@pytest.mark.parametrize("size", [(2, 1.5), (3, 9), (14, 10)])
def test_a_graph_is_legible_on_the_users_axes_of_any_size(size):
    ax = Figure(size, dpi=200).subplots(1, 2)[1]
    assert draw_graph(DEMOCRACY, ax=ax, labels={"M": "Mass mobilization"}) is ax
    assert_legible(ax)
    ax.figure.set_size_inches(3, 3)
    assert_legible(ax)


def test_saved_positions_keep_their_arrangement_with_y_downwards():
    places = {"A": (0, 0), "B": (2, 0), "C": (1, 1)}
    at = centres(draw_graph(Graph([("C", "A"), ("B", "A")], positions=places)))
    assert at["A"][0] < at["C"][0] < at["B"][0]
    assert at["C"][1] < at["A"][1] == pytest.approx(at["B"][1])


def test_an_edge_goes_around_a_node_that_is_in_its_way():
    places = {name: (place, 0) for place, name in enumerate("ABCD")}
    assert_legible(draw_graph(Graph(combinations("ABCD", 2), positions=places)))


@pytest.mark.parametrize(
    "places", [{"A": (0, 0)}, {"A": (1, 1), "B": (1, 1)}, {"A": (0, 0), "B": (np.nan, 1)}]
)
def test_positions_that_are_missing_or_coincide_give_way_to_layers(places):
    at = centres(draw_graph(Graph([("A", "B")], positions=places)))
    assert at["A"][0] < at["B"][0]


def test_layers_run_down_when_they_would_not_fit_across():
    chain = Graph((f"Long name {n}", f"Long name {n + 1}") for n in range(8))
    width, height = draw_graph(chain).figure.get_size_inches()
    assert width < height


def test_latent_nodes_and_confounds_are_dashed_and_in_the_key():
    ax = draw_graph(Graph.parse("U -> X -> Y; X <-> Y").replace(latent="U"))
    dashed = [dashes is not None for _, dashes in layer_of(ax, "nodes").get_linestyle()]
    assert dict(zip(node_names(ax), dashed, strict=True)) == {"U": True, "X": False, "Y": False}
    assert sum(dashes is not None for _, dashes in layer_of(ax, "edges").get_linestyle()) == 1
    assert {"latent", "confounded"} <= set(texts(ax))


def test_a_theta_node_stands_over_its_child():
    at = centres(draw_graph(Graph.parse("X -> Y").with_thetas()))
    assert at["θ Y"][0] == pytest.approx(at["Y"][0])
    assert at["θ Y"][1] > at["Y"][1]


def test_a_sign_lies_on_its_own_arrow():
    ax = draw_graph(DEMOCRACY, signs={("I", "D"): "-", ("P", "D"): "?"}, legend=False)
    (sign,) = shapes(ax, "signs")
    edges = zip(arrows_drawn(ax), shapes(ax, "edges"), strict=True)
    assert [pair for pair, edge in edges if sign.intersects_path(edge, False)] == [("I", "D")]
    assert "−" in texts(ax)


def test_more_learning_is_darker_and_is_printed():
    ax = draw_graph(DEMOCRACY, learning={"M": 0.0256, "P": 0.0365, "I": 0.0})
    fill = fills(ax)
    assert style.lightness(fill["P 3.65%"]) < style.lightness(fill["M 2.56%"])
    assert fill["I"] == marks.VERDICTS["uninformative"].fill
    assert_legible(ax)


def test_the_key_names_only_the_marks_in_use():
    key = texts(draw_graph(DEMOCRACY, verdicts={"I": "observed", "P": "separated"}))[4:]
    assert key == ["observed", "separated: cannot be informative"]


def test_every_two_kinds_of_node_differ_in_grey():
    for a, b in combinations([marks.PLAIN, marks.LATENT, marks.QUERY, *marks.VERDICTS.values()], 2):
        assert (
            abs(style.lightness(a.fill) - style.lightness(b.fill)) > 0.15
            or abs(style.lightness(a.colour) - style.lightness(b.colour)) > 0.3
            or max(a.width, b.width) >= 2 * min(a.width, b.width)
            or a.dashed != b.dashed
        )


def test_the_series_colours_differ_in_grey():
    assert np.diff(sorted(map(style.lightness, style.SERIES))).min() > 0.12


@pytest.mark.parametrize(
    ("path", "dashed"),
    [(["Y", "M", "X"], 0), (OpenPath(("Y", "M", "X"), ("<->", "<-")), 1)],
)
def test_a_path_is_highlighted_along_its_own_edges(path, dashed):
    ax = draw_graph(Graph.parse("X -> M -> Y; X -> Y; M <-> Y"), path=path)
    edges = layer_of(ax, "edges")
    styles = zip(edges.get_edgecolor(), edges.get_linestyle(), strict=True)
    lit = [
        dashes is not None for colour, (_, dashes) in styles if same_color(colour, style.VERMILION)
    ]
    assert (len(lit), sum(lit)) == (2, dashed)
    assert set(arrows_drawn(ax)[-2:]) == {("X", "M"), ("M", "Y")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": {"m": "x"}}, 'labels: "m" is not a node. Did you mean "M"'),
        ({"labels": {"M": "x" * 301}}, "over 300 characters"),
        ({"verdicts": {"M": "useful"}}, 'verdicts, M: "useful" is not a verdict'),
        ({"learning": {"M": 36}}, "learning, M: 36 is not a share"),
        ({"learning": {"M": np.nan}}, "is not a share"),
        ({"signs": {("D", "M"): "+"}}, "is not an arrow"),
        ({"signs": {("M", "D"): "up"}}, 'signs, M -> D: "up" is not a sign'),
        ({"path": ["I", "P"]}, "no edge joins I and P"),
        ({"path": "I -> M"}, "give a list of nodes"),
        ({"query": "Z"}, '"Z" is not a node'),
        ({"layout": "left"}, '"left" is not a layout'),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(DsepError, match=message):
        draw_graph(DEMOCRACY, **options)


def test_an_empty_graph_and_a_huge_one_are_refused():
    with pytest.raises(DsepError, match="nothing to draw"):
        draw_graph(Graph())
    with pytest.raises(LimitError, match=f"at most {MAX_NODES} nodes"):
        draw_graph(Graph(nodes=map(str, range(MAX_NODES + 1))))


@given(st.integers(0, 10**6))
def test_crossings_agree_with_a_test_of_each_pair_of_segments(seed):
    curve, starts, ends = np.random.default_rng(seed).random((3, 6, 2))
    plain = sum(
        Path(curve[k : k + 2]).intersects_path(Path([start, end]), filled=False)
        for k in range(5)
        for start, end in zip(starts, ends, strict=True)
    )
    assert crossings(curve, starts, ends) == plain
