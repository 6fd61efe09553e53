"""Turning some of a node's shares up and down, many settings at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Flags, Floats
from dsep.design.inference.draws import Draws, dirichlet
from dsep.design.model.beliefs.kinds import Listed, NoisyOr
from dsep.design.model.beliefs.selectors import matching
from dsep.design.model.beliefs.weights import reweighted
from dsep.design.model.nodes import Node
from dsep.design.studies.model import Model
from dsep.design.studies.study import Study
from dsep.errors import DsepError, LimitError, unknown

BATCH_SHARES = 2**23
"""Settings are taken in batches of about this many shares."""

LEAK = "leak"


@dataclass(frozen=True, eq=False)
class Dials:
    """Some shares of one node, named by `selectors`, and what a setting of them implies.

    A *part* is a set of types that no selector tells apart, so its types keep their proportions;
    or else it is one strength. A setting gives each part a total. `members` is [selector, part],
    and the rows of `held` are the groups whose stated `held_shares` stay as they are.
    """

    node: Node
    selectors: tuple[str, ...]
    members: Flags
    held: Flags
    held_shares: Floats
    size: int
    """How many numbers the shares of one setting take."""
    shares: Callable[[Floats], Floats]
    """From [setting, part] to the node's entry in a `Draws`."""

    @property
    def are_strengths(self) -> bool:
        """Whether the parts are free of each other, with no total of 1 to keep."""
        return isinstance(self.node.beliefs, NoisyOr)


def with_dials(study: Study, wanted: Mapping[str, Sequence[str]]) -> tuple[Study, list[Dials]]:
    """The dials for each node's selectors, and the study to turn them in."""
    if study.draws is not None:
        raise DsepError(
            "The shares of this study were learned from data, so they cannot be set by hand. "
            "Use the study as it was before fitting."
        )
    model = study.model
    for name, selectors in wanted.items():
        model = _without_stated(model, name, selectors)
    dials = [_dials(model, name, tuple(selectors)) for name, selectors in wanted.items()]
    return study if model is study.model else study.replace(model=model), dials


