"""The belief in each query after each finding, in the order in which they came."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from dsep.design.query.variables import Value
from dsep.design.tracing.probative import DECISIVE, ProbativeValues, probative_values, ratio
from dsep.design.value.answers import Answer, answer
from dsep.design.value.case import Case
from dsep.display import Block, Cell, Table
from dsep.results import Result, Row
from dsep.wording import counted, number


@dataclass(frozen=True)
class Belief:
    """The answer to the query of this `name` once `clue` has turned up `found`.

    Step 0 is the start, and has no clue. For a yes/no query that was still open, the φs are the
    finding's chances, given all that came before, if the query is true and if it is false.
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


@dataclass(frozen=True, repr=False)
class Trace(Result):
    """`beliefs`, query by query and step by step, and the `probative` value of the clues left."""

    beliefs: tuple[Belief, ...]
    probative: ProbativeValues
    titles: Mapping[str, str]

    @property
    def answers(self) -> Mapping[str, Answer]:
        """Each query's answer after all the findings."""
        return self.probative.answers

    @property
    def columns(self) -> Sequence[str]:
        """The keys of each row."""
        return tuple(Belief.__dataclass_fields__)

    def rows(self) -> Iterator[Row]:
        """One row for each query and step."""
        return map(asdict, self.beliefs)

    def summary(self) -> Row:
        """The first query's answer, and the rows of `probative`."""
        first = next(iter(self.answers.values()))
        tests = {**self.probative.summary(), "probative": list(self.probative.rows())}
        return {**first.summary(), **tests}

    def path(self, name: str) -> list[Belief]:
        """One query's beliefs, from the start."""
        return [belief for belief in self.beliefs if belief.name == name]

    def blocks(self) -> Iterator[Block]:
        """Where the findings lead, how they got there, and what the other clues could show."""
        paths = [self.path(name) for name in self.answers]
        first, sentence = paths[0], next(iter(self.answers.values())).sentence()
        if len(first) > 1:
            before = (
                "the finding" if len(first) == 2 else f"the {counted(len(first) - 1, 'finding')}"
            )
            sentence += f" Before {before} it was {number(first[0].answer)}."
        yield sentence
        if any(belief.likelihood_ratio is not None for belief in first) and len(paths) == 1:
            rows: list[list[Cell]] = [
                [self._event(b), b.phi_true, b.phi_false, b.likelihood_ratio, b.answer, b.variance]
                for b in first
            ]
            yield Table(["after", "φ if true", "φ if false", "ratio", "answer", "variance"], rows)
        elif len(self.beliefs) > 1:
            rows = [
                [self._event(step[0]), *(belief.answer for belief in step)]
                for step in zip(*paths, strict=True)
            ]
            yield Table(["after", *(self.answers if len(paths) > 1 else ["answer"])], rows)
        if len(paths) > 1:
            yield "Each query is answered on its own: they need not add up to 1."
        yield from self.probative.blocks()

    def _event(self, belief: Belief) -> str:
        if belief.clue is None:
            return "what was given"
        return f"{self.titles[belief.clue]}: {belief.found}"


def trace(
    cases: Mapping[str, Case],
    findings: Mapping[str, Value],
    clues: Sequence[str],
    *,
    threshold: float = DECISIVE,
) -> Trace:
    """Replay `findings`, which are the last facts of each case, one at a time."""
    probative = probative_values(cases, clues, threshold=threshold)
    beliefs = [belief for name in cases for belief in _replay(name, cases[name], findings)]
    nodes = next(iter(cases.values())).clues
    return Trace(tuple(beliefs), probative, {clue: nodes[clue].title for clue in findings})


def _replay(name: str, case: Case, findings: Mapping[str, Value]) -> Iterator[Belief]:
    def after(count: int) -> tuple[Answer, float]:
        shorter = case.before(count)
        tables = shorter.pooled()
        return answer(shorter, tables), float(tables.log_evidence[0])

    # A search in vain adds no fact.
    added = [int(to in case.clues[clue].variable.values) for clue, to in findings.items()]
    count = len(case.evidence.facts) - sum(added)
    now, log_chance = after(count)
    yield Belief(name, 0, None, None, now.value, now.variance)
    for step, ((clue, found), more) in enumerate(zip(findings.items(), added, strict=True), 1):
        before, log_before = now, log_chance
        now, log_chance = after(count := count + more)
        belief = Belief(name, step, clue, found, now.value, now.variance)
        if before.is_yes_no and not before.settled:
            belief = replace(belief, likelihood_ratio=1.0)
            if more:  # Bayes' rule backwards: φ = P(finding) P(query | finding) / P(query)
                chance, posterior = math.exp(log_chance - log_before), dict(now.distribution)
                false, true = (chance * posterior.get(v, 0) / p for v, p in before.distribution)
                belief = replace(
                    belief, phi_true=true, phi_false=false, likelihood_ratio=ratio(true, false)
                )
        yield belief
