"""What the attributes of nodes and edges mean, in every format that has them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from dsep.errors import DsepError, at
from dsep.graph import MARKS, Edge, Graph, Position

Attributes = dict[str, Any]

UNDIRECTED = "An edge without a direction makes this no DAG."

SYNONYMS = {"unobserved": "latent", "hidden": "latent", "treatment": "exposure"}
TRUTHS = dict.fromkeys(("true", "yes", "1", "1.0"), True)
TRUTHS |= dict.fromkeys(("false", "no", "0", "0.0"), False)

HIDDEN = re.compile(r"\b(?:unobserved|unmeasured)\b", re.IGNORECASE)
"""Words by which a drawing shows a latent node, as in DoWhy's "Unobserved Confounders"."""

POINTED = re.compile(
    r"o?[lr]?(?:normal|vee)|(?:half)?open|empty"  # Graphviz's arrowheads
    r"|standard|(?:white_)?delta|plain|short|concave|convex"  # and yEd's
)
ROUND = re.compile("dot|circle")


def attributed_graph(
    nodes: Mapping[Any, Attributes],
    links: Iterable[tuple[Any, Any, Attributes]],
    *,
    names: Mapping[Any, object] | None = None,
    upwards: bool = False,
) -> Graph:
    """The graph with these nodes and edges. `upwards` says that positions' y grows upwards.

    Each node is called by its entry in `names`, or else by its own text.
    """
    name = _distinct({node: (names or {}).get(node, node) for node in nodes})
    edges: list[Edge] = []
    confounds: list[Edge] = []
    for tail, head, attributes in links:
        a, b = name[tail], name[head]
        kind = _direction(a, b, attributes) if attributes else "forward"
        (confounds if kind == "both" else edges).append((b, a) if kind == "back" else (a, b))
    marks: dict[str, list[str]] = {mark: [] for mark in MARKS}
    positions, labels = {}, {}
    for node, attributes in zip(name.values(), nodes.values(), strict=True):
        labels[node] = str(attributes.get("label") or "")
        with at(node):
            for mark in _marks(labels[node] or node, attributes):
                marks[mark].append(node)
        if "pos" in attributes:
            if (place := position(attributes["pos"])) is None:
                raise DsepError(f'The position of {node} is not two numbers. Write pos="1,2".')
            positions[node] = (place[0], 0.0 - place[1]) if upwards else place
        if "invis" in str(attributes.get("style")):
            raise DsepError(f"{node} is invisible. Remove it, or its style if it is a real node.")
    return Graph(
        edges, nodes=name.values(), confounds=confounds, positions=positions, labels=labels, **marks
    )


def names_for_numbers(nodes: Mapping[str, Attributes]) -> dict[str, object]:
    """What to call the nodes that a drawing only numbers: by their name or label, if any."""
    return {
        node: attributes.get("name") or attributes.get("label") or node
        for node, attributes in nodes.items()
        if node.isdecimal()
    }


def marks_of(graph: Graph, node: str) -> list[str]:
    """The marks that `node` carries, such as "latent"."""
    return [mark for mark in MARKS if node in getattr(graph, mark)]


def flags_of(graph: Graph, node: str) -> list[str]:
    """The attributes to set on `node`: its marks, and "observed" if its words suggest otherwise."""
    belied = node not in graph.latent and HIDDEN.search(f"{node} {graph.labels.get(node)}")
    return [*marks_of(graph, node), *(["observed"] if belied else [])]


def position(value: Any) -> Position | None:
    """The point that a pair or a text such as "1,2" gives, if it gives one."""
    try:
        x, y = map(float, value.rstrip("!").split(",") if isinstance(value, str) else value)
    except (TypeError, ValueError):
        return None
    return (x, y) if math.isfinite(x) and math.isfinite(y) else None


def truth(value: object) -> bool | None:
    """Whether an attribute's value means yes or no, if it means either."""
    return TRUTHS.get(str(value).lower())


def _distinct(names: Mapping[Any, object]) -> dict[Any, str]:
    lines = {node: re.sub(r"\s*[\r\n]\s*", " ", str(name)) for node, name in names.items()}
    for text, count in Counter(lines.values()).items():
        if count > 1:
            raise DsepError(f'{count} nodes are called "{text}". Give each its own name.')
    return lines


def _marks(shown: str, attributes: Attributes) -> list[str]:
    """The marks of a node that is drawn with the words `shown`."""
    stated = {"latent": bool(HIDDEN.search(shown))}
    for key, value in attributes.items():
        word = SYNONYMS.get(str(key).lower(), str(key).lower())
        if word in (*MARKS, "observed") and str(value) not in ("", "None", "nan"):
            if (holds := truth(value)) is None:
                raise DsepError(f"{key}={value} is neither yes nor no. Write {key}=true or false.")
            stated |= {"latent": not holds} if word == "observed" else {word: holds}
    return [mark for mark, holds in stated.items() if holds]


def _direction(a: str, b: str, attributes: Attributes) -> str:
    """Whether an edge points "forward", "back" or "both" ways, as Graphviz would draw it."""
    said = {str(key).lower(): str(value).lower() for key, value in attributes.items()}
    if "invis" in said.get("style", "") or said.get("color") == "transparent":
        raise DsepError(f"{a} -> {b} is invisible. Remove it, or its style if it is a real arrow.")
    if said.get("lhead") or said.get("ltail"):
        raise DsepError(f"{a} -> {b} is drawn to a whole cluster. Draw an arrow for each node.")
    kinds = {"bidirected": "both", "undirected": "none"}  # pgmpy's words
    stated = kinds.get(said.get("type", "")) or said.get("dir") or "forward"
    shapes = {"forward": said.get("arrowhead"), "back": said.get("arrowtail")}
    ends = {
        way: shape or "normal"
        for way, shape in shapes.items()
        if stated in (way, "both") and shape != "none"
    }
    if not ends:
        raise DsepError(f"{a} -- {b}: {UNDIRECTED} Give it an arrowhead, or two for a confound.")
    for shape in ends.values():
        if ROUND.search(shape) or (len(ends) > 1 and not POINTED.fullmatch(shape)):
            raise DsepError(
                f'The edge between {a} and {b} ends in "{shape}", which leaves its direction '
                "open, so this is no DAG. Give it one plain arrowhead, or two for a confound."
            )
    return "both" if len(ends) > 1 else next(iter(ends))
