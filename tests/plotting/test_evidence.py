"""Evidence, doubtful arrows and rival theories in drawings."""

import numpy as np
import pytest
from hypothesis import given, settings
from matplotlib.colors import to_hex

import dsep
from dsep import DsepError, Graph
from dsep.adjustment import adjustment_sets, check_adjustment
from dsep.design import Model, Study
from dsep.design.studies.families import rank_family
from dsep.design.views.chance_tables import chance_table
from dsep.doubts import doubtful_verdicts
from dsep.plotting import Item, draw_findings, draw_graph, draw_sheet, marks, plot, style
from dsep.wording import number, percent
from tests.plotting.geometry import (
    arrows_drawn,
    assert_legible,
    chart_faults,
    layer_of,
    node_names,
    shapes,
    texts_drawn,
)
from tests.plotting.test_graphs import graphs
from tests.plotting.test_whole_words import assert_on_page

CHAIN = Graph.parse("X -> M -> Y; B -> Y")
ADVOCACY = Study.example("advocacy")
RIVALS = Study.example("rivals").replace(findings={"reserves": 1})


def prose(ax):
    return " ".join(" ".join(text for text, _ in texts_drawn(ax.figure.figure)).split())


def dashed_arrows(ax):
    styles = zip(arrows_drawn(ax), layer_of(ax, "edges").get_linestyle(), strict=True)
    return [edge for edge, (_, dashes) in styles if dashes is not None]


def cards(ax):
    """The text and the fill of each card."""
    places = [(text.get_text(), text.get_position()) for text in ax.texts]
    layer = layer_of(ax, "tags")
    return {
        " ".join(text for text, place in places if path.contains_point(place)): to_hex(fill)
        for path, fill in zip(layer.get_paths(), layer.get_facecolor(), strict=True)
        if fill[3]
    }


def test_a_doubtful_arrow_is_dashed_and_carries_its_sign_and_chance():
    ax = plot(Model(CHAIN, signs="+", maybe={"B -> Y": 0.25}))
    assert dashed_arrows(ax) == [("B", "Y")]
    assert list(cards(ax)) == ["+ 25%"]
    (tag,), edges = shapes(ax, "tags"), zip(arrows_drawn(ax), shapes(ax, "edges"), strict=True)
    assert [pair for pair, edge in edges if tag.intersects_path(edge, False)] == [("B", "Y")]
    assert_legible(ax)


def test_evidence_stands_in_its_node_or_hangs_from_its_arrow_and_adds_no_node():
    evidence = {"M": [Item("Minutes", 0.2), Item("Diary", 0.05)], "B": 3, ("X", "M"): ["Memo"]}
    ax = draw_graph(CHAIN, evidence=evidence)
    assert sorted(node_names(ax)) == ["B 3 items", "M Minutes 20% Diary 5%", "X", "Y"]
    fills = cards(ax)
    assert style.lightness(fills["Minutes 20%"]) < style.lightness(fills["Diary 5%"])
    assert fills["Memo"] == marks.EVIDENCE.fill
    (leader,) = shapes(ax, "background")
    gaps = [
        np.hypot(*(edge.interpolated(200).vertices - leader.vertices[0]).T).min()
        for edge in shapes(ax, "edges")
    ]
    assert arrows_drawn(ax)[np.argmin(gaps)][0] == "X"
    assert_legible(ax)


def test_many_items_in_one_place_are_counted_after_the_best():
    ax = draw_graph(CHAIN, evidence={"M": [Item(f"E{n}", n / 100) for n in range(1, 10)]})
    assert list(cards(ax)) == ["E9 9%", "E8 8%", "E7 7%", "6 more items, up to 6%"]


