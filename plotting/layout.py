"""Where the nodes of a graph go, and the curves that join them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Literal

import numpy as np

from dsep.graph import Edge, Graph, Position, theta
from dsep.plotting import grid
from dsep.plotting.graphviz import detours, layers
from dsep.plotting.paper import page_height, page_width
from dsep.plotting.routing import Router
from dsep.plotting.shapes import Array, Box, Curve, Size, norm, sampled
from dsep.plotting.style import FONT_SIZE, LABEL, SMALL

Arrangement = Literal["auto", "right", "down"]

MAX_SQUEEZED = 50
"""A graph of more nodes would be a tangle on one page, so it is not set tighter to fit one."""

_GRID_LINES = range(136, 35, -5)
"""The widths to which labels may be wrapped on a grid."""
_VERGE = 20.0
"""The points across a grid that are left for edges to pass around the outside."""


@dataclass(frozen=True)
class Density:
    """How tightly a graph is set: its type, its lines, its least node, and the room between nodes.

    `gap` is the least length of an arrow, and `spacing` lies between nodes that are not joined.
    At most so many `items` of evidence are named in one place.
    """

    size: float
    wrap_at: float
    least: float
    gap: float
    spacing: float
    items: int


DENSITIES = (
    Density(FONT_SIZE, 76, 24, 34, 20, 4),
    Density(LABEL, 66, 20, 30, 13, 4),
    Density(SMALL, 66, 17, 27, 9, 3),
    Density(SMALL, 48, 17, 27, 9, 3),
)
Measure = Callable[[Density], Mapping[str, Size]]
"""The size of each node at a density."""


@dataclass(frozen=True)
class Layout:
    """A box for each node, and a curve for each arrow and each confound.

    `bounds` is the room on the page, if the graph fits there.
    """

    density: Density
    boxes: dict[str, Box]
    arrows: dict[Edge, Curve]
    confounds: dict[Edge, Curve] = field(default_factory=dict)
    bounds: Box | None = None

    def corners(self) -> Array:
        """Shape (2, 2): lower left and upper right."""
        parts = [
            box.centre + np.outer([-0.5, 0.5], [box.width, box.height])
            for box in self.boxes.values()
        ]
        points = np.vstack([*parts, *self.arrows.values(), *self.confounds.values()])
        return np.array([points.min(axis=0), points.max(axis=0)])

    def overflow(self, room: Size) -> float:
        """How many times too large it is for `room`."""
        return float((np.ptp(self.corners(), axis=0) / room).max())


def lay_out(
    graph: Graph,
    measure: Measure,
    room: Size,
    arrangement: Arrangement = "auto",
    *,
    slack: float = 0,
) -> Layout:
    """The roomiest layout that fits `room` or, if none does, the roomiest of all.

    `slack` is more space between the nodes, for what will be written there.
    """
    densities = [replace(d, gap=d.gap + slack, spacing=d.spacing + slack / 2) for d in DENSITIES]
    tried, near_misses = [], []
    for attempt in _attempts(graph, measure, room, arrangement, densities):
        tried.append(attempt)
        if attempt.overflow(room) <= 1:
            x, y = attempt.corners().mean(axis=0)
            bounds = Box(x, y, *room)
            if (routed := _routed(graph, replace(attempt, bounds=bounds))).overflow(room) <= 1:
                return routed
            near_misses.append(routed)
    if near_misses:
        return min(near_misses, key=lambda attempt: attempt.overflow(room))
    roomy = [attempt for attempt in tried if attempt.density == densities[0]]
    return _routed(graph, min(roomy, key=lambda attempt: attempt.overflow(room)))


def _attempts(
    graph: Graph, measure: Measure, room: Size, arrangement: Arrangement, densities: list[Density]
) -> Iterator[Layout]:
    """Places for the nodes, the best first: their own or else layers, ever tighter; then a grid."""
    is_small = len(graph.nodes) <= MAX_SQUEEZED
    directions = {"auto": (True, False), "right": (True,), "down": (False,)}[arrangement]
    for density in densities if is_small else densities[:1]:
        sizes = measure(density)
        saved = _as_saved(graph, sizes, density.gap) if arrangement == "auto" else None
        if saved:
            yield (last := Layout(density, saved, {}))
        for across in () if saved else directions:
            yield (last := _layered(graph, sizes, density, across))
    if arrangement != "auto" or not is_small:
        return
    inside = (room[0] - _VERGE, room[1] - _VERGE)
    for items in range(density.items, 0, -1):
        choices = {
            each: measure(each)
            for each in (replace(density, wrap_at=n, items=items) for n in _GRID_LINES)
        }
        density = max(choices, key=lambda each: len(grid.cell_centres(choices[each], inside)))
        if len(centres := grid.cell_centres(sizes := choices[density], inside)) >= len(sizes):
            start = {node: Box(box.x, box.y, *sizes[node]) for node, box in last.boxes.items()}
            yield Layout(density, grid.on_grid(graph, start, centres, by_hand=bool(saved)), {})
            return


def _routed(graph: Graph, placed: Layout) -> Layout:
    """The layout with its final curves. Any that it has already are the lanes left for them."""
    boxes = placed.boxes
    lanes = placed.arrows or dict(zip(graph.edges, detours(boxes, graph.edges), strict=True))
    router = Router(boxes, lanes, bounds=placed.bounds)

    def span(edge: Edge) -> float:
        return float(norm(boxes[edge[0]].centre - boxes[edge[1]].centre))

    # Short arrows go first: the long ones have more ways to go around.
    arrows = {edge: router.arrow(edge) for edge in sorted(graph.edges, key=span)}
    confounds = {pair: router.confound(pair) for pair in sorted(graph.confounds, key=span)}
    return replace(placed, arrows=arrows, confounds=confounds)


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
        overflow = max((size / (page_width(), 0.85 * page_height())).max(), 1)
        return float(size.prod() * overflow**2 * max(aspect, 1 / aspect) ** 0.7)

    placed = stretched(min(1.25 ** np.arange(-12, 13), key=bulk))
    return {node: Box(x, y, *sizes[node]) for node, (x, y) in zip(positions, placed, strict=True)}


def _as_saved(graph: Graph, sizes: Mapping[str, Size], least: float) -> dict[str, Box] | None:
    saved = graph.positions
    unplaced = {name: node for name, node in thetas_of(graph).items() if name not in saved}
    if not saved or len(saved) + len(unplaced) < len(graph.nodes):
        return None
    upright = {node: (saved[node][0], -saved[node][1]) for node in graph.nodes if node in saved}
    joined = set(map(frozenset, graph.edges + graph.confounds))

    def gap(a: str, b: str) -> float:
        return least * (1.5 if unplaced else 0.8 if frozenset((a, b)) in joined else 0.42)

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


def _layered(graph: Graph, sizes: Mapping[str, Size], density: Density, across: bool) -> Layout:
    thetas = thetas_of(graph)
    abreast = [
        (name, node)
        for name, node in thetas.items()
        if {*graph.parents(name), *graph.children(name)} - {node} <= thetas.keys()
    ]
    loose = [(a, b) for a, b in graph.directed_confounds() if a not in graph.ancestors(b)]
    # Many edges at one node need room to fan out.
    fan = max(max(len(graph.parents(node)), len(graph.children(node))) for node in graph.nodes)
    gap = float(
        np.clip(density.gap + density.spacing / 5 * (fan - 4), density.gap, 3 * density.gap)
    )
    boxes, curves = layers(
        sizes,
        graph.edges,
        loose=loose,
        abreast=abreast,
        across=across,
        gap=gap,
        spacing=density.spacing,
    )
    return Layout(density, boxes, dict(zip(graph.edges, curves, strict=True)))
