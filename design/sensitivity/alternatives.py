"""The same queries and the same clues, under several models (section 16.1.4)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dsep.design.data.reading import Data
from dsep.design.fitting.fit import Fit
from dsep.design.ranking.rank import rank
from dsep.design.ranking.ranking import Ranking
from dsep.design.seeds import Seed
from dsep.design.sensitivity.rivals import Alternative, as_study, check_named, fitted
from dsep.design.value.answers import Answer, answer
from dsep.design.value.inquiry import Inquiry
from dsep.design.value.losses import NEGLIGIBLE
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.errors import at
from dsep.progress import Progress, quietly
from dsep.results import Result, Row
from dsep.wording import listing, number, percent

NOISE = 1e-3
"""Over posterior draws, learnings this close are a tie."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """One model's `answers`, in the order of the queries, and its ranking of the clues."""

    name: str
    answers: tuple[Answer, ...]
    ranking: Ranking

    @property
    def error(self) -> float:
        """The Monte Carlo error of the first answer."""
        return self.answers[0].error

    @property
    def answer(self) -> float:
        """The answer to the first query."""
        return self.answers[0].value

    @property
    def learning(self) -> dict[str, float]:
        """Each clue's expected learning, the best clue first."""
        return {score.clues[0]: score.learning for score in self.ranking.scores}

    @property
    def best_clues(self) -> tuple[str, ...]:
        """The best clue, and any that tie with it; none if nothing teaches."""
        tie, most = NOISE if self.error else NEGLIGIBLE, max(self.learning.values(), default=0)
        best = (clue for clue, learning in self.learning.items() if learning > most - tie)
        return tuple(best) if most >= tie else ()

    @property
    def best(self) -> str:
        """The best clue, or "" if nothing teaches."""
        return next(iter(self.best_clues), "")

    def overturns(self, other: Analysis) -> bool:
        """Whether the advice of `other` would be wrong here."""
        return other.best not in (self.best_clues or ("",))


class ModelAnswers(NamedTuple):
    """A row of a `SideBySide`, with the answer to each query and the learning of each clue."""

    model: str
    answer: float
    error: float
    best_clue: str
    answers: dict[str, float]
    learning: dict[str, float]


@dataclass(frozen=True, repr=False, eq=False)
class SideBySide(Result):
    """One `Analysis` for each model, of the queries that are named in `queries`."""

    row_type = ModelAnswers

    queries: tuple[str, ...]
    analyses: tuple[Analysis, ...]

    def records(self) -> Iterator[ModelAnswers]:
        """One row a model."""
        for each in self.analyses:
            answers = dict(zip(self.queries, (one.value for one in each.answers), strict=True))
            yield ModelAnswers(
                each.name, each.answer, each.error, each.best, answers, each.learning
            )

    def summary(self) -> Row:
        """The conclusion."""
        return {"conclusion": self.sentence()}

    def sentence(self) -> str:
        """How far the models differ on the answer, and whether they agree on the clue."""
        first = self.analyses[0]
        low, high = (pick(self.analyses, key=lambda each: each.answer) for pick in (min, max))
        span = f'{number(low.answer)} ("{low.name}") to {number(high.answer)} ("{high.name}")'
        is_level = high.answer - low.answer < NEGLIGIBLE
        span = f"is {number(low.answer)} under every model" if is_level else f"runs from {span}"
        if any(each.overturns(first) for each in self.analyses):
            picks = (f'{each.best or "none"} under "{each.name}"' for each in self.analyses)
            advice = f"The best clue differs: {listing(picks, limit=4)}."
        else:
            advice = (
                f"{first.best} is the best clue under each."
                if first.best
                else "No clue teaches under any."
            )
        return f"The answer to {first.answers[0].query} {span}. {advice}"

    def blocks(self) -> Iterator[Block]:
        """The conclusion, the answers, and each clue's learning with its rank."""
        yield self.sentence()
        names = [each.name for each in self.analyses]
        titles = self.queries if len(self.queries) > 1 else [self.analyses[0].answers[0].query]
        answers: list[list[Cell]] = [
            [title, *(round(each.answers[at].value, 12) for each in self.analyses)]
            for at, title in enumerate(titles)
        ]
        yield Table(["query", *names], answers)
        learnings = [each.learning for each in self.analyses]
        if clues := list(dict.fromkeys(clue for each in learnings for clue in each)):
            rows = [
                [clue, *(percent(each[clue]) if clue in each else "" for each in learnings)]
                for clue in clues[:SHOWN_ROWS]
            ]
            yield Table(["learning from", *names], rows, len(clues) - len(rows))
        if error := max(each.error for each in self.analyses):
            yield f"These are answers for one new case, with Monte Carlo errors up to {error:.1g}."


def side_by_side(
    study: Inquiry,
    models: Mapping[str, Alternative],
    data: Data | Fit | None = None,
    *,
    seed: Seed = 0,
    progress: Progress = quietly,
) -> SideBySide:
    """Ask the study's queries, and rank its clues, under each named model or posterior.

    With `data`, each model is fitted first.

    >>> from dsep.design import Model, Study
    >>> study = Study(Model("X -> M -> Y"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")
    >>> found = side_by_side(study, {"flat": study.model, "signed": study.model.replace(signs="+")})
    >>> [(round(each.answer, 9), each.best) for each in found.analyses]
    [(0.25, ''), (0.2, 'M')]
    """
    check_named(models)
    (study := as_study(study)).case()
    if data is not None:
        models = fitted(models, data, seed=seed, progress=progress)
    analyses = []
    for name, each in models.items():
        with at(name):
            own = as_study(each)
            analyses.append(analyse(name, study.replace(model=own.model, draws=own.draws)))
    return SideBySide(study.query_names, tuple(analyses))


def analyse(name: str, study: Inquiry) -> Analysis:
    """What one study answers and advises."""
    ranking = rank(study.case(), study.clues)
    others = (answer(study.case(query)) for query in study.query_names[1:])
    return Analysis(name, (ranking.answer, *others), ranking)
