"""How `alpha` and `shares` turn a list of types into a Dirichlet."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from dsep.design.arrays import Flags, Floats
from dsep.design.model.beliefs.selectors import matching
from dsep.design.model.beliefs.spec import NodeSpec, WhenSpec
from dsep.design.model.beliefs.types import Signature, Types
from dsep.design.model.keys import TOLERANCE
from dsep.errors import DsepError, at

DEFAULT_WEIGHT = 4
"""The most cases that a Dirichlet weighs as much as, unless a user says."""


def default_weight(types: Any) -> Any:
    """The weight of a Dirichlet over so many types: one case for each, up to `DEFAULT_WEIGHT`."""
    return np.minimum(types, float(DEFAULT_WEIGHT))


def reweighted(
    alpha: Floats, spec: NodeSpec | WhenSpec, signature: Signature, types: Types, place: str
) -> Floats:
    """`alpha`, as [..., type], after the `alpha` and then the `shares` of `spec`."""
    if isinstance(spec.alpha, Mapping):
        with at(f"{place}.alpha"):
            groups = disjoint_groups(list(spec.alpha), signature, types)
        for group, weight in zip(groups, spec.alpha.values(), strict=True):
            alpha = np.where(group, weight, alpha)
    elif spec.alpha is not None:
        alpha = np.full_like(alpha, spec.alpha)
    if spec.shares:
        with at(f"{place}.shares"):
            groups = disjoint_groups(list(spec.shares), signature, types)
            alpha = with_shares(alpha, groups, list(spec.shares.values()))
    return alpha


def disjoint_groups(selectors: Sequence[str], signature: Signature, types: Types) -> list[Flags]:
    """The types that each selector matches. No type may be matched twice."""
    groups = [matching(text, signature, types) for text in selectors]
    if len(groups) > 1 and (shared := np.sum(groups, axis=0) > 1).any():
        first = shared.argmax()
        a, b, *_ = (text for text, group in zip(selectors, groups, strict=True) if group[first])
        label = signature.label(types.responses[first])
        raise DsepError(f'"{a}" and "{b}" both match the type {label:.64}. Make them distinct.')
    return groups


def with_shares(alpha: Floats, groups: Sequence[Flags], shares: Sequence[float]) -> Floats:
    """Give each group its share of the total weight, and the other types the rest.

    Within each group, and among the others, types keep their proportions.

    >>> with_shares(np.ones(4), [np.array([False, False, True, False])], [0.4]).round(9).tolist()
    [0.8, 0.8, 1.6, 0.8]
    """
    members = np.array([*groups, ~reduce(np.logical_or, groups)], dtype=float)
    wanted = np.array([*shares, remainder(shares)])
    weights = alpha @ members.T  # [..., group]
    divisors = weights
    if np.count_nonzero(weights) < weights.size:
        if wanted[-1] and not weights[..., -1].all():
            raise DsepError(
                f"The shares add up to {sum(shares):g}, and no type is left to take the rest. "
                "Make them add up to 1."
            )
        if ((weights == 0) & (wanted > 0)).any():
            raise DsepError("A share goes to types that an earlier share of 0 removed. Change one.")
        divisors = np.where(weights, weights, 1)
    scale = wanted * weights.sum(axis=-1, keepdims=True) / divisors
    result: Floats = alpha * (scale @ members)
    return result


def remainder(shares: Sequence[float]) -> float:
    """What `shares` leave of 1."""
    rest = 1 - sum(shares)
    if rest < -TOLERANCE:
        raise DsepError(f"The shares add up to {1 - rest:.10g}, which is over 1. Lower them.")
    return rest if rest > TOLERANCE else 0
