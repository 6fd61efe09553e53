"""The sections of a report, each a run of text, tables and figures."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from dsep.design.model.beliefs.listed import Listed
from dsep.design.model.nodes import Node
from dsep.design.planning.plans import Plan
from dsep.design.ranking.ranking import Ranking
from dsep.design.reporting.report import Learned, Missing, Report
from dsep.design.studies.model import Model
from dsep.design.views.nodal_types import NodalTypes
from dsep.display import Block, Heading, Table
from dsep.errors import LimitError
from dsep.plotting.charts import REMARK
from dsep.plotting.dispatch import plot
from dsep.plotting.results.studies import draw_study
from dsep.plotting.saving import Drawing, inline_svg
from dsep.results import Result
from dsep.wording import counted, listing

if TYPE_CHECKING:
    from dsep.design.checks import Evaluation

MAX_TYPES = 8


@dataclass(frozen=True)
class Figure:
    """An `<svg>` element."""

    svg: str


Part = Block | Figure


@dataclass(frozen=True)
class Section:
    """`name` is its anchor on the page."""

    name: str
    heading: str
    parts: list[Part]


def sections(report: Report) -> Iterator[Section]:
    """All that follows the recommendation and the field guide, but for the study's file."""
    graph = partial(draw_study, report.ranking, title="")
    yield Section("graph", "The theory", [_ARROWS, *_figure(graph, _arrows(report))])
    yield Section("beliefs", "The beliefs", list(_beliefs(report)))
    if report.trace is not None:
        parts = _shown(report.trace, "The answer after each finding so far")
        yield Section("findings", "What has been found", parts)
    yield Section("clues", "The clues", list(_clues(report.ranking)))
    yield Section("plan", "The plan", _shown(report.plan, "The plan as a tree of searches"))
    parts = _shown(report.robustness, "Each clue's chance of being best, and its regret")
    yield Section("robustness", "How robust the advice is", [_ONE_CLUE, *parts])
    if report.learned is not None:
        yield from _data(report.learned)


_ARROWS = "Each arrow runs from a cause to one of its direct effects."
_ONE_CLUE = (
    "The beliefs are themselves uncertain. This asks which single clue would be best if they "
    "turned out otherwise."
)


def _arrows(report: Report) -> str:
    arrows = (f"{cause} to {effect}" for cause, effect in report.study.model.graph.edges)
    return f"The causal graph, with arrows from {listing(arrows, limit=40)}"


def _beliefs(report: Report) -> Iterator[Part]:
    if report.learned is not None:
        yield "These are the beliefs as the study states them, before the data."
    yield from _shown(report.description, "The chances of each arrow's effects")
    model, nodes = report.study.model, report.study.model.nodes
    for name, types in report.types.items():
        if nodes[name].parents:
            yield Heading(f"How {nodes[name].title} responds to its causes")
            yield from [types.reason] if isinstance(types, Missing) else _types(types, model)
        yield from _source(nodes[name])
    if left := len(nodes) - len(report.types):
        yield f"The study file has the beliefs about {counted(left, 'more node')}."


def _types(types: NodalTypes, model: Model) -> Iterator[Part]:
    """The signs that a node obeys and its likeliest types in words."""
    node, (overview, *rest) = types.node, types.blocks()
    sentences = [str(overview)]
    for sign, verb in (("+", "lowered"), ("-", "raised")):
        signed = [p for p, own in zip(node.parents, node.signs, strict=True) if own == sign]
        if titles := [model.nodes[parent].title for parent in signed]:
            sentences.append(f"It is never directly {verb} by {listing(titles, last='or')}.")
    table = next((block for block in rest if isinstance(block, Table)), Table((), ()))
    rows = [row[1:] for row in table.rows]  # the words say all that the label does
    if len(rows) > MAX_TYPES and isinstance(node.beliefs, Listed) and node.beliefs.uniform:
        sentences, rows = [*sentences, "Its types are all equally likely."], []
    yield " ".join(sentences)
    if rows:
        rows.sort(key=lambda row: -round(float(row[1] or 0), 12))
        omitted = len(rows[MAX_TYPES:]) + table.omitted
        yield Table([f"{node.name} is", *table.headers[2:]], rows[:MAX_TYPES], omitted)


def _source(node: Node) -> Iterator[Part]:
    if node.clue.source is not None:
        yield Heading(f"How far the source on {node.title} can be trusted")
        headers = ["if the truth is", *(f"chance of finding {r}" for r in node.clue.source.reports)]
        rows = zip(node.variable.values, node.clue.source.chances.tolist(), strict=True)
        yield Table(headers, [[str(value), *chances] for value, chances in rows])


def _clues(ranking: Ranking) -> Iterator[Part]:
    yield from _shown(ranking, "Each clue's expected learning, and the answer after each finding")
    if useful := [score for score in ranking.scores if score.learning][:20]:
        why = [
            [ranking.title(score), ranking.screen.why_separated(score.clues)] for score in useful
        ]
        yield Table(["clue", "why it can teach something"], why)
        yield "A name such as theta_Y stands for the way in which Y responds to its causes."


def _data(learned: Learned) -> Iterator[Section]:
    parts = _shown(learned.posterior, "Each share before and after the data")
    estimates = _shown(learned.estimates, "The query's average before and after the data")
    parts += [part for part in estimates if part not in parts]
    yield Section("data", "What the data say", parts)
    yield Section("checks", "Checks of the model", list(_checks(learned.checks)))


def _checks(checks: Evaluation | Missing) -> Iterator[Part]:
    """The checks' own text, with each one's figure under its heading."""
    if isinstance(checks, Missing):
        yield from _shown(checks, "")
        return
    results = iter((checks.independence, checks.predictive, checks.comparison, checks.sensitivity))
    for block in checks.blocks():
        yield block
        if isinstance(block, Heading) and (result := next(results, None)) is not None:
            yield from _figure(partial(plot, result), block.text)


def _shown(result: Result | Missing, description: str) -> list[Part]:
    """A result's conclusion, then its figure, then the rest."""
    if isinstance(result, Missing):
        return [f"This part is left out. {result.reason}"]
    first, *rest = result.blocks()
    if isinstance(result, Ranking | Plan):
        rest = [block for block in rest if block != result.answer.sentence()]  # said on top
    return [first, *_figure(partial(plot, result), description), *rest]


def _figure(draw: Callable[[], Drawing], description: str) -> Iterator[Part]:
    try:
        ax = draw()
    except LimitError as error:
        yield f"The figure is left out. {error}"
        return
    if isinstance(ax, Axes) and ax.get_label() != REMARK:  # the text says that already
        yield Figure(inline_svg(ax, description=description))
