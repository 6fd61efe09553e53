"""From a model and data to draws from the posterior."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.data.cases import Cases
from dsep.design.data.reading import Data, read_cases
from dsep.design.data.seeking import check_seeking
from dsep.design.fitting.convergence import MIN_ESS, Convergence
from dsep.design.fitting.estimates import Estimate, Estimates, estimate
from dsep.design.fitting.matching import difference
from dsep.design.fitting.weights import observed
from dsep.design.inference.draws import Draws, dirichlet, draw_prior
from dsep.design.likelihood.evidence import case_statement
from dsep.design.model.beliefs.kinds import MAX_DRAWN, Listed, NoisyOr
from dsep.design.model.causal import CausalModel
from dsep.design.query.expressions import outcomes
from dsep.design.seeds import Seed, generator
from dsep.design.value.case import ModelCase
from dsep.design.value.inquiry import Inquiry
from dsep.errors import DsepError, LimitError
from dsep.progress import Progress, quietly
from dsep.wording import listing

S = TypeVar("S", bound=Inquiry)
M = TypeVar("M", bound=CausalModel)


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """Joint `draws` of the shares, chain after chain, and the model and cases that they came from.

    `rhat` and `ess` are those of the slowest share. `seed` and `effort` serve any further sampling.
    With `counts_each_type`, as in a saved fit of format 1, a type weighs 1 where nothing is stated.
    """

    model: CausalModel
    cases: Cases
    draws: Draws
    chains: int
    rhat: float
    ess: float
    seed: int
    effort: float = 1
    counts_each_type: bool = False

    def under(self, model: CausalModel) -> Self:
        """This fit for a model that differs only in such things as labels, costs and sources."""
        if self.counts_each_type:
            model = counting_each_type(model)
        if (found := difference(self.model, model)) is not None:
            raise DsepError(f"This fit is of another model: {found}. Fit the data again.")
        return replace(self, model=model, draws=replace(self.draws, model=model))

    def estimate(self, case: ModelCase, *, progress: Progress = quietly) -> Estimate:
        """The query's average in the population, from more draws if these are too few for it."""
        found = self._over_draws(case)
        if found.convergence.shortfall() < 1:
            return found
        return self.sampled_for(case, progress=progress)._over_draws(case)

    def estimates(self, study: Inquiry, *, progress: Progress = quietly) -> Estimates:
        """The estimates of all of a study's queries."""
        fit = self.under(study.model)
        study.case()
        found = (fit.estimate(study.case(name), progress=progress) for name in study.query_names)
        return Estimates(study.query_names, tuple(found), self.cases.notes)

    def sampled_for(
        self,
        case: ModelCase,
        *,
        ess: float = MIN_ESS,
        effort: float | None = None,
        progress: Progress = quietly,
    ) -> Self:
        """This fit, or else a longer one, in which the query of `case` has converged too."""
        if self._over_draws(case).convergence.shortfall(ess) < 1:
            return self

        def watch(draws: Draws, chains: int) -> Convergence:
            return estimate(replace(case, draws=draws), chains).convergence

        rng, effort = generator(self.seed), effort or self.effort
        draws, chains, found = sample(
            self.model, self.cases, rng, ess=int(ess), effort=effort, watch=watch, progress=progress
        )
        return replace(self, draws=draws, chains=chains, rhat=found.rhat, ess=found.ess)

    def study_of(self, study: S, name: str) -> S:
        """The study about one named case of the data, whose row takes the place of `given`.

        The row has already moved the posterior. So each draw is weighted by 1 / P(row | shares),
        which conditioning on the row then undoes: the case counts once.
        """
        draws, name = self.under(study.model).draws, self.cases.known(name)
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
    cases = read_cases(model, data)
    own_seed = int(generator(seed).integers(2**53))
    rng = generator(own_seed)
    draws, chains, found = sample(model, cases, rng, ess=int(ess), effort=effort, progress=progress)
    return Fit(model, cases, draws, chains, found.rhat, found.ess, own_seed, effort)


