"""Many Markov chains over the shares, advanced together.

A sweep is a Gibbs step with data augmentation, which alone would be correct but slows down as the
cases grow. `moves`, `mirrors` and `hamiltonian` each cure one way in which it does.

Work is counted in rough nanoseconds, from the sizes of arrays. A clock would make the draws depend
on more than the seed.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.data.cases import Cases
from dsep.design.fitting.blocks import factorise
from dsep.design.fitting.bundles import Bundles
from dsep.design.fitting.fit import observed
from dsep.design.fitting.hamiltonian import Hamiltonian
from dsep.design.fitting.likelihood import Likelihood
from dsep.design.fitting.mirrors import mirrors, reflect
from dsep.design.fitting.moves import Round
from dsep.design.fitting.space import Space, Span
from dsep.design.fitting.wiring import wire

if TYPE_CHECKING:
    from dsep.design.model import Model

SELDOM = 30
"""A node observed in fewer cases than this may have mirror images."""


class Sampler:
    """`shares` is [share, chain]: where each chain is after `sweeps` sweeps."""

    def __init__(
        self, model: Model, priors: Mapping[str, Floats], cases: Cases, rng: np.random.Generator
    ) -> None:
        self.rng, self.sweeps = rng, 0
        factoring = factorise(model, priors)
        self.places = factoring.places
        self.circuit = circuit = wire(factoring, cases)
        self.space = space = Space(factoring, circuit.cells)
        self.likelihood = Likelihood(circuit, space)

        each_chain = 20 * circuit.size + 40 * space.in_cell.nnz + 50 * len(space.alpha)
        self.chains = int(np.clip(2 ** math.floor(math.log2(1e6 / each_chain)), 4, 32))
        start = np.where(space.alpha > 0, np.maximum(space.alpha, 1), 0)
        self.shares = space.dirichlet(np.repeat(start[:, None], self.chains, axis=1), rng)
        overhead = 50_000 + 30_000 * len(circuit.layers)
        self._gibbs_work = overhead + each_chain * self.chains
        self._step_work = overhead / 2 + self.chains * (15 * circuit.size + 20 * len(space.alpha))

        # Moves are needed the more, the more the cases outweigh a block's prior.
        crowding = {s: cases.total / min(space.weight[s.types].sum(), 1e15) for s in space.spans}
        stiff = [span for span in space.spans if crowding[span] > 1 and _has_choice(span)]
        self._bundles = Bundles(space, stiff, rng) if stiff else None
        self._round_work = 80_000 + 1500 * len(stiff) * self.chains
        need = math.log2(min(max((crowding[span] for span in stiff), default=1), 1000))
        cheapness = max(self._gibbs_work / self._round_work / 1.5, 1)
        self.rounds_per_sweep = math.ceil(0.9 * need * math.sqrt(cheapness))
        self._rounds: Iterator[Round] = iter(())
        self._hamiltonian: Hamiltonian | None = None
        seen = observed(cases)
        self._mirrors = list(mirrors(model, self.places, (n for n in priors if seen[n] < SELDOM)))
        self.plan(self.shares.T[None], 8)

    @property
    def work(self) -> float:
        """What a sweep costs, on average."""
        if self._hamiltonian is None:
            return self._plain_work
        return self._plain_work + self._hamiltonian.steps * self._step_work / self._gap

    def sweep(self) -> None:
        """Draw what is missing, move given the cells' counts, draw types, then draw the shares."""
        space, rng = self.space, self.rng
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
        self.shares = space.dirichlet(space.alpha[:, None] + space.typed(counts, joint, rng), rng)
        self.sweeps += 1

    def plan(self, draws: Floats, sweeps: int) -> None:
        """Choose the moves of the next `sweeps` from earlier `draws`: [chain, draw, share]."""
        if self._bundles:
            typical = self.space.joint(draws.mean(axis=(0, 1))[:, None])[:, 0]
            count = int(np.clip(sweeps * self.rounds_per_sweep // 12, 16, 400))
            self._rounds = cycle([self._bundles.round(typical) for _ in range(count)])

    def adapt(self, draws: Floats, sweeps: int) -> None:
        """Plan the moves, and tune any trajectories again."""
        self.plan(draws, sweeps)
        if self._hamiltonian:
            self._hamiltonian = Hamiltonian.tuned(self.likelihood, draws, self.shares, self.rng)

    def add_trajectories(self, draws: Floats) -> bool:
        """Give most of the work to trajectories from now on, if that is new and might help."""
        if self._hamiltonian or not (self.circuit.layers or self.circuit.censor):
            return False
        self._hamiltonian = Hamiltonian.tuned(self.likelihood, draws, self.shares, self.rng)
        self.rounds_per_sweep = math.ceil(self.rounds_per_sweep / 3)
        return True

    @property
    def _plain_work(self) -> float:
        return self._gibbs_work + self.rounds_per_sweep * self._round_work

    @property
    def _gap(self) -> int:
        """Sweeps between trajectories. These get most of the work but never all, lest they fail."""
        assert self._hamiltonian is not None
        return math.ceil(self._hamiltonian.steps * self._step_work / (3 * self._plain_work))


def _has_choice(span: Span) -> bool:
    """Whether a case can fall in a cell without that settling its type."""
    used = span.cells[span.cells >= 0]
    return len(np.unique(used)) < len(used)
