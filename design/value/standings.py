"""How rival theories stand: their weights before and after the evidence, and their own answers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice
from typing import NamedTuple

from dsep.design.query.binding import THEORY
from dsep.design.value.case import Case
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.results import Result, Row, row_of
from dsep.wording import number

ALL_PAIRS = 6
"""Among more theories than this, each is shown only against the likeliest."""


class Standing(NamedTuple):
    """A theory's chance `before` and `after` all that is known, and its own `answer` to the query.

    `log_evidence` is the log of the chance that it gives the evidence. If that is none, it has no
    answer, and is `ruled_out_by` something.
    """

    theory: str
    before: float
    after: float
    answer: float | None
    likeliest: str | None
    log_evidence: float
    ruled_out_by: str | None


class Contest(NamedTuple):
    """The weight of evidence for `theory` against its `rival`: 10 log10 of the likelihood ratio."""

    theory: str
    rival: str
    decibels: float


@dataclass(frozen=True, repr=False)
class Standings(Result):
    """Each theory's standing, in the order stated. `is_asked` if the query is which one is true."""

    row_type = Standing

    standings: tuple[Standing, ...]
    is_asked: bool

    @property
    def by_weight(self) -> list[Standing]:
        """The likeliest first. Ties keep the order stated."""
        return sorted(self.standings, key=lambda each: -round(each.after, 12))

    def records(self) -> tuple[Standing, ...]:
        """One row a theory."""
        return self.standings

    def contests(self, most: int | None = None) -> list[Contest]:
        """Each pair, with the one that the evidence favours first; or the `most` first pairs."""
        by_evidence = sorted(self.standings, key=lambda each: -each.log_evidence)
        pairs = (pair for pair in combinations(by_evidence, 2) if pair[0].log_evidence > -math.inf)
        return [
            Contest(a.theory, b.theory, round(decibels(a.log_evidence - b.log_evidence), 10))
            for a, b in islice(pairs, most or None)
        ]

    def summary(self) -> Row:
        """The weight of evidence between each pair."""
        return {"contests": [row_of(each) for each in self._shown_contests(SHOWN_ROWS)]}

    def blocks(self) -> Iterator[Block]:
        """The theories, likeliest first; any that are ruled out; and the weights of evidence."""
        shown = self.by_weight[:SHOWN_ROWS]
        rows = [[e.theory, e.before, e.after, in_cell(e.answer, e.likeliest)] for e in shown]
        headers = ["theory", "weight before", "weight now", "its own answer"]
        width = len(headers) - self.is_asked
        yield Table(
            headers[:width], [row[:width] for row in rows], len(self.standings) - len(shown)
        )
        for each in shown:
            if each.ruled_out_by:
                yield f"{each.theory} is ruled out: it gives no chance to {each.ruled_out_by}."
        contests = self._shown_contests(ALL_PAIRS)[:SHOWN_ROWS]
        if any(each.decibels for each in contests):
            yield Table(["the evidence favours", "over", "by (decibels)"], contests)

    def _shown_contests(self, theories: int) -> list[Contest]:
        count = len(self.standings)
        return self.contests(None if count <= theories else count - 1)


def decibels(log_ratio: float) -> float:
    """A likelihood ratio, given by its natural logarithm, as a weight of evidence."""
    return 10 * log_ratio / math.log(10)


def in_cell(answer: float | None, likeliest: str | None) -> Cell:
    """An answer for a table: a number, or the likeliest value with its chance."""
    return answer if likeliest is None or answer is None else in_words(answer, likeliest)


def in_words(answer: float, likeliest: str | None) -> str:
    """An answer for a sentence."""
    return number(answer) if likeliest is None else f"{likeliest} ({number(answer)})"


def standings(case: Case) -> Standings:
    """How each theory of `case` stands."""
    tables, count = case.tabulate(), len(case.theories)
    scale, weights = case.scale(tables), tables.weights
    rows = []
    for at, (name, (before, under)) in enumerate(case.theories.items()):
        log_evidence = float(tables.log_evidence[at]) - math.log(before * count)
        if log_evidence == -math.inf:
            rows.append(
                Standing(name, before, 0, None, None, log_evidence, under.first_impossible())
            )
            continue
        after, own = float(weights[at]), scale.answer(tables.joint[at])
        rows.append(Standing(name, before, after, *own, log_evidence, None))
    return Standings(tuple(rows), case.text == THEORY)
