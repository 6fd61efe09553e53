"""Commands that need only a graph."""

from enum import StrEnum
from typing import Annotated

import typer

import dsep
from dsep.cli import families
from dsep.cli.clues import Texts, named_nodes
from dsep.cli.inputs import (
    Inputs,
    OutputOption,
    option,
    study_command,
)
from dsep.cli.output import (
    ForceOption,
    Format,
    FormatOption,
    Showing,
    write_new,
)
from dsep.errors import DsepError
from dsep.results import Result
from dsep.wording import listing

commands = typer.Typer()
graph_command = study_command(commands, believes=False, asks=False, learns=False)


class Listing(StrEnum):
    """Which independencies to list."""

    MINIMAL = "minimal"
    SMALLEST = "smallest"
    BASIS = "basis"


class EffectKind(StrEnum):
    """Which effect to adjust for."""

    TOTAL = "total"
    DIRECT = "direct"


class Language(StrEnum):
    """The formats that a graph can be written in."""

    STATEMENTS = "statements"
    DAGITTY = "dagitty"
    DOT = "dot"
    MERMAID = "mermaid"


@graph_command
def independencies(
    inputs: Inputs,
    kind: Annotated[
        Listing,
        typer.Option(
            "--list",
            case_sensitive=False,
            help="Each pair's minimal separators, one smallest for each, or the Markov basis.",
        ),
    ] = Listing.MINIMAL,
    per_pair: Annotated[
        int | None, option("--per-pair", "N", "At most this many minimal separators of a pair.")
    ] = None,
) -> Result:
    """List the conditional independencies that a graph implies."""
    dag = inputs.any_graph(thetas=True)
    if per_pair is not None and kind is not Listing.MINIMAL:
        raise DsepError(f"--per-pair caps minimal separators. Drop it, or drop --list {kind}.")
    if kind is Listing.BASIS:
        return dsep.markov_basis(dag, given=dag.selected)
    return dsep.implied_independencies(dag, separators=kind, per_pair=per_pair, given=dag.selected)


@graph_command
def adjust(
    inputs: Inputs,
    cause: Annotated[str | None, option("--cause", "NAMES", "Default: the exposure.")] = None,
    outcome: Annotated[str | None, option("--outcome", "NAMES", "Default: as marked.")] = None,
    effect: Annotated[
        EffectKind, typer.Option(case_sensitive=False, help="By every path, or by the arrow alone.")
    ] = EffectKind.TOTAL,
    including: Annotated[
        Texts, option("--including", "NAMES", "In every set. Default: those marked adjusted.")
    ] = None,
    test: Annotated[Texts, option("--test", "NAMES", 'Test this set: A,B or "nothing".')] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the sets of nodes to adjust for in estimating an effect, or test one."""
    if test and including:
        raise DsepError("--test judges one whole set. Put the nodes of --including in it.")
    dag = inputs.any_graph(thetas=True)
    if inputs.names_a_study and inputs.study().spec.query and not (cause and outcome):
        asked = inputs.study().model_case().screen(())
        cause, outcome = cause or asked.cause, outcome or asked.outcome

    def nodes(flag: str, *texts: str | None) -> frozenset[str] | None:
        if texts in ((), (None,)):
            return None
        listed = (text for text in texts if text in dag or text != "nothing")
        return frozenset().union(*(named_nodes(dag, flag, text) for text in listed))

    ends = nodes("--cause", cause), nodes("--outcome", outcome)
    found: Result
    if test:
        adjusted = nodes("--test", *test)
        found = dsep.check_adjustment(dag, *ends, adjusted=adjusted, effect=effect.value)
    else:
        included = nodes("--including", *including or ())
        found = dsep.adjustment_sets(dag, *ends, effect=effect.value, including=included)
    Showing(form).show(found)


@graph_command
def convert(
    inputs: Inputs,
    language: Annotated[
        Language | None,
        typer.Option(
            "--to", case_sensitive=False, help="Default: by the ending of --output, else dagitty."
        ),
    ] = None,
    thetas: Annotated[bool, option("--thetas", "", "Add each node's type as a node.")] = False,
    output: OutputOption = None,
    force: ForceOption = False,
) -> None:
    """Write a graph as statements, dagitty, DOT or Mermaid."""
    from dsep.formats.files import WRITERS, language_of, write_graph

    dag = inputs.any_graph(thetas=thetas)
    if thetas and not inputs.names_a_study:
        dag = dag.with_thetas()
    chosen = language or (Language.DAGITTY if output is None else language_of(output))
    if output is None:
        write_new(WRITERS[chosen](dag) + "\n", None, force=force)
    else:
        write_graph(dag, output, language=chosen, overwrite=force)
    written = dsep.Graph.parse(WRITERS[chosen](dag)) if dag.positions or dag.labels else dag
    lost = [
        part
        for part in ("positions", "labels")
        if len(getattr(written, part)) < len(getattr(dag, part))
    ]
    if lost:
        typer.echo(f"The nodes' {listing(lost)} are left out; dagitty and DOT keep them.", err=True)
    if inputs.names_a_network:
        typer.echo("The network's values and tables are left out.", err=True)
    if dag.confounds and inputs.names_a_study:
        typer.echo(
            "Other tools read A <-> B as a hidden common cause. For the study's own reading, "
            "add --thetas.",
            err=True,
        )


commands.add_typer(families.commands)
