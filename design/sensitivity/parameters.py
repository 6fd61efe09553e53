"""The numbers of a study that can be varied, and its tables at many settings of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Flags, Floats, Integers
from dsep.design.inference.draws import Draws, dirichlet
from dsep.design.inference.engine import Tables
from dsep.design.model.beliefs.listed import Listed
from dsep.design.model.beliefs.selectors import matching
from dsep.design.model.beliefs.types import distinct_rows
from dsep.design.model.causal import CausalModel
from dsep.design.model.nodes import Node
from dsep.design.query.variables import spelled
from dsep.design.sensitivity.numbers import (
    PERFECT,
    Number,
    numbers,
    restated,
    share_now,
    type_share,
)
from dsep.design.sensitivity.rivals import theories_of
from dsep.design.value.case import Case
from dsep.design.value.inquiry import Inquiry
from dsep.design.value.losses import Scale
from dsep.errors import DsepError, LimitError, look_up
from dsep.wording import listing


@dataclass(frozen=True, eq=False)
class Parameters:
    """Some `numbers` of one owner, which are varied together.

    A *part* is one number that is free of the others; or else it is a set of types that none of
    the numbers tells apart, and the parts add up to 1. A *setting* gives each part a value.
    `members` is [number, part], and the rows of `held` are groups that keep their `held_shares`.
    """

    numbers: tuple[Number, ...]
    members: Flags
    held: Flags | None = None
    held_shares: Floats = field(default_factory=lambda: np.zeros(0))
    as_draws: Callable[[Floats], Floats] | None = None
    """From [setting, part] to the owner's entry in a `Draws`: the quick way to many settings."""

    @property
    def owner(self) -> str:
        """The node, item, informant, theory or arrow."""
        return self.numbers[0].owner


@dataclass(frozen=True)
class Followed:
    """The answer or, for a which-question, the chance of the value that is likeliest now."""

    text: str
    level: float | None = None

    @classmethod
    def of(cls, case: Case) -> Followed:
        """That of a case as it is stated."""
        if not case.names:
            return cls(case.text)
        tables = case.pooled()
        level = tables.values[tables.joint[0].argmax()]
        return cls(f"{case.text} == {spelled(case.names[int(level)])}", level)

    def scale(self, tables: Tables) -> Scale:
        """What each value of the query counts as."""
        return Scale(tables.values if self.level is None else 1.0 * (tables.values == self.level))

    def answers(self, tables: Tables) -> Floats:
        """[point], which is NaN where the evidence has no chance."""
        answers = tables.joint @ self.scale(tables).values
        return np.where(np.isfinite(tables.log_evidence), answers, np.nan)


def parameters(
    study: Inquiry, wanted: Mapping[str, Sequence[str]]
) -> tuple[Inquiry, list[Parameters]]:
    """The numbers that each owner has under these names, and the study to vary them in."""
    known, found = numbers(study), []
    for owner, names in wanted.items():
        nodes = _nodes(study, owner)
        of_beliefs = [name for name in names if nodes and name not in PERFECT]
        if of_beliefs and any(theory.draws for theory in theories_of(study).values()):
            raise DsepError(
                "The shares of this study were learned from data, so they cannot be set by hand. "
                "Use the study as it was before fitting."
            )
        found += [free(study, [_known(known, owner, n)]) for n in names if n not in of_beliefs]
        if not of_beliefs:
            continue
        if any(n.beliefs.adjustable or (n.parents and n.spec.chances) for n in nodes.values()):
            found.append(free(study, [_known(known, owner, name) for name in of_beliefs]))
        elif study.has_rivals:
            found.append(
                free(
                    study,
                    [_share(study, owner, nodes, name, len(of_beliefs)) for name in of_beliefs],
                )
            )
        else:
            study, shares = _shares(study, next(iter(nodes.values())), of_beliefs)
            found.append(shares)
    return study, found


def free(study: Inquiry, chosen: Sequence[Number]) -> Parameters:
    """Some numbers of one owner, which are free of each other."""
    node = None if study.has_rivals else study.model.nodes.get(chosen[0].owner)
    names, as_draws = [each.name for each in chosen], None
    if node and names[0] in node.beliefs.adjustable:
        as_draws = partial(node.beliefs.adjusted, names)
    return Parameters(tuple(chosen), np.eye(len(names), dtype=bool), as_draws=as_draws)


