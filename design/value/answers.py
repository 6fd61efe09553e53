"""The answer to a query: its expected value in the case, and how uncertain that is."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from dsep.design.inference.engine import Tables
from dsep.design.query.grammar import spoken
from dsep.design.value.case import Case
from dsep.design.value.losses import LOSSES, NEGLIGIBLE, Scale
from dsep.design.value.remarks import remarks
from dsep.design.value.standings import Standings, in_cell, standings
from dsep.display import Block, Table
from dsep.errors import DsepError, unknown
from dsep.results import Result, Row, columns_of, row_of
from dsep.wording import listing, number


@dataclass(frozen=True, repr=False)
class Answer(Result):
    """`distribution` pairs each value that the query can take with its chance.

    The query is `settled` if only one is possible. `error` is the Monte Carlo standard error, and
    0 for an exact answer. A which-question has `chances` by name, and its `value` is the highest.
    """

    query: str
    given: str
    value: float
    variance: float
    settled: bool
    error: float
    chances: dict[str, float] | None = field(hash=False)
    distribution: tuple[tuple[float, float], ...] = field(repr=False)
    case: Case = field(repr=False, compare=False)

    @property
    def is_yes_no(self) -> bool:
        """Whether the query can only be 0 or 1, so that `value` is the chance that it holds."""
        return not self.chances and all(value in (0, 1) for value, _ in self.distribution)

    @property
    def likeliest(self) -> str | None:
        """The likeliest value of a which-question."""
        return min(self._leaders, default=None)

    @property
    def _leaders(self) -> list[str]:
        chances = self.chances or {}
        return [name for name, chance in chances.items() if chance >= self.value * (1 - NEGLIGIBLE)]

    @property
    def scale(self) -> Scale:
        """The values that are possible."""
        names = tuple(compress(self.chances, self.chances.values())) if self.chances else None
        return Scale(np.array([value for value, _ in self.distribution]), names)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What must be said beside it: how the input was read, and what the answer rests on."""
        return tuple(remarks(self.case))

    @cached_property
    def theories(self) -> Standings | None:
        """How the rival theories stand, if there are any."""
        return standings(self.case) if len(self.case.theories) > 1 else None

    def loss(self, name: str) -> float:
        """The loss of stopping here. Entropy is in bits."""
        if name == "variance":
            return self.variance
        return float(self.scale.weigh(np.array(self.distribution)[:, 1:], name).risk[0])

    def checked_loss(self, name: str) -> str:
        """The key of `LOSSES` that a user means, if it suits the query."""
        if (loss := str(name).strip().casefold()) not in LOSSES:
            raise unknown(name, "a loss", LOSSES)
        if loss == "error" and not (self.is_yes_no or self.settled or self.chances):
            raise DsepError(
                f'The loss "error" needs a yes/no query, and {self.query} takes other values. '
                'Compare it with something, as with > 0, or use "variance" or "entropy".'
            )
        return loss

    def summary(self) -> Row:
        """The row, the notes, and any rival theories."""
        rivals = self.theories and {
            "theories": list(self.theories.rows()),
            **self.theories.summary(),
        }
        return {**row_of(self), "notes": self.notes, **(rivals or {})}

    def sentence(self) -> str:
        """The answer in words."""
        opening = f"Given {spoken(self.given)}, the" if self.given else "The"
        query = spoken(self.query)
        if self.settled:
            value = self.likeliest or number(self.value)
            return f"{opening} query {query} is already settled: it is {value}."
        error = f"; Monte Carlo error {self.error:.2g}" if self.error else ""
        figures = f"{number(self.value)} (variance {number(self.variance)}{error})"
        if self.chances:
            subject = "theory" if self.query == "theory" else f"value of {query}"
            names = sorted(self._leaders, key=lambda name: name.zfill(9 * name.isdigit()))
            leaders = listing(names, last="or", limit=4)
            each = "each with" if self._leaders[1:] else "with"
            return f"{opening} likeliest {subject} is {leaders}, {each} a chance of {figures}."
        what = "chance that" if self.is_yes_no else "expected value of"
        return f"{opening} {what} {query} is {figures}."

    def look_no_further(self) -> str:
        """The advice where the query is settled."""
        value = self.likeliest or number(self.value)
        return f"Look no further: the query is already settled, at {value}."

    def blocks(self) -> Iterator[Block]:
        """The sentence, and the rest."""
        yield self.sentence()
        yield from self.details()
        yield from self.notes

    def details(self, *, distribution: bool = True) -> Iterator[Block]:
        """The chance of each value, where the sentence leaves that out; and any rival theories."""
        if self.theories:
            yield from self.theories.blocks()
        if self.chances and not (self.theories and self.theories.is_asked):
            yield Table([self.query, "chance"], list(self.chances.items()))
        elif distribution and not (self.chances or self.is_yes_no or self.settled):
            yield Table(["value", "chance"], self.distribution)


@dataclass(frozen=True, repr=False)
class Answers(Result):
    """Named queries side by side. They need not exclude one another, so they need not sum to 1."""

    names: tuple[str, ...]
    answers: tuple[Answer, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        """A name, and the columns of an answer."""
        return ("name", *columns_of(Answer))

    def rows(self) -> Iterator[Row]:
        """One row a query."""
        for name, each in zip(self.names, self.answers, strict=True):
            yield {"name": name, **row_of(each)}

    def summary(self) -> Row:
        """The answer to the first query."""
        return self.answers[0].summary()

    def blocks(self) -> Iterator[Block]:
        """The first answer in words, then all of them."""
        yield self.answers[0].sentence()
        yield from self.answers[0].details()
        if len(self.answers) > 1:
            rows = [
                [name, each.query, each.given, in_cell(each.value, each.likeliest), each.variance]
                for name, each in zip(self.names, self.answers, strict=True)
            ]
            yield Table(["name", "query", "given", "value", "variance"], rows)
        yield from dict.fromkeys(note for each in self.answers for note in each.notes)


def answer(case: Case, tables: Tables | None = None) -> Answer:
    """The answer in `case`, read off pooled `tables` if they are at hand."""
    tables = tables or case.pooled()
    table, scale = tables.joint[0].reshape(len(tables.values), -1).sum(axis=1), case.scale(tables)
    pairs = zip(tables.values.tolist(), table.tolist(), strict=True)
    distribution = tuple(pair for pair in pairs if pair[1])
    now, chances = scale.weigh(table), None
    if case.names and scale.names:
        chances = dict.fromkeys(case.names, 0.0) | dict(
            zip(scale.names, table.tolist(), strict=True)
        )
    figures = float(now.answer), float(now.variance), len(distribution) == 1, case.error(tables)
    return Answer(case.text, case.evidence.text, *figures, chances, distribution, case)
