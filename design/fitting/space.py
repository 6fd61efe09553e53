"""The shares of all fitted nodes as flat arrays, and the linear maps from them to the cells.

Every array that belongs to a state has the chain as its last axis.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.fitting.blocks import Factoring
from dsep.design.fitting.circuit import multinomial
from dsep.design.fitting.matrices import Matrix, ones_at, quickest

TINY = 1e-200
"""No joint type has a smaller chance, so that every log and ratio is finite."""


@dataclass(frozen=True, eq=False)
class Span:
    """One block: its joint `types`, and [joint type, setting] of cells, or -1 for an unused one."""

    types: Integers
    cells: Integers
    shares: Integers


class Space:
    """`alpha` is [share], in Dirichlets numbered by `row`. `weight` is [joint type]: its alpha."""

    def __init__(self, factoring: Factoring, cells: Integers) -> None:
        priors = list(factoring.priors.values())
        self.alpha = np.concatenate([alpha.ravel() for alpha in priors])
        widths = np.concatenate([np.full(a.size // a.shape[-1], a.shape[-1]) for a in priors])
        self.row = np.repeat(np.arange(len(widths)), widths)
        self.row_starts = widths.cumsum() - widths
        self.row_weight = np.bincount(self.row, self.alpha)
        shares = len(self.alpha)
        self.row_sums = quickest(ones_at(self.row, np.arange(shares), (len(widths), shares)))

        number = np.full(factoring.cell_count, -1)
        number[cells] = np.arange(len(cells))
        ends = np.cumsum([0, *(len(block.shares) for block in factoring.blocks)])
        self.spans = [
            Span(np.arange(*bounds), number[block.cells], block.shares)
            for bounds, block in zip(pairwise(ends), factoring.blocks, strict=True)
        ]
        self.weight = self.alpha[np.concatenate([span.shares[:, -1] for span in self.spans])]
        self.in_cell = self._incidence([span.cells for span in self.spans], len(cells))
        self.in_share = self._incidence([span.shares for span in self.spans], shares)
        self.to_cells, self.to_shares = quickest(self.in_cell), quickest(self.in_share)
        self.from_cells = quickest(self.in_cell.T)
        self._members = self._padded_members()
        self._groups = self._groups_by_width()

    def joint(self, shares: Floats) -> Floats:
        """[joint type, chain]: the product of its members' shares."""
        chances = shares[self._members[0]]
        for tied, member in zip(self._members[1::2], self._members[2::2], strict=True):
            chances[tied] *= shares[member]
        return np.maximum(chances, TINY, out=chances)

    def dirichlet(self, alpha: Floats, rng: np.random.Generator) -> Floats:
        """[share, chain]: a draw from each Dirichlet."""
        if self.row_weight.min() >= 1:
            gammas = rng.standard_gamma(alpha)
        else:  # A whole row might underflow. Gamma(a) is Gamma(a + 1) times U^(1/a).
            logs = np.log(rng.standard_gamma(alpha + 1))
            logs -= rng.standard_exponential(alpha.shape) / np.maximum(alpha, TINY)
            gammas = np.exp(logs - np.maximum.reduceat(logs, self.row_starts)[self.row])
        gammas /= (self.row_sums @ gammas)[self.row]
        return gammas

    def typed(self, counts: Floats, joint: Floats, rng: np.random.Generator) -> Floats:
        """[share, chain]: how many cases have each type, once every cell's are drawn a type."""
        padded = np.concatenate([joint, np.zeros_like(joint[:1])])
        found = np.zeros((len(self.alpha), joint.shape[1]))
        for cells, types, gather in self._groups:
            chances = padded[types]
            chances /= chances.sum(axis=0)
            found += gather @ multinomial(counts[cells], chances, rng).reshape(types.size, -1)
        return found

    def _incidence(self, tables: list[Integers], count: int) -> Matrix:
        """[thing, joint type], from each block's [joint type, some things]."""
        things = np.concatenate([table[table >= 0] for table in tables])
        pairs = zip(self.spans, tables, strict=True)
        types = np.concatenate([span.types[np.nonzero(table >= 0)[0]] for span, table in pairs])
        return ones_at(things, types, (count, len(self.weight)))

    def _padded_members(self) -> list[Integers]:
        """Each joint type's first share; then, for each further member, types and their shares."""
        members = [np.concatenate([span.shares[:, 0] for span in self.spans])]
        for place in range(1, max(span.shares.shape[1] for span in self.spans)):
            tied = [span for span in self.spans if span.shares.shape[1] > place]
            members.append(np.concatenate([span.types for span in tied]))
            members.append(np.concatenate([span.shares[:, place] for span in tied]))
        return members

    def _groups_by_width(self) -> list[tuple[Integers, Integers, Matrix]]:
        """Cells with about as many types; those types, [type, cell]; and their map to shares."""
        starts, widths = self.in_cell.indptr[:-1], np.diff(self.in_cell.indptr)
        scale = np.where(widths > 2, 2 + np.log2(np.maximum(widths, 1)) // 2, widths)
        groups = []
        for each in np.unique(scale[widths > 0]):
            cells = np.flatnonzero(scale == each)
            # Padding comes first, because a multinomial gives rounding errors to its last term.
            place = np.arange(-widths[cells].max(), 0)[:, None] + widths[cells]
            types = np.where(place < 0, -1, self.in_cell.indices[starts[cells] + place.clip(0)])
            real = np.flatnonzero(types >= 0)
            gather = ones_at(types.ravel()[real], real, (len(self.weight), types.size))
            groups.append((cells, types, quickest(self.in_share @ gather)))
        return groups
