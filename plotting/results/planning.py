"""Figures of plans: a tree of searches, a bundle, and the frontier of cost against loss."""

from __future__ import annotations

import heapq
from dataclasses import dataclass, field, replace
from itertools import count, islice

import numpy as np
from matplotlib.axes import Axes

from dsep.design.planning.bundles import Bundle
from dsep.design.planning.frontier import KINDS, Frontier, in_brief
from dsep.design.planning.plans import Plan, fixed_run
from dsep.design.planning.steps import Outline, Step
from dsep.design.query.variables import Value
from dsep.plotting import marks
from dsep.plotting.charts import (
    FILLED,
    HOLLOW,
    about,
    bars,
    beside,
    chart,
    dots,
    first_rows,
    remark,
    row_chart,
)
from dsep.plotting.dispatch import plot
from dsep.plotting.lettering import LEADING, fitted
from dsep.plotting.scene import Pen, Scene, Words
from dsep.plotting.shapes import Box
from dsep.plotting.style import GREY, ICE, MIST, NAVY, NOTE, SMALL, WHITE
from dsep.wording import listing, number, percent

MAX_UNMERGED = 15
"""A tree of more steps has branches that call for the same actions drawn as one."""
MAX_ENDS = 24
MAX_DEPTH = 7
MAX_NAMED_PLANS = 8

_LOOK = Pen(NAVY, 1.1, fill=ICE)
_GOES_ON = Pen(NAVY, 0.9, dashed=True, fill=WHITE)
_STOP = Pen(GREY, 0.6, fill=MIST)
_HULL = FILLED | {"linestyle": "-", "linewidth": 1}
_LABELLED_DEPTH = 3


@dataclass
class _Twig:
    """A box of the tree: clues looked for in a row, or a stop. It has no `then` until grown."""

    part: Outline
    chance: float
    depth: int
    then: list[_Twig] = field(default_factory=list)

    def grow(self) -> None:
        _, end = fixed_run(self.part)
        self.then = [_Twig(each, each.chance / end.chance, self.depth + 1) for each in end.then]

    def all(self) -> list[_Twig]:
        return [self, *(twig for each in self.then for twig in each.all())]


@plot.register(Plan)
def draw_plan(plan: Plan, *, ax: Axes | None = None) -> Axes:
    """The tree, from left to right. Of a large one, the likeliest branches are drawn.

    >>> from dsep.design import Study
    >>> ax = draw_plan(Study.example("democracy").plan(budget=1))
    >>> "Mobilization (M)" in [text.get_text() for text in ax.texts]
    True
    """
    if plan.tree.clue is None:
        return remark(plan.recommendation(), ax)
    is_small = not any(islice(plan.tree.walk(), MAX_UNMERGED, None))
    root, problem = _grown(_unmerged(plan.tree) if is_small else plan.outline), plan.problem
    twigs = root.all()
    runs = [fixed_run(twig.part)[0] for twig in twigs if twig.part.clue]
    labelled = max(twig.depth for twig in twigs) <= _LABELLED_DEPTH
    scene = Scene()
    _draw_twig(scene, root, plan, labelled, 0, 0)

    key = [marks.node_entry(_LOOK, "look for"), marks.node_entry(_STOP, "stop, with this answer")]
    if any(twig.part.clue and not twig.then for twig in twigs):
        key.append(marks.node_entry(_GOES_ON, "look for, and plan again from there"))
    marks.add_key(scene, key)
    notes = [
        about(plan.answer.query, plan.answer.given),
        f"The answer is now {number(plan.answer.value)}. Expected learning is "
        f"{percent(plan.learning)}, at an expected cost of {number(plan.expected_cost)}.",
        "Each branch shows a finding and its chance.",
    ]
    if any(len({*map(number, twig.part.answers)}) > 1 for twig in twigs if not twig.part.clue):
        notes.append("Where a range is given, the answer depends on what was found on the way.")
    used = sorted({clue for run in runs for clue in run})
    if not labelled and any(problem.title(clue) != clue for clue in used):
        notes.append(f"The clues are {listing(map(problem.title, used), limit=40)}.")
    title = f"The best plan{'' if plan.optimal else ' found'}{problem.terms()}"
    scene.headed(title, " ".join(notes))
    return scene.paint(ax)


def _unmerged(step: Step, found: tuple[Value, ...] = (), chance: float = 1.0) -> Outline:
    then = tuple(_unmerged(after, (each,), chance * share) for each, share, after in step.branches)
    return Outline(found, chance, (step.answer, step.answer), step.clue, then)


def _grown(outline: Outline) -> _Twig:
    """As much of the tree as fits, the likeliest branches first."""
    root, order, ends = _Twig(outline, 1.0, 0), count(), 1
    waiting = [(-1.0, next(order), root)]
    while waiting:
        *_, twig = heapq.heappop(waiting)
        following = fixed_run(twig.part)[1].then
        more = len(following) - 1
        if more and twig.depth and (ends + more > MAX_ENDS or twig.depth + 1 >= MAX_DEPTH):
            continue
        twig.grow()
        ends += more
        for each in twig.then:
            if each.part.clue:
                heapq.heappush(waiting, (-each.part.chance, next(order), each))
    return root


