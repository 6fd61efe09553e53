"""An error, and the place in the study that it is about."""

import re
from contextlib import suppress
from dataclasses import dataclass

from dsep.app.keys import Keys, Place
from dsep.design.studies.toml import read_toml
from dsep.errors import DsepError


@dataclass(frozen=True)
class Problem:
    """`place` leads to the key at fault; `line` is known instead if the text is not TOML."""

    message: str
    place: Place
    line: int | None = None


def located(error: DsepError, text: str) -> Problem:
    """Split an error into the keys that it opens with, and the rest.

    >>> located(DsepError("nodes.M.cost: too high."), "nodes.M.cost = 9")
    Problem(message='too high.', place=['nodes', 'M', 'cost'], line=None)
    """
    with suppress(DsepError):
        return _among(str(error), read_toml(text))
    line = re.search(r"at line (\d+)", str(error))
    return Problem(str(error), [], int(line[1]) if line else None)


def _among(message: str, keys: Keys) -> Problem:
    """A fault that was met under one theory may lie in the keys that all of them share."""
    place, rest = _opening_keys(message, keys)
    if place[:1] == ["theories"] and len(place) > 1:
        inner = message.removeprefix(".".join(place[:2])).lstrip(",.: ")
        shared, words = _opening_keys(inner, keys)
        if len(shared) > len(place) - 2:
            scope = place[:2] if shared[0] == "nodes" else []
            return Problem(f"Under {place[1]}: {words}", [*scope, *shared])
    return Problem(rest, place)


def _opening_keys(message: str, keys: Keys) -> tuple[Place, str]:
    for key in sorted(keys, key=len, reverse=True):
        if found := re.match(rf"{re.escape(key)}(\.|, |: )", message):
            rest, inner = message[found.end() :], keys[key]
            if found[1] == ": " or not isinstance(inner, dict):
                return [key], rest
            deeper, rest = _opening_keys(rest, inner)
            return [key, *deeper], rest
    return [], message
