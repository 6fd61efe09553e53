"""`dsep clues`: the graph's verdicts, for a study or for a bare graph."""

import re
from dataclasses import replace
from typing import Annotated

import typer

from dsep.cli.inputs import Inputs, option, study_command
from dsep.errors import DsepError, at
from dsep.graph import Graph, theta
from dsep.informativeness import informativeness_table
from dsep.results import Result
from dsep.verdicts import clue_verdicts

commands = typer.Typer()

Texts = list[str] | None


@study_command(commands, learns=False)
def clues(
    inputs: Inputs,
    clue: Annotated[Texts, option("--clue", "NAMES", "A clue, or a set A,B; repeatable.")] = None,
    over: Annotated[
        str | None, option("--over", "NAMES", "Tabulate verdicts given each subset of these.")
    ] = None,
    cause: Annotated[str | None, option("--cause", "NAME", "The cause, for roles.")] = None,
    outcome: Annotated[str | None, option("--outcome", "NAME", "The outcome, for roles.")] = None,
) -> Result:
    """Say which clues can be informative and why, from the graph alone.

    Here --query and --given may also be plain names, as in --query theta_Y --given X,Y.
    """
    plain_query = _is_plain(inputs.query) and not inputs.names_a_query and inputs.query != "theory"
    plain_given = _is_plain(inputs.given)
    labels, offered, roles = dict[str, str](), None, {"cause": cause, "outcome": outcome}
    has_values = inputs.found or (inputs.given and not plain_given)
    if plain_query and not (inputs.names_a_study or has_values):
        inputs.refuse("Which clues can teach depends on the graph alone.", "signs")
        graph, query, given = _bare_graph(inputs), frozenset[str](), frozenset[str]()
    else:
        asked = "1" if plain_query else inputs.query
        study = replace(inputs, query=asked, given="" if plain_given else inputs.given).study()
        if plain_query and study.has_rivals and not plain_given:  # which share no one graph
            study, plain_query = inputs.study(), False
        is_single = all(text in study.case().clues for text in clue or ())
        if is_single and not (plain_query or plain_given or over or cause or outcome):
            with at("--clue"):
                study = study.replace(clues=clue) if clue else study
            return study.verdicts()
        found = study.model_case().screen(study.clues)
        graph, query, given, labels = found.graph, found.query, found.given, found.titles
        offered = study.clues if study.spec.clues else None
        roles = {"cause": cause or found.cause, "outcome": outcome or found.outcome}
    if plain_query:
        query = named_nodes(graph, "--query", inputs.query)
    if plain_given:
        given |= named_nodes(graph, "--given", inputs.given)
    given |= graph.selected
    sets = [named_nodes(graph, "--clue", text) for text in clue or ()]
    if over is None:
        return clue_verdicts(
            graph, query, given=given, clues=sets or offered, labels=labels, **roles
        )
    inputs.refuse("--over gives no roles.", "cause", "outcome")
    if any(len(names) > 1 for names in sets):
        raise DsepError("--over judges single clues. Give each its own --clue.")
    varied = named_nodes(graph, "--over", over)
    singles = frozenset().union(*sets) or None
    ordered = [node for node in graph.nodes if node in varied]
    return informativeness_table(graph, query, over=ordered, given=given - varied, clues=singles)


def _bare_graph(inputs: Inputs) -> Graph:
    """The graph, with its θ nodes if the question names one that it lacks."""
    graph = inputs.bare_graph()
    is_asked = re.search(rf"\b{theta('')}", f"{inputs.query} {inputs.given}")
    has_them = any(node.startswith(theta("")) for node in graph.nodes)
    return graph.with_thetas() if is_asked and not has_them else graph


def _is_plain(text: str | None) -> bool:
    """Whether `text` only lists names."""
    unquoted = re.sub(r'"[^"]*"|`[^`]*`', "_", text or "")
    return bool(unquoted) and not re.search(r"[][()=<>&|!*]", unquoted)


def named_nodes(graph: Graph, flag: str, text: str | None) -> frozenset[str]:
    """The nodes that an option lists, as in X,Y."""
    words = re.findall(r'"[^"]+"|`[^`]+`|[^,+]+', text or "")
    parts = [word.strip().strip('"`') for word in words]
    names = [name for part in parts for name in ([part] if part in graph else part.split())]
    with at(flag):
        return graph.known([text] if text and text in graph else names)
