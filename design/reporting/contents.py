"""The one set of contents of a report: advice before the fieldwork, and conclusions after it."""

from collections.abc import Iterable, Iterator

import dsep
from dsep.design.reporting.parts import Contents, Part, Section
from dsep.design.reporting.report import Report
from dsep.design.reporting.sections import advice, conclusions, data, methods, theory
from dsep.design.reporting.words import Words
from dsep.display import Verbatim


def contents(report: Report) -> Contents:
    """The sections that have anything to say.

    >>> from dsep.design import Study
    >>> from dsep.design.reporting.report import compile_report
    >>> report = compile_report(Study.example("democracy", findings={"M": 1}))
    >>> [section.heading for section in contents(report).sections[:2]]
    ['Conclusions', 'The evidence log']
    """
    sections = (Section(name, heading, [*parts]) for name, heading, parts in _sections(report))
    untitled = "What the evidence shows" if report.trace else "What evidence to seek"
    return Contents(
        report.study.title or untitled,
        f"{methods.long_date(report.date)}. Made with dsep {dsep.__version__}.",
        [section for section in sections if section.parts],
    )


def _sections(report: Report) -> Iterator[tuple[str, str, Iterable[Part]]]:
    words = Words(report.study)
    if trace := report.trace:
        yield "summary", "Conclusions", conclusions.summary(report, trace, words)
        yield "findings", "The evidence log", conclusions.log(trace, words)
        yield "confidence", "Confidence, step by step", conclusions.confidence(trace, words)
        yield "rivals", "Rival theories", theory.rivals(report, words)
        yield "tipping", "Tipping points", conclusions.tipping(report, words)
    else:
        yield "summary", "Recommendation", advice.summary(report, words)
    if report.changes:
        yield "changes", "Since the registration", conclusions.changes(report.changes)
    if trace:
        yield "plan", "What is still worth seeking", advice.plan(report, words)
    yield "guide", "Field guide", advice.form(report, words)
    if not trace:
        yield "plan", "The plan", advice.plan(report, words)
    yield "robustness", "How robust the plan is", advice.robustness(report)
    yield "clues", "Each clue on its own", advice.clues(report, words)
    yield (
        "graph",
        "The theories" if report.study.has_rivals else "The theory",
        theory.graph(report, words),
    )
    if not trace:
        yield "rivals", "Rival theories", theory.rivals(report, words)
    yield "beliefs", "The beliefs", theory.beliefs(report, words)
    yield "sources", "The sources", theory.sources(report, words)
    yield "data", "What the data say", data.lessons(report, words)
    yield "checks", "Checks against the data", data.checks(report, words)
    yield "methods", "Methods", methods.methods(report, words)
    with_data = ", and from data that are not in it" * bool(report.learned)
    opening = f"dsep computed this report from the study below{with_data}."
    yield "file", "The study file", [opening, Verbatim(report.text.whole.rstrip("\n"))]
