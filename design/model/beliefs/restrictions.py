"""Which types a node can have: its signs, then `keep`, then `drop`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from dsep.design.arrays import Flags
from dsep.design.limits import MAX_LISTED_DIGITS, MAX_LISTED_TYPES
from dsep.design.model.beliefs.selectors import (
    Pattern,
    Selector,
    Statement,
    matches_nothing,
    read_selector,
)
from dsep.design.model.beliefs.signs import Allowed, allowed
from dsep.design.model.beliefs.spec import NodeSpec, Stated
from dsep.design.model.beliefs.types import Signature, Types
from dsep.design.model.beliefs.weights import remainder
from dsep.design.query.grammar import quoted
from dsep.errors import DsepError, LimitError, at

FREED_SHARE = 0.25
"""The share that restored types get, where the stated shares leave them none."""


class Restriction(NamedTuple):
    """Something that a node's beliefs rule out: in `words`, and with the `keys` that lift it.

    `key` is the kind of key that states it, and `subject` the parent or selector, if there is one.
    """

    key: str
    subject: str
    words: str
    keys: Mapping[str, Any]


def restrict(signature: Signature, signs: Sequence[str], spec: NodeSpec) -> Allowed | Types:
    """The types that remain: still unlisted, if signs alone describe them."""
    place = f"nodes.{signature.node.name}"
    if not spec.drop and spec.keep is None:
        return allowed(signature.shape, signature.node.size, tuple(signs))
    signs, drops = list(signs), {}
    with at(f"{place}.drop"):
        for text in spec.drop:
            selector = read_selector(text, signature, dropping=True)
            sign = selector.as_sign() if isinstance(selector, Statement) else None
            if sign and signs[sign[0]] in ("?", sign[1]) and spec.keep is None:
                signs[sign[0]] = sign[1]
            else:
                drops[text] = selector
    space = allowed(signature.shape, signature.node.size, tuple(signs))
    if spec.keep is None and not drops:
        return space
    with at(f"{place}.{'drop' if spec.keep is None else 'keep'}"):
        types = (
            listed(signature, space) if spec.keep is None else _kept(signature, space, spec.keep)
        )
    with at(f"{place}.drop"):
        return _without(signature, types, drops)


def type_restrictions(stated: Stated, types: Types | None) -> Iterator[Restriction]:
    """Each sign, `drop`, `keep` and share that rules types out. `types` are those left."""
    name, spec = stated.signature.node.name, stated.spec
    signs = dict(zip(stated.parents, stated.signs, strict=True))
    for parent, sign in signs.items():
        if sign != "?":
            words = f'the sign "{sign}" on {parent} -> {name}'
            yield Restriction("sign", parent, words, {"signs": signs | {parent: "?"}})
    for text in spec.drop:
        others = [other for other in spec.drop if other != text]
        yield Restriction("drop", text, f'the drop of "{text}" at {name}', {"drop": others})
    if spec.keep is not None:
        yield Restriction("keep", "", f"the keep of {name}", {"keep": None})
    shares = spec.shares or {}
    removed = [text for text, share in shares.items() if not share]
    for text in removed:
        words = f'the share of 0 for "{text}" at {name}'
        yield Restriction("share", text, words, {"shares": _freed(shares, text)})
    if types and shares and not removed and not remainder(list(shares.values())):
        space = restrict(stated.signature, stated.signs, spec)
        if (space.count if isinstance(space, Allowed) else len(space)) > len(types):
            words = f"the shares of {name}, which leave nothing for its other types"
            yield Restriction("share", "", words, {"shares": _freed(shares, "")})


def _freed(shares: Mapping[str, float], selector: str) -> dict[str, float] | None:
    """`shares` without the one for `selector`, and with room for the types that come back."""
    others = {text: share for text, share in shares.items() if text != selector}
    if remainder(list(others.values())):
        return others or None
    others = {text: share * (1 - FREED_SHARE) for text, share in others.items()}
    return others | ({selector: FREED_SHARE} if selector else {})


def listed(signature: Signature, space: Allowed) -> Types:
    """Every type of `space`, or an error that shows the forms that need no list."""
    if not space.is_listable:
        raise LimitError(
            f"{signature.node.name} has too many types to go through (over {MAX_LISTED_TYPES:,}). "
            "Take out the keys that pick among them. "
            f"These forms need no list:\n{compact_forms(signature)}"
        )
    return space.listed


def compact_forms(signature: Signature) -> str:
    """Lines to paste, each of which states beliefs about a node with many parents."""
    node = signature.node
    names = [parent.name for parent in signature.parents]
    signs = ", ".join(f'"{name}" = "{"+?"[place >= 2]}"' for place, name in enumerate(names))
    lines = [f"signs = {{ {signs} }}  # signs on fewer parents (at most 16, of two values each)"]
    if {node.size, *signature.shape} == {2}:
        strengths = ", ".join(f'"{name}" = 0.3' for name in names)
        lines.insert(0, f"strengths = {{ {strengths} }}  # each cause suffices with this chance")
    if all(variable.numbers == (0, 1) for variable in (node, *signature.parents)):
        formulas = (
            f'"{quoted(node.name)} = {join.join(map(quoted, names))}"' for join in (" & ", " | ")
        )
        lines.append(f"keep = [{', '.join(formulas)}]  # only the types that formulas name")
    return "\n".join(f"  {line}" for line in lines)


def _kept(signature: Signature, space: Allowed, keep: Sequence[str]) -> Types:
    if not keep:
        raise DsepError("An empty list keeps no type. Name some, or remove the key.")
    selectors = {text: read_selector(text, signature) for text in keep}
    patterns = [selector for selector in selectors.values() if isinstance(selector, Pattern)]
    spelled = sum(space.size ** min(pattern.free, 64) for pattern in patterns)
    limit = min(space.count, MAX_LISTED_TYPES, MAX_LISTED_DIGITS / math.prod(space.shape))
    if len(patterns) == len(selectors) and spelled <= limit:
        rows = np.concatenate([pattern.completions(space.size) for pattern in patterns])
        types, _ = Types.of(signature, rows)
        types = types.where(space.admits(types))
    else:
        types = listed(signature, space)
    return types.where(_matched_by_any(signature, types, selectors))


def _without(signature: Signature, types: Types, drops: dict[str, Selector]) -> Types:
    remaining = ~_matched_by_any(signature, types, drops)
    if not remaining.any():
        raise DsepError(f"This drops every type of {signature.node.name}. Leave at least one.")
    return types.where(remaining)


def _matched_by_any(signature: Signature, types: Types, selectors: dict[str, Selector]) -> Flags:
    matched = np.zeros(len(types), dtype=bool)
    for text, selector in selectors.items():
        if not len(types) or not (matches := selector.matches(types)).any():
            raise matches_nothing(text, signature)
        matched |= matches
    return matched
