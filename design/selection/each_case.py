"""The answer and the best clue in each case of the data."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from dsep.design.data.cases import Cases
from dsep.design.data.reading import Data
from dsep.design.fitting.fit import Fit
from dsep.design.ranking.rank import rank
from dsep.design.seeds import Seed
from dsep.design.sensitivity.rivals import as_study, theory_fits
from dsep.design.value.inquiry import Inquiry
from dsep.design.value.standings import in_cell
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.progress import Progress, as_progress, quietly
from dsep.results import Result, Row
from dsep.wording import counted, number, percent


class CaseAnswer(NamedTuple):
    """One named case, or so many `cases` without a name, which show what is `known`.

    `error` is the Monte Carlo error of `answer`. `learning` is what `best_clue` is expected to
    teach about this case. For a which-question, `answer` is the chance of the `likeliest` value.
    """

    case: str
    cases: int
    known: str
    answer: float
    likeliest: str | None
    error: float
    best_clue: str
    learning: float


@dataclass(frozen=True, repr=False)
class CaseAnswers(Result):
    """`answers`, the highest first."""

    row_type = CaseAnswer

    query: str
    answers: tuple[CaseAnswer, ...]
    notes: tuple[str, ...]

    def records(self) -> Sequence[CaseAnswer]:
        """One row a named case, and one for each kind of the others."""
        return self.answers

    def summary(self) -> Row:
        """The query, and how the data were read."""
        return {"query": self.query, "notes": self.notes}

    def blocks(self) -> Iterator[Block]:
        """How far the answers differ, then each case."""
        total, highest, lowest = (
            sum(a.cases for a in self.answers),
            self.answers[0],
            self.answers[-1],
        )
        what = "chance of the likeliest value of" if highest.likeliest else "answer to"
        yield (
            f"Over the {counted(total, 'case')} in the data, the {what} {self.query} runs from "
            f"{number(lowest.answer)} ({lowest.case or lowest.known}) to {number(highest.answer)} "
            f"({highest.case or highest.known})."
        )
        rows: list[list[Cell]] = [
            [
                each.case or counted(each.cases, "case"),
                each.known,
                in_cell(round(each.answer, 12), each.likeliest),
                each.best_clue,
                percent(each.learning) * bool(each.best_clue),
            ]
            for each in self.answers[:SHOWN_ROWS]
        ]
        headers = ["case", "known", "answer", "best clue", "learning"]
        yield Table(headers, rows, len(self.answers) - len(rows))
        yield f"Monte Carlo errors are at most {max(each.error for each in self.answers):.1g}."
        yield from self.notes


def case_answers(
    study: Inquiry, data: Data | Fit, *, seed: Seed = None, progress: Progress | bool = quietly
) -> CaseAnswers:
    """Fit the data, and ask the study's query of each case, whose row takes the place of `given`.

    A case has already moved the posterior, and is not counted again.

    >>> import pandas as pd
    >>> from dsep.design import Model, Study
    >>> study = Study(Model("X -> M -> Y", signs="+"), query="Y[X=1] > Y[X=0]")
    >>> data = pd.DataFrame({"country": ["Chad", "Peru"], "X": [0, 1], "Y": [1, 1]})
    >>> [(each.case, each.best_clue) for each in case_answers(study, data, seed=1).answers]
    [('Peru', 'M'), ('Chad', '')]
    """
    progress = as_progress(progress)
    study = as_study(study)
    notes = ["Each case's row takes the place of the study's given and findings."]
    notes *= bool(study.spec.given or study.findings)
    study = study.replace(given=None, findings={}, draws=None)
    query, fits = study.case().text, theory_fits(study, data, seed=seed, progress=progress)
    first = next(iter(fits.values()))
    cases, found = first.cases, []
    for pattern, count in enumerate(cases.counts.tolist()):
        progress(pattern, len(cases.counts))
        own = _about_row(study, fits, cases.seen(pattern))
        ranking = rank(own.case(), own.clues)
        now, best = ranking.answer, ranking.best
        figures = (now.value, now.likeliest, now.error)
        advice = (best.clues[0], best.learning) if best else ("", 0.0)
        row = CaseAnswer("", count, cases.label(pattern, first.model.variables), *figures, *advice)
        found += [row._replace(case=name, cases=1) for name in cases.names_of(pattern)]
        if rest := count - len(cases.names_of(pattern)):
            found.append(row._replace(cases=rest))
    found.sort(key=lambda each: -each.answer)
    return CaseAnswers(query, tuple(found), (*cases.notes, *notes))


def _about_row(study: Inquiry, fits: Mapping[str, Fit], seen: Mapping[str, int]) -> Inquiry:
    """The study about a case of the data that shows these levels, under each theory's fit."""
    row, draws = Cases.of(seen, [[*seen.values()]], names={"row": 0}), {}
    for name, fit in fits.items():
        own = replace(fit, cases=row).study_of(as_study(fit), "row")
        draws[name] = own.draws
    return study.replace(given=own.spec.given, draws=draws)
