"""Ranking further research on many cases by the variance that it is expected to leave."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from dsep.design.arrays import Floats, Seed
from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.fitting.posterior import Posterior
from dsep.design.inference.case import Case
from dsep.design.query.expressions import outcomes
from dsep.design.selection.draws import enough_draws
from dsep.design.selection.options import Candidate, additions, findings, lacking, looks
from dsep.design.selection.reweighting import QueryDraws
from dsep.design.selection.selection import Selection
from dsep.design.studies.study import Study
from dsep.errors import DsepError, LimitError, at
from dsep.graph import Names
from dsep.progress import Progress, quietly
from dsep.reasons import check_observable
from dsep.wording import listing

if TYPE_CHECKING:
    from dsep.design.data.reading import Data

USUAL_SIZE = 10
MAX_SIZE = 10**6

MAX_PATTERNS = 100
"""Looks are weighed in this many patterns of the data: the commonest that lack a clue."""

MAX_CHANCES = 2**24
"""The most findings, times draws, that a new case may have."""

Sizes = Callable[[float], Sequence[int]]
"""The numbers of cases to weigh, given what one case costs."""


def select_cases(
    study: Study,
    data: Data | Posterior | None = None,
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
    look_sizes, add_sizes = _sizes(look, add, budget)
    if not 0 <= case_cost < math.inf:
        raise DsepError("The cost of a case must be a number, 0 or more.")
    if study.draws is not None and data is None:
        raise DsepError(
            "Pass the posterior itself, as data: its cases are needed beside its draws."
        )
    if look is not None and data is None:
        raise DsepError("There are no cases to look in. Name the data, or add new cases instead.")
    with at("observe"):
        chosen = check_observable(study.model.graph, observe) if observe else None
    model, case, rng = study.model, study.replace(findings={}).case(), np.random.default_rng(seed)
    posterior = _posterior(study, data, rng, progress)
    cases = posterior.cases if posterior else Cases.of((), [])
    case = replace(case, draws=enough_draws(case, posterior, ess, rng, progress))
    values = _population_answers(case)
    notes = [*cases.notes, *_caveats(study, case)]
    now = Selection(
        *((), case.text, case.evidence.text, float(values.mean()), 0, 0, cases.total, len(values)),
        tuple(notes),
        {name: node.title for name, node in model.nodes.items()},
    )
    if np.ptp(values) <= 1e-12 * max(1, abs(now.mean)):
        return now

    menu = _Menu(case, cases, QueryDraws(values), notes)
    clues = study.spec.clues or [name for name in model.nodes if name not in model.graph.latent]
    candidates = [*menu.looks(clues, look_sizes), *menu.additions(chosen, add_sizes, case_cost)]
    variance, error = menu.query.variance()
    options = []
    for done, (option, searches) in enumerate(candidates):
        progress(done, len(candidates))
        found = menu.query.learning(searches, rng)
        option = replace(option, learning=found.share, mcse=found.error, at_least=found.at_least)
        options.append(replace(option, expected_variance=variance * (1 - found.share)))
    options.sort(key=lambda option: (-option.learning, option.cost, option.nodes))
    return replace(
        now, options=tuple(options), variance=variance, variance_mcse=error, notes=tuple(notes)
    )


@dataclass(frozen=True, eq=False)
class _Menu:
    """Lists the options. What it has to leave out, it adds to `notes`."""

    case: Case
    cases: Cases
    query: QueryDraws
    notes: list[str]

    def looks(self, clues: Sequence[str], sizes: Sizes) -> Iterator[Candidate]:
        cases, nodes = self.cases, self.case.model.nodes
        wanted = {clue: sizes(nodes[clue].cost) for clue in clues if len(lacking(cases, clue))}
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
                option: searches
                for size in dict.fromkeys(min(size, stock) for size in wanted[clue])
                for option, searches in looks(self.case, cases, clue, of_pattern, size, self.query)
            }
            yield from ways.items()

    def additions(
        self, chosen: frozenset[str] | None, sizes: Sizes, case_cost: float
    ) -> Iterator[Candidate]:
        nodes = self.case.model.nodes
        for names in [chosen] if chosen else self._worth_observing():
            ordered = [name for name in nodes if name in names]
            cost = case_cost + sum(nodes[name].cost for name in ordered)
            if not (counts := sizes(cost)):
                continue
            if (
                math.prod(len(nodes[name].reports) for name in names) * self.query.count
                <= MAX_CHANCES
            ):
                yield from additions(self.case, ordered, counts, cost)
                continue
            refusal = (
                f"New cases that show {listing(ordered, limit=5)} can turn out in too many ways to "
                "be weighed. Name fewer nodes to observe (--observe)."
            )
            if chosen:
                raise LimitError(refusal)
            self.notes.append(refusal)

    def _worth_observing(self) -> list[frozenset[str]]:
        """The nodes that the query names; those that every case so far shows; and all of them."""
        case, graph = self.case, self.case.model.graph
        named = {fact.node for fact in case.evidence.sightings}
        for expression in (case.query, *case.evidence.statements):
            for outcome in outcomes(expression):
                named |= {outcome.node, *dict(outcome.world)}
        is_full = (self.cases.patterns != UNSEEN).all(axis=0)
        usual = {name for name, full in zip(self.cases.nodes, is_full, strict=True) if full}
        sets = (frozenset(names) - graph.latent for names in (named, usual, graph.nodes))
        return [names for names in dict.fromkeys(sets) if names]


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
    study: Study, data: Data | Posterior | None, rng: np.random.Generator, progress: Progress
) -> Posterior | None:
    if isinstance(data, Posterior):
        return data.under(study.model)
    return None if data is None else study.model.fit(data, seed=rng, progress=progress)


def _population_answers(case: Case) -> Floats:
    """[draw] of the query's average over the cases that are as given."""
    tables = case.tabulate()
    values: Floats = tables.joint @ tables.values
    possible = np.isfinite(tables.log_evidence)
    values[~possible] = values[possible].mean()  # shares so small that they round to 0
    return values


def _caveats(study: Study, case: Case) -> Iterator[str]:
    if study.spec.findings:
        yield "The study's findings are about one case, so play no part in this population query."
    if case.draws and case.draws.fixed:
        yield (
            f"The shares of {listing(case.draws.fixed)} cannot be drawn and are held at their "
            "means, so what cases would teach about them is left out."
        )
