"""Draws from the posterior, one part of the likelihood at a time. See docs/methods.md."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.data.cases import Cases
from dsep.design.fitting.chains import MANY_TYPES, run
from dsep.design.fitting.convergence import MIN_ESS, Aim, Convergence, diagnose, slowest
from dsep.design.fitting.density import Density
from dsep.design.fitting.priors import fitted_priors
from dsep.design.fitting.sampler import Sampler
from dsep.design.inference.draws import Draws, dirichlet, draw_prior
from dsep.design.likelihood.cells import ABSENT
from dsep.design.likelihood.parts import Likelihood, parts
from dsep.design.limits import MAX_SHARES
from dsep.design.model.causal import CausalModel
from dsep.errors import LimitError

LENGTH = 256
"""The draws kept from each chain. Fewer would seldom show an R-hat under 1.01."""

ROUGH_LENGTH = 48
"""The same where a rough answer will do, with fewer than the usual effective draws."""

FEWEST_CHAINS, MOST_CHAINS = 8, 32

STEP_CELLS = 2**14
"""With fewer numbers than this in a step, NumPy's overhead costs more than further chains would."""

Drawn = tuple[dict[str, Floats], Convergence]


def sample(
    model: CausalModel,
    cases: Cases,
    aim: Aim,
    rng: np.random.Generator,
    earlier: tuple[Cases, Draws] | None,
) -> tuple[Draws, int, Convergence]:
    """Converged draws, chain after chain; the number of chains; and how well they converged.

    Parts whose posterior is as it was in an `earlier` fit keep their draws.
    """
    priors = fitted_priors(model, cases)
    likelihoods = list(parts(model, cases, priors))
    densities = {each: Density(each) for each in likelihoods if each.type_counts() is None}
    chains, length = _shape(model, _batched(densities.values()), aim.ess)
    count = chains * length
    untouched = [name for name in model.nodes if name not in priors]
    shares = dict(draw_prior(model, count, seed=rng, nodes=untouched).shares)
    results = [_conjugate(each, count, rng) for each in likelihoods if each not in densities]
    for likelihood in _unchanged(list(densities), *earlier) if earlier and densities else ():
        if earlier and (kept := _kept(likelihood, earlier[1], chains, length, aim.ess)):
            results.append(kept)
            del densities[likelihood]
    results += [
        run(Sampler(each, chains, rng), length, aim) for each in _batched(densities.values())
    ]
    convergence = Convergence(1, count)
    for drawn, found in results:
        shares |= drawn
        convergence &= found
    shares = {name: shares[name] for name in model.nodes if name in shares}
    return Draws(model, count, shares, convergence.ess), chains, convergence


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
    length = max(LENGTH if ess >= MIN_ESS else ROUGH_LENGTH, 2 * ess / chains)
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


def _unchanged(likelihoods: list[Likelihood], cases: Cases, draws: Draws) -> list[Likelihood]:
    """The parts whose posterior is the one that these earlier draws are from."""
    known = list(parts(draws.model, cases, fitted_priors(draws.model, cases)))
    return [each for each in likelihoods if any(map(each.is_same, known))]


def _kept(part: Likelihood, draws: Draws, chains: int, length: int, ess: float) -> Drawn | None:
    """A part's earlier draws, evenly thinned, if they are enough."""
    if draws.count < (count := chains * length) or draws.ess is None or draws.ess < ess:
        return None
    which = np.arange(count) * draws.count // count
    shares = {name: draws.shares[name][which] for name in part.shares.places}
    few = [each.reshape(count, -1).T for each in shares.values() if each.shape[-1] <= MANY_TYPES]
    found = diagnose(slowest(few, chains)) if few else Convergence(1, min(draws.ess, count))
    return (shares, found) if found.shortfall(ess) < 1 else None
