"""What is believed of the population, as draws of the shares; and what research would teach."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.fitting.convergence import MIN_ESS, NotConverged
from dsep.design.fitting.fit import Fit
from dsep.design.inference.draws import Draws, dirichlet, draw_prior
from dsep.design.likelihood.evidence import case_evidence
from dsep.design.query.expressions import Apply, Constant
from dsep.design.selection.additions import NewCase, distributions, new_case
from dsep.design.selection.forecast import forecast, population_answers
from dsep.design.selection.options import Names, Option, Seen
from dsep.design.selection.reweighting import Learning, QueryDraws, Search
from dsep.design.value.case import ModelCase
from dsep.errors import DsepError
from dsep.progress import Progress

AMPLE = 4000
"""The effective draws sought by default. Options differ by little, so a fit's 1,000 are few."""

CHEAP_SHARES = 2**20
"""By default, effective draws times shares stay under this."""

LITTLE_EFFORT = 0.05
"""The part of a fit's usual limit that is spent on draws that nobody asked for."""


@dataclass(frozen=True, eq=False)
class Population:
    """A `case` with draws, under a theory whose stated chance is `weight`."""

    case: ModelCase
    weight: float
    _found: dict[tuple[Seen, Names], Floats] = field(default_factory=dict)
    _added: dict[Names, NewCase] = field(default_factory=dict)

    @cached_property
    def answers(self) -> dict[ModelCase, Floats]:
        """[draw] of the query's average or, for a which-question, of the share of each value."""
        case = self.case
        queries = [Apply("==", (case.query, Constant(at))) for at in range(len(case.names or ()))]
        asked = [replace(case, query=query, names=None) for query in queries] or [case]
        return {each: population_answers(each) for each in asked}

    @cached_property
    def uncertain(self) -> dict[ModelCase, QueryDraws]:
        """Those of the `answers` that differ between draws."""
        varying = {c: v for c, v in self.answers.items() if np.ptp(v) > 1e-12 * max(1, abs(v[0]))}
        return {case: QueryDraws(values) for case, values in varying.items()}

    def findings(self, seen: Seen, sets: Sequence[Names]) -> list[Floats]:
        """For each set of clues, [draw, finding] of what it would turn up in such a case."""
        if wanted := [clues for clues in sets if (seen, clues) not in self._found]:
            evidence = case_evidence(self.case.model, dict(seen))
            case = replace(self.case, query=Constant(1), evidence=evidence)
            alone = case.tabulate([clues[0] for clues in wanted if not clues[1:]]).each
            for clues in wanted:
                table = case.tabulate(together=clues).joint if clues[1:] else alone[clues[0]]
                self._found[seen, clues] = distributions(table)
        return [self._found[seen, clues] for clues in sets]

    def new_case(self, names: Names) -> NewCase:
        """A case in which these nodes are sought."""
        if names not in self._added:
            self._added[names] = new_case(self.case, names)
        return self._added[names]

    def searches(self, option: Option) -> list[Search]:
        """What an option would turn up at each draw."""
        if option.action == "add":
            return [replace(self.new_case(option.nodes).search, cases=option.cases)]
        return [
            Search(kind.cases, self.findings(kind.seen, [kind.lacking(option.nodes)])[0])
            for kind in option.kinds
        ]


def variance(populations: Sequence[Population]) -> tuple[float, float]:
    """The query's variance within theories, added up over a which-question's values; its error."""
    parts = [(p.weight, query.variance()) for p in populations for query in p.uncertain.values()]
    total, error = np.sum([weight * np.array(figures) for weight, figures in parts], axis=0)
    return float(total), float(error)


def learning(
    populations: Sequence[Population], option: Option, rng: np.random.Generator
) -> Learning:
    """The share of that variance which an option is expected to remove."""
    weights, found = [], []
    for each in populations:
        for case, query in each.uncertain.items():
            weights.append(each.weight * query.variance()[0])
            found.append(query.learning(each.searches(option), rng, partial(forecast, case)))
    share, error = np.average([(one.share, one.error) for one in found], 0, weights).tolist()
    return Learning(share, error, any(one.at_least for one in found))


def thinned(draws: Draws, rooms: Iterable[int]) -> Draws:
    """Every so many of the draws, so as to fit the smallest of `rooms` that is still ample."""
    room = min((each for each in rooms if each >= AMPLE), default=draws.count)
    return draws if room >= draws.count else draws.take(np.arange(room) * draws.count // room)


def enough_draws(
    case: ModelCase,
    posterior: Fit | None,
    ess: int | None,
    rng: np.random.Generator,
    progress: Progress,
) -> Draws:
    """Draws, chain after chain, in which the query has an effective sample size of `ess`."""
    model = case.model
    if ess is not None and not ess >= MIN_ESS:
        raise DsepError(f"ess must be at least {MIN_ESS:,}: fewer draws are not to be trusted.")
    shares = sum(a.size for name in model.nodes if (a := dirichlet(model.nodes, name)) is not None)
    wanted = int(ess or np.clip(CHEAP_SHARES // max(shares, 1), MIN_ESS, AMPLE))
    if posterior is None:
        return draw_prior(model, ess or (10 * wanted if wanted > MIN_ESS else wanted), seed=rng)
    sound = posterior.sampled_for(case, ess=ess or MIN_ESS, progress=progress)
    with suppress(NotConverged):  # those at hand will do, if less precisely
        sound = sound.sampled_for(case, ess=wanted, effort=LITTLE_EFFORT, progress=progress)
    return sound.draws
