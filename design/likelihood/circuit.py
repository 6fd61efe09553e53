"""Computing the planned sums, for many draws at once. See docs/methods.md.

Going up the circuit gives each gate's chance. Coming down, each sum hands its cases on to its
terms: in proportion, which gives the gradient, or at random, which imputes the missing values.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.likelihood.cells import CERTAIN, IMPOSSIBLE
from dsep.design.likelihood.gaps import Plan
from dsep.design.likelihood.matrices import Matrix, ones_at, quickest

Split = Callable[[Floats, Floats], Floats]
"""Shares counts, [sum, draw], out among terms that have these chances, [term, sum, draw]."""


class Gates:
    """A plan as sparse matrices. `factors` is [term, gate], and `home` is each term's own gate.

    A sum of one term is a product, which needs no gate: `products` spells it out in its factors.
    """

    def __init__(self, plan: Plan) -> None:
        self.cells = len(plan.cells.fixed)
        self.widths = np.concatenate([np.zeros(self.cells, int), *(w for w, _ in plan.sums)])
        self.home = np.repeat(np.arange(plan.gates), self.widths)
        self.first_terms = self.widths.cumsum() - self.widths
        self.depths = np.zeros(plan.gates, dtype=int)
        rows, columns, start = [np.zeros(0, dtype=int)], [np.zeros(0, dtype=int)], 0
        for _, terms in plan.sums:
            rows.append(start + np.nonzero(terms != CERTAIN)[0])
            columns.append(terms[terms != CERTAIN])
            homes = self.home[start : (start := start + len(terms))]
            np.maximum.at(
                self.depths, homes, self.depths[terms].max(axis=1) + (self.widths[homes] > 1)
            )
        factors = ones_at(np.concatenate(rows), np.concatenate(columns), (start, plan.gates))

        single, others = np.flatnonzero(self.widths == 1), np.flatnonzero(self.widths != 1)
        self.products = ones_at(others, others, (plan.gates, plan.gates))
        if len(single):
            self.products += ones_at(single, self.first_terms[single], factors.T.shape) @ factors
            while (self.widths[self.products.indices] == 1).any():
                self.products = self.products @ self.products
        self.factors = factors @ self.products

    def beneath(self, wanted: Flags) -> Flags:
        """These gates, and all that go into them."""
        reached = wanted.copy()
        for _ in range(self.depths[wanted].max(initial=0)):
            reached |= reached[self.home] @ self.factors > 0
        return reached


@dataclass(frozen=True, eq=False)
class _Layer:
    """Sums of `width` terms each. `factors` is [term, earlier gate]; `uses`, [gate, later term]."""

    gates: slice
    terms: slice
    width: int
    factors: Matrix
    uses: Matrix


class Circuit:
    """Some gates in layers, by depth and width. `gates` has their numbers: first the `cells`."""

    def __init__(self, source: Gates, chosen: Integers) -> None:
        self.cells = np.union1d([IMPOSSIBLE, CERTAIN], chosen[chosen < source.cells])
        sums = chosen[chosen >= source.cells]
        keys = source.depths[sums] * (source.widths.max() + 1) + source.widths[sums]
        groups = [sums[keys == key] for key in np.unique(keys)]
        self.gates = np.concatenate([self.cells, *groups])
        terms = [source.first_terms[g] + np.arange(source.widths[g[0]])[:, None] for g in groups]
        self.terms = sum(each.size for each in terms)
        self.layers: list[_Layer] = []
        if not groups:
            return
        factors = source.factors[np.concatenate(terms, axis=None)][:, self.gates]
        uses = factors.T.tocsr()
        gates, own = slice(0, len(self.cells)), slice(0, 0)
        self._cell_uses = quickest(uses[gates])
        for each in terms:
            gates = slice(gates.stop, gates.stop + each.shape[1])
            own = slice(own.stop, own.stop + each.size)
            below, above = quickest(factors[own, : gates.start]), quickest(uses[gates, own.stop :])
            self.layers.append(_Layer(gates, own, len(each), below, above))

    def up(self, cell_logs: Floats) -> tuple[Floats, list[Floats]]:
        """The log chance of each gate, [gate, draw]; and each term's part in its sum."""
        draws = cell_logs.shape[1]
        logs, parts = np.empty((len(self.gates), draws)), []
        logs[: len(cell_logs)] = cell_logs
        for layer in self.layers:
            terms = (layer.factors @ logs[: layer.gates.start]).reshape(layer.width, -1, draws)
            peak = np.maximum.reduce(terms)
            terms -= peak
            total = np.add.reduce(np.exp(terms, out=terms))
            terms /= total
            np.add(np.log(total, out=total), peak, out=logs[layer.gates])
            parts.append(terms)
        return logs, parts

    def down(self, parts: Sequence[Floats], counts: Floats, split: Split) -> Floats:
        """[cell, draw]: how many cases each cell has, where each gate starts with its `counts`."""
        if not self.layers:
            return counts
        flow = np.empty((self.terms, parts[0].shape[-1]))
        for layer, part in zip(reversed(self.layers), reversed(parts), strict=True):
            arriving = layer.uses @ flow[layer.terms.stop :] + counts[layer.gates]
            flow[layer.terms] = split(arriving, part).reshape(-1, flow.shape[1])
        in_cells: Floats = self._cell_uses @ flow + counts[: len(self.cells)]
        return in_cells


def multinomial(counts: Floats, chances: Floats, rng: np.random.Generator) -> Floats:
    """A `Split` at random."""
    if len(chances) > 2:
        drawn = rng.multinomial(counts.astype(np.int64), np.moveaxis(chances, 0, -1))
        return np.moveaxis(drawn, -1, 0).astype(float)
    # Most sums hold one case or none, for which a coin is thirty times quicker than a binomial.
    first = counts * (rng.random(counts.shape) < chances[0])
    several = np.flatnonzero(counts > 1)
    trials = counts.ravel()[several].astype(np.int64)
    first.ravel()[several] = rng.binomial(trials, chances[0].ravel()[several])
    return np.array([first, counts - first])
