"""Each kind of move, alone, must leave the posterior as it is.

If shares come from the prior and data from those shares, the shares are a draw from that data's
posterior. So after any correct move, they must still look like draws from the prior.
"""

import numpy as np
import pytest
from scipy import stats

from dsep.design import Model
from dsep.design.data.cases import Cases
from dsep.design.fitting.bundles import Bundles
from dsep.design.fitting.hamiltonian import Hamiltonian
from dsep.design.fitting.mirrors import mirrors, reflect
from tests.fitting.twins import cases_of, sampler_of

CHAINS = 4000


def from_prior(sampler, count=CHAINS):
    return sampler.space.prior.draw(np.zeros((len(sampler.shares), count)), sampler.rng)


def largest_block(sampler):
    return max(sampler.space.spans, key=lambda span: len(span.types))


def assert_moved_but_alike(before, after):
    assert (before != after).any(axis=0).mean() > 0.1
    for power in (0.2, 1, 2):
        change = after**power - before**power
        error = change.std(axis=1) / np.sqrt(change.shape[1])
        assert (abs(change.mean(axis=1)) <= 4.5 * error + 1e-12).all()


@pytest.mark.parametrize(
    "model",
    [
        Model("A -> Y <- B"),
        Model("A -> Y <- B", alpha=0.05),
        Model("A -> Y <- B; C -> Y", signs="+", nodes={"Y": {"alpha": {"Y = A": 6}}}),
        Model("X -> Y", alpha=0.5, nodes={"Y": {"values": [0, 1, 2]}}),
        Model("Z -> X -> Y; X <-> Y"),
        Model("X -> Y; X <-> Y", alpha=0.5).with_when("Y", {"X": "1"}, shares={"01": 0.6, "10": 0}),
    ],
    ids=["flat", "light", "uneven", "three values", "confounded", "when"],
)
def test_swaps_tilts_and_redraws_keep_the_posterior(model):
    sampler = sampler_of(model, model.simulate(3000, seed=1).pipe(lambda f: Cases.of(f, f)))
    space, rng, span = sampler.space, sampler.rng, largest_block(sampler)
    joint = space.joint(from_prior(sampler))
    bundles = Bundles(space, [span], rng)
    counts = np.zeros((space.in_cell.shape[0], CHAINS))
    for cells in map(np.unique, span.cells.T):
        chances = (space.to_cells @ joint)[cells].T
        counts[cells] = rng.multinomial(30, chances / chances.sum(axis=1, keepdims=True)).T
    powers = np.concatenate([counts, bundles.prior_powers.repeat(CHAINS, 1)])
    moved = joint.copy()
    for _ in range(40):
        bundles.round(joint.mean(axis=1)).play(moved, powers, rng)

    def with_fit(joint):
        """The chances, and how well they fit their own data, which a move that ignores it loses."""
        logs = (counts * np.log(space.to_cells @ joint + 1e-300)).sum(axis=0)
        return np.vstack([joint, np.exp(logs / counts.sum(axis=0))])

    assert_moved_but_alike(with_fit(joint), with_fit(moved))


def test_swaps_heed_the_prior_on_the_earlier_of_two_confounded_nodes():
    """A swap keeps each cell's chance but not X's shares, which this prior holds tightly."""
    model = Model("Z -> X -> Y; X <-> Y", nodes={"X": {"alpha": 50}})
    sampler = sampler_of(model, Cases.of("ZXY", np.indices((2, 2, 2)).reshape(3, -1).T))
    space, rng = sampler.space, sampler.rng
    joint = space.joint(from_prior(sampler, 500))
    bundles = Bundles(space, [largest_block(sampler)], rng)
    powers = np.concatenate([np.zeros((space.in_cell.shape[0], 1)), bundles.prior_powers])
    moved = joint.copy()
    for _ in range(100):
        bundles.round(joint.mean(axis=1)).play(moved, powers, rng)
    assert (moved != joint).any(axis=0).all()
    shares = (space.to_shares @ moved)[sampler.places["X"]]
    assert shares.std(axis=1) == pytest.approx(stats.beta(50, 150).std(), rel=0.15)


def from_posterior(sampler):
    """Exact draws, by rejection."""
    shares = from_prior(sampler, 100_000)
    logs = sampler.likelihood.log(shares)
    return shares[:, np.log(sampler.rng.random(len(logs))) < logs - logs.max()][:, :CHAINS]


@pytest.mark.parametrize("keys", [{}, {"alpha": 0.4, "censored": ["X==0 & Y==0"]}])
def test_trajectories_keep_the_posterior(keys):
    sampler = sampler_of(Model("X -> M -> Y", **keys), cases_of("XMY", c1_1=3, c0_1=1, c100=1))
    shares = moved = from_posterior(sampler)
    tuned = Hamiltonian.tuned(sampler.likelihood, shares.T[None], shares[:, :32], sampler.rng)
    for _ in range(4):
        moved = tuned.move(moved, sampler.rng)
    assert_moved_but_alike(shares, moved)


def test_mirror_jumps_keep_a_posterior_that_is_not_symmetric():
    model = Model("X -> M -> Y; M <-> Y", nodes={"M": {"alpha": {"01": 2}}})
    sampler = sampler_of(model, cases_of("XMY", c1_1=2, c0_0=1, c111=1))
    (mirror,) = mirrors(model, sampler.places, ["M"])
    shares = from_posterior(sampler)
    assert_moved_but_alike(shares, reflect(sampler.likelihood, mirror, shares, sampler.rng))


def test_a_mirror_leaves_the_likelihood_alone_and_signs_rule_it_out():
    model = Model("X -> M -> Y <- X; M <-> Y", nodes={"M": {"values": [0, 1, 2]}})
    sampler = sampler_of(model, cases_of("XY", c11=3, c00=1, c10=2))
    found = list(mirrors(model, sampler.places, ["M"]))
    assert len(found) == 3
    for mirror in found:
        image = sampler.likelihood.log(sampler.shares[mirror])
        assert image == pytest.approx(sampler.likelihood.log(sampler.shares))
    signed = Model("X -> M -> Y", signs="+")
    assert not list(mirrors(signed, sampler_of(signed, cases_of("XY", c11=3)).places, ["M"]))
