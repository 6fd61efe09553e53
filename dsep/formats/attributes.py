"""What the attributes of nodes and edges mean in DOT, GML, GraphML and networkx."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from dsep.errors import DsepError
from dsep.graph import MARKS, Edge, Graph, Position

Attributes = dict[str, Any]

UNDIRECTED = "An edge without a direction makes this no DAG."


def attributed_graph(
    nodes: Mapping[str, Attributes],
    links: Iterable[tuple[str, str, Attributes]],
    *,
    upwards: bool = False,
) -> Graph:
    """The graph with these nodes and edges. `upwards` says that positions' y grows upwards."""
    edges: list[Edge] = []
    confounds: list[Edge] = []
    for a, b, attributes in links:
        kind = _direction(a, b, attributes)
        (confounds if kind == "both" else edges).append((b, a) if kind == "back" else (a, b))
    positions = {}
    for node, attributes in nodes.items():
        if "pos" in attributes:
            if (place := position(attributes["pos"])) is None:
                raise DsepError(f'The position of {node} is not two numbers. Write pos="1,2".')
            positions[node] = (place[0], 0.0 - place[1]) if upwards else place
    marks = {mark: [node for node in nodes if _has(nodes[node], mark)] for mark in MARKS}
    return Graph(edges, nodes=nodes, confounds=confounds, positions=positions, **marks)


def position(value: Any) -> Position | None:
    """The point that a pair or a text such as "1,2" gives, if it gives one."""
    try:
        x, y = map(float, value.rstrip("!").split(",") if isinstance(value, str) else value)
    except (TypeError, ValueError):
        return None
    return (x, y) if math.isfinite(x) and math.isfinite(y) else None


def is_set(value: object) -> bool:
    """Whether an attribute's value means yes."""
    return str(value).lower() in ("true", "yes", "1", "1.0")


def _has(attributes: Attributes, mark: str) -> bool:
    unobserved = str(attributes.get("observed")).lower() in ("no", "false", "0")  # DoWhy's mark
    return is_set(attributes.get(mark)) or (mark == "latent" and unobserved)


def _direction(a: str, b: str, attributes: Attributes) -> str:
    """Whether an edge points "forward", "back" or "both" ways, as Graphviz would draw it."""
    if attributes.get("type") == "bidirected":  # pgmpy's mark
        return "both"
    if "invis" in str(attributes.get("style")):
        raise DsepError(f"{a} -> {b} is invisible. Remove it, or its style if it is a real arrow.")
    stated = str(attributes.get("dir") or "forward")
    head = stated in ("forward", "both") and attributes.get("arrowhead") != "none"
    tail = stated in ("back", "both") and attributes.get("arrowtail") != "none"
    if not (head or tail):
        raise DsepError(f"{a} -- {b}: {UNDIRECTED} Direct it, or use dir=both for a confound.")
    return "both" if head and tail else "forward" if head else "back"
