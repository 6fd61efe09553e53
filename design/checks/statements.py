"""The outcome of testing a model's independencies, and how it reads."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from dsep.design.query.variables import Value
from dsep.design.sensitivity.assumptions import Assumption
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.independencies import Independence
from dsep.results import Result, Row, row_of
from dsep.wording import counted, listing, number

VERDICTS = ("failed", "passed", "untestable")
SHOWN_REPAIRS = 5


@dataclass(frozen=True)
class Stratum:
    """The regression of `a` on `b` where the givens have these `values`.

    `error` is the HC2 standard error. `reason` says why a stratum is untestable, if it is.
    """

    values: tuple[Value, ...]
    cases: int
    estimate: float
    error: float
    p_value: float
    reason: str


@dataclass(frozen=True)
class Statement:
    """`a` is independent of `b` given `given`: the test over all strata, and each stratum's own.

    `statistic` is G², `error` the Monte Carlo error of `p_value`, and `adjusted` that p-value after
    Holm's adjustment. `repairs` spell the `links`: arrows and confounds that each remove a failure.
    """

    a: str
    b: str
    given: tuple[str, ...]
    verdict: Literal["failed", "passed", "untestable"] = "untestable"
    reason: str = ""
    cases: int = 0
    statistic: float = math.nan
    p_value: float = math.nan
    error: float = math.nan
    adjusted: float = math.nan
    repairs: tuple[str, ...] = ()
    links: tuple[Assumption, ...] = field(default=(), repr=False)
    strata: tuple[Stratum, ...] = ()

    def __str__(self) -> str:
        return str(Independence(self.a, self.b, self.given))

    @property
    def words(self) -> str:
        """The statement as a clause."""
        given = f" given {listing(self.given)}" if self.given else ""
        return f"{self.a} is independent of {self.b}{given}"

    def where(self, stratum: Stratum) -> str:
        """A stratum's name, as in `M=0`."""
        return ", ".join(f"{n}={v}" for n, v in zip(self.given, stratum.values, strict=True))


@dataclass(frozen=True, repr=False)
class IndependenceTests(Result):
    """`statements`, judged so that a true model fails any with a chance of at most `level`."""

    row_type = Statement

    statements: tuple[Statement, ...]
    level: float
    cases: int
    notes: tuple[str, ...]

    def having(self, verdict: str) -> list[Statement]:
        """The statements with this verdict, from the smallest p-value up."""
        found = (each for each in self.statements if each.verdict == verdict)
        return sorted(found, key=lambda each: (each.p_value, -each.statistic))

    @property
    def failures(self) -> list[Statement]:
        """The statements that the data contradict, the clearest first."""
        return self.having("failed")

    def rows(self) -> Iterator[Row]:
        """One row a statement, with a row for each of its strata."""
        return (row_of(s) | {"strata": tuple(map(row_of, s.strata))} for s in self.statements)

    def summary(self) -> Row:
        """The conclusion, and how many statements have each verdict."""
        counts = {verdict: len(self.having(verdict)) for verdict in VERDICTS}
        return {"conclusion": self.sentence(), "level": self.level, **counts, "notes": self.notes}

    def sentence(self) -> str:
        """The conclusion in words."""
        failed, passed, untestable = map(self.having, VERDICTS)
        if not self.statements:
            return "The model implies no independence among the columns of the data."
        if not failed + passed:
            implied = counted(len(untestable), "independence", "independencies")
            return f"The model implies {implied}, but these data can test none."
        tested = counted(len(failed + passed), "independence", "independencies")
        rest = f" {len(untestable):,} more cannot be tested with these data." * bool(untestable)
        if not failed:
            return f"Of {tested} tested, the data contradict none.{rest}"
        worst = failed[0]
        return (
            f"Of {tested} tested, the data contradict {len(failed):,}"
            f"{', most clearly' if failed[1:] else ':'} that {worst.words} "
            f"(adjusted p = {number(worst.adjusted)}).{rest}"
        )

    def blocks(self) -> Iterator[Block]:
        """The conclusion, the repairs, the overall tests, the strata, and what was untestable."""
        yield self.sentence()
        for each in self.failures[:SHOWN_REPAIRS]:
            if each.repairs:
                links = listing(each.repairs, last="or")
                yield f"The model would no longer imply {each} with any one of: {links}."
        if tested := self.failures + self.having("passed"):
            figures: list[list[Cell]] = [
                [
                    str(s),
                    s.verdict,
                    s.cases,
                    s.statistic,
                    s.p_value,
                    float(f"{s.error:.1g}"),
                    s.adjusted,
                ]
                for s in tested[:SHOWN_ROWS]
            ]
            headers = ["statement", "verdict", "cases", "G²", "p", "±", "adjusted p"]
            yield Table(headers, figures, len(tested) - len(figures))
            yield (
                f"A statement fails if its adjusted p is at most {self.level:g}. Each p comes from "
                "shuffling within strata, and ± is its Monte Carlo error. The strata below show "
                "where a dependence lies; they decide nothing."
            )
            strata = [(s, at) for s in tested for at in range(len(s.strata))]
            rows = [_stratum_row(*each) for each in strata[:SHOWN_ROWS]]
            headers = [
                "statement",
                "stratum",
                "cases",
                "difference",
                "std. error",
                "p",
                "untestable",
            ]
            width = len(headers) - (not any(row[-1] for row in rows))
            yield Table(headers[:width], [row[:width] for row in rows], len(strata) - len(rows))
        if untestable := self.having("untestable"):
            why = [[str(each), each.reason] for each in untestable[:SHOWN_ROWS]]
            yield Table(["untestable", "why"], why, len(untestable) - len(why))
        if self.notes:
            yield " ".join(self.notes)


def _stratum_row(statement: Statement, place: int) -> list[Cell]:
    one = statement.strata[place]
    names = [str(statement) * (not place), statement.where(one) or "all"]
    return [*names, one.cases, round(one.estimate, 12), one.error, one.p_value, one.reason]
