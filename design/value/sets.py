"""The sets of clues that a budget can buy."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.limits import MAX_SETS
from dsep.design.model.clues import Trip
from dsep.design.value.case import Case
from dsep.errors import DsepError, LimitError

SLACK = 1e-12
"""Costs that differ by this share are equal: 0.1 + 0.2 is within a budget of 0.3."""


@dataclass(frozen=True, eq=False)
class Costs:
    """What each of some clues costs on its `own`, and the `fares` of the `trips` that they need.

    Clues on the same trip have the same number in `trips`. One that needs none has a fare of 0.
    """

    own: Floats
    trips: Integers
    fares: Floats

    @classmethod
    def of(cls, case: Case, clues: Sequence[str]) -> Costs:
        """The costs of `clues`, of which some trips may already be paid for."""
        unpaid: dict[Trip | None, int] = {
            trip: number for number, trip in enumerate(case.trips(*clues))
        }
        each = [case.clues[clue] for clue in clues]
        return cls(
            np.array([clue.cost for clue in each], dtype=float),
            np.array([unpaid.get(clue.trip, -1) for clue in each], dtype=int),
            np.array(
                [clue.trip.cost if clue.trip and clue.trip in unpaid else 0 for clue in each],
                dtype=float,
            ),
        )

    @cached_property
    def same_trip(self) -> Floats:
        """[clue, clue]: 1 where both need the same unpaid trip, and otherwise 0."""
        return np.asarray((self.trips[:, None] == self.trips) & (self.trips >= 0), dtype=float)

    def fares_after(self, seen: Flags) -> Floats:
        """[search, clue]: the fare that is still to pay, where a search has `seen` some clues."""
        if not self.fares.any():
            return np.zeros(seen.shape)
        return np.where(seen @ self.same_trip, 0, self.fares)

    def added(self, members: Integers, clues: Integers | int) -> Floats:
        """What it costs to add a clue to each of some sets, which are [set, place]."""
        costs = np.broadcast_to(self.own[clues], len(members))
        if not self.fares.any():
            return costs
        is_paid = (self.trips[clues] == self.trips[members].T).any(axis=0)
        return costs + np.where(is_paid, 0, self.fares[clues])


@dataclass(frozen=True, eq=False)
class SetsOfSize:
    """The sets of one size, as [set, place], each in rising order.

    `without[set, place]` is the row, in the layer before, of the set that lacks that member.
    """

    members: Integers
    without: Integers
    costs: Floats


def checked_amount(amount: object, name: str) -> float:
    """A budget or a price as a number. None is no limit."""
    if amount is None:
        return math.inf
    if not (isinstance(amount, int | float | np.number) and amount >= 0) or isinstance(
        amount, bool
    ):
        raise DsepError(f"The {name} must be a number, 0 or more, in the units of the costs.")
    plain = amount.item() if isinstance(amount, np.number) else amount  # a float32 would overflow
    return float(plain) if plain < 1e300 else math.inf


def checked_size(size: int | None, budget: float | None) -> int:
    """The most clues in a set: unless stated, one, or as many as a budget buys."""
    usual = 1 if budget is None else sys.maxsize
    return checked_count(usual if size is None else size, "size")


def checked_count(count: object, name: str) -> int:
    """A whole number, 1 or more."""
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or count < 1:
        raise DsepError(f"The {name} must be a whole number, 1 or more.")
    return int(count)


def ceiling(budget: float) -> float:
    """The most that a sum of costs may come to, rounding error included."""
    return budget * (1 + SLACK)


def affordable_sets(costs: Costs, cap: float, size: int | None = None) -> list[SetsOfSize]:
    """Every set of at most `size` clues whose costs come to at most `cap`, the empty one first.

    >>> costs = Costs(np.array([1.0, 2.0, 3.0]), np.full(3, -1), np.zeros(3))
    >>> [layer.members.tolist() for layer in affordable_sets(costs, 4)]
    [[[]], [[0], [1], [2]], [[0, 1], [0, 2]]]
    """
    empty = np.zeros((1, 0), dtype=np.int32)
    layers, total = [SetsOfSize(empty, empty, np.zeros(1))], 1
    keys, last = np.zeros(0, dtype=int), np.array([-1])
    count = len(costs.own)
    for _ in range(count if size is None else min(size, count)):
        layer, grown = layers[-1], []
        # A layer is sorted by last member, so the sets that a clue can extend come first.
        for clue, stop in enumerate(np.searchsorted(last, range(count))):
            totals = layer.costs[:stop] + costs.added(layer.members[:stop], clue)
            grown.append((totals <= cap).nonzero()[0])
            if (total := total + len(grown[-1])) > MAX_SETS:
                raise LimitError(
                    f"There are over {MAX_SETS:,} sets of clues to compare. Ask for smaller sets, "
                    "list fewer clues, or ask only for the best bundle within a budget."
                )
        if not len(stems := np.concatenate(grown)):
            break
        last = np.repeat(np.arange(count), list(map(len, grown)))
        shorter = np.searchsorted(keys, last[:, None] * MAX_SETS + layer.without[stems])
        keys = last * MAX_SETS + stems
        members = np.column_stack([layer.members[stems], last]).astype(np.int32)
        without = np.column_stack([shorter, stems]).astype(np.int32)
        totals = layer.costs[stems] + costs.added(layer.members[stems], last)
        layers.append(SetsOfSize(members, without, totals))
    return layers
