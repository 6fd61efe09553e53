"""A study's report, with its figures drawn, as a file: HTML, Word or Markdown."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes

from dsep.design.ranking.ranking import Ranking
from dsep.design.reporting.contents import contents
from dsep.design.reporting.parts import Contents, Figure, Part, Picture
from dsep.design.reporting.report import Report, compile_report
from dsep.design.reporting.writing.markdown import markdown
from dsep.design.reporting.writing.page import page
from dsep.errors import DsepError, LimitError
from dsep.files import FilePath, check_replaceable, replacing
from dsep.plotting.charts import REMARK
from dsep.plotting.dispatch import plot
from dsep.plotting.results.studies import draw_study
from dsep.plotting.saving import Drawing, inline_svg, save
from dsep.plotting.signatures import UNSIGNED, is_signed, signed

if TYPE_CHECKING:
    from dsep.design.data.reading import Data
    from dsep.design.studies.posterior import Posterior
    from dsep.design.studies.study import Study

Render = Callable[[Axes, str], bytes]
"""Makes the content of a picture, from a drawing and its description."""


def write_report(
    study: Study,
    path: FilePath,
    data: Data | Posterior | None = None,
    *,
    overwrite: bool = False,
    **options: Any,
) -> Report:
    """Write the report of `study`, and return what it says. The options are `compile_report`'s.

    The suffix of `path` is .html, .docx or .md. Without `overwrite`, the only file replaced is a
    report that is still as dsep wrote it.

    >>> from dsep.design import Study
    >>> write_report(Study.example("democracy"), "report.html", budget=2.5).plan.tree.clue
    'M'
    """
    target = Path(path)
    if target.suffix.lower() not in _WRITERS:
        raise DsepError(
            f"Cannot write the report as {path}. End the name in .html, .docx or .md; for a PDF, "
            "print the page from a browser."
        )
    if target.is_dir() or not target.parent.is_dir():
        problem = "it is a folder" if target.is_dir() else "its folder does not exist"
        raise DsepError(f"Cannot write {path}: {problem}. Check the path.")
    check_replaceable(target, overwrite=overwrite, is_superseded=is_signed)
    report = compile_report(study, data, **options)
    files = _WRITERS[target.suffix.lower()](report, target)
    for file in files:
        check_replaceable(file, overwrite=overwrite, is_superseded=is_signed)
    with ExitStack() as stack:
        for file, content in files.items():
            stack.enter_context(replacing(file)).write_bytes(content)
    return report


def report_html(report: Report) -> str:
    """The page, with its figures."""
    return page(report, _drawn(report, _svg))


def _as_page(report: Report, path: Path) -> dict[Path, bytes]:
    return {path: signed(page(report, _drawn(report, _svg), generator=UNSIGNED).encode())}


def _as_word(report: Report, path: Path) -> dict[Path, bytes]:
    from dsep.design.reporting.writing.word import word_file

    return {path: signed(word_file(_drawn(report, _png), report.date, generator=UNSIGNED))}


def _as_markdown(report: Report, path: Path) -> dict[Path, bytes]:
    """The text, and its pictures in a folder beside it."""
    drawn, folder = _drawn(report, _png), path.with_name(f"{path.stem}-figures")
    pictures = [part for each in drawn.sections for part in each.parts if isinstance(part, Picture)]
    try:
        if pictures:
            folder.mkdir(exist_ok=True)
    except OSError as error:
        raise DsepError(f"Cannot make {folder}, for the figures: {error.strerror}.") from None
    text = markdown(drawn, folder=folder.name, generator=UNSIGNED)
    return {
        path: signed(text.encode()),
        **{folder / f"{each.name}.png": each.content for each in pictures},
    }


_WRITERS = {".html": _as_page, ".htm": _as_page, ".docx": _as_word, ".md": _as_markdown}


def _drawn(report: Report, render: Render) -> Contents:
    """The contents, with a picture in the place of each figure."""
    whole = contents(report)
    sections = [
        replace(each, parts=[new for part in each.parts for new in _pictured(part, render)])
        for each in whole.sections
    ]
    return replace(whole, sections=sections)


def _pictured(part: Part, render: Render) -> Iterator[Part]:
    if not isinstance(part, Figure):
        yield part
        return
    try:
        ax = _draw(part)
    except LimitError as error:
        yield f"The figure is left out. {error}"
        return
    if isinstance(ax, Axes) and ax.get_label() != REMARK:  # the text says that already
        width = 72 * ax.figure.figure.get_figwidth()
        yield Picture(part.name, part.description, render(ax, part.description), width)


def _draw(figure: Figure) -> Drawing:
    if figure.is_graph and isinstance(figure.result, Ranking):
        return draw_study(figure.result, title="")
    return plot(figure.result)


def _svg(ax: Axes, description: str) -> bytes:
    return inline_svg(ax, description=description, zoom=1).encode()


def _png(ax: Axes, _: str) -> bytes:
    with TemporaryDirectory() as folder:
        return save(ax, Path(folder, "figure.png"))[0].read_bytes()
