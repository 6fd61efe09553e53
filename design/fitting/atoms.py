"""Stick-breaking, for a node with many types under a light prior. See docs/methods.md.

Such a Dirichlet puts nearly everything on a few types. It is a Dirichlet process: *atoms* have
weights that come from breaking a stick, and types drawn independently from the prior's mean. A few
dozen atoms stand for all the types, however many there are.

A confounded node has several Dirichlets. Coordinates and types are [atom and Dirichlet, chain];
in between, arrays are [atom, Dirichlet and chain].
"""

from __future__ import annotations

import math

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.fitting.gammas import Backward
from dsep.design.likelihood.parts import TINY, Likelihood
from dsep.design.likelihood.patterns import NEVER
from dsep.design.model.beliefs.types import Types

TAIL = 8
"""The stick is broken until about e^-8 of one case is left, far below any Monte Carlo error."""

MAX_ATOM_CELLS = 256
"""There is an atom for each cell of a node's table, so a larger table gets no atoms."""

GROUPS = 4
"""New types are offered to so many groups of atoms, and each way to take them up is weighed."""

_CHOICES = np.indices((2,) * GROUPS).reshape(GROUPS, -1).T  # [choice, group]: 1 takes the offer
_KEPT_OR_NEW = np.hstack([1 - _CHOICES, _CHOICES]).astype(float)


def atoms_needed(weight: float, cases: int) -> float:
    """About how many atoms use up the stick."""
    return weight * (math.log1p(cases) + TAIL)


