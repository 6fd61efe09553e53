"""What Graphviz does for a drawing: layers of nodes, and detours around them.

It sees numbered boxes only, never a name or a label.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dsep.graph import Edge
from dsep.plotting.shapes import Array, Box, Curve, Size, bezier

_THOROUGH_UP_TO = 120
"""Past this many edges, Graphviz stops improving a layout early."""


def layers(
    sizes: Mapping[str, Size],
    edges: Sequence[Edge],
    *,
    loose: Sequence[Edge],
    abreast: Sequence[Edge],
    across: bool,
    gap: float,
    spacing: float,
) -> tuple[dict[str, Box], list[Curve]]:
    """Lay `edges` out to the right if `across`, or else down; and give their curves.

    Pairs in `abreast` are neighbours in a layer, the first on top. `loose` pairs are kept near.
    Layers are `gap` apart, and the nodes of one `spacing`.
    """
    effort = {} if len(edges) <= _THOROUGH_UP_TO else {"nslimit": 2, "mclimit": 0.3}
    graph, number = _numbered(
        sizes,
        rankdir="LR" if across else "TB",
        ranksep=gap / 72,
        nodesep=spacing * (1.5 if loose else 1) / 72,
        **effort,
    )
    for pair in abreast:
        ends = [number[node] for node in pair]
        cluster = graph.add_subgraph(ends, f"cluster{ends[0]}", margin=0)
        cluster.add_subgraph(ends, f"layer{ends[0]}", rank="same")
    for a, b in edges:
        graph.add_edge(number[a], number[b], key="arrow")
    for a, b in loose:
        graph.add_edge(number[a], number[b], key="loose", minlen=0)
    graph.layout("dot")
    centres = {node: _points(graph.get_node(number[node]))[0] for node in sizes}
    curves = [_spline(graph.get_edge(number[a], number[b], "arrow")) for a, b in edges]
    graph.close()
    upside_down = across and sum(centres[a][1] - centres[b][1] for a, b in abreast) < 0
    up = -1 if upside_down else 1
    boxes = {node: Box(x, up * y, *sizes[node]) for node, (x, y) in centres.items()}
    return boxes, [curve * (1, up) for curve in curves]


def detours(boxes: Mapping[str, Box], pairs: Sequence[Edge]) -> list[Curve]:
    """For each pair of boxes, a short curve that goes around every other."""
    sizes = {node: (box.width, box.height) for node, box in boxes.items()}
    graph, number = _numbered(sizes, splines="true", esep="+5", notranslate="true")
    for node, box in boxes.items():
        graph.get_node(number[node]).attr["pos"] = f"{box.x},{box.y}"
    edges = [(number[a], number[b]) for a, b in pairs]
    graph.add_edges_from(edges)
    graph.layout("nop")
    curves = [_spline(graph.get_edge(*edge)) for edge in edges]
    graph.close()
    return curves


def _numbered(sizes: Mapping[str, Size], **settings: object) -> tuple[Any, dict[str, int]]:
    import pygraphviz

    graph = pygraphviz.AGraph(directed=True, strict=False)
    graph.graph_attr.update(settings)
    graph.node_attr.update(label="", shape="box", fixedsize="true")
    graph.edge_attr.update(dir="none")
    number = {node: place for place, node in enumerate(sizes)}
    for node, (width, height) in sizes.items():
        graph.add_node(number[node], width=width / 72, height=height / 72)
    return graph, number


def _points(item: Any) -> Array:
    return np.array((item.attr["pos"] or "").replace(",", " ").split(), float).reshape(-1, 2)


def _spline(edge: Any) -> Curve:
    """The cubic pieces of an edge as one curve, which is empty if Graphviz found none."""
    controls = _points(edge)
    pieces = [bezier(controls[k : k + 4], 16)[1:] for k in range(0, len(controls) - 3, 3)]
    return np.vstack([controls[:1], *pieces])
