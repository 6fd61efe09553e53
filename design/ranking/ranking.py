"""A ranking of clues, and how it reads."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

from dsep.design.ranking.advice import way_forward, why_settled
from dsep.design.ranking.dissent import Dissent, dissents
from dsep.design.value.answers import Answer
from dsep.design.value.case import Case
from dsep.design.value.losses import LOSSES, NEGLIGIBLE
from dsep.design.value.scores import Score, Verdict
from dsep.design.value.screen import Screen
from dsep.design.value.standings import in_cell
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.results import Result, Row, row_of
from dsep.wording import listing, number, percent

SHOWN_FINDINGS = 10


class RankedClue(NamedTuple):
    """A row of a ranking. Each finding has what is `found`, its `chance`, and the `answer` then."""

    clues: tuple[str, ...]
    verdict: Verdict
    expected_variance: float
    learning: float
    cost: float
    learning_per_cost: float
    findings: tuple[Row, ...]
    reason: str
    expected_loss: float


@dataclass(frozen=True, repr=False)
class Ranking(Result):
    """`scores`, best first, beside the `answer` as it stands."""

    row_type = RankedClue

    scores: tuple[Score, ...]
    answer: Answer
    case: Case = field(compare=False)
    screen: Screen = field(compare=False)
    loss: str = "variance"
    budget: float = math.inf

    @property
    def best(self) -> Score | None:
        """The recommendation, unless nothing is expected to teach anything."""
        return next((score for score in self.scores if score.learning), None)

    def records(self) -> Iterator[RankedClue]:
        """One row a clue, or set of clues."""
        for score in self.scores:
            findings = tuple(row_of(each, omit_none=True) for each in score.findings)
            figures = score.expected_variance, score.learning, score.cost, score.learning_per_cost
            why = self.reason(score)
            yield RankedClue(
                score.clues, score.verdict, *figures, findings, why, score.expected_loss
            )

    def summary(self) -> Row:
        """The recommendation, and the answer before any clue."""
        rivals = {"dissents": list(map(row_of, self.dissents))} if self.dissents else {}
        advice = {"recommendation": self.recommendation(), "loss": self.loss}
        return {**advice, **self.answer.summary(), **rivals}

    def title(self, score: Score) -> str:
        """A score's clues, by their labels."""
        return self.case.title(*score.clues)

    def reason(self, score: Score) -> str:
        """Why a clue teaches nothing; empty if it does teach."""
        if score.verdict == "informative":
            return ""
        if score.verdict == "observed":
            sought = self.case.evidence.sought.issuperset(score.clues)
            return "It has already been looked for." if sought else "It is already known."
        if score.verdict == "separated":
            return self.screen.why_separated(score.clues)
        if self.answer.settled:
            return "The query is already settled."
        if len(score.findings) == 1:
            return f"What you would find is certain: {listing(score.findings[0].found)}."
        if self.answer.variance - score.expected_variance > NEGLIGIBLE * self.answer.variance:
            return "It can move the answer, but never far enough to change the conclusion."
        answers = [finding.answer for finding in score.findings]
        if not math.isclose(min(answers), max(answers), abs_tol=1e-6 * self.answer.variance):
            return f"It can move the answer, but its expected learning is under {NEGLIGIBLE:g}."
        return "It is connected to the query, but on these beliefs no finding moves the answer."

    def recommendation(self) -> str:
        """What to do, in a sentence or two."""
        if self.answer.settled:
            return self.answer.look_no_further()
        if (best := self.best) is None:
            verdicts = {score.verdict for score in self.scores}
            if self.budget < math.inf:
                return f"A budget of {number(self.budget)} buys no clue that teaches anything."
            if "uninformative" in verdicts and self.loss == "error":
                return "On these beliefs, no clue can change the conclusion about the query."
            if "uninformative" in verdicts:
                return "On these beliefs, no clue is expected to teach anything about the query."
            if "separated" in verdicts:
                return "No clue can be informative: the graph separates each one from the query."
            return "There is no clue left to look for."
        how = "first: it is" if len(best.clues) == 1 else "together: they are"
        advice = (
            f"Look for {self.title(best)} {how} expected to remove {percent(best.learning)} "
            f"of {LOSSES[self.loss]}, at a cost of {number(best.cost)}."
        )
        thrifty = max(self.scores, key=lambda score: score.learning_per_cost)
        if thrifty.learning_per_cost > best.learning_per_cost + NEGLIGIBLE:
            advice += f" For its cost, {self.title(thrifty)} teaches most."
        return advice

    def blocks(self) -> Iterator[Block]:
        """The recommendation, the answer now, the scores, the findings, and the reasons."""
        yield self.recommendation()
        if self.answer.settled:
            yield from why_settled(self.case)
        elif self.best is None:
            yield from way_forward(self.case, self.scores)
        yield self.answer.sentence()
        yield from self.answer.details(distribution=False)
        shown = list(islice(self._lean(), SHOWN_ROWS))
        if shown:
            headers = ["clue", "verdict", f"expected {self.loss}", "learning", "cost", "per cost"]
            yield Table(headers, list(map(self._figures, shown)), len(self.scores) - len(shown))
        if shown != list(self.scores[:SHOWN_ROWS]):
            yield "A set is not shown if it teaches as much without one of its clues."
        # A set has many findings, so only the first row's are shown, and only if they are few.
        useful = [
            score
            for place, score in enumerate(shown[:SHOWN_FINDINGS])
            if score.learning
            and (len(score.clues) == 1 or (not place and len(score.findings) <= SHOWN_ROWS))
        ]
        if useful:
            rows: list[list[Cell]] = [
                [
                    self.title(score) * (not place),
                    listing(each.found),
                    each.chance,
                    in_cell(each.answer, each.likeliest),
                ]
                for score in useful
                for place, each in enumerate(score.findings)
            ]
            yield Table(["clue", "if you find", "chance", "the answer becomes"], rows)
        if useless := [score for score in shown if not score.learning]:
            why = [[self.title(score), self.reason(score)] for score in useless]
            yield Table(["clue", "why it teaches nothing"], why)
        yield from self._by_theory()
        yield from self.answer.notes

    @cached_property
    def dissents(self) -> tuple[Dissent, ...]:
        """Each rival theory's own best clue, where the query is not which of them is true."""
        rivals = self.answer.theories
        if rivals is None or rivals.is_asked:
            return ()
        live = [each.theory for each in rivals.standings if each.after]
        sets = [score.clues for score in self.scores if score.findings]
        advice = self.best.clues if self.best else ()
        return tuple(dissents(self.case, live, sets, advice, self.loss))

    def _by_theory(self) -> Iterator[Block]:
        rows = [
            [each.theory, self.case.title(*each.best), *map(percent, (each.learning, each.regret))]
            for each in self.dissents[:SHOWN_ROWS]
        ]
        if rows:
            headers = ["if the truth is", "its best of these", "would remove", "the advice loses"]
            yield Table(headers, rows, len(self.dissents) - len(rows))

    def _lean(self) -> Iterator[Score]:
        """The single clues, and the sets to which every member adds something."""
        learning = {score.clues: score.learning for score in self.scores}
        for score in self.scores:
            smaller = combinations(score.clues, len(score.clues) - 1)
            if all(score.learning - learning[rest] >= NEGLIGIBLE for rest in smaller if rest):
                yield score

    def _figures(self, score: Score) -> list[Cell]:
        per_cost = percent(score.learning_per_cost) if score.cost else ""
        figures: list[Cell] = [score.expected_loss, percent(score.learning), score.cost]
        return [self.title(score), score.verdict, *figures, per_cost]
