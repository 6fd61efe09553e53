"""What could be done next: look for a clue in cases already in the data, or add new cases."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.likelihood.evidence import case_evidence
from dsep.design.query.expressions import Constant
from dsep.design.selection.reweighting import (
    MAX_REGRESSED,
    QueryDraws,
    Regression,
    Search,
)
from dsep.design.value.case import ModelCase
from dsep.wording import counted, listing

MAX_KINDS = 12
"""For each clue, only this many of the most telling kinds of case are mixed."""

MAX_MIXES = 20
"""Up to this many ways to spread a search over kinds of case are all weighed."""

LONGEST_TEXT = 200


@dataclass(frozen=True)
class Option:
    """`action` is "look", for one clue in existing cases, or "add", for new cases.

    `nodes` are what is observed. `among` pairs each kind of existing case with how many to look
    in. `only_where` pairs nodes with their `sought_when`, which makes `cost` an expected one.
    `learning` is the share of the query's variance that is expected to go; `mcse` is its Monte
    Carlo standard error. With `at_least`, it is only a lower bound.
    """

    action: str
    nodes: tuple[str, ...]
    cases: int
    among: tuple[tuple[str, int], ...]
    cost: float
    only_where: tuple[tuple[str, str], ...] = ()
    expected_variance: float = math.nan
    learning: float = math.nan
    mcse: float = math.nan
    at_least: bool = False

    @property
    def learning_per_cost(self) -> float:
        """Learning for each unit of cost; infinite where it is free."""
        return self.learning / self.cost if self.cost else math.inf if self.learning else 0

    def includes(self, other: Option) -> bool:
        """Whether this turns up all that `other` would, and so teaches no less."""
        among = dict(self.among)
        return (
            self.action == other.action
            and self.cases >= other.cases
            and set(self.nodes).issuperset(other.nodes)
            and all(among.get(kind, 0) >= count for kind, count in other.among)
        )

    def text(self, titles: Mapping[str, str]) -> str:
        """What to do, in words, with each node under its title."""
        rules = {name: f" (only where {rule})" for name, rule in self.only_where}
        nodes = listing(titles[name] + rules.get(name, "") for name in self.nodes)
        if self.action == "add":
            return f"add {counted(self.cases, 'new case')}, observing {nodes}"
        kinds = (f"{counted(count, 'case')} with ({label})" for label, count in self.among)
        if len(where := listing(kinds, limit=len(self.among))) > LONGEST_TEXT:
            where = f"{counted(self.cases, 'case')} of {counted(len(self.among), 'kind')}"
        return f"look for {nodes} in {where}"


Candidate = tuple[Option, list[Search]]


def lacking(cases: Cases, clue: str) -> Integers:
    """The patterns in which `clue` was not observed."""
    if clue not in cases.nodes:
        return np.arange(len(cases.patterns))
    return np.flatnonzero(cases.patterns[:, cases.nodes.index(clue)] == UNSEEN)


def findings(
    case: ModelCase, cases: Cases, pattern: int, clues: Sequence[str]
) -> dict[str, Floats]:
    """For each clue, [draw, finding] of what a search would turn up in a case of this pattern."""
    evidence = case_evidence(case.model, cases.seen(pattern))
    tables = replace(case, query=Constant(1), evidence=evidence).tabulate(clues)
    return {clue: distributions(table) for clue, table in tables.each.items()}


def looks(
    case: ModelCase,
    cases: Cases,
    clue: str,
    kinds: Mapping[int, Floats],
    size: int,
    query: QueryDraws,
) -> Iterator[Candidate]:
    """Ways to look for `clue` in `size` cases, or in all there are. `kinds` go by pattern."""
    patterns, chances = list(kinds), list(kinds.values())
    stock = cases.counts[patterns]
    for mix in _mixes(min(size, int(stock.sum())), stock, chances, query):
        chosen = [(int(count), at) for at, count in enumerate(mix) if count]
        among = tuple((cases.label(patterns[at], case.model.variables), n) for n, at in chosen)
        option = Option(
            "look", (clue,), sum(mix), among, sum(mix) * case.model.nodes[clue].clue.cost
        )
        yield option, [Search(count, chances[at]) for count, at in chosen]


def _mixes(
    size: int, stock: Integers, chances: Sequence[Floats], query: QueryDraws
) -> list[tuple[int, ...]]:
    """How many cases of each kind to look in: every way if they are few, else the likely ones.

    Those are each kind alone, and the mix that a straight-line guess favours.
    """
    if len(stock) <= 6 and (every := _every_mix(size, stock.tolist())):
        return every
    most = np.minimum(stock, size)
    alone = [
        Regression(query, [each]).explained(np.array([float(count)]), slice(1))[0]
        for each, count in zip(chances, most, strict=True)
    ]
    order = np.argsort(-np.array(alone), kind="stable")
    mixes = [np.eye(1, len(stock), at, dtype=int)[0] * most[at] for at in order[:4]]
    widths = np.cumsum([chances[at].shape[1] for at in order])
    enough = np.searchsorted(np.cumsum(stock[order]), size) + 1
    mixed = order[: min(max(MAX_KINDS, enough), np.count_nonzero(widths <= MAX_REGRESSED))]
    mixes.append(np.zeros(len(stock), dtype=int))
    mixes[-1][mixed] = _greedy(size, stock[mixed], Regression(query, [chances[at] for at in mixed]))
    return list(dict.fromkeys(tuple(mix.tolist()) for mix in mixes))


def _every_mix(size: int, stock: Sequence[int]) -> list[tuple[int, ...]]:
    """All the ways to take `size` cases from this stock, or none if they are too many."""
    spare = sum(stock) - size
    ranges = [range(max(each - spare, 0), min(each, size) + 1) for each in stock]
    if math.prod(map(len, ranges)) > 1000 * MAX_MIXES:
        return []
    mixes = [mix for mix in product(*ranges) if sum(mix) == size]
    return mixes if len(mixes) <= MAX_MIXES else []


def _greedy(size: int, stock: Integers, regression: Regression) -> Integers:
    """Take a few cases at a time, from whichever kind then adds most for each case."""
    mix = np.zeros(len(stock), dtype=int)
    while (left := min(size, stock.sum()) - mix.sum()) > 0:
        steps = np.minimum(stock - mix, min(left, math.ceil(size / 20)))
        now = regression.explained(mix.astype(float), slice(1))[0]
        gains = {
            at: (regression.explained(mix + step * np.eye(len(mix))[at], slice(1))[0] - now) / step
            for at, step in enumerate(steps)
            if step
        }
        best = max(gains, key=gains.__getitem__)
        mix[best] += steps[best]
    return mix


def distributions(table: Floats) -> Floats:
    """[draw, finding] of the findings that can turn up.

    At a draw whose shares are so small that the case rounds to impossible, nothing is told.
    """
    table = table.reshape(len(table), -1)
    table = table[:, table.any(axis=0)]
    table[~table.any(axis=1)] = table.mean(axis=0)
    chances: Floats = table / table.sum(axis=1, keepdims=True)
    return chances