def batches(model: Model, dials: Sequence[Dials], settings: Sequence[Floats]) -> Iterator[Draws]:
    """Draws in which each of `dials` goes through its own `settings`, all in step."""
    step = max(1, BATCH_SHARES // sum(each.size for each in dials))
    for start in range(0, len(settings[0]), step):
        parts = [each[start : start + step] for each in settings]
        shares = {one.node.name: one.shares(part) for one, part in zip(dials, parts, strict=True)}
        yield Draws(model, len(parts[0]), shares)


def stated_share(model: Model, name: str, selector: str) -> float:
    """Where a dial stands in `model`: a strength, or a share before any `when`."""
    node = model.nodes[name]
    if isinstance(node.beliefs, NoisyOr):
        return float(node.beliefs.chances[[LEAK, *node.parents].index(selector)])
    beliefs = _before_when(model, node)
    try:
        return float(beliefs.shares[matching(selector, node.signature, beliefs.types)].sum())
    except DsepError:  # a share of 0 removed its types
        return 0.0


def _before_when(model: Model, node: Node) -> Listed:
    name = node.name
    return _listed(model.with_node(name, when=None).nodes[name] if node.spec.when else node)


def _without_stated(model: Model, name: str, selectors: Sequence[str]) -> Model:
    """Forget any stated share that is about to be varied, which brings back a type it removed."""
    stated = model.node(name).spec.shares
    if not stated:
        return model
    bare = Model(model.graph, **{**dict(model.spec), "nodes": _unweighted(model, name)})
    node = bare.nodes[name]
    types = _listed(node).types
    varied = {matching(text, node.signature, types).tobytes() for text in selectors}
    kept = {
        text: share
        for text, share in stated.items()
        if matching(text, node.signature, types).tobytes() not in varied
    }
    if len(kept) == len(stated):
        return model
    return model.with_node(name, shares=kept or None)


def _unweighted(model: Model, name: str) -> dict[str, object]:
    specs = model.spec.nodes
    return {**specs, name: specs[name].model_copy(update={"shares": None})}


def _listed(node: Node) -> Listed:
    if not isinstance(node.beliefs, Listed):
        raise LimitError(
            f"{node.name} has too many types for a share to be varied. Restrict them with signs "
            "or keep, or give it strengths, which can be varied."
        )
    return node.beliefs


def _dials(model: Model, name: str, selectors: tuple[str, ...]) -> Dials:
    node = model.nodes[name]
    if isinstance(node.beliefs, NoisyOr):
        return _strengths(node, node.beliefs, selectors)
    types, prior = _listed(node).types, dirichlet(model.nodes, name)
    if prior is None:
        raise LimitError(
            f"{name}, with the nodes that it is confounded with, has too many types for a share "
            "to be varied. Restrict them with signs or keep."
        )
    stated = {text: share for text, share in (node.spec.shares or {}).items() if share}
    groups = np.array([matching(text, node.signature, types) for text in (*selectors, *stated)])
    kinds, part_of = np.unique(groups, axis=1, return_inverse=True)
    base = _before_when(model, node).shares
    within = base / np.bincount(part_of.ravel(), base)[part_of.ravel()]
    cells = [_cells(model, node, when.types) for when in node.spec.when]

    def shares(settings: Floats) -> Floats:
        rows = settings[:, part_of.ravel()] * within
        spread = np.expand_dims(rows, tuple(range(1, prior.ndim)))
        table = np.broadcast_to(spread, (len(rows), *prior.shape))
        if not cells:
            return table
        # A `when` rescales what is left of a share, so no type may vanish before then.
        table = np.maximum(table, 1e-200) * _weight(model, node)
        for cell, when in zip(cells, node.spec.when, strict=True):
            table[:, cell] = reweighted(table[:, cell], when, node.signature, types, name)
        scaled: Floats = table / table.sum(axis=-1, keepdims=True)
        return np.where(scaled < 1e-150, 0, scaled)

    count = len(selectors)
    held_shares = np.array(list(stated.values()), dtype=float)
    return Dials(node, selectors, kinds[:count], kinds[count:], held_shares, prior.size, shares)


def _weight(model: Model, node: Node) -> float:
    """The total weight against which the `alpha` of a `when` counts."""
    each = node.spec.alpha if isinstance(node.spec.alpha, float) else model.spec.alpha or 1.0
    types = _listed(node).types
    alpha = np.full(len(types), each)
    return float(reweighted(alpha, node.spec, node.signature, types, node.name).sum())


def _cells(model: Model, node: Node, types: Mapping[str, Sequence[str]]) -> Flags:
    """Where a `when` holds, as [type of each earlier node...]."""
    masks = []
    for other in map(model.nodes.__getitem__, node.earlier):
        listed = _listed(other).types
        found = [matching(text, other.signature, listed) for text in types.get(other.name, ())]
        masks.append(np.any(found, axis=0) if found else np.ones(len(listed), dtype=bool))
    return np.asarray(math.prod(np.ix_(*(mask.astype(int) for mask in masks))), dtype=bool)


def _strengths(node: Node, beliefs: NoisyOr, selectors: tuple[str, ...]) -> Dials:
    rows = {LEAK: 0} | {parent: place + 1 for place, parent in enumerate(node.parents)}
    for text in selectors:
        if text not in rows:
            raise unknown(text, f"a strength of {node.name}", rows)

    def shares(settings: Floats) -> Floats:
        chances = np.tile(beliefs.chances, (len(settings), 1))
        chances[:, [rows[text] for text in selectors]] = settings
        return np.stack([1 - chances, chances], axis=-1)

    members = np.eye(len(selectors), dtype=bool)
    return Dials(node, selectors, members, members[:0], np.zeros(0), 2 * len(rows), shares)
