"""Commands that need only a graph."""

import re
from collections.abc import Collection
from contextlib import nullcontext
from enum import StrEnum
from typing import Annotated, Any

import typer

import dsep
from dsep.cli.clues import named_nodes
from dsep.cli.inputs import (
    ExampleOption,
    FileArgument,
    GraphOption,
    OutputOption,
    option,
    read_graph,
)
from dsep.cli.output import (
    ForceOption,
    Format,
    FormatOption,
    PlotOption,
    check_plot,
    progress_bar,
    show,
    write_new,
)
from dsep.errors import DsepError
from dsep.wording import listing

commands = typer.Typer()

Texts = list[str] | None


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


@commands.command()
def independencies(
    file: FileArgument = None,
    example: ExampleOption = None,
    graph: GraphOption = None,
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
    form: FormatOption = Format.TABLE,
    plot: PlotOption = None,
    force: ForceOption = False,
) -> None:
    """List the conditional independencies that a graph implies."""
    check_plot(plot, force=force)
    theory, study = read_graph(file, example, graph)
    if study is not None:
        theory = study.model.theta_graph
    if per_pair is not None and kind is not Listing.MINIMAL:
        raise DsepError(f"--per-pair caps minimal separators. Drop it, or drop --list {kind}.")
    selected = theory.selected
    if kind is Listing.BASIS:
        show(dsep.markov_basis(theory, given=selected), form, plot, force=force)
    else:
        found = dsep.implied_independencies(
            theory, separators=kind, per_pair=per_pair, given=selected
        )
        show(found, form, plot, force=force)


