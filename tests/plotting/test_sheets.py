import json
import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import same_color
from matplotlib.figure import Figure

from dsep import DsepError, Graph, LimitError, clue_family, graph_family
from dsep.plotting import draw_sheet, plot, save
from tests.plotting.geometry import arrows_drawn, assert_legible, layer_of, node_names, shapes

BOOK = Path(__file__).parents[1] / "reference" / "figure_7_4.json"


@pytest.fixture(scope="module")
def figure_7_4():
    (page,) = plot(clue_family(clues=1))
    return page


def titles(ax):
    """Each panel's number, and the first line of its title."""
    texts = [text.get_text() for text in ax.texts]
    numbers = (at for at, text in enumerate(texts) if re.fullmatch(r"\(\d+\)", text))
    return {int(texts[at][1:-1]): texts[at + 1] for at in numbers}


def prose(ax):
    return " ".join(text.get_text() for text in ax.texts)


def test_the_34_panels_have_the_books_titles_and_arrows_in_its_order(figure_7_4):
    book = json.loads(BOOK.read_text())
    assert list(titles(figure_7_4).items()) == [
        (panel["panel"], ", ".join("".join(given) or "0" for given in panel["informative_given"]))
        for panel in book
    ]
    drawn = iter(arrows_drawn(figure_7_4))
    for panel in book:
        assert {next(drawn) for _ in panel["edges"]} == set(map(tuple, panel["edges"]))
    assert next(drawn, None) is None


def test_the_34_panels_are_six_across_with_k_and_q_above_x_and_y(figure_7_4):
    corners = np.array([node.vertices.min(axis=0) for node in shapes(figure_7_4, "nodes")]).round()
    names = np.array(node_names(figure_7_4))
    k, q, x, y = (corners[names == name] for name in "KQXY")  # (panels, 2)
    for left, right in ((k, q), (x, y)):
        assert (left[:, 0] < right[:, 0]).all()
        assert (left[:, 1] == right[:, 1]).all()
    assert (k[:, 0] == x[:, 0]).all()
    assert (k[:, 1] > x[:, 1]).all()
    assert np.unique(k[:, 0], return_inverse=True)[1].tolist() == [n % 6 for n in range(34)]
    assert np.unique(-k[:, 1], return_inverse=True)[1].tolist() == [n // 6 for n in range(34)]


def test_the_34_panels_are_legible_and_fit_a_page(figure_7_4):
    assert_legible(figure_7_4)
    assert (figure_7_4.figure.get_size_inches() <= (7.01, 9)).all()


def test_where_two_arrows_cross_one_has_a_gap():
    (page,) = draw_sheet([Graph.parse("K -> Y; Q -> X")], around=["X", "Y", "Q", "K"])
    edges = layer_of(page, "edges")
    _, under, gap, _ = edges.get_paths()
    assert same_color(edges.get_edgecolor()[2], "white")
    assert gap.intersects_path(under, filled=False)


def test_a_filtered_family_keeps_its_numbers_and_names_the_filter():
    (page,) = plot(clue_family().where(role="mediator", uninformative_given=()))
    assert titles(page) == {20: "Y, XY", 21: "Y, XY"}
    assert "K has the role mediator and cannot be informative with nothing observed" in prose(page)
    assert_legible(page)


@pytest.mark.parametrize(
    "family",
    [
        clue_family(clues=2),
        clue_family(clues=2, labelled=False),
        graph_family(["Aid", "Economic growth per head", "$ <b>"]),
        graph_family(list("ABCDEF"), required="A -> B -> C -> D -> E -> F; A -> F; B -> F"),
    ],
    ids=["two clues", "relabelled", "long names", "six nodes"],
)
def test_any_family_is_paged_to_its_last_graph(family):
    sheet = plot(family)
    first, last = sheet[0], sheet[-1]
    assert list(titles(first)) == list(range(1, sheet.per_page + 1))
    assert max(titles(last)) == len(family)
    assert f"Page {len(sheet)} of {len(sheet)}" in prose(last)
    assert len(shapes(first, "edges")) == sum(len(g.edges) for g in family[: sheet.per_page])
    assert_legible(first)


def test_a_sheet_is_saved_with_every_page(tmp_path):
    steps = []
    sheet = draw_sheet([Graph.parse("A -> B")] * 80)
    (file,) = save(sheet, tmp_path / "sheet.pdf", progress=lambda *step: steps.append(step))
    assert b"/Count 3" in file.read_bytes()
    assert steps == [(1, 3), (2, 3), (3, 3)]


def test_long_titles_and_confounds_stay_in_their_panels():
    graphs = [Graph.parse("A -> B; A <-> B; C <-> D; A <-> C; B <-> D")] * 8
    assert_legible(draw_sheet(graphs, ["A title that runs on for several lines"] * 8)[0])


def test_a_family_of_one_page_goes_on_the_users_axes():
    ax = Figure().subplots()
    assert plot(clue_family().where(role="mediator"), ax=ax) is ax
    with pytest.raises(DsepError, match="an Axes holds one"):
        plot(clue_family(clues=2), ax=ax)


def test_too_many_pages_or_nodes_are_refused():
    with pytest.raises(LimitError, match="at most 100 pages"):
        plot(clue_family(clues=4))
    with pytest.raises(LimitError, match="1 to 10 nodes"):
        draw_sheet([Graph(nodes=list("ABCDEFGHIJK"))])


def test_bad_sheets_are_refused():
    with pytest.raises(DsepError, match="no graphs to draw"):
        plot(clue_family().where(informative_given="Y", uninformative_given="Y"))
    with pytest.raises(DsepError, match="1 graph and 2 titles"):
        draw_sheet([Graph.parse("A -> B")], ["a", "b"])
    with pytest.raises(DsepError, match='around: "Z" is not a node'):
        draw_sheet([Graph.parse("A -> B")], around=["Z"])
