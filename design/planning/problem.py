"""What a plan is made for: a case, the clues that could matter, a loss, and what can be spent."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dsep.design.arrays import Flags, Floats
from dsep.design.seeds import Seed
from dsep.design.value.answers import Answer, answer
from dsep.design.value.case import Case
from dsep.design.value.losses import Scale, share_removed
from dsep.design.value.sets import SLACK, Costs, ceiling, checked_amount
from dsep.errors import DsepError
from dsep.wording import number, option

NEXT_TO_NOTHING = 1e-3
"""Searches that together add under this share of what a plan teaches are not worth advising."""


@dataclass(frozen=True, eq=False)
class Problem:
    """`clues` are the candidates worth weighing, out of all those `offered` and not yet known.

    `budget` and `price` are as the user gave them, or infinite. `cap` is what a path may still
    cost, and `rate` is the loss that one unit of cost is worth. `possible` marks the values of the
    query, among those that the engine tabulates, that `answer` gives a chance. A search stops once
    some value has the chance `until`, if that is stated. `seed` serves only past the exact range.
    """

    case: Case
    answer: Answer
    possible: Flags
    offered: tuple[str, ...]
    clues: tuple[str, ...]
    loss: str
    loss_now: float
    budget: float
    price: float
    cap: float
    rate: float
    seed: Seed
    until: float | None = None

    @classmethod
    def of(
        cls,
        case: Case,
        clues: Sequence[str],
        *,
        budget: float | None = None,
        price: float | None = None,
        until: float | None = None,
        loss: str = "variance",
        seed: Seed = 0,
    ) -> Problem:
        """Check the options, and screen out what stays separated whatever else is seen."""
        budget, price = checked_amount(budget, "budget"), checked_amount(price, "price")
        until, tables = _checked_confidence(until), case.pooled()
        now, possible = answer(case, tables), tables.joint[0] > 0
        loss = now.checked_loss(loss)
        before = now.loss(loss)
        cap, rate = (ceiling(budget), before / price) if price > 1e-200 else (0.0, 0.0)
        offered = tuple(clue for clue in clues if clue not in case.evidence.known)
        within = [clue for clue in offered if case.cost(clue) <= cap]
        useful = () if now.settled else tuple(filter(case.screen(within).can_matter, within))
        terms = budget, price, cap, rate, seed, until
        problem = cls(case, now, possible, offered, useful, loss, before, *terms)
        return problem.among(()) if problem.is_confident_now else problem

    @cached_property
    def costs(self) -> Costs:
        """What each of `clues` costs, and the trips that they need."""
        return Costs.of(self.case, self.clues)

    @cached_property
    def counts(self) -> list[int]:
        """How many findings each of `clues` has."""
        return self.case.counts(self.clues)

    @cached_property
    def scale(self) -> Scale:
        """The values of the query that are `possible`."""
        return self.answer.scale

    def cost(self, *clues: str) -> float:
        """What some clues cost together."""
        return self.case.cost(*clues)

    def title(self, *clues: str) -> str:
        """Some clues, by their labels."""
        return self.case.title(*clues)

    def learning(self, expected_loss: float) -> float:
        """The share of the loss that is gone, if this much is left."""
        return float(share_removed(self.loss_now, expected_loss))

    def is_confident(self, table: Floats) -> Flags:
        """Whether to stop after each finding of a table [value of the query, finding...]."""
        if self.until is None:
            return np.zeros(table.shape[1:], dtype=bool)
        return np.asarray(table.max(axis=0) >= self.until * (1 - SLACK) * table.sum(axis=0))

    @property
    def is_confident_now(self) -> bool:
        """Whether the confidence asked for is there before any clue."""
        return bool(self.is_confident(np.array(self.answer.distribution)[:, 1]))

    @property
    def is_order_free(self) -> bool:
        """Whether every clue can be had, so that their order makes no difference to learning."""
        return self.cost(*self.clues) <= self.cap and not self.rate and self.until is None

    def among(self, clues: Iterable[str]) -> Problem:
        """The same problem with fewer candidates."""
        return replace(self, clues=tuple(filter(set(clues).__contains__, self.clues)))

    def terms(self) -> str:
        """The budget and the price, as the end of a sentence."""
        terms = f" within a budget of {number(self.budget)}" if self.budget < math.inf else ""
        return terms + (f" at a price of {number(self.price)}" if self.price < math.inf else "")

    def why_nothing(self) -> str:
        """The advice where it is best to look for nothing."""
        if self.answer.settled:
            return self.answer.look_no_further()
        if self.is_confident_now:
            chance = number(max(chance for _, chance in self.answer.distribution))
            return (
                f"Look no further: the likeliest answer already has a chance of {chance}, and you "
                f"asked for {self.until:g}."
            )
        if not self.offered:
            return "There is no clue left to look for."
        cheapest = min(self.offered, key=self.cost)
        if self.cost(cheapest) > ceiling(self.budget):
            trip = " with its trip" * any(each.cost for each in self.case.trips(cheapest))
            return (
                f"A budget of {number(self.budget)} buys nothing: the cheapest clue, "
                f"{self.title(cheapest)}, costs {number(self.cost(cheapest))}{trip}."
            )
        if self.price < math.inf:
            return f"Look for nothing: no search is worth its cost{self.terms()}."
        effect = "change the conclusion" if self.loss == "error" else "teach anything"
        return (
            f"Look for nothing: no clues{self.terms()} are expected to {effect}, alone or "
            "together. Rank the clues to see why."
        )


def _checked_confidence(until: object) -> float | None:
    if until is None:
        return None
    if isinstance(until, bool) or not (
        isinstance(until, int | float | np.integer | np.floating) and 0 < until <= 1
    ):
        raise DsepError(
            "The confidence to stop at must be a chance above 0 and at most 1, as in "
            f"{option('until', 0.85)}."
        )
    return float(until)
