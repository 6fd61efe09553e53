"""The errors that a user can cause, and the phrases they are built from."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TypeVar
from unicodedata import normalize

from dsep.wording import listing, option

Item = TypeVar("Item")


class DsepError(ValueError):
    """Bad input. The message says what is wrong, where, and what to do."""


class LimitError(DsepError):
    """Input past a stated limit, refused before the time or memory is spent."""


class FileInTheWay(DsepError):
    """Writing would replace a file of the user's."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"{problem} Choose another name, or pass {option('overwrite')}.")


class at:  # noqa: N801 (it is used as a function is)
    """Put `place` in front of the message of any `DsepError` raised in the block.

    >>> with at("study.toml"), at("nodes.D"):
    ...     raise DsepError("the cost is negative.")
    Traceback (most recent call last):
    dsep.errors.DsepError: study.toml, nodes.D: the cost is negative.
    """

    def __init__(self, place: object) -> None:
        self.place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, DsepError):
            placed = getattr(error, "placed", False)
            error.args = (f"{self.place}{',' if placed else ':'} {error}",)
            vars(error)["placed"] = True


def look_up(name: str, kind: str, items: Mapping[str, Item]) -> Item:
    """The item of that name, or the error of `unknown`."""
    if name not in items:
        raise unknown(name, kind, items)
    return items[name]


def unknown(name: object, kind: str, known: Iterable[str]) -> DsepError:
    """The error for a name that is not among `known`, suggesting the nearest.

    >>> print(unknown("aid", "a node", ["Aid", "Growth"]))
    "aid" is not a node. Did you mean "Aid"? The choices are Aid and Growth.
    """
    choices = list(known)
    folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name)[:200].casefold().strip(), folded, n=1)
    hint = f' Did you mean "{folded[nearest[0]]}"?' if nearest else ""
    if any(normalize("NFC", str(name)) == normalize("NFC", choice) for choice in choices):
        hint = " Its accents are encoded differently there. Copy the name, to spell it alike."
    menu = f" The choices are {listing(choices, limit=20)}." if choices else ""
    return DsepError(f'"{name}" is not {kind}.{hint}{menu}')