def tabulate(
    study: Inquiry,
    varied: Sequence[Parameters],
    settings: Sequence[Floats],
    clues: Sequence[str] = (),
) -> Iterator[tuple[Integers, Case, Tables]]:
    """Take each of `varied` through its `settings`, all in step: some points, and their tables.

    Points that make no study, or rule the evidence out, may be passed over, unless all do.
    """
    pairs = list(zip(varied, settings, strict=True))
    slow = [number for one, _ in pairs if not one.as_draws for number in one.numbers]
    columns = (each @ one.members.T for one, each in pairs if not one.as_draws)
    values, which = distinct_rows(np.column_stack([*columns, np.zeros(len(settings[0]))]))
    drawn = {one.owner: (one.as_draws, each) for one, each in pairs if one.as_draws}
    step = max(1, BATCH_CELLS // (1 + sum(fill(each[:1]).size for fill, each in drawn.values())))
    groups = np.split(which.argsort(kind="stable"), np.bincount(which).cumsum()[:-1])
    is_possible = False
    for row, points in zip(values[:, :-1].clip(0, 1).tolist(), groups, strict=True):
        for some in np.split(points, range(step, len(points), step)):
            try:
                case = (restated(study, zip(slow, row, strict=True)) if slow else study).case()
                if drawn:
                    shares = {name: fill(each[some]) for name, (fill, each) in drawn.items()}
                    (one,) = case.models
                    case = replace(one, draws=Draws(one.model, len(some), shares))
                yield some, case, case.tabulate(clues) if drawn else case.pooled(clues)
                is_possible = True
            except DsepError as error:
                refusal = error
    if not is_possible:
        raise refusal


def _known(known: Mapping[tuple[str, str], Number], owner: str, name: str) -> Number:
    if apart := [f"{o}: {n}" for o, n in known if n == name and o.endswith(f".{owner}")]:
        raise DsepError(
            f"The theories differ on this number. Name one: {listing(apart, last='or')}."
        )
    owners: dict[str, dict[str, Number]] = {}
    for each in known.values():
        owners.setdefault(each.owner, {})[each.name] = each
    own = look_up(owner, "a node, or anything else that has numbers", owners)
    return look_up(name, f"a number of {owner}", own)


def _nodes(study: Inquiry, owner: str) -> dict[str, Node]:
    """The node that `owner` names in each theory: as `Y` in all, or as `norms.Y` in one."""
    return {
        name: node
        for name, theory in theories_of(study).items()
        if (node := theory.model.nodes.get(owner.removeprefix(f"{name}.") if name else owner))
    }


def _share(
    study: Inquiry, owner: str, nodes: Mapping[str, Node], selector: str, count: int
) -> Number:
    """The share of some types in each theory that has the node, as one of `count` varied."""
    theories = theories_of(study)
    now = {name: share_now(theories[name].model, n.name, selector) for name, n in nodes.items()}
    each = [type_share(name, n, selector, now[name], is_alone=True) for name, n in nodes.items()]
    is_linear = count == 1 and all(one.kinks == () for one in each)  # several may pass 1 in all
    edits = tuple(edit for one in each for edit in one.edits)
    return replace(each[0], owner=owner, edits=edits, kinks=() if is_linear else None)


def _shares(study: Inquiry, node: Node, names: Sequence[str]) -> tuple[Inquiry, Parameters]:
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
    beliefs, prior = _plain(model, name), dirichlet(model.nodes, name)
    if prior is None:
        raise LimitError(
            f"{name}, with the nodes that it is confounded with, has too many types for a share "
            "to be varied. Restrict them with signs or keep."
        )
    held = {text: share for text, share in stated.items() if share}
    groups = np.array([matching(text, signature, beliefs.types) for text in (*names, *held)])
    parts, part_of = distinct_rows(groups.T.astype(np.uint8))
    within = beliefs.shares / np.bincount(part_of, beliefs.shares)[part_of]

    def as_draws(settings: Floats) -> Floats:
        rows = np.expand_dims(settings[:, part_of] * within, tuple(range(1, prior.ndim)))
        return np.broadcast_to(rows, (len(rows), *prior.shape))

    theory = next(iter(theories_of(study)))
    chosen = tuple(
        type_share(theory, node, text, share_now(study.model, name, text), is_alone=True)
        for text in names
    )
    members, fixed = np.split(parts.T > 0, [len(names)])
    # A `when` rescales the shares in its own way, which only the model knows.
    fill = None if node.spec.when else as_draws
    found = Parameters(chosen, members, fixed, np.array([*held.values()]), fill)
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
