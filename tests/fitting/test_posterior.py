import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import settings
from scipy import stats

from dsep import DsepError, LimitError
from dsep.design import Model, Study
from dsep.design.data.cases import Cases
from dsep.design.fitting.convergence import NotConverged
from dsep.design.fitting.fit import refit
from dsep.design.inference.draws import Draws
from dsep.design.likelihood.patterns import log_chances
from tests.fitting.twins import cases_of, sampler_of, shares_now, weighted_answer

EFFECT = "Y[X=1] - Y[X=0]"
CAUSED = "Y[X=1] > Y[X=0]"


def follows(values, distribution):
    return stats.kstest(values, distribution.cdf).pvalue > 1e-3


def test_conjugate_nodes_get_independent_draws_from_their_exact_posteriors():
    nodes = {"X": {"values": [0, 1, 2], "alpha": 0.5}, "Y": {"keep": ["011", "100"], "alpha": 2}}
    cases = cases_of("XY", c00=3, c11=4, c21=2, c01=1, c2_=10**6)
    shares = Model("X -> Y", nodes=nodes).fit(cases, seed=1).draws.shares
    assert follows(shares["X"][:, 0], stats.beta(4.5, 10**6 + 7))
    assert follows(shares["Y"][:, 1], stats.beta(2 + 9, 2 + 1))
    assert abs(np.corrcoef(shares["Y"][1:, 1], shares["Y"][:-1, 1])[0, 1]) < 0.06


def test_a_node_whose_cause_never_varies_has_a_beta_posterior_there():
    posterior = Model("X -> Y").fit(cases_of("XY", c11=700_000, c10=300_000), seed=1)
    assert follows(posterior.query("Y[X=1]").values[::4], stats.beta(700_002, 300_002))
    assert posterior.query("Y[X=0]").mean == pytest.approx(0.5, abs=0.02)


def test_censored_cases_say_nothing_of_how_many_were_censored():
    found = Model("X -> Y", censored=["X==0"]).fit(cases_of("XY", c11=5, c10=5), seed=1).query("X")
    assert found.mean == pytest.approx(0.5, abs=4 * found.mcse)
    assert found.sd == pytest.approx(12**-0.5, rel=0.04)


STRENGTHS = {"Y": {"strengths": {"X": 0.6, "B": 0.3}, "leak": 0.1}}
SMALL = {
    "missing": (Model("X -> M -> Y <- X", signs="+"), cases_of("XMY", c111=3, c1_1=2, c_00=3)),
    "latent": (Model("X -> M -> Y").with_node("M", latent=True), cases_of("XY", c11=4, c00=4)),
    "strengths": (Model("X -> Y <- B", nodes=STRENGTHS), cases_of("BXY", c011=4, c_10=2, c101=3)),
    "confounded": (Model("Z -> X -> Y; X <-> Y"), cases_of("ZXY", c111=4, c000=3, c_10=1)),
    "confounds in a row": (
        Model("X -> M -> Y; X <-> M; M <-> Y", signs="+"),
        cases_of("XMY", c111=4, c000=3, c1_0=1),
    ),
    "censored": (Model("X -> Y", censored=["X==0 & Y==0"]), cases_of("XY", c11=6, c01=1, c_0=2)),
    "light": (Model("X -> M -> Y", alpha=0.1), cases_of("XMY", c111=2, c1_0=1, c0_0=2)),
    "light and confounded": (
        Model("X -> Y <- B; X <-> Y", prior_weight=1, censored=["B==0 & Y==0"]),
        cases_of("BXY", c011=2, c100=2, c_11=1, c1_0=1),
    ),
    "three values": (
        Model("X -> Y", prior_weight=2, nodes={"Y": {"values": [0, 1, 2]}}),
        cases_of("XY", c12=4, c00=3, c01=1),
    ),
}


@pytest.mark.parametrize(("model", "cases"), SMALL.values(), ids=SMALL)
def test_the_posterior_is_the_prior_weighted_by_the_likelihood(model, cases):
    query = f"{CAUSED} :|: X==1 & Y>0"
    mean, sd, error = weighted_answer(model, cases, query)
    found = model.fit(cases, seed=1).query(query)
    assert found.mean == pytest.approx(mean, abs=4 * np.hypot(error, found.mcse))
    assert found.sd == pytest.approx(sd, rel=0.07)


def test_atoms_give_the_posterior_of_a_light_prior_over_many_types():
    model = Model("X -> Y", nodes={"X": {"values": list(range(6))}, "Y": {"prior_weight": 2}})
    cases = cases_of("XY", c11=4, c00=2, c01=1, c_1=2)
    assert sampler_of(model, cases).density.atoms
    posterior = model.fit(cases, seed=1)
    for query in (CAUSED, "Y[X=1] == Y[X=2]"):
        mean, sd, error = weighted_answer(model, cases, query)
        found = posterior.query(query)
        assert found.mean == pytest.approx(mean, abs=4 * np.hypot(error, found.mcse))
        assert found.sd == pytest.approx(sd, rel=0.07)


