"""Shares known only to lie within `ranges`: the values to use where none are stated."""

from collections.abc import Mapping

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.model.beliefs.selectors import matching, read_selector
from dsep.design.model.beliefs.spec import Stated
from dsep.design.model.beliefs.types import Types, distinct_rows
from dsep.errors import at

RANGE_SLACK = 1e-6
"""How far a share may miss its range."""

LEAST_SHARE = 1e-12
"""A range rules no type out, so that bounds can still give it a share."""


def within_ranges(stated: Stated, types: Types, alpha: Floats) -> Floats:
    """`alpha`, with each range's share at its middle, or as near to that as the others allow.

    What `shares` or a table of `alpha` state stays, and so does the total weight.
    """
    spec, signature = stated.spec, stated.signature
    ranges = spec.ranges or {}
    held = [*(spec.shares or ()), *(spec.alpha if isinstance(spec.alpha, Mapping) else ())]
    with at(f"{stated.place}.ranges"):
        groups = [matching(text, signature, types) for text in ranges]
    groups += [read_selector(text, signature).matches(types) for text in held]
    # A part is a set of types that no selector tells apart, and so keep their proportions.
    members, part_of = distinct_rows(np.column_stack([*groups, np.ones(len(types), bool)]))
    start = np.bincount(part_of, alpha) / alpha.sum()
    rows = members.T.astype(float)
    ranged, fixed = rows[: len(ranges)], _independent(rows[len(ranges) :])
    is_free = [len(_independent(np.vstack([fixed, row]))) > len(fixed) for row in ranged]
    if not any(is_free):
        return alpha
    ends = np.sort(np.array(list(ranges.values()), dtype=float)[is_free])
    totals = _at_middles(start, ranged[is_free], ends, fixed)
    if totals is None:
        totals = _near_middles(start, ranged[is_free], ends, fixed)
    return np.asarray(alpha * (np.maximum(totals, LEAST_SHARE) / start)[part_of])


def _independent(rows: Floats) -> Floats:
    """Those of `rows` that do not follow from earlier ones."""
    ranks = [np.linalg.matrix_rank(rows[: count + 1]) for count in range(len(rows))]
    return rows[np.diff(ranks, prepend=0) > 0]


def _at_middles(start: Floats, ranged: Floats, ends: Floats, fixed: Floats) -> Floats | None:
    """Iterative proportional fitting to the middles; None if they do not agree."""
    groups, totals = np.vstack([ranged, fixed]), start
    wanted = np.append(ends.mean(axis=1), fixed @ start)
    for _ in range(500):
        for group, share in zip(groups > 0, wanted, strict=True):
            inside, outside = np.maximum([totals[group].sum(), totals[~group].sum()], 1e-300)
            totals = np.where(group, totals / inside * share, totals / outside * (1 - share))
        if np.abs(groups @ totals - wanted).max() < 1e-14:
            return totals
    return None


def _near_middles(start: Floats, ranged: Floats, ends: Floats, fixed: Floats) -> Floats:
    """Least squares from the middles, in which each range gives way in proportion to its width.

    The unknowns are the parts' totals, then a point within each range. Each demand weighs far
    more than the next, so ranges that cannot all hold are missed by as little as may be.
    """
    from scipy.optimize import lsq_linear

    totals, points = np.split(np.eye(len(start) + len(ends)), [len(start)])
    firmness = np.maximum(np.ptp(ends, axis=1), RANGE_SLACK) ** -0.5
    demands = [
        (1e7 * fixed @ totals, 1e7 * fixed @ start),
        (1e5 * (ranged @ totals - points), np.zeros(len(ends))),
        (firmness[:, None] * points, firmness * ends.mean(axis=1)),
        (1e-4 * totals, 1e-4 * start),
    ]
    rows, wanted = map(np.concatenate, zip(*demands, strict=True))
    low = np.append(np.zeros(len(start)), ends[:, 0])
    high = np.append(np.ones(len(start)), ends[:, 1] + LEAST_SHARE)
    return np.asarray(totals @ lsq_linear(rows, wanted, (low, high), method="bvls").x)
