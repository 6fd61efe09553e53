"""What can be taken away: the field guide, the report, figures and tables."""

import html
import threading
from collections.abc import Iterator
from importlib.resources import files
from typing import Literal

from dsep.app.desk import Desk
from dsep.app.draft import Draft
from dsep.app.results import SEED, Terms
from dsep.app.uploads import Upload, scratch_file
from dsep.design import Study
from dsep.design.studies.toml import read_toml
from dsep.design.value.standings import in_cell
from dsep.display import Block, Cell, Heading, Hint, Table, Verbatim, as_html
from dsep.wording import listing, percent

Export = Literal[
    "field-guide.html",
    "report.html",
    "theory.svg",
    "theory.png",
    "theory.pdf",
    "ranking.png",
    "plan.png",
    "ranking.csv",
    "graph.dagitty",
]

YES_NO = {"0": "no (0)", "1": "yes (1)", "nothing": "could not tell"}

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
    """The file of that name."""
    if name == "graph.dagitty":
        graph = Draft.of(desk, read_toml(text), theory).graph
        return Upload.of(name, graph.to_dagitty().encode())
    study = desk.study(text, fit)
    if name == "ranking.csv":
        return Upload.of(name, study.rank().to_csv().encode("utf-8-sig"))
    if name == "field-guide.html":
        return Upload.of(name, _guide_page(desk, study, terms).encode())

    from dsep import plotting

    with _DRAWING, scratch_file(name) as file:
        if file.stem == "report":
            data = desk.posteriors(fit, study).get("") if fit else None
            stated = desk.study(text) if data else study
            plotting.write_report(
                stated,
                file,
                data,
                budget=terms.options().get("budget"),
                seed=SEED,
                source=text,
                progress=desk.progress,
            )
        elif file.stem == "plan":
            plotting.save(plotting.plot(terms.plan(study, desk.progress)), file)
        else:
            plotting.save(plotting.plot(study.rank() if file.stem == "ranking" else study), file)
        return Upload.of(name, file.read_bytes())


def _guide_page(desk: Desk, study: Study, terms: Terms) -> str:
    """A sheet to print and take along. Unlike the report, it needs no library for figures."""
    title = html.escape(study.title or "What evidence to seek")
    style = (files("dsep.app") / "page" / "styles" / "guide.css").read_text(encoding="utf-8")
    body = "\n".join(map(_set, _guide(desk, study, terms)))
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{style}</style>\n"
        f"<header>Field guide</header><h1>{title}</h1>\n{body}</html>\n"
    )


def _set(block: Block) -> str:
    """A block as HTML. The plan's steps wrap under their own indentation."""
    if isinstance(block, Verbatim):
        return "".join(
            f'<p class="step" style="margin-left: {len(line) - len(line.lstrip())}ex">'
            f"{html.escape(line.strip())}</p>"
            for line in block.text.splitlines()
        )
    return "" if isinstance(block, Hint) else as_html([block])


def _guide(desk: Desk, study: Study, terms: Terms) -> Iterator[Block]:
    yield Heading("The plan")
    yield from terms.plan(study, desk.progress).blocks()
    ranking = study.rank()
    rows: list[list[Cell]] = []
    for score, row in zip(ranking.scores, ranking.rows(), strict=True):
        clue: list[Cell] = [ranking.title(score), percent(score.learning), score.cost]
        reports = {listing(each["found"]) for each in row["findings"]}
        words = YES_NO if reports <= YES_NO.keys() else {}
        for each in row["findings"] if score.learning else ():
            found = listing(each["found"])
            rows.append(
                [
                    *clue,
                    f"☐ {words.get(found, found)}",
                    in_cell(each["answer"], each.get("likeliest")),
                    " ",
                ]
            )
            clue = ["", "", None]
    if rows:
        yield Heading("What each clue would mean on its own")
        yield Table(["clue", "learning", "cost", "found", "answer then", "where and when"], rows)
