"""Reading `chances`: rows about a node's parents, checked, into a table of every setting."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dsep.design.arrays import Flags, Floats
from dsep.design.limits import MAX_SETTINGS
from dsep.design.model.beliefs.pasting import toml_text
from dsep.design.model.beliefs.selectors import settings_where
from dsep.design.model.beliefs.types import Signature
from dsep.design.model.beliefs.words import setting_in_words
from dsep.design.query.variables import Variable, spelled
from dsep.errors import DsepError, LimitError, at
from dsep.wording import counted, listing

OTHERWISE = "otherwise"

ROUNDING = 1e-6
"""How far a row may miss a total of 1."""


def read_chances(signature: Signature, chances: Any) -> Floats:
    """[setting, level], from any of the ways to write `chances`."""
    node, settings = signature.node, math.prod(signature.shape)
    if not signature.parents:
        is_wrapped = isinstance(chances, Sequence) and len(chances) == 1
        return _row(node, chances[0] if is_wrapped else chances)[None]
    if settings * node.size > 4 * MAX_SETTINGS:
        raise LimitError(
            f"The parents of {node.name} have too many settings for a table. Give strengths, or "
            "gather some parents into a node of their own."
        )
    if isinstance(chances, Mapping):
        table = np.empty((settings, node.size))
        for text, where in row_settings(signature, list(chances)).items():
            with at(f'"{text}"'):
                table[where] = _row(node, chances[text])
        return table
    if not isinstance(chances, Sequence) or not all(isinstance(r, Sequence) for r in chances):
        raise DsepError(
            f"{node.name} has parents, so say when each chance holds, as in "
            f"{{ '{setting_in_words(signature, 0)}' = {_example(node)}, {OTHERWISE} = ... }}."
        )
    return _listed_rows(signature, chances)


def row_settings(signature: Signature, rows: Sequence[str]) -> dict[str, Flags]:
    """The settings that each row holds at. Every setting must have exactly one."""
    found: dict[str, Flags] = {}
    is_left = np.ones(math.prod(signature.shape), dtype=bool)
    for text in sorted(rows, key=_is_otherwise):
        with at(f'"{text}"'):
            where = is_left if _is_otherwise(text) else settings_where(text, signature)
            if not where.any():
                raise DsepError("No setting of the parents is left for this row. Remove it.")
            if (is_repeated := where & ~is_left).any():
                setting = int(is_repeated.argmax())
                other = next(row for row, own in found.items() if own[setting])
                raise DsepError(
                    f'This row and "{other}" both hold where '
                    f"{setting_in_words(signature, setting)}. Give each setting one row."
                )
        found[text], is_left = where, is_left & ~where
    if is_left.any():
        missing = [setting_in_words(signature, int(each)) for each in np.flatnonzero(is_left)[:3]]
        more = f" (and {is_left.sum() - 3:,} more)" * bool(is_left.sum() > 3)
        raise DsepError(
            f"No row holds where {listing(missing, last='or')}{more}. Add one for each, "
            f"or a row called {OTHERWISE}."
        )
    return found


def _is_otherwise(text: str) -> bool:
    return text.strip().casefold() == OTHERWISE


def _listed_rows(signature: Signature, rows: Sequence[Sequence[float]]) -> Floats:
    """One list for each setting, in the order of a label's digits."""
    node, settings = signature.node, math.prod(signature.shape)
    signature.check_order("A list of rows")
    if len(rows) != settings:
        raise DsepError(
            f"There are {counted(len(rows), 'row')}, but the parents of {node.name} have "
            f"{settings:,} settings. Give one row for each."
        )
    for number, setting in enumerate(signature.in_listed_order(np.arange(settings)).tolist()):
        if len(rows[number]) != node.size or abs(sum(rows[number]) - 1) > ROUNDING:
            with at(f"row {number + 1} ({setting_in_words(signature, setting)})"):
                _row(node, rows[number])
    table = signature.in_listed_order(np.array(rows, dtype=float))
    table = table[:, ::-1] if node.is_reversed else table
    return np.asarray(table / table.sum(axis=1, keepdims=True))


def _row(node: Variable, row: float | Sequence[float] | Mapping[str, float]) -> Floats:
    """The chance of each level, from that of the value 1, a list, or a table by value."""
    if isinstance(row, Mapping):
        chances = np.zeros(node.size)
        levels = [node.level(node.read(value)) for value in row]
        np.add.at(chances, levels, list(row.values()))
        if len(set(levels)) < len(levels):
            raise DsepError(f"Name each value of {node.name} once.")
        if len(levels) == node.size - 1:  # the value left out takes the rest
            chances[np.setdiff1d(range(node.size), levels)] = max(1 - chances.sum(), 0)
    elif isinstance(row, Sequence):
        chances = np.array(row[::-1] if node.is_reversed else row, dtype=float)
    elif node.size == 2 and not node.has_a_yes:
        first, second = (f"{toml_text(str(value))} = " for value in node.values)
        raise DsepError(
            f"One number does not say which value of {node.name} it is the chance of. Give one "
            f"for each, as in {{ {first}{row:g}, {second}{1 - row:g} }}."
        )
    else:
        chances = np.array([1 - row, row], dtype=float)
    if chances.shape != (node.size,):
        values = listing(map(spelled, node.listed))
        raise DsepError(f"Give {node.size} chances, for {values}, as in {_example(node, True)}.")
    if abs(chances.sum() - 1) > ROUNDING:
        raise DsepError(f"These chances add up to {chances.sum():.10g}. Make them add up to 1.")
    return np.asarray(chances / chances.sum())


def _example(node: Variable, in_full: bool = False) -> str:
    if node.has_a_yes and not in_full:
        return "0.3"
    return str([0.7, 0.3] if node.size == 2 else [0.5, 0.3, 0.2, *[0] * (node.size - 3)])
