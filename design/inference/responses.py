"""Summing each node's type out of the network, in the way that suits its beliefs."""

from collections.abc import Mapping

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.model.beliefs.kinds import Listed, NoisyOr, Unlisted
from dsep.design.model.beliefs.listed import Copies, Kind, Shares, add_listed
from dsep.design.model.beliefs.restrictions import compact_forms
from dsep.design.model.beliefs.types import Types, distinct_rows
from dsep.design.model.beliefs.uniform import add_uniform
from dsep.design.model.beliefs.unlisted import add_unlisted
from dsep.design.model.network import Network, Slot
from dsep.design.model.nodes import Node
from dsep.errors import LimitError
from dsep.wording import counted, listing

FEW_TYPES = 1000
"""Up to here, going through the list is quicker than counting."""

_LEAK = Types(np.array([[0], [1]]), (), 2)
_CAUSE = [
    Types(np.array([[0, 1, 0, 1], [1, 1, 0, 1]]), (2, 2), 2),
    Types(np.array([[0, 1, 0, 1], [0, 1, 1, 1]]), (2, 2), 2),
]
"""A step of a noisy-OR, over (on so far, parent): it fails or it suffices. One for each level."""


def add_responses(
    network: Network,
    nodes: Mapping[str, Node],
    copies: Mapping[str, Copies],
    drawn: Mapping[str, Floats],
    *,
    tell_apart: Mapping[str, Integers] | None = None,
) -> dict[str, Kind]:
    """Add the tables of each node that has copies, and of the nodes that their types depend on.

    Nodes in `drawn` take their shares from it. Returns the kinds that confounding needs, which
    also keep apart any classes of types in `tell_apart`.
    """
    ties = _ties(nodes, copies, drawn)
    check_countable(*(nodes[name] for name in ties))
    distinctions: dict[str, list[Integers]] = {}
    for classes in [*ties.values(), tell_apart or {}]:
        for other, of_type in classes.items():
            distinctions.setdefault(other, []).append(of_type)
    kinds = {}
    for name, columns in distinctions.items():
        rows, of_type = distinct_rows(np.column_stack(columns))
        kinds[name] = Kind(network.variable(name, len(rows)), of_type)

    for name, classes in ties.items():
        beliefs, own = nodes[name].beliefs, copies.get(name, {})
        if isinstance(beliefs, NoisyOr):
            _add_noisy_or(network, name, beliefs, own, drawn.get(name))
        elif isinstance(beliefs, Unlisted):
            add_unlisted(network, name, beliefs, own)
        elif (
            beliefs.uniform
            and len(beliefs.types) > FEW_TYPES
            and len(own) <= 4
            and not (name in drawn or name in kinds)
        ):
            add_uniform(network, name, beliefs.uniform, own)
        else:
            table = drawn[name] if name in drawn else beliefs.shares[None]
            shares = _by_kind(table, classes, kinds)
            add_listed(network, name, beliefs.types, shares, own, kinds.get(name))
    return kinds


def check_countable(*nodes: Node) -> None:
    """Refuse, all at once, the nodes whose signs allow too many types to count."""
    wide = [
        n for n in nodes if isinstance(n.beliefs, Unlisted) and not n.beliefs.allowed.is_countable
    ]
    if not wide:
        return
    first = wide[0]
    signed = counted(sum(sign != "?" for sign in first.signs), "signed parent")
    others = listing((node.name for node in wide[1:]), limit=30)
    raise LimitError(
        f"{first.name} has {signed}, which allow too many types to count. "
        f"Any one of these lines works in its [nodes] section:\n{compact_forms(first.signature)}"
        + (f"\nThe same goes for {others}." if wide[1:] else "")
    )


def _ties(
    nodes: Mapping[str, Node], copies: Mapping[str, Copies], drawn: Mapping[str, Floats]
) -> dict[str, Mapping[str, Integers]]:
    """For each node needed, the row of its shares that each type of each earlier node leads to."""
    ties: dict[str, Mapping[str, Integers]] = {}
    pending = list(copies)
    for name in pending:  # grows as it goes
        if name not in ties:
            node = nodes[name]
            if not isinstance(node.beliefs, Listed):
                ties[name] = {}
            elif name in drawn:
                counts = zip(node.earlier, drawn[name].shape[1:-1], strict=True)
                ties[name] = {other: np.arange(count) for other, count in counts}
            else:
                ties[name] = node.beliefs.classes
            pending += ties[name]
    return ties


def _by_kind(table: Floats, classes: Mapping[str, Integers], kinds: Mapping[str, Kind]) -> Shares:
    """Shares as [draw, class of each earlier node..., type], indexed by kind instead of class."""

    def rows(draws: slice) -> Floats:
        part = table[draws] if len(table) > 1 else table
        for axis, (other, of_type) in enumerate(classes.items(), start=1):
            _, examples = np.unique(kinds[other].of_type, return_index=True)
            part = part.take(of_type[examples], axis=axis)
        return part

    return Shares(rows, tuple(kinds[other].variable for other in classes))


def _add_noisy_or(
    network: Network, owner: str, beliefs: NoisyOr, copies: Copies, drawn: Floats | None
) -> None:
    """A chain of two-type steps, which copies share for as long as their inputs agree."""
    table = (beliefs.alpha / beliefs.weight)[None] if drawn is None else drawn
    places = sorted(range(len(beliefs.present)), key=lambda p: len({row[p] for row in copies}))
    so_far: dict[tuple[Slot, ...], tuple[Slot, ...]] = dict.fromkeys(copies, ())
    for number, place in enumerate([None, *places]):
        step: dict[tuple[Slot, ...], int] = {}
        for inputs, output in copies.items():
            key = () if place is None else (*so_far[inputs], inputs[place])
            if key not in step:
                step[key] = output if number == len(places) else network.variable(owner, 2)
            so_far[inputs] = (step[key],)
        types, row = (_LEAK, 0) if place is None else (_CAUSE[beliefs.present[place]], place + 1)
        add_listed(network, owner, types, _by_kind(table[:, row], {}, {}), step)
