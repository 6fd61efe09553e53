"""What can be taken away: the field guide, the report, figures and tables."""

import threading
from pathlib import Path
from typing import Any, Literal

from dsep.app.desk import Desk
from dsep.app.draft import Draft
from dsep.app.results import SEED, Terms
from dsep.app.uploads import Upload, scratch_file
from dsep.design import Study
from dsep.design.studies.toml import read_toml

Export = Literal[
    "field-guide.html",
    "report.html",
    "report.docx",
    "report.md",
    "theory.svg",
    "theory.png",
    "theory.pdf",
    "ranking.png",
    "plan.png",
    "ranking.csv",
    "graph.dagitty",
]

_DRAWING = threading.Lock()
"""The settings of matplotlib are shared by all threads."""


def export(
    desk: Desk,
    text: str,
    name: Export,
    terms: Terms,
    fit: str | None = None,
    theory: str | None = None,
) -> Upload:
    """The file of that name. Those that hold no figure can be made in the browser too."""
    if name == "graph.dagitty":
        graph = Draft.of(desk, read_toml(text), theory).graph
        return Upload.of(name, graph.to_dagitty().encode())
    study = desk.study(text, fit)
    if name == "ranking.csv":
        return Upload.of(name, study.rank().to_csv().encode("utf-8-sig"))
    if name in ("field-guide.html", "report.md"):
        return Upload.of(name, _without_figures(name, _reporting(desk, text, terms, fit)).encode())

    from dsep import plotting

    with _DRAWING, scratch_file(name) as file:
        if file.stem == "report":
            plotting.write_report(path=file, **_reporting(desk, text, terms, fit))
        else:
            plotting.save(plotting.plot(_subject(file, study, terms, desk)), file)
        return Upload.of(name, file.read_bytes())


def _reporting(desk: Desk, text: str, terms: Terms, fit: str | None) -> dict[str, Any]:
    """The arguments of a report. A fit goes in as data; but rivals' fits, as their draws."""
    study = desk.study(text)
    data = desk.posteriors(fit, study).get("") if fit else None
    return terms.options() | {
        "study": study if data else desk.study(text, fit),
        "data": data,
        "seed": SEED,
        "source": text,
        "folder": desk.folder,
        "progress": desk.progress,
    }


def _without_figures(name: Export, arguments: dict[str, Any]) -> str:
    from dsep.design.reporting.contents import contents
    from dsep.design.reporting.report import compile_report
    from dsep.design.reporting.writing.markdown import markdown
    from dsep.design.reporting.writing.page import page

    report = compile_report(**arguments)
    return markdown(contents(report)) if name == "report.md" else page(report)


def _subject(file: Path, study: Study, terms: Terms, desk: Desk) -> object:
    """What a figure is of."""
    if file.stem == "plan":
        return terms.plan(study, desk.progress)
    return study.rank() if file.stem == "ranking" else study
