"""From a model and data to draws from the posterior."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.data.cases import Cases
from dsep.design.data.reading import Data, read_cases
from dsep.design.data.seeking import check_seeking
from dsep.design.fitting.convergence import MIN_ESS, not_converged
from dsep.design.fitting.estimates import Estimate, Estimates, estimate, figures_of, one_figure
from dsep.design.fitting.priors import fitted_nodes as fitted_nodes
from dsep.design.inference.draws import Draws, dirichlet
from dsep.design.likelihood.evidence import case_statement
from dsep.design.model.causal import CausalModel
from dsep.design.seeds import Seed, generator
from dsep.design.value.case import ModelCase
from dsep.design.value.inquiry import Inquiry
from dsep.errors import DsepError
from dsep.progress import Progress, quietly

S = TypeVar("S", bound=Inquiry)


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """Joint `draws` of the shares, chain after chain, and the model and cases that they came from.

    `rhat` and `ess` are those of the slowest share. `seed` and `effort` serve any further sampling.
    A fit that `is_format_1` keeps its prior, in which a type weighs 1 where no weight is stated.
    """

    model: CausalModel
    cases: Cases
    draws: Draws
    chains: int
    rhat: float
    ess: float
    seed: int
    effort: float = 1
    is_format_1: bool = False

    def under(self, model: CausalModel) -> Self:
        """This fit for a model that differs only in such things as labels, costs and sources."""
        if self.is_format_1:
            weighted = (
                model if model.spec.prior_weight else model.replace(alpha=model.spec.alpha or 1)
            )
            model = _as_in_format_1(weighted) if self.model.difference(weighted) else weighted
        weights = (
            (dirichlet(self.model.nodes, n), dirichlet(model.nodes, n), n) for n in model.nodes
        )
        others = (
            f"the beliefs about {n} differ in weight" for a, b, n in weights if not _close(a, b)
        )
        if found := self.model.difference(model) or next(others, None):
            raise DsepError(f"This fit is of another model: {found}. Fit the data again.")
        return replace(self, model=model, draws=replace(self.draws, model=model))

    def informing(self, study: S) -> S:
        """The study with these draws, so that its answers, rankings and plans use the data."""
        fit = self.under(study.model)
        return study.replace(model=fit.model, draws=fit.draws)

    def estimate(self, case: ModelCase, *, progress: Progress = quietly) -> Estimate:
        """The query's average in the population, from more draws if these are too few for it."""
        found = self._over_draws(case := one_figure(case))
        if found.convergence.shortfall() < 1:
            return found
        return self.sampled_for(case, progress=progress)._over_draws(case)

    def estimates(self, study: Inquiry, *, progress: Progress = quietly) -> Estimates:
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
        progress: Progress = quietly,
    ) -> Self:
        """This fit, or else a longer one, in which the query of `case` has converged too."""
        longer, effort = self, effort or self.effort
        for thin in (2, 8, 32, None):
            found = longer._over_draws(case).convergence
            if found.shortfall(ess) < 1:
                return longer
            if thin:
                longer = replace(
                    self,
                    **_sampled(
                        self.model, self.cases, self.seed, ess, effort, thin=thin, progress=progress
                    ),
                )
        raise not_converged(found, ess)

    def study_of(self, study: S, name: str) -> S:
        """The study about one named case of the data, whose row takes the place of `given`.

        The row has already moved the posterior. So each draw is weighted by 1 / P(row | shares),
        which conditioning on the row then undoes: the case counts once.
        """
        study, name = self.informing(study), self.cases.known(name)
        draws = replace(self.draws, model=study.model)
        row = case_statement(study.model, self.cases.seen(self.cases.names[name]))
        chances = ModelCase.of(study.model, given=row, draws=draws).tabulate().log_evidence
        title = f"{study.title}: {name}" if study.title else name
        return study.replace(given=row, title=title, draws=replace(draws, log_weights=-chances))

    def _over_draws(self, case: ModelCase) -> Estimate:
        return estimate(replace(case, draws=self.draws), self.chains, self.cases.total)


def fit(
    model: CausalModel,
    data: Data,
    *,
    seed: Seed = None,
    ess: float = MIN_ESS,
    effort: float = 1,
    progress: Progress = quietly,
) -> Fit:
    """Read the data, and sample until the chains have converged. See `Model.fit`."""
    cases, own_seed = read_cases(model, data), int(generator(seed).integers(2**53))
    found = _sampled(model, cases, own_seed, ess, effort, progress=progress)
    return Fit(model, cases, seed=own_seed, effort=effort, **found)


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
    cases, own_seed = (
        read_cases(model, cases or earlier.cases),
        int(generator(seed).integers(2**53)),
    )
    found = _sampled(model, cases, own_seed, ess, effort or earlier.effort, earlier=earlier)
    return Fit(model, cases, seed=own_seed, effort=earlier.effort, **found)


def _as_in_format_1(model: CausalModel) -> CausalModel:
    """There, `ranges` set no shares, and values such as "yes" and "no" kept their listed order."""
    for name, node in model.nodes.items():
        if node.spec.ranges or node.variable.is_reversed:
            model = model.with_node(name, ranges=None, as_listed=True)
    return model


def _sampled(
    model: CausalModel,
    cases: Cases,
    seed: int,
    ess: float,
    effort: float,
    *,
    thin: int = 1,
    earlier: Fit | None = None,
    progress: Progress = quietly,
) -> dict[str, Any]:
    """The fields of a fit that come from sampling."""
    from dsep.design.fitting.sampling import sample  # with SciPy, which a saved fit needs not

    check_seeking(model, cases, ignorable=True)
    known = earlier and (earlier.cases, earlier.draws)
    draws, chains, found = sample(
        model,
        cases,
        generator(seed),
        ess=ess,
        effort=effort,
        thin=thin,
        earlier=known,
        progress=progress,
    )
    return {"draws": draws, "chains": chains, "rhat": found.rhat, "ess": found.ess}


def _close(ours: Floats | None, theirs: Floats | None) -> bool:
    return ours is theirs if ours is None or theirs is None else np.allclose(ours, theirs, 1e-9, 0)
