"""Where the nodes stand on the page, in pixels. It needs no Graphviz, so it runs in a browser too.

Automatic layout is the layered method of Sugiyama, Tagawa and Toda (1981): put each node in a layer
after its causes, give long arrows a place in each layer that they cross, and order each layer by
its neighbours' mean position.
"""

import math
from itertools import pairwise
from statistics import fmean, median

from dsep.graph import Graph, Position

Spot = str | tuple[str, str, int]
"""A node, or the place where an arrow crosses a layer."""

RIGHT = 210, 92
DOWN = 112, 190
"""The distances between layers and within them, as the arrows run right or down."""

WINDOW = 720, 600
LEGIBLE = 0.85
"""A zoom that is large enough."""

SWEEPS = 4
ARROW_ROOM = 0.5
"""The room that a crossing arrow takes in a layer, where a node takes 1."""


def positions(graph: Graph) -> dict[str, Position]:
    """The graph's own positions, at the page's scale, with a place found for any other nodes."""
    if not graph.positions:
        return arranged(graph)
    placed = _at_page_scale(dict(graph.positions))
    left = min(x for x, _ in placed.values())
    below = max(y for _, y in placed.values()) + DOWN[0]
    others = [node for node in graph.nodes if node not in placed]
    return placed | {node: (left + DOWN[1] * at, below) for at, node in enumerate(others)}


def arranged(graph: Graph) -> dict[str, Position]:
    """A fresh layout, from left to right unless it fits the window better from the top down.

    >>> arranged(Graph.parse("X -> M -> Y"))
    {'X': (0, 0), 'M': (210, 0), 'Y': (420, 0)}
    """
    if not graph.nodes:
        return {}
    depth = _depths(graph)
    across = _across(graph, depth)
    right = {n: (depth[n] * RIGHT[0], round(across[n] * RIGHT[1])) for n in graph.nodes}
    down = {n: (round(across[n] * DOWN[1]), depth[n] * DOWN[0]) for n in graph.nodes}
    return dict(
        max(right, down, key=lambda layout: min(_zoom_to_fit(list(layout.values())), LEGIBLE))
    )


def _depths(graph: Graph) -> dict[str, int]:
    """Each node's layer. One with few causes moves up to its effects, which shortens arrows."""
    depth: dict[str, int] = {}
    for node in graph.nodes:
        depth[node] = 1 + max((depth[parent] for parent in graph.parents(node)), default=-1)
    for node in reversed(graph.nodes):
        if len(children := graph.children(node)) > len(graph.parents(node)):
            depth[node] = min(depth[child] for child in children) - 1
    return depth


def _across(graph: Graph, depth: dict[str, int]) -> dict[Spot, float]:
    """Each spot's position within its layer."""
    layers: list[list[Spot]] = [[] for _ in range(max(depth.values()) + 1)]
    before: dict[Spot, list[Spot]] = {}
    after: dict[Spot, list[Spot]] = {}
    for node in graph.nodes:
        layers[depth[node]].append(node)
    for cause, effect in graph.edges:
        crossings = [(cause, effect, layer) for layer in range(depth[cause] + 1, depth[effect])]
        for crossing in crossings:
            layers[crossing[2]].append(crossing)
        route: list[Spot] = [cause, *crossings, effect]
        for first, second in pairwise(route):
            after.setdefault(first, []).append(second)
            before.setdefault(second, []).append(first)
    across = {spot: float(at) for layer in layers for at, spot in enumerate(layer)}
    for _ in range(SWEEPS):
        for order, neighbours in ((layers[::-1], after), (layers, before)):
            for layer in order:
                wishes = {s: fmean(across[n] for n in neighbours.get(s, [s])) for s in layer}
                across |= _spread(wishes)
    return across


def _spread(wishes: dict[Spot, float]) -> dict[Spot, float]:
    """The positions nearest to those wished for that leave each spot its room.

    Less the room taken by those before, positions must not fall: pool adjacent violators.
    """
    spots = sorted(wishes, key=wishes.__getitem__)
    offsets, taken = [], 0.0
    pools: list[list[float]] = []
    for spot in spots:
        room = 1 if isinstance(spot, str) else ARROW_ROOM
        offsets.append(taken + room / 2)
        taken += room
        pools.append([wishes[spot] - offsets[-1]])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    bases = [base for pool in pools for base in [fmean(pool)] * len(pool)]
    return {spot: base + offset for spot, base, offset in zip(spots, bases, offsets, strict=True)}


def _zoom_to_fit(points: list[tuple[int, int]]) -> float:
    width, height = (max(axis) - min(axis) for axis in zip(*points, strict=True))
    return min(WINDOW[0] / (width + DOWN[1]), WINDOW[1] / (height + RIGHT[1]))


def _at_page_scale(placed: dict[str, Position]) -> dict[str, Position]:
    """The page writes whole pixels. Other programs' units are stretched until the nodes fit."""
    figures = [figure for point in placed.values() for figure in point]
    if len(placed) == 1 or (all(f == round(f) for f in figures) and max(map(abs, figures)) > 30):
        return placed
    cells = [(x / DOWN[1], y / RIGHT[1]) for x, y in placed.values()]
    gaps = [min((math.dist(a, b) for b in cells if b != a), default=1) for a in cells[:200]]
    scale = 1 / max(min(gaps), median(gaps) / 1.6)
    return {node: (round(x * scale), round(y * scale)) for node, (x, y) in placed.items()}
