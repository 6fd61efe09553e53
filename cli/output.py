"""How every command shows its result and its progress."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from dsep.display import as_text, printable
from dsep.errors import DsepError
from dsep.files import check_replaceable, write_text
from dsep.progress import Progress, quietly
from dsep.results import Result
from dsep.wording import counted


class Format(StrEnum):
    """The forms that a result can be printed in."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="A table for people, or every row.")
]
PlotOption = Annotated[
    Path | None, typer.Option("--plot", help="Also draw the result to this PNG, SVG or PDF file.")
]
WidthOption = Annotated[
    float | None, typer.Option(metavar="INCHES", help="The figure's width. By default, a page's.")
]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace a file that is in the way.")]
SeedOption = Annotated[int, typer.Option(min=0, help="The same seed gives the same draws.")]


@dataclass(frozen=True)
class Showing:
    """The options that say how a result is shown."""

    form: FormatOption = Format.TABLE
    plot: PlotOption = None
    width: WidthOption = None
    force: ForceOption = False

    def check(self) -> None:
        """Refuse a figure that could not be saved, before the work is done."""
        if self.plot is not None:
            from dsep import plotting
            from dsep.plotting.paper import page_of

            with page_of(self.width):
                plotting.check_savable(self.plot, overwrite=self.force)
        elif self.width is not None:
            raise DsepError("--width is that of a figure. Add --plot FILE, or leave it out.")

    def show(self, result: Result | None, notes: Sequence[str] = (), cases: int | None = 0) -> None:
        """Show a result with its notes, each once. One on data starts with the number of `cases`.

        Rows have no room for words, so with JSON or CSV those go to standard error.
        """
        is_prose = result is not None and self.form is Format.TABLE
        said: list[str] = []
        if result is not None and (notes or cases):
            said = [block for block in result.blocks() if isinstance(block, str)]
        elif result is not None and not is_prose:
            said = list(result.summary().get("notes", ()))
        basis = []
        if cases and not (said and f" {counted(cases, 'case')}" in said[0]):
            basis = [f"This rests on {counted(cases, 'case')} in the data."]
        unsaid = [note for note in notes if note not in said]

        if is_prose and basis:
            print(as_text(basis), end="\n\n")
        if result is not None:
            self._draw(result)
            self._print(result)
        if after := unsaid if is_prose else [*basis, *said, *unsaid]:
            print(f"\n{as_text(after)}", file=sys.stdout if is_prose else sys.stderr)

    def _draw(self, result: Result) -> None:
        if self.plot is not None:
            from dsep import plotting

            with progress_bar("Drawing") as progress:
                figure = plotting.plot(result, width=self.width)
                pages = plotting.save(figure, self.plot, overwrite=self.force, progress=progress)
            if len(pages) > 1:
                print(printable(f"Drew {pages[0]} to {pages[-1]}."), file=sys.stderr)

    def _print(self, result: Result) -> None:
        if self.form is Format.CSV:
            result.write_csv(sys.stdout)
        elif self.form is Format.JSON:
            result.write_json(sys.stdout)
            print()
        else:
            print(result)


def write_new(text: str, output: Path | None, *, force: bool = False) -> None:
    """Print the text of a study or graph, or write it to a file where nothing would be lost."""
    if output is not None:
        check_replaceable(
            output, overwrite=force, is_superseded=lambda old: old.read_bytes() == text.encode()
        )
        write_text(output, text)
    elif force:
        raise DsepError("--force replaces a file. Name one with --output, or leave it out.")
    else:
        sys.stdout.write(printable(text) if sys.stdout.isatty() else text)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A `Progress` that draws a bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield quietly
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