@settings(max_examples=10)
@given(graphs())
def test_no_tag_covers_a_node_or_a_word(graph):
    maybe, evidence = dict.fromkeys(graph.edges[:4], 0.5), dict.fromkeys(graph.edges[2:6], 2)
    assert_legible(draw_graph(graph, maybe=maybe, evidence=evidence | {graph.nodes[0]: ["Diary"]}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"maybe": {("Y", "B"): 0.5}}, "maybe: .* is not an arrow"),
        ({"maybe": {("B", "Y"): 50}}, "maybe, B -> Y: 50 is not a chance"),
        ({"evidence": {"Z": 1}}, 'evidence: "Z" is not a node'),
        ({"evidence": {("X", "Y"): 1}}, "evidence: .* is not an arrow"),
        ({"evidence": {"X": [Item("Memo", 20)]}}, "Memo: 20 is not a share"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(DsepError, match=message):
        draw_graph(CHAIN, **options)


def test_a_studys_items_are_cards_with_their_learning_or_their_finding():
    study = ADVOCACY.replace(findings={"delivery": 1})
    ax = plot(study)
    assert len(node_names(ax)) == len(study.model.nodes)
    clues, scores = study.case().clues, study.rank().scores
    expected = {
        f"{clues[each.clues[0]].label} {percent(each.learning)}" for each in scores if each.findings
    }
    assert set(cards(ax)) == {*expected, f"{clues['delivery'].label}: 1"}
    assert "(Press) Press clippings" in " ".join(node_names(ax))
    assert_legible(ax)


def test_a_theory_of_change_with_24_items_fits_a_page(third_party):
    ax = plot(Study.read(third_party / "evidence" / "levy.toml"))
    assert len(cards(ax)) == 24
    assert_on_page(ax)
    assert_legible(ax)


def test_each_rival_theory_has_a_panel_with_its_weight():
    theories = {"direct": {"graph": "X -> Y; X -> M"}, "indirect": {"graph": "X -> M -> Y"}}
    models = {name: Model(keys["graph"], signs="+") for name, keys in theories.items()}
    study = Study(models["direct"], "theory", "X==1 & Y==1 & M==0", theories=theories)
    ax = plot(study)
    assert sorted(arrows_drawn(ax)) == [("M", "Y"), ("X", "M"), ("X", "M"), ("X", "Y")]
    for each in study.answer().theories.standings:
        assert f"Weight 0.5 → {number(each.after)}" in prose(ax)
    assert_legible(ax)


def test_bare_hypotheses_are_drawn_as_their_weights_before_and_after():
    before, after = (line.get_xdata() for line in plot(RIVALS).lines)
    assert before == pytest.approx([0.4, 0.4, 0.2])
    assert after == pytest.approx(np.array([0.36, 0.16, 0.07]) / 0.59)


def test_a_finding_that_changes_the_likeliest_theory_names_it_and_stands_left_of_0():
    places = {" ".join(t.get_text().split()): t.xy[0] for t in draw_findings(RIVALS.rank()).texts}
    assert places["1 → split"] < 0 < places["0 → sanctions"]


def test_a_plan_for_a_which_question_names_the_likeliest_at_each_end():
    ends = [name for name in node_names(plot(RIVALS.plan(budget=2))) if "0." in name]
    assert sorted(end.split()[0] for end in ends) == ["sanctions", "split"]


def test_a_familys_learning_stands_under_each_panel_on_one_page():
    ranking = rank_family(dsep.clue_family(), given="X==1 & Y==1", signs="+")
    (page,) = plot(ranking)
    notes = [text.get_text() for text in page.texts if text.get_color() == style.NAVY]
    assert notes == [percent(ranking.learning[panel]) for panel in range(1, 35)]
    assert_on_page(page)
    assert_legible(page)
    with pytest.raises(DsepError, match="1 graph and 2 notes"):
        draw_sheet([CHAIN], notes=["a", "b"])


def test_adjustment_marks_the_set_or_the_path_that_stays_open():
    graph = "X <- A -> Y <- X"
    assert "A adjusted" in node_names(plot(adjustment_sets(graph, "X", "Y")))
    colours = layer_of(
        plot(check_adjustment(graph, "X", "Y", adjusted=[])), "edges"
    ).get_edgecolor()
    assert list(map(to_hex, colours)).count(style.VERMILION) == 2
    assert "No larger set does either." in prose(plot(adjustment_sets("X -> Y; X <-> Y", "X", "Y")))


def test_a_clue_that_needs_a_doubtful_arrow_says_in_how_many_graphs_it_counts():
    ax = plot(doubtful_verdicts("Q -> Y <- K", [("K", "Y")], "Q", given="Y"))
    assert dashed_arrows(ax) == [("K in 1 of 2", "Y")]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (RIVALS.trace, "chance of sanctions"),
        (RIVALS.probative_values, "theory is sanctions"),
        (lambda: RIVALS.case().screen(RIVALS.clues), "can tell the theories apart"),
        (lambda: ADVOCACY.replace(findings={"minutes": 1}).trace(), " dB)"),
        (lambda: ADVOCACY.trace().confidence, "weakest link"),
        (lambda: chance_table(ADVOCACY.model, "Minister"), "80%"),
    ],
)
def test_a_chart_of_evidence_is_legible(make, words):
    ax = plot(make())
    assert words in prose(ax)
    assert chart_faults(ax) == []
