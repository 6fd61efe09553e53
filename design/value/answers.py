"""The answer to a query: its expected value in the case, and how uncertain that is."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from dsep.design.inference.engine import Tables
from dsep.design.value.case import Case
from dsep.design.value.losses import LOSSES, Scale
from dsep.display import Block, Table
from dsep.errors import DsepError, unknown
from dsep.results import Result, Row, columns_of
from dsep.wording import number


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

    @property
    def is_yes_no(self) -> bool:
        """Whether the query can only be 0 or 1, so that `value` is the chance that it holds."""
        return not self.chances and all(value in (0, 1) for value, _ in self.distribution)

    @property
    def likeliest(self) -> str | None:
        """The likeliest value of a which-question."""
        return max(self.chances, key=self.chances.__getitem__) if self.chances else None

    @property
    def scale(self) -> Scale:
        """The values that are possible."""
        names = tuple(compress(self.chances, self.chances.values())) if self.chances else None
        return Scale(np.array([value for value, _ in self.distribution]), names)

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
        """The same figures as the row."""
        return next(iter(self.rows()))

    def sentence(self) -> str:
        """The answer in words."""
        opening = f"Given {self.given}, the" if self.given else "The"
        if self.settled:
            value = self.likeliest or number(self.value)
            return f"{opening} query {self.query} is already settled: it is {value}."
        error = f"; Monte Carlo error {self.error:.2g}" if self.error else ""
        figures = f"{number(self.value)} (variance {number(self.variance)}{error})"
        if self.chances:
            subject = "theory" if self.query == "theory" else f"value of {self.query}"
            return f"{opening} likeliest {subject} is {self.likeliest}, with a chance of {figures}."
        what = "chance that" if self.is_yes_no else "expected value of"
        return f"{opening} {what} {self.query} is {figures}."

    def look_no_further(self) -> str:
        """The advice where the query is settled."""
        value = self.likeliest or number(self.value)
        return f"Look no further: the query is already settled, at {value}."

    def blocks(self) -> Iterator[Block]:
        """The sentence and, unless it says everything, the distribution."""
        yield self.sentence()
        if self.chances:
            yield Table([self.query, "chance"], list(self.chances.items()))
        elif not (self.is_yes_no or self.settled):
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
            yield {"name": name, **each.summary()}

    def summary(self) -> Row:
        """The answer to the first query."""
        return self.answers[0].summary()

    def blocks(self) -> Iterator[Block]:
        """The first answer in words, then all of them."""
        yield from self.answers[0].blocks()
        if len(self.answers) > 1:
            rows = [
                [name, each.query, each.given, in_words(each.value, each.likeliest), each.variance]
                for name, each in zip(self.names, self.answers, strict=True)
            ]
            yield Table(["name", "query", "given", "value", "variance"], rows)


def in_words(answer: float, likeliest: str | None) -> str | float:
    """An answer for a cell of a table: a number, or the likeliest value with its chance."""
    return answer if likeliest is None else f"{likeliest} ({number(answer)})"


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
    figures = float(now.answer), float(now.variance), len(distribution) == 1, case.error()
    return Answer(case.text, case.evidence.text, *figures, chances, distribution)
