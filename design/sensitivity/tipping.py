"""Tipping points: how far each number must move before the conclusion or the advice changes.

The chance of anything is linear in any one number x, so the answer is (a x + b) / (c x + d): the
sensitivity function of Coupé and van der Gaag (2002). Two passes of the engine therefore give the
answer, and each clue's learning, at every x. See docs/methods.md.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dsep.design.arrays import Flags, Floats
from dsep.design.inference.engine import Tables
from dsep.design.sensitivity.alternatives import AS_STATED, Analysis, analyse
from dsep.design.sensitivity.numbers import Number, numbers
from dsep.design.sensitivity.parameters import Followed, free, tabulate
from dsep.design.sensitivity.rivals import as_study
from dsep.design.value.case import ImpossibleEvidence
from dsep.design.value.inquiry import Inquiry
from dsep.design.value.losses import TINY
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.errors import DsepError
from dsep.progress import Progress, as_progress, quietly
from dsep.results import Result, Row
from dsep.wording import counted, listing, number

PIECES = 32
"""A curved sensitivity function is taken as linear over each of this many pieces."""

SCANNED = 129
"""The points of each scan for a change. Three scans, each within a step of the last, find it."""

EDGE = 1e-7
"""The scans stay this far from 0 and 1, where the evidence may have no chance."""

TIE = 1e-9


class TippingPoint(NamedTuple):
    """One number, and the nearest values at which the conclusion and the advice change.

    Those are NaN if no value would do it. `best_then` is the clue that becomes best. `low` and
    `high` are the ends of its stated range, or else 0 and 1, with the answer at each.
    """

    number: str
    stated: float
    conclusion_tips_at: float
    advice_tips_at: float
    best_then: str
    low: float
    high: float
    answer_at_low: float
    answer_at_high: float
    has_range: bool
    exact: bool

    @property
    def answers(self) -> tuple[float, float]:
        """At `low` and at `high`."""
        return self.answer_at_low, self.answer_at_high

    @property
    def distance(self) -> float:
        """How far it must move to change the conclusion."""
        return _distance(self.conclusion_tips_at, self.stated)

    @property
    def advice_distance(self) -> float:
        """How far it must move to change the advice."""
        return _distance(self.advice_tips_at, self.stated)

    def move(self, to: float) -> str:
        """A move in words."""
        way = "rises" if to > self.stated else "falls"
        within = ", within its stated range" * (self.has_range and self.low <= to <= self.high)
        return f'"{self.number}" {way} from {number(self.stated)} to {number(to)}{within}'


@dataclass(frozen=True, repr=False)
class TippingPoints(Result):
    """`points`, the nearest to changing the conclusion first. `best` is the best clue now.

    The conclusion is that `answer` lies on its side of `confidence`; or, where that is None, that
    the likeliest value of a which-question is the likeliest. The numbers `left_out` cannot move
    alone, since some of their values make no model.
    """

    row_type = TippingPoint

    query: str
    given: str
    answer: float
    confidence: float | None
    best: str
    points: tuple[TippingPoint, ...]
    left_out: tuple[str, ...] = ()

    def records(self) -> Sequence[TippingPoint]:
        """One row a number."""
        return self.points

    def summary(self) -> Row:
        """The conclusion, and how things stand."""
        figures = {key: value for key, value in vars(self).items() if key != "points"}
        return {"conclusion": self.sentence(), **figures}

    def sentence(self) -> str:
        """The least move that changes the conclusion, and the least that changes the advice."""
        opening = f"Given {self.given}, the" if self.given else "The"
        opening += f" answer to {self.query} is {number(round(self.answer, 12))}."
        if not self.points:
            alone = " alone" * bool(self.left_out)
            return f"{opening} The study states no number that could move it{alone}."
        if self.confidence is None:
            change = "another value becomes the likeliest"
        else:
            side = "rises above" if self.answer < self.confidence else "falls below"
            change = f"it {side} {number(self.confidence)}"
        nearest, total = self.points[0], counted(len(self.points), "number")
        if nearest.distance < math.inf:
            move = nearest.move(nearest.conclusion_tips_at)
            said = f"{opening} Of {total}, the least move at which {change} is where {move}."
        else:
            said = f"{opening} None of {total}, moved alone, reaches a value at which {change}."
        nearest = min(self.points, key=lambda each: each.advice_distance)
        if nearest.advice_distance < math.inf:
            instead = f", in place of {self.best}," * bool(self.best)
            move = nearest.move(nearest.advice_tips_at)
            return f"{said} {nearest.best_then or 'No clue'} is best{instead} once {move}."
        return f"{said} {self.best} stays the best clue." if self.best else said

    def blocks(self) -> Iterator[Block]:
        """The conclusion, the numbers that matter, and those that do not."""
        yield self.sentence()
        telling = [
            each
            for each in self.points
            if min(each.distance, each.advice_distance) < math.inf or np.ptp(each.answers) > TIE
        ]
        rows: list[list[Cell]] = [
            [
                each.number,
                each.stated,
                each.conclusion_tips_at,
                each.advice_tips_at,
                each.best_then,
                f"{each.low:g} to {each.high:g}",
                " to ".join(dict.fromkeys(number(round(x, 4)) for x in each.answers)),
            ]
            for each in telling[:SHOWN_ROWS]
        ]
        if rows:
            headers = ["number", "stated", "conclusion tips at", "advice tips at", "to", "over"]
            yield Table([*headers, "the answer is"], rows, len(telling) - len(rows))
            yield "Each number moves alone. A blank means that no value from 0 to 1 would do it."
        if idle := [f'"{each.number}"' for each in self.points if each not in telling]:
            yield f"These change neither the answer nor the best clue: {listing(idle, limit=6)}."
        if curved := [f'"{each.number}"' for each in telling if not each.exact]:
            yield f"The figures for {listing(curved, limit=4)} are interpolated, to about 0.01."
        yield from self.omissions()

    def omissions(self) -> Iterator[str]:
        """The numbers that were not moved, if any."""
        if self.left_out:
            names = listing((f'"{label}"' for label in self.left_out), limit=4)
            yield f"Not moved, because some of their values make no model: {names}."


def tipping_points(
    study: Inquiry, confidence: float | None = None, *, progress: Progress | bool = quietly
) -> TippingPoints:
    """Move each stated number alone, until the answer crosses `confidence` or another clue is best.

    The default is 0.5 for a yes/no query, and 0 for an effect. For a which-question it is the point
    at which another value becomes the likeliest.

    >>> from dsep.design import Model, Study
    >>> memo = {"about": "X", "sensitivity": 0.9, "false_positive": 0.1}
    >>> study = Study(Model("X"), "X", evidence={"memo": memo}, findings={"memo": 1})
    >>> [(each.number, each.conclusion_tips_at) for each in tipping_points(study, 0.8).points]
    [('memo: false_positive', 0.225), ('memo: sensitivity', 0.4)]
    """
    progress = as_progress(progress)
    study = as_study(study)
    case, now = study.case(), analyse(AS_STATED, study)
    is_chance = now.ranking.answer.is_yes_no or bool(case.names)
    if confidence is None:
        confidence = None if case.names else 0.5 * is_chance
    elif not (0 < confidence < 1 if is_chance else math.isfinite(confidence)):
        raise DsepError(
            f"A confidence lies between 0 and 1: write 85% as 0.85, not {confidence:g}."
        )
    search = _Search(study, now, Followed.of(case), confidence)
    stated, points, left_out = [each for each in numbers(study).values() if each.is_stated], [], []
    for done, each in enumerate(stated):
        progress(done, len(stated))
        try:
            points.append(search.point(each))
        except ImpossibleEvidence:
            left_out.append(each.label)
    points.sort(key=lambda each: (each.distance, each.advice_distance))
    asked = search.followed.text, case.evidence.text
    return TippingPoints(*asked, now.answer, confidence, now.best, tuple(points), tuple(left_out))


@dataclass(frozen=True, eq=False)
class _Search:
    study: Inquiry
    now: Analysis
    followed: Followed
    confidence: float | None

    def point(self, stated: Number) -> TippingPoint:
        case, clues = self.study.case(), list(self.now.learning)
        at, with_clues = _sensitivity_function(self.study, stated, clues)
        held = [clues.index(clue) for clue in self.now.best_clues]

        def learning(values: Floats) -> Floats:
            """[clue, point], and last a row for looking at nothing."""
            each = np.moveaxis(with_clues(values), 0, 2)
            return np.vstack([case.scale(at(values)).learning(each), 0 * values])

        def changes_advice(values: Floats) -> Flags:
            found = learning(values)
            return np.asarray(found.max(axis=0) > found[held or [-1]].max(axis=0) + TIE)

        def changes_conclusion(values: Floats) -> Flags:
            tables = at(values)
            answers = self.followed.answers(tables)
            if self.confidence is None:
                return np.asarray(tables.joint.max(axis=1) > answers + TIE)
            side = -1 if self.now.answer < self.confidence else 1
            return np.asarray(side * (answers - self.confidence) < -TIE)

        tips, advice = (
            _nearest(each, stated.value) for each in (changes_conclusion, changes_advice)
        )
        best = "" if math.isnan(advice) else [*clues, ""][learning(np.array([advice])).argmax()]
        ends = stated.ends or (0.0, 1.0)
        low, high = self.followed.answers(at(np.clip(ends, EDGE, 1 - EDGE))).tolist()
        found = (round(tips, 5), round(advice, 5), best, *ends, low, high)
        return TippingPoint(
            stated.label, stated.value, *found, bool(stated.ends), stated.kinks is not None
        )


def _sensitivity_function(
    study: Inquiry, stated: Number, clues: Sequence[str]
) -> tuple[Callable[[Floats], Tables], Callable[[Floats], Floats]]:
    """The tables at any values of a number, from two passes inside each of its linear pieces.

    One function gives that of the query, and the other [point, value, clue, finding].
    """
    kinks = np.linspace(0, 1, PIECES + 1) if stated.kinks is None else stated.kinks
    edges = np.unique([0, *kinks, 1])
    knots = np.array([[(3 * a + b) / 4, (a + 3 * b) / 4] for a, b in pairwise(edges)])
    found = tabulate(study, [free(study, [stated])], [knots.reshape(-1, 1)], clues)
    passes = sorted(found, key=lambda each: each[0][0])
    if sum(len(points) for points, _, _ in passes) < knots.size:
        raise ImpossibleEvidence(f'Some values of "{stated.label}" make no model.')
    parts = [tables for _, _, tables in passes]
    logs = np.concatenate([part.log_evidence for part in parts])
    chances = np.exp(logs - logs.max()).reshape(knots.shape)
    joint = np.concatenate([part.joint for part in parts])
    width = max(study.case().counts(clues), default=1)
    each = np.zeros((*joint.shape, len(clues), width))  # findings that a clue lacks have no chance
    for place, clue in enumerate(clues):
        table = np.concatenate([part.each[clue] for part in parts])
        each[:, :, place, : table.shape[-1]] = table

    def mixed(table: Floats, values: Floats) -> Floats:
        piece = (edges.searchsorted(values) - 1).clip(0, len(knots) - 1)
        along = (values - knots[piece, 0]) / (knots[piece, 1] - knots[piece, 0])
        weights = np.column_stack([1 - along, along]) * chances[piece]  # [point, knot]
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), TINY)
        pairs = table.reshape(*knots.shape, *table.shape[1:])[piece]
        return np.asarray(np.einsum("pk,pk...->p...", weights, pairs).clip(0))

    def at(values: Floats) -> Tables:
        return Tables(parts[0].values, np.zeros(len(values)), mixed(joint, values), {})

    return at, partial(mixed, each)


def _nearest(is_changed: Callable[[Floats], Flags], start: float) -> float:
    """The value nearest to `start` at which something is changed; NaN if there is none."""
    found = []
    for end in (EDGE, 1 - EDGE):
        near, far = min(max(start, EDGE), 1 - EDGE), end
        for _ in range(3):
            values = np.linspace(near, far, SCANNED)
            if not (changed := is_changed(values)).any():
                break
            first = int(changed.argmax())
            near, far = values[max(first - 1, 0)], values[first]
        else:
            found.append(float(far))
    return min(found, key=lambda value: abs(value - start), default=math.nan)


def _distance(value: float, stated: float) -> float:
    return math.inf if math.isnan(value) else abs(value - stated)
