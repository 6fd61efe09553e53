"""The same queries and the same clues, under several models (section 16.1.4)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dsep.design.data.reading import Data
from dsep.design.fitting.fit import Fit
from dsep.design.query.expressions import mentioned
from dsep.design.ranking.rank import rank
from dsep.design.ranking.ranking import Ranking
from dsep.design.seeds import Seed
from dsep.design.sensitivity.rivals import Alternative, as_study, check_named, fitted, theories_of
from dsep.design.value.answers import Answer, answer
from dsep.design.value.inquiry import Inquiry
from dsep.design.value.losses import NEGLIGIBLE
from dsep.design.value.standings import in_cell, in_words
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.errors import DsepError, at
from dsep.progress import Progress, as_progress, quietly
from dsep.results import Result, Row
from dsep.wording import listing, number, percent

AS_STATED = "as stated"

NOISE = 1e-3
"""Over posterior draws, learnings this close are a tie."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """One model's `answers`, by the name of the query, and its ranking of the clues."""

    name: str
    answers: Mapping[str, Answer]
    ranking: Ranking

    @property
    def error(self) -> float:
        """The Monte Carlo error of the first answer."""
        return self.ranking.answer.error

    @property
    def answer(self) -> float:
        """The answer to the first query."""
        return self.ranking.answer.value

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
    query: str
    given: str
    answer: float
    chances: dict[str, float] | None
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
            answers = {name: one.value for name, one in each.answers.items()}
            asked = each.ranking.answer
            yield ModelAnswers(
                each.name,
                asked.query,
                asked.given,
                each.answer,
                asked.chances,
                each.error,
                each.best,
                answers,
                each.learning,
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
        if first.ranking.answer.chances:
            values = (
                f'{in_words(a.answer, a.ranking.answer.likeliest)} under "{a.name}"'
                for a in self.analyses
            )
            span = f"is {listing(values, limit=4)}"
        if len({each.ranking.answer.query for each in self.analyses}) > 1:
            return (
                f"These studies ask different questions, so their answers do not compare. {advice}"
            )
        if len({each.ranking.answer.given for each in self.analyses}) > 1:
            advice += " They differ in what is known of the case, and each uses its own."
        return f"The answer to {first.ranking.answer.query} {span}. {advice}"

    def blocks(self) -> Iterator[Block]:
        """The conclusion, the answers, and each clue's learning with its rank."""
        yield self.sentence()
        names = [each.name for each in self.analyses]
        yield Table(
            ["query", *names], [row for name in self.queries for row in self._answers(name)]
        )
        learnings = [each.learning for each in self.analyses]
        if clues := list(dict.fromkeys(clue for each in learnings for clue in each)):
            rows = [
                [clue, *(percent(each[clue]) if clue in each else "" for each in learnings)]
                for clue in clues[:SHOWN_ROWS]
            ]
            yield Table(["learning from", *names], rows, len(clues) - len(rows))
        if error := max(each.error for each in self.analyses):
            yield f"These are answers for one new case, with Monte Carlo errors up to {error:.1g}."

    def _answers(self, name: str) -> Iterator[list[Cell]]:
        """One query's answers, and how it is asked wherever the studies differ in that."""
        answers = [each.answers.get(name) for each in self.analyses]
        queries, givens = ([getattr(a, key, "") for a in answers] for key in ("query", "given"))
        is_alike = len(set(filter(None, queries))) == 1
        title = queries[0] if is_alike and len(self.queries) == 1 else name
        yield [title, *(in_cell(round(a.value, 12), a.likeliest) if a else "" for a in answers)]
        for value in dict.fromkeys(value for a in answers if a for value in a.chances or ()):
            yield [f"  {value}", *((a.chances or {}).get(value) if a else None for a in answers)]
        if not is_alike:
            yield ["  asked as", *queries]
        if len({a.given for a in answers if a}) > 1:
            yield ["  given", *givens]


def side_by_side(
    study: Inquiry,
    models: Mapping[str, Alternative] | None = None,
    data: Data | Fit | None = None,
    *,
    seed: Seed = 0,
    progress: Progress | bool = quietly,
) -> SideBySide:
    """Ask the study's queries, and rank its clues, under each named model or posterior.

    A rival that is a study with a query keeps its own queries, findings and clues. Without
    `models`, they are the study's rival theories. With `data`, each is fitted first.

    >>> from dsep.design import Model, Study
    >>> study = Study(Model("X -> M -> Y"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")
    >>> found = side_by_side(study, {"flat": study.model, "signed": study.model.replace(signs="+")})
    >>> [(round(each.answer, 9), each.best) for each in found.analyses]
    [(0.25, ''), (0.2, 'M')]
    """
    progress = as_progress(progress)
    study = as_study(study)
    if models is None and study.has_rivals:
        if not any(mentioned(each.query) for each in study.case().models):
            raise DsepError(
                "Each theory answers that it is the true one. Ask another query, or weigh the "
                "theories by the findings with the study's own answer."
            )
        models = {name: study.under(name) for name in theories_of(study)}
    check_named(models := models or {})
    studies = {}
    for name, each in models.items():
        with at(name):
            studies[name] = _asked(study, as_study(each))
    if data is not None:
        fits = fitted(models, data, seed=seed, progress=progress)
        studies = {name: each.replace(draws=fits[name].draws) for name, each in studies.items()}
    analyses = []
    for name, each in studies.items():
        with at(name):
            analyses.append(analyse(name, each))
    names = (name for each in studies.values() for name in each.query_names)
    return SideBySide(tuple(dict.fromkeys(names)), tuple(analyses))


def _asked(study: Inquiry, rival: Inquiry) -> Inquiry:
    """A rival with a query is a whole study. Any other takes what it lacks from `study`."""
    if rival.query_names:
        return rival
    return study.replace(model=rival.model, draws=rival.draws, **rival.spec.stated())


def analyse(name: str, study: Inquiry) -> Analysis:
    """What one study answers and advises."""
    ranking = rank(study.case(), study.clues)
    first, *others = study.query_names
    answers = {first: ranking.answer} | {query: answer(study.case(query)) for query in others}
    return Analysis(name, answers, ranking)
