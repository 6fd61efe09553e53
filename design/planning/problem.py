"""What a plan is made for: a case, the clues that could matter, a loss, and what can be spent."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dsep.design.arrays import Flags, Floats
from dsep.design.query.variables import Value
from dsep.design.seeds import Seed
from dsep.design.value.answers import Answer, answer
from dsep.design.value.case import Case
from dsep.design.value.losses import Scale, share_removed
from dsep.design.value.sets import ceiling, checked_amount
from dsep.wording import number


@dataclass(frozen=True, eq=False)
class Problem:
    """`clues` are the candidates worth weighing, out of all those `offered` and not yet known.

    `budget` and `price` are as the user gave them, or infinite. `cap` is what a path may still
    cost, and `rate` is the loss that one unit of cost is worth. `possible` marks the values of the
    query, among those that the engine tabulates, that `answer` gives a chance. `seed` serves only
    to simulate a bound.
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

    @classmethod
    def of(
        cls,
        case: Case,
        clues: Sequence[str],
        *,
        budget: float | None = None,
        price: float | None = None,
        loss: str = "variance",
        seed: Seed = 0,
    ) -> Problem:
        """Check the options, and screen out what stays separated whatever else is seen."""
        budget, price = checked_amount(budget, "budget"), checked_amount(price, "price")
        tables = case.pooled()
        now, possible = answer(case, tables), tables.joint[0] > 0
        loss = now.checked_loss(loss)
        before = now.loss(loss)
        cap, rate = (ceiling(budget), before / price) if price > 1e-200 else (0.0, 0.0)
        offered = tuple(clue for clue in clues if clue not in case.evidence.known)
        within = [clue for clue in offered if case.cost(clue) <= cap]
        useful = () if now.settled else tuple(filter(case.screen(within).can_matter, within))
        return cls(
            case, now, possible, offered, useful, loss, before, budget, price, cap, rate, seed
        )

    @cached_property
    def costs(self) -> Floats:
        """What each of `clues` costs."""
        return np.array([self.cost(clue) for clue in self.clues], dtype=float)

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

    def among(self, clues: Iterable[str]) -> Problem:
        """The same problem with fewer candidates."""
        return replace(self, clues=tuple(filter(set(clues).__contains__, self.clues)))

    def after(self, findings: Mapping[str, Value]) -> Problem:
        """What is left to plan after some findings. Learning is still measured from the start."""
        cap = max(self.cap - self.cost(*findings), 0.0)
        rest = tuple(c for c in self.clues if c not in findings and self.cost(c) <= cap)
        return replace(self, case=self.case.after(findings), clues=rest, cap=cap)

    def terms(self) -> str:
        """The budget and the price, as the end of a sentence."""
        terms = f" within a budget of {number(self.budget)}" if self.budget < math.inf else ""
        return terms + (f" at a price of {number(self.price)}" if self.price < math.inf else "")

    def why_nothing(self) -> str:
        """The advice where it is best to look for nothing."""
        if self.answer.settled:
            return self.answer.look_no_further()
        if not self.offered:
            return "There is no clue left to look for."
        cheapest = min(self.offered, key=self.cost)
        if self.cost(cheapest) > ceiling(self.budget):
            return (
                f"A budget of {number(self.budget)} buys nothing: the cheapest clue, "
                f"{self.title(cheapest)}, costs {number(self.cost(cheapest))}."
            )
        if self.price < math.inf:
            return f"Look for nothing: no search is worth its cost{self.terms()}."
        effect = "change the conclusion" if self.loss == "error" else "teach anything"
        return (
            f"Look for nothing: no clues{self.terms()} are expected to {effect}, alone or "
            "together. Rank the clues to see why."
        )