def test_the_truth_ranks_evenly_among_the_draws_of_a_confounded_model_with_missing_data():
    """Simulation-based calibration, with one draw from each chain so that they are independent."""
    model, rng = Model("Z -> X -> Y; X <-> Y"), np.random.default_rng(1)
    complete = Cases.of("ZXY", np.indices((2, 2, 2)).reshape(3, -1).T)
    ranks = []
    for trial in range(max(settings().max_examples, 80)):  # 2,000 in the thorough profile
        truth = model.draw(1, seed=rng)
        levels = rng.choice(complete.patterns, 80, p=np.exp(log_chances(model, complete, truth))[0])
        cases = Cases.of("ZXY", np.where(rng.random(levels.shape) < 0.2, -1, levels))
        shares = shares_now(sampler_of(model, cases, trial, chains=31))
        together = {n: np.concatenate([truth.shares[n], shares[n]]) for n in model.nodes}
        draws = Draws(model, 32, together)
        tables = model.case(EFFECT, draws=draws).tabulate()
        fit = log_chances(model, cases, draws) @ cases.counts
        figures = np.array([tables.joint @ tables.values, fit, together["X"][:, 2]])
        ranks.append((figures[:, 1:] < figures[:, :1]).sum(axis=1))
    for column in np.transpose(ranks):
        assert stats.chisquare(np.bincount(column // 8, minlength=4)).pvalue > 0.003


def test_a_latent_node_visits_both_of_its_mirror_images():
    posterior = Model("X -> M -> Y").fit(cases_of("XY", c00=90, c11=90, c01=9, c10=9), seed=1)
    first = posterior.query("M[X=1] - M[X=0]").values
    assert abs(first).min() > 0.5
    assert (first > 0).mean() == pytest.approx(0.5, abs=0.06)


def test_a_fit_that_has_not_converged_is_no_answer():
    cases = cases_of("XY", c00=9 * 10**8, c11=9 * 10**8, c01=10**8, c10=10**8)
    with pytest.raises(NotConverged, match=r"did not converge.*effort=10"):
        Model("X -> M -> Y").fit(cases, seed=1, effort=1e-4)


def test_a_query_samples_again_where_the_draws_at_hand_have_not_converged_for_it():
    posterior = Model("X -> Y").fit(cases_of("XY", c11=8, c00=8), seed=1)
    shares = posterior.draws.shares["Y"]
    stuck = Draws(
        posterior.model,
        len(shares),
        {**posterior.draws.shares, "Y": shares[np.argsort(shares[:, 2])]},
    )
    found = replace(posterior, draws=stuck).query(CAUSED)
    assert found.rhat < 1.01
    assert found.ess >= 1000


def test_a_refit_keeps_the_draws_of_the_nodes_whose_posterior_is_unchanged():
    model, cases = Model("X -> M -> Y", signs="+"), cases_of("XMY", c111=9, c000=9, c110=3)
    first = model.fit(cases, seed=1)

    def kept(*changes):
        again = refit(first, *changes, seed=2).draws.shares
        return [name for name in "MY" if np.array_equal(again[name], first.draws.shares[name])]

    assert kept(model.with_signs("Y", {"M": "?"})) == ["M"]
    assert kept(model.with_node("M", prior_weight=9)) == ["Y"]
    assert kept(model, cases_of("XMY", c111=9, c000=9, c110=2, c11_=1)) == ["M"]
    assert kept(model.replace(graph="X -> M -> Y; M <-> Y")) == []


def test_a_query_that_asks_which_value_holds_has_an_estimate_for_each():
    model = Model("H", nodes={"H": {"values": ["a", "b", "c"]}})
    posterior = model.fit(cases_of("H", c0=6, c2=1), seed=1)
    found = posterior.estimates(Study(model, "H")).estimates
    assert [each.query for each in found] == ['H=="a"', 'H=="b"', 'H=="c"']
    assert [each.mean for each in found] == pytest.approx([0.7, 0.1, 0.2], abs=0.01)
    with pytest.raises(DsepError, match="no average"):
        posterior.query("H")


TABLE = {"chances": {"X==0": 0.3, "X==1": 0.6}}
REVERSED = cases_of("XY", c00=10, c01=90, c10=90, c11=10)


def test_each_row_of_a_table_of_chances_is_conjugate():
    rows = Model("X -> Y", nodes={"Y": TABLE}).fit(REVERSED, seed=1).draws.shares["Y"]
    assert follows(rows[:, 0, 1], stats.beta(90.6, 11.4))
    assert follows(rows[:, 1, 1], stats.beta(11.2, 90.8))


def test_a_table_is_never_kept_in_order_unasked_nor_fitted_against_its_own_signs():
    model = Model("X -> Y; Y <-> K", nodes={"Y": TABLE}, order=["Y", "K"])
    with pytest.raises(DsepError, match="Say which: coupling"):
        model.fit(REVERSED)
    free = model.with_node("Y", coupling="independent").fit(REVERSED, seed=1)
    assert free.query(EFFECT).mean == pytest.approx(-0.76, abs=0.03)
    with pytest.raises(DsepError, match="could break these signs"):
        Model("X -> Y", nodes={"Y": {**TABLE, "signs": "+"}}).fit(REVERSED)


def test_a_doubtful_arrow_is_no_share_of_cases_and_cannot_be_fitted():
    with pytest.raises(DsepError, match="real in every case or in none"):
        Model("X -> Y", maybe={"X -> Y": 0.5}).fit(cases_of("XY", c11=3))


def test_the_case_level_answer_is_a_ratio_of_means_and_the_population_one_a_mean_of_ratios():
    model = Model("X -> M -> Y").keep("M", "M = X", "00").keep("Y", "Y = M", "11")
    found = model.query_prior(CAUSED, "X==1 & Y==1", draws=40_000, seed=1)
    # With a = λ(M = X) and b = λ(Y = M), the ratio is ab / (ab + 1 - b).
    a, b = np.meshgrid(*[np.linspace(0.001, 0.999, 500)] * 2)
    assert found.case_level == pytest.approx(1 / 3, abs=4 * found.case_level_mcse)
    assert found.mean == pytest.approx((a * b / (a * b + 1 - b)).mean(), abs=4 * found.mcse)
    assert found.mean - found.case_level > 0.01


def test_a_study_on_the_draws_gives_the_case_level_answer():
    model = Model("X -> M -> Y", signs="+")
    posterior = model.fit(cases_of("XMY", c111=4, c000=4, c1_0=2), seed=1)
    study = Study(model, CAUSED, "X==1 & Y==1", draws=posterior.draws)
    assert study.answer().value == pytest.approx(posterior.query(CAUSED, "X==1 & Y==1").case_level)
    assert study.rank().best.clues == ("M",)


def test_the_same_seed_gives_the_same_draws():
    model, cases = Model("X -> Y -> K"), cases_of("XY", c11=8, c0_=3)
    first, again, other = (model.fit(cases, seed=seed).draws.shares for seed in (1, 1, 2))
    for name in "XYK":
        assert np.array_equal(first[name], again[name])
        assert not np.array_equal(first[name], other[name])


def fan(parents, **keys):
    return Model("; ".join(f"{parent} -> Y" for parent in parents), **keys)


def test_a_node_that_is_held_fixed_cannot_be_fitted_but_may_stand_by():
    model = fan("ABCDE")
    with pytest.raises(LimitError, match="Y cannot be fitted: it has over 65,536 types"):
        model.fit(cases_of("AY", c11=5))
    posterior = model.fit(cases_of("A", c1=5), seed=1)
    assert posterior.to_frame().shares.tolist() == ["fitted", *["prior"] * 4, "held fixed"]
    assert "held at their means" in str(posterior.query("Y[A=1] - Y[A=0]"))


@pytest.mark.parametrize(("keys", "words"), [({"ess": 10}, "ess"), ({"effort": 0}, "effort")])
def test_options_that_make_no_sense_are_refused(keys, words):
    with pytest.raises(DsepError, match=words):
        Model("X").fit(cases_of("X", c1=1), **keys)


@pytest.mark.parametrize("number", range(9))
def test_the_reference_fits_agree_with_causalqueries(third_party, number):
    folder = third_party / "fits"
    expected = json.loads((folder / "expected.json").read_text())[number]
    model = Model.read(folder / f"{expected['study']}.toml")
    posterior = model.fit(folder / f"{expected['data']}.csv", seed=2)
    for query, theirs in expected["queries"].items():
        ours = posterior.query(query)
        error = 4 * np.hypot(ours.mcse, theirs["mcse"])
        assert ours.mean == pytest.approx(theirs["mean"], abs=error)
        assert ours.case_level == pytest.approx(theirs["case_level"], abs=error)
        assert ours.sd == pytest.approx(theirs["sd"], abs=1.5 * error)
        assert ours.interval == pytest.approx((theirs["q025"], theirs["q975"]), abs=4 * error)
    assert posterior.loo().log_likelihood == pytest.approx(expected["loo_log_likelihood"], abs=0.5)
