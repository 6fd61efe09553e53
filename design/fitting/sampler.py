"""Many Markov chains over the shares, advanced together."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.data.cases import Cases
from dsep.design.fitting.blocks import factorise
from dsep.design.fitting.bundles import Bundles
from dsep.design.fitting.moves import Round
from dsep.design.fitting.space import Space, Span
from dsep.design.fitting.wiring import wire

if TYPE_CHECKING:
    from dsep.design.model import Model


class Sampler:
    """`shares` is [share, chain]: where each chain is now."""

    def __init__(
        self, model: Model, priors: Mapping[str, Floats], cases: Cases, rng: np.random.Generator
    ) -> None:
        self.rng = rng
        self.factoring = factorise(model, priors)
        self.circuit = wire(self.factoring, cases)
        self.space = space = Space(self.factoring, self.circuit.cells)
        work = self.circuit.size + 4 * space.in_cell.nnz + 4 * len(space.alpha)
        self.chains = int(np.clip(2 ** np.floor(np.log2(100_000 / work)), 4, 32))
        self.work = 10_000 + work * self.chains
        start = np.where(space.alpha > 0, np.maximum(space.alpha, 1), 0)
        self.shares = space.dirichlet(np.repeat(start[:, None], self.chains, axis=1), rng)

        crowding = [cases.total / space.weight[span.types].sum() for span in space.spans]
        stiff = [s for s, c in zip(space.spans, crowding, strict=True) if c > 1 and _has_choice(s)]
        self._bundles = Bundles(space, stiff, rng) if stiff else None
        self.rounds_per_sweep = 0
        if stiff:
            self.rounds_per_sweep = int(np.clip(self.work / 40_000, 2, 24))
            self.work += self.rounds_per_sweep * (6000 + 40 * len(stiff) * self.chains)
        self._rounds: Iterator[Round] = iter(())
        self.adapt(self.shares.T[None], 8)

    def sweep(self) -> None:
        """Draw what is missing, move given the cells' counts, draw types, then draw the shares."""
        space, rng = self.space, self.rng
        joint = space.joint(self.shares)
        counts = self.circuit.counts[: len(self.circuit.cells), None]
        if self.circuit.layers or self.circuit.censor:
            counts = self.circuit.complete(space.to_cells @ joint, rng)
        if self._bundles:
            powers = np.empty((len(counts) + len(self._bundles.prior_powers), self.chains))
            powers[: len(counts)], powers[len(counts) :] = counts, self._bundles.prior_powers
            for _ in range(self.rounds_per_sweep):
                next(self._rounds).play(joint, powers, rng)
        counts = np.broadcast_to(counts, (len(counts), self.chains))
        self.shares = space.dirichlet(space.alpha[:, None] + space.typed(counts, joint, rng), rng)

    def adapt(self, draws: Floats, sweeps: int) -> None:
        """Plan the moves of the next `sweeps`, from earlier `draws`: [draw, chain, share]."""
        if self._bundles:
            typical = self.space.joint(draws.mean(axis=(0, 1))[:, None])[:, 0]
            count = int(np.clip(sweeps * self.rounds_per_sweep // 8, 16, 400))
            self._rounds = cycle([self._bundles.round(typical) for _ in range(count)])


def _has_choice(span: Span) -> bool:
    """Whether a case can fall in a cell without that settling its type."""
    used = span.cells[span.cells >= 0]
    return len(np.unique(used)) < len(used)
