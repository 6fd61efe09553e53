import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from dsep import LimitError
from dsep.design import Model
from dsep.design.data.cases import Cases
from dsep.design.likelihood import gaps
from dsep.design.likelihood.parts import TINY
from dsep.design.likelihood.patterns import log_chances
from dsep.design.strategies import models
from tests.fitting.twins import cases_of, listed_log_likelihood, parts_of


def gappy_cases(model, count, seed, missing=0.4, *, censors=False):
    frame = model.simulate(count, seed=seed)
    columns = [
        [one.level(v) for v in frame[name].tolist()] for name, one in model.variables.items()
    ]
    levels = np.array(columns).T
    levels = levels[levels[:, -1] > 0] if censors else levels
    levels[np.random.default_rng(seed).random(levels.shape) < missing] = -1
    return Cases.of(model.nodes, levels)


def sums_of(likelihood, draws):
    return likelihood.to_sums @ likelihood.shares.flat(draws.shares, slice(None)) + TINY


def log_likelihood(model, cases, draws):
    return sum(each.log(np.log(sums_of(each, draws))) for each in parts_of(model, cases))


@given(models(max_causal_types=3000), st.integers(0, 99), st.booleans())
def test_the_parts_multiply_to_the_likelihood_that_listing_causal_types_gives(model, seed, censors):
    assume(all(node.beliefs.types for node in model.nodes.values()))
    cases = gappy_cases(model, 12, seed, censors=censors)
    assume((cases.patterns >= 0).any())
    if censors:
        name, variable = list(model.variables.items())[-1]
        model = model.replace(censored=[f"`{name}` == {variable.values[0]!r}".replace("'", '"')])
    draws = model.draw(1, seed=seed)
    expected = listed_log_likelihood(model, cases, {n: s[0] for n, s in draws.shares.items()})
    assert log_likelihood(model, cases, draws)[0] == pytest.approx(expected, abs=1e-8)


STRENGTHS = {"Y": {"strengths": {"A": 0.6, "B": 0.3, "C": 0}, "leak": 0.1, "signs": {"B": "-"}}}
MODELS = [
    Model("A -> Y <- B; C -> Y; Y -> Z", nodes=STRENGTHS),
    Model("A -> Y <- B; Y -> Z", nodes={"Y": {"chances": {"A==1 & B==1": 1, "otherwise": 0.3}}}),
    Model("A -> B -> C; A -> C", censored=["A==0 & C==0", "B==1 & C==0"]),
    Model("A -> B -> C -> D; A <-> B; B <-> C; C <-> D"),
    Model("A -> B -> C; A <-> C; A <-> B; B <-> C", signs="+"),
    Model("X -> M -> Y; X <-> Y; M -> K", nodes={"M": {"values": [0, 1, 2]}}),
    Model("; ".join(f"N{i} -> N{j}" for j in range(11) for i in range(max(j - 2, 0), j))),
]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.graph.to_statements()[:30])
def test_the_likelihood_its_gradient_and_the_drawn_counts_agree(model):
    cases = gappy_cases(model, 60, 1, censors=bool(model.censored))
    draws, rng = model.draw(4, seed=1), np.random.default_rng(1)
    exact = log_chances(model, cases, draws) @ cases.counts
    assert log_likelihood(model, cases, draws) == pytest.approx(exact)

    for part in parts_of(model, cases):
        sums = sums_of(part, draws)
        nudge, gradient = 1e-6 * rng.standard_normal(sums.shape), part.gradient(sums)
        rise = part.log(np.log(sums) + nudge) - part.log(np.log(sums) - nudge)
        assert rise == pytest.approx(2 * (gradient * nudge).sum(axis=0), rel=1e-4, abs=1e-10)

        # By Fisher's identity, the gradient is the mean of that of the imputed data.
        drawn = part.to_sums.T @ (part.imputed(sums[:, :1].repeat(3000, 1), rng) / sums[:, :1])
        expected = part.to_sums.T @ (gradient[:, 0] / sums[:, 0])
        close = abs(drawn.mean(axis=1) - expected) < 5 * drawn.std(axis=1) / 54 + 0.05
        assert close[part.shares.flat(draws.shares, slice(1))[:, 0] > 0.01].all()


@pytest.mark.parametrize(
    ("graph", "cases", "expected"),
    [
        ("X -> M -> Y", cases_of("XMY", c111=1, c00_=1), {"X": True, "M": False, "Y": False}),
        ("X -> M -> Y", cases_of("XMY", c111=1, c0_0=1), {"X": True, "MY": False}),
        ("X -> Y; X <-> Y", cases_of("XY", c11=1, c00=1), {"X": True, "Y": False}),
        ("Z -> X -> Y; X <-> Y", cases_of("ZXY", c111=1), {"Z": True, "XY": False}),
        ("X -> Y", cases_of("XY", c_1=1), {"XY": False}),
    ],
)
def test_only_gaps_and_confounds_join_nodes_and_a_seen_root_is_conjugate(graph, cases, expected):
    found = parts_of(Model(graph), cases)
    assert {"".join(p.shares.places): p.type_counts() is not None for p in found} == expected


def test_the_circuit_does_not_grow_with_the_counts():
    model, cases = Model("X -> M -> Y"), cases_of("XMY", c1_1=1, c0_0=2, c110=1)
    for times in (1, 10**9):
        many = Cases.of(cases.nodes, cases.patterns, cases.counts * times)
        assert parts_of(model, many)[-1].circuit.terms == 4


def test_too_many_gaps_are_refused(monkeypatch):
    monkeypatch.setattr(gaps, "MAX_TERMS", 10)
    with pytest.raises(LimitError, match="What these data leave unobserved"):
        MODELS[-1].fit(gappy_cases(MODELS[-1], 60, 1))
