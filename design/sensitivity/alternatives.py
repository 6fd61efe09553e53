"""The same queries and the same clues, under several models (section 16.1.4)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dsep.design.data.reading import Data
from dsep.design.fitting.posterior import Posterior
from dsep.design.ranking.ranking import Ranking
from dsep.design.seeds import Seed
from dsep.design.sensitivity.noise import STRETCHES, sum_variance
from dsep.design.sensitivity.rivals import Alternative, as_model, check_named, fitted
from dsep.design.studies.model import Model
from dsep.design.studies.study import Study
from dsep.design.value.answers import Answer, answer
from dsep.design.value.losses import NEGLIGIBLE
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.errors import at
from dsep.progress import Progress, quietly
from dsep.results import Result, Row
from dsep.wording import listing, number, percent

NOISE = 1e-3
"""Over posterior draws, learnings this close are a tie."""


@dataclass(frozen=True, eq=False)
class View:
    """One model's `answers`, in the order of the queries, and its ranking of the clues.

    `error` is the simulation error of the first answer: 0 unless the shares are drawn.
    """

    name: str
    answers: tuple[Answer, ...]
    error: float
    ranking: Ranking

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

    def overturns(self, other: View) -> bool:
        """Whether the advice of `other` would be wrong here."""
        return other.best not in (self.best_clues or ("",))


@dataclass(frozen=True, repr=False, eq=False)
class SideBySide(Result):
    """One `View` for each model, of the queries that are named in `queries`."""

    queries: tuple[str, ...]
    views: tuple[View, ...]

    @property
    def columns(self) -> Sequence[str]:
        """The keys of each row."""
        return ("model", "answer", "error", "best_clue", "answers", "learning")

    def rows(self) -> Iterator[Row]:
        """One row a model, with the answer to each query and the learning of each clue."""
        for view in self.views:
            answers = {
                name: one.value for name, one in zip(self.queries, view.answers, strict=True)
            }
            cells = (view.name, view.answer, view.error, view.best, answers, view.learning)
            yield dict(zip(self.columns, cells, strict=True))

    def summary(self) -> Row:
        """The conclusion."""
        return {"conclusion": self.sentence()}

    def sentence(self) -> str:
        """How far the models differ on the answer, and whether they agree on the clue."""
        first = self.views[0]
        low, high = (pick(self.views, key=lambda view: view.answer) for pick in (min, max))
        span = f'{number(low.answer)} ("{low.name}") to {number(high.answer)} ("{high.name}")'
        is_level = high.answer - low.answer < NEGLIGIBLE
        span = f"is {number(low.answer)} under every model" if is_level else f"runs from {span}"
        if any(view.overturns(first) for view in self.views):
            picks = (f'{view.best or "none"} under "{view.name}"' for view in self.views)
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
        names = [view.name for view in self.views]
        titles = self.queries if len(self.queries) > 1 else [self.views[0].answers[0].query]
        answers: list[list[Cell]] = [
            [title, *(round(view.answers[at].value, 12) for view in self.views)]
            for at, title in enumerate(titles)
        ]
        yield Table(["query", *names], answers)
        learnings = [view.learning for view in self.views]
        if clues := list(dict.fromkeys(clue for each in learnings for clue in each)):
            rows = [
                [clue, *(percent(each[clue]) if clue in each else "" for each in learnings)]
                for clue in clues[:SHOWN_ROWS]
            ]
            yield Table(["learning from", *names], rows, len(clues) - len(rows))
        if error := max(view.error for view in self.views):
            yield f"These are answers for one new case, with simulation errors up to {error:.1g}."


def side_by_side(
    study: Study,
    models: Mapping[str, Alternative],
    data: Data | Posterior | None = None,
    *,
    seed: Seed = 0,
    progress: Progress = quietly,
) -> SideBySide:
    """Ask the study's queries, and rank its clues, under each named model or posterior.

    With `data`, each model is fitted first.

    >>> study = Study(Model("X -> M -> Y"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")
    >>> found = side_by_side(study, {"flat": study.model, "signed": study.model.replace(signs="+")})
    >>> [(round(view.answer, 9), view.best) for view in found.views]
    [(0.25, ''), (0.2, 'M')]
    """
    check_named(models)
    study.case()
    if data is not None:
        models = fitted(models, data, seed=seed, progress=progress)
    views = []
    for name, each in models.items():
        with at(name):
            draws = None if isinstance(each, Model) else each.draws
            views.append(view_of(name, study.replace(model=as_model(each), draws=draws)))
    return SideBySide(study.query_names, tuple(views))


def view_of(name: str, study: Study) -> View:
    """What one study answers and advises."""
    ranking = study.rank()
    others = (answer(study.case(query)) for query in study.query_names[1:])
    return View(name, (ranking.answer, *others), _error(study), ranking)


def _error(study: Study) -> float:
    """The simulation error of a case-level answer, from its spread over stretches of the draws."""
    if study.draws is None or study.draws.count < STRETCHES:
        return 0.0
    tables = study.case().tabulate()
    weights = np.exp(tables.log_evidence - tables.log_evidence.max())
    answers = tables.joint @ tables.values
    terms = weights * (answers - np.average(answers, weights=weights)) / weights.sum()
    return float(np.sqrt(sum_variance(terms)))
