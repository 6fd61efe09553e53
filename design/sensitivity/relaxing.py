"""The fourth strategy: which assumptions do the answer and the advice rest on? (Section 16.1.4)"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest

import numpy as np

from dsep.design.data.reading import Data
from dsep.design.fitting.fit import Fit
from dsep.design.inference.draws import Draws
from dsep.design.model.causal import CausalModel
from dsep.design.query.expressions import outcomes
from dsep.design.seeds import Seed, generator
from dsep.design.sensitivity.alternatives import AS_STATED, Analysis, analyse
from dsep.design.sensitivity.assumptions import Assumption, assumptions
from dsep.design.sensitivity.parameters import Followed
from dsep.design.sensitivity.rivals import as_study, theories_of, theory_fits, with_theories
from dsep.design.sensitivity.tipping import TippingPoints
from dsep.design.sensitivity.variants import TIED, reason, refitted, variants
from dsep.design.value.inquiry import Inquiry
from dsep.design.value.losses import NEGLIGIBLE
from dsep.display import SHOWN_ROWS, Block, Cell, Heading, Hint, Table
from dsep.errors import DsepError
from dsep.progress import Progress, as_progress, quietly
from dsep.results import Result, Row
from dsep.wording import counted, listing, number, option

TRIED = 300
"""How many assumptions are given up by default, in a model of up to 100 nodes; past that, fewer."""

REFITTED = 16
"""The same, where each takes a fit to data."""


@dataclass(frozen=True)
class Relaxation:
    """The answer and the best clue without one assumption. `move` is the change in the answer.

    Of several ways to give it up, `how` names the one that moves the answer most. `best` is another
    clue if any of them changes the best clue. `error` is the Monte Carlo error of `move`.
    """

    assumption: Assumption = field(repr=False)
    change: str
    kind: str
    how: str
    answer: float
    move: float
    error: float
    best: str
    changes_best: bool

    @property
    def label(self) -> str:
        """The edit, as in `add X -> Y (positive)`."""
        return self.change + f" ({self.how})" * bool(self.how)


@dataclass(frozen=True, repr=False, eq=False)
class Relaxations(Result):
    """`relaxations`, by how far they move `answer`; `best` is the best clue as things stand.

    `skipped` says why others could not be tried. Unless `is_complete`, there are still more.
    `tipping` may hold the tipping points of the study's numbers, to be shown with them.
    """

    row_type = Relaxation

    query: str
    given: str
    answer: float
    best: str
    relaxations: tuple[Relaxation, ...]
    skipped: Mapping[Assumption, str]
    is_complete: bool
    is_fitted: bool
    tipping: TippingPoints | None = None

    def records(self) -> Sequence[Relaxation]:
        """One row an assumption."""
        return self.relaxations

    def summary(self) -> Row:
        """The conclusion, the answer as things stand, and what was not tried."""
        return {
            "conclusion": self.sentence(),
            "query": self.query,
            "given": self.given,
            "answer": self.answer,
            "best": self.best,
            "skipped": {each.change: why for each, why in self.skipped.items()},
            "complete": self.is_complete,
            "tipping": self.tipping and {**self.tipping.summary(), "rows": [*self.tipping.rows()]},
        }

    def sentence(self) -> str:
        """What moves the answer most, and what changes the advice."""
        opening = f"Given {self.given}, the" if self.given else "The"
        opening += f" answer to {self.query} is {number(round(self.answer, 12))}"
        if not self.relaxations:
            return f"{opening}, and no assumption was relaxed."
        most, total = self.relaxations[0], counted(len(self.relaxations), "assumption")
        if abs(most.move) <= 2 * most.error:
            within = ", within Monte Carlo error" * bool(most.error)
            moved = f"{opening}, and relaxing any one of {total} leaves it there{within}."
        else:
            moved = (
                f'{opening}. Of {total} relaxed in turn, "{most.label}" moves it most, to '
                f"{number(most.answer)}."
            )
        changes = [f'"{each.change}"' for each in self.relaxations if each.changes_best]
        if not changes:
            return f"{moved} {self.best} stays the best clue." if self.best else moved
        now = (
            f"The best clue, {self.best}, changes"
            if self.best
            else "No clue teaches now, but one does"
        )
        return f"{moved} {now} under {listing(changes, last='or', limit=3)}."

    def blocks(self) -> Iterator[Block]:
        """The conclusion, the assumptions that matter, and those that were not tried."""
        yield self.sentence()
        telling = [each for each in self.relaxations if each.move or each.changes_best]
        rows: list[list[Cell]] = [
            [
                r.label,
                r.answer,
                f"{r.move:+.3f}",
                (r.best or "none") + " (changed)" * r.changes_best,
            ]
            for r in telling[:SHOWN_ROWS]
        ]
        if rows:
            yield Table(
                ["relaxation", "answer", "move", "best clue"], rows, len(telling) - len(rows)
            )
        if idle := [r.change for r in self.relaxations if not (r.move or r.changes_best)]:
            yield f"These change nothing: {listing(idle)}."
        if self.is_fitted and self.relaxations:
            error = max(each.error for each in self.relaxations)
            yield (
                "Each model was fitted to the data, and answers for one new case. The moves have "
                f"Monte Carlo errors of up to {error:.1g}."
            )
        elif any(each.how for each in telling):
            yield (
                "A new arrow is tried unsigned, positive and negative. A new confound aligns or "
                f"opposes two nodes' types in {TIED:.0%} of cases. The largest move is shown."
            )
        if self.skipped:
            why = [[each.change, why] for each, why in islice(self.skipped.items(), SHOWN_ROWS)]
            yield Table(["not tried", "why"], why, len(self.skipped) - len(why))
        if not self.is_complete:
            tried = len(self.relaxations) + len(self.skipped)
            yield "Only the nearest relaxations were tried."
            yield Hint(f"For more, pass {option('most', 2 * max(tried, 5))}.")
        if self.tipping:
            yield Heading("Tipping points")
            yield from self.tipping.blocks()


def relaxations(
    study: Inquiry,
    data: Data | Fit | None = None,
    *,
    most: int | None = None,
    seed: Seed = 0,
    progress: Progress | bool = quietly,
) -> Relaxations:
    """Give up each restriction, and add each absent arrow or confound, one at a time.

    With `data`, every model is fitted first. Up to `most` are tried, those nearest to the query
    first.

    >>> from dsep.design import Model, Study
    >>> study = Study(Model("X -> Y", signs="+"), "Y[X=1] > Y[X=0]")
    >>> [(each.label, round(each.move, 3)) for each in relaxations(study).relaxations]
    [('unsign X -> Y', -0.083), ('add X <-> Y', 0.0)]
    """
    progress = as_progress(progress)
    (study := as_study(study)).case()
    if data is not None:
        rng = generator(seed)
        fits = theory_fits(study, data, seed=rng, progress=progress, alike=False)
        chosen, is_complete = nearest(study, REFITTED if most is None else most)
        return from_fits(study, fits, refitted(fits, chosen, rng, progress), is_complete)
    theories = theories_of(study)
    if any(theory.draws for theory in theories.values()):
        raise DsepError("This study was fitted, and each relaxed model must be too. Give the data.")
    usual = max(30, min(TRIED, int(100 * TRIED / study.case().effort)))
    chosen, is_complete = nearest(study, usual if most is None else most)

    def analyses(assumption: Assumption) -> Iterator[Analysis]:
        theory = theories[assumption.theory or next(iter(theories))]
        for one in variants(theory.model, assumption):
            yield analyse(one.how, _changed(study, assumption, one.model, one.draws))

    found: dict[Assumption, list[Analysis] | str] = {}
    for done, each in enumerate(chosen):
        progress(done, len(chosen))
        ways: list[Analysis] = []
        try:
            ways.extend(analyses(each))
        except DsepError as error:
            found[each] = ways or reason(error)
        found.setdefault(each, ways)
    return _result(study, found, is_complete, is_fitted=False)


def nearest(
    study: Inquiry, most: int, first: Iterable[Assumption] = ()
) -> tuple[list[Assumption], bool]:
    """Up to `most` assumptions, beginning with `first`; and whether that is all of them."""
    if most < 0:
        raise DsepError(f"The number of relaxations cannot be {most}. Ask for 0 or more.")
    asked = outcomes(study.case().models[0].query) if study.query_names else ()
    focus = [name for each in asked for name in (each.node, *dict(each.world))]
    lists = [
        [
            replace(each, theory=name * study.has_rivals)
            for each in islice(assumptions(theory.model, focus), most + 1)
        ]
        for name, theory in theories_of(study).items()
    ]
    in_turn = filter(None, chain.from_iterable(zip_longest(*lists)))
    found = list(dict.fromkeys([*first, *in_turn]))
    return found[:most], len(found) <= most


def from_fits(
    study: Inquiry,
    fits: Mapping[str, Fit],
    looser: Iterable[tuple[Assumption, Fit | str]],
    is_complete: bool,
) -> Relaxations:
    """The relaxations, from the fits of the theories and those without each assumption, in turn."""
    study = study.replace(draws={name: fit.draws for name, fit in fits.items()})
    found = {
        each: fit
        if isinstance(fit, str)
        else [analyse("", _changed(study, each, fit.model, fit.draws))]
        for each, fit in looser
    }
    return _result(study, found, is_complete, is_fitted=True)


def _changed(
    study: Inquiry, assumption: Assumption, model: CausalModel, draws: Draws | None
) -> Inquiry:
    theories = theories_of(study)
    name = assumption.theory or next(iter(theories))
    return with_theories(study, {name: replace(theories[name], model=model, draws=draws)})


def _result(
    study: Inquiry,
    found: Mapping[Assumption, Sequence[Analysis] | str],
    is_complete: bool,
    *,
    is_fitted: bool,
) -> Relaxations:
    now, case = analyse(AS_STATED, study), study.case()
    skipped = {each: why for each, why in found.items() if isinstance(why, str)}
    tried = [
        _relaxation(each, now, ways) for each, ways in found.items() if not isinstance(ways, str)
    ]
    tried.sort(key=lambda each: (-round(abs(each.move), 12), not each.changes_best))
    asked = (Followed.of(case).text, case.evidence.text)
    return Relaxations(*asked, now.answer, now.best, tuple(tried), skipped, is_complete, is_fitted)


def _relaxation(assumption: Assumption, now: Analysis, ways: Sequence[Analysis]) -> Relaxation:
    def figure(way: Analysis) -> float:
        chances, followed = way.ranking.answer.chances, now.ranking.answer.likeliest
        return chances[followed] if chances and followed else way.answer

    ways = sorted(ways, key=lambda way: -round(abs(figure(way) - now.answer), 12))
    furthest, other = ways[0], next((way for way in ways if way.overturns(now)), None)
    move, error = figure(furthest) - now.answer, float(np.hypot(furthest.error, now.error))
    move = move if abs(move) > NEGLIGIBLE else 0.0
    how = furthest.name if move else other.name if other else ""
    figures = (round(figure(furthest), 12), move, error, (other or now).best, other is not None)
    return Relaxation(assumption, assumption.change, assumption.kind, how, *figures)
