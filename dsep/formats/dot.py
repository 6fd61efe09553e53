"""Graphviz's DOT language, and a quick drawing for notebooks."""

import re

from dsep.errors import DsepError
from dsep.formats.writing import in_quotes, marks_of
from dsep.graph import Graph

MAX_DRAWN = 300
"""The most nodes and edges together that a notebook draws; a larger graph shows as text."""


def parse_dot(text: str) -> Graph:
    """The graph in DOT text. Attributes that only style the drawing are ignored."""
    import networkx as nx
    import pygraphviz

    from dsep.formats.networks import from_networkx

    try:
        drawn = pygraphviz.AGraph(string=text)
    except (ValueError, UnicodeError):
        raise DsepError("This is not valid DOT. Check its braces, quotes and arrows.") from None
    network: nx.MultiGraph[str] = nx.MultiDiGraph() if drawn.is_directed() else nx.MultiGraph()
    for node in drawn.nodes():
        network.add_node(str(node), **node.attr)
    for edge in drawn.edges():
        network.add_edges_from([(str(edge[0]), str(edge[1]), dict(edge.attr))])
    graph = from_networkx(network, {node: node.replace("\\\\", "\\") for node in network})
    return graph


def write_dot(graph: Graph) -> str:
    """A `digraph` with every mark and position."""
    lines = []
    for node in graph.nodes:
        attributes = [f"{mark}=true" for mark in marks_of(graph, node)]
        if node in graph.latent:
            attributes.append("style=dashed")
        if node in graph.positions:
            x, y = graph.positions[node]
            attributes.append(f'pos="{x},{0.0 - y}"')  # Graphviz's y grows upwards
        lines.append(in_quotes(node) + (f" [{', '.join(attributes)}]" if attributes else ""))
    lines += [f"{in_quotes(a)} -> {in_quotes(b)}" for a, b in graph.edges]
    lines += [
        f"{in_quotes(a)} -> {in_quotes(b)} [dir=both, style=dashed, constraint=false]"
        for a, b in graph.confounds
    ]
    return "\n".join(["digraph {", "  rankdir=LR;", *(f"  {line};" for line in lines), "}"])


def draw_svg(graph: Graph) -> str | None:
    """The graph as an SVG picture, unless it is too large to read."""
    if len(graph.nodes) + len(graph.edges) + len(graph.confounds) > MAX_DRAWN:
        return None
    import pygraphviz

    picture: bytes = pygraphviz.AGraph(string=write_dot(graph)).draw(format="svg", prog="dot")
    return re.sub(r"^.*?(?=<svg)", "", picture.decode(), count=1, flags=re.S)
