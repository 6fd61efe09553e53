"""Probative value: how likely each finding is if the query holds, and if not (section 7.3)."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from dsep.design.query.grammar import spoken
from dsep.design.query.variables import Value
from dsep.design.value.answers import Answer, answer
from dsep.design.value.case import Case
from dsep.display import SHOWN_ROWS, Block, Cell, Hint, Table, all_rows
from dsep.errors import DsepError
from dsep.results import Result, Row
from dsep.wording import number

DECISIVE = 10.0
"""By default, a finding is decisive if it multiplies or divides the odds by at least this."""

ROUNDING = 1e-9

NO_TEST = "no test"
TESTS = {
    (True, True): "doubly decisive",
    (True, False): "smoking gun",
    (False, True): "hoop",
    (False, False): "straw in the wind",
}
"""By whether some finding is decisive for the query, and whether some is decisive against it."""


@dataclass(frozen=True)
class Likelihood:
    """φ, the chance of a finding, if the hypothesis is true and if it is false.

    `posterior` is the chance of the hypothesis after that finding. The first four fields are those
    of its `ClueTest`.
    """

    name: str
    value: Value
    clue: str
    test: str
    found: Value
    phi_true: float
    phi_false: float
    likelihood_ratio: float
    posterior: float


@dataclass(frozen=True)
class ClueTest:
    """A clue as a test of the hypothesis that the query of this `name` has this `value`."""

    name: str
    value: Value
    clue: str
    test: str
    findings: tuple[Likelihood, ...]


@dataclass(frozen=True, repr=False)
class ProbativeValues(Result):
    """Each clue as a test of each query. `titles` are the clues' labels."""

    row_type = Likelihood

    tests: tuple[ClueTest, ...]
    answers: Mapping[str, Answer]
    titles: Mapping[str, str]
    threshold: float

    def records(self) -> Iterator[Likelihood]:
        """One row for each query, clue and finding."""
        return (finding for each in self.tests for finding in each.findings)

    def summary(self) -> Row:
        """The likelihood ratio from which a finding counts as decisive."""
        return {"threshold": self.threshold}

    def blocks(self) -> Iterator[Block]:
        """A table for each hypothesis, then what the names of the tests mean."""
        if not self.tests:
            settled = all(each.settled for each in self.answers.values())
            yield "Nothing is left to test." if settled else "There is no clue left to look for."
            return
        by_hypothesis: dict[tuple[str, Value], list[ClueTest]] = {}
        for each in self.tests:
            by_hypothesis.setdefault((each.name, each.value), []).append(each)
        for (name, value), tests in list(by_hypothesis.items())[:SHOWN_ROWS]:
            now = self.answers[name]
            shown = value if isinstance(value, str) else number(value)
            claim = spoken(now.query) + ("" if now.is_yes_no else f" is {shown}")
            chance = number(_hypotheses(now)[value])
            given = f", given {now.given}" if now.given else ""
            yield f"Each clue as a test that {claim} (its chance is now {chance}{given}):"
            yield self._table(tests)
        if len(by_hypothesis) > SHOWN_ROWS:
            yield "There are more values to test."
            yield Hint(all_rows())
        times = number(self.threshold)
        yield (
            "φ is the chance of the finding, the ratio is that of the two φs, and the belief is "
            "the chance of the claim after that finding. A finding is decisive if its ratio is at "
            f"least {times}, or at most 1/{times}. A smoking gun can be decisive only for the "
            "claim, a hoop only against it, a doubly decisive test either way, and a straw in the "
            "wind neither way."
        )

    def _table(self, tests: list[ClueTest]) -> Table:
        rows: list[list[Cell]] = [
            [
                self.titles[each.clue] * (not place),
                each.test * (not place),
                str(finding.found),
                *(finding.phi_true, finding.phi_false, finding.likelihood_ratio, finding.posterior),
            ]
            for each in sorted(tests, key=lambda each: each.test == NO_TEST)
            for place, finding in enumerate(each.findings)
        ]
        headers = ["clue", "test", "if you find", "φ if true", "φ if false", "ratio", "belief"]
        return Table(headers, rows[:SHOWN_ROWS], max(len(rows) - SHOWN_ROWS, 0))


def _hypotheses(now: Answer) -> dict[Value, float]:
    """The values of a query that are worth testing, with their chances."""
    pairs = zip(now.scale.names or now.scale.values.tolist(), now.distribution, strict=True)
    chances: dict[Value, float] = {value: chance for value, (_, chance) in pairs}
    return {} if now.settled else {1.0: chances[1]} if now.is_yes_no else chances


def ratio(phi_true: float, phi_false: float) -> float:
    """The likelihood ratio of a possible finding."""
    return phi_true / phi_false if phi_false else math.inf


def classic_test(ratios: Sequence[float], threshold: float = DECISIVE) -> str:
    """Van Evera's name for a clue whose findings have these likelihood ratios.

    >>> classic_test([0, 4 / 3]), classic_test([0.5, 12]), classic_test([1, 1])
    ('hoop', 'smoking gun', 'no test')
    """
    if max(ratios) - min(ratios) < ROUNDING:
        return NO_TEST
    enough = threshold * (1 - ROUNDING)
    return TESTS[max(ratios) >= enough, min(ratios) <= 1 / enough]


def probative_values(
    cases: Mapping[str, Case], clues: Sequence[str], *, threshold: float = DECISIVE
) -> ProbativeValues:
    """Each unseen clue as a test of each query; of each value in turn, if it is not yes/no."""
    if not isinstance(threshold, Real) or not 1 < threshold < 1e300:
        raise DsepError("The threshold is a likelihood ratio. Give a number above 1, such as 10.")
    tests, answers, titles = [], {}, {}
    for name, case in cases.items():
        tables = case.pooled([clue for clue in clues if clue not in case.evidence.known])
        now = answers[name] = answer(case, tables)
        values = np.array(case.scale(tables).names or tables.values)
        for value in _hypotheses(now):
            for clue, table in tables.each.items():
                true, false = table[0, values == value].sum(0), table[0, values != value].sum(0)
                columns = (true / true.sum(), false / false.sum(), true, false)
                rows = [
                    (found, phi, other, ratio(phi, other), yes / (yes + no))
                    for found, phi, other, yes, no in zip(
                        case.clues[clue].reports, *(each.tolist() for each in columns), strict=True
                    )
                    if yes + no
                ]
                head = name, value, clue, classic_test([row[3] for row in rows], threshold)
                tests.append(ClueTest(*head, tuple(Likelihood(*head, *row) for row in rows)))
                titles[clue] = case.clues[clue].title
    return ProbativeValues(tuple(tests), answers, titles, float(threshold))
