"""Measuring and wrapping text, in points, before anything is drawn.

Nothing here drops a letter or splits a word. What does not fit makes its figure larger.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from dsep.plotting.style import FONT, FONT_SIZE, glyph_warnings_off

LEADING = 1.22
"""From one baseline to the next, in font sizes."""

# Names join their words with marks or with capitals, and Chinese and Japanese use no spaces.
_JOINT = re.compile(
    r"(?<=[_/-])(?=[^\W\d])|(?<=[a-z]{3})(?=[A-Z][a-z])|(?<=\S)(?=[\u3040-\u30ff\u3400-\u9fff])"
)
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def font(text: str, size: float = FONT_SIZE, *, bold: bool = False) -> FontProperties:
    """The house font, backed by installed fonts for any characters of `text` that it lacks."""
    backing = {_family_with(letter) or FONT for letter in text if not letter.isascii()}
    family = [FONT, *sorted(backing - {FONT}), "sans-serif"]
    weight = "bold" if bold else "normal"
    return FontProperties(family=family, style="normal", weight=weight, size=size)


def missing_glyphs(text: str) -> list[str]:
    """The characters of `text` that no installed font has."""
    letters = dict.fromkeys(letter for letter in text if not letter.isascii())
    return [letter for letter in letters if _family_with(letter) is None]


def text_width(text: str, size: float = FONT_SIZE, *, bold: bool = False) -> float:
    """How wide the widest line is.

    >>> text_width("WWW") > text_width("iii")
    True
    """
    return size * max(_ems(line, bold) for line in text.split("\n"))


def text_height(text: str, size: float = FONT_SIZE) -> float:
    """How high all the lines are."""
    return LEADING * size * (text.count("\n") + 1)


def widest_word(texts: Iterable[str], size: float = FONT_SIZE, *, bold: bool = False) -> float:
    """The least width that all these texts can be wrapped to."""
    narrowest = (wrap(text, 0, size, bold=bold) for text in texts)
    return max((text_width(text, size, bold=bold) for text in narrowest), default=0)


def wrap(text: str, width: float, size: float = FONT_SIZE, *, bold: bool = False) -> str:
    """`text` in lines of at most `width`. A word that is wider gets a line to itself.

    >>> wrap("Mass mobilization", 40).split(), wrap("StateCapacityIndex", 75).split()
    (['Mass', 'mobilization'], ['StateCapacity', 'Index'])
    """

    def fits(line: str) -> bool:
        return text_width(line.strip(), size, bold=bold) <= width

    lines = []
    for paragraph in _UNPRINTABLE.sub(" ", text).split("\n"):
        words = [paragraph] if fits(paragraph) else re.split("(?<= )", paragraph)
        line, *parts = (
            part for word in words for part in ([word] if fits(word) else _JOINT.split(word))
        )
        for part in parts:
            if line.strip() and not fits(line + part):
                lines.append(line.strip())
                line = ""
            line += part
        lines.append(line.strip())
    return "\n".join(lines)


@lru_cache(maxsize=16384)
def _ems(line: str, bold: bool) -> float:
    """The width of a line in type of size 1."""
    face = font(line, 1, bold=bold)
    with glyph_warnings_off():
        return float(text_to_path.get_text_width_height_descent(line, face, ismath=False)[0])


@cache
def _family_with(letter: str) -> str | None:
    # "Last Resort" has a placeholder for every character. Matplotlib warns of each family that
    # lacks an upright face of regular weight.
    faces = font_manager.fontManager.ttflist
    installed = {face.name for face in faces if (face.weight, face.style) == (400, "normal")}
    families = [FONT, *sorted(name for name in installed if not name.startswith("Last Resort"))]
    for family in families:
        file = font_manager.findfont(FontProperties(family=[family]))
        if font_manager.get_font(file).get_char_index(ord(letter)):
            return family
    return None
