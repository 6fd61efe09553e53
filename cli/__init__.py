"""The `dsep` command."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

import dsep
from dsep.cli import checks, clues, fitting, gallery, graphs, planning, report, selection, studies
from dsep.cli.app import commands as workbench
from dsep.display import printable
from dsep.errors import DsepError
from dsep.wording import on_command_line

app = typer.Typer(
    help="Choose what evidence to seek, from a causal theory and a case.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # y[x=1] is text, not markup
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(workbench)
for module in (
    planning,
    fitting,
    selection,
    checks,
    report,
    clues,
    studies,
    graphs,
    gallery,
):
    app.add_typer(module.commands)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"dsep {dsep.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends in one message and exit status 2; Ctrl-C, in 130."""
    if arguments is None:  # the process is ours, and collecting its modules takes a fifth of a run
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a study printed to a file must read back
    reader = on_command_line.set(True)
    try:
        app(arguments, prog_name="dsep")
    except DsepError as error:
        print(f"dsep: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    finally:
        on_command_line.reset(reader)
