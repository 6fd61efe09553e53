"""A ranking of clues, and how it reads."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice

from dsep.design.inference.answers import Answer
from dsep.design.inference.case import Case
from dsep.design.ranking.advice import way_forward, why_settled
from dsep.design.value.losses import LOSSES
from dsep.design.value.scores import NEGLIGIBLE, Score
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.reasons import Reasons
from dsep.results import Result, Row
from dsep.wording import listing, number, percent

FIGURES = ("clues", "verdict", "expected_variance", "learning", "cost", "learning_per_cost")
SHOWN_FINDINGS = 10


@dataclass(frozen=True, repr=False)
class Ranking(Result):
    """`scores`, best first, beside the `answer` as it stands."""

    scores: tuple[Score, ...]
    answer: Answer
    case: Case = field(compare=False)
    reasons: Reasons = field(compare=False)
    loss: str = "variance"
    budget: float = math.inf

    @property
    def best(self) -> Score | None:
        """The recommendation, unless nothing is expected to teach anything."""
        return next((score for score in self.scores if score.learning), None)

    @property
    def columns(self) -> Sequence[str]:
        """The keys of each row."""
        return (*self._figure_names, "findings", "reason")

    @property
    def _figure_names(self) -> tuple[str, ...]:
        return FIGURES if self.loss == "variance" else (*FIGURES, "expected_loss")

    def rows(self) -> Iterator[Row]:
        """One row a clue. Each finding has what is `found`, its `chance`, and the `answer` then."""
        for score in self.scores:
            findings = tuple(
                {"found": each.found, "chance": each.chance, "answer": each.answer}
                for each in score.findings
            )
            figures = {column: getattr(score, column) for column in self._figure_names}
            yield {**figures, "findings": findings, "reason": self.reason(score)}

    def summary(self) -> Row:
        """The recommendation, and the answer before any clue."""
        return {"recommendation": self.recommendation(), "loss": self.loss, **self.answer.summary()}

    def title(self, score: Score) -> str:
        """A score's clues, by their labels."""
        return listing(self.case.model.nodes[clue].title for clue in score.clues)

    def reason(self, score: Score) -> str:
        """Why a clue teaches nothing; empty if it does teach."""
        if score.verdict == "informative":
            return ""
        if score.verdict == "observed":
            sought = self.case.evidence.sought.issuperset(score.clues)
            return "It has already been looked for." if sought else "It is already known."
        if score.verdict == "separated":
            return self.reasons.sentence(score.clues)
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
            return f"Look no further: the query is already settled, at {number(self.answer.value)}."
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
                [self.title(score) * (not place), listing(each.found), each.chance, each.answer]
                for score in useful
                for place, each in enumerate(score.findings)
            ]
            yield Table(["clue", "if you find", "chance", "the answer becomes"], rows)
        if useless := [score for score in shown if not score.learning]:
            why = [[self.title(score), self.reason(score)] for score in useless]
            yield Table(["clue", "why it teaches nothing"], why)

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
