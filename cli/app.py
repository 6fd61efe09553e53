"""`dsep app`: the workbench, in a browser."""

from pathlib import Path
from typing import Annotated

import typer

from dsep.cli.output import ForceOption, progress_bar
from dsep.display import printable
from dsep.errors import DsepError

commands = typer.Typer()


@commands.command()
def app(
    study: Annotated[
        Path | None,
        typer.Argument(
            metavar="STUDY",
            help="A study to open or start, or a graph file. The default is study.toml.",
            show_default=False,
        ),
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Listen on this port.", show_default=False)
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Instead, build a static site that needs no Python."),
    ] = None,
    force: ForceOption = False,
) -> None:
    """Draw a theory and watch the ranking, in a browser.

    Every change is saved to the study file. The page is served to this computer only.
    """
    if export is None:
        _serve(study or Path("study.toml"), port, browser=not no_browser)
    elif study is not None or port is not None:
        raise DsepError("--export builds a site with no study in it. Name only its folder.")
    else:
        from dsep.app.site import build_site

        with progress_bar("Building the site") as progress:
            build_site(export, overwrite=force, progress=progress)
        print(printable(f"Built the site in {export}. Put that folder on any web server."))


def _serve(study: Path, port: int | None, *, browser: bool) -> None:
    import threading
    import webbrowser
    from contextlib import suppress

    from dsep.app.server import Workbench
    from dsep.app.store import store_for

    workbench = Workbench(store := store_for(study), port)
    print(printable(f"The workbench for {store.path} is at\n\n  {workbench.address}\n"))
    print("Keep this window open while you work. Ctrl-C stops it.", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[workbench.address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        workbench.run()