def refit(
    earlier: Fit,
    model: CausalModel,
    cases: Cases | None = None,
    *,
    seed: Seed = None,
    ess: float = MIN_ESS,
    effort: float | None = None,
) -> Fit:
    """The fit of a changed model, or of changed cases."""
    found = fit(model, cases or earlier.cases, seed=seed, ess=ess, effort=effort or earlier.effort)
    return replace(found, effort=earlier.effort)


def counting_each_type(model: M) -> M:
    """The model in which each type weighs one case, wherever no weight is stated."""
    return model if model.spec.alpha or model.spec.prior_weight else model.replace(alpha=1)


def sample(
    model: CausalModel,
    cases: Cases,
    rng: np.random.Generator,
    *,
    ess: int,
    effort: float,
    watch: Callable[[Draws, int], Convergence] | None = None,
    progress: Progress = quietly,
) -> tuple[Draws, int, Convergence]:
    """Converged draws, chain after chain; the number of chains; and how well they converged.

    `watch` judges something more than the shares, from draws and their number of chains.
    """
    from dsep.design.fitting.chains import run
    from dsep.design.fitting.sampler import Sampler

    fitted = fitted_nodes(model, cases)
    priors = {name: _prior(model, name) for name in fitted}
    check_seeking(model, cases, ignorable=True)
    untouched = [name for name in model.nodes if name not in priors]
    others = sum(a.size for name in untouched if (a := dirichlet(model.nodes, name)) is not None)
    sampler = Sampler(model, priors, cases, rng)
    prior_seed = int(rng.integers(2**63))

    def as_draws(flat: Floats) -> Draws:
        rows = flat.reshape(-1, flat.shape[-1])
        prior = draw_prior(model, len(rows), seed=prior_seed, nodes=untouched)
        shares = dict(prior.shares)
        for name, places in sampler.places.items():
            shares[name] = rows[:, places.min() : places.max() + 1].reshape(-1, *places.shape)
        return Draws(model, len(rows), {n: shares[n] for n in model.nodes if n in shares})

    extra = (lambda flat: watch(as_draws(flat), len(flat))) if watch else None
    flat, found = run(
        sampler, ess=ess, effort=effort, others=others, watch=extra, progress=progress
    )
    return replace(as_draws(flat), ess=found.ess), sampler.chains, found


def fitted_nodes(model: CausalModel, cases: Cases) -> list[str]:
    """The nodes whose shares the data can bear on. The others keep their prior."""
    if not (seen := +observed(cases)):
        raise DsepError("The data hold no value of any node, so there is nothing to fit.")
    return model.behind([*seen, *(o.node for rule in model.censored for o in outcomes(rule))])


def _prior(model: CausalModel, name: str) -> Floats:
    """A node's Dirichlet weights, or a refusal that says why it has none."""
    if (alpha := dirichlet(model.nodes, name)) is not None:
        return alpha
    node = model.nodes[name]
    tied = [model.nodes[other] for other in (name, *node.earlier)]
    if node.earlier and (odd := [n.name for n in tied if isinstance(n.beliefs, NoisyOr)]):
        raise LimitError(
            f"{name} cannot be fitted: it is confounded with {listing(node.earlier)}, and "
            f"{odd[0]} has strengths in place of types. Give them a latent common cause instead."
        )
    if isinstance(node.beliefs, Listed) and len(node.beliefs.types) <= MAX_DRAWN:
        raise LimitError(
            f"{name} cannot be fitted: it has too many types for each type of "
            f"{listing(node.earlier)}. Rule some out with signs or keep, or remove a confound."
        )
    raise LimitError(
        f"{name} cannot be fitted: it has over {MAX_DRAWN:,} types, so its shares are held fixed. "
        f"Under [nodes.{name}], rule types out with signs or keep, or use strengths."
    )
