"""A ranking of what to study next, and how it reads."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from dsep.design.selection.options import Option, set_off
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.results import Result, Row
from dsep.wording import counted, listing, number, option, percent

SHOWN_MIXES = 8


class RankedOption(NamedTuple):
    """A row of a `Selection`. `among` maps each kind of existing case to how many to look in."""

    option: str
    action: str
    nodes: tuple[str, ...]
    cases: int
    expected_variance: float
    learning: float
    mcse: float
    at_least: bool
    cost: float
    learning_per_cost: float
    among: dict[str, int]
    names: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Selection(Result):
    """`options`, best first, beside the `mean` and `variance` of the population answer now.

    `cases` counts the data so far, and is 0 where the prior was used. `titles` label the nodes.
    A which-question has the share of each value in `chances`, and its `mean` is the highest.
    """

    row_type = RankedOption

    options: tuple[Option, ...]
    query: str
    given: str
    mean: float
    variance: float
    variance_mcse: float
    cases: int
    draws: int
    notes: tuple[str, ...]
    titles: Mapping[str, str] = field(hash=False)
    chances: Mapping[str, float] | None = field(default=None, hash=False)

    @property
    def best(self) -> Option | None:
        """The recommendation: the first option whose learning is clear of Monte Carlo error."""
        return next(self._teaching(), None)

    def title(self, option: Option) -> str:
        """What an option asks for, in words."""
        return option.text(self.titles)

    def highlights(self) -> list[Option]:
        """The options, less the poorer mixes of cases where one search has many."""
        ways = Counter((each.action, each.nodes, each.cases) for each in self.options)
        first = {(each.action, each.nodes, each.cases): each for each in reversed(self.options)}
        return [
            each
            for each in self.options
            if ways[search := (each.action, each.nodes, each.cases)] <= SHOWN_MIXES
            or first[search] is each
            or len(each.among) == 1
        ]

    def records(self) -> Iterator[RankedOption]:
        """One row an option."""
        for each in self.options:
            what = (self.title(each), each.action, each.nodes, each.cases)
            figures = (each.expected_variance, each.learning, each.mcse, each.at_least)
            where = (dict(each.among), each.names)
            yield RankedOption(*what, *figures, each.cost, each.learning_per_cost, *where)

    def summary(self) -> Row:
        """The recommendation, and the answer as it stands."""
        keys = ("query", "given", "mean", "variance", "variance_mcse", "cases", "draws")
        return {"recommendation": self.recommendation()} | {
            key: getattr(self, key) for key in (*keys, "chances", "notes")
        }

    def recommendation(self) -> str:
        """What to do, in a sentence or two."""
        if not self.variance:
            return f"No case can teach anything: the answer is fixed at {number(self.mean)}."
        if not self.options:
            return "There is nothing to weigh: no case lacks a clue, and none can be added."
        if (best := self.best) is None:
            return "No option is expected to teach more than Monte Carlo error can account for."
        action = self.title(best)
        advice = (
            f"{action[0].upper()}{action[1:]}: that is expected to remove "
            f"{'at least ' * best.at_least}{percent(best.learning)} of the uncertainty (variance) "
            f"about the query, at a cost of {number(best.cost)}."
        )
        others = [each for each in self.options if each is not best]
        if close := sum(
            best.learning - each.learning < 2 * math.hypot(best.mcse, each.mcse) for each in others
        ):
            advice += f" Within Monte Carlo error, {counted(close, 'other option')} may do as well."
        thrifty = max(self._teaching(), key=lambda option: option.learning_per_cost)
        if thrifty.learning_per_cost > best.learning_per_cost:
            advice += f" To learn most for the cost, {self.title(thrifty)}."
        return advice

    def blocks(self) -> Iterator[Block]:
        """The recommendation, the answer now, the options, and what to bear in mind."""
        yield self.recommendation()
        if self.best and (spares := [k for k in self.best.kinds if k.names[k.cases :]]):
            swaps = (
                f"{listing(map(set_off, k.names[k.cases :]), last='or', limit=6)} for "
                f"{listing(map(set_off, k.names[: k.cases]), last='or', limit=3)}"
                for k in spares
            )
            yield f"Cases with the same values would serve as well: {'; '.join(swaps)}."
        if self.variance:
            after = f"After {counted(self.cases, 'case')}" if self.cases else "On the prior"
            among = f"among cases where {self.given}" if self.given else "in the population"
            shares = (f"{name} in {percent(p)}" for name, p in (self.chances or {}).items())
            average = f"is {listing(shares)}" if self.chances else f"averages {number(self.mean)}"
            yield (
                f"{after}, {self.query} {average} {among}, with a variance of "
                f"{number(self.variance)} (Monte Carlo error {self.variance_mcse:.2g}, from "
                f"{counted(self.draws, 'draw')})."
            )
        if shown := self.highlights()[:SHOWN_ROWS]:
            headers = ["option", "expected variance", "learning", "± error", "cost", "per cost"]
            yield Table(headers, list(map(self._figures, shown)), len(self.options) - len(shown))
        if any(each.at_least for each in shown):
            yield (
                "(*) These figures are lower bounds, usually within a few points of the truth: so "
                "much data singles out too few of the draws to weigh. More draws tighten them: "
                f"{option('ess', 4 * self.draws)}."
            )
        yield from self.notes

    def _teaching(self) -> Iterator[Option]:
        return (each for each in self.options if each.learning > 2 * each.mcse)

    def _figures(self, option: Option) -> list[Cell]:
        text = option.text({name: name for name in option.nodes}) + " (*)" * option.at_least
        shares = [percent(option.learning), percent(float(f"{option.mcse:.2g}"))]
        per_cost = percent(option.learning_per_cost) if option.cost else ""
        return [text, option.expected_variance, *shares, option.cost, per_cost]
