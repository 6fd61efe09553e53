"""Beliefs of any kind about a node, as a table of chances."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from dsep.design.arrays import Floats
from dsep.design.inference.responses import response_table
from dsep.design.limits import MAX_TABLED_SETTINGS
from dsep.design.model.beliefs.words import setting_in_words
from dsep.design.model.causal import CausalModel
from dsep.design.model.nodes import Node
from dsep.design.query.variables import Value
from dsep.display import Block, Cell, Table
from dsep.errors import LimitError
from dsep.results import Result

SHOWN_SETTINGS = 64


class Chance(NamedTuple):
    """The chance that `node` takes `value`, were its parents set as in `where`."""

    node: str
    where: str
    value: Value
    chance: float


@dataclass(frozen=True, repr=False, eq=False)
class ChanceTable(Result):
    """`table` is [setting, level], with the first parent varying fastest."""

    row_type = Chance

    node: Node
    table: Floats

    def settings(self) -> Iterator[tuple[str, dict[Value, float]]]:
        """Each setting as a statement, with the chance of each value there."""
        for setting, row in enumerate(self.table):
            chances = dict(zip(self.node.variable.values, row.round(15).tolist(), strict=True))
            yield setting_in_words(self.node.signature, setting), chances

    def records(self) -> Iterator[Chance]:
        """One for each setting and value."""
        for where, chances in self.settings():
            yield from (Chance(self.node.name, where, *each) for each in chances.items())

    def blocks(self) -> Iterator[Block]:
        """The table, a row for each setting."""
        node = self.node
        yield f"The chance of each value of {node.title}" + (
            ", were its causes set." if node.parents else "."
        )
        shown = islice(self.settings(), SHOWN_SETTINGS)
        rows: list[list[Cell]] = [[w or "always", *row.values()] for w, row in shown]
        yield Table(["where", *map(str, node.variable.values)], rows, len(self.table) - len(rows))
        yield from node.clashes


def chance_table(model: CausalModel, name: str) -> ChanceTable:
    """What the beliefs about one node come to.

    >>> chance_table(CausalModel("X -> Y", signs="+"), "Y").table.round(2).tolist()
    [[0.67, 0.33], [0.33, 0.67]]
    """
    node = model.node(name)
    if (settings := math.prod(node.signature.shape)) > MAX_TABLED_SETTINGS:
        raise LimitError(
            f"The parents of {name} have {settings:,} settings, too many for a table. Ask for "
            "one as a query, with the parents set in brackets."
        )
    return ChanceTable(node, response_table(model.nodes, name))
