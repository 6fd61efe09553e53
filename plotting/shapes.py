"""Plane geometry for nodes and edges. Lengths are in points, and y grows upwards."""

from dataclasses import dataclass

import numpy as np
from matplotlib.path import Path
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Curve = Array
"""Shape (points, 2): a line through enough points to look smooth."""
Size = tuple[float, float]

ROUND_UP_TO = 26.0
"""A box no higher than this has round ends, and is a circle if it is as wide."""
CORNER = 9.0

# (corners, Bézier control points, 2)
_QUARTERS = np.array([Path.arc(angle, angle + 90, 1).vertices for angle in (0, 90, 180, 270)])
_OUTLINE = [
    Path.MOVETO,
    *([Path.CURVE4] * 3 + [Path.LINETO]) * 3,
    *[Path.CURVE4] * 3,
    Path.CLOSEPOLY,
]


@dataclass(frozen=True)
class Box:
    """A rectangle with round corners, placed by its centre."""

    x: float
    y: float
    width: float
    height: float

    @property
    def radius(self) -> float:
        """The radius of the corners."""
        shorter = min(self.width, self.height)
        return shorter / 2 if shorter <= ROUND_UP_TO else CORNER

    @property
    def centre(self) -> Array:
        """Shape (2,)."""
        return np.array([self.x, self.y])

    @property
    def core(self) -> Array:
        """Shape (2,): from the centre to the centre of a corner's circle."""
        return np.array([self.width / 2 - self.radius, self.height / 2 - self.radius])

    def distance(self, points: Array) -> Array:
        """How far outside each point lies, which is negative for one inside."""
        beyond = np.maximum(np.abs(points - self.centre) - self.core, 0)
        return norm(beyond) - self.radius

    def outline(self) -> Path:
        """The closed border."""
        corners = self.centre + self.core * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
        arcs = corners[:, None] + self.radius * _QUARTERS
        return Path(np.vstack([*arcs, arcs[0, 0]]), _OUTLINE)


class Card(Box):
    """A box with nearly square corners, which is not taken for a node."""

    @property
    def radius(self) -> float:
        """The radius of the corners."""
        return 1.5


def norm(vectors: ArrayLike) -> Array:
    """The length of each vector along the last axis."""
    lengths: Array = np.sqrt(np.square(vectors).sum(axis=-1))
    return lengths


def mileage(curve: Curve) -> Array:
    """The distance along `curve` to each of its points."""
    return np.concatenate([[0.0], np.cumsum(norm(np.diff(curve, axis=0)))])


def points_at(curve: Curve, distances: ArrayLike) -> Array:
    """The points that lie so far along `curve`."""
    along = mileage(curve)
    return np.stack([np.interp(np.asarray(distances), along, axis) for axis in curve.T], axis=-1)


def sampled(curve: Curve, step: float) -> Array:
    """Evenly spaced points of `curve`, ends included, at most `step` apart."""
    length = mileage(curve)[-1]
    return points_at(curve, np.linspace(0, length, int(length / step) + 2))


def shortened(curve: Curve, start: float, end: float) -> Curve:
    """`curve` with these lengths cut from its ends.

    >>> shortened(np.array([[0.0, 0], [10, 0]]), 1, 2).tolist()
    [[1.0, 0.0], [8.0, 0.0]]
    """
    along = mileage(curve)
    stop = max(along[-1] - end, start)
    first, last = points_at(curve, [start, stop])
    return np.vstack([first, curve[(along > start) & (along < stop)], last])


def crossings(curve: Curve, starts: Array, ends: Array) -> int:
    """How many times `curve` crosses the segments that run from `starts` to `ends`.

    >>> crossings(np.array([[0.0, 0], [2, 2]]), np.array([[0.0, 2]]), np.array([[2.0, 0]]))
    1
    """
    near = (np.maximum(starts, ends) >= curve.min(0)) & (np.minimum(starts, ends) <= curve.max(0))
    starts, ends = starts[near.all(axis=1)], ends[near.all(axis=1)]

    def left_of(a: Array, b: Array, point: Array) -> NDArray[np.bool_]:
        step, offset = b - a, point - a
        return step[..., 0] * offset[..., 1] > step[..., 1] * offset[..., 0]

    # Two segments cross if each has the other's ends on opposite sides. (own, others)
    a, b = curve[:-1, None], curve[1:, None]
    sides = left_of(starts, ends, curve[:, None])
    return int(((sides[:-1] != sides[1:]) & (left_of(a, b, starts) != left_of(a, b, ends))).sum())


def bezier(controls: Array, count: int = 24) -> Curve:
    """The Bézier curve of `controls`, by de Casteljau's repeated interpolation."""
    share = np.linspace(0, 1, count)[:, None]
    points = controls[:, None, :]  # (controls left, count, 2)
    while len(points) > 1:
        points = (1 - share) * points[:-1] + share * points[1:]
    curve: Curve = points[0]
    return curve


def between(curve: Curve, tail: Box, head: Box, gap: float = 1.2) -> Curve:
    """The part of `curve`, which starts in `tail` and ends in `head`, that lies outside both."""
    length = mileage(curve)[-1]
    distances = np.linspace(0, length, int(length) + 2)
    points = points_at(curve, distances)

    def way_out(outside: Array) -> float:
        first = max(int(np.argmax(outside > gap)), 1)
        step = slice(first - 1, first + 1)
        return float(np.interp(gap, outside[step], distances[step]))

    return shortened(curve, way_out(tail.distance(points)), way_out(head.distance(points[::-1])))


def arrowhead(curve: Curve, length: float) -> Path:
    """A dart whose tip is the last point of `curve`."""
    tip = curve[-1]
    back = points_at(curve, mileage(curve)[-1] - length) - tip
    side = 0.36 * np.array([-back[1], back[0]])
    return Path([tip, tip + back + side, tip + 0.82 * back, tip + back - side, tip], closed=True)
