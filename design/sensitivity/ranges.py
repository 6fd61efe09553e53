"""Bounds on an answer where numbers are known only as ranges (section 16.1.4).

The chances of the query and of the evidence are linear in each node's shares. Their ratio is
therefore a weighted mean of its values at the corners of the ranges, and the corners bound it
(as in a credal network: Cozman 2000). See docs/methods.md.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.limits import MAX_CORNER_SYSTEMS
from dsep.design.model.beliefs.spec import NodeSpec
from dsep.design.model.keys import TOLERANCE
from dsep.design.seeds import Seed, generator
from dsep.design.sensitivity.numbers import numbers
from dsep.design.sensitivity.parameters import Followed, Parameters, parameters, tabulate
from dsep.design.sensitivity.rivals import as_study
from dsep.design.value.case import ImpossibleEvidence
from dsep.design.value.inquiry import Inquiry
from dsep.display import Block, Table
from dsep.errors import DsepError, LimitError, at
from dsep.results import Result, Row
from dsep.wording import listing, number

MAX_CORNERS = 2**22
"""The most corners, times the number of nodes, that are all gone through."""

MAX_RESTATED = 1024
"""The most of those corners at which the study has to be stated anew."""


STARTS = 8
INTERIOR = 24

Ranges = Mapping[str, Mapping[str, Sequence[float]]]


@dataclass(frozen=True)
class Range:
    """What is known of one share, its value at each bound, and that in the model as `stated`."""

    node: str
    selector: str
    low: float
    high: float
    at_lowest: float
    at_highest: float
    stated: float


@dataclass(frozen=True, repr=False)
class Bounds(Result):
    """The answer reaches both `lowest` and `highest`. Unless `exact`, it may also go beyond.

    `stated` is the answer of the model as it stands, and `note` says why if that lies outside.
    """

    row_type = Range

    query: str
    given: str
    lowest: float
    highest: float
    exact: bool
    ranges: tuple[Range, ...]
    stated: float
    note: str

    def records(self) -> Sequence[Range]:
        """One row a range."""
        return self.ranges

    def summary(self) -> Row:
        """The bounds, and whether they are exact."""
        return {key: value for key, value in vars(self).items() if key != "ranges"}

    def sentence(self) -> str:
        """The bounds in words."""
        span = f"from {number(self.lowest)} to {number(self.highest)}"
        opening = f"Within the stated ranges, the answer to {self.query} runs"
        if self.exact:
            return f"{opening} {span}. These bounds are exact. {self.note}".rstrip()
        return (
            f"{opening} at least {span}. These bounds are NOT exact: they are the extremes that "
            f"a search found, and the answer may go beyond them. {self.note}"
        ).rstrip()

    def blocks(self) -> Iterator[Block]:
        """The bounds, and the shares that reach them."""
        yield self.sentence()
        headers = ["of", "number", "from", "to", "at the lowest", "at the highest", "as stated"]
        yield Table(headers, [list(row.values()) for row in self.rows()])


def bounds(study: Inquiry, ranges: Ranges | None = None, *, seed: Seed = 0) -> Bounds:
    """The lowest and highest answer over the study's `ranges`, and any more that are given here.

    Types that no range tells apart keep their proportions, and other stated shares stay as they
    are. Numbers are named as in `sweep`.

    >>> from dsep.design import Model, Study
    >>> study = Study(Model("X -> M -> Y"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")
    >>> found = bounds(study, {"Y": {"10": (0, 0.25)}})
    >>> round(found.lowest, 3), round(found.highest, 3), found.exact
    (0.167, 0.25, True)
    """
    original = as_study(study)
    known, rng = _known_ranges(original, ranges or {}), generator(seed)
    study, varied = parameters(original, {name: list(each) for name, each in known.items()})
    options, is_linear, followed = [], True, Followed.of(original.case())
    for one in varied:
        limits = np.array([known[one.owner][each.name] for each in one.numbers])
        with at(f"nodes.{one.owner}.ranges"):
            corners = _corners(one, limits)
        if _is_idle(original, one):
            corners = limits.mean(axis=1)[None]
        elif not _is_linear(one, limits) and len(corners) > 1:  # extremes can then lie inside
            mixes = rng.dirichlet(np.full(len(corners), 0.5), INTERIOR)
            corners, is_linear = np.concatenate([corners, mixes @ corners]), False
        options.append(corners)

    def answers(picks: Integers) -> Floats:
        found = np.full(len(picks), np.nan)
        settings = [each[pick] for each, pick in zip(options, picks.T, strict=True)]
        for some, _, tables in tabulate(study, varied, settings):
            found[some] = followed.answers(tables)
        return found

    counts = [len(each) for each in options]
    restated = math.prod(n for n, one in zip(counts, varied, strict=True) if one.as_draws is None)
    is_whole = math.prod(counts) * study.case().effort <= MAX_CORNERS and restated <= MAX_RESTATED
    if is_whole:
        picks = _every_pick(counts)
    else:
        starts = rng.integers(counts, size=(STARTS if restated == 1 else 2, len(counts)))
        picks = np.array([_climb(answers, counts, sign, s) for sign in (-1, 1) for s in starts])
    values = answers(picks)
    ends = [int(np.nanargmin(values)), int(np.nanargmax(values))]
    found = []
    for one, each, pick in zip(varied, options, picks[ends].T, strict=True):
        for n, (first, last) in zip(
            one.numbers, (one.members @ each[pick].T).tolist(), strict=True
        ):
            found.append(Range(n.owner, n.name, *known[n.owner][n.name], first, last, n.value))
    case, (lowest, highest) = original.case(), values[ends].tolist()
    try:
        stated = followed.answers(case.pooled()).item()
    except ImpossibleEvidence:
        stated = math.nan
    is_outside = stated < lowest - TOLERANCE or stated > highest + TOLERANCE
    note, exact = _why_outside(stated, found) if is_outside else "", is_whole and is_linear
    return Bounds(
        followed.text, case.evidence.text, lowest, highest, exact, tuple(found), stated, note
    )


def _why_outside(answer: float, ranges: Sequence[Range]) -> str:
    causes = [
        f'"{r.node}: {r.selector}" is {number(r.stated)} (not {r.low:g} to {r.high:g})'
        for r in ranges
        if not r.low - TOLERANCE <= r.stated <= r.high + TOLERANCE
    ]
    why = f", because {listing(causes, limit=3)}" * bool(causes)
    return f"The model as stated answers {number(answer)}, outside these bounds{why}."


def _known_ranges(study: Inquiry, more: Ranges) -> dict[str, dict[str, tuple[float, float]]]:
    known: dict[str, dict[str, tuple[float, float]]] = {}
    for each in numbers(study).values():
        if each.ends:
            known.setdefault(each.owner, {})[each.name] = each.ends
    for owner, ranges in more.items():
        with at(owner):
            if checked := NodeSpec.checked({"ranges": ranges}).ranges:
                known.setdefault(owner, {}).update(checked)
    if not known:
        raise DsepError(
            'No number is given as a range. Under a node, add ranges = { "10" = [0, 0.25] }; or '
            "under an item, sensitivity = [0.5, 0.8]."
        )
    return known


def _is_idle(study: Inquiry, varied: Parameters) -> bool:
    """Whether this is a rate of an item on which no finding rests."""
    items = study.spec.evidence
    if varied.owner not in items or varied.numbers[0].name in (
        "reliability",
        "otherwise",
        "weight",
    ):
        return False
    used = {name for name in study.findings if name in items}
    while more := {items[name].about.strip(" `") for name in used} & items.keys() - used:
        used |= more
    return varied.owner not in used or varied.numbers[0].name == "availability"


def _is_linear(varied: Parameters, ends: Floats) -> bool:
    """Whether no number passes a kink, as a row of chances does where it may pass another."""
    if varied.held is not None:
        return varied.as_draws is not None
    for place, (each, (low, high)) in enumerate(zip(varied.numbers, ends.tolist(), strict=True)):
        if each.kinks is None:
            return False
        others = np.delete(ends, place, axis=0).tolist() if each.kinks else []
        if any(a < high and low < b for a, b in (*others, *((k, k) for k in each.kinks))):
            return False
    return True


def _corners(varied: Parameters, ranges: Floats) -> Floats:
    """[corner, part]: the vertices of the set of settings that keep within `ranges`."""
    if (ranges[:, 0] > ranges[:, 1]).any():
        raise DsepError("A range runs backwards. Write the lowest share first.")
    parts = varied.members.shape[1]
    too_many = LimitError("There are too many ranges for one node. Give it at most ten.")
    if varied.held is None:
        if 2**parts > MAX_CORNER_SYSTEMS:
            raise too_many
        return np.unique(np.array(list(product(*ranges.tolist())), dtype=float), axis=0)
    groups = np.concatenate([varied.members, varied.held]).astype(float)
    low, high = np.concatenate([ranges, np.tile(varied.held_shares[:, None], 2)]).T
    # A corner lies where the total of 1 meets as many faces as there are other parts.
    unbounded = ~groups[groups.sum(axis=1) == 1].any(axis=0)
    faces = [np.column_stack([groups, ends]) for ends in (low, high)]
    planes = np.unique(np.concatenate([*faces, np.eye(parts, parts + 1)[unbounded]]), axis=0)
    if math.comb(len(planes), parts - 1) > MAX_CORNER_SYSTEMS:
        raise too_many
    chosen = np.array(list(combinations(range(len(planes)), parts - 1)), dtype=int)
    points = []
    for some in np.array_split(chosen, 1 + len(chosen) // 2**14):
        systems = np.concatenate([planes[some], np.ones((len(some), 1, parts + 1))], axis=1)
        systems = systems[abs(np.linalg.det(systems[..., :-1])) > 0.5]  # whole numbers
        points.append(np.linalg.solve(systems[..., :-1], systems[..., -1:])[..., 0])
    found = np.concatenate(points)
    totals = found @ groups.T
    inside = ((totals > low - TOLERANCE) & (totals < high + TOLERANCE)).all(axis=1)
    found = found[inside & (found > -TOLERANCE).all(axis=1)]
    if not len(found):
        raise DsepError("No shares within these ranges add up to 1. Widen them.")
    return np.unique(found.clip(0).round(13), axis=0)


def _every_pick(counts: Sequence[int]) -> Integers:
    """[combination, node]. Unlike `np.indices`, this takes any number of nodes."""
    numbers = np.arange(math.prod(counts))[:, None]
    picks: Integers = numbers // np.cumprod([1, *counts[:-1]]) % counts
    return picks


def _climb(
    answers: Callable[[Integers], Floats], counts: Sequence[int], sign: int, pick: Integers
) -> Integers:
    """Coordinate ascent from one corner, until no one owner's change gains anything."""
    owner = np.repeat(np.arange(len(counts)), counts)
    first = np.cumsum([0, *counts[:-1]])
    corner, height = np.arange(len(owner)) - first[owner], -np.inf
    while True:
        moves = np.tile(pick, (len(owner), 1))
        moves[np.arange(len(owner)), owner] = corner
        heights = np.nan_to_num(sign * answers(moves), nan=-np.inf, neginf=-np.inf)
        # Making every owner's best change at once usually saves a step for each.
        leap = np.array([each.argmax() for each in np.split(heights, first[1:])])
        tried = np.stack([moves[heights.argmax()], leap])
        reached = sign * answers(tried)
        if not np.nanmax(reached) > height + 1e-13 * abs(np.nanmax(reached)):
            return pick
        pick, height = tried[np.nanargmax(reached)], np.nanmax(reached)
