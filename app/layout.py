"""Where the nodes stand on the page, in pixels. It needs no Graphviz, so it runs in a browser too.

Automatic layout is the layered method of Sugiyama, Tagawa and Toda (1981): put each node in a layer
after its causes, give long arrows a place in each layer that they cross, and order each layer by
its neighbours' mean position.
"""

import math
import random
from functools import lru_cache
from itertools import chain, combinations, pairwise
from statistics import fmean, median

from dsep.graph import Graph, Position

Spot = str | tuple[str, str, int]
"""A node, or the place where an arrow crosses a layer."""

Link = tuple[Spot, Spot]
Places = dict[Spot, float]

RIGHT = 210, 104
DOWN = 112, 190
"""The distances between layers and within them, as the arrows run right or down."""

WINDOW, NODE = (720, 600), (160, 70)
LEGIBLE = 0.85
"""A zoom that is large enough."""

TRIES, TRIED_SPOTS = 12, 400
"""The most further tries at a layout, and the most spots that they may place in all."""

ARROW_ROOM = 0.5
"""The room that a crossing arrow takes in a layer, where a node takes 1."""


def positions(graph: Graph) -> dict[str, Position]:
    """The graph's own positions, at the page's scale, with a place found for any other nodes."""
    if not graph.positions:
        return dict(arranged(graph))
    placed = _at_page_scale(dict(graph.positions))
    left = min(x for x, _ in placed.values())
    below = max(y for _, y in placed.values()) + DOWN[0]
    others = [node for node in graph.nodes if node not in placed]
    return placed | {node: (left + DOWN[1] * at, below) for at, node in enumerate(others)}


@lru_cache(maxsize=8)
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


def _across(graph: Graph, depth: dict[str, int]) -> Places:
    """Each spot's position within its layer: the best of a few tries, from different orders."""
    layers: list[list[Spot]] = [[] for _ in range(max(depth.values()) + 1)]
    links: list[list[Link]] = [[] for _ in layers]
    for node in graph.nodes:
        layers[depth[node]].append(node)
    for cause, effect in graph.edges:
        crossings = [(cause, effect, layer) for layer in range(depth[cause] + 1, depth[effect])]
        for crossing in crossings:
            layers[crossing[2]].append(crossing)
        route: list[Spot] = [cause, *crossings, effect]
        for layer, link in enumerate(pairwise(route), depth[cause]):
            links[layer].append(link)
    shuffler = random.Random(0)
    tries = [_swept(layers, links)]
    for _ in range(min(TRIES, TRIED_SPOTS // sum(map(len, layers)))):
        tries.append(_swept([shuffler.sample(layer, len(layer)) for layer in layers], links))
    return min(tries, key=lambda across: _tangle(across, links)) if tries[1:] else tries[0]


def _swept(layers: list[list[Spot]], links: list[list[Link]]) -> Places:
    """Move each layer in turn towards its neighbours: those after, those before, and then all."""
    before: dict[Spot, list[Spot]] = {}
    after: dict[Spot, list[Spot]] = {}
    for first, second in chain.from_iterable(links):
        after.setdefault(first, []).append(second)
        before.setdefault(second, []).append(first)
    both = {spot: before.get(spot, []) + after.get(spot, []) for spot in before | after}
    across = {spot: float(at) for layer in layers for at, spot in enumerate(layer)}
    sweeps = [(layers, before), (layers[::-1], after)] * 2 + [(layers, both)] * 2
    for order, neighbours in sweeps:
        for layer in order:
            near = {spot: neighbours.get(spot) or both.get(spot, [spot]) for spot in layer}
            across |= _spread({s: fmean([across[n] for n in near[s]]) for s in layer})
    return across


def _tangle(across: Places, links: list[list[Link]]) -> tuple[int, float]:
    """How many arrows cross and, to break ties, how steep they are."""
    crossings = sum(
        (across[a] - across[c]) * (across[b] - across[d]) < 0
        for layer in links
        for (a, b), (c, d) in combinations(layer, 2)
    )
    return crossings, round(sum((across[a] - across[b]) ** 2 for a, b in chain(*links)), 6)


def _spread(wishes: Places) -> Places:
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
    return float(min(WINDOW[0] / (width + DOWN[1]), WINDOW[1] / (height + RIGHT[1])))


def _at_page_scale(placed: dict[str, Position]) -> dict[str, Position]:
    """The page writes whole pixels. Other programs' units are stretched until the nodes fit."""
    figures = [figure for point in placed.values() for figure in point]
    if len(placed) == 1 or (all(f == round(f) for f in figures) and max(map(abs, figures)) > 30):
        return placed
    # As in dagitty, each axis fills the window; but then the whole grows until the nodes fit.
    spans = [max(axis) - min(axis) or 1 for axis in zip(*placed.values(), strict=True)]
    wide, high = (WINDOW[0] - NODE[0]) / spans[0], (WINDOW[1] - 2 * NODE[1]) / spans[1]
    cells = [(x * wide / NODE[0], y * high / NODE[1]) for x, y in placed.values()]
    gaps = [min((math.dist(a, b) for b in cells if b != a), default=1) for a in cells[:200]]
    growth = max(1, 1 / max(min(gaps), median(gaps) / 1.6))
    return {n: (round(x * wide * growth), round(y * high * growth)) for n, (x, y) in placed.items()}
