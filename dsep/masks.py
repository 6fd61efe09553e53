"""Integers as packed sets: of nodes, of conditioning sets, or of the graphs of a family."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence


def ones(count: int) -> int:
    """The mask of the first `count` bits."""
    return (1 << count) - 1


def bits(mask: int) -> Iterator[int]:
    """The places of the set bits, from the lowest. For short masks; see `digits` for long ones.

    >>> list(bits(0b1010))
    [1, 3]
    """
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def digits(mask: int, count: int) -> str:
    """The first `count` bits as text, from the lowest, so that each can be read in one step.

    >>> digits(0b0011, 4)
    '1100'
    """
    return format(mask, f"0{count}b")[::-1]


def subset(names: Sequence[str], number: int) -> tuple[str, ...]:
    """The subset with this number. The first name varies fastest: nothing, X, Y, XY.

    >>> subset("XY", 2)
    ('Y',)
    """
    return tuple(names[place] for place in bits(number))


def subsets_holding(place: int, size: int) -> int:
    """Of all the subsets of `size` names, the mask of those that hold the name at `place`.

    >>> digits(subsets_holding(0, 2), 4), digits(subsets_holding(1, 2), 4)
    ('0101', '0011')
    """
    mask = ones(1 << place) << (1 << place)
    for later in range(place + 1, size):
        mask |= mask << (1 << later)
    return mask


def nth_bit(mask: int, skipped: int) -> int:
    """The place of the set bit that has `skipped` set bits below it.

    >>> nth_bit(0b1101, 1)
    2
    """
    places = range(mask.bit_length())
    return bisect_right(places, skipped, key=lambda place: (mask & ones(place + 1)).bit_count())
