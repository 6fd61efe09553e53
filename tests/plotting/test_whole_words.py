"""Whatever the labels, each figure has them whole, in type of 7 points or more, on a page."""

import logging
import re
from functools import cache, cached_property
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import dsep
from dsep import DsepError, Graph
from dsep.adjustment import adjustment_sets
from dsep.design import Model, Study, checks
from dsep.design.selection import select_cases
from dsep.design.selection.each_case import case_answers
from dsep.design.sensitivity.tipping import tipping_points
from dsep.design.views.chance_tables import chance_table
from dsep.plotting import Sheet, draw_findings, draw_graph, draw_sheet, inline_svg, plot, save
from dsep.plotting.lettering import text_width, wrap
from dsep.plotting.paper import PAGE_HEIGHT, PAGE_WIDTH
from tests.plotting.geometry import arrows_drawn, assert_legible, chart_faults, faults

VOCABULARY = [
    *("Coverage", "in", "the", "national", "press", "Accountability", "of", "local", "officials"),
    *(
        "decentralisation",
        "protest",
        "État",
        "budget",
        "windfall",
        "$5",
        "<b>",
        "counterinsurgency",
    ),
]


def phrase(rng, most=7):
    """Words of all lengths, now and then with one that no box was made for."""
    words = rng.choice(VOCABULARY, rng.integers(2, most + 1)).tolist()
    return " ".join([*words, *["w" * rng.integers(15, 40)] * (rng.random() < 0.15)])


