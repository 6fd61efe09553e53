"""Ranking further research on many cases by the variance that it is expected to leave."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from dsep.design.data.cases import Cases
from dsep.design.fitting.fit import Fit
from dsep.design.limits import MAX_CASES_WEIGHED
from dsep.design.query.expressions import deciding_nodes, mentioned
from dsep.design.seeds import Seed, generator
from dsep.design.selection.candidates import Candidates, Sizes
from dsep.design.selection.options import Option
from dsep.design.selection.population import Population, enough_draws, learning, thinned, variance
from dsep.design.selection.selection import Selection
from dsep.design.sensitivity.rivals import as_study, theory_fits
from dsep.design.value.case import Case
from dsep.design.value.inquiry import Inquiry
from dsep.errors import DsepError, LimitError
from dsep.graph import Names
from dsep.progress import Progress, as_progress, quietly
from dsep.wording import listing, option

if TYPE_CHECKING:
    from dsep.design.data.reading import Data

USUAL_SIZE = 10


def select_cases(
    study: Inquiry,
    data: Data | Fit | None = None,
    *,
    look: int | Sequence[int] | None = None,
    add: int | Sequence[int] | None = None,
    budget: float | None = None,
    observe: Names | None = None,
    case_cost: float = 0,
    visit: Names | None = None,
    visit_cost: float = 0,
    ess: int | None = None,
    seed: Seed = None,
    progress: Progress | bool = quietly,
) -> Selection:
    """Rank looking for a clue in `look` existing cases against adding `add` new ones.

    Both are 10 unless either is given; a `budget` sets both to what it pays for. A new case costs
    `case_cost`, and the costs of the nodes to `observe` in it. A `visit` to an existing case
    seeks several clues, for one `visit_cost` beside theirs. Without `data`, the prior is used.

    >>> from dsep.design import Model, Study
    >>> study = Study(Model("X -> M -> Y", signs="+"), query="Y[X=1] - Y[X=0]")
    >>> best = select_cases(study, add=5, seed=1).best
    >>> best.nodes, best.cost, round(best.learning, 1)
    (('X', 'M', 'Y'), 15.0, 0.2)
    """
    progress = as_progress(progress)
    study, rng = as_study(study), generator(seed)
    look_sizes, add_sizes = _sizes(look, add, budget)
    if not (0 <= case_cost < math.inf and 0 <= visit_cost < math.inf):
        raise DsepError("The cost of a case, or of a visit, must be a number, 0 or more.")
    if (look is not None or visit or visit_cost) and data is None:
        raise DsepError("There are no cases to look in. Name the data, or add new cases instead.")
    if (observe or case_cost) and not add_sizes(case_cost):
        raise DsepError(
            f"No new case is weighed. Ask for some, as with {option('add', USUAL_SIZE)}."
        )
    if (visit or visit_cost) and not look_sizes(visit_cost):
        raise DsepError(
            f"No old case is weighed. Ask for some, as with {option('look', USUAL_SIZE)}."
        )
    case = _about_population(study, data)
    fits = theory_fits(study, data, seed=rng, progress=progress) if data is not None else {}
    theories = dict(sorted(case.theories.items(), key=lambda theory: -theory[1][0]))
    first = next(iter(theories))
    cases = fits[first].cases if fits else Cases.of((), [])
    candidates = Candidates(case, theories[first][1], cases, [*cases.notes, *_caveats(study, case)])
    sets = candidates.observed_sets(observe) if add_sizes(case_cost) else []
    visits = candidates.visits(study.spec.clues, visit, is_costly=bool(visit_cost))

    populations = []
    for name, (weight, own) in theories.items():
        draws = enough_draws(own, fits.get(name), ess, rng, progress)
        draws = draws if ess else thinned(draws, map(candidates.room, sets))
        populations.append(Population(replace(own, draws=draws), weight))
        candidates.notes.extend(_held_fixed(populations[-1]))
    options, now, error = [], 0.0, 0.0
    if guide := next((each for each in populations if each.uncertain), None):
        added = candidates.additions(guide, sets, add_sizes, case_cost, are_chosen=bool(observe))
        listed = [*candidates.looks(guide, visits, look_sizes, visit_cost), *added]
        options = list(_weighed(listed, populations, rng, progress))
        options.sort(key=lambda each: (-each.learning, not each.at_least, each.cost, each.nodes))
        now, error = variance(populations)
    each_mean = [p.weight * np.mean([*p.answers.values()], axis=1) for p in populations]
    means = np.sum(each_mean, axis=0).tolist()
    return Selection(
        *(tuple(options), case.text, case.evidence.text, max(means), now, error, cases.total),
        draws=min(each.case.draw_count for each in populations),
        notes=tuple(dict.fromkeys(candidates.notes)),
        titles={name: clue.title for name, clue in case.clues.items()},
        chances=dict(zip(case.names, means, strict=True)) if case.names else None,
    )


def _about_population(study: Inquiry, data: Data | Fit | None) -> Case:
    """The study's question, with no findings, if further cases can bear on it."""
    case = study.replace(findings={}).case()
    if data is None and any(each.draws for each in case.models):
        raise DsepError(
            "Pass the posterior itself, as data: its cases are needed beside its draws."
        )
    if any(each.model.doubtful for each in case.models):
        raise DsepError(
            "Whether an arrow is real is the same in every case, so it is no share that more cases "
            "would teach. Remove maybe, or state the graphs as [theories]."
        )
    if study.has_rivals and not any(mentioned(each.query) for each in case.models):
        raise DsepError(
            "Data leave the theories' stated weights as they are, so no case can be chosen to "
            "answer which is true. Rank the clues of one case, or compare the theories on data."
        )
    return case


