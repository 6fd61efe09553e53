"""The ways in which one name or number is spelled."""

import re
import unicodedata
from contextlib import suppress

_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '’])\d{3}(\1\d{3})*")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_MEANINGFUL = re.compile(r"^-|[+<>=≤≥≠~¬]|-$|\d+(?:[._]\d+)*|[^\W\d_]")


def tidy(text: str) -> str:
    """Text without the differences that nobody can see: spacing, and how accents are coded."""
    visible = re.sub("[\u200b-\u200f\ufeff\x1a]", "", unicodedata.normalize("NFKC", text))
    return " ".join(visible.split())


def fold(text: str) -> str:
    """Tidy text without letter case, and with the straight quotes that Word would curl."""
    return tidy(text).casefold().translate(_STRAIGHT)


def bare(text: str) -> str:
    """A name without the case and punctuation that R and Stata rewrite. Signs tell names apart.

    >>> bare("State.capacity"), bare("Aid(t+1)"), bare("Q1_1")
    ('statecapacity', 'aidt+1', 'q1.1')
    """
    return "".join(_MEANINGFUL.findall(fold(text))).replace("_", ".") or fold(text)


def numbers(text: str) -> set[float]:
    """What `text` is as a number, under each convention for points and commas."""
    word = tidy(text)
    readings = {float(re.sub(r"\D", "", word))} if _GROUPED.fullmatch(word) else set()
    with suppress(ValueError):
        readings.add(float(word.replace(",", ".").replace("\N{MINUS SIGN}", "-")))
    return readings
