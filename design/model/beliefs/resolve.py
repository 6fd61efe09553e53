"""From what a user states about a node to beliefs, in order: restrictions, alpha, shares, when."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from dsep.design.arrays import Flags
from dsep.design.model.beliefs.base import MAX_DRAWN, Beliefs
from dsep.design.model.beliefs.chances import Chances
from dsep.design.model.beliefs.confounding import Earlier, conditioned
from dsep.design.model.beliefs.listed import Listed
from dsep.design.model.beliefs.ranges import within_ranges
from dsep.design.model.beliefs.restrictions import listed, restrict
from dsep.design.model.beliefs.selectors import Pattern, matches_nothing, read_selector
from dsep.design.model.beliefs.signs import Allowed
from dsep.design.model.beliefs.spec import NodeSpec, Stated
from dsep.design.model.beliefs.strengths import Strengths
from dsep.design.model.beliefs.typed_chances import TypedChances
from dsep.design.model.beliefs.types import Types
from dsep.design.model.beliefs.unlisted import Unlisted
from dsep.design.model.beliefs.weights import (
    DEFAULT_WEIGHT,
    default_weight,
    disjoint_groups,
    remainder,
    reweighted,
)
from dsep.design.model.spec import ModelSpec
from dsep.errors import DsepError, at

COUNTLESS = 1e18
"""Among more types than this, an equal share is below rounding error, and may as well be 0."""


def resolve(stated: Stated, defaults: ModelSpec, earlier: Earlier, *, is_tied: bool) -> Beliefs:
    """The beliefs about one node, of the kind that its keys call for. `is_tied` by a confound."""
    spec = stated.spec
    if spec.chances is None and spec.coupling is not None:
        with at(f"{stated.place}.coupling"):
            raise DsepError("A coupling goes with chances. Add those, or remove it.")
    if spec.chances is None and (spec.strengths is not None or spec.leak is not None):
        return Strengths.declared(stated, spec.prior_weight or defaults.prior_weight)
    each, total = _weights(spec, defaults, stated.place)
    if spec.chances is None:
        beliefs = _of_types(stated, each, total)
    else:
        beliefs = _of_chances(Chances.declared(stated, defaults, each, total), each, is_tied)
    if not isinstance(beliefs, Listed):
        return beliefs
    if spec.ranges:
        with at(f"{stated.place}.ranges"):
            beliefs = replace(beliefs, ranged=beliefs.shares_of(spec.ranges))
    is_weighed = total or each or spec.alpha
    if spec.when:
        beliefs, weighed = conditioned(beliefs, earlier)
        beliefs = beliefs if is_weighed else _lightened(beliefs, weighed)
    if stated.doubts:
        with at("maybe"):
            beliefs.check_doubts()
            if spec.chances is not None:
                beliefs.check_other_arrows()
    return replace(beliefs, alpha=total * beliefs.shares) if total else beliefs


def _of_types(stated: Stated, each: float | None, total: float | None) -> Beliefs:
    signature, spec, place = stated.signature, stated.spec, stated.place
    types, uniform = restrict(signature, stated.signs, spec), None
    if isinstance(types, Allowed):
        needs_list = spec.when or spec.ranges or isinstance(spec.alpha, Mapping)
        if types.count > MAX_DRAWN and not needs_list:
            with at(f"{place}.shares"):
                wide = _unlisted(stated, types, total or (each and each * types.count))
            if wide is not None:
                return wide
        uniform = None if needs_list or spec.shares else types
        with at(place):
            types = listed(signature, types)
    alpha = reweighted(np.full(len(types), each or 1.0), spec, signature, types, place)
    if spec.shares and np.count_nonzero(alpha) < len(alpha):
        types, alpha = types.where(alpha > 0), alpha[alpha > 0]
    if spec.ranges:
        alpha = within_ranges(stated, types, alpha)
    if not (total or each or spec.alpha or spec.when):
        alpha *= default_weight(len(alpha)) / alpha.sum()
    return Listed(stated, types, alpha, uniform=uniform)


def _of_chances(chances: Chances, each: float | None, is_tied: bool) -> Beliefs:
    """The table as it is, unless its types must be told apart."""
    stated = chances.stated
    if stated.parents and not (is_tied or stated.spec.when or stated.doubts):
        return chances
    with at(f"{stated.place}.chances"):
        typed = TypedChances.of_table(chances, each or 1.0)
    return typed if each or stated.spec.when else _lightened(typed, np.array(False))


def _lightened(beliefs: Listed, weighed: Flags) -> Listed:
    """Give the default weight to each Dirichlet that no `when` has `weighed`."""
    weights = default_weight(np.count_nonzero(beliefs.alpha, axis=-1, keepdims=True))
    alpha = np.where(weighed[..., None], beliefs.alpha, weights * beliefs.shares)
    return replace(beliefs, alpha=alpha)


def _weights(spec: NodeSpec, defaults: ModelSpec, place: str) -> tuple[float | None, float | None]:
    """The weight of each type, and the total to scale to, where they are stated."""
    if not isinstance(spec.alpha, float):
        return defaults.alpha, spec.prior_weight or defaults.prior_weight
    if spec.prior_weight:
        with at(place):
            raise DsepError("alpha and prior_weight both set the weight. Keep one.")
    return spec.alpha, None


def _unlisted(stated: Stated, space: Allowed, weight: float | None) -> Beliefs | None:
    """Beliefs that need no list of `space`, if each share names one type and raises it."""
    signature, shares = stated.signature, stated.spec.shares
    if not shares:
        return Unlisted(stated, space, weight or DEFAULT_WEIGHT)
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
        total = min(weight or default_weight(np.count_nonzero(values)), 1e300)
        return Listed(stated, named.where(values > 0), total * values[values > 0])
    lowers = (values * space.count < 1).any() if space.count < COUNTLESS else False
    return None if lowers else Unlisted(stated, space, weight or DEFAULT_WEIGHT, named, values)
