"""The evidence log: what each finding weighed, and where the findings leave each query."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from dsep.design.query.variables import Value
from dsep.design.tracing.ceiling import Ceiling, ceiling
from dsep.design.tracing.confidence import Confidence, confidence
from dsep.design.tracing.probative import DECISIVE, ProbativeValues, probative_values, ratio
from dsep.design.value.answers import Answer, answer
from dsep.design.value.case import Case
from dsep.design.value.inquiry import Inquiry
from dsep.design.value.standings import decibels
from dsep.display import Block, Cell, Table
from dsep.results import Result, Row, row_of
from dsep.wording import counted, number


@dataclass(frozen=True)
class Belief:
    """The answer to the query of this `name` once `clue` has turned up `found`.

    Step 0 is the start, and has no clue. For a yes/no query that was still open, the φs are the
    finding's chances, given all that came before, if the query is true and if it is false. Their
    ratio is its weight, and `decibels` is 10 log10 of that. A which-question is followed as the
    yes/no query that it is the value `of`, which is the likeliest in the end.
    """

    name: str
    step: int
    clue: str | None
    found: Value | None
    answer: float
    variance: float
    phi_true: float | None = None
    phi_false: float | None = None
    likelihood_ratio: float | None = None
    decibels: float | None = None
    of: str | None = None
    date: str | None = None
    note: str | None = None


@dataclass(frozen=True, repr=False)
class Trace(Result):
    """`beliefs`, query by query and step by step, and the `probative` value of the clues left."""

    row_type = Belief

    beliefs: tuple[Belief, ...]
    probative: ProbativeValues
    titles: Mapping[str, str]
    study: Inquiry = field(compare=False)

    @property
    def answers(self) -> Mapping[str, Answer]:
        """Each query's answer after all the findings."""
        return self.probative.answers

    @property
    def answer(self) -> Answer:
        """The first query's."""
        return next(iter(self.answers.values()))

    @cached_property
    def confidence(self) -> Confidence:
        """The chance of each step and each link of the first query, and the weakest link."""
        case = self.answer.case
        return confidence(case, case.before(_facts_known(case, self.study)[0]))

    @cached_property
    def ceiling(self) -> Ceiling:
        """The highest answer to the first query that any further findings could give."""
        return ceiling(self.answer, self.study.clues)

    def records(self) -> tuple[Belief, ...]:
        """One row for each query and step."""
        return self.beliefs

    def summary(self) -> Row:
        """The first query's answer, its steps and links, its ceiling, and the clues as tests."""
        weakest = self.confidence.weakest
        return {
            **self.answer.summary(),
            "confidence": list(self.confidence.rows()),
            "weakest_link": weakest and row_of(weakest),
            "ceiling": row_of(self.ceiling),
            **self.probative.summary(),
            "probative": list(self.probative.rows()),
        }

    def path(self, name: str) -> list[Belief]:
        """One query's beliefs, from the start."""
        return [belief for belief in self.beliefs if belief.name == name]

    def blocks(self) -> Iterator[Block]:
        """Where the findings lead, how they got there, and what the other clues could show."""
        start, *findings = self.path(self.beliefs[0].name)
        sentence = self.answer.sentence()
        if findings:
            before = f"the {counted(len(findings), 'finding')}" if findings[1:] else "the finding"
            sentence += f" Before {before} it was {number(start.answer)}."
        yield sentence
        yield from self.log()
        yield from self.answer.details(distribution=False)
        yield from self.confidence.blocks()
        yield from () if self.answer.settled else self.ceiling.blocks()
        yield from self.probative.blocks()
        yield from self.answer.notes

    def log(self) -> Iterator[Block]:
        """A table of the findings for each query, and then the findings' notes."""
        paths = [self.path(name) for name in self.answers]
        if len(self.beliefs) == 1:
            return
        if len(paths) > 1:
            yield "Each query is answered on its own: they need not add up to 1."
        if len(paths[0]) == 1:
            yield Table(["query", "answer"], [[each.name, each.answer] for each in self.beliefs])
            return
        for path in paths:
            if len(paths) > 1:
                yield f"{path[0].name}: {self.answers[path[0].name].query}"
            yield self._table(path)
        if any(belief.decibels for belief in self.beliefs):
            yield (
                "A finding's weight in decibels is 10 log10 of its likelihood ratio, given the "
                "findings above it. Weights add up: 3 doubles the odds, and -10 "
                "divides them by ten."
            )
        if notes := [[self._event(each), each.note] for each in paths[0] if each.note]:
            yield Table(["finding", "note"], notes)

    def _table(self, path: list[Belief]) -> Table:
        answer = f"chance of {path[0].of}" if path[0].of else "answer"
        columns: dict[str, list[Cell]] = {
            "after": list(map(self._event, path)),
            "date": [each.date for each in path],
            "φ if true": [each.phi_true for each in path],
            "φ if false": [each.phi_false for each in path],
            "ratio": [each.likelihood_ratio for each in path],
            "decibels": [each.decibels for each in path],
            answer: [each.answer for each in path],
        }
        shown = {key: cells for key, cells in columns.items() if set(cells) != {None}}
        return Table(list(shown), list(zip(*shown.values(), strict=True)))

    def _event(self, belief: Belief) -> str:
        if belief.clue is None:
            return "what was given"
        return f"{self.titles[belief.clue]}: {belief.found}"