def _weighed(
    options: Sequence[Option],
    populations: Sequence[Population],
    rng: np.random.Generator,
    progress: Progress,
) -> Iterator[Option]:
    """Each option with its learning. A bound is raised to that of any option that it includes."""
    weighed, (now, _) = [], variance(populations)
    for done, each in enumerate(options):
        progress(done, len(options))
        found = learning(populations, each, rng)
        weighed.append(
            replace(each, learning=found.share, mcse=found.error, at_least=found.at_least)
        )
    for each in weighed:
        best = (
            max(filter(each.includes, weighed), key=lambda o: o.learning) if each.at_least else each
        )
        left = now * (1 - best.learning)
        yield replace(each, learning=best.learning, mcse=best.mcse, expected_variance=left)


def _sizes(
    look: int | Sequence[int] | None, add: int | Sequence[int] | None, budget: float | None
) -> tuple[Sizes, Sizes]:
    if budget is None:
        if look is None and add is None:
            look = add = USUAL_SIZE
        return _stated("look", look), _stated("add", add)
    if look is not None or add is not None:
        raise DsepError("A budget sets the numbers of cases. Give it, or look and add, not both.")
    if not 0 < budget < math.inf:
        raise DsepError("The budget must be a number above 0.")

    def affordable(cost: float) -> Sequence[int]:
        size = int(min(budget / cost + 1e-9 if cost else MAX_CASES_WEIGHED, MAX_CASES_WEIGHED))
        return [size] if size else []

    return affordable, affordable


def _stated(key: str, stated: int | Sequence[int] | None) -> Sizes:
    sizes = [] if stated is None else np.ravel(stated).tolist()
    if not all(isinstance(size, int) and 1 <= size <= MAX_CASES_WEIGHED for size in sizes):
        raise DsepError(f"{key}: give a whole number of cases, from 1 to {MAX_CASES_WEIGHED:,}.")
    return lambda _: list(dict.fromkeys(sizes))


def _caveats(study: Inquiry, case: Case) -> Iterator[str]:
    if study.spec.findings:
        yield "The study's findings are about one case, so play no part in this population query."
    if study.spec.evidence:
        yield "Items of evidence are about one case too. Only nodes are weighed here."
    if len(case.models) > 1:
        yield (
            "Each theory keeps its stated weight, so the variance is that within theories: more "
            "cases do not settle what they disagree on."
        )


def _held_fixed(population: Population) -> Iterator[str]:
    case = population.case
    if not (fixed := case.draws.fixed if case.draws else ()):
        return
    held = deciding_nodes(case.model.graph, case.query).intersection(fixed)
    if held and not population.uncertain:
        raise LimitError(
            f"The shares of {listing(sorted(held))} are held fixed, since the types are too "
            "many to draw, so no case could move them. Rule types out, or use strengths."
        )
    yield (
        f"The shares of {listing(fixed)} cannot be drawn and are held at their means, so what "
        "cases would teach about them is left out."
    )
