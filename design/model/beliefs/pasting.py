"""Lines of a study file for a user to paste and change."""

import json
import math
from collections.abc import Sequence

import numpy as np

from dsep.design.model.beliefs.types import Signature, levels_at
from dsep.design.model.beliefs.words import setting_in_words
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import spelled


def example_line(signature: Signature, signs: Sequence[str], most: int = 2) -> str:
    """Chances that rise with the causes: for each setting, or past `most`, for the first parent.

    >>> from dsep.design.query.variables import Variable
    >>> example_line(Signature(Variable("Y"), (Variable("X"),)), "+")
    'chances = { "X==0" = 0.1, "X==1" = 0.9 }'
    """
    shape = signature.shape
    if not shape:
        return f"chances = {_row(signature, 0.5)}"
    if math.prod(shape) <= most:
        heights = [levels_at(shape, place) / (each - 1) for place, each in enumerate(shape)]
        rising = [1 - h if sign == "-" else h for h, sign in zip(heights, signs, strict=True)]
        rows = {
            toml_text(setting_in_words(signature, setting)): height
            for setting, height in enumerate(np.mean(rising, axis=0).tolist())
        }
    else:
        first = signature.parents[0]
        lowest = first.values[-1 if signs[0] == "-" else 0]
        rows = {toml_text(f"{quoted(first.name)}=={spelled(lowest)}"): 0, "otherwise": 1}
    cells = (f"{text} = {_row(signature, height)}" for text, height in rows.items())
    return f"chances = {{ {', '.join(cells)} }}"


def _row(signature: Signature, height: float) -> str:
    """Chances that go from the lowest value to the highest as `height` goes from 0 to 1."""
    node, chance = signature.node, round(0.1 + 0.8 * height, 2)
    if node.size == 2:
        return f"{chance:g}" if node.has_a_yes else f"[{1 - chance:g}, {chance:g}]"
    ends = [round(0.8 * (1 - chance), 3), round(0.8 * chance, 3)]
    return str([ends[0], 0.2, *[0] * (node.size - 3), ends[1]])


def section(name: str) -> str:
    """The header under which a node's keys go."""
    return f"[nodes.{name if name.isascii() and name.isidentifier() else toml_text(name)}]"


def toml_text(text: str) -> str:
    """A TOML string, which JSON's escapes also make."""
    if '"' in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
