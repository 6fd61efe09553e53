"""What one cell of a table means: a node's value, a count, or an event such as X0Y1."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress

from dsep.design.data.cases import UNSEEN
from dsep.design.query.variables import Variable, spelled
from dsep.errors import DsepError, LimitError
from dsep.wording import listing

MAX_CASES = 10**15

_MISSING = re.compile(r"|#?n/?a|n\.a\.|<na>|nan|null|none|missing|\\n|\?|[-–—]+|\.[a-z]?")
_INITIALS = {"t": "true", "f": "false", "y": "yes", "n": "no"}
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '’])\d{3}(\1\d{3})*")


def tidy(text: str) -> str:
    """Text without the differences that nobody can see: spacing, and how accents are coded."""
    visible = re.sub("[\u200b-\u200f\ufeff\x1a]", "", unicodedata.normalize("NFKC", text))
    return " ".join(visible.split())


def read_level(variable: Variable, text: str) -> int:
    """The level that a cell holds, or `UNSEEN`. A declared value is never taken for missing.

    >>> [read_level(Variable("X"), text) for text in ["1", " 0.0", "TRUE", "No", "NA", ""]]
    [1, 0, 1, 0, -1, -1]
    """
    word = tidy(text)
    for spelling in (text, word):
        with suppress(DsepError):
            return variable.level(variable.read(spelling))
    word = word.strip("\"'").casefold()
    if _MISSING.fullmatch(word):
        return UNSEEN
    if variable.values == (0, 1) and word in _INITIALS:
        return variable.level(variable.read(_INITIALS[word]))
    if len(meant := _numbers(word).intersection(variable.values)) == 1:
        return variable.level(meant.pop())
    choices = listing(map(spelled, variable.values), last="or")
    raise DsepError(
        f'"{text[:60]}" is not a value of {variable.name}. '
        f"Use {choices}, or leave the cell empty if {variable.name} was not observed."
    )


def read_count(text: str) -> int:
    """A whole number of cases.

    >>> read_count("12"), read_count("12.0"), read_count("1,234")
    (12, 12, 1234)
    """
    whole = sorted(int(n) for n in _numbers(tidy(text)) if n >= 0 and n.is_integer())
    if len(whole) > 1:
        raise DsepError(f'"{text}" could be {whole[0]} or {whole[1]} cases. Write digits alone.')
    if not whole:
        raise DsepError(f'"{text[:60]}" is not a count. Give a whole number of cases, 0 or more.')
    if whole[0] > MAX_CASES:
        raise LimitError(f"A count is at most {MAX_CASES:,}. Check this one.")
    return whole[0]


def _numbers(word: str) -> set[float]:
    """What `word` is as a number, under each convention for points and commas."""
    readings = {float(re.sub(r"\D", "", word))} if _GROUPED.fullmatch(word) else set()
    with suppress(ValueError):
        readings.add(float(word.replace(",", ".").replace("\N{MINUS SIGN}", "-")))
    return readings


class Events:
    """Reads CausalQueries' names for patterns: each observed node, followed by its value.

    >>> Events({name: Variable(name) for name in ["X", "X1", "Y"]}).read("X1X10")
    {'X': 1, 'X1': 0}
    """

    def __init__(self, variables: Mapping[str, Variable]) -> None:
        self.names = list(variables)
        self.meanings: dict[str, list[tuple[str, int]]] = {}
        for name, variable in variables.items():
            for level, value in enumerate(variable.values):
                self.meanings.setdefault(f"{name}{value}".casefold(), []).append((name, level))
        longest_first = sorted(self.meanings, key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, longest_first)))

    def read(self, text: str) -> dict[str, int]:
        """The level of each node that an event names."""
        word = tidy(text).casefold()
        if word in ("", "none"):
            return {}
        parts = self.pattern.findall(word)
        levels = dict(self.meanings[part][0] for part in parts)
        if "".join(parts) != word or len(levels) < len(parts):
            raise DsepError(
                f'"{text[:60]}" is not an event of this model. Write each observed node once, '
                f"followed by its value, as in X0Y1. The nodes are {listing(self.names)}."
            )
        if any(len(self.meanings[part]) > 1 for part in parts):
            raise DsepError(f'"{text}" can be read in two ways. Give each node its own column.')
        return levels
