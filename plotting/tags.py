"""Tags that stand or hang on an arrow, wherever the finished drawing has room for them."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.path import Path

from dsep.plotting.marks import LEADER, Face
from dsep.plotting.scene import Pen, Scene
from dsep.plotting.shapes import Array, Box, Curve, mileage, norm, points_at, sampled

_ANGLES = np.radians(np.arange(-90, 270, 22.5))
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_DISTANCES = (7, 12, 18, 26, 36, 50, 70, 100, 150)
# What each fault costs, in points of distance from the anchor.
_HIDDEN_POINT, _OFF_PAGE, _LEADER_THROUGH_BOX, _BESIDE_NODE = 25.0, 500.0, 100.0, 20.0


class TagPlacer:
    """Adds tags to a `scene`: never over a node or another tag, and off the edges if it can."""

    def __init__(
        self, scene: Scene, boxes: Iterable[Box], curves: Sequence[Curve], bounds: Box | None
    ) -> None:
        self._scene, self._boxes, self._bounds = scene, list(boxes), bounds
        self._edges = [(curve, sampled(curve, 4)) for curve in curves]

    def hang(self, face: Face, pen: Pen, curve: Curve) -> None:
        """Put a tag near an arrow, with a thin line to it."""
        hooks = _along(curve)
        starts = np.repeat(hooks, len(_DIRECTIONS), axis=0)
        directions = np.tile(_DIRECTIONS, (len(hooks), 1))
        half = np.array(face.size) / 2
        reaches = np.resize(_to_border(half), starts.shape)
        best, least = None, np.inf
        for distance in self._distances():
            if distance >= least:
                break
            ends = starts + distance * directions
            costs = distance + self._costs(ends + reaches, half) + self._crossed(starts, ends)
            costs += _BESIDE_NODE * self._touches(ends + reaches, half + 9)
            if costs[at := int(np.argmin(costs))] < least:
                best, least = (starts[at], ends[at] + reaches[at]), costs[at]
        assert best is not None
        self._scene.add("background", Path(np.array(best)), LEADER)
        self._add(face, pen, best[1])

    def thread(self, face: Face, pen: Pen, curve: Curve) -> None:
        """Put a tag on the arrow itself or, if that is too short or crowded, hang it there."""
        spots, half = _along(curve), np.array(face.size) / 2
        costs = self._costs(spots, half, own=curve)
        costs[(np.abs(spots - curve[-1]) < half + 7).all(axis=1)] = (
            np.inf
        )  # the head stays in sight
        if costs.min() > 0:
            self.hang(face, pen, curve)
        else:
            self._add(face, pen, spots[np.argmin(costs)])

    def _add(self, face: Face, pen: Pen, centre: Array) -> None:
        self._boxes.append(box := Box(centre[0], centre[1], *face.size))
        face.draw(self._scene, box, pen, layer="tags")

    def _distances(self) -> list[float]:
        """How far off to look. The last is past all that is drawn, where there is always room."""
        return [*_DISTANCES, float(np.ptp(self._scene.corners(), axis=0).sum()) + _DISTANCES[-1]]

    def _costs(self, centres: Array, half: Array, own: Curve | None = None) -> Array:
        """What is lost by a tag at each of these `centres`."""
        points = np.vstack([np.empty((0, 2)), *(p for curve, p in self._edges if curve is not own)])
        hidden = (np.abs(centres[:, None] - points) < half + 2).all(axis=2).sum(axis=1)
        costs: Array = _HIDDEN_POINT * hidden
        if (page := self._bounds) is not None:
            beyond = np.abs(centres - page.centre) + half > (page.width / 2, page.height / 2)
            costs += _OFF_PAGE * beyond.any(axis=1)
        costs[self._touches(centres, half + 2.5)] = np.inf
        return costs

    def _crossed(self, starts: Array, ends: Array) -> Array:
        """What is lost by each thin line, if it runs behind a box."""
        shares = np.linspace(0, 1, 9)[1:, None, None]
        points = (starts + shares * (ends - starts))[norm(ends[0] - starts[0]) * shares.ravel() > 5]
        behind = self._touches(points.reshape(-1, 2), np.zeros(2)).reshape(-1, len(starts))
        return np.where(behind.any(axis=0), _LEADER_THROUGH_BOX, 0.0)

    def _touches(self, centres: Array, half: Array) -> np.ndarray:
        others = np.array([(box.x, box.y, box.width / 2, box.height / 2) for box in self._boxes])
        apart = np.abs(centres[:, None] - others[:, :2])  # (centres, boxes, 2)
        return np.asarray((apart < half + others[:, 2:]).all(axis=2).any(axis=1))


def _along(curve: Curve) -> Array:
    """Points of `curve`, from its middle outwards."""
    return points_at(curve, mileage(curve)[-1] * np.array([0.5, 0.42, 0.58, 0.34, 0.66, 0.25]))


def _to_border(half: Array) -> Array:
    """In each direction, from the centre of a rectangle to its border."""
    return np.asarray(_DIRECTIONS / np.abs(_DIRECTIONS / half).max(axis=1, keepdims=True))
