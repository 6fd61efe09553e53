"""A graph as statements, or as dagitty's model code."""

import re
from collections.abc import Callable

from dsep.graph import MARKS, Graph
from dsep.syntax import is_word


def quoted(name: str) -> str:
    """`name` as a graph's text spells it."""
    return name if is_word(name) else in_quotes(name)


def in_quotes(name: str) -> str:
    """`name` between double quotes, with its own quotes and backslashes escaped."""
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


def marks_of(graph: Graph, node: str) -> list[str]:
    """The marks that `node` carries, such as "latent"."""
    return [mark for mark in MARKS if node in getattr(graph, mark)]


def write_statements(graph: Graph) -> str:
    """One line that states the nodes, edges, confounds and marks."""
    linked = {node for pair in graph.edges + graph.confounds for node in pair}
    statements = _links(graph, quoted)
    for node in graph.nodes:
        if (marks := marks_of(graph, node)) or node not in linked:
            statements.append(quoted(node) + _bracketed(marks))
    return "; ".join(statements)


def write_dagitty(graph: Graph) -> str:
    """A `dag { ... }` block with every mark and position."""

    def spelled(name: str) -> str:
        return quoted(name) if name.isascii() else in_quotes(name)  # dagitty's words are ASCII

    lines = []
    for node in graph.nodes:
        attributes = marks_of(graph, node)
        if node in graph.positions:
            attributes.append('pos="{},{}"'.format(*graph.positions[node]))
        lines.append(spelled(node) + _bracketed(attributes))
    return "\n".join(["dag {", *lines, *_links(graph, spelled), "}"])


def _links(graph: Graph, spelled: Callable[[str], str]) -> list[str]:
    kinds = (("->", graph.edges), ("<->", graph.confounds))
    return [f"{spelled(a)} {arrow} {spelled(b)}" for arrow, pairs in kinds for a, b in pairs]


def _bracketed(attributes: list[str]) -> str:
    return f" [{','.join(attributes)}]" if attributes else ""
