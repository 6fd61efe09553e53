"""The posterior of one part of the likelihood, in unbounded coordinates."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.fitting.atoms import MAX_ATOM_CELLS, Atoms, atoms_needed
from dsep.design.fitting.gammas import Backward, Gammas
from dsep.design.likelihood.cells import ABSENT
from dsep.design.likelihood.parts import TINY, Likelihood

LEAST_TOTAL = 2
"""The total of a Dirichlet's weights is arbitrary. A Gamma of this shape keeps it away from 0."""


@dataclass(frozen=True, eq=False)
class State:
    """Where the chains are: `position` is [coordinate, chain], with the `types` of any atoms."""

    position: Floats
    types: tuple[Integers, ...]

    def where(self, chosen: Flags, other: State) -> State:
        """This state in the `chosen` chains, and the `other` in the rest."""
        types = (np.where(chosen, *both) for both in zip(self.types, other.types, strict=True))
        return State(np.where(chosen, self.position, other.position), tuple(types))


class Density:
    """The coordinates are those of `gammas`, and then those of each node's `atoms`, in `spans`.

    The likelihood is raised to the power `heat`. With `imputed` cases, it is that of complete data.
    `size` is roughly how many numbers a gradient takes, for each chain.
    """

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, shares = likelihood, likelihood.shares
        self.atoms = list(_atoms(likelihood))
        plain = [name for name in shares.places if all(name != each.name for each in self.atoms)]
        self.gammas = Gammas(likelihood, shares.numbers(plain))
        spreads = [self.gammas.spread, *(each.spread for each in self.atoms)]
        self.spread = np.concatenate(spreads)
        self.plain, *self.spans = (slice(*e) for e in pairwise([0, *accumulate(map(len, spreads))]))
        atoms = len(self.spread) - self.plain.stop
        self.size = self.plain.stop + 12 * atoms + likelihood.circuit.terms
        extra = np.maximum(LEAST_TOTAL - shares.totals @ shares.alpha, 0)
        self._extra_shape = np.append(np.zeros(len(likelihood.circuit.cells)), extra)[:, None]
        self.heat: Floats | float = 1.0

    def start(self, chains: int, rng: np.random.Generator) -> State:
        """Chains that are far apart."""
        atoms = [each.start(chains, rng) for each in self.atoms]
        position = np.vstack([self.gammas.start(chains, rng), *(z for z, _ in atoms)])
        return State(position, tuple(types for _, types in atoms))

    def sums(self, state: State) -> tuple[Floats, list[Backward]]:
        """The likelihood's sums, and the way back from them to each span of coordinates."""
        sums, backward = self.gammas.sums(state.position[self.plain])
        backwards = [backward]
        for atoms, span, types in zip(self.atoms, self.spans, state.types, strict=True):
            backwards.append(atoms.fill(sums, state.position[span], types))
        sums += TINY
        return sums, backwards

    def log(self, state: State, imputed: Floats | None = None) -> Floats:
        """[chain]: the log density, but for a constant and for the prior of the atoms' types."""
        logs = np.log(self.sums(state)[0])
        fit = self.likelihood.log(logs) if imputed is None else (imputed * logs).sum(axis=0)
        prior = self.gammas.log_prior(state.position[self.plain]) + self._extra_shape[:, 0] @ logs
        for atoms, span in zip(self.atoms, self.spans, strict=True):
            prior += atoms.log_prior(state.position[span])
        return np.asarray(self.heat * fit + prior)

    def gradient(self, state: State, imputed: Floats | None = None) -> Floats:
        """[coordinate, chain]: that of `log`."""
        sums, backwards = self.sums(state)
        cases = self.likelihood.gradient(sums) if imputed is None else imputed
        by_sums = (self.heat * cases + self._extra_shape) / sums
        return np.concatenate([backward(by_sums) for backward in backwards])

    def shares(self, state: State, names: Iterable[str]) -> dict[str, Floats]:
        """Some nodes' shares, as [chain, ...] in the shape of their priors."""
        weights, found = self.gammas.weights(state.position[self.plain]), {}
        atoms = {each.name: number for number, each in enumerate(self.atoms)}
        for name in names:
            if (at := atoms.get(name)) is not None:
                found[name] = self.atoms[at].shares(state.position[self.spans[at]], state.types[at])
            else:
                places = self.coordinates(name)
                own = np.where(places == ABSENT, 0, weights.T[:, places])
                found[name] = own / own.sum(axis=-1, keepdims=True)
        return found

    def coordinates(self, name: str) -> Integers:
        """The number of each coordinate of a node, as [..., share or atom]."""
        places = self.likelihood.shares.places[name]
        for atoms, span in zip(self.atoms, self.spans, strict=True):
            if atoms.name == name:
                numbers = np.arange(span.start, span.stop).reshape(-1, *places.shape[:-1])
                return np.moveaxis(numbers, 0, -1)
        return np.where(places == ABSENT, ABSENT, self.gammas.shares.searchsorted(places))


def _atoms(likelihood: Likelihood) -> Iterator[Atoms]:
    """Atoms stand for the shares of a node wherever they are fewer than its types."""
    for name in likelihood.shares.places:
        beliefs = likelihood.cells.model.nodes[name].beliefs
        if not beliefs.types or atoms_needed(beliefs.weight, likelihood.cases) > len(beliefs.types):
            continue
        cells = likelihood.cells_of(name)
        if cells is not None and cells[..., 0].size <= MAX_ATOM_CELLS:
            yield Atoms(likelihood, name, beliefs.types, cells)
