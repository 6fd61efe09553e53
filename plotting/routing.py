"""The course of each edge: straight if it can be, else an arc, else a detour."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product

import numpy as np

from dsep.graph import Edge
from dsep.plotting.graphviz import detours
from dsep.plotting.shapes import (
    Array,
    Box,
    Curve,
    between,
    bezier,
    crossings,
    mileage,
    norm,
    sampled,
    shortened,
)

CLEARANCE = 5.0
"""How near an edge may come to a node that it passes."""
_BENDS = (0.05, 0.1, 0.18, 0.28, 0.4, 0.54, 0.7)
"""How far an arc's control point lies off the chord, as a share of the chord."""
_CROSSING = 70.0
"""How much longer a curve may be, to avoid crossing another."""
_WINDING = 60.0
"""How much longer an arc may be than a winding lane, and still be preferred."""
_TANGLE = 25_000.0
"""With more points of edge than this, tidying is slow and no reader would notice it."""


class Router:
    """Finds edges their way among fixed boxes, minding the edges that are already there.

    `lanes` are the curves that a layout left room for. Each stays unless a simpler one is as good.
    Arcs keep within the `bounds`.
    """

    def __init__(
        self,
        boxes: Mapping[str, Box],
        lanes: Mapping[Edge, Curve] | None = None,
        *,
        bounds: Box | None = None,
    ) -> None:
        self._boxes, self._bounds = boxes, bounds
        self._index = {node: place for place, node in enumerate(boxes)}
        self._centres = np.array([box.centre for box in boxes.values()])
        self._cores = np.array([box.core for box in boxes.values()])
        self._radii = np.array([box.radius for box in boxes.values()])
        self._lanes = {
            pair: self._joined(pair, lane) for pair, lane in (lanes or {}).items() if len(lane) > 1
        }
        self._traffic = {(*pair, "->"): _pieces(lane) for pair, lane in self._lanes.items()}
        self._tangled = sum(mileage(lane)[-1] for lane in self._lanes.values()) > _TANGLE

    def arrow(self, pair: Edge) -> Curve:
        """The simplest clear curve between two nodes."""
        self._traffic.pop((*pair, "->"), None)
        lane, straight = self._lanes.get(pair), self._arcs(pair, [0.0])
        if straight and (lane is None or mileage(lane)[-1] < 1.01 * norm(lane[-1] - lane[0])):
            return self._take(pair, "->", [(0, straight[0])])
        cost = self._pricing()
        choices = [(cost(line), line) for line in straight]
        if lane is not None and self._clear(pair, lane, CLEARANCE / 2):
            if self._tangled and not choices:
                return lane
            choices.append((cost(lane) + _WINDING, lane))
        if not choices or (lane is not None and _cheapest(choices) is lane):
            choices += [(cost(arc), arc) for arc in self._arcs(pair, _BENDS)]
        return self._take(pair, "->", choices)

    def confound(self, pair: Edge) -> Curve:
        """A clear curve between two nodes that is never straight, as is the custom."""
        length = float(norm(self._boxes[pair[0]].centre - self._boxes[pair[1]].centre))
        slight = sum(bend * length < 26 for bend in _BENDS[:5])  # too like a straight arrow
        arcs = self._arcs(pair, _BENDS[slight:]) or self._arcs(pair, _BENDS[:slight][::-1])
        cost = self._pricing()
        return self._take(pair, "<->", [(cost(arc), arc) for arc in arcs])

    def _take(self, pair: Edge, kind: str, choices: list[tuple[float, Curve]]) -> Curve:
        curve = _cheapest(choices) if choices else self._joined(pair, *detours(self._boxes, [pair]))
        self._traffic[*pair, kind] = _pieces(curve)
        return curve

    def _arcs(self, pair: Edge, bends: Sequence[float]) -> list[Curve]:
        """The first few clear arcs: to either side, and if long, bulging near either end too."""
        tail, head = (self._boxes[node] for node in pair)
        chord = head.centre - tail.centre
        left = np.array([-chord[1], chord[0]])
        peaks = (0.5, 0.25, 0.75) if norm(chord) > 150 else (0.5,)
        found: list[Curve] = []
        for bend in bends:
            for peak, side in product(peaks, (1, -1)) if bend else [(0.5, 0)]:
                middle = tail.centre + peak * chord + side * bend * left
                start, end = _port(tail, middle), _port(head, middle)
                curve = bezier(np.array([start, middle, end]), 32 if bend else 2)
                is_within = self._bounds is None or self._bounds.distance(curve).max() <= 0
                if is_within and self._clear(pair, curve):
                    found.append(between(curve, tail, head))
            if len(found) >= 6:
                break
        return found

    def _joined(self, pair: Edge, curve: Curve) -> Curve:
        """`curve`, which Graphviz ended at square corners, run on to the round ones."""
        tail, head = (self._boxes[node] for node in pair)
        start, end = _inside(tail, curve[0]), _inside(head, curve[-1])
        return between(np.vstack([start, curve, end]), tail, head)

    def _clear(self, pair: Edge, curve: Curve, clearance: float = CLEARANCE) -> bool:
        points = sampled(curve, 4)
        reach = self._cores + self._radii[:, None] + clearance
        near = (self._centres + reach > points.min(0)) & (self._centres - reach < points.max(0))
        others = near.all(axis=1)
        others[[self._index[node] for node in pair]] = False
        # (points, other boxes, 2)
        beyond = np.abs(points[:, None] - self._centres[others]) - self._cores[others]
        return bool((norm(np.maximum(beyond, 0)) - self._radii[others] > clearance).all())

    def _pricing(self) -> Callable[[Curve], float]:
        """A curve's length, plus what it costs to cross, hug or end beside the present ones."""
        if self._tangled:
            return lambda curve: float(mileage(curve)[-1])
        pieces = np.concatenate([np.empty((0, 2, 2)), *self._traffic.values()])
        starts, ends = pieces[:, 0], pieces[:, 1]
        marks = np.vstack([(starts + ends) / 2, ends])

        def cost(curve: Curve) -> float:
            points = sampled(curve, 16)
            hugging = _distances(points, marks, 6.0) < 6
            crossed = crossings(points, starts, ends)
            trouble = _CROSSING * crossed + 16 * hugging.sum() + 50 * hugging[-1]
            return float(mileage(curve)[-1] + trouble)

        return cost