def trace(study: Inquiry, *, threshold: float = DECISIVE) -> Trace:
    """Replay the study's findings one at a time, for each of its queries."""
    clues = study.case().clues
    cases = {name: study.case(name) for name in study.query_names}
    probative = probative_values(cases, study.clues, threshold=threshold)
    beliefs = [b for name, end in probative.answers.items() for b in _replay(study, name, end)]
    titles = {clue: clues[clue].title for clue in study.findings}
    return Trace(tuple(beliefs), probative, titles, study)


def _facts_known(case: Case, study: Inquiry) -> list[int]:
    """How many facts were known at the start, and after each finding. One in vain adds none."""
    added = [clue not in case.evidence.in_vain for clue in study.findings]
    return list(accumulate(added, initial=len(case.evidence.facts) - sum(added)))


class _Stage(NamedTuple):
    """The answer after some facts, their log chance, and the chances for and against the query."""

    answer: float
    variance: float
    log_evidence: float
    sides: tuple[float, float] | None


def _stage(end: Answer, facts: int) -> _Stage:
    case = end.case.before(facts)
    tables = case.pooled()
    now, log_evidence = answer(case, tables), float(tables.log_evidence[0])
    if now.chances and end.likeliest:
        against = math.fsum(p for name, p in now.chances.items() if name != end.likeliest)
        chance = now.chances[end.likeliest]
        return _Stage(chance, now.variance, log_evidence, (chance, against))
    chances = dict(now.distribution)
    sides = (chances.get(1, 0), chances.get(0, 0)) if now.is_yes_no else None
    return _Stage(now.value, now.variance, log_evidence, sides)


def _replay(study: Inquiry, name: str, end: Answer) -> Iterator[Belief]:
    stages = [_stage(end, facts) for facts in _facts_known(end.case, study)]
    yield Belief(name, 0, None, None, stages[0].answer, stages[0].variance, of=end.likeliest)
    for step, (clue, found) in enumerate(study.findings.items(), start=1):
        before, now, stated = stages[step - 1], stages[step], study.finding(clue)
        date = stated.date.isoformat() if stated.date else None
        belief = Belief(name, step, clue, found, now.answer, now.variance)
        belief = replace(belief, of=end.likeliest, date=date, note=stated.note)
        if not (before.sides and now.sides and all(before.sides)):
            yield belief
        elif clue in end.case.evidence.in_vain:
            yield replace(belief, likelihood_ratio=1.0, decibels=0.0)
        else:
            # Bayes' rule backwards: φ = P(finding) P(query | finding) / P(query)
            chance = math.exp(now.log_evidence - before.log_evidence)
            true, false = (
                chance * new / old for new, old in zip(now.sides, before.sides, strict=True)
            )
            weight = round(decibels(math.log(ratio(true, false))), 10) if true else -math.inf
            belief = replace(belief, phi_true=true, phi_false=false)
            yield replace(belief, likelihood_ratio=ratio(true, false), decibels=weight)