class Atoms:
    """The atoms of one node. An atom's coordinate is the log odds of its part of the stick left."""

    def __init__(self, likelihood: Likelihood, name: str, types: Types, cells: Integers) -> None:
        needed = atoms_needed(likelihood.shares.priors[name].sum(axis=-1).max(), likelihood.cases)
        count = GROUPS * math.ceil(max(needed, cells[..., 0].size) / GROUPS + 1)
        self.name, self.count, self._shape = name, count, likelihood.shares.priors[name].shape
        self._alpha = likelihood.shares.priors[name].reshape(-1, len(types))
        self._responses = np.ascontiguousarray(types.responses.T)  # [setting, type]
        self._neighbours = _neighbours(types)
        self.settings = range(len(cells))
        self._cells = cells  # [setting, level, Dirichlet]
        in_cells = self._responses[:, None] == np.arange(types.size)[:, None]
        self._in_cells = np.ascontiguousarray(in_cells.reshape(-1, len(types)).T, dtype=float)
        self._totals = likelihood.totals_of(name)
        self._latest: tuple[Integers | None, Floats] = None, self._in_cells
        self._so_far = np.tri(count)
        self.spread = np.ones((count * len(self._alpha), 1))
        with np.errstate(divide="ignore"):
            self._log_alpha = np.maximum(np.log(self._alpha), NEVER)
        self._weight = self._alpha.sum(axis=1)
        ends = self._alpha.cumsum(axis=1) / self._weight[:, None]
        self._ends = (ends + np.arange(len(ends))[:, None]).ravel()

    def start(self, chains: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
        """Coordinates and types, such that every cell has an atom to account for its cases."""
        types = np.empty((self.count, len(self._alpha), chains), dtype=int)
        for row, alpha in enumerate(self._alpha):
            cells = np.flatnonzero(alpha @ self._in_cells)
            for atom, cell in enumerate(np.resize(cells, self.count)):
                fitting = np.flatnonzero(alpha * self._in_cells[:, cell])
                types[atom, row] = rng.choice(fitting, chains)
        z = rng.uniform(-3, -1, (len(self.spread), chains))
        return z, rng.permuted(types, axis=0).reshape(z.shape)

    def weights(self, z: Floats) -> Floats:
        """Each atom's piece of the stick."""
        z = z.reshape(self.count, -1)
        return np.asarray(np.exp(z - self._so_far @ _softplus(z)))

    def log_prior(self, z: Floats) -> Floats:
        """[chain]: each part broken off is Beta(1, the prior's weight)."""
        z = z.reshape(self.count, len(self._weight), -1)
        return np.asarray((z - (1 + self._weight[:, None]) * _softplus(z)).sum(axis=(0, 1)))

    def log_prior_of(self, types: Integers) -> Floats:
        """[chain]: the log chance of the atoms' types, but for a constant."""
        rows = np.resize(np.arange(len(self._alpha)), len(types))[:, None]
        return np.asarray((self._log_alpha[rows, types] - np.log(self._weight[rows])).sum(axis=0))

    def shares(self, z: Floats, types: Integers) -> Floats:
        """[chain, ..., type]: the atoms' weights, gathered by type."""
        weights = self.weights(z)
        rows, chains = np.divmod(np.arange(weights.shape[1]), z.shape[1])
        shares = np.zeros((z.shape[1], *self._alpha.shape))
        weights /= weights.sum(axis=0)
        np.add.at(shares, (chains, rows, types.reshape(weights.shape)), weights)
        return shares.reshape(-1, *self._shape)

    def fill(self, sums: Floats, z: Floats, types: Integers) -> Backward:
        """Write in this node's part of the likelihood's `sums`, and give the way back."""
        chains, weights = z.shape[1], self.weights(z)
        if self._latest[0] is not types:  # they stay the same all along a trajectory
            self._latest = types, self._in_cells[types.reshape(weights.shape).T]
        in_cells = self._latest[1]  # [chain, atom, cell]
        sums[self._cells] = (weights.T[:, None] @ in_cells).T.reshape(*self._cells.shape, chains)
        sums[self._totals] = weights.sum(axis=0).reshape(-1, chains)

        def backward(by_sums: Floats) -> Floats:
            by_cells = by_sums[self._cells].reshape(in_cells.shape[2], -1)
            by_weights = (in_cells @ by_cells.T[..., None])[..., 0].T
            by_logs = weights * (by_weights + by_sums[self._totals].ravel())
            # To break off more of the stick is to shrink every later atom alike.
            later = 1 + self._weight.repeat(chains) + self._so_far.T @ by_logs
            broken = 1 / (1 + np.exp(-z.reshape(weights.shape)))
            return np.asarray(1 + by_logs - later * broken).reshape(z.shape)

        return backward

    def shuffled(
        self, z: Floats, types: Integers, rng: np.random.Generator
    ) -> tuple[Floats, Integers]:
        """The same atoms in a fresh size-biased order, which is how a stick is broken."""
        odds = z.reshape(self.count, -1)
        used = self._so_far @ _softplus(odds)
        order = np.argsort(used - odds - rng.gumbel(size=odds.shape), axis=0)
        logs = np.take_along_axis(odds - used, order, axis=0)
        left = np.logaddexp.accumulate(np.vstack([-used[-1], logs[:0:-1]]))[::-1]
        types = np.take_along_axis(types.reshape(odds.shape), order, axis=0)
        return (logs - left).reshape(z.shape), types.reshape(z.shape)

    def retyped(
        self, z: Floats, types: Integers, cases: Floats, rng: np.random.Generator
    ) -> Integers:
        """Offer another response at each setting in turn, and then light atoms any type at all.

        `cases` are those in each of the likelihood's cells.
        """
        weights, rows = self.weights(z), np.arange(len(self._alpha)).repeat(z.shape[1])
        types = types.reshape(weights.shape)
        counts = cases[self._cells].reshape(*self._cells.shape[:2], -1)
        for setting, neighbours in zip(self.settings, self._neighbours, strict=True):
            # A step of 0 keeps the type, so that the atoms of a group do not always move as one.
            steps = (rng.random(types.shape) * (len(neighbours) - 0.9) + 0.9).astype(int)
            both = np.array([types, neighbours[steps, types]])
            priors = self._log_alpha[rows, both]
            types = self._chosen(both, weights, counts, slice(setting, setting + 1), priors, rng)
        fresh = self._ends.searchsorted(rows + rng.random(types.shape), side="right")
        fresh = np.minimum(fresh - rows * len(self._in_cells), len(self._in_cells) - 1)
        is_light = weights < (1 + counts.sum(axis=(0, 1))) ** -rng.random(len(rows))
        both = np.array([types, np.where(is_light, fresh, types)])
        types = self._chosen(both, weights, counts, slice(None), np.zeros(both.shape), rng)
        return np.asarray(types.reshape(z.shape))

    def _chosen(
        self,
        both: Integers,
        weights: Floats,
        counts: Floats,
        settings: slice,
        priors: Floats,
        rng: np.random.Generator,
    ) -> Integers:
        """A Gibbs step on which groups take the new types. `both` is [kept or new, atom, chain]."""

        def by_choice(values: Floats) -> Floats:
            groups = values.reshape(-1, 2, self.count // GROUPS, GROUPS, both.shape[2]).sum(axis=2)
            return np.asarray(_KEPT_OR_NEW @ groups.reshape(len(groups), 2 * GROUPS, -1))

        levels = np.arange(counts.shape[1], dtype=np.uint8)[:, None, None, None, None]
        chances = by_choice((self._responses[settings][:, both] == levels) * weights)
        cases = counts[settings].swapaxes(0, 1).reshape(len(chances), 1, -1)
        logs = (cases * np.log(chances + TINY)).sum(axis=0) + by_choice(priors)[0]
        taken = _CHOICES[(logs + rng.gumbel(size=logs.shape)).argmax(axis=0)].T
        return np.asarray(np.where(taken[np.arange(self.count) % GROUPS], both[1], both[0]))


def _softplus(z: Floats) -> Floats:
    """log(1 + exp(z)), several times quicker than `np.logaddexp`."""
    return np.asarray(np.maximum(np.log1p(np.exp(np.minimum(z, 50))), z))


def _neighbours(types: Types) -> Integers:
    """[setting, step, type]: the type whose response there is so many levels on, or else itself."""
    responses = types.responses.T.astype(int)
    marks = np.random.default_rng(0).integers(2**63, size=(len(responses), types.size))
    own = np.take_along_axis(marks, responses, axis=1)  # their sum tells a type at a glance
    keys = own.sum(axis=0)
    order = keys.argsort()
    levels = (responses[:, None] + np.arange(types.size)[:, None]) % types.size
    wanted = (keys - own)[:, None] + np.take_along_axis(marks[:, None], levels, axis=2)
    found = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[found] == wanted, found, np.arange(len(keys))).astype(np.int32)
