"""Where the nodes of a graph go, and the curves that join them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from dsep.graph import Edge, Graph, Position, theta
from dsep.plotting.graphviz import detours, layers
from dsep.plotting.routing import Router
from dsep.plotting.shapes import Array, Box, Curve, Size, norm, sampled
from dsep.plotting.style import PAGE_WIDTH

Arrangement = Literal["auto", "right", "down"]

_PAGE = np.array([72 * PAGE_WIDTH, 72 * 8.0])
_GAP = 34.0
"""The least length of an arrow: enough for its head and a sign."""


@dataclass(frozen=True)
class Layout:
    """A box for each node, and a curve for each arrow and each confound."""

    boxes: dict[str, Box]
    arrows: dict[Edge, Curve]
    confounds: dict[Edge, Curve]


def lay_out(graph: Graph, sizes: Mapping[str, Size], arrangement: Arrangement = "auto") -> Layout:
    """Use the graph's own positions if they will do, and otherwise layers."""
    boxes = _as_saved(graph, sizes) if arrangement == "auto" else None
    if boxes is None:
        boxes, lanes = _layered(graph, sizes, arrangement)
    else:
        lanes = dict(zip(graph.edges, detours(boxes, graph.edges), strict=True))
    router = Router(boxes, lanes)

    def span(edge: Edge) -> float:
        return float(norm(boxes[edge[0]].centre - boxes[edge[1]].centre))

    # Short arrows go first: the long ones have more ways to go around.
    arrows = {edge: router.arrow(edge) for edge in sorted(graph.edges, key=span)}
    confounds = {pair: router.confound(pair) for pair in sorted(graph.confounds, key=span)}
    return Layout(boxes, arrows, confounds)


def thetas_of(graph: Graph) -> dict[str, str]:
    """Each θ node of `graph`, and the node whose type it holds."""
    return {theta(node): node for node in graph.nodes if theta(node) in graph.parents(node)}


def spread(
    positions: Mapping[str, Position], sizes: Mapping[str, Size], gap: Callable[[str, str], float]
) -> dict[str, Box] | None:
    """Stretch `positions` until each two boxes have their `gap`; None if some nearly coincide.

    The axes stretch apart if that fits a page much better: dagitty fits them to its window too.
    """
    if len(positions) == 1:
        return {node: Box(0, 0, *sizes[node]) for node in positions}
    points = np.array(list(positions.values()), float)
    if not np.isfinite(points).all():
        return None
    points -= points.min(axis=0)
    extents = np.array([sizes[node] for node in positions])
    first, second = np.triu_indices(len(points), 1)
    apart = np.abs(points[first] - points[second])  # (pairs, 2)
    if (apart <= points.max(axis=0) / 200).all(axis=1).any():
        return None
    gaps = np.array([[gap(a, b)] for a, b in combinations(positions, 2)])
    needed = (extents[first] + extents[second]) / 2 + gaps

    def stretched(aspect: float) -> Array:
        shape = np.array([aspect, 1.0])
        return np.asarray(points * shape / (apart * shape / needed).max(axis=1).min())

    def bulk(aspect: float) -> float:
        size = stretched(aspect).max(axis=0) + extents.max(axis=0)
        overflow = max((size / _PAGE).max(), 1)
        return float(size.prod() * overflow**2 * max(aspect, 1 / aspect) ** 0.7)

    placed = stretched(min(1.25 ** np.arange(-12, 13), key=bulk))
    return {node: Box(x, y, *sizes[node]) for node, (x, y) in zip(positions, placed, strict=True)}


def _as_saved(graph: Graph, sizes: Mapping[str, Size]) -> dict[str, Box] | None:
    saved = graph.positions
    unplaced = {name: node for name, node in thetas_of(graph).items() if name not in saved}
    if not saved or len(saved) + len(unplaced) < len(graph.nodes):
        return None
    upright = {node: (saved[node][0], -saved[node][1]) for node in graph.nodes if node in saved}
    joined = set(map(frozenset, graph.edges + graph.confounds))

    def gap(a: str, b: str) -> float:
        return _GAP * (1.5 if unplaced else 0.8 if frozenset((a, b)) in joined else 0.42)

    boxes = spread(upright, sizes, gap)
    if boxes is None:
        return None
    lines = [
        sampled(np.array([boxes[a].centre, boxes[b].centre]), 6)
        for a, b in graph.edges + graph.confounds
        if a in boxes and b in boxes
    ]
    for name, node in unplaced.items():
        box = (
            _beside(boxes[node], sizes[name], list(boxes.values()), lines)
            if node in boxes
            else None
        )
        if box is None:
            return None
        boxes[name] = box
    return boxes


def _beside(child: Box, size: Size, boxes: list[Box], lines: list[Array]) -> Box | None:
    """The roomiest place for a θ node next to its child, above it if there is a choice."""
    angles = np.radians([90, 120, 60, 150, 30, 180, 0, 270, 240, 300, 210, 330])
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    reaches = [(np.array([child.width, child.height]) + size) / 2 + gap for gap in (20, 40)]
    spots = child.centre + np.vstack(
        [directions / np.abs(directions / reach).max(axis=1, keepdims=True) for reach in reaches]
    )
    centres = np.array([box.centre for box in boxes])
    needed = (np.array([(box.width, box.height) for box in boxes]) + size) / 2 + 15
    free = [Box(x, y, *size) for x, y in spots if (abs(centres - (x, y)) > needed).any(1).all()]
    edges = np.vstack([*lines, child.centre])
    return max(free, key=lambda box: box.distance(edges).min(initial=7), default=None)


def _layered(
    graph: Graph, sizes: Mapping[str, Size], arrangement: Arrangement
) -> tuple[dict[str, Box], dict[Edge, Curve]]:
    thetas = thetas_of(graph)
    abreast = [
        (name, node)
        for name, node in thetas.items()
        if {*graph.parents(name), *graph.children(name)} - {node} <= thetas.keys()
    ]
    loose = [(a, b) for a, b in graph.directed_confounds() if a not in graph.ancestors(b)]
    # Many edges at one node need room to fan out.
    fan = max(max(len(graph.parents(node)), len(graph.children(node))) for node in graph.nodes)
    gap = float(np.clip(_GAP + 4 * (fan - 4), _GAP, 3 * _GAP))

    def attempt(across: bool) -> tuple[dict[str, Box], dict[Edge, Curve]]:
        boxes, curves = layers(
            sizes, graph.edges, loose=loose, abreast=abreast, across=across, gap=gap
        )
        return boxes, dict(zip(graph.edges, curves, strict=True))

    first = attempt(arrangement != "down")
    if arrangement != "auto" or _pages(first[0]) <= 1:
        return first
    return min(first, attempt(False), key=lambda tried: _pages(tried[0]))


def _pages(boxes: Mapping[str, Box]) -> float:
    """How many times too large for a page these boxes lie."""
    corners = [
        (box.x + side * box.width / 2, box.y + side * box.height / 2)
        for box in boxes.values()
        for side in (-1, 1)
    ]
    return float((np.ptp(corners, axis=0) / _PAGE).max())
