"""From what a user states about a node to beliefs, in order: restrictions, alpha, shares, when."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from dsep.design.model.beliefs.confounding import Earlier, conditioned
from dsep.design.model.beliefs.kinds import MAX_DRAWN, Beliefs, Listed, NoisyOr, Unlisted
from dsep.design.model.beliefs.restrictions import listed, restrict
from dsep.design.model.beliefs.selectors import (
    Pattern,
    matches_nothing,
    read_selector,
    their_parents,
)
from dsep.design.model.beliefs.signs import Allowed
from dsep.design.model.beliefs.spec import NodeSpec
from dsep.design.model.beliefs.types import Signature, Types
from dsep.design.model.beliefs.weights import disjoint_groups, remainder, reweighted
from dsep.design.model.spec import ModelSpec
from dsep.errors import DsepError, at

STRENGTH_WEIGHT = 10
COUNTLESS = 1e18
"""Among more types than this, an equal share is below rounding error, and may as well be 0."""

TYPE_KEYS = ("drop", "keep", "alpha", "shares", "ranges", "when")


def resolve(
    signature: Signature,
    signs: tuple[str, ...],
    spec: NodeSpec,
    defaults: ModelSpec,
    earlier: Earlier,
) -> Beliefs:
    """The beliefs about one node."""
    place = f"nodes.{signature.node.name}"
    if spec.strengths is not None or spec.leak is not None:
        with at(f"{place}.strengths"):
            return _noisy_or(signature, signs, spec, spec.prior_weight or defaults.prior_weight)
    each, total = _weights(spec, defaults, place)
    types, uniform = restrict(signature, signs, spec), None
    if isinstance(types, Allowed):
        needs_list = spec.when or spec.ranges or isinstance(spec.alpha, Mapping)
        if types.count > MAX_DRAWN and not needs_list:
            with at(f"{place}.shares"):
                wide = _unlisted(signature, types, spec.shares or {}, total or each * types.count)
            if wide is not None:
                return wide
        uniform = None if needs_list or spec.shares else types
        with at(place):
            types = listed(signature, types)
    alpha = reweighted(np.full(len(types), each), spec, signature, types, place)
    if spec.shares and np.count_nonzero(alpha) < len(alpha):
        types, alpha = types.where(alpha > 0), alpha[alpha > 0]
    beliefs = Listed(types, alpha, uniform=uniform)
    if spec.ranges:
        with at(f"{place}.ranges"):
            _check_ranges(spec.ranges, signature, types)
    if spec.when:
        beliefs = conditioned(beliefs, signature, spec.when, earlier)
    return replace(beliefs, alpha=total * beliefs.shares) if total else beliefs


def check_parents(names: Iterable[str], signature: Signature) -> None:
    """Refuse any of `names` that is not a parent."""
    parents = [parent.name for parent in signature.parents]
    for name in names:
        if name not in parents:
            raise DsepError(
                f'"{name}" is not a parent of {signature.node.name} ({their_parents(parents)}). '
                "Correct the name, or add the arrow to the graph."
            )


def _weights(spec: NodeSpec, defaults: ModelSpec, place: str) -> tuple[float, float | None]:
    """The weight of each type, and the total to scale to if one is stated."""
    if not isinstance(spec.alpha, float):
        return defaults.alpha or 1.0, spec.prior_weight or defaults.prior_weight
    if spec.prior_weight:
        with at(place):
            raise DsepError("alpha and prior_weight both set the weight. Keep one.")
    return spec.alpha, None


def _unlisted(
    signature: Signature, space: Allowed, shares: Mapping[str, float], weight: float
) -> Beliefs | None:
    """Beliefs that need no list of `space`, if each share names one type and raises it."""
    if not shares:
        return Unlisted(space, weight)
    selectors = [read_selector(text, signature) for text in shares]
    patterns = [one for one in selectors if isinstance(one, Pattern) and not one.free]
    if len(patterns) < len(selectors):
        return None
    rows = np.concatenate([pattern.completions(space.size) for pattern in patterns])
    named = Types(rows, space.shape, space.size)
    disjoint_groups(list(shares), signature, named)
    for text, admitted in zip(shares, space.admits(named), strict=True):
        if not admitted:
            raise matches_nothing(text, signature)
    values = np.array(list(shares.values()), dtype=float)
    if not remainder(list(shares.values())):
        # The named types take everything, and with it the weight of all the others.
        return Listed(named.where(values > 0), min(weight, 1e300) * values[values > 0])
    lowers = (values * space.count < 1).any() if space.count < COUNTLESS else False
    return None if lowers else Unlisted(space, weight, named, values)


def _noisy_or(
    signature: Signature, signs: tuple[str, ...], spec: NodeSpec, weight: float | None
) -> NoisyOr:
    strengths = spec.strengths or {}
    check_parents(strengths, signature)
    for key in TYPE_KEYS:
        if getattr(spec, key):
            raise DsepError(f"strengths and leak state all of a node's beliefs. Remove {key}.")
    for variable in (signature.node, *signature.parents):
        if variable.size != 2:
            raise DsepError(
                f"Strengths need nodes with two values, and {variable.name} has {variable.size}. "
                "Use signs or formulas here, or add a two-valued node for the cause."
            )
    for parent in signature.parents:
        if parent.name not in strengths:
            raise DsepError(f"{parent.name} has no strength. Give it one; 0 means no effect.")
    chances = [spec.leak or 0.0, *(strengths[parent.name] for parent in signature.parents)]
    present = tuple(int(sign != "-") for sign in signs)
    return NoisyOr(np.array(chances, dtype=float), present, weight or STRENGTH_WEIGHT)


def _check_ranges(
    ranges: Mapping[str, tuple[float, float]], signature: Signature, types: Types
) -> None:
    for text, (low, high) in ranges.items():
        disjoint_groups([text], signature, types)
        if low > high:
            raise DsepError(f'The range of "{text}" runs backwards. Write [{high:g}, {low:g}].')
