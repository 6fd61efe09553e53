import pytest
from matplotlib.colors import same_color, to_hex

from dsep import DsepError, Graph, clue_family, clue_verdicts, graph_family, informativeness_table
from dsep.plotting import marks, plot, style
from dsep.plotting.charts import MAX_ROWS
from tests.plotting.geometry import arrows_drawn, assert_legible, layer_of, node_names

CHAIN = Graph.parse("X -> M -> Y -> K").with_thetas()


def bars(ax):
    labels = [label.get_text() for label in ax.get_yticklabels()]
    return dict(zip(labels, [bar.get_width() for bar in ax.patches], strict=True))


@pytest.mark.parametrize("clues", [None, [("X", "M"), "K"]])
def test_verdicts_mark_each_clue_and_the_first_open_path(clues):
    ax = plot(clue_verdicts(CHAIN, "theta_Y", given="Y", clues=clues, labels={"M": "Protest"}))
    nodes = layer_of(ax, "nodes")
    looks = zip(map(to_hex, nodes.get_edgecolor()), map(to_hex, nodes.get_facecolor()), strict=True)
    look = dict(zip(node_names(ax), looks, strict=True))
    verdicts = {"X": "connected", "Protest": "connected", "Y": "observed", "K": "separated"}
    for name, verdict in verdicts.items():
        assert look[name] == (marks.VERDICTS[verdict].colour, marks.VERDICTS[verdict].fill)
    assert look["θ Y"][1] == marks.QUERY.fill
    colours = [c for c in layer_of(ax, "edges").get_edgecolor() if not same_color(c, "white")]
    edges = zip(arrows_drawn(ax), colours, strict=True)
    lit = {edge for edge, colour in edges if same_color(colour, style.VERMILION)}
    assert ("θ Y", "Y") in lit
    assert ("Y", "K") not in lit
    assert_legible(ax)


def test_the_grid_of_a_table_has_a_filled_dot_where_a_clue_can_be_informative():
    graph = Graph.parse("K -> X -> Y <- Q")
    ax = plot(informativeness_table(graph, "Q", over=["X", "Y"], clues="K"))
    row = layer_of(ax, "key").get_facecolor()[8:12]  # under two rows for nothing, X, Y and XY
    assert [same_color(fill, style.shade(1)) for fill in row] == [False, False, True, False]
    assert_legible(ax)


def test_a_wide_table_becomes_each_clues_share_of_the_sets():
    graph = Graph.parse("Q -> A -> B -> C -> D -> E -> F -> K")
    assert bars(plot(informativeness_table(graph, "Q", over=list("ABCDEF")))) == {
        clue: 1 / 2 ** min(place, 6) for place, clue in enumerate("ABCDEFK", 1)
    }


@pytest.mark.parametrize(("by", "column"), [("informativeness", 1), ("role", 0)])
def test_a_census_has_a_bar_for_each_row(by, column):
    census = clue_family().census(by=by)
    expected = {row[census.columns[column]]: row["share"] for row in census.rows()}
    assert bars(plot(census)) == expected


def test_bars_that_are_left_out_are_counted():
    graph = Graph([("Q", f"K{n}") for n in range(100)])
    ax = plot(informativeness_table(graph, "Q", over=[f"K{n}" for n in range(6)]))
    assert len(ax.patches) == MAX_ROWS
    assert "The first 40 of 100 clues are shown." in [text.get_text() for text in ax.figure.texts]


def test_results_with_nothing_to_draw_say_so():
    with pytest.raises(DsepError, match="no counts to draw"):
        plot(graph_family(["A", "B"]).census())
    with pytest.raises(DsepError, match="no clues to draw"):
        plot(informativeness_table(Graph.parse("Q -> Y"), "Q", over=[], given="Y"))
