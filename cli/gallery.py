"""`dsep gallery`: the examples, as a site to browse."""

from pathlib import Path
from typing import Annotated

import typer

from dsep.cli.output import progress_bar
from dsep.display import printable

commands = typer.Typer()


@commands.command()
def gallery(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="A new or empty folder.")
    ] = Path("dsep-gallery"),
) -> None:
    """Build a site of worked examples and the book's figures, to browse offline.

    It computes every figure, which takes a little while. No file of yours is ever replaced.
    """
    from dsep.gallery.site import build_site

    with progress_bar("Running the examples") as progress:
        index = build_site(output, progress=progress)
    print(printable(f"Open {index} in a browser."))
