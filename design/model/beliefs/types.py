"""Nodal types: what a node would do at each setting of its parents.

A *setting* gives every parent a level. Settings are numbered with the first parent varying
fastest, which is the order of the digits in a type's label.
"""

from __future__ import annotations

import math
import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.query.variables import Value, Variable
from dsep.errors import DsepError

Entry = TypeVar("Entry", bound=np.generic)


@dataclass(frozen=True)
class Signature:
    """A node and its parents, in the order of a label's digits."""

    node: Variable
    parents: tuple[Variable, ...]
    order_is_stated: bool = True

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """How many values each parent has."""
        return tuple(parent.size for parent in self.parents)

    @property
    def variables(self) -> dict[str, Variable]:
        """The node and its parents, by name."""
        return {variable.name: variable for variable in (self.node, *self.parents)}

    @property
    def digits(self) -> str:
        """The character for each level: its value if all are digits, and otherwise its place."""
        digits = _digits(self.node.listed)
        return digits[::-1] if self.node.is_reversed else digits

    def check_order(self, subject: str) -> None:
        """Refuse a `subject` that depends on the order of the parents, unless that is stated."""
        if not self.order_is_stated:
            name, parents = self.node.name, ", ".join(f'"{p.name}"' for p in self.parents)
            raise DsepError(
                f"{subject} depends on the order of {name}'s parents. State it for {name}, "
                f"the one that varies fastest first:\n  parents = [{parents}]"
            )

    def no_parent(self, name: str) -> str:
        """The sentence for a name that should have been that of a parent."""
        parents = ", ".join(parent.name for parent in self.parents)
        whose = f"its parents are {parents}" if parents else "it has none"
        return f'"{name}" is not a parent of {self.node.name} ({whose}).'

    def in_listed_order(self, rows: NDArray[Entry]) -> NDArray[Entry]:
        """`rows`, one a setting, as the user lists the parents' values; or back from that order."""
        axes = [place for place, parent in enumerate(self.parents[::-1]) if parent.is_reversed]
        if not axes:
            return rows
        return np.flip(rows.reshape(*self.shape[::-1], -1), tuple(axes)).reshape(rows.shape)

    def label(self, responses: Integers) -> str:
        """The label of one type. A node with no parents goes by its value."""
        if not self.parents:
            return str(self.node.values[responses[0]])
        digits, responses = self.digits, self.in_listed_order(responses)
        if len(digits) < self.node.size:
            return ",".join(map(str, responses.tolist()))
        return np.frombuffer(digits.encode(), np.uint8)[responses].tobytes().decode()


@dataclass(frozen=True, eq=False)
class Types:
    """Listed types: `responses[type, setting]` is a level. Nodes that are alike share one list."""

    responses: Integers
    shape: tuple[int, ...]
    size: int

    @classmethod
    def of(cls, signature: Signature, rows: Integers) -> tuple[Types, Integers]:
        """The distinct `rows`, in the book's order (00, 10, 01, 11), and which each row is."""
        backwards, which = distinct_rows(rows[:, ::-1].astype(np.uint8))
        return cls(backwards[:, ::-1].copy(), signature.shape, signature.node.size), which

    def __post_init__(self) -> None:
        self.responses.flags.writeable = False

    def __len__(self) -> int:
        return len(self.responses)

    def where(self, chosen: Integers | Flags) -> Types:
        """Some of these types."""
        return Types(self.responses[chosen], self.shape, self.size)

    def effects(self, place: int) -> Integers:
        """[type, step]: how far the node moves at each step up of one parent, the others fixed."""
        cube = self.responses.reshape(len(self), *self.shape[::-1]).astype(np.int16)
        return np.diff(cube, axis=-1 - place).reshape(len(self), -1)


@lru_cache
def _digits(declared: tuple[Value, ...]) -> str:
    """Places are letters where a digit could be taken for another value, as with -1, 0 and 1."""
    values = [str(value) for value in declared]
    if all(value in string.digits and len(value) == 1 for value in values):
        return "".join(values)
    places = (string.digits + string.ascii_lowercase)[: len(values)]
    clash = any(place in values and place != at for place, at in zip(places, values, strict=False))
    return string.ascii_lowercase[: len(values)] if clash else places


def strides(shape: tuple[int, ...]) -> list[int]:
    """What one level of each parent adds to the number of a setting."""
    return [math.prod(shape[:parent]) for parent in range(len(shape))]


def setting_of(shape: tuple[int, ...], levels: Sequence[Integers]) -> Integers:
    """The number of the setting at which the parents have these levels."""
    terms = (
        stride * level.astype(int) for stride, level in zip(strides(shape), levels, strict=True)
    )
    return sum(terms, start=np.array(0))


def levels_at(shape: tuple[int, ...], parent: int) -> Integers:
    """One parent's level at each setting.

    >>> levels_at((2, 2), 0).tolist(), levels_at((2, 2), 1).tolist()
    ([0, 1, 0, 1], [0, 0, 1, 1])
    """
    return np.arange(math.prod(shape)) // math.prod(shape[:parent]) % shape[parent]


def merged_types(signature: Signature, responses: Integers, shares: Floats) -> tuple[Types, Floats]:
    """The distinct rows of `responses` that have any of the `shares`, [draw, row], and theirs."""
    used = shares.any(axis=0)
    types, which = Types.of(signature, responses[used])
    totals = np.zeros((len(types), len(shares)))
    np.add.at(totals, which, shares[:, used].T)
    return types, totals.T


def distinct_rows(rows: Integers) -> tuple[Integers, Integers]:
    """The distinct rows, and which of them each row is. Quick on long rows, unlike `np.unique`."""
    rows = np.ascontiguousarray(rows)
    keys = rows.view(f"V{rows.shape[1] * rows.itemsize}")[:, 0]
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return rows[first], which
