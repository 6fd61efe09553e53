"""How every command shows its result and its progress."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from dsep.display import printable
from dsep.errors import DsepError
from dsep.files import write_text
from dsep.progress import Progress, quietly
from dsep.results import Result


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
ForceOption = Annotated[bool, typer.Option("--force", help="Replace a file that is in the way.")]
SeedOption = Annotated[int, typer.Option(min=0, help="The same seed gives the same draws.")]


def show(result: Result, form: Format, plot: Path | None = None, *, force: bool = False) -> None:
    """Print a result, and draw it if asked."""
    if plot is not None:
        from dsep import plotting

        with progress_bar("Drawing") as progress:
            pages = plotting.save(plotting.plot(result), plot, progress=progress)
        if len(pages) > 1:
            print(printable(f"Drew {pages[0]} to {pages[-1]}."), file=sys.stderr)
    if form is Format.CSV:
        sys.stdout.write(result.to_csv())
    else:
        print(result.to_json() if form is Format.JSON else result)


def write_new(text: str, output: Path | None) -> None:
    """Print the text of a study, or write it to a file that nobody has filled in yet."""
    if output is None:
        sys.stdout.write(printable(text) if sys.stdout.isatty() else text)
    elif output.exists():
        raise DsepError(f"{output} already exists. Choose another name, or delete it first.")
    else:
        write_text(output, text)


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
