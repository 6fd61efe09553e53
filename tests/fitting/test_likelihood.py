import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from dsep import LimitError
from dsep.design import Model
from dsep.design.data.cases import Cases
from dsep.design.fitting import wiring
from dsep.design.fitting.space import Typing
from dsep.design.inference.draws import Draws
from dsep.design.likelihood.patterns import log_chances
from dsep.design.strategies import models
from tests.fitting.twins import cases_of, listed_log_likelihood, sampler_of


def gappy_cases(model, count, seed, missing=0.4, *, censors=False):
    frame = model.simulate(count, seed=seed)
    columns = [
        [one.level(v) for v in frame[name].tolist()] for name, one in model.variables.items()
    ]
    levels = np.array(columns).T
    levels = levels[levels[:, -1] > 0] if censors else levels
    levels[np.random.default_rng(seed).random(levels.shape) < missing] = -1
    return Cases.of(model.nodes, levels)


def by_node(sampler):
    return {name: np.moveaxis(sampler.shares[at], -1, 0) for name, at in sampler.places.items()}


@given(models(max_causal_types=3000), st.integers(0, 99), st.booleans())
def test_the_circuit_gives_the_likelihood_that_listing_causal_types_does(model, seed, censors):
    assume(all(node.spec.strengths is None for node in model.nodes.values()))
    cases = gappy_cases(model, 12, seed, censors=censors)
    assume((cases.patterns >= 0).any())
    if censors:
        name, variable = list(model.variables.items())[-1]
        model = model.replace(censored=[f"`{name}` == {variable.values[0]!r}".replace("'", '"')])
    sampler = sampler_of(model, cases)
    shares = {name: each[0] for name, each in by_node(sampler).items()}
    expected = listed_log_likelihood(model, cases, shares)
    assert sampler.likelihood.log(sampler.shares)[0] == pytest.approx(expected, abs=1e-8)


STRENGTHS = {"Y": {"strengths": {"A": 0.6, "B": 0.3, "C": 0}, "leak": 0.1, "signs": {"B": "-"}}}
MODELS = [
    Model("A -> Y <- B; C -> Y; Y -> Z", nodes=STRENGTHS),
    Model("A -> B -> C -> D; A <-> B; B <-> C; C <-> D"),
    Model("A -> B -> C; A <-> C; A <-> B; B <-> C", signs="+"),
    Model("X -> M -> Y; X <-> Y; M -> K", nodes={"M": {"values": [0, 1, 2]}}),
    Model("; ".join(f"N{i} -> N{j}" for j in range(11) for i in range(max(j - 2, 0), j))),
]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.graph.to_statements()[:30])
def test_the_likelihood_its_gradient_and_the_drawn_counts_agree(model):
    cases = gappy_cases(model, 60, 1)
    sampler = sampler_of(model, cases)
    shares, likelihood, space = sampler.shares, sampler.likelihood, sampler.space
    exact = log_chances(model, cases, Draws(model, sampler.chains, by_node(sampler))) @ cases.counts
    assert likelihood.log(shares) == pytest.approx(exact)

    nudge = 1e-6 * sampler.rng.standard_normal(shares.shape)
    rise = likelihood.log(shares * np.exp(nudge)) - likelihood.log(shares * np.exp(-nudge))
    gradient = likelihood.gradient(shares)
    assert rise == pytest.approx(2 * (gradient * nudge).sum(axis=0), rel=1e-4, abs=1e-10)

    joint = space.joint(shares[:, :1].repeat(3000, axis=1))
    counts = sampler.circuit.complete(space.to_cells @ joint, sampler.rng)
    drawn = Typing(space, space.spans).draw(counts, joint, sampler.rng)
    assert (abs(drawn.mean(axis=1) - gradient[:, 0]) < 5 * drawn.std(axis=1) / 54 + 0.003).all()


def test_the_circuit_does_not_grow_with_the_counts():
    model, cases = Model("X -> M -> Y"), cases_of("XMY", c1_1=1, c0_0=2, c110=1)
    sizes = [
        sampler_of(model, Cases.of(cases.nodes, cases.patterns, cases.counts * n)).circuit.size
        for n in (1, 10**9)
    ]
    assert sizes == [4, 4]


@pytest.mark.parametrize("limit", ["MAX_TERMS", "MAX_GAPS"])
def test_too_many_gaps_are_refused(monkeypatch, limit):
    monkeypatch.setattr(wiring, limit, 10)
    with pytest.raises(LimitError, match="What these data leave unobserved"):
        MODELS[-1].fit(gappy_cases(MODELS[-1], 60, 1))
