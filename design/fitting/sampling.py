"""Draws from the posterior, one part of the likelihood at a time. See docs/methods.md."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.data.cases import Cases
from dsep.design.fitting.chains import MANY_TYPES, Goal, run
from dsep.design.fitting.convergence import MIN_ESS, Convergence, diagnose, slowest
from dsep.design.fitting.density import Density
from dsep.design.fitting.priors import fitted_priors
from dsep.design.fitting.sampler import Sampler
from dsep.design.inference.draws import MAX_SHARES, Draws, dirichlet, draw_prior
from dsep.design.likelihood.cells import ABSENT
from dsep.design.likelihood.parts import Likelihood, parts
from dsep.design.model.causal import CausalModel
from dsep.errors import LimitError
from dsep.progress import Progress

LENGTH = 256
"""The draws kept from each chain. Fewer would seldom show an R-hat under 1.01."""

FEWEST_CHAINS, MOST_CHAINS = 8, 32

STEP_CELLS = 2**14
"""With fewer numbers than this in a step, NumPy's overhead costs more than further chains would."""

Drawn = tuple[dict[str, Floats], Convergence]


def sample(
    model: CausalModel,
    cases: Cases,
    rng: np.random.Generator,
    *,
    ess: float,
    effort: float,
    thin: int,
    earlier: tuple[Cases, Draws] | None,
    progress: Progress,
) -> tuple[Draws, int, Convergence]:
    """Converged draws, chain after chain; the number of chains; and how well they converged.

    Parts whose posterior is as it was in an `earlier` fit keep their draws.
    """
    priors = fitted_priors(model, cases)
    likelihoods = list(parts(model, cases, priors))
    densities = {each: Density(each) for each in likelihoods if each.type_counts() is None}
    goal = Goal(*_shape(model, _batched(densities.values()), ess), ess, effort, thin)
    count = goal.chains * goal.length
    known = [] if earlier is None or not densities else _parts_of(*earlier)

    untouched = [name for name in model.nodes if name not in priors]
    shares = dict(draw_prior(model, count, seed=rng, nodes=untouched).shares)
    results, unknown = [], []
    for likelihood in likelihoods:
        if likelihood not in densities:
            results.append(_conjugate(likelihood, count, rng))
        elif (
            earlier
            and any(map(likelihood.is_same, known))
            and (kept := _kept(likelihood, earlier[1], goal))
        ):
            results.append(kept)
        else:
            unknown.append(densities[likelihood])
    results += [run(Sampler(each, goal.chains, rng), goal, progress) for each in _batched(unknown)]
    convergence = Convergence(1, count)
    for drawn, found in results:
        shares |= drawn
        convergence &= found
    shares = {name: shares[name] for name in model.nodes if name in shares}
    return Draws(model, count, shares, convergence.ess), goal.chains, convergence


def _batched(densities: Iterable[Density]) -> list[Density]:
    """The parts with neither gaps nor atoms go in one array, which saves most of their overhead."""
    plain: list[Density] = []
    others: list[Density] = []
    for each in densities:
        (others if each.atoms or each.likelihood.circuit.layers else plain).append(each)
    if len(plain) > 1:
        first, *rest = (each.likelihood for each in plain)
        plain = [Density(first.times(*rest))]
    return plain + others


def _shape(model: CausalModel, densities: Iterable[Density], ess: float) -> tuple[int, int]:
    """How many chains to run, and how many draws to keep from each."""
    shares = sum(a.size for name in model.nodes if (a := dirichlet(model.nodes, name)) is not None)
    if (room := MAX_SHARES // shares) < 1.5 * ess:
        raise LimitError(
            f"Enough draws of {shares:,} shares would not fit in memory. Rule out types with "
            "signs or keep, or use strengths, at the nodes with the most parents."
        )
    most = min(STEP_CELLS / max((each.size for each in densities), default=1), room / LENGTH)
    chains = int(np.clip(2 ** math.floor(math.log2(most)), FEWEST_CHAINS, MOST_CHAINS))
    length = max(LENGTH * np.clip(ess / MIN_ESS, 0.25, 1), 2 * ess / chains)
    return chains, int(min(length, room / chains))


def _conjugate(likelihood: Likelihood, count: int, rng: np.random.Generator) -> Drawn:
    """Where each case's type is known, the posterior's weights are the prior's plus the counts."""
    counts, drawn = likelihood.type_counts(), {}
    assert counts is not None
    for name, places in likelihood.shares.places.items():
        alpha = likelihood.shares.priors[name] + np.where(places == ABSENT, 0, counts[places])
        rows = [rng.dirichlet(row, count) for row in alpha.reshape(-1, alpha.shape[-1])]
        drawn[name] = np.stack(rows, axis=1).reshape(count, *alpha.shape)
    return drawn, Convergence(1, count)


def _parts_of(cases: Cases, draws: Draws) -> list[Likelihood]:
    return list(parts(draws.model, cases, fitted_priors(draws.model, cases)))


def _kept(likelihood: Likelihood, draws: Draws, goal: Goal) -> Drawn | None:
    """A part's earlier draws, evenly thinned, if they are enough for the goal."""
    count = goal.chains * goal.length
    if draws.count < count or draws.ess is None or draws.ess < goal.ess:
        return None
    which = np.arange(count) * draws.count // count
    shares = {name: draws.shares[name][which] for name in likelihood.shares.places}
    few = [each.reshape(count, -1).T for each in shares.values() if each.shape[-1] <= MANY_TYPES]
    found = diagnose(slowest(few, goal.chains)) if few else Convergence(1, min(draws.ess, count))
    return (shares, found) if found.shortfall(goal.ess) < 1 else None
