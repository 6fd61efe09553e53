"""Ranking further research on many cases by the variance that it is expected to leave."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.data.cases import Cases
from dsep.design.fitting.fit import Fit, fit
from dsep.design.query.expressions import deciding_nodes
from dsep.design.seeds import Seed, generator
from dsep.design.selection.additions import new_case, with_deciders, worth_observing
from dsep.design.selection.draws import enough_draws, thinned
from dsep.design.selection.forecast import forecast, population_answers
from dsep.design.selection.options import Candidate, Option, findings, lacking, looks
from dsep.design.selection.reweighting import QueryDraws
from dsep.design.selection.selection import Selection
from dsep.design.sensitivity.rivals import as_study
from dsep.design.value.case import ModelCase
from dsep.design.value.inquiry import Inquiry
from dsep.errors import DsepError, LimitError, at
from dsep.graph import Names
from dsep.progress import Progress, quietly
from dsep.reasons import check_observable
from dsep.wording import listing, option

if TYPE_CHECKING:
    from dsep.design.data.reading import Data

USUAL_SIZE = 10
MAX_SIZE = 10**6

MAX_PATTERNS = 100
"""Looks are weighed in this many patterns of the data: the commonest that lack a clue."""

MAX_NEW_CASE_CELLS = 2**24
"""The most findings, times draws, that a new case may have."""

Sizes = Callable[[float], Sequence[int]]
"""The numbers of cases to weigh, given what one case costs."""


def select_cases(
    study: Inquiry,
    data: Data | Fit | None = None,
    *,
    look: int | Sequence[int] | None = None,
    add: int | Sequence[int] | None = None,
    budget: float | None = None,
    observe: Names | None = None,
    case_cost: float = 0,
    ess: int | None = None,
    seed: Seed = None,
    progress: Progress = quietly,
) -> Selection:
    """Rank looking for a clue in `look` existing cases against adding `add` new ones.

    Both are 10 unless either is given; a `budget` sets both to what it pays for. A new case costs
    `case_cost`, and the costs of the nodes to `observe` in it. Without `data`, the prior is used.

    >>> from dsep.design import Model, Study
    >>> study = Study(Model("X -> M -> Y", signs="+"), query="Y[X=1] - Y[X=0]")
    >>> best = select_cases(study, add=5, seed=1).best
    >>> best.nodes, best.cost, round(best.learning, 1)
    (('X', 'M', 'Y'), 15.0, 0.2)
    """
    study = as_study(study)
    look_sizes, add_sizes = _sizes(look, add, budget)
    if not 0 <= case_cost < math.inf:
        raise DsepError("The cost of a case must be a number, 0 or more.")
    if study.draws is not None and data is None:
        raise DsepError(
            "Pass the posterior itself, as data: its cases are needed beside its draws."
        )
    if look is not None and data is None:
        raise DsepError("There are no cases to look in. Name the data, or add new cases instead.")
    if (observe or case_cost) and not add_sizes(case_cost):
        raise DsepError(
            "No new case is weighed, so what it shows and costs plays no part. Ask for some, as "
            f"with {option('add', USUAL_SIZE)}, or with a budget that pays for one."
        )
    with at("observe"):
        named = with_deciders(study.model, study.model.graph.known(observe or ()))
        chosen = check_observable(study.model.graph, named)
    model, case, rng = study.model, study.replace(findings={}).case(), generator(seed)
    posterior = _posterior(study, data, rng, progress)
    cases = posterior.cases if posterior else Cases.of((), [])
    sets = ([chosen] if chosen else worth_observing(case, cases)) if add_sizes(case_cost) else []
    draws = enough_draws(case, posterior, ess, rng, progress)
    case = replace(case, draws=draws if ess else thinned(draws, (_room(case, s) for s in sets)))
    values = population_answers(case)
    notes = [*cases.notes, *_caveats(study, case)]
    now = Selection(
        *((), case.text, case.evidence.text, float(values.mean()), 0, 0, cases.total, len(values)),
        tuple(notes),
        {name: node.title for name, node in model.nodes.items()},
    )
    if np.ptp(values) <= 1e-12 * max(1, abs(now.mean)):
        if held := deciding_nodes(model.graph, case.query).intersection(draws.fixed):
            raise LimitError(
                f"The shares of {listing(sorted(held))} are held fixed, since the types are too "
                "many to draw, so no case could move them. Rule types out, or use strengths."
            )
        return now

    lister = _Lister(case, cases, QueryDraws(values), notes)
    clues = study.spec.clues or [name for name in model.nodes if name not in model.graph.latent]
    added = lister.additions(sets, add_sizes, case_cost, are_chosen=bool(chosen))
    candidates = [*lister.looks(clues, look_sizes), *added]
    variance, error = lister.query.variance()
    options = _weighed(candidates, lister, rng, progress)
    options = [replace(each, expected_variance=variance * (1 - each.learning)) for each in options]
    options.sort(key=lambda each: (-each.learning, not each.at_least, each.cost, each.nodes))
    return replace(
        now, options=tuple(options), variance=variance, variance_mcse=error, notes=tuple(notes)
    )


def _weighed(
    candidates: Sequence[Candidate], lister: _Lister, rng: np.random.Generator, progress: Progress
) -> list[Option]:
    """Each option with its learning. A bound is raised to that of any option that it includes."""
    options = []
    for done, (choice, searches) in enumerate(candidates):
        progress(done, len(candidates))
        found = lister.query.learning(searches, rng, partial(forecast, lister.case))
        options.append(
            replace(choice, learning=found.share, mcse=found.error, at_least=found.at_least)
        )
    for place, choice in enumerate(options):
        if choice.at_least:
            floor = max(filter(choice.includes, options), key=lambda each: each.learning)
            options[place] = replace(choice, learning=floor.learning, mcse=floor.mcse)
    return options


@dataclass(frozen=True, eq=False)
class _Lister:
    """Lists the options. What it has to leave out, it adds to `notes`."""

    case: ModelCase
    cases: Cases
    query: QueryDraws
    notes: list[str]

    def looks(self, clues: Sequence[str], sizes: Sizes) -> Iterator[Candidate]:
        cases, nodes = self.cases, self.case.model.nodes
        wanted = {clue: sizes(nodes[clue].clue.cost) for clue in clues if len(lacking(cases, clue))}
        lacks = {clue: set(lacking(cases, clue).tolist()) for clue in wanted if wanted[clue]}
        patterns = sorted(set().union(*lacks.values()), key=lambda at: (-cases.counts[at], at))
        if len(patterns) > MAX_PATTERNS:
            self.notes.append(
                f"Of {len(patterns):,} kinds of case that lack a clue, only the {MAX_PATTERNS} "
                "commonest were weighed. List fewer clues to reach others."
            )
        kinds: dict[str, dict[int, Floats]] = {}
        for pattern in sorted(patterns[:MAX_PATTERNS]):
            unseen = [clue for clue in lacks if pattern in lacks[clue]]
            for clue, chances in findings(self.case, cases, pattern, unseen).items():
                kinds.setdefault(clue, {})[pattern] = chances
        for clue, of_pattern in kinds.items():
            stock = int(cases.counts[list(of_pattern)].sum())
            ways = {
                choice: searches
                for size in dict.fromkeys(min(size, stock) for size in wanted[clue])
                for choice, searches in looks(self.case, cases, clue, of_pattern, size, self.query)
            }
            yield from ways.items()

    def additions(
        self, sets: Sequence[frozenset[str]], sizes: Sizes, case_cost: float, *, are_chosen: bool
    ) -> Iterator[Candidate]:
        for names in sets:
            ordered = [name for name in self.case.model.nodes if name in names]
            if self.query.count <= _room(self.case, names):
                added = new_case(self.case, ordered, case_cost)
                yield from map(added.repeated, sizes(added.cost))
                continue
            refusal = (
                f"New cases that show {listing(ordered, limit=5)} can turn out in too many ways to "
                f"be weighed. Name fewer nodes, as with {option('observe', ordered[0])}."
            )
            if are_chosen:
                raise LimitError(refusal)
            self.notes.append(refusal)


def _room(case: ModelCase, names: frozenset[str]) -> int:
    """The most draws at which a new case that shows these nodes can be weighed."""
    return MAX_NEW_CASE_CELLS // math.prod(
        len(case.model.nodes[name].clue.reports) for name in names
    )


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
        size = int(min(budget / cost + 1e-9 if cost else MAX_SIZE, MAX_SIZE))
        return [size] if size else []

    return affordable, affordable


def _stated(key: str, stated: int | Sequence[int] | None) -> Sizes:
    sizes = [] if stated is None else np.ravel(stated).tolist()
    if not all(isinstance(size, int) and 1 <= size <= MAX_SIZE for size in sizes):
        raise DsepError(f"{key}: give a whole number of cases, from 1 to {MAX_SIZE:,}.")
    return lambda _: list(dict.fromkeys(sizes))


def _posterior(
    study: Inquiry, data: Data | Fit | None, rng: np.random.Generator, progress: Progress
) -> Fit | None:
    if isinstance(data, Fit):
        return data.under(study.model)
    return None if data is None else fit(study.model, data, seed=rng, progress=progress)


def _caveats(study: Inquiry, case: ModelCase) -> Iterator[str]:
    if study.spec.findings:
        yield "The study's findings are about one case, so play no part in this population query."
    if case.draws and case.draws.fixed:
        yield (
            f"The shares of {listing(case.draws.fixed)} cannot be drawn and are held at their "
            "means, so what cases would teach about them is left out."
        )
