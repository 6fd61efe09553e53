"""The likelihood with all that is missing summed out, and its gradient, for every chain."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.fitting.circuit import Circuit
from dsep.design.fitting.space import Space


@dataclass(frozen=True, eq=False)
class Likelihood:
    """A function of `shares`, which are [share, chain]."""

    circuit: Circuit
    space: Space

    def log(self, shares: Floats) -> Floats:
        """[chain]: the log chance of the data."""
        circuit = self.circuit
        logs, _ = circuit.up(self.space.to_cells @ self.space.joint(shares))
        total: Floats = circuit.counts @ logs
        return total - circuit.total * logs[circuit.censor[0]] if circuit.censor else total

    def gradient(self, shares: Floats) -> Floats:
        """By the log of each share. That is the number of cases expected to have its type."""
        circuit, space = self.circuit, self.space
        joint = space.joint(shares)
        chances = space.to_cells @ joint
        _, parts = circuit.up(chances)
        entering = (circuit.censor[0], -float(circuit.total)) if circuit.censor else None
        counts = circuit.down(parts, np.multiply, chains=shares.shape[1], more=entering)
        counts[2:] /= chances[2:]
        expected: Floats = space.to_shares @ (joint * (space.from_cells @ counts))
        return expected
