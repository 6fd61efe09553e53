"""A study's keys as plain data, which may be half finished or wrong."""

from collections.abc import Sequence
from typing import Any

Keys = dict[str, Any]
Place = list[str]
"""The keys that lead to a value, as in ["nodes", "M", "cost"]."""

ROWS = ("evidence", "trips", "informants", "theories")
"""The tables whose rows mean something even when they are empty."""


def value_at(keys: Keys, *place: str) -> Any:
    """The value at `place`, or None."""
    found: Any = keys
    for key in place:
        found = found.get(key) if isinstance(found, dict) else None
    return found


def table(keys: Keys, *place: str) -> Keys:
    """The table at `place`; an empty one if something else is there."""
    found = value_at(keys, *place)
    return found if isinstance(found, dict) else {}


def listed(keys: Keys, *place: str) -> list[Any]:
    """The list at `place`, whose brackets may be left off a single item."""
    found = value_at(keys, *place)
    return found if isinstance(found, list) else [] if found is None else [found]


def put(keys: Keys, place: Sequence[str], value: Any) -> None:
    """Set a value. None removes it, and with it any table that it leaves empty.

    >>> keys = {}
    >>> put(keys, ["nodes", "M", "cost"], 2); keys
    {'nodes': {'M': {'cost': 2}}}
    >>> put(keys, ["nodes", "M", "cost"], None); keys
    {}
    """
    *outer, last = place
    if value is not None:
        for key in outer:
            if not isinstance(keys.get(key), dict):
                keys[key] = {}
            keys = keys[key]
        keys[last] = value
    elif last in (holder := table(keys, *outer)):
        del holder[last]
        is_row = len(outer) == 2 and outer[0] in ROWS
        if outer and not holder and not is_row:
            put(keys, outer, None)
