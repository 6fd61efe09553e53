"""What the study assumes: its graphs, its rivals, its beliefs, and how its sources err."""

from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from dsep.design.model.clues import Clue
from dsep.design.query.expressions import Outcome
from dsep.design.reporting.parts import Figure, Part, in_plain_words, left_out, table
from dsep.design.reporting.report import Missing, Report
from dsep.design.reporting.sections.advice import retold
from dsep.design.reporting.words import Words
from dsep.design.value.standings import in_cell
from dsep.design.views.description import TABLED_SETTINGS, Description
from dsep.display import Cell, Heading
from dsep.wording import listing, number


def graph(report: Report, words: Words) -> Iterator[Part]:
    """The graph, or each rival's."""
    models = [each.model for each in report.descriptions.values() if isinstance(each, Description)]
    edges = dict.fromkeys(edge for model in models for edge in model.graph.edges)
    if report.descriptions:
        arrows = (f"{words.title(cause)} to {words.title(effect)}" for cause, effect in edges)
        description = f"The causal graph, with arrows from {listing(arrows, limit=40)}"
        yield "Each arrow runs from a cause to one of its direct effects."
        yield Figure("graph", description, retold(report.ranking, words), is_graph=True)


def rivals(report: Report, words: Words) -> Iterator[Part]:
    """How each theory stands, and the weight of evidence between them."""
    if (standings := report.ranking.answer.theories) is None:
        return
    by_weight = standings.by_weight
    rows: list[list[Cell]] = [
        [
            words.title(each.theory),
            each.before,
            each.after,
            None if standings.is_asked else in_cell(each.answer, each.likeliest),
            report.study.theories[each.theory].note,
        ]
        for each in by_weight
    ]
    yield "One of these theories is taken to be true. What is known moves their weights."
    yield from table(["theory", "weight before", "weight now", "its own answer", "note"], rows)
    for each in by_weight:
        if each.ruled_out_by:
            cause = words.plain(each.ruled_out_by)
            yield f"{words.title(each.theory)} is ruled out. It gives no chance to this: {cause}."
    contests = [each for each in standings.contests(len(by_weight) - 1) if each.decibels]
    rows = [[words.title(a), words.title(b), decibels] for a, b, decibels in contests]
    yield from table(["the evidence favours", "over", "by (decibels)"], rows)


def beliefs(report: Report, words: Words) -> Iterator[Part]:
    """What each theory's beliefs come to."""
    if report.learned is not None:
        yield "These are the beliefs as the study states them, before the data."
    for name, description in report.descriptions.items():
        if report.study.has_rivals:
            yield Heading(f"Under {words.title(name)}")
        if isinstance(description, Missing):
            yield left_out(description)
        else:
            yield from _described(description, words)


def sources(report: Report, words: Words) -> Iterator[Part]:
    """The rates of each item and each fallible source; then the informants and the trips."""
    clues = [clue for clue in report.study.case().clues.values() if clue.source is not None]
    rows: list[list[Cell]] = [
        [clue.title, words.subject(clue.name), *_rates(clue, words), _informant(clue), clue.note]
        for clue in clues
    ]
    rates = ["chance of finding it if so", "and if not", "its chances", "chance of finding out"]
    yield from table(["clue", "what it is about", *rates, "informant", "note"], rows)
    informants = dict.fromkeys(clue.informant for clue in clues if clue.informant)
    rows = [[each.label or each.name, each.reliability, each.note] for each in informants]
    yield from table(["informant", "chance of being reliable", "note"], rows)
    trips = dict.fromkeys(clue.trip for clue in words.clues.values() if clue.trip)
    rows = [[each.label or each.name, each.cost, each.note] for each in trips]
    yield from table(["trip", "cost, paid once", "note"], rows)


def _described(description: Description, words: Words) -> Iterator[Part]:
    nodes = description.model.nodes
    opening = takewhile(lambda block: isinstance(block, str), description.blocks())
    yield from in_plain_words(opening, words)
    rows: list[list[Cell]] = [
        [nodes[a.cause].title, nodes[a.effect].title]
        + [round(chance, 14) for chance in (a.positive, a.negative, a.no_effect)]
        for a in description.arrows
    ]
    yield from table(["cause", "effect", "raises it", "lowers it", "no effect"], rows)
    if rows:
        yield (
            "These are the chances that the cause directly moves the effect, averaged over the "
            "settings of the effect's other causes."
        )
    rows = [row for name in nodes for row in _chances(name, description, words)]
    yield from table(["the chance that", "if its causes are set so", "is"], rows)
    if wide := [n.title for n in nodes.values() if n.parents and n.name not in description.tables]:
        yield (
            f"That table leaves out {listing(wide)}, whose causes have over {TABLED_SETTINGS} "
            "settings. The study file has the beliefs about them."
        )
    rows = [[node.title, node.spec.note] for node in nodes.values() if node.spec.note]
    yield from table(["node", "note"], rows)


def _chances(name: str, description: Description, words: Words) -> Iterator[list[Cell]]:
    """A node's chances at each setting of its parents. Of two values, only the second is shown."""
    node = description.model.nodes[name]
    if name in description.tables:
        chances = description.tables[name].table
    elif not node.parents and name in description.base_rates:
        chances = np.array([description.base_rates[name]])
    else:
        return
    values, parents = node.variable.values, node.signature.parents
    for level in range(len(values) == 2, len(values)):
        for setting, row in enumerate(chances):
            levels = np.unravel_index(setting, node.signature.shape, order="F") if parents else ()
            where = (
                words.claim(p.name, [p.values[at]]) for p, at in zip(parents, levels, strict=True)
            )
            claim = "" if setting else words.claim(name, [values[level]])
            yield [claim, ", ".join(where) or "it has none", round(float(row[level]), 14)]


def _rates(clue: Clue, words: Words) -> list[Cell]:
    """Two figures, for a yes/no report of a yes/no fact, or else words; and its availability."""
    source, about = clue.source, clue.about
    assert source is not None
    availability = source.availability if source.availability < 1 else None
    if isinstance(about, Outcome) and not (subject := words.clues[about.node].variable).is_yes_no:
        truths = [words.claim(about.node, [value]) for value in subject.values]
    elif clue.subject == "which theory is true":
        truths = [f"{words.title(name)} is true" for name in words.study.theories]
    else:
        return [float(source.rates[1, 1]), float(source.rates[0, 1]), None, availability]
    lines = (
        f"{words.finding(clue.name, found)}: {number(rate)} if {truth}"
        for level, found in enumerate(clue.variable.values)
        for truth, rate in zip(truths, source.rates[:, level], strict=True)
        if level
    )
    return [None, None, "\n".join(lines), availability]


def _informant(clue: Clue) -> str | None:
    return (clue.informant.label or clue.informant.name) if clue.informant else None