def _draw_twig(
    scene: Scene, twig: _Twig, plan: Plan, labelled: bool, left: float, top: float
) -> tuple[float, float]:
    """Draw a box and all that follows it, below `top`. Return the box's level, and the bottom."""
    last = ""
    if twig.part.clue is None:
        low, high = (number(round(answer, 14)) for answer in twig.part.answers)
        face, pen = _face(low if low == high else f"{low} to {high}", 120), _STOP
    else:
        run, _ = fixed_run(twig.part)
        last = f"{run[-1]}=" if run[1:] else ""  # of several clues, only the last one decides
        names = [plan.problem.title(clue) if labelled else clue for clue in run]
        text = listing(names, limit=8) if labelled else ", ".join(names)
        face, pen = _face(text, 100 if labelled else 56), _LOOK if twig.then else _GOES_ON
    width, height = face.size
    fork, part, bottom, ends = left + width + 7, Scene(), 0.0, []
    captions = [_caption(each, last) if twig.then[1:] else [] for each in twig.then]
    reach = max((line.width for lines in captions for line in lines), default=0) + 13
    for each in twig.then:
        level, bottom = _draw_twig(part, each, plan, labelled, fork + reach, bottom)
        ends.append(level)
    middle = (ends[0] + ends[-1]) / 2 if ends else 0.0
    # The box hangs level with the middle of its branches, and all move down if it lacks room.
    shift = top - max(middle + height / 2 + 3.5, 0)
    for level, lines in zip(ends, captions, strict=True):
        corners = [
            (left + width + 1, middle),
            (fork, middle),
            (fork, level),
            (fork + reach - 1, level),
        ]
        part.arrow(
            np.array(list(dict.fromkeys(corners))), replace(marks.ARROW, width=0.7), head=4.5
        )
        part.place(Scene(words=lines), fork + 3, level)
    face.draw(part, Box(left + width / 2, middle, width, height), pen)
    scene.place(part, 0, shift)
    return middle + shift, shift + min(bottom, middle - height / 2 - 3.5)


def _face(text: str, width: float) -> marks.Face:
    lines = fitted(text, width, 8, lines=10).split("\n")
    step = LEADING * 8
    words = [Words(line, 0, step * ((len(lines) - 1) / 2 - n), 8) for n, line in enumerate(lines)]
    height = 17.0 if len(lines) == 1 else step * len(lines) + 9
    return marks.Face(words, (max(max(line.width for line in words) + 13, height), height))


def _caption(twig: _Twig, clue: str) -> list[Words]:
    """The findings that lead to a box, over its arrow, and their chance, under it."""
    found = fitted(clue + listing(twig.part.found, last="or"), 110, SMALL, lines=1)
    chance = f"{twig.chance:.0%}" if 0.01 <= twig.chance <= 0.99 else percent(twig.chance)
    return [
        Words(f"if {found}", 0, 5.5, SMALL, align="left"),
        Words(chance, 0, -5.5, SMALL, GREY, "left"),
    ]


@plot.register(Bundle)
def draw_bundle(bundle: Bundle, *, ax: Axes | None = None) -> Axes:
    """What each clue of the bundle costs, under what they teach together."""
    if not bundle.clues:
        return remark(bundle.recommendation(), ax)
    problem, (clues, more) = bundle.problem, first_rows(bundle.clues, "clues")
    title = f"The best bundle{'' if bundle.optimal else ' found'}{problem.terms()}"
    note = (
        f"{about(bundle.answer.query, bundle.answer.given)} Together, their expected learning is "
        f"{percent(bundle.learning)}, at a cost of {number(bundle.cost)}.{more}"
    )
    with row_chart(ax, title, note, [*map(problem.title, clues)]) as drawn:
        costs = [problem.cost(clue) for clue in clues]
        bars(drawn.ax, costs, [*map(number, costs)], shares=False)
        drawn.ax.set_xlabel("cost")
    return drawn.ax


@plot.register(Frontier)
def draw_frontier(frontier: Frontier, *, ax: Axes | None = None) -> Axes:
    """Each plan's expected loss against its expected cost. A line joins those on the hull."""
    problem, plans, on_hull = frontier.problem, frontier.plans, np.array(frontier.on_hull)
    points = np.array([(plan.expected_cost, plan.expected_loss) for plan in plans])
    note = f"{about(problem.answer.query, problem.answer.given)} {KINDS[frontier.kind]}"
    note += (
        "" if frontier.optimal else " They use a shortlist of the clues, so others may be better."
    )
    title = f"What each level of spending can achieve{problem.terms()}"
    size = {"markersize": 5.5 if len(plans) <= 40 else 3, "markeredgewidth": 0.6}
    with chart(ax, title, note, size=(6, 3.4)) as drawn:
        ax, key = drawn.ax, {"best at some price": _HULL}
        if not on_hull.all():
            key["no other is both cheaper and better"] = HOLLOW
            dots(ax, points[~on_hull, 0], points[~on_hull, 1], HOLLOW, **size)
        dots(ax, points[on_hull, 0], points[on_hull, 1], _HULL, **size)
        ax.set(xlabel="expected cost", ylabel=f"expected {problem.loss}")
        ax.margins(0.03, 0.07)
        # The frontier falls to the right, so there is room above and beside each of its points.
        last, span = np.inf, np.ptp(points[:, 1])
        for at in np.flatnonzero(on_hull | (len(plans) <= MAX_NAMED_PLANS)):
            cost, loss = points[at]
            if last - loss >= span / 12 and len(text := in_brief(plans[at])) <= 40:
                beside(ax, fitted(text, 170, NOTE, lines=1), cost, loss).set(va="bottom", y=3)
                last = loss
        drawn.key(key)
    return ax
