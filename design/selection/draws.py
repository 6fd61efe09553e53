"""The draws that case selection reweights: more than a query needs, where they come cheap."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from dsep.design.fitting.convergence import MIN_ESS, Convergence, NotConverged
from dsep.design.fitting.estimates import estimate
from dsep.design.fitting.fit import sample
from dsep.design.fitting.posterior import Posterior
from dsep.design.inference.draws import Draws, dirichlet
from dsep.design.value.case import ModelCase
from dsep.errors import DsepError
from dsep.progress import Progress

AMPLE = 4000
"""The effective draws sought by default. Options differ by little, so a fit's 1,000 are few."""

CHEAP_SHARES = 2**20
"""By default, effective draws times shares stay under this."""

LITTLE_EFFORT = 0.05
"""The part of a fit's usual limit that is spent on draws that nobody asked for."""


def thinned(draws: Draws, rooms: Iterable[int]) -> Draws:
    """Every so many of the draws, so as to fit the smallest of `rooms` that is still ample."""
    room = min((each for each in rooms if each >= AMPLE), default=draws.count)
    if room >= draws.count:
        return draws
    kept = np.arange(room) * draws.count // room
    return replace(draws, count=room, shares={k: each[kept] for k, each in draws.shares.items()})


def enough_draws(
    case: ModelCase,
    posterior: Posterior | None,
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
        return model.draw(ess or (10 * wanted if wanted > MIN_ESS else wanted), seed=rng)

    def watch(draws: Draws, chains: int) -> Convergence:
        return estimate(replace(case, draws=draws), chains, "posterior").convergence

    now = watch(posterior.draws, posterior.chains)
    if now.shortfall(wanted) < 1:
        return posterior.draws
    is_optional = ess is None and now.shortfall() < 1  # those at hand are sound, if less precise
    effort = LITTLE_EFFORT if is_optional else posterior.effort
    try:
        return sample(
            model, posterior.cases, rng, ess=wanted, effort=effort, watch=watch, progress=progress
        )[0]
    except NotConverged:
        if is_optional:
            return posterior.draws
        raise
