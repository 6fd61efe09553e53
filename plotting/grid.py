"""Nodes on a grid that fills the page, for a graph whose layers or own positions overflow it.

Each node starts in the cell nearest its place in the larger drawing. Simulated annealing then swaps
cells to shorten the edges, uncross them and point them down. See docs/methods.md.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from dsep.graph import Edge
from dsep.plotting.shapes import Array, Box, Size, norm

_SWAPS_PER_NODE = 250
# What each fault costs, in points of edge.
_CROSSING, _UPWARD, _THROUGH_NODE = 70.0, 90.0, 200.0


def cells(sizes: Mapping[str, Size], room: Size, gap: float) -> Array:
    """Shape (cells, 2): the centres of as many cells as `room` holds, each fit for any node."""
    largest = np.max(list(sizes.values()), axis=0)
    counts = np.maximum((np.add(room, gap) // (largest + gap)).astype(int), 0)
    while counts.prod() > 2 * len(sizes):  # more would only put the nodes closer together
        counts[np.argmin(np.array(room) / counts - largest)] -= 1
    across, up = map(np.linspace, largest / 2, room - largest / 2, counts)
    return np.array([(x, y) for y in up for x in across]).reshape(-1, 2)


def on_grid(
    start: Mapping[str, Box], centres: Array, arrows: Sequence[Edge], confounds: Sequence[Edge]
) -> dict[str, Box]:
    """The boxes of `start`, moved to `centres`. With no edges to tidy, they move the least."""
    from scipy.optimize import linear_sum_assignment

    # By rank on each axis, so that a crowded part of the drawing gets more of the page.
    ranks = np.array([box.centre for box in start.values()]).argsort(0, "stable").argsort(0)
    wanted = centres.min(axis=0) + np.ptp(centres, axis=0) * ranks / max(len(start) - 1, 1)
    _, taken = linear_sum_assignment(norm(wanted[:, None] - centres) ** 2)
    if arrows or confounds:
        number = {node: place for place, node in enumerate(start)}
        ends = np.array([(number[a], number[b]) for a, b in (*arrows, *confounds)])
        reach = np.median([(box.width, box.height) for box in start.values()], axis=0) / 2 + 6
        taken = _Clutter(centres, reach, ends, len(arrows)).annealed(taken)
    placed = zip(start.items(), centres[taken], strict=True)
    return {node: Box(x, y, box.width, box.height) for (node, box), (x, y) in placed}


class _Clutter:
    """How hard a drawing with straight edges is to read, given the cell of each node."""

    def __init__(self, centres: Array, reach: Array, ends: np.ndarray, arrows: int) -> None:
        self._ends, self._arrows = ends, arrows
        steps = centres - centres[:, None]  # [from, to, axis]
        self._length = norm(steps)
        self._upward = _UPWARD * np.sign(steps[..., 1]).clip(-0.5)
        # [from, to, third cell]: how far that lies to the left, and whether it is in the way.
        step, offset = steps[:, :, None], steps[:, None]
        left = (step[..., 0] * offset[..., 1] - step[..., 1] * offset[..., 0]).round(6)
        along = (step * offset).sum(axis=-1) / np.maximum(self._length**2, 1)[..., None]
        is_near = np.abs(left) < (np.abs(step) @ reach[::-1])
        self._side = np.sign(left).astype(np.int8)
        self._blocks = is_near & (along > 0.01) & (along < 0.99)

    def __call__(self, taken: np.ndarray) -> float:
        tails, heads = taken[self._ends].T
        sides = self._side[tails, heads]
        splits = sides[:, tails] * sides[:, heads] < 0  # [edge, edge whose ends it separates]
        return float(
            self._length[tails, heads].sum()
            + self._upward[tails, heads][: self._arrows].sum()
            + _CROSSING * np.count_nonzero(splits & splits.T) / 2
            + _THROUGH_NODE * np.count_nonzero(self._blocks[tails, heads][:, taken])
        )

    def annealed(self, taken: np.ndarray) -> np.ndarray:
        """Tidier cells for the nodes, and always the same ones."""
        nodes, swaps, rng = len(taken), _SWAPS_PER_NODE * len(taken), np.random.default_rng(0)
        order = np.concatenate([taken, np.setdiff1d(np.arange(len(self._length)), taken)])
        pairs = rng.integers([nodes, len(order)], size=(swaps, 2))
        allowances = np.geomspace(150, 5, swaps) * rng.exponential(size=swaps)
        clutter = self(taken)
        for (a, b), allowance in zip(pairs.tolist(), allowances.tolist(), strict=True):
            order[a], order[b] = order[b], order[a]
            if (tried := self(order[:nodes])) < clutter + allowance:
                clutter = tried
            else:
                order[a], order[b] = order[b], order[a]
        return order[:nodes]
