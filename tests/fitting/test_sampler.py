"""The parts of the sampler, and for each remedy a posterior that needs it."""

import numpy as np
import pytest
from scipy import stats

from dsep.design import Model
from dsep.design.data.cases import Cases
from dsep.design.fitting import chains
from dsep.design.fitting import sampler as sampling
from dsep.design.fitting.density import State
from dsep.design.fitting.fit import fit
from dsep.design.fitting.swaps import Swaps
from dsep.design.fitting.switching import switches
from tests.fitting.twins import cases_of, parts_of, sampler_of, shares_now, weighted_answer

CHAIN = Model("X -> M -> Y")
GAPPY = cases_of("XMY", c1_1=3, c0_1=1, c100=2, c011=1)


@pytest.mark.parametrize(
    "model",
    [
        CHAIN.replace(alpha=0.4, censored=["X==0 & Y==0"]),
        CHAIN.replace(alpha=30),
        Model("X -> M -> Y <- X; M <-> Y", prior_weight=1),
    ],
    ids=["light", "heavy", "atoms"],
)
def test_the_gradient_is_that_of_the_log_density(model):
    sampler = sampler_of(model, GAPPY)
    density, state = sampler.density, sampler.state
    nudge = 1e-6 * sampler.rng.standard_normal(state.position.shape)
    up, down = (density.log(State(state.position + n, state.types)) for n in (nudge, -nudge))
    expected = 2 * (density.gradient(state) * nudge).sum(axis=0)
    assert up - down == pytest.approx(expected, rel=1e-4, abs=1e-9)


@pytest.mark.parametrize("limit", ["MANY_TERMS", "MANY_SHARES"])
def test_imputing_the_gaps_or_the_types_too_gives_the_same_posterior(monkeypatch, limit):
    monkeypatch.setattr(sampling, limit, 0)
    model = CHAIN.replace(censored=["X==0 & Y==0"])
    mean, _, error = weighted_answer(model, GAPPY, "M[X=1] > M[X=0]")
    found = model.fit(GAPPY, seed=1).query("M[X=1] > M[X=0]")
    assert found.mean == pytest.approx(mean, abs=4 * np.hypot(error, found.mcse))


@pytest.mark.parametrize("weight", [1, 1000], ids=["atoms", "gammas"])
def test_switching_labels_leaves_the_density_alone_and_signs_rule_it_out(weight):
    model = Model("X -> M -> Y <- X; M <-> Y", prior_weight=weight).with_node("M", values=[0, 1, 2])
    sampler = sampler_of(model, cases_of("XY", c11=3, c00=1, c10=2), chains=8)
    density, state = sampler.density, sampler.state
    assert bool(density.atoms) == (weight == 1)
    found = list(switches(density))
    assert len(found) == 3
    for switch in found:
        image, gain = switch.image(state)
        assert (image.position != state.position).any()
        assert density.log(image) + gain == pytest.approx(density.log(state))
    signed = sampler_of(CHAIN.replace(signs="+"), cases_of("XY", c11=3))
    assert not list(switches(signed.density))


@pytest.mark.parametrize("weight", [0.2, 4], ids=["atoms", "gammas"])
def test_switching_labels_heeds_a_prior_that_is_not_symmetric(weight):
    model = CHAIN.replace(prior_weight=weight).with_node("M", shares={"01": 0.5})
    cases = cases_of("XY", c11=3, c00=3)
    mean, _, error = weighted_answer(model, cases, "M[X=1] - M[X=0]")
    found = model.fit(cases, seed=1).query("M[X=1] - M[X=0]")
    assert found.mean == pytest.approx(mean, abs=4 * np.hypot(error, found.mcse))


