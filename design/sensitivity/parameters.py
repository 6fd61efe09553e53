"""The numbers of a study that can be varied, and its tables at many settings of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Flags, Floats, Integers
from dsep.design.inference.draws import Draws, dirichlet
from dsep.design.inference.engine import Tables
from dsep.design.model.beliefs.listed import Listed
from dsep.design.model.beliefs.selectors import matching, read_selector
from dsep.design.model.beliefs.types import distinct_rows
from dsep.design.model.causal import CausalModel
from dsep.design.model.nodes import Node
from dsep.design.value.case import Case, ImpossibleEvidence
from dsep.design.value.inquiry import Inquiry
from dsep.errors import DsepError, LimitError, look_up


@dataclass(frozen=True, eq=False)
class Parameters:
    """Some numbers of one `owner`, and their values as `stated`.

    A *part* is one number that is free of the others; or else it is a set of types that none of
    the `names` tells apart, and the parts add up to 1. A *setting* gives each part a value.
    `members` is [name, part], and the rows of `held` are the groups that keep their `held_shares`.
    """

    owner: str
    names: tuple[str, ...]
    stated: Floats
    members: Flags
    held: Flags | None = None
    held_shares: Floats | None = None
    as_draws: Callable[[Floats], Floats] | None = None
    """From [setting, part] to the owner's entry in a `Draws`. Without it, the study is restated."""


def parameters(
    study: Inquiry, wanted: Mapping[str, Sequence[str]]
) -> tuple[Inquiry, list[Parameters]]:
    """The numbers that each owner has under these names, and the study to vary them in."""
    if study.draws is not None:
        raise DsepError(
            "The shares of this study were learned from data, so they cannot be set by hand. "
            "Use the study as it was before fitting."
        )
    found = []
    for name, names in wanted.items():
        node = study.model.node(name)
        if node.beliefs.adjustable:
            found.append(_chances(node, tuple(names)))
        else:
            study, shares = _shares(study, node, tuple(names))
            found.append(shares)
    return study, found


def tabulate(
    study: Inquiry,
    varied: Sequence[Parameters],
    settings: Sequence[Floats],
    clues: Sequence[str] = (),
) -> Iterator[tuple[Integers, Case, Tables]]:
    """Take each of `varied` through its `settings`, all in step: some points, and their tables.

    Points that make no model, or rule the evidence out, may be passed over, unless all do.
    """
    pairs = list(zip(varied, settings, strict=True))
    restated = [(one, each @ one.members.T) for one, each in pairs if one.as_draws is None]
    drawn = {one.owner: (one.as_draws, each) for one, each in pairs if one.as_draws}
    _, which = distinct_rows(
        np.column_stack([np.zeros(len(settings[0])), *(v for _, v in restated)])
    )
    step = max(1, BATCH_CELLS // (1 + sum(fill(each[:1]).size for fill, each in drawn.values())))
    is_possible = False
    for points in np.split(which.argsort(), np.bincount(which).cumsum()[:-1]):
        try:
            edited = study
            for one, values in restated:
                # A share of 0 would remove types that a `when` names.
                numbers = dict(
                    zip(one.names, values[points[0]].clip(1e-100, 1).tolist(), strict=True)
                )
                edited = edited.replace(model=edited.model.with_shares(one.owner, numbers))
        except DsepError as error:
            impossible = error
            continue
        case = edited.case()
        for some in np.split(points, range(step, len(points), step)):
            shares = {name: fill(each[some]) for name, (fill, each) in drawn.items()}
            batch = replace(case, draws=Draws(case.model, len(some), shares))
            try:
                yield some, batch, batch.tabulate(clues)
                is_possible = True
            except ImpossibleEvidence as error:
                impossible = error
    if not is_possible:
        raise impossible


def _chances(node: Node, names: tuple[str, ...]) -> Parameters:
    """Strengths, or the rows of a table of chances."""
    now = [look_up(name, f"a chance of {node.name}", node.beliefs.adjustable) for name in names]
    members, as_draws = np.eye(len(names), dtype=bool), partial(node.beliefs.adjusted, names)
    return Parameters(node.name, names, np.array(now), members, as_draws=as_draws)


def _shares(study: Inquiry, node: Node, names: tuple[str, ...]) -> tuple[Inquiry, Parameters]:
    """Shares of types. Any stated for them is forgotten, which brings back types it removed."""
    name, signature, stated = node.name, node.signature, node.spec.shares or {}
    model = study.model
    if stated:
        types = _plain(model, name, shares=None).types
        varied = {matching(text, signature, types).tobytes() for text in names}
        kept = {
            t: s for t, s in stated.items() if matching(t, signature, types).tobytes() not in varied
        }
        stated, model = kept, model.with_node(name, shares=kept or None)
    before, beliefs, prior = (
        _plain(study.model, name),
        _plain(model, name),
        dirichlet(model.nodes, name),
    )
    if prior is None:
        raise LimitError(
            f"{name}, with the nodes that it is confounded with, has too many types for a share "
            "to be varied. Restrict them with signs or keep."
        )
    held = {text: share for text, share in stated.items() if share}
    groups = np.array([matching(text, signature, beliefs.types) for text in (*names, *held)])
    parts, part_of = distinct_rows(groups.T)
    within = beliefs.shares / np.bincount(part_of, beliefs.shares)[part_of]

    def as_draws(settings: Floats) -> Floats:
        rows = np.expand_dims(settings[:, part_of] * within, tuple(range(1, prior.ndim)))
        return np.broadcast_to(rows, (len(rows), *prior.shape))

    now = [before.shares @ read_selector(text, signature).matches(before.types) for text in names]
    members, fixed = np.split(parts.T, [len(names)])
    # A `when` rescales the shares in its own way, which only the model knows.
    fill = None if node.spec.when else as_draws
    found = Parameters(name, names, np.array(now), members, fixed, np.array([*held.values()]), fill)
    return study if model is study.model else study.replace(model=model), found


def _plain(model: CausalModel, name: str, **keys: None) -> Listed:
    """A node's listed types and their shares, before any `when`."""
    node = model.nodes[name]
    if keys or node.spec.when:
        node = model.with_node(name, when=None, **keys).nodes[name]
    if not node.beliefs.types:
        raise LimitError(
            f"{name} has too many types for a share to be varied. Restrict them with signs "
            "or keep, or give it strengths, which can be varied."
        )
    return node.listed()
