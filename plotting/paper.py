"""The room that a figure has. Figures are laid out for it, and never shrunk to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real

from dsep.errors import DsepError

PAGE_WIDTH = 6.25
PAGE_HEIGHT = 9.0
"""Inches inside margins of one inch, on A4 and on US Letter alike."""

MIN_WIDTH, MAX_WIDTH = 2, 100

_width = ContextVar("width", default=PAGE_WIDTH)


def page_width() -> float:
    """The points across that the figure being drawn may take."""
    return 72 * _width.get()


def page_height() -> float:
    """The points down that it may take. A wider page is higher in proportion."""
    return 72 * PAGE_HEIGHT * max(_width.get() / PAGE_WIDTH, 1)


@contextmanager
def page_of(width: float | None) -> Iterator[None]:
    """Lay figures out for a page `width` inches across, if one is given, until the block ends.

    >>> with page_of(3):
    ...     page_width()
    216.0
    """
    if width is not None and not (isinstance(width, Real) and MIN_WIDTH <= width <= MAX_WIDTH):
        raise DsepError(
            f"A figure's width is in inches, from {MIN_WIDTH} to {MAX_WIDTH}, and {width!r} is "
            f"not. A page is {PAGE_WIDTH} across, and a journal's column about 3.3."
        )
    token = _width.set(_width.get() if width is None else float(width))
    try:
        yield
    finally:
        _width.reset(token)