class Wordy:
    """A study in which every name, label and value is long, and its results."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.names = self.m, self.k = [f"{a}{'q' * rng.integers(8, 27)}" for a in "MK"]
        self.item = f"I{self.m}"
        self.labels = [f"{phrase(rng)} {a}" for a in "AB"]
        self.values = [f"{phrase(rng, 4)} {a}" for a in ("no", "yes")]
        self.keys = [f"{phrase(rng)} {a}" for a in "CD"]
        self.graph = Graph([("X", self.m), (self.m, "Y"), (self.k, "Y")])
        nodes = {n: {"label": label} for n, label in zip(self.names, self.labels, strict=True)}
        nodes[self.m]["values"] = self.values
        self.model = Model(self.graph, signs="+", nodes=nodes)
        self.study = Study(self.model, "Y[X=1] > Y[X=0]", "X==1 & Y==1", title=self.keys[0])
        self.queries = self.study.replace(
            query=dict(zip(self.keys, ["Y[X=0]", f"{self.k}==1"], strict=True))
        )
        self.rivals = dict(
            zip(self.keys, [self.model, self.model.with_signs("Y", "?")], strict=True)
        )
        self.quoted = Graph([("X", self.labels[0]), (self.labels[0], "Y"), (self.labels[1], "Y")])

    @cached_property
    def with_item(self):
        rates = {"label": self.keys[1], "about": self.k, "sensitivity": 0.8, "false_positive": 0.1}
        return self.study.replace(evidence={self.item: rates}, findings={self.item: 0})

    @cached_property
    def cases(self):
        return self.model.simulate(60, seed=1)

    @cached_property
    def fit(self):
        return self.model.fit(self.cases, seed=1)


wordy = cache(Wordy)
SHARES = [0.1, 0.3]
# Each kind of figure, and what it must show.
FIGURES = {
    "graph": lambda w: (draw_graph(w.quoted, evidence={"X": w.keys}), w.labels + w.keys),
    "verdicts": lambda w: (dsep.clue_verdicts(w.quoted, "X"), w.labels),
    "table": lambda w: (dsep.informativeness_table(w.quoted, "X", over=["Y"]), w.labels),
    "independencies": lambda w: (dsep.implied_independencies(w.quoted), w.labels),
    "family": lambda w: (dsep.graph_family(w.labels), w.labels),
    "sheet": lambda w: (draw_sheet([w.graph] * 2, w.keys, notes=w.values), w.keys + w.values),
    "model": lambda w: (w.model, w.labels + w.names),
    "study": lambda w: (w.study, [*w.labels, w.keys[0]]),
    "study with evidence": lambda w: (w.with_item, [w.keys[1]]),
    "description": lambda w: (w.model.describe(), w.labels),
    "types": lambda w: (w.model.types(w.m), [w.labels[0], *w.values]),
    "answer": lambda w: (w.study.replace(query=f"{w.k}==1").answers(), [w.k]),
    "answers": lambda w: (w.queries.answers(), w.keys),
    "ranking": lambda w: (w.study.rank(), w.labels + w.values),
    "ranking of sets": lambda w: (w.study.rank(2), w.labels + w.values),
    "findings": lambda w: (draw_findings(w.study.rank()), w.labels + w.values),
    "robustness": lambda w: (w.study.robustness(draws=50, seed=1), w.labels),
    "plan": lambda w: (w.study.plan(), w.names + w.values),
    "bundle": lambda w: (w.study.best_bundle(), w.labels),
    "frontier": lambda w: (w.study.frontier(), ["expected cost"]),
    "trace": lambda w: (
        w.queries.replace(findings={w.m: w.values[1]}).trace(),
        [w.labels[0], w.values[1], *w.keys],
    ),
    "probative values": lambda w: (w.study.probative_values(), [*w.labels, w.values[1]]),
    "causal types": lambda w: (w.study.query_types(), w.names),
    "relaxations": lambda w: (checks.relaxations(w.study, most=4), []),
    "side by side": lambda w: (checks.side_by_side(w.queries, w.rivals), w.keys),
    "sweep": lambda w: (checks.sweep(w.study, {w.k: {"1": SHARES}}), w.names),
    "sweep of two": lambda w: (
        checks.sweep(w.study, {"X": {"1": SHARES}, w.k: {"1": SHARES}}),
        [w.k],
    ),
    "bounds": lambda w: (checks.bounds(w.study, {w.k: {"1": (0.1, 0.3)}}), [w.k]),
    "tipping points": lambda w: (tipping_points(w.with_item, confidence=0.2), [w.item]),
    "case answers": lambda w: (case_answers(w.study, w.fit, seed=1), w.values),
    "confidence": lambda w: (w.study.trace().confidence, w.labels),
    "chances": lambda w: (chance_table(w.model, w.m), [w.labels[0], w.values[1]]),
    "adjustment": lambda w: (adjustment_sets(w.quoted, "X", "Y"), w.labels),
    "rivals": lambda w: (Study(None, "theory", theories=w.rivals), w.keys + w.labels),
    "standings": lambda w: (Study(None, "theory", theories=w.rivals).answer(), w.keys),
    "posterior": lambda w: (w.fit, w.values),
    "estimates": lambda w: (w.fit.estimates(w.queries), w.keys),
    "selection": lambda w: (select_cases(w.study, w.fit, seed=1), []),
    "tests": lambda w: (checks.check_independencies(w.model, w.cases), w.names),
    "predictive": lambda w: (checks.predictive_checks(w.fit), []),
    "leave-one-out": lambda w: (checks.leave_one_out(w.fit), w.values),
    "comparison": lambda w: (checks.compare(dict.fromkeys(w.keys, w.fit)), w.keys),
}


def page_of(result):
    drawing = result if isinstance(result, Sheet) or hasattr(result, "figure") else plot(result)
    return drawing[0] if isinstance(drawing, Sheet) else drawing


def lines_in(ax):
    """Each line of text in the SVG, and its size."""
    texts = ElementTree.fromstring(inline_svg(ax)).iterfind(".//{*}text")
    return [(text.text, float(re.search(r"([\d.]+)px", text.get("style"))[1])) for text in texts]


def assert_on_page(ax, width=PAGE_WIDTH):
    assert (ax.figure.figure.get_size_inches() <= (width + 0.01, PAGE_HEIGHT + 0.01)).all()
    assert min(size for _, size in lines_in(ax)) >= 7


@pytest.mark.parametrize("kind", FIGURES)
@settings(max_examples=2, phases=[Phase.generate], deadline=None, derandomize=True)
@given(seed=st.integers(0, 5))
def test_each_label_and_value_is_whole_in_the_svg(kind, seed):
    result, expected = FIGURES[kind](wordy(seed))
    ax = page_of(result)
    shown = " ".join(line for line, _ in lines_in(ax))
    assert [text for text in expected if text not in shown] == []
    assert "…" not in shown
    assert "..." not in shown
    assert chart_faults(ax) == []


@given(st.lists(st.text("abcdefgW$é", min_size=1, max_size=30), min_size=1), st.floats(0, 300))
def test_wrapping_keeps_every_word_and_overruns_only_for_one(words, width):
    lines = wrap(text := " ".join(word.capitalize() for word in words), width).split("\n")
    assert " ".join(lines) == text
    assert all(text_width(line) <= width or " " not in line for line in lines)


def test_text_without_spaces_wraps_between_its_words():
    assert wrap("state_capacity", 50).split() == ["state_", "capacity"]
    assert wrap("McDonald", 10) == "McDonald"
    assert len(wrap("民主化" * 10, 100).split()) >= 3


def theory(shape, count=25):
    rng, nodes = np.random.default_rng(1), [f"N{n}" for n in range(count)]
    edges = {
        "chain": list(pairwise(nodes)),
        "fan": [(node, nodes[-1]) for node in nodes[:-1]],
        "web": [(nodes[a], nodes[b]) for b in range(1, count) for a in rng.integers(b, size=2)],
    }[shape.split()[0]]
    places = {node: (at % 13, at // 13) for at, node in enumerate(nodes)}
    labels = {n: " ".join([*rng.choice(VOCABULARY[:10], 3), f"({n})"]) for n in nodes}
    return Graph(edges, nodes=nodes, positions=places if "placed" in shape else None), labels


@pytest.mark.parametrize("shape", ["chain", "fan", "web", "chain placed by hand"])
def test_a_graph_of_25_nodes_fits_a_page_at_7_points(shape):
    graph, labels = theory(shape)
    learning, signs = dict.fromkeys(graph.nodes[1:], 0.01), dict.fromkeys(graph.edges, "+")
    ax = draw_graph(graph, labels=labels, learning=learning, signs=signs, title="A theory")
    assert_on_page(ax)
    assert faults(ax) == []
    drawn = [tuple(re.search(r"N\d+", end)[0] for end in ends) for ends in arrows_drawn(ax)]
    assert sorted(drawn) == sorted(graph.edges)


@pytest.mark.parametrize("width", [None, 4, 9])
@pytest.mark.parametrize(
    "make",
    [
        lambda s: s,
        lambda s: s.rank(budget=8),
        lambda s: s.plan(price=400),
        lambda _: dsep.clue_family(),
    ],
    ids=["study", "ranking", "plan", "family"],
)
def test_a_figure_fits_the_page_or_the_width_given(make, width):
    ax = page_of(plot(make(Study.example("audit")), width=width))
    assert ax.figure.get_figwidth() <= (width or PAGE_WIDTH) + 0.01
    assert chart_faults(ax) == []
    if width != 9:
        assert_on_page(ax)


@pytest.mark.parametrize("width", [0, 600, "7", float("nan")])
def test_a_width_that_is_not_in_inches_is_refused(width):
    with pytest.raises(DsepError, match="width is in inches"):
        plot(Graph.parse("X -> Y"), width=width)


@pytest.mark.parametrize(("form", "lines"), [("png", 1), ("pdf", 1), ("svg", 0)])
def test_missing_glyphs_get_one_line(tmp_path, recwarn, caplog, form, lines):
    label = "".join(map(chr, range(0x10FF00, 0x10FF20)))  # for private use, so no font has them
    model = Model("X -> Y").with_node("X", label=label)
    with caplog.at_level(logging.WARNING):
        save([plot(model), plot(model.describe())], tmp_path / f"figure.{form}")
    assert [message[:21] for message in caplog.messages] == ["No installed font has"] * lines
    assert list(recwarn) == []
    assert_legible(plot(model))
