"""The model that is left when one assumption is given up."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.fitting.fit import Fit, refit
from dsep.design.inference.draws import Draws, dirichlet
from dsep.design.limits import MAX_ADDED_SHARES
from dsep.design.model.causal import CausalModel
from dsep.design.sensitivity.assumptions import Assumption
from dsep.errors import DsepError, LimitError
from dsep.progress import Progress

SIGNS = {"?": "unsigned", "+": "positive", "-": "negative"}

TIED = 0.5
"""The share of cases in which an added confound ties two nodes' types."""

REFIT_ESS = 250
"""The fewest effective draws of a relaxed model: enough to compare it, if not to report it."""


THINNEST = 0.25
"""Sharing a weight out among more Dirichlets stops at this much a type: less is slow to sample."""


@dataclass(frozen=True, eq=False)
class Variant:
    """One way of giving an assumption up, where no data say how. `draws` is a single draw."""

    how: str
    model: CausalModel
    draws: Draws | None = None


def relaxed(model: CausalModel, assumption: Assumption, *, sign: str = "?") -> CausalModel:
    """`model` without one assumption, to be fitted. `sign` is that of an added arrow.

    Each node keeps its prior weight. Otherwise new types would bring more, and a fit would show
    the heavier prior instead of the assumption.

    >>> relaxed(CausalModel("X -> Y; C"), Assumption("arrow", "Y", "C")).nodes["Y"].prior_weight
    4.0
    """
    looser = _without(model, assumption, sign)
    for name in (assumption.node, assumption.subject) if assumption.kind == "confound" else ():
        if (coupling := model.nodes[name].beliefs.open_coupling) in ("monotone", "independent"):
            looser = looser.with_node(name, coupling=coupling)  # a fit needs it stated
    for name, node in looser.nodes.items():
        if not node.beliefs.types or dirichlet(model.nodes, name) is None:
            continue
        old = model.nodes[name].prior_weight
        shared = old * _mixed(model, name) / _mixed(looser, name)
        weight = max(shared, min(old, THINNEST * len(node.beliefs.types)))
        if not math.isclose(weight, node.prior_weight):
            table = node.spec.alpha if isinstance(node.spec.alpha, Mapping) else None
            looser = looser.with_node(name, alpha=table, prior_weight=weight)
    return looser


def refitted(
    fits: Mapping[str, Fit],
    chosen: Sequence[Assumption],
    rng: np.random.Generator,
    progress: Progress,
) -> Iterator[tuple[Assumption, Fit | str]]:
    """The fit of a theory without each assumption, or the reason why there is none."""
    for done, each in enumerate(chosen):
        progress(done, len(chosen))
        earlier = fits[each.theory or next(iter(fits))]
        try:
            looser = relaxed(earlier.model, each)
            if (added := _share_count(looser) - _share_count(earlier.model)) > MAX_ADDED_SHARES:
                raise LimitError(f"It would add {added:,} shares, so is fitted only as a rival.")
            yield each, refit(earlier, looser, seed=rng, ess=REFIT_ESS)
        except DsepError as error:
            yield each, reason(error)


def reason(error: DsepError) -> str:
    """Why a relaxation was not tried. The rest of a message is a cure for the user's own model."""
    return str(error).split("\n")[0].split(". ")[0].rstrip(".") + "."


def _share_count(model: CausalModel) -> int:
    priors = (dirichlet(model.nodes, name) for name in model.nodes)
    return sum(prior.size for prior in priors if prior is not None)


def _mixed(model: CausalModel, name: str) -> float:
    """About how many of a node's Dirichlets lie behind any one case, and so add their weights.

    It has one for each type of the earlier nodes, and a node's value narrows its type down.
    """
    earlier = (model.nodes[other] for other in model.nodes[name].earlier)
    return math.prod(
        max(len(node.beliefs.types) / node.variable.size, 1)
        for node in earlier
        if node.beliefs.types
    )


