"""A mask over all the subsets of some names, put into words."""

from collections.abc import Sequence

from dsep.masks import ones
from dsep.wording import listing

SHOWN_RULES = 3


def conditions_in_words(mask: int, names: Sequence[str], inside: str, outside: str) -> str:
    """Which subsets `mask` holds, as a few sufficient rules on what is `inside` and `outside`.

    >>> conditions_in_words(0b0100, "XY", "seen", "unseen")
    'if Y is seen and X is unseen'
    """
    if mask in (0, ones(1 << len(names))):
        return "always" if mask else "never"
    rules, left = list[str](), mask
    while left and len(rules) < SHOWN_RULES:
        covered, held, lacked = _widest_rule(mask, names, (left & -left).bit_length() - 1)
        parts = [
            f"{listing(group, limit=len(group))} {'are' if len(group) > 1 else 'is'} {state}"
            for group, state in ((held, inside), (lacked, outside))
            if group
        ]
        rules.append("if " + " and ".join(parts))
        left &= ~covered
    return "; or ".join(rules) + ("; or in other cases" if left else "")


def _widest_rule(mask: int, names: Sequence[str], number: int) -> tuple[int, list[str], list[str]]:
    """Drop from one subset's description every name that `mask` does not depend on there.

    Returns the subsets that then fit it, the names that they hold, and those that they lack.
    """
    covered, held, lacked = 1 << number, list[str](), list[str]()
    for place, name in enumerate(names):
        holds = number >> place & 1
        flipped = covered >> (1 << place) if holds else covered << (1 << place)
        if flipped & mask == flipped:
            covered |= flipped
        else:
            (held if holds else lacked).append(name)
    return covered, held, lacked
