"""The draws that case selection reweights: more than a query needs, where they come cheap."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from dsep.design.fitting.convergence import MIN_ESS, NotConverged
from dsep.design.fitting.fit import Fit
from dsep.design.inference.draws import Draws, dirichlet, draw_prior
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