def _without(model: CausalModel, assumption: Assumption, sign: str = "?") -> CausalModel:
    """The bare edit, whatever it does to the weights.

    An added confound only frees the types to depend on each other: it takes data, or `variants`,
    to make them do so.
    """
    name, subject = assumption.node, assumption.subject
    if assumption.kind == "confound":
        return model.replace(graph=assumption.added_to(model.graph))
    if assumption.kind != "arrow":
        return model.with_node(name, **assumption.keys)
    node = model.nodes[name]
    whens = (when for other in model.nodes.values() for when in other.spec.when)
    if node.spec.when or any(name in when.types for when in whens):
        raise LimitError(f"A when names the types of {name}, which a new parent would change.")
    keys = node.spec.stated() | node.with_parent(model.variables[subject], sign)
    nodes = {**model.spec.nodes, name: {key: to for key, to in keys.items() if to is not None}}
    return model.replace(graph=assumption.added_to(model.graph), nodes=nodes)


def variants(model: CausalModel, assumption: Assumption) -> Iterator[Variant]:
    """The ways that are tried without data: each sign of an arrow, and each way of tying types."""
    if assumption.kind == "arrow":
        for sign in model.nodes[assumption.node].beliefs.new_signs:
            yield Variant(SIGNS[sign], _without(model, assumption, sign))
    elif assumption.kind == "confound":
        looser = _without(model, assumption)
        first, second = assumption.subject, assumption.node
        if first not in looser.nodes[second].earlier:
            first, second = second, first
        for how in ("aligned", "opposed"):
            shares = _tied(looser, first, second, is_opposed=how == "opposed")
            yield Variant(how, looser, Draws(looser, 1, {second: shares[None]}))
    else:
        yield Variant("", _without(model, assumption))


def _tied(model: CausalModel, first: str, second: str, *, is_opposed: bool) -> Floats:
    """Shares of `second` whose high types go with the high types of `first`, or with its low ones.

    A type is as high as its mean response. In `TIED` of the cases, one rank from 0 to 1 picks both
    heights; this leaves each node's own shares as they were.
    """
    own, other = model.nodes[second], model.nodes[first]
    prior, source = dirichlet(model.nodes, second), dirichlet(model.nodes, first)
    if prior is None or source is None or not (own.beliefs.types and other.beliefs.types):
        raise LimitError(f"The types of {first} and {second} are not listed, or too many to tie.")
    shares = prior / prior.sum(axis=-1, keepdims=True)
    axis = own.earlier.index(first)
    heights = other.beliefs.types.responses.sum(axis=1, dtype=int) * (-1 if is_opposed else 1)
    low, high = _ranks(_marginal(model, first), heights)
    shape = [-1 if each == axis else 1 for each in range(shares.ndim)]
    low, high = low.reshape(shape), high.reshape(shape)
    own_low, own_high = _ranks(shares, own.beliefs.types.responses.sum(axis=1, dtype=int))
    overlap = (np.minimum(high, own_high) - np.maximum(low, own_low)).clip(0)
    widths = (high - low) * (own_high - own_low)
    lift = np.divide(overlap, widths, out=np.ones_like(overlap), where=widths > 0)
    tied: Floats = shares * (1 - TIED + TIED * lift)
    return tied


def _marginal(model: CausalModel, name: str) -> Floats:
    """A node's shares, averaged over the types of the earlier nodes that they depend on."""
    beliefs = model.nodes[name].listed()
    of_classes = [
        np.bincount(of_type, _marginal(model, other)) for other, of_type in beliefs.classes.items()
    ]
    weights = np.asarray(math.prod(np.ix_(*of_classes)), dtype=float)
    return np.tensordot(weights, beliefs.shares, weights.ndim)


def _ranks(shares: Floats, heights: np.ndarray) -> tuple[Floats, Floats]:
    """For each type, the total share of lower types, and that of types no higher than it."""
    levels, level_of = np.unique(heights, return_inverse=True)
    totals = shares @ np.eye(len(levels))[level_of]
    high = totals.cumsum(axis=-1)
    return (high - totals)[..., level_of], high[..., level_of]
