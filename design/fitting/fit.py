"""From a model and data to draws from the posterior."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from dsep.design.data.cases import Cases
from dsep.design.data.reading import Data, read_cases
from dsep.design.data.seeking import check_seeking
from dsep.design.fitting.convergence import MIN_ESS, Aim, not_converged
from dsep.design.fitting.estimates import Estimate, Estimates, estimate, figures_of, one_figure
from dsep.design.inference.draws import Draws, dirichlet
from dsep.design.likelihood.evidence import case_statement
from dsep.design.model.causal import CausalModel
from dsep.design.seeds import Seed, generator
from dsep.design.value.case import ModelCase
from dsep.design.value.inquiry import Inquiry
from dsep.errors import DsepError
from dsep.progress import Progress, as_progress, quietly

S = TypeVar("S", bound=Inquiry)

MAX_THINNING = 32
"""For a query that has not converged, the chains are run up to so many times as long."""


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """Joint `draws` of the shares, chain after chain, and the model and cases that they came from.

    `rhat` and `ess` are those of the slowest share. `seed` and `effort` serve any further sampling.
    """

    model: CausalModel
    cases: Cases
    draws: Draws
    chains: int
    rhat: float
    ess: float
    seed: int
    effort: float = 1

    def under(self, model: CausalModel) -> Self:
        """This fit for a model that differs only in such things as labels, costs and sources."""
        model = self.draws.model_for(model)
        if found := self.model.difference(model) or _other_weight(self.model, model):
            raise DsepError(f"This fit is of another model: {found}. Fit the data again.")
        return replace(self, model=model, draws=replace(self.draws, model=model))

    def informing(self, study: S) -> S:
        """The study with these draws, so that its answers, rankings and plans use the data."""
        fit = self.under(study.model)
        return study.replace(model=fit.model, draws=fit.draws)

    def estimate(self, case: ModelCase, *, progress: Progress | bool = quietly) -> Estimate:
        """The query's average in the population, from more draws if these are too few for it."""
        return self._converged(one_figure(case), MIN_ESS, None, progress)[1]

    def estimates(self, study: Inquiry, *, progress: Progress | bool = quietly) -> Estimates:
        """The estimates of all of a study's queries."""
        cases = figures_of(self.informing(study))
        found = (self.estimate(case, progress=progress) for case in cases.values())
        return Estimates(tuple(cases), tuple(found), self.cases.notes)

    def sampled_for(
        self,
        case: ModelCase,
        *,
        ess: float = MIN_ESS,
        effort: float | None = None,
        progress: Progress | bool = quietly,
    ) -> Self:
        """This fit, or else a longer one, in which the query of `case` has converged too."""
        return self._converged(case, ess, effort, progress)[0]

    def _converged(
        self, case: ModelCase, ess: float, effort: float | None, progress: Progress | bool
    ) -> tuple[Self, Estimate]:
        longer, thin = self, 2
        while (found := longer._over_draws(case)).convergence.shortfall(ess) >= 1:
            if thin > MAX_THINNING:
                raise not_converged(found.convergence, ess)
            aim = Aim(ess, effort or self.effort, thin, as_progress(progress))
            new = _sampled(self.model, self.cases, self.seed, aim)
            draws = replace(new.draws, is_format_1=self.draws.is_format_1)
            longer = replace(self, draws=draws, chains=new.chains, rhat=new.rhat, ess=new.ess)
            thin *= 4
        return longer, found

    def study_of(self, study: S, name: str) -> S:
        """The study about one named case of the data, whose row takes the place of `given`.

        The row has already moved the posterior. So each draw is weighted by 1 / P(row | shares),
        which conditioning on the row then undoes: the case counts once.
        """
        study, name = self.informing(study), self.cases.known(name)
        draws = replace(self.draws, model=study.model)
        row = case_statement(study.model, self.cases.seen(self.cases.names[name]))
        chances = ModelCase.of(study.model, given=row, draws=draws).tabulate().log_evidence
        # The weights average 1, so that the chance of the row is then that given the other cases.
        logs = np.log(draws.count) - chances - np.logaddexp.reduce(-chances)
        title = f"{study.title}: {name}" if study.title else name
        return study.replace(given=row, title=title, draws=replace(draws, log_weights=logs))

    def _over_draws(self, case: ModelCase) -> Estimate:
        return estimate(replace(case, draws=self.draws), self.chains, self.cases.total)


def fit(
    model: CausalModel,
    data: Data,
    *,
    seed: Seed = None,
    ess: float = MIN_ESS,
    effort: float = 1,
    progress: Progress | bool = quietly,
) -> Fit:
    """Read the data, and sample until the chains have converged. See `Model.fit`."""
    aim = Aim(ess, effort, progress=as_progress(progress))
    return _sampled(model, read_cases(model, data), int(generator(seed).integers(2**53)), aim)


def refit(
    earlier: Fit,
    model: CausalModel,
    cases: Cases | None = None,
    *,
    seed: Seed = None,
    ess: float = MIN_ESS,
    effort: float | None = None,
) -> Fit:
    """The fit of a changed model or cases. Nodes whose posterior is unchanged keep their draws."""
    cases, aim = read_cases(model, cases or earlier.cases), Aim(ess, effort or earlier.effort)
    found = _sampled(model, cases, int(generator(seed).integers(2**53)), aim, earlier)
    return replace(found, effort=earlier.effort)


def _sampled(
    model: CausalModel, cases: Cases, seed: int, aim: Aim, earlier: Fit | None = None
) -> Fit:
    from dsep.design.fitting.sampling import sample  # with SciPy, which a saved fit does not need

    check_seeking(model, cases, ignorable=True)
    known = (earlier.cases, earlier.draws) if earlier else None
    draws, chains, found = sample(model, cases, aim, generator(seed), known)
    return Fit(model, cases, draws, chains, found.rhat, found.ess, seed, aim.effort)


def _other_weight(fitted: CausalModel, other: CausalModel) -> str | None:
    """How two models that are otherwise alike differ in the weight of their beliefs."""
    for name in fitted.nodes:
        ours, theirs = dirichlet(fitted.nodes, name), dirichlet(other.nodes, name)
        if ours is not None and theirs is not None and not np.allclose(ours, theirs, 1e-9, 0):
            return f"the beliefs about {name} differ in weight"
    return None
