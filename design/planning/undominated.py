"""Plans that no other beats: all of them, state by state, or the hull's, price by price."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.planning.induction import best_tree, stops_in
from dsep.design.planning.lattice import Lattice
from dsep.design.planning.steps import Branch, Step
from dsep.design.value.losses import NEGLIGIBLE
from dsep.design.value.sets import SLACK
from dsep.errors import LimitError
from dsep.progress import Progress, quietly

MAX_FRONTIER_STATES = 3**8
MAX_FRONTIER_PLANS = 5000
MAX_FRONTIER_SUMS = 2**23
"""The limits within which every undominated plan is found."""

HEAD_START = 0.05
"""The share of `MAX_FRONTIER_SUMS` that may be summed before any state has its front."""

MAX_HULL_STATES = 3**16
"""The most states that are solved in all, over the prices tried for a hull."""


def undominated(lattice: Lattice) -> list[Step] | None:
    """Every undominated plan, cheapest first; None if they are too many."""
    if lattice.size > MAX_FRONTIER_STATES:
        return None
    every, start = _Fronts(lattice), lattice.size - 1
    try:
        count = len(every.front(start).points)
    except LimitError:
        return None
    return [every.tree(start, at) for at in range(count)]


@dataclass(frozen=True, eq=False)
class _Front:
    """`points` is [plan, cost or loss], times the state's chance.

    `recipes` is [plan, first move (-1 to stop) and then the plan taken after each finding].
    """

    points: Floats
    recipes: Integers


@dataclass
class _Fronts:
    """An undominated plan is undominated after each finding too, so fronts build on fronts."""

    lattice: Lattice
    fronts: dict[int, _Front] = field(default_factory=dict)
    trees: dict[tuple[int, int], Step] = field(default_factory=dict)
    pairs: int = 0

    def __post_init__(self) -> None:
        self.possible = np.count_nonzero(self.lattice.outlook.chance)
        self.width = 1 + int(self.lattice.counts.max(initial=0))
        self.options: dict[int, Integers] = {}
        for group in self.lattice.groups:
            size = int(np.prod(group.shape))
            for start in range(group.states.start, group.states.stop, size):
                moves = (self.lattice.moves.origin == start).nonzero()[0]
                ordered = moves[np.argsort(self.lattice.moves.clue[moves])]
                self.options.update(dict.fromkeys(range(start, start + size), ordered))

    def front(self, state: int) -> _Front:
        if state in self.fronts:
            return self.fronts[state]
        lattice, moves = self.lattice, self.options[state]
        chance, risk = lattice.outlook.chance[state], lattice.outlook.risk[state]
        margin = NEGLIGIBLE / 8 * (risk + chance * lattice.problem.loss_now)
        points, recipes = [np.array([[0.0, risk]])], [np.full((1, self.width), -1)]
        which, _, reached = lattice.successors(np.full(len(moves), state), moves)
        for at, move in enumerate(moves if risk else ()):
            sums = np.array([[chance * lattice.cost_of(move), 0.0]])
            recipe = np.full((1, self.width), move)
            for place, following in enumerate(reached[which == at].tolist(), start=1):
                more = self.front(following).points
                self.pairs += len(sums) * len(more)
                # The widest fronts come last, so work that is behind now will not finish.
                if self.pairs > MAX_FRONTIER_SUMS * (HEAD_START + len(self.fronts) / self.possible):
                    raise LimitError
                sums = (sums[:, None] + more).reshape(-1, 2)
                kept = _best(sums, margin) if place > 1 else np.arange(len(sums))
                sums, recipe = sums[kept], recipe[kept // len(more)]
                recipe[:, place] = kept % len(more)
            points.append(sums)
            recipes.append(recipe)
        if len(kept := _best(every := np.concatenate(points), margin)) > MAX_FRONTIER_PLANS:
            raise LimitError
        self.fronts[state] = _Front(every[kept], np.concatenate(recipes)[kept])
        return self.fronts[state]

    def tree(self, state: int, at: int) -> Step:
        if (state, at) not in self.trees:
            lattice, (move, *following) = self.lattice, self.fronts[state].recipes[at].tolist()
            (step,) = stops_in(lattice, np.array([state]))
            if move >= 0:
                clue, chance = lattice.moves.clue[move], lattice.outlook.chance
                _, findings, reached = lattice.successors(np.array([state]), np.array([move]))
                branches = [
                    Branch(
                        lattice.reports[clue][k],
                        float(chance[s] / chance[state]),
                        self.tree(s, plan),
                    )
                    for k, s, plan in zip(findings, reached.tolist(), following, strict=False)
                ]
                step = step.looking(
                    lattice.problem.clues[clue], float(lattice.cost_of(move)), branches
                )
            self.trees[state, at] = step
        return self.trees[state, at]


def _best(points: Floats, margin: float) -> Integers:
    """The points that none beats, cheapest first. Rounding error does not count as beating."""
    order = np.argsort(points[:, 0], kind="stable")
    losses = points[order, 1]
    is_better = np.ones(len(order), dtype=bool)
    is_better[1:] = losses[1:] < np.minimum.accumulate(losses)[:-1] - margin
    order = order[is_better]
    costs = points[order, 0]
    is_cheaper = np.ones(len(order), dtype=bool)
    is_cheaper[:-1] = costs[:-1] < costs[1:] * (1 - SLACK)
    kept: Integers = order[is_cheaper]
    return kept


def hull(lattice: Lattice, progress: Progress = quietly) -> tuple[list[Step], bool]:
    """The corners of the convex hull, cheapest first, and whether all of them were found.

    Between two corners lies a third if, at the price that makes those two equally good, some plan
    is better. The widest stretches are tried first.
    """
    problem = lattice.problem
    margin = NEGLIGIBLE * problem.loss_now
    free = Lattice.of(replace(problem, cap=0.0))
    plans = [best_tree(free, 0.0), best_tree(lattice, 0.0)]
    if plans[0].expected_loss - plans[1].expected_loss <= margin:
        return plans[:1], True
    waiting, tries = [(0.0, 0, 1)], min(max(MAX_HULL_STATES // lattice.size, 10), 1000)
    for done in range(tries):
        if not waiting:
            break
        progress(done, tries)
        _, left, right = heapq.heappop(waiting)
        cost, gain = _gaps(plans[left], plans[right])
        tree = best_tree(lattice, gain / cost)
        extra, lesson = _gaps(plans[left], tree)
        if lesson - extra * gain / cost > 4 * margin:
            plans.append(tree)
            for a, b in ((left, len(plans) - 1), (len(plans) - 1, right)):
                heapq.heappush(waiting, (-float(np.prod(_gaps(plans[a], plans[b]))), a, b))
    return sorted(plans, key=lambda tree: tree.expected_cost), not waiting


def _gaps(cheap: Step, dear: Step) -> tuple[float, float]:
    return dear.expected_cost - cheap.expected_cost, cheap.expected_loss - dear.expected_loss


def on_hull(plans: Sequence[Step], scale: float) -> tuple[bool, ...]:
    """Whether each plan of a frontier is best at some price. Losses are of the size of `scale`."""
    corners: list[int] = []
    for at, plan in enumerate(plans):
        while len(corners) > 1:
            cost, gain = _gaps(plans[corners[-2]], plan)
            extra, lesson = _gaps(plans[corners[-2]], plans[corners[-1]])
            if lesson >= extra * gain / cost - NEGLIGIBLE * scale:
                break
            corners.pop()
        corners.append(at)
    return tuple(map(set(corners).__contains__, range(len(plans))))
