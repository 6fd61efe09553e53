"""The answer to a query: its expected value in the case, and how uncertain that is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.inference.case import Case, Tables
from dsep.display import Block, Table
from dsep.results import Result, Row
from dsep.wording import number

COLUMNS = ("query", "given", "value", "variance", "settled")


@dataclass(frozen=True, repr=False)
class Answer(Result):
    """`distribution` pairs each value that the query can take with its chance.

    `error` is 0 for an exact answer, and otherwise a bound on the Monte Carlo standard error.
    """

    query: str
    given: str
    value: float
    variance: float
    distribution: tuple[tuple[float, float], ...]
    error: float = 0

    @property
    def settled(self) -> bool:
        """Whether only one value is possible, so that nothing is left to learn."""
        return len(self.distribution) == 1

    @property
    def is_yes_no(self) -> bool:
        """Whether the query can only be 0 or 1, so that `value` is the chance that it holds."""
        return all(value in (0, 1) for value, _ in self.distribution)

    @property
    def columns(self) -> Sequence[str]:
        """The keys of each row."""
        return COLUMNS

    def rows(self) -> Iterator[Row]:
        """The one row."""
        yield self.summary()

    def summary(self) -> Row:
        """The same figures as the row."""
        return {column: getattr(self, column) for column in COLUMNS}

    def sentence(self) -> str:
        """The answer in words."""
        opening = f"Given {self.given}, the" if self.given else "The"
        if self.settled:
            return f"{opening} query {self.query} is already settled: it is {number(self.value)}."
        what = "chance that" if self.is_yes_no else "expected value of"
        error = f"; Monte Carlo error up to {self.error:.1g}" if self.error else ""
        figures = f"{number(self.value)} (variance {number(self.variance)}{error})"
        return f"{opening} {what} {self.query} is {figures}."

    def blocks(self) -> Iterator[Block]:
        """The sentence and, unless it says everything, the distribution."""
        yield self.sentence()
        if not (self.is_yes_no or self.settled):
            yield Table(["value", "chance"], self.distribution)


@dataclass(frozen=True, repr=False)
class Answers(Result):
    """Named queries side by side. They need not exclude one another, so they need not sum to 1."""

    names: tuple[str, ...]
    answers: tuple[Answer, ...]

    @property
    def columns(self) -> Sequence[str]:
        """The keys of each row."""
        return ("name", *COLUMNS)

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
            shown = self.columns[:-1]
            yield Table(shown, [[row[column] for column in shown] for row in self.rows()])


def answer(case: Case, tables: Tables | None = None) -> Answer:
    """The answer in `case`, read off `tables` if they are at hand."""
    tables = (tables or case.tabulate()).pooled()
    chances = tables.joint[0].reshape(len(tables.values), -1).sum(axis=1)
    mode, deviations = centred(tables.values, chances)
    shift = chances @ deviations
    possible = chances > 0
    distribution = zip(tables.values[possible].tolist(), chances[possible].tolist(), strict=True)
    variance = float(chances @ (deviations - shift) ** 2)
    error = 0.0
    if case.draws and case.draws.count > 1:
        # The answer varies across draws by no more than the query itself does.
        error = (variance / tables.evenness / (case.draws.ess or case.draws.count)) ** 0.5
    value = float(mode + shift)
    return Answer(case.text, case.evidence.text, value, variance, tuple(distribution), error)


def centred(values: Floats, chances: Floats) -> tuple[float, Floats]:
    """The likeliest value, and each value's distance from it.

    Moments about the mode keep their digits where the query is all but settled.
    """
    mode = float(values[np.argmax(chances)])
    return mode, values - mode
