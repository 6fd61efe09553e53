"""What one cell of a table means: a node's value, a count, or an event such as X0Y1."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress

from dsep.design.data.cases import UNSEEN
from dsep.design.data.spelling import fold, numbers
from dsep.design.limits import MAX_CASES
from dsep.design.query.variables import Variable, spelled
from dsep.errors import DsepError, LimitError
from dsep.wording import listing, option

_GAP = re.compile(r"|#?n/?a|n\.a\.|<na>|nan|\\n|\?|\.[a-z]?")
_PERHAPS_GAP = re.compile(r"null|missing|[-–—−]+")
"""These mark gaps in a column that spells out every value. Elsewhere they may stand for one."""


def value_level(variable: Variable, text: str) -> int | None:
    """The level of the value that a cell holds, if it holds one.

    >>> [value_level(Variable("X"), text) for text in ["1", " 0.0", "TRUE", "N", "NA"]]
    [1, 0, 1, 0, None]
    """
    word = fold(text).strip("\"'")
    for spelling in (text, word):
        with suppress(DsepError):
            return variable.level(variable.read(spelling))
    meant = numbers(word).intersection(variable.values)
    return variable.level(meant.pop()) if len(meant) == 1 else None


def is_among(text: str, words: Collection[str]) -> bool:
    """Whether a cell holds one of these words or numbers."""
    return any(fold(text) == fold(word) or numbers(text) & numbers(word) for word in words)


def is_gap(text: str) -> bool:
    """Whether a cell says, beyond doubt, that nothing was observed."""
    return _GAP.fullmatch(fold(text).strip("\"'")) is not None


def read_level(variable: Variable, text: str, *, missing: Collection[str], has_all: bool) -> int:
    """The level that a cell holds, or `UNSEEN`. A declared value is never taken for a gap.

    `missing` are the user's own marks for a gap. `has_all` says that the column has every value.
    """
    if (level := value_level(variable, text)) is not None:
        return level
    word, name = fold(text), variable.name
    if is_gap(text) or is_among(text, missing) or (has_all and _PERHAPS_GAP.fullmatch(word)):
        return UNSEEN
    _check_calculated(text)
    choices = listing(map(spelled, variable.values), last="or")
    if_gap = f"If it means that {name} was not observed, pass {option('missing', text[:60])}."
    if word == "none" or _PERHAPS_GAP.fullmatch(word):
        raise DsepError(
            f'"{text}" may be a value of {name}, or a gap. {if_gap} If it is a value, write '
            f"{choices} in its place, or list it in the values of {name}."
        )
    raise DsepError(f'"{text[:60]}" is not a value of {name}. Use {choices}. {if_gap}')


def read_count(text: str) -> int:
    """A whole number of cases.

    >>> read_count("12"), read_count("12.0"), read_count("1,234")
    (12, 12, 1234)
    """
    _check_calculated(text)
    whole = sorted(int(n) for n in numbers(text) if n >= 0 and n.is_integer())
    if len(whole) > 1:
        raise DsepError(f'"{text}" could be {whole[0]} or {whole[1]} cases. Write digits alone.')
    if not whole:
        raise DsepError(f'"{text[:60]}" is not a count. Give a whole number of cases, 0 or more.')
    if whole[0] > MAX_CASES:
        raise LimitError(f"A count is at most {MAX_CASES:,}. Check this one.")
    return whole[0]


def _check_calculated(text: str) -> None:
    if text.startswith("="):
        raise DsepError(
            "The formula has no saved result. Open the file in a spreadsheet program, let it "
            "calculate, and save it."
        )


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
        word = fold(text)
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
