"""What could be done next: look for a clue in cases already in the data, or add new cases."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.selection.reweighting import (
    MAX_REGRESSED,
    QueryDraws,
    Regression,
)
from dsep.wording import counted, listing

MAX_KINDS = 12
"""For each clue, only this many of the most telling kinds of case are mixed."""

MAX_MIXES = 20
"""Up to this many ways to spread a search over kinds of case are all weighed."""

LONGEST_TEXT = 200

Names = tuple[str, ...]
Seen = tuple[tuple[str, int], ...]
"""Each node that was observed in a case, and its level."""


@dataclass(frozen=True)
class AlikeCases:
    """So many `cases` of the data that show the same values, with the `names` that they have."""

    label: str
    seen: Seen
    cases: int
    names: Names

    def lacking(self, clues: Names) -> Names:
        """Those of some clues that were not observed in them."""
        return tuple(clue for clue in clues if clue not in dict(self.seen))

    def words(self) -> list[str]:
        """As many as there are, by name where they have one."""
        rest = self.cases - len(self.names)
        return [
            *map(set_off, self.names[: self.cases]),
            *[f"{counted(rest, 'case')} with ({self.label})"] * (rest > 0),
        ]


@dataclass(frozen=True)
class Option:
    """`action` is "look", for clues in existing cases, or "add", for new cases.

    `nodes` are what is observed. `kinds` are the existing cases to look in.
    `only_where` pairs nodes with their `sought_when`, which makes `cost` an expected one.
    `learning` is the share of the query's variance that is expected to go; `mcse` is its Monte
    Carlo standard error. With `at_least`, it is only a lower bound.
    """

    action: str
    nodes: tuple[str, ...]
    cases: int
    kinds: tuple[AlikeCases, ...]
    cost: float
    only_where: tuple[tuple[str, str], ...] = ()
    expected_variance: float = math.nan
    learning: float = math.nan
    mcse: float = math.nan
    at_least: bool = False

    @property
    def among(self) -> tuple[tuple[str, int], ...]:
        """Each kind of existing case, by its values, and how many to look in."""
        return tuple((kind.label, kind.cases) for kind in self.kinds)

    @property
    def names(self) -> Names:
        """The cases to look in, as far as they have names."""
        return tuple(name for kind in self.kinds for name in kind.names[: kind.cases])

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
        places = [words for kind in self.kinds for words in kind.words()]
        if len(where := listing(places, limit=len(places))) > LONGEST_TEXT:
            where = f"{counted(self.cases, 'case')} of {counted(len(self.kinds), 'kind')}"
        if self.names:
            return f"study {where}, looking for {nodes}"
        return f"look for {nodes} in {where}"


def set_off(name: str) -> str:
    """A name as it stands in a list: in quotes if it has a comma, as "Korea, South" does."""
    return f'"{name}"' if "," in name else name


def mixes(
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
    found = [np.eye(1, len(stock), at, dtype=int)[0] * most[at] for at in order[:4]]
    widths = np.cumsum([chances[at].shape[1] for at in order])
    enough = np.searchsorted(np.cumsum(stock[order]), size) + 1
    mixed = order[: min(max(MAX_KINDS, enough), np.count_nonzero(widths <= MAX_REGRESSED))]
    found.append(np.zeros(len(stock), dtype=int))
    found[-1][mixed] = _greedy(size, stock[mixed], Regression(query, [chances[at] for at in mixed]))
    return list(dict.fromkeys(tuple(mix.tolist()) for mix in found))


def _every_mix(size: int, stock: Sequence[int]) -> list[tuple[int, ...]]:
    """All the ways to take `size` cases from this stock, or none if they are too many."""
    spare = sum(stock) - size
    ranges = [range(max(each - spare, 0), min(each, size) + 1) for each in stock]
    if math.prod(map(len, ranges)) > 1000 * MAX_MIXES:
        return []
    found = [mix for mix in product(*ranges) if sum(mix) == size]
    return found if len(found) <= MAX_MIXES else []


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
