"""The shares of a node that has very many types and a light prior, as a few hundred *atoms*.

Such a Dirichlet puts nearly everything on a few types. It is a Dirichlet process: atoms have
weights that come from breaking a stick, and types drawn independently from the prior's mean.
Working on atoms, a step costs the same however many types there are.
"""

from __future__ import annotations

import math

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.fitting.circuit import multinomial
from dsep.design.fitting.space import TINY
from dsep.design.model.beliefs.types import Types

MANY_TYPES = 1000

TAIL = 16
"""The stick is broken until about e^-16 of it is left, far below any Monte Carlo error."""


def atoms_needed(weight: float, cases: int) -> int:
    """How many atoms the cases can be expected to occupy, and enough more to use up the stick."""
    return math.ceil(weight * (math.log1p(cases / weight) + TAIL)) + 10


class Atoms:
    """`types` and `weights` are [atom, chain]. `cells` is [setting, level], with -1 if unused."""

    def __init__(
        self,
        listed: Types,
        alpha: Floats,
        cells_of_type: Integers,
        *,
        cases: int,
        chains: int,
        rng: np.random.Generator,
    ) -> None:
        self.rng, self.responses = rng, listed.responses
        self.weight, self.log_alpha = float(alpha.sum()), np.log(alpha)
        self._thresholds = alpha.cumsum()[:-1] / self.weight
        settings = np.arange(self.responses.shape[1])
        self.cells = np.full((len(settings), listed.size), -1)
        self.cells[settings, self.responses] = cells_of_type
        self._levels = np.arange(listed.size, dtype=self.responses.dtype)[:, None, None]
        self._neighbours = _neighbours(listed, rng)

        # At the start, each cell has an atom that can account for its cases.
        used = np.argwhere(self.cells >= 0)
        fitting = [rng.choice(np.flatnonzero(self.responses[:, s] == y), chains) for s, y in used]
        fresh = self._from_prior((atoms_needed(self.weight, cases), chains))
        self.types = np.vstack([*fitting, fresh])
        self.weights = rng.dirichlet(np.ones(len(self.types)), chains).T

    @property
    def work(self) -> float:
        """What a step costs, in rough nanoseconds."""
        return len(self.cells) * (30_000 + 40 * self.cells.shape[1] * self.types.size)

    def shares(self) -> Floats:
        """[type, chain]."""
        shares = np.zeros((len(self.responses), self.types.shape[1]))
        np.add.at(shares, (self.types, np.arange(shares.shape[1])), self.weights)
        return shares

    def step(self, in_cells: Floats) -> None:
        """Move the types given the weights, then draw the weights given where the cases fall."""
        counts = np.where(self.cells[..., None] >= 0, in_cells[self.cells], 0)
        for setting in range(len(counts)):
            self._change_responses(setting, counts[setting])
        self._draw_weights(self._occupancy(counts))

    def _change_responses(self, setting: int, counts: Floats) -> None:
        """Offer some atoms, the lighter the likelier, a response at random. A Metropolis step."""
        rng, old = self.rng, self.types
        scale = (1 + counts.sum(axis=0)) ** (-0.6 * rng.random(old.shape[1]))
        picked = rng.random(old.shape) * self.weights < 0.3 * scale
        levels = rng.integers(len(counts), size=old.shape)
        new = np.where(picked, self._neighbours[setting, levels, old], old)

        def log_density(types: Integers) -> Floats:
            chances = ((self.responses[types, setting] == self._levels) * self.weights).sum(axis=1)
            return np.asarray((counts * np.log(chances + TINY)).sum(axis=0))

        gain = log_density(new) - log_density(old)
        gain += (self.log_alpha[new] - self.log_alpha[old]).sum(axis=0)
        self.types = np.where(gain + rng.standard_exponential(len(gain)) > 0, new, old)

    def _occupancy(self, counts: Floats) -> Floats:
        """[atom, chain]: how many cases each atom has, once each case is drawn an atom."""
        settings, levels = np.nonzero(counts.any(axis=2))
        fits = self.responses[self.types[:, None], settings[:, None]] == levels[:, None]
        chances = fits * self.weights[:, None] + TINY  # [atom, cell, chain]
        chances /= chances.sum(axis=0)
        return np.asarray(multinomial(counts[settings, levels], chances, self.rng).sum(axis=1))

    def _draw_weights(self, occupancy: Floats) -> None:
        """Occupied atoms weigh as their cases do. The rest are drawn afresh from the prior."""
        rng, is_free = self.rng, occupancy == 0
        breaks = rng.standard_exponential(is_free.shape) * is_free / self.weight
        pieces = np.exp(breaks - breaks.cumsum(axis=0)) * -np.expm1(-breaks)
        stick = rng.standard_gamma(self.weight, is_free.shape[1])
        weights = rng.standard_gamma(occupancy) + stick * pieces + TINY
        self.weights = weights / weights.sum(axis=0)
        self.types = np.where(is_free, self._from_prior(is_free.shape), self.types)

    def _from_prior(self, shape: tuple[int, ...]) -> Integers:
        return np.searchsorted(self._thresholds, self.rng.random(shape))


def _neighbours(listed: Types, rng: np.random.Generator) -> Integers:
    """[setting, level, type]: the type that differs in only that response, or else the same."""
    responses = listed.responses.T
    marks = rng.integers(2**63, size=(len(responses), listed.size))
    own = np.take_along_axis(marks, responses, axis=1)  # their sum tells a type at a glance
    keys = own.sum(axis=0)
    order = keys.argsort()
    wanted = (keys - own)[:, None] + marks[..., None]
    found = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[found] == wanted, found, np.arange(len(keys))).astype(np.int32)
