"""Sums over what was not observed, for all patterns and all chains at once.

Going up the circuit gives the likelihood. Coming down, each sum hands its cases on to its terms,
which draws the missing values exactly, at a cost that does not grow with the counts.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.fitting.blocks import CERTAIN, IMPOSSIBLE
from dsep.design.fitting.matrices import Matrix, ones_at, quickest

NEVER = -1e30
"""The log of an impossible cell: finite, so that differences of logs are never NaN."""

Split = Callable[[Floats, Floats], Floats]
"""Shares counts, [sum, chain], out among terms that have these chances, [term, sum, chain]."""


@dataclass(frozen=True, eq=False)
class Layer:
    """Sums of `width` products each, which make up the `gates` of the circuit.

    `factors`, [term, earlier gate], and `uses`, [own gate, later term], count a gate in a term.
    """

    gates: slice
    terms: slice
    width: int
    factors: Matrix
    uses: Matrix


@dataclass(frozen=True, eq=False)
class Circuit:
    """The first gates are the `cells` that the data bear on, and the rest are sums.

    The likelihood is the product of each gate to the power of its `counts`. Under censoring,
    `censor` are the gates for the chances that a case enters the data, and that it does not.
    """

    cells: Integers
    counts: Floats
    layers: tuple[Layer, ...]
    cell_uses: Matrix
    total: int
    censor: tuple[int, int] | None

    @classmethod
    def of(
        cls,
        cells: Integers,
        sums: Sequence[Integers],
        counts: Floats,
        total: int,
        censor: tuple[int, int] | None,
    ) -> Circuit:
        """A circuit from its layers, each given as [sum, term, factor] of earlier gates."""
        terms = [each.transpose(1, 0, 2).reshape(-1, each.shape[2]) for each in sums]
        gate_at = list(accumulate(map(len, sums), initial=len(cells)))
        term_at = list(accumulate(map(len, terms), initial=0))
        rows, columns = [np.zeros(0, dtype=int)], [np.zeros(0, dtype=int)]
        for start, each in zip(term_at, terms, strict=False):
            rows.append(start + np.nonzero(each != CERTAIN)[0])
            columns.append(each[each != CERTAIN])
        factors = ones_at(np.concatenate(rows), np.concatenate(columns), (term_at[-1], gate_at[-1]))
        uses = factors.T.tocsr()
        layers = []
        for at, each in enumerate(sums):
            gates, own = slice(*gate_at[at : at + 2]), slice(*term_at[at : at + 2])
            below, above = factors[own, : gates.start], uses[gates, own.stop :]
            layers.append(Layer(gates, own, each.shape[1], quickest(below), quickest(above)))
        return cls(cells, counts, tuple(layers), quickest(uses[: len(cells)]), total, censor)

    @property
    def size(self) -> int:
        """The number of terms."""
        return int(self.cell_uses.shape[1])

    def up(self, chances: Floats) -> tuple[Floats, list[Floats]]:
        """From the cells' chances, each gate's log, and each term's part in its sum."""
        logs = np.empty((len(self.counts), chances.shape[1]))
        np.log(chances[2:], out=logs[2 : len(chances)])
        logs[IMPOSSIBLE], logs[CERTAIN] = NEVER, 0
        parts = []
        for layer in self.layers:
            terms = (layer.factors @ logs[: layer.gates.start]).reshape(
                layer.width, -1, logs.shape[1]
            )
            peak = terms.max(axis=0)
            terms -= peak
            np.exp(terms, out=terms)
            total = terms.sum(axis=0)
            terms /= total
            np.add(np.log(total, out=total), peak, out=logs[layer.gates])
            parts.append(terms)
        return logs, parts

    def down(
        self,
        parts: Sequence[Floats],
        split: Split,
        *,
        chains: int,
        more: tuple[int, Floats | float] | None = None,
    ) -> Floats:
        """[cell, chain]: how many cases each cell has. `more` is a gate and further cases of it."""
        flow = np.empty((self.size, chains))

        def arriving(gates: slice, uses: Matrix) -> Floats:
            counts: Floats = uses @ flow[self.size - uses.shape[1] :]
            counts += self.counts[gates, None]
            if more and gates.start <= more[0] < gates.stop:
                counts[more[0] - gates.start] += more[1]
            return counts

        for layer, part in zip(reversed(self.layers), reversed(parts), strict=True):
            flow[layer.terms] = split(arriving(layer.gates, layer.uses), part).reshape(-1, chains)
        return arriving(slice(0, len(self.cells)), self.cell_uses)

    def complete(self, chances: Floats, rng: np.random.Generator) -> Floats:
        """[cell, chain]: the counts, once missing values and censored cases have been drawn."""
        logs, parts = self.up(chances)
        censored = None
        if self.censor:
            enters = np.exp(logs[self.censor[0]]).clip(self.total * 1e-15, 1)
            censored = self.censor[1], rng.negative_binomial(self.total, enters).astype(float)
        split = partial(multinomial, rng=rng)
        return self.down(parts, split, chains=chances.shape[1], more=censored)


def multinomial(counts: Floats, chances: Floats, rng: np.random.Generator) -> Floats:
    """A `Split` at random."""
    if len(chances) == 1:
        return counts[None]
    if len(chances) > 2:
        drawn = rng.multinomial(counts.astype(np.int64), np.moveaxis(chances, 0, -1))
        return np.moveaxis(drawn, -1, 0).astype(float)
    # Most sums hold one case or none, for which a coin is thirty times quicker than a binomial.
    split = np.empty_like(chances)
    np.multiply(rng.random(counts.shape) < chances[0], counts, out=split[0])
    several = np.flatnonzero(counts > 1)
    trials = counts.ravel()[several].astype(np.int64)
    split[0].ravel()[several] = rng.binomial(trials, chances[0].ravel()[several])
    np.subtract(counts, split[0], out=split[1])
    return split
