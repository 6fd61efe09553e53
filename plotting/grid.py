"""Nodes on a grid that fills the page, for a graph whose layers or own positions overflow it.

Each node starts in the cell nearest its place in the larger drawing. Simulated annealing then swaps
cells to shorten the edges, uncross them and point them down. See docs/methods.md.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from dsep.graph import Graph
from dsep.plotting.shapes import Array, Box, Size, norm

Cells = NDArray[np.intp]
"""The number of each node's cell."""

_GAP, _LEAST_GAP = 25.0, 9.0
"""The points between two nodes that an edge joins, and between the largest two."""
_SWAPS_PER_NODE = 250
# What each fault costs, in points of edge.
_CROSSING, _UPWARD, _THROUGH_NODE, _CRAMPED = 70.0, 90.0, 200.0, 600.0


def cell_centres(sizes: Mapping[str, Size], room: Size) -> Array:
    """Shape (cells, 2): as many cells as `room` holds, each fit for any node."""
    largest, usual = np.quantile(list(sizes.values()), [1, 0.5], axis=0)
    pitch = np.maximum(largest + _LEAST_GAP, usual + _GAP)
    counts = np.maximum((room - largest) // pitch + 1, 0).astype(int)
    while counts.prod() > 2 * len(sizes):  # more would only put the nodes closer together
        counts[np.argmin(np.where(counts > 1, room / counts - largest, np.inf))] -= 1
    across, up = map(np.linspace, largest / 2, room - largest / 2, counts)
    return np.array([(x, y) for y in up for x in across]).reshape(-1, 2)


def on_grid(
    graph: Graph, start: Mapping[str, Box], centres: Array, *, by_hand: bool
) -> dict[str, Box]:
    """The boxes of `start`, moved to `centres`. If they were placed `by_hand`, they stay near."""
    clutter = _Clutter(graph, start, centres, by_hand)
    placed = zip(start.items(), centres[clutter.annealed(clutter.nearest())], strict=True)
    return {node: Box(x, y, box.width, box.height) for (node, box), (x, y) in placed}


class _Clutter:
    """How hard a drawing with straight edges is to read, given the cell of each node."""

    def __init__(
        self, graph: Graph, start: Mapping[str, Box], centres: Array, by_hand: bool
    ) -> None:
        number = {node: place for place, node in enumerate(start)}
        pairs = [(number[a], number[b]) for a, b in (*graph.edges, *graph.confounds)]
        sizes = np.array([(box.width, box.height) for box in start.values()])
        self._by_hand, self._arrows = by_hand, len(graph.edges)
        self._ends = np.array(pairs, int).reshape(-1, 2)
        self._needed = sizes[self._ends].mean(axis=1) + _GAP - 1  # [edge, axis]

        # By rank on each axis, so that a crowded part of the drawing gets more of the page.
        ranks = np.array([box.centre for box in start.values()]).argsort(0, "stable").argsort(0)
        wanted = centres.min(axis=0) + np.ptp(centres, axis=0) * ranks / max(len(start) - 1, 1)
        self._moves = norm(wanted[:, None] - centres)  # [node, cell]

        self._steps = centres - centres[:, None]  # [from, to, axis]
        self._lengths = norm(self._steps)
        # [from, to, third cell]: on which side of the step that lies, and whether it is in the way.
        step, offset = self._steps[:, :, None], self._steps[:, None]
        left = (step[..., 0] * offset[..., 1] - step[..., 1] * offset[..., 0]).round(6)
        along = (step * offset).sum(axis=-1) / np.maximum(self._lengths**2, 1)[..., None]
        is_near = np.abs(left) < np.abs(step) @ (np.median(sizes, axis=0)[::-1] / 2 + 6)
        self._sides = np.sign(left).astype(np.int8)
        self._blocks = is_near & (along > 0.01) & (along < 0.99)

    def __call__(self, cells: Cells) -> float:
        tails, heads = cells[self._ends].T
        steps, sides = self._steps[tails, heads], self._sides[tails, heads]
        splits = sides[:, tails] * sides[:, heads] < 0  # [edge, edge whose ends it separates]
        if self._by_hand:
            misplaced = self._moves[np.arange(len(cells)), cells].sum()
        else:
            misplaced = _UPWARD * np.maximum(np.sign(steps[: self._arrows, 1]), -0.5).sum()
        return float(
            misplaced
            + self._lengths[tails, heads].sum()
            + _CROSSING * np.count_nonzero(splits & splits.T) / 2
            + _THROUGH_NODE * np.count_nonzero(self._blocks[tails, heads][:, cells])
            + _CRAMPED * np.count_nonzero((np.abs(steps) < self._needed).all(axis=1))
        )

    def nearest(self) -> Cells:
        """The cells that move the nodes least."""
        from scipy.optimize import linear_sum_assignment

        return linear_sum_assignment(self._moves**2)[1]

    def annealed(self, cells: Cells) -> Cells:
        """Tidier cells for the nodes, and always the same ones."""
        nodes, swaps, rng = len(cells), _SWAPS_PER_NODE * len(cells), np.random.default_rng(0)
        order = np.concatenate([cells, np.setdiff1d(np.arange(len(self._steps)), cells)])
        pairs = rng.integers([nodes, len(order)], size=(swaps, 2))
        allowances = np.geomspace(150, 5, swaps) * rng.exponential(size=swaps)
        clutter = self(cells)
        for (a, b), allowance in zip(pairs.tolist(), allowances.tolist(), strict=True):
            order[a], order[b] = order[b], order[a]
            if (tried := self(order[:nodes])) < clutter + allowance:
                clutter = tried
            else:
                order[a], order[b] = order[b], order[a]
        return order[:nodes]
