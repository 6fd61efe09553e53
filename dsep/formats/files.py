"""Graph files and texts: which format one holds, and which to write."""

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
OPENING = re.compile(
    r"""(?:\s|(?:\#|//)[^\n]*+|/\*.*?\*/)*+(?:
        (?P<graphml> <(?:\?xml|graphml|!--) )
      | (?P<gml> (?:(?:Creator|Version)\s+(?:"[^"]*"|\S+)\s+)*+ graph\s*\[\s*\w+(?:\s*\[|\s+["\d]) )
      | (?P<bif> network\s+(?:"[^"]*"|[\w.-]+)?\s*\{ )
      | (?P<dot> (?:strict\s+)?(?:di)?graph\b\s*+(?:"[^"]*"|\w+)?\s*\{ )
    )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def read_graph(path: FilePath) -> Graph:
    """The graph in a file of any format that we read."""
    text = read_text(path)
    with at(path):
        return parse_any(text)


def parse_any(text: str) -> Graph:
    """The graph in a text of any format that we read."""
    if not isinstance(text, str):
        raise DsepError(f"A graph's text cannot be {type(text).__name__}. For a file, use read.")
    text = text.removeprefix("\ufeff")
    opening = OPENING.match(text)
    graph = _parser_for(opening.lastgroup if opening else None)(text)
    if not graph.nodes:
        raise DsepError("The graph is empty. Write statements such as X -> M -> Y.")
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


def _parser_for(kind: str | None) -> Callable[[str], Graph]:
    if kind is None:
        from dsep.formats.statements import parse_graph

        return parse_graph
    if kind in ("dot", "bif"):
        from dsep.formats import bif, dot

        return dot.parse_dot if kind == "dot" else bif.parse_bif
    from dsep.formats import networks  # which loads networkx

    return networks.parse_gml if kind == "gml" else networks.parse_graphml
