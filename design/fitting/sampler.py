"""Many Markov chains over the shares, advanced together.

A sweep is a Gibbs step with data augmentation, which alone would be correct but slows down as the
cases grow. `moves`, `mirrors`, `hamiltonian`, `tempering` and `atoms` each cure one way in which it
does.

Work is counted in rough nanoseconds, from the sizes of arrays. A clock would make the draws depend
on more than the seed.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.data.cases import Cases
from dsep.design.fitting.atoms import MANY_TYPES, Atoms, atoms_needed
from dsep.design.fitting.blocks import factorise
from dsep.design.fitting.bundles import Bundles
from dsep.design.fitting.dirichlets import Dirichlets
from dsep.design.fitting.hamiltonian import Hamiltonian
from dsep.design.fitting.likelihood import Likelihood
from dsep.design.fitting.mirrors import mirrors, reflect
from dsep.design.fitting.moves import Round
from dsep.design.fitting.space import Space, Span, Typing
from dsep.design.fitting.tempering import rungs_below, trade
from dsep.design.fitting.weights import observed
from dsep.design.fitting.wiring import wire
from dsep.design.model.beliefs.kinds import Listed
from dsep.design.model.causal import CausalModel

SELDOM = 30
"""A node observed in fewer cases than this has its mirror images tried from the start."""

ATOM_STEPS = 8
"""Steps on atoms in each sweep: they cost little beside spelling out the shares."""

FEW_STEPS = 5
"""Where a sweep costs less than this many steps, a trajectory is seldom cheap enough to tune."""


class Sampler:
    """`shares` is [share, chain]: where each chain is after `sweeps` sweeps."""

    shares: Floats
    rounds_per_sweep: int
    _rounds: Iterator[Round]

    def __init__(
        self,
        model: CausalModel,
        priors: Mapping[str, Floats],
        cases: Cases,
        rng: np.random.Generator,
        start: Floats | None = None,
    ) -> None:
        self.model, self.priors, self.cases, self.rng, self.sweeps = model, priors, cases, rng, 0
        factoring = factorise(model, priors)
        self.places = factoring.places
        self.circuit = wire(factoring, cases)
        self.space = space = Space(factoring, self.circuit.cells)
        self.likelihood = Likelihood(self.circuit, space)
        sparse = _sparse_nodes(model, self.places, space, cases.total) if start is None else {}
        spans = [span for span in space.spans if span not in sparse.values()]
        self._count_work(spans, None if start is None else start.shape[1])

        # Nodes with a light prior over very many types are held as atoms, and the rest in full.
        self._atoms = {
            name: Atoms(
                model.nodes[name].listed().types,
                priors[name],
                span.cells,
                cases=cases.total,
                chains=self.chains,
                rng=rng,
            )
            for name, span in sparse.items()
        }
        self._gibbs_work += ATOM_STEPS * sum(atoms.work for atoms in self._atoms.values())
        full = [name for name in priors if name not in sparse]
        self._full = np.concatenate([self.places[name].ravel() for name in full])
        self._prior = Dirichlets([priors[name] for name in full])
        self._typing = Typing(space, spans)
        self._draw_shares(np.outer(space.prior.alpha > 0, np.full(self.chains, 0.5)))
        if start is not None:
            self.shares = start.copy()

        self._choose_moves(spans, cases.total)
        self._hamiltonian: Hamiltonian | None = None
        seen = observed(cases)
        gappy = [name for name in priors if seen[name] < cases.total and not sparse]
        self._mirrors = list(mirrors(model, self.places, (n for n in gappy if seen[n] < SELDOM)))
        self._spare_mirrors = mirrors(model, self.places, (n for n in gappy if seen[n] >= SELDOM))
        self._rungs: list[Sampler] | None = None

    def on(self, cases: Cases) -> Sampler:
        """A sampler of other cases, whose chains start where these are."""
        return Sampler(self.model, self.priors, cases, self.rng, self.shares)

    @property
    def work(self) -> float:
        """What a sweep costs, on average."""
        steps = self._hamiltonian.steps / self._gap if self._hamiltonian else 0
        below = sum(rung.work + rung._step_work for rung in self._rungs or ())
        return self._plain_work + steps * self._step_work + below

    def sweep(self) -> None:
        """Draw what is missing, move given the cells' counts, draw types, then draw the shares."""
        space, rng = self.space, self.rng
        if self._rungs:
            for rung in self._rungs:
                rung.sweep()
            trade([self, *self._rungs], self.sweeps, rng)
        if self._hamiltonian and self.sweeps % self._gap == 0:
            self.shares = self._hamiltonian.move(self.shares, rng)
        if self._mirrors and self.sweeps % 4 == 0:
            mirror = self._mirrors[rng.integers(len(self._mirrors))]
            self.shares = reflect(self.likelihood, mirror, self.shares, rng)
        joint = space.joint(self.shares)
        counts = self.circuit.complete(space.to_cells @ joint, rng)
        if self._bundles:
            powers = np.concatenate([counts, self._bundles.prior_powers.repeat(self.chains, 1)])
            for _ in range(self.rounds_per_sweep):
                next(self._rounds).play(joint, powers, rng)
        for atoms in [*self._atoms.values()] * ATOM_STEPS:
            atoms.step(counts)
        self._draw_shares(self._typing.draw(counts, joint, rng))
        self.sweeps += 1

    def summaries(self) -> Floats:
        """[summary, chain]: each cell's chance, and how concentrated each Dirichlet's draw is."""
        cells = self.space.to_cells @ self.space.joint(self.shares)
        return np.concatenate([cells, self.space.prior.sums @ self.shares**2])

    def plan(self, draws: Floats, sweeps: int) -> None:
        """Choose the moves of the next `sweeps` from earlier `draws`: [chain, draw, share]."""
        if self._bundles:
            typical = self.space.joint(draws.mean(axis=(0, 1))[:, None])[:, 0]
            count = int(np.clip(sweeps * self.rounds_per_sweep // 24, 24, 256))
            self._rounds = cycle([self._bundles.round(typical) for _ in range(count)])

    def adapt(self, draws: Floats, sweeps: int) -> None:
        """Plan the moves, and tune any trajectories again."""
        self.plan(draws, sweeps)
        if self._hamiltonian:
            self._hamiltonian = Hamiltonian.tuned(self.likelihood, draws, self.shares, self.rng)

    def add_mirrors(self) -> bool:
        """Try the mirror images at every node with gaps from now on, if that is new."""
        self._mirrors += (more := list(self._spare_mirrors))
        return bool(more)

    def add_trajectories(self, draws: Floats, *, at_any_cost: bool = False) -> bool:
        """Use trajectories from now on, if that is new, might help, and costs under a sweep."""
        has_unseen = self.circuit.layers or self.circuit.censor
        if self._hamiltonian or self._atoms or not (has_unseen or at_any_cost):
            return False
        affordable = math.inf if at_any_cost else self._plain_work / self._step_work
        if affordable < FEW_STEPS:
            return False
        tuned = Hamiltonian.tuned(self.likelihood, draws, self.shares, self.rng)
        if tuned.steps > affordable:
            return False
        self._hamiltonian = tuned
        self.rounds_per_sweep = math.ceil(self.rounds_per_sweep / 3)
        return True

    def add_rungs(self) -> bool:
        """Trade with fits to fewer cases from now on, if that is new and can be done."""
        if self._rungs is not None or self._atoms:
            return False
        self._rungs = rungs_below(self)
        return bool(self._rungs)

    def _draw_shares(self, typed: Floats) -> None:
        self.shares = np.empty_like(typed)
        self.shares[self._full] = self._prior.draw(typed[self._full], self.rng)
        for name, atoms in self._atoms.items():
            self.shares[self.places[name]] = atoms.shares()

    def _count_work(self, spans: Sequence[Span], chains: int | None) -> None:
        """Unless told, run enough chains for arithmetic to outweigh NumPy's overhead."""
        terms, shares = self.circuit.size, len(self.space.prior.alpha)
        each_chain = 20 * terms + 40 * sum(span.cells.size for span in spans) + 50 * shares
        self.chains = chains or int(np.clip(2 ** math.floor(math.log2(1e6 / each_chain)), 4, 32))
        overhead = 50_000 + 30_000 * len(self.circuit.layers)
        self._gibbs_work: float = overhead + each_chain * self.chains
        self._step_work = overhead / 2 + self.chains * (15 * terms + 20 * shares)

    def _choose_moves(self, spans: Sequence[Span], cases: int) -> None:
        """Moves are needed the more, the more the cases outweigh a block's prior."""
        crowding = {span: cases / self.space.weight[span.types].sum() for span in spans}
        stiff = [span for span in spans if crowding[span] > 1 and _has_choice(span)]
        self._bundles = Bundles(self.space, stiff, self.rng) if stiff else None
        self._round_work = 80_000 + sum(1500 + 5 * len(span.types) for span in stiff) * self.chains
        need = math.log2(min(max((crowding[span] for span in stiff), default=1), 1000))
        cheapness = max(self._gibbs_work / self._round_work / 1.5, 1)
        self.rounds_per_sweep = math.ceil(0.9 * need * math.sqrt(cheapness))
        self.plan(self.shares.T[None], 8)

    @property
    def _plain_work(self) -> float:
        return self._gibbs_work + self.rounds_per_sweep * self._round_work

    @property
    def _gap(self) -> int:
        """Sweeps between trajectories. These get most of the work but never all, lest they fail."""
        assert self._hamiltonian is not None
        return math.ceil(self._hamiltonian.steps * self._step_work / (3 * self._plain_work))


def _sparse_nodes(
    model: CausalModel, places: Mapping[str, Integers], space: Space, cases: int
) -> dict[str, Span]:
    """The unconfounded nodes that have several times as many types as they would have atoms."""
    tied = {name for pair in model.graph.confounds for name in pair}
    span_at = {int(span.shares[0, 0]): span for span in space.spans}
    return {
        name: span_at[int(places[name].min())]
        for name, node in model.nodes.items()
        if name in places and name not in tied and isinstance(node.beliefs, Listed)
        if places[name].size > max(MANY_TYPES, 4 * atoms_needed(node.prior_weight, cases))
    }


def _has_choice(span: Span) -> bool:
    """Whether a case can fall in a cell without that settling its type."""
    used = span.cells[span.cells >= 0]
    return len(np.unique(used)) < len(used)
