"""The figure of a plan: a tree of searches, with the answer at each end."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, islice

import numpy as np
from matplotlib.axes import Axes

from dsep.design.planning.instructions import fixed_run
from dsep.design.planning.plans import Plan
from dsep.design.planning.steps import Outline, Step
from dsep.design.query.variables import Value
from dsep.design.value.standings import in_words
from dsep.plotting import marks
from dsep.plotting.charts import about, remark
from dsep.plotting.dispatch import plot
from dsep.plotting.lettering import LEADING
from dsep.plotting.scene import Pen, Scene, Words, scene_height, scene_width
from dsep.plotting.shapes import Box
from dsep.plotting.style import GREY, ICE, LABEL, MIST, NAVY, SMALL, WHITE
from dsep.wording import listing, number, percent

MAX_UNMERGED = 15
"""A tree of more steps has branches that call for the same actions drawn as one."""
MAX_ENDS = 24
MAX_DEPTH = 7

_LOOK = Pen(NAVY, 1.1, fill=ICE)
_GOES_ON = Pen(NAVY, 0.9, dashed=True, fill=WHITE)
_STOP = Pen(GREY, 0.6, fill=MIST)
_BRANCH = replace(marks.ARROW, width=0.7)

Naming = Callable[[str], str]
"""What a clue is called in its box."""


@dataclass
class _Subtree:
    """A box, of clues looked for in a row or of a stop, and `then` what follows, once grown."""

    part: Outline
    chance: float
    depth: int
    then: list[_Subtree] = field(default_factory=list)

    def grow(self) -> None:
        _, end = fixed_run(self.part)
        self.then = [_Subtree(each, each.chance / end.chance, self.depth + 1) for each in end.then]

    def all(self) -> list[_Subtree]:
        return [self, *(subtree for each in self.then for subtree in each.all())]

    @property
    def run(self) -> list[str]:
        """The clues in the box."""
        return list(fixed_run(self.part)[0]) if self.part.clue else []

    @property
    def pen(self) -> Pen:
        return _STOP if not self.run else _LOOK if self.then else _GOES_ON

    def face(self, naming: Naming, width: float) -> marks.Face:
        low, high = (number(round(answer, 14)) for answer in self.part.answers)
        if self.run:
            return marks.face(", ".join(map(naming, self.run)), width, size=LABEL, least=17)
        answer = low if low == high else f"{low} to {high}"
        if names := self.part.likeliest:
            answer = f"{listing(names, last='or', limit=len(names))} ({answer})"
        return marks.face(answer, 120, size=LABEL, least=17)

    def captions(self, width: float) -> Iterator[list[Words]]:
        """For each branch, its findings to stand over its arrow, and their chance under it."""
        last = f"{self.run[-1]} = " if self.run[1:] else ""  # of several clues, the last decides
        for each in self.then:
            found = listing(each.part.found, last="or", limit=len(each.part.found))
            lines = Words(f"if {last}{found}", 0, 0, SMALL, align="left").wrapped(width)
            lines = [replace(line, y=line.y - lines[-1].y + 5.5) for line in lines]
            chance = f"{each.chance:.0%}" if 0.01 <= each.chance <= 0.99 else percent(each.chance)
            yield [*lines, Words(chance, 0, -5.5, SMALL, GREY, "left")] if self.then[1:] else []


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
    tried = []
    for scene in _attempts(plan):
        if scene.size[0] <= scene_width() + 1e-6 and scene.size[1] <= scene_height():
            return scene.paint(ax)
        tried.append(scene)
    return min(tried, key=lambda scene: round(scene.size[0])).paint(ax)


def _attempts(plan: Plan) -> Iterator[Scene]:
    """Pictures of the plan, the best first."""
    is_small = not any(islice(plan.tree.walk(), MAX_UNMERGED, None))
    outline = _unmerged(plan.tree) if is_small and not plan.outline.gain_left_out else plan.outline
    title = plan.problem.title
    for ends in (MAX_ENDS, 16, 12, 8, 5):
        root = _grown(outline, ends)
        for naming, width, indented in (
            (title, 100, False),
            (title, 70, False),
            (title, 0, True),
            (str, 56, False),
        ):
            scene, with_trip = Scene(), partial(_with_trip, plan, naming)
            if indented:
                _draw_indented(scene, root, with_trip, 0, 0, 0)
            else:
                _draw_across(scene, root, with_trip, width, 0, 0, 0)
            _explain(scene, plan, root.all(), naming)
            yield scene


def _with_trip(plan: Plan, naming: Naming, clue: str) -> str:
    trip = plan.problem.case.clues[clue].trip
    return f"{naming(clue)} [{trip.name}]" if trip else naming(clue)


def _explain(scene: Scene, plan: Plan, subtrees: list[_Subtree], naming: Naming) -> None:
    """Add the key and the heading."""
    key = [marks.node_entry(_LOOK, "look for"), marks.node_entry(_STOP, "stop, with this answer")]
    if any(subtree.pen is _GOES_ON for subtree in subtrees):
        key.append(marks.node_entry(_GOES_ON, "look for, and plan again from there"))
    marks.add_key(scene, key)
    notes = [
        about(plan.answer.query, plan.answer.given),
        f"The answer is now {in_words(plan.answer.value, plan.answer.likeliest)}. Expected "
        f"learning is {'' if plan.is_complete else 'about '}{percent(plan.learning)}, at an "
        f"expected cost of {number(plan.expected_cost)}.{plan.prospect()}",
        "Each branch shows a finding and its chance.",
    ]
    if any(
        len({*map(number, subtree.part.answers)}) > 1 for subtree in subtrees if not subtree.run
    ):
        notes.append("Where a range is given, the answer depends on what was found on the way.")
    problem, used = plan.problem, sorted({clue for subtree in subtrees for clue in subtree.run})
    if any(problem.title(clue) != naming(clue) for clue in used):
        notes.append(f"The clues are {listing(map(problem.title, used), limit=len(used))}.")
    if trips := problem.case.trips(*used):
        fares = (f"{trip.name} costs {number(trip.cost)}" for trip in trips)
        notes.append(f"A trip, in square brackets, is paid once: {listing(fares)}.")
    if plan.outline.gain_left_out:
        notes.append("Searches that add next to nothing are not drawn, but count in the cost.")
    title = f"The best plan{'' if plan.optimal else ' found'}{problem.terms()}"
    scene.headed(title, " ".join(notes))


def _unmerged(step: Step, found: tuple[Value, ...] = (), chance: float = 1.0) -> Outline:
    then = tuple(_unmerged(after, (each,), chance * share) for each, share, after in step.branches)
    likeliest = () if step.likeliest is None else (step.likeliest,)
    return Outline(found, chance, (step.answer, step.answer), step.clue, then, likeliest)


def _grown(outline: Outline, most: int) -> _Subtree:
    """The tree as far as it has at `most` so many ends, the likeliest branches first."""
    root, order, ends = _Subtree(outline, 1.0, 0), count(), 1
    waiting = [(-1.0, next(order), root)]
    while waiting:
        *_, subtree = heapq.heappop(waiting)
        following = fixed_run(subtree.part)[1].then
        more = len(following) - 1
        if more and subtree.depth and (ends + more > most or subtree.depth + 1 >= MAX_DEPTH):
            continue
        subtree.grow()
        ends += more
        for each in subtree.then:
            if each.part.clue:
                heapq.heappush(waiting, (-each.part.chance, next(order), each))
    return root


def _draw_across(
    scene: Scene,
    subtree: _Subtree,
    naming: Naming,
    wrap_at: float,
    left: float,
    top: float,
    headroom: float,
) -> tuple[float, float]:
    """Draw a box and, to its right, all that follows. Return the box's level, and the bottom.

    All of it lies below `top`, and the box's level at least `headroom` below.
    """
    face = subtree.face(naming, wrap_at)
    width, height = face.size
    fork, part, bottom, levels = left + width + 7, Scene(), 0.0, []
    captions = list(subtree.captions(wrap_at))
    end = fork + _reach(captions)
    for each, lines in zip(subtree.then, captions, strict=True):
        level, bottom = _draw_across(part, each, naming, wrap_at, end, bottom, _headroom(lines))
        levels.append(level)
    middle = (levels[0] + levels[-1]) / 2 if levels else 0.0
    for level, lines in zip(levels, captions, strict=True):
        _branch(
            part,
            [(left + width + 1, middle), (fork, middle), (fork, level), (end - 1, level)],
            lines,
        )
    face.draw(part, Box(left + width / 2, middle, width, height), subtree.pen)
    # The box hangs level with the middle of its branches, and all move down if it lacks room.
    shift = top - max(middle + max(height / 2 + 3.5, headroom), 0)
    scene.place(part, 0, shift)
    return middle + shift, shift + min(bottom, middle - height / 2 - 3.5)


def _draw_indented(
    scene: Scene, subtree: _Subtree, naming: Naming, left: float, top: float, headroom: float
) -> tuple[float, float]:
    """As `_draw_across`, but with what follows a box under it, as in an outline."""
    face = subtree.face(naming, max(scene_width() - left - 16, 60))
    width, height = face.size
    middle = top - max(height / 2 + 2.5, headroom)
    face.draw(scene, Box(left + width / 2, middle, width, height), subtree.pen)
    fork, bottom = left + 8.5, middle - height / 2 - 2.5
    captions = list(subtree.captions((scene_width() - left) / 4))
    end = fork + _reach(captions)
    for each, lines in zip(subtree.then, captions, strict=True):
        level, bottom = _draw_indented(scene, each, naming, end, bottom, _headroom(lines))
        _branch(scene, [(fork, middle - height / 2 - 1), (fork, level), (end - 1, level)], lines)
    return middle, bottom


def _branch(scene: Scene, corners: list[tuple[float, float]], caption: list[Words]) -> None:
    """Add an arrow through `corners`, with a caption on its last stretch."""
    scene.arrow(np.array(list(dict.fromkeys(corners))), _BRANCH, head=4.5)
    x, y = corners[-2]
    scene.place(Scene(words=caption), x + 3, y)


def _reach(captions: list[list[Words]]) -> float:
    """How long the last stretch of each arrow must be."""
    return max((line.width for lines in captions for line in lines), default=0) + 11


def _headroom(caption: list[Words]) -> float:
    return caption[0].y + LEADING * SMALL / 2 + 1 if caption else 0.0
