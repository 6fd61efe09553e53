"""`dsep family`: list or count a family of graphs, or rank the clues over it."""

import re
from collections.abc import Collection
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

import dsep
from dsep.cli.clues import Texts
from dsep.cli.inputs import option
from dsep.cli.output import (
    ForceOption,
    Format,
    FormatOption,
    PlotOption,
    Showing,
    WidthOption,
    progress_bar,
)
from dsep.errors import DsepError
from dsep.results import Result

commands = typer.Typer()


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
    signs: Annotated[
        str | None, option("--signs", "SIGN", "Rank the clues, with +, - or ? on every arrow.")
    ] = None,
    ask: Annotated[
        str | None, option("--ask", "QUERY", "Rank for this. Default: the query node is 1.")
    ] = None,
    given: Annotated[str | None, option("--given", "TEXT", 'Rank knowing this: "X==1".')] = None,
    weights: Annotated[
        str | None, option("--weights", "1,2,...", "Rank with these prior odds of the graphs.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Save them as a study."),
    ] = None,
    form: FormatOption = Format.TABLE,
    plot: PlotOption = None,
    width: WidthOption = None,
    force: ForceOption = False,
) -> None:
    """List or count a family of graphs, by default the 34 of Figure 7.4, or rank clues over it."""
    showing = Showing(form, plot, width, force)
    showing.check()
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
    is_counted, is_ranked = census or by or workers > 1, signs or ask or given or weights or output
    if is_counted and is_ranked:
        raise DsepError("A census counts graphs, and takes no beliefs. Ask for one or the other.")
    result: Result = graphs
    if is_counted:
        result = _census(graphs, by or "informativeness", workers)
    elif is_ranked:
        from dsep.design.studies.families import rank_family

        beliefs: dict[str, Any] = {} if signs is None else {"signs": signs}
        result = ranked = rank_family(graphs, ask, given, weights=_odds(weights), **beliefs)
        if output is not None:
            ranked.study.save(output, overwrite=force)
    showing.show(result)


def _odds(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(odds) for odds in _names([text])]
    except ValueError:
        raise DsepError("--weights takes a number for each graph, as in 1,2,0.5.") from None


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
