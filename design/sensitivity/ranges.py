"""Bounds on an answer where shares are known only as ranges (section 16.1.4).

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
from dsep.design.model.beliefs.spec import NodeSpec
from dsep.design.model.keys import TOLERANCE
from dsep.design.seeds import Seed, generator
from dsep.design.sensitivity.parameters import Parameters, parameters, tabulate
from dsep.design.sensitivity.rivals import as_study
from dsep.design.value.answers import answer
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

MAX_SYSTEMS = 400_000
"""The most sets of constraints that are solved for one node's corners: ten separate ranges."""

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
        headers = ["node", "share of", "from", "to", "at the lowest", "at the highest", "as stated"]
        yield Table(headers, [list(row.values()) for row in self.rows()])


def bounds(study: Inquiry, ranges: Ranges | None = None, *, seed: Seed = 0) -> Bounds:
    """The lowest and highest answer over the study's `ranges`, and any more that are given here.

    Types that no range tells apart keep their proportions, and other stated shares stay as they
    are. For a node with strengths, name a parent or "leak".

    >>> from dsep.design import Model, Study
    >>> study = Study(Model("X -> M -> Y"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")
    >>> found = bounds(study, {"Y": {"10": (0, 0.25)}})
    >>> round(found.lowest, 3), round(found.highest, 3), found.exact
    (0.167, 0.25, True)
    """
    original = as_study(study)
    known, rng = _known_ranges(original, ranges or {}), generator(seed)
    study, varied = parameters(original, {name: list(each) for name, each in known.items()})
    options, is_linear = [], True
    for one in varied:
        with at(f"nodes.{one.owner}.ranges"):
            corners = _corners(one, np.array(list(known[one.owner].values())))
        if one.as_draws is None and len(corners) > 1:  # under a `when`, extremes can lie inside
            mixes = rng.dirichlet(np.full(len(corners), 0.5), INTERIOR)
            corners, is_linear = np.concatenate([corners, mixes @ corners]), False
        options.append(corners)

    def answers(picks: Integers) -> Floats:
        found = np.full(len(picks), np.nan)
        settings = [each[pick] for each, pick in zip(options, picks.T, strict=True)]
        for some, _, tables in tabulate(study, varied, settings):
            possible = np.isfinite(tables.log_evidence)
            found[some] = np.where(possible, tables.joint @ tables.values, np.nan)
        return found

    counts = [len(each) for each in options]
    restated = math.prod(n for n, one in zip(counts, varied, strict=True) if one.as_draws is None)
    is_whole = (
        math.prod(counts) * len(study.model.nodes) <= MAX_CORNERS and restated <= MAX_RESTATED
    )
    if is_whole:
        picks = _every_pick(counts)
    else:
        picks = np.concatenate([_climb(answers, counts, sign, rng) for sign in (-1, 1)])
    values = answers(picks)
    ends = [int(np.nanargmin(values)), int(np.nanargmax(values))]
    found = tuple(
        Range(one.owner, name, *known[one.owner][name], *(each[pick] @ members).tolist(), now)
        for one, each, pick in zip(varied, options, picks[ends].T, strict=True)
        for name, members, now in zip(one.names, one.members, one.stated.tolist(), strict=True)
    )
    case, (lowest, highest) = original.case(), values[ends].tolist()
    try:
        stated = answer(case).value
    except ImpossibleEvidence:
        stated = math.nan
    is_outside = stated < lowest - TOLERANCE or stated > highest + TOLERANCE
    note, exact = _why_outside(stated, found) if is_outside else "", is_whole and is_linear
    return Bounds(case.text, case.evidence.text, lowest, highest, exact, found, stated, note)


def _why_outside(answer: float, ranges: Sequence[Range]) -> str:
    causes = [
        f'"{r.node}: {r.selector}" is {number(r.stated)} (not {r.low:g} to {r.high:g})'
        for r in ranges
        if not r.low - TOLERANCE <= r.stated <= r.high + TOLERANCE
    ]
    why = f", because {listing(causes, limit=3)}" * bool(causes)
    return f"The model as stated answers {number(answer)}, outside these bounds{why}."


def _known_ranges(study: Inquiry, more: Ranges) -> dict[str, dict[str, tuple[float, float]]]:
    nodes = study.model.nodes
    known = {name: dict(node.spec.ranges) for name, node in nodes.items() if node.spec.ranges}
    for name, ranges in more.items():
        study.model.node(name)
        with at(f"nodes.{name}"):
            if checked := NodeSpec.checked({"ranges": ranges}).ranges:
                known.setdefault(name, {}).update(checked)
    if not known:
        raise DsepError(
            'No share is given as a range. Under a node, add one: ranges = { "10" = [0, 0.25] }.'
        )
    return known


def _corners(varied: Parameters, ranges: Floats) -> Floats:
    """[corner, part]: the vertices of the set of settings that keep within `ranges`."""
    if (ranges[:, 0] > ranges[:, 1]).any():
        raise DsepError("A range runs backwards. Write the lowest share first.")
    parts = varied.members.shape[1]
    too_many = LimitError("There are too many ranges for one node. Give it at most ten.")
    if varied.held is None or varied.held_shares is None:
        if 2**parts > MAX_SYSTEMS:
            raise too_many
        return np.unique(np.array(list(product(*ranges.tolist())), dtype=float), axis=0)
    groups = np.concatenate([varied.members, varied.held]).astype(float)
    low, high = np.concatenate([ranges, np.tile(varied.held_shares[:, None], 2)]).T
    # A corner lies where the total of 1 meets as many faces as there are other parts.
    unbounded = ~groups[groups.sum(axis=1) == 1].any(axis=0)
    faces = [np.column_stack([groups, ends]) for ends in (low, high)]
    planes = np.unique(np.concatenate([*faces, np.eye(parts, parts + 1)[unbounded]]), axis=0)
    if math.comb(len(planes), parts - 1) > MAX_SYSTEMS:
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
    answers: Callable[[Integers], Floats],
    counts: Sequence[int],
    sign: int,
    rng: np.random.Generator,
) -> Integers:
    """Coordinate ascent from a few random corners, until no one node's change gains anything."""
    node = np.repeat(np.arange(len(counts)), counts)
    first = np.cumsum([0, *counts[:-1]])
    corner = np.arange(len(node)) - first[node]
    summits = []
    for start in rng.integers(counts, size=(STARTS, len(counts))):
        pick, height = start, -np.inf
        while True:
            moves = np.tile(pick, (len(node), 1))
            moves[np.arange(len(node)), node] = corner
            heights = np.nan_to_num(sign * answers(moves), nan=-np.inf, neginf=-np.inf)
            # Making every node's best change at once usually saves a step for each node.
            leap = np.array([each.argmax() for each in np.split(heights, first[1:])])
            tried = np.stack([moves[heights.argmax()], leap])
            reached = sign * answers(tried)
            if not np.nanmax(reached) > height + 1e-13 * abs(np.nanmax(reached)):
                break
            pick, height = tried[np.nanargmax(reached)], np.nanmax(reached)
        summits.append(pick)
    return np.array(summits)
