"""A graph as statements, as dagitty's model code, as DOT, or as a quick picture."""

import re
from collections.abc import Callable

from dsep.display import printable
from dsep.graph import MARKS, Graph
from dsep.syntax import is_word

MAX_DRAWN = 300
"""The most nodes and edges together that a notebook draws; a larger graph shows as text."""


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


def write_dot(graph: Graph, spelled: Callable[[str], str] = in_quotes) -> str:
    """A `digraph` with every mark and position."""
    lines = []
    for node in graph.nodes:
        attributes = [f"{mark}=true" for mark in marks_of(graph, node)]
        if node in graph.latent:
            attributes.append("style=dashed")
        if node in graph.positions:
            x, y = graph.positions[node]
            attributes.append(f'pos="{x},{0.0 - y}"')  # Graphviz's y grows upwards
        lines.append(spelled(node) + _bracketed(attributes))
    lines += [f"{spelled(a)} -> {spelled(b)}" for a, b in graph.edges]
    confound = "[dir=both,style=dashed,constraint=false]"
    lines += [f"{spelled(a)} -> {spelled(b)} {confound}" for a, b in graph.confounds]
    return "\n".join(["digraph {", "  rankdir=LR;", *(f"  {line};" for line in lines), "}"])


def draw_svg(graph: Graph) -> str | None:
    """The graph as an SVG picture, unless it is too large to read."""
    if len(graph.nodes) + len(graph.edges) + len(graph.confounds) > MAX_DRAWN:
        return None
    import pygraphviz

    # Graphviz gives some names a meaning, so it gets numbers, and the names as escaped labels.
    numbers = {node: str(place) for place, node in enumerate(graph.nodes)}
    labels = (
        f"{number} [label={in_quotes(printable(node).replace('&', '&amp;'))}];"
        for node, number in numbers.items()
    )
    text = write_dot(graph, numbers.__getitem__).removesuffix("}") + "".join(labels) + "}"
    picture: str = pygraphviz.AGraph(string=text).draw(format="svg", prog="dot").decode()
    return picture[picture.index("<svg") :]


def _links(graph: Graph, spelled: Callable[[str], str]) -> list[str]:
    kinds = (("->", graph.edges), ("<->", graph.confounds))
    return [f"{spelled(a)} {arrow} {spelled(b)}" for arrow, pairs in kinds for a, b in pairs]


def _bracketed(attributes: list[str]) -> str:
    return f" [{','.join(attributes)}]" if attributes else ""
