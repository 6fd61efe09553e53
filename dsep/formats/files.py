"""Graph files: which format one holds, and which to write."""

import re
from collections.abc import Callable
from pathlib import Path

from dsep.errors import DsepError, at, unknown
from dsep.files import FilePath, read_text, write_text
from dsep.graph import Graph

WRITERS: dict[str, Callable[[Graph], str]] = {
    "statements": Graph.to_statements,
    "dagitty": Graph.to_dagitty,
    "dot": Graph.to_dot,
}
SUFFIXES = {".txt": "statements", ".cq": "statements", ".dagitty": "dagitty"}
SUFFIXES |= {".dot": "dot", ".gv": "dot"}

# A format is known by its opening words, because people save all of them as .txt.
COMMENTS = r"(?:\s|(?:#|//)[^\n]*+|/\*.*?\*/)*+"
OPENINGS = {
    "graphml": r"<(\?xml|graphml|!--)",
    "gml": r'((Creator|Version)\s+("[^"]*"|\S+)\s+)*graph\s*\[',
    "bif": r'network\s+("[^"]*"|[^\s{<>]+)\s*\{',
    "dot": r'(strict\s+)?(di)?graph\b\s*("[^"]*"|\w+)?\s*\{',
}


def read_graph(path: FilePath) -> Graph:
    """The graph in a file of any format that we read."""
    text = read_text(path)
    with at(path):
        graph = _parser_for(text)(text)
        if not graph.nodes:
            raise DsepError("The graph is empty. Is it the right file?")
    return graph


def format_of(path: FilePath) -> str:
    """The format that a file of this name is written in."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        with at(path):
            raise unknown(suffix, "an ending for a graph to be written", SUFFIXES)
    return SUFFIXES[suffix]


def write_graph(graph: Graph, path: FilePath) -> None:
    """Write the format that the file's ending names."""
    write_text(path, WRITERS[format_of(path)](graph) + "\n")


def _parser_for(text: str) -> Callable[[str], Graph]:
    kinds = (k for k, start in OPENINGS.items() if re.match(COMMENTS + start, text, re.I | re.S))
    if (kind := next(kinds, None)) is None:
        return Graph.parse
    from dsep.formats import dot, networks

    return {
        "graphml": networks.parse_graphml,
        "gml": networks.parse_gml,
        "bif": networks.parse_bif,
        "dot": dot.parse_dot,
    }[kind]
