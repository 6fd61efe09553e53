"""Numbers, lists and options as they stand in a sentence."""

import shlex
from collections.abc import Iterable
from contextvars import ContextVar

on_command_line = ContextVar("on_command_line", default=False)
"""Whether messages are shown by the `dsep` command, and so may name its flags."""

FLAGS = {"overwrite": "force", "findings": "found"}
"""The flags that are not called what their keywords are."""


def option(keyword: str, value: object = True) -> str:
    """How the reader of a message would pass an option: as a keyword, or as a flag.

    >>> option("size", 2), option("overwrite")
    ('size=2', 'overwrite=True')
    """
    if not on_command_line.get():
        return f"{keyword}={value!r}"
    flag = f"--{FLAGS.get(keyword, keyword).replace('_', '-')}"
    return flag if value is True else f"{flag} {shlex.quote(str(value))}"


def advice(*, command: str, python: str) -> str:
    """Whichever of two wordings suits the reader, where `option` alone will not do."""
    return command if on_command_line.get() else python


def listing(items: Iterable[object], *, last: str = "and", limit: int = 12) -> str:
    """Join items as prose does.

    >>> listing("XMY"), listing("ABCDE", limit=2), listing([])
    ('X, M and Y', 'A, B and 3 more', 'nothing')
    """
    words = [str(item) for item in items]
    if len(words) > limit + 1:
        words = [*words[:limit], f"{len(words) - limit:,} more"]
    if len(words) < 2:
        return words[0] if words else "nothing"
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def number(value: float) -> str:
    """Three significant digits, and every digit of a large number.

    >>> number(0.127659), number(1.5), number(12345.6), number(-0.0)
    ('0.128', '1.5', '12,346', '0')

    What is not certain never rounds to certainty.

    >>> number(0.9996), number(1e-308)
    ('>0.999', '<1e-300')
    """
    if 0.9995 <= value < 1 - 1e-12:
        return ">0.999"
    if 0 < value < 1e-300:
        return "<1e-300"
    return _rounded(value)


def percent(share: float) -> str:
    """A share as a percentage.

    >>> percent(0.0365)
    '3.65%'
    """
    return ">99.9%" if number(share) == ">0.999" else f"{_rounded(100 * share)}%"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun.

    >>> counted(1, "clue"), counted(1200, "clue")
    ('1 clue', '1,200 clues')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value + 0.0:.3g}"
