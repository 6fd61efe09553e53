"""The shares of all fitted nodes as flat arrays, and the linear maps from them to the cells.

Every array that belongs to a state has the chain as its last axis.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.fitting.blocks import Factoring
from dsep.design.fitting.circuit import multinomial
from dsep.design.fitting.dirichlets import Dirichlets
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
    """`weight` is [joint type]: the alpha of its last member's share."""

    def __init__(self, factoring: Factoring, cells: Integers) -> None:
        self.prior = Dirichlets(list(factoring.priors.values()))
        shares = len(self.prior.alpha)
        number = np.full(factoring.cell_count, -1)
        number[cells] = np.arange(len(cells))
        ends = np.cumsum([0, *(len(block.shares) for block in factoring.blocks)])
        self.spans = [
            Span(np.arange(*bounds), number[block.cells], block.shares)
            for bounds, block in zip(pairwise(ends), factoring.blocks, strict=True)
        ]
        self.weight = self.prior.alpha[np.concatenate([span.shares[:, -1] for span in self.spans])]
        self.in_cell = self._incidence([span.cells for span in self.spans], len(cells))
        self.in_share = self._incidence([span.shares for span in self.spans], shares)
        self.to_cells, self.to_shares = quickest(self.in_cell), quickest(self.in_share)
        self.from_cells = quickest(self.in_cell.T)
        self._members = self._member_shares()

    def joint(self, shares: Floats) -> Floats:
        """[joint type, chain]: the product of its members' shares."""
        chances = shares[self._members[0]]
        for tied, member in zip(self._members[1::2], self._members[2::2], strict=True):
            chances[tied] *= shares[member]
        return np.maximum(chances, TINY, out=chances)

    def _incidence(self, tables: list[Integers], count: int) -> Matrix:
        """[thing, joint type], from each block's [joint type, some things]."""
        things = np.concatenate([table[table >= 0] for table in tables])
        pairs = zip(self.spans, tables, strict=True)
        types = np.concatenate([span.types[np.nonzero(table >= 0)[0]] for span, table in pairs])
        return ones_at(things, types, (count, len(self.weight)))

    def _member_shares(self) -> list[Integers]:
        """Each joint type's first share; then, for each further member, types and their shares."""
        members = [np.concatenate([span.shares[:, 0] for span in self.spans])]
        for place in range(1, max(span.shares.shape[1] for span in self.spans)):
            tied = [span for span in self.spans if span.shares.shape[1] > place]
            members.append(np.concatenate([span.types for span in tied]))
            members.append(np.concatenate([span.shares[:, place] for span in tied]))
        return members


class Typing:
    """Draws a type for each case in the cells of some blocks."""

    def __init__(self, space: Space, spans: Sequence[Span]) -> None:
        self._shares = len(space.prior.alpha)
        in_cell = space.in_cell
        cells = np.unique(np.concatenate([span.cells.ravel() for span in spans]))
        cells = cells[cells >= 0]
        widths = np.diff(in_cell.indptr)[cells]
        scale = np.where(widths > 2, 2 + np.log2(widths) // 2, widths)
        self._groups = []  # cells with about as many types; [type, cell]; the map to the shares
        for group in (scale == each for each in np.unique(scale)):
            # Padding comes first, because a multinomial gives rounding errors to its last term.
            place = np.arange(-widths[group].max(), 0)[:, None] + widths[group]
            listed = in_cell.indices[in_cell.indptr[cells[group]] + place.clip(0)]
            types = np.where(place < 0, -1, listed)
            real = np.flatnonzero(types >= 0)
            gather = ones_at(types.ravel()[real], real, (len(space.weight), types.size))
            self._groups.append((cells[group], types, quickest(space.in_share @ gather)))

    def draw(self, counts: Floats, joint: Floats, rng: np.random.Generator) -> Floats:
        """[share, chain]: how many cases have each type, from how many each cell has."""
        padded = np.concatenate([joint, np.zeros_like(joint[:1])])
        found = np.zeros((self._shares, joint.shape[1]))
        for cells, types, gather in self._groups:
            chances = padded[types]
            chances /= chances.sum(axis=0)
            found += gather @ multinomial(counts[cells], chances, rng).reshape(types.size, -1)
        return found