@commands.command()
def adjust(
    file: FileArgument = None,
    example: ExampleOption = None,
    graph: GraphOption = None,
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
    theory, study = read_graph(file, example, graph)
    if study is not None:
        theory = study.model.theta_graph
        if study.spec.query and not (cause and outcome):
            asked = study.case().screen(())
            cause, outcome = cause or asked.cause, outcome or asked.outcome

    def nodes(flag: str, *texts: str | None) -> frozenset[str] | None:
        if texts in ((), (None,)):
            return None
        listed = (text for text in texts if text in theory or text != "nothing")
        return frozenset().union(*(named_nodes(theory, flag, text) for text in listed))

    ends = nodes("--cause", cause), nodes("--outcome", outcome)
    if test:
        adjusted = nodes("--test", *test)
        show(dsep.check_adjustment(theory, *ends, adjusted=adjusted, effect=effect.value), form)
    else:
        included = nodes("--including", *including or ())
        show(dsep.adjustment_sets(theory, *ends, effect=effect.value, including=included), form)


@commands.command()
def convert(
    file: FileArgument = None,
    example: ExampleOption = None,
    graph: GraphOption = None,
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
    from dsep.formats.files import WRITERS, holds_tables, language_of, write_graph

    theory, study = read_graph(file, example, graph)
    if thetas:
        theory = theory.with_thetas() if study is None else study.model.theta_graph
    chosen = language or (Language.DAGITTY if output is None else language_of(output))
    if output is None:
        write_new(WRITERS[chosen](theory) + "\n", None, force=force)
    else:
        write_graph(theory, output, language=chosen, overwrite=force)
    written = (
        dsep.Graph.parse(WRITERS[chosen](theory)) if theory.positions or theory.labels else theory
    )
    lost = [
        part
        for part in ("positions", "labels")
        if len(getattr(written, part)) < len(getattr(theory, part))
    ]
    if lost:
        typer.echo(f"The nodes' {listing(lost)} are left out; dagitty and DOT keep them.", err=True)
    if file is not None and holds_tables(file):
        typer.echo("The network's values and tables are left out.", err=True)
    if theory.confounds and study is not None:
        typer.echo(
            "Other tools read A <-> B as a hidden common cause. For the study's own reading, "
            "add --thetas.",
            err=True,
        )


@commands.command()
def family(
    clues: Annotated[
        int | None, option("--clues", "N", "The book's family with this many clues (default 1).")
    ] = None,
    nodes: Annotated[Texts, option("--nodes", "A,B,C", "Instead, the DAGs on these nodes.")] = None,
    require: Annotated[Texts, option("--require", "ARROWS", 'Edges to have: "A -> B".')] = None,
    forbid: Annotated[Texts, option("--forbid", "ARROWS", "Edges not to have.")] = None,
    ancestry: Annotated[
        Texts, option("--ancestry", "ARROWS", "With --nodes: causes, direct or not.")
    ] = None,
    roots: Annotated[Texts, option("--roots", "NAMES", "With --nodes: uncaused nodes.")] = None,
    cause: Annotated[Texts, option("--cause", "NAME", "With --nodes: the cause.")] = None,
    outcome: Annotated[Texts, option("--outcome", "NAME", "With --nodes: the outcome.")] = None,
    query: Annotated[Texts, option("--query", "NAMES", "With --nodes: the query.")] = None,
    latent: Annotated[Texts, option("--latent", "NAMES", "With --nodes: latent nodes.")] = None,
    connectivity: Annotated[
        str | None, option("--connectivity", "KIND", "any, no_isolated_node or weakly_connected.")
    ] = None,
    unlabelled: Annotated[
        bool, option("--up-to-relabelling", "", "Count graphs once if only clues' names differ.")
    ] = False,
    about: Annotated[
        str | None, option("--about", "CLUE", "The clue to describe (default: the first).")
    ] = None,
    role: Annotated[Texts, option("--role", "ROLE", "Keep graphs whose clue has it.")] = None,
    informative: Annotated[
        Texts,
        option("--informative-given", "SET", "Keep graphs whose clue can then teach: 0, X, XY."),
    ] = None,
    uninformative: Annotated[
        Texts, option("--uninformative-given", "SET", "Keep graphs whose clue then cannot.")
    ] = None,
    census: Annotated[bool, option("--census", "", "Count the graphs, not list them.")] = False,
    by: Annotated[
        str | None, option("--by", "KIND", "Count by informativeness (the default) or by role.")
    ] = None,
    workers: Annotated[int, typer.Option(min=1, max=61, help="Processes to share a census.")] = 1,
    limit: Annotated[
        float | None, option("--limit", "N", "Refuse a family of more graphs (default 2e9).")
    ] = None,
    form: FormatOption = Format.TABLE,
    plot: PlotOption = None,
    force: ForceOption = False,
) -> None:
    """List or count a family of graphs, by default the 34 of Figure 7.4."""
    check_plot(plot, force=force)
    edges = {"required": require, "forbidden": forbid, "ancestry": ancestry}
    parts = {"roots": roots, "cause": cause, "outcome": outcome, "query": query, "latent": latent}
    rules: dict[str, Any] = {key: "; ".join(texts) for key, texts in edges.items() if texts}
    rules |= {key: _names(texts) for key, texts in parts.items() if texts}
    rules |= {"labelled": not unlabelled} | ({} if limit is None else {"limit": limit})
    if connectivity is not None:
        rules["connectivity"] = connectivity.lower().replace("-", "_")
    if nodes and clues is not None:
        raise DsepError("--clues and --nodes each state a family. Give one of them.")
    if not nodes and (fixed := rules.keys() & {*parts, "ancestry"}):
        raise DsepError(
            f"The book's family has its own --{min(fixed)}. Add --nodes to state yours."
        )
    if nodes:
        graphs = dsep.graph_family(_names(nodes), **rules)
    else:
        graphs = dsep.clue_family(1 if clues is None else clues, **rules)
    graphs = (graphs if about is None else graphs.about(about)).where(
        role=[re.sub("[-_]", " ", name.lower()) for name in _names(role or [])]
    )
    for text in informative or ():
        graphs = graphs.where(informative_given=_observed(text, graphs.nodes))
    for text in uninformative or ():
        graphs = graphs.where(uninformative_given=_observed(text, graphs.nodes))
    if census or by or workers > 1:
        show(_census(graphs, by or "informativeness", workers), form, plot, force=force)
    else:
        show(graphs, form, plot, force=force)


def _census(graphs: "dsep.Family", by: str, workers: int) -> "dsep.Census":
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Spawned, because forking is unsafe while the progress bar's thread runs.
    pool = ProcessPoolExecutor(workers, get_context("spawn")) if workers > 1 else nullcontext()
    with pool as executor, progress_bar("Counting graphs") as progress:
        return graphs.census(by=by, executor=executor, progress=progress)


def _names(texts: list[str]) -> list[str]:
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def _observed(text: str, nodes: Collection[str]) -> list[str]:
    """A set of nodes, as a list or as the family's own labels write it: 0, XY or Aid+Y."""
    if text in nodes:
        return [text]
    if text.lower() in ("0", "nothing", "none"):
        return []
    return list(text) if set(text) <= set(nodes) else _names(text.split("+"))
