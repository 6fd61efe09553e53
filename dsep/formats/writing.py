"""A graph as statements, as dagitty's model code, as DOT, or as a quick picture."""

from collections.abc import Callable, Mapping
from decimal import Decimal

from dsep.display import printable
from dsep.formats.attributes import flags_of, marks_of
from dsep.formats.spelling import in_quotes, spellings
from dsep.graph import Graph

MAX_PICTURED_PARTS = 300
"""The most nodes and edges together that a notebook draws; a larger graph shows as text."""


def write_statements(graph: Graph) -> str:
    """One line that states the nodes, edges, confounds and marks."""
    spelled = spellings(graph.nodes)
    linked = {node for pair in graph.edges + graph.confounds for node in pair}
    statements = _links(graph, spelled)
    for node in graph.nodes:
        if (marks := marks_of(graph, node)) or node not in linked:
            statements.append(spelled[node] + _bracketed(marks))
    return "; ".join(statements)


def write_dagitty(graph: Graph) -> str:
    """A `dag { ... }` block with every mark, position and label."""
    spelled = spellings(graph.nodes)
    spelled |= {node: in_quotes(node) for node in spelled if not node.isascii()}  # as it needs
    lines = []
    for node in graph.nodes:
        attributes = marks_of(graph, node)
        if node in graph.labels:
            attributes.append(f"label={in_quotes(graph.labels[node])}")
        if node in graph.positions:
            attributes.append(_position(*graph.positions[node]))
        lines.append(spelled[node] + _bracketed(attributes))
    return "\n".join(["dag {", *lines, *_links(graph, spelled), "}"])


def write_dot(graph: Graph, spelled: Callable[[str], str] = in_quotes) -> str:
    """A `digraph` with every mark, position and label."""
    lines = []
    for node in graph.nodes:
        attributes = [f"{flag}=true" for flag in flags_of(graph, node)]
        if node in graph.latent:
            attributes.append("style=dashed")
        if node in graph.labels:
            attributes.append(_dot_label(graph.labels[node]))
            if node.isdecimal():  # which would otherwise be read as called by its label
                attributes.append(f"name={in_quotes(node)}")
        if node in graph.positions:
            x, y = graph.positions[node]
            attributes.append(_position(x, 0.0 - y))  # Graphviz's y grows upwards
        lines.append(spelled(node) + _bracketed(attributes))
    lines += [f"{spelled(a)} -> {spelled(b)}" for a, b in graph.edges]
    confound = "[dir=both,style=dashed,constraint=false]"
    lines += [f"{spelled(a)} -> {spelled(b)} {confound}" for a, b in graph.confounds]
    return "\n".join(["digraph {", "  rankdir=LR;", *(f"  {line};" for line in lines), "}"])


def draw_svg(graph: Graph) -> str | None:
    """The graph as an SVG picture, unless it is too large to read."""
    if len(graph.nodes) + len(graph.edges) + len(graph.confounds) > MAX_PICTURED_PARTS:
        return None
    import pygraphviz

    # Graphviz gives some names a meaning, so it gets numbers, and the names as escaped labels.
    numbers = {node: str(place) for place, node in enumerate(graph.nodes)}
    labels = (f"{number} [{_dot_label(printable(node))}];" for node, number in numbers.items())
    text = write_dot(graph, numbers.__getitem__).removesuffix("}") + "".join(labels) + "}"
    picture: str = pygraphviz.AGraph(string=text).draw(format="svg", prog="dot").decode()
    return picture[picture.index("<svg") :]


def _dot_label(text: str) -> str:
    return f"label={in_quotes(text.replace('&', '&amp;'))}"


def _position(x: float, y: float) -> str:
    """Every digit is written, because dagitty reads 1e-05 as -5."""
    return f'pos="{Decimal(str(x)):f},{Decimal(str(y)):f}"'


def _links(graph: Graph, spelled: Mapping[str, str]) -> list[str]:
    kinds = (("->", graph.edges), ("<->", graph.confounds))
    return [f"{spelled[a]} {arrow} {spelled[b]}" for arrow, pairs in kinds for a, b in pairs]


def _bracketed(attributes: list[str]) -> str:
    return f" [{','.join(attributes)}]" if attributes else ""