@pytest.mark.parametrize(
    "model",
    [
        Model("A -> Y <- B", alpha=0.3),
        Model("A -> Y <- B", signs="+").with_node("Y", alpha={"Y = A": 6}),
    ],
    ids=["light", "uneven"],
)
@pytest.mark.parametrize("settings", [4, 2])
def test_swaps_keep_the_prior_and_the_chance_of_every_cell(model, settings):
    cases = Cases.of("ABY", np.indices((2, 2, 2)).reshape(3, -1).T[: 2 * settings])
    part, rng = parts_of(model, cases)[-1], np.random.default_rng(1)
    before = rng.standard_gamma(part.shares.alpha[:, None], (len(part.shares.alpha), 4000))
    after = Swaps(part, rng).moved(before)
    assert part.to_sums @ after == pytest.approx(part.to_sums @ before)
    assert (after != before).any(axis=0).mean() > 0.9
    for power in (0.2, 1, 2):
        change = after**power - before**power
        assert (abs(change.mean(axis=1)) <= 4.5 * change.std(axis=1) / 4000**0.5 + 1e-12).all()


def test_swaps_let_a_billion_cases_converge_in_little_work():
    cases = cases_of("XY", c00=35 * 10**7, c01=15 * 10**7, c10=2 * 10**8, c11=3 * 10**8)
    found = Model("X -> Y").fit(cases, seed=1, effort=0.01).query("Y[X=1] > Y[X=0]")
    assert stats.kstest(found.values[::8], stats.uniform(0.3, 0.3).cdf).pvalue > 1e-3


def test_batches_of_draws_change_nothing(monkeypatch):
    whole = CHAIN.fit(GAPPY, seed=1).draws.shares
    monkeypatch.setattr(chains, "BATCH_CELLS", 10_000)
    assert CHAIN.fit(GAPPY, seed=1).draws.shares["Y"] == pytest.approx(whole["Y"])


def sought_where_y(*counts):
    """The chain explains these only if M follows X and Y follows M, or if both oppose."""
    patterns = [[0, -1, 0], [0, 0, 1], [0, 1, 1], [1, -1, 0], [1, 0, 1], [1, 1, 1]]
    return Cases.of("XMY", patterns, counts)


@pytest.mark.parametrize(
    ("counts", "effect"), [((450, 30, 20, 50, 200, 250), 0.46), ((450, 25, 25, 50, 225, 225), 0)]
)
def test_data_with_gaps_that_contradict_the_model_are_still_fitted(counts, effect):
    found = CHAIN.fit(sought_where_y(*counts), seed=1, effort=0.02).query("M[X=1] - M[X=0]")
    assert found.mean == pytest.approx(effect, abs=0.05)


def test_tempering_joins_peaks_that_no_switch_of_labels_does():
    """With one of its types ruled out, the labels of M cannot be switched. The peaks are equal."""
    model, cases = CHAIN.drop("M", "11"), cases_of("XY", c00=270, c11=270, c01=30, c10=30)
    sampler = sampler_of(model, cases)

    def follows():
        shares = shares_now(sampler)["M"]
        return shares[:, 2] > shares[:, 1]

    before = follows()
    for _ in range(50):
        sampler.advance()
    assert 0 < before.mean() < 1
    assert (follows() == before).all()
    shares = fit(model, cases, seed=1, ess=150).draws.shares["M"].reshape(32, -1, 3)
    by_chain = (shares[..., 2] > shares[..., 1]).mean(axis=1)
    assert ((by_chain > 0) & (by_chain < 1)).all()
    assert by_chain.mean() == pytest.approx(0.5, abs=0.1)


def test_tempering_leaves_a_known_posterior_as_it_is():
    sampler, draws = sampler_of(Model("X -> Y"), cases_of("XY", c10=298, c11=98)), []
    assert sampler.escalate()
    sampler.warm_up()
    for _ in range(200):
        sampler.advance()
        draws.append(shares_now(sampler)["Y"][:, 2:].sum(axis=1))
    assert np.mean(draws) == pytest.approx(0.25, abs=0.002)
    assert np.var(draws) == pytest.approx(0.25 * 0.75 / 401, rel=0.08)


def test_four_unsigned_parents_converge_by_default_and_the_data_speak():
    settings = np.indices((2,) * 4).reshape(4, -1).T
    cases = Cases.of("ABCDY", np.column_stack([settings, settings[:, 0]]), [25] * 16)
    posterior = Model("{A B C D} -> Y").fit(cases, seed=1, effort=0.05)
    assert posterior.query("te(A, Y)").mean > 0.95
