"""From a model and data to a posterior."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.data.seeking import check_seeking
from dsep.design.fitting.convergence import Convergence
from dsep.design.fitting.weights import check_weights, observed
from dsep.design.inference.draws import Draws, dirichlet, draw_prior
from dsep.design.model.beliefs.kinds import MAX_DRAWN, Listed, NoisyOr
from dsep.design.query.expressions import outcomes
from dsep.errors import DsepError, LimitError
from dsep.progress import Progress, quietly
from dsep.wording import listing

if TYPE_CHECKING:
    from dsep.design.data.cases import Cases
    from dsep.design.model.causal import CausalModel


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
    check_weights(model, fitted, cases)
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