def sign_spots(
    curves: Sequence[Curve], signed: Iterable[int], boxes: Iterable[Box], room: float
) -> list[Array]:
    """On each signed curve, the point nearest its middle that is `room` from all else."""
    points = [sampled(curve, 3) for curve in curves]
    borders = np.vstack([sampled(np.asarray(box.outline().vertices), 3) for box in boxes])
    spots: list[Array] = []
    for index in signed:
        # The arrowhead stays in sight. On a long curve, a sign near the middle will do.
        spare = max(mileage(curves[index])[-1] - 250, 0) / 2
        own = sampled(shortened(curves[index], 6 + spare, 11 + spare), 2)
        others = np.vstack([*points[:index], *points[index + 1 :], np.empty((0, 2))])
        score = (
            _distances(own, others, room)
            + 5 * _distances(own, borders, room)
            + 10 * _distances(own, np.reshape(spots, (-1, 2)), 1.6 * room)
            - np.abs(np.linspace(-1, 1, len(own)))
        )
        spots.append(own[np.argmax(score)])
    return spots


def _cheapest(choices: list[tuple[float, Curve]]) -> Curve:
    return min(choices, key=lambda choice: round(choice[0], 6))[1]


def _pieces(curve: Curve) -> Array:
    """Shape (pieces, 2, 2): the start and end of each short stretch of `curve`."""
    points = sampled(curve, 14)
    return np.stack([points[:-1], points[1:]], axis=1)


def _distances(points: Array, others: Array, horizon: float) -> Array:
    """From each of `points` to the nearest of `others`, or `horizon` if that is less."""
    near = (others > points.min(axis=0) - horizon) & (others < points.max(axis=0) + horizon)
    others = others[near.all(axis=1)]
    across, up = (np.subtract.outer(points[:, axis], others[:, axis]) for axis in (0, 1))
    distances: Array = np.sqrt((across**2 + up**2).min(axis=1, initial=horizon**2))
    return distances


def _port(box: Box, towards: Array) -> Array:
    """Where in `box` an edge aims. Edges spread along a long side, so that their heads do."""
    direction = towards - box.centre
    return box.centre + 0.8 * box.core * direction / norm(direction)


def _inside(box: Box, point: Array) -> Array:
    return np.clip(point, box.centre - box.core, box.centre + box.core)
