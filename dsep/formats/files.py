"""Reading a graph or a network in any format, and writing a graph without loss."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from dsep.errors import DsepError, at, unknown
from dsep.files import FilePath, check_replaceable, read_text, write_text
from dsep.formats.network import BayesianNetwork
from dsep.formats.openings import check_readable, format_in
from dsep.formats.spelling import check_case
from dsep.graph import MARKS, Graph

# Each reader is loaded when it is needed, as "module.function".
GRAPH_READERS = {
    "statements": "statements.parse_graph",
    "DOT": "dot.parse_dot",
    "GML": "libraries.parse_gml",
    "GraphML": "libraries.parse_graphml",
    "Mermaid": "mermaid.parse_mermaid",
    "dagify": "dagify.parse_dagify",
    "bnlearn": "lists.parse_bnlearn",
    "Tetrad": "lists.parse_tetrad",
    "old dagitty": "lists.parse_old_dagitty",
}
NETWORK_READERS = {
    "BIF": "bif.parse_bif",
    "XMLBIF": "xml_networks.parse_xmlbif",
    "GeNIe": "xml_networks.parse_xdsl",
    "Hugin": "hugin.parse_hugin",
}
UNDECLARED = ("statements", "DOT", "Mermaid", "dagify")
"""The formats in which any new spelling makes a new node."""

WRITERS: dict[str, Callable[[Graph], str]] = {
    "statements": Graph.to_statements,
    "dagitty": Graph.to_dagitty,
    "dot": Graph.to_dot,
    "mermaid": Graph.to_mermaid,
}
SUFFIXES = {".txt": "statements", ".cq": "statements", ".dagitty": "dagitty"}
SUFFIXES |= {".dot": "dot", ".gv": "dot", ".mmd": "mermaid"}

FILE_NAME = re.compile(r"\w+\.(?:txt|cq|dagitty|dot|gv|mmd|gml|graphml|bif|xdsl|toml)")


def read_graph(path: FilePath) -> Graph:
    """The graph in a file of any format that we read."""
    text = read_text(path)
    with at(path):
        return parse_any(text)


def read_network(path: FilePath) -> BayesianNetwork:
    """The graph, values and tables in a file of BIF, XMLBIF, GeNIe's xdsl or Hugin's net."""
    text = read_text(path)
    with at(path):
        if (kind := format_in(text)) not in NETWORK_READERS:
            parse_any(text)  # which says more, if this is not even a graph
            raise DsepError(
                "It holds a graph, but no tables of chances. Name it as a graph, or save the "
                "network as BIF, XMLBIF, GeNIe's xdsl or Hugin's net."
            )
        network: BayesianNetwork = _reader(NETWORK_READERS[kind])(text).network()
        _check_nodes(network.graph)
    return network


def holds_tables(path: FilePath) -> bool:
    """Whether a file is in one of the formats of `read_network`. Only its opening is looked at."""
    return format_in(read_text(path)) in NETWORK_READERS


def parse_any(text: str, *, stored: bool = False) -> Graph:
    """The graph in a text of any format that we read.

    A `stored` text was written by a program, so names that look like slips are taken as meant.
    """
    if not isinstance(text, str):
        raise DsepError(f"A graph's text cannot be {type(text).__name__}. For a file, use read.")
    text = text.removeprefix("\ufeff")
    if FILE_NAME.fullmatch(text) and not stored:
        raise DsepError(f"{text} is a file's name, and not the text of a graph. Read it as a file.")
    kind = format_in(text)
    if kind in NETWORK_READERS:
        graph: Graph = _reader(NETWORK_READERS[kind])(text).graph()
    else:
        graph = _parse_graph(kind, text)
    _check_nodes(graph)
    if kind in UNDECLARED and not stored:
        check_case(graph.nodes, text)
    return graph


def language_of(path: FilePath) -> str:
    """The format that a file of this name is written in."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        with at(path):
            raise unknown(suffix, "an ending for a graph to be written", SUFFIXES)
    return SUFFIXES[suffix]


def write_graph(
    graph: Graph, path: FilePath, *, language: str | None = None, overwrite: bool = False
) -> None:
    """Write a key of `WRITERS`, by default the one that the file's ending names."""
    writer = WRITERS[language or language_of(path)]

    def is_superseded(file: Path) -> bool:
        try:
            old = parse_any(text := read_text(file), stored=True)
        except DsepError:
            return False
        return text.replace("\r\n", "\n") == writer(old) + "\n" and _facts(old) <= _facts(graph)

    check_replaceable(path, overwrite=overwrite, is_superseded=is_superseded)
    write_text(path, writer(graph) + "\n")


def _reader(name: str) -> Any:
    module, function = name.split(".")
    return getattr(import_module(f"dsep.formats.{module}"), function)


def _parse_graph(kind: str, text: str) -> Graph:
    reader: Callable[[str], Graph] = _reader(GRAPH_READERS[kind])
    if kind != "statements":
        return reader(text)
    try:  # any text of no other kind is tried as statements
        graph = reader(text)
    except DsepError:
        check_readable(text)
        raise
    if not graph.edges and "\n" in text.strip():
        check_readable(text)  # the cells of a table can pass for lone nodes
    return graph


def _check_nodes(graph: Graph) -> None:
    if not graph.nodes:
        raise DsepError("The graph is empty. Write statements such as X -> M -> Y.")


def _facts(graph: Graph) -> set[tuple[str, object]]:
    """Everything that a file of the graph can say."""
    parts = {part: getattr(graph, part) for part in ("nodes", "edges", "confounds", *MARKS)}
    parts |= {"positions": graph.positions.items(), "labels": graph.labels.items()}
    return {(part, fact) for part, facts in parts.items() for fact in facts}
