"""What a table of chances leaves open: how a node's responses at different settings go together.

Under the `monotone` coupling its type is one uniform number, and it is that quantile of each row.
Under `independent`, each setting is drawn apart. See docs/methods.md.

Every `table` here is [draw, setting, level].
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.limits import MAX_LISTED_DIGITS, MAX_LISTED_TYPES
from dsep.design.model.beliefs.types import distinct_rows

COUPLINGS = {
    "monotone": "no effect runs against the table",
    "independent": "what happens at one setting of the causes says nothing of another",
}
"""What each means, in words."""


def joint(table: Floats, settings: Sequence[Integers], *, is_monotone: bool) -> Floats:
    """[draw, *grid, level of each copy...], where each copy's `settings` broadcast to the grid."""
    copies, size = len(settings), table.shape[-1]
    axes = max(each.ndim for each in settings)
    settings = [each.reshape((1,) * (axes - each.ndim) + each.shape) for each in settings]
    levels: Sequence[Integers] = np.indices((size,) * copies, sparse=True)
    at = [each.reshape(*each.shape, *(1,) * copies) for each in settings]
    if is_monotone:  # the overlap of the copies' intervals
        ends = quantile_ends(table)
        low = reduce(np.maximum, (ends[:, s, level] for s, level in zip(at, levels, strict=True)))
        high = reduce(np.minimum, (ends[:, s, v + 1] for s, v in zip(at, levels, strict=True)))
        return np.asarray(np.maximum(high - low, 0))
    chances = np.ones(())
    for copy, (setting, level) in enumerate(zip(at, levels, strict=True)):
        own = table[:, setting, level]
        for other in range(copy):  # a copy at the setting of another does as that does
            own = np.where(at[other] == setting, levels[other] == level, own)
        chances = chances * own
    return chances


def quantile_ends(table: Floats) -> Floats:
    """[draw, setting, level + 1]: where each level's part of the numbers from 0 to 1 starts.

    Ends that differ by rounding alone are made equal, or they would allow an effect that is
    impossible. Chances too small for that keep their own part.
    """
    ends = np.zeros((*table.shape[:-1], table.shape[-1] + 1))
    np.cumsum(table, axis=-1, out=ends[..., 1:])
    ends /= ends[..., -1:]
    return np.where(ends > 1e-6, ends.round(14), ends)


def spelled_out(table: Floats, *, is_monotone: bool) -> tuple[Integers, Floats] | None:
    """Types as [row, setting], perhaps repeated, and shares as [draw, row]; None if too many."""
    draws, settings, size = table.shape
    if not is_monotone:
        possible = [np.flatnonzero(each) for each in table.sum(axis=0)]
        count = np.prod([len(each) for each in possible], dtype=float) if settings < 1000 else 1e99
        if count > MAX_LISTED_TYPES or count * max(settings, draws) > MAX_LISTED_DIGITS:
            return None
        responses, shares = np.zeros((1, 0), dtype=np.uint8), np.ones((draws, 1))
        for setting, levels in enumerate(possible):
            added = levels.repeat(len(responses)).astype(np.uint8)
            responses = np.column_stack([np.tile(responses, (len(levels), 1)), added])
            shares = (table[:, setting, levels, None] * shares[:, None]).reshape(draws, -1)
        return responses, shares
    ends = quantile_ends(table)
    cuts = np.sort(ends.reshape(draws, -1), axis=1)
    which, piece = np.nonzero(np.diff(cuts, axis=1))  # each piece between two cuts is a type
    if len(piece) * settings * size > MAX_LISTED_DIGITS:
        return None
    start = cuts[which, piece]
    levels = (ends[which, :, 1:-1] <= start[:, None, None]).sum(axis=-1, dtype=np.uint8)
    distinct, row = distinct_rows(levels)
    shares = np.zeros((draws, len(distinct)))
    shares[which, row] = cuts[which, piece + 1] - start
    return distinct, shares
