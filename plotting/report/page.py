"""A study's report as one HTML page that needs nothing else."""

from __future__ import annotations

import hashlib
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from dsep.design.query.expressions import outcomes
from dsep.design.query.variables import spelled
from dsep.design.reporting.guide import Guide
from dsep.design.reporting.report import Missing, Report, compile_report
from dsep.design.value.case import Case
from dsep.display import Hint, Table, as_html
from dsep.errors import DsepError
from dsep.files import FilePath, write_text
from dsep.plotting.report.lookup import lookup, shown
from dsep.plotting.report.sections import Figure, Part, sections
from dsep.wording import listing, number, percent

if TYPE_CHECKING:
    from dsep.design.data.reading import Data
    from dsep.design.studies.posterior import Posterior
    from dsep.design.studies.study import Study


def write_report(
    study: Study, path: FilePath, data: Data | Posterior | None = None, **options: Any
) -> Report:
    """Write the report of `study`, and return what it says. The options are `compile_report`'s.

    >>> from dsep.design import Study
    >>> page = getfixture("tmp_path") / "report.html"
    >>> write_report(Study.example("democracy"), page, budget=2.5).plan.tree.clue
    'M'
    """
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise DsepError(
            f"Cannot write the report as {path}. End the name in .html; for a PDF, print that "
            "page from a browser."
        )
    report = compile_report(study, data, **options)
    write_text(path, report_html(report))
    return report


def report_html(report: Report) -> str:
    """The page. Its policy lets the browser run one script, its own, and fetch nothing."""
    template, style, script = (
        files(__package__).joinpath(name).read_text(encoding="utf-8")
        for name in ("page.jinja", "page.css", "guide.js")
    )
    jinja = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    jinja.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    jinja.filters |= {"number": number, "shown": shown, "listing": listing, "set": _set}
    guide, plan, states = report.guide, report.plan, None
    if isinstance(guide, Guide) and guide.clues and not isinstance(plan, Missing):
        states = lookup(guide, plan)
    return jinja.from_string(template).render(
        report=report,
        title=report.study.title or "What evidence to seek",
        nodes=report.study.model.nodes,
        answer=report.ranking.answer,
        advice=list(_advice(report)),
        guide=guide,
        lookup=states,
        sections=list(sections(report)),
        download=b64encode(report.source.encode()).decode(),
        style=Markup(style),
        script=Markup(script),
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _advice(report: Report) -> Iterator[Part]:
    """The plan's advice comes first, since the field guide follows it."""
    plan, ranking = report.plan, report.ranking
    if isinstance(plan, Missing) or (plan.tree.clue is None and ranking.best is None):
        yield ranking.recommendation()
    else:
        yield plan.recommendation()
        if ranking.best and plan.tree.clue and ranking.best.clues != (plan.tree.clue,):
            yield (
                f"If there is time for just one clue, {ranking.title(ranking.best)} is expected to "
                f"teach most: {percent(ranking.best.learning)}."
            )
    yield from report.answers.blocks()
    yield from _notation(ranking.case)
    if report.learned is not None:
        yield report.learned.posterior.caveat()
        if not isinstance(checks := report.learned.checks, Missing):
            yield checks.verdict()


def _notation(case: Case) -> Iterator[str]:
    """How to read the query, by way of its first simple potential outcome."""
    for outcome in outcomes(case.query):
        match outcome.world:
            case [(name, int(level))]:
                cause, effect = case.model.nodes[name], case.model.nodes[outcome.node]
                value = cause.variable.values[level]
                yield (
                    f"Here {effect.name}[{name}={spelled(value)}] is what {effect.title} would be "
                    f"if {cause.title} were set to {value}."
                )
                return


def _set(part: Part) -> Markup:
    """A part as HTML. A table wider than a phone scrolls, by touch or by keyboard."""
    if isinstance(part, Figure):
        return Markup("<figure>{}</figure>").format(Markup(part.svg))
    if isinstance(part, Hint):
        return Markup()
    if not isinstance(part, Table):
        return Markup(as_html([part]))
    table = Markup(as_html([replace(part, omitted=0)]))
    note = Markup(as_html([part.footnote()] if part.omitted else []))
    return Markup('<div class="scrolls" tabindex="0">{}</div>{}').format(table, note)
