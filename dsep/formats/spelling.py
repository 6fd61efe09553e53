"""How a graph's text spells names, and the slips that would split one node in two."""

import re
from collections.abc import Iterable

from dsep.errors import DsepError
from dsep.syntax import is_word

QUOTE = "[\"'`“”„‘’‚«»]"

MIN_TWIN_LETTERS = 3
"""Shorter names, such as X and x, differ in case on purpose."""


def quoted(name: str) -> str:
    """`name` as a graph's text spells it."""
    return name if is_word(name) else in_quotes(name)


def in_quotes(name: str) -> str:
    """`name` between double quotes, with its own quotes and backslashes escaped."""
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


def spellings(names: Iterable[str]) -> dict[str, str]:
    """Each name as a text that holds them all spells it.

    >>> spellings(["Aid", "aid", "X", "x"])
    {'Aid': '"Aid"', 'aid': '"aid"', 'X': 'X', 'x': 'x'}
    """
    spelled = {name: quoted(name) for name in names}
    return spelled | {name: in_quotes(name) for twins in _case_twins(spelled) for name in twins}


def check_case(names: Iterable[str], text: str) -> None:
    """Refuse names that differ only in case, unless `text` quotes them."""
    for twins in map(sorted, _case_twins(names)):
        bare = [
            name
            for name in filter(is_word, twins)
            if not re.search(f"{QUOTE}{re.escape(name)}{QUOTE}", text)
        ]
        if len(bare) > 1:
            raise DsepError(
                f"{bare[0]} and {bare[1]} differ only in their capitals. If they are one node, "
                f'spell them alike. If they are two, put them in quotes: "{bare[0]}", "{bare[1]}".'
            )


def _case_twins(names: Iterable[str]) -> list[list[str]]:
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(name.casefold(), []).append(name)
    return [
        twins
        for twins in alike.values()
        if len(twins) > 1 and sum(map(str.isalpha, twins[0])) >= MIN_TWIN_LETTERS
    ]
