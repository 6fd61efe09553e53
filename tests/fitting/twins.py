"""Slow, plainly right counterparts of the likelihood and of the posterior."""

from dataclasses import replace

import numpy as np

from dsep.design.data.cases import Cases
from dsep.design.fitting.density import Density
from dsep.design.fitting.priors import fitted_priors
from dsep.design.fitting.sampler import Sampler
from dsep.design.likelihood.parts import parts
from dsep.design.likelihood.patterns import log_chances
from dsep.design.query.expressions import Outcome
from tests.oracle import Enumeration


def cases_of(nodes, **counts):
    """`cases_of("XY", c11=3, c1_=2)`: an underscore is a value that was not observed."""
    levels = [[-1 if digit == "_" else int(digit) for digit in key[1:]] for key in counts]
    return Cases.of(nodes, levels, list(counts.values()))


def parts_of(model, cases):
    return list(parts(model, cases, fitted_priors(model, cases)))


def sampler_of(model, cases, seed=0, chains=32):
    """Of the last part of the likelihood that is not conjugate, warmed up."""
    *_, likelihood = (each for each in parts_of(model, cases) if each.type_counts() is None)
    sampler = Sampler(Density(likelihood), chains, np.random.default_rng(seed))
    sampler.warm_up()
    return sampler


def shares_now(sampler):
    return sampler.density.shares(sampler.draw, sampler.likelihood.shares.places)


def listed_log_likelihood(model, cases, shares):
    """Add up the causal types that show each pattern."""
    every = Enumeration(model, shares)
    prior = every.prior
    for rule in model.censored:
        prior = prior * (every.value(rule) == 0)
    total = 0.0
    for pattern, count in enumerate(cases.counts):
        agree = [every.level(Outcome(name)) == at for name, at in cases.seen(pattern).items()]
        total += count * np.log((prior * np.all(agree, axis=0)).sum() / prior.sum())
    return total


def weighted_answer(model, cases, query, draws=60_000):
    """A query's posterior mean, sd and the mean's error, by weighting draws from the prior."""
    prior = model.draw(draws, seed=5)
    logs = log_chances(model, cases, prior) @ cases.counts
    weights = np.exp(logs - logs.max())
    weights /= weights.sum()
    tables = replace(model.case(query), draws=prior).tabulate()
    values = tables.joint @ tables.values
    mean = weights @ values
    return mean, np.sqrt(weights @ (values - mean) ** 2), np.linalg.norm(weights * (values - mean))
