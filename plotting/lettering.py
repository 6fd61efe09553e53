"""Measuring and wrapping text, in points, before anything is drawn."""

import re
from functools import cache, lru_cache

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from dsep.plotting.style import FONT, FONT_SIZE

LEADING = 1.22
"""From one baseline to the next, in font sizes."""

# A line may end after a space or a joining mark, or inside a CamelCase name.
_BREAK = re.compile(r"(?<=[_-])(?=[^\W\d])|(?<= )|(?<=[a-z])(?=[A-Z][a-z])")
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def font(text: str, size: float = FONT_SIZE, *, bold: bool = False) -> FontProperties:
    """The house font, backed by installed fonts for any characters of `text` that it lacks."""
    backing = sorted({_family_with(letter) for letter in text if not letter.isascii()} - {FONT})
    family = [FONT, *backing, "sans-serif"]
    weight = "bold" if bold else "normal"
    return FontProperties(family=family, style="normal", weight=weight, size=size)


@lru_cache(maxsize=4096)
def text_width(text: str, size: float = FONT_SIZE, *, bold: bool = False) -> float:
    """How wide one line is.

    >>> text_width("WWW") > text_width("iii")
    True
    """
    face = font(text, size, bold=bold)
    return float(text_to_path.get_text_width_height_descent(text, face, ismath=False)[0])


def wrap(text: str, width: float, size: float = FONT_SIZE, *, bold: bool = False) -> list[str]:
    """Break `text` into lines of at most `width`. A word that is wider gets a line to itself.

    >>> wrap("Mass mobilization", 60), wrap("PreGameProprioception", 75)
    (['Mass', 'mobilization'], ['PreGame', 'Proprioception'])
    """
    lines = []
    for paragraph in _UNPRINTABLE.sub(" ", text).split("\n"):
        fits = text_width(paragraph, size, bold=bold) <= width
        line, *words = [paragraph] if fits else _BREAK.split(paragraph)
        for word in words:
            if text_width((line + word).rstrip(), size, bold=bold) > width and line.strip():
                lines.append(line.strip())
                line = ""
            line += word
        lines.append(line.strip())
    return lines


def fitted(
    text: str, width: float, size: float = FONT_SIZE, *, bold: bool = False, lines: int = 6
) -> str:
    """`text` within `width`, even if that splits a word, and ending in "…" after so many `lines`.

    >>> fitted("Democratization", 40).split(), fitted("one two three", 20, lines=2).split()
    (['Democra', 'tization'], ['one', 'two…'])
    """
    rows: list[str] = []
    for line in wrap(text[: int(lines * width)], width, size, bold=bold):
        while len(rows) <= lines and (whole := text_width(line, size, bold=bold)) > width:
            cut = max(int(0.95 * len(line) * width / whole), 1)
            rows.append(line[:cut])
            line = line[cut:]
        rows.append(line)
    return "\n".join(rows[:lines]) + "…" * (len(rows) > lines)


@cache
def _family_with(letter: str) -> str:
    # "Last Resort" has a placeholder for every character.
    installed = {entry.name for entry in font_manager.fontManager.ttflist if entry.weight == 400}
    families = [FONT, *sorted(name for name in installed if not name.startswith("Last Resort"))]
    for family in families:
        file = font_manager.findfont(FontProperties(family=[family]))
        if font_manager.get_font(file).get_char_index(ord(letter)):
            return family
    return FONT
