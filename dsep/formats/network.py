"""A Bayesian network as plain data, and the checks that its four file formats share."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from dsep.errors import DsepError, LimitError, at, unknown
from dsep.formats.attributes import Attributes, attributed_graph
from dsep.graph import Graph
from dsep.wording import counted

MAX_NETWORK_CHANCES = 5_000_000
"""The most numbers that the tables of one network may hold."""

ROUNDING = 0.005
"""How far from 1 a row may add up, as a rounded one does. It is then rescaled."""

Setting = tuple[str, ...]
"""One value for each parent."""

WrittenRow = tuple[Setting, Sequence[str]]
"""A setting, and the chances of the node's values as the file spells them."""


@dataclass(frozen=True)
class NodeTable:
    """`chances[i]...[k][v]` is the chance of `values[v]` when `parents` take values i, ..., k."""

    values: tuple[str, ...]
    parents: tuple[str, ...]
    chances: list[Any]


@dataclass(frozen=True)
class BayesianNetwork:
    """A graph, and a table for each of its nodes."""

    graph: Graph
    tables: Mapping[str, NodeTable]


@dataclass(frozen=True)
class TableShape:
    """The values of a node and of each of its parents, which say what rows its table needs."""

    values: tuple[str, ...]
    parents: Mapping[str, tuple[str, ...]]

    @property
    def size(self) -> int:
        """The number of chances in the table."""
        return len(self.values) * math.prod(map(len, self.parents.values()))

    def settings(self) -> Iterator[Setting]:
        """Every setting, with the last parent varying fastest."""
        return product(*self.parents.values())

    def in_order(self, numbers: Sequence[str]) -> Iterator[WrittenRow]:
        """The rows of a table that lists its numbers setting by setting, and names none."""
        if len(numbers) > self.size:
            raise DsepError(
                f"It has {len(numbers):,} chances where {self.size:,} are needed. "
                "Remove the row that is repeated."
            )
        width = len(self.values)
        rows = (numbers[start : start + width] for start in range(0, len(numbers), width))
        return zip(self.settings(), rows, strict=False)

    def name(self, setting: Setting) -> str:
        """What a message calls a row."""
        pairs = (f"{parent}={value}" for parent, value in zip(self.parents, setting, strict=True))
        return f"The row for {', '.join(pairs)}" if setting else "The row"


@dataclass(frozen=True)
class Declaration:
    """A node as a file declares it."""

    node: str
    values: Callable[[], Iterable[str]]
    attributes: Attributes = field(default_factory=dict)


@dataclass(frozen=True)
class Definition:
    """A node's parents and table as a file gives them."""

    node: str
    parents: Sequence[str]
    rows: Callable[[TableShape], Iterable[WrittenRow]]


@dataclass(frozen=True)
class NetworkFile:
    """What a file says. Values and rows are read on demand, since the graph needs neither."""

    declarations: Sequence[Declaration]
    definitions: Sequence[Definition]

    @classmethod
    def of(cls, parts: Sequence[object]) -> "NetworkFile":
        """The file that has these parts, in any order, among others that say nothing of it."""
        return cls(
            [part for part in parts if isinstance(part, Declaration)],
            [part for part in parts if isinstance(part, Definition)],
        )

    def graph(self) -> Graph:
        """The nodes and arrows."""
        declared = Counter(each.node for each in self.declarations)
        defined = Counter(each.node for each in self.definitions)
        for each in self.definitions:
            for name in (each.node, *each.parents):
                if name not in declared:
                    raise unknown(name, "a declared variable", declared)
        for node in declared:
            if not declared[node] == defined[node] == 1:
                raise DsepError(
                    f"{node} has {counted(declared[node], 'declaration')} and "
                    f"{counted(defined[node], 'table')}. Give it one of each."
                )
        return attributed_graph(
            {each.node: each.attributes for each in self.declarations},
            [(parent, each.node, {}) for each in self.definitions for parent in each.parents],
        )

    def network(self) -> BayesianNetwork:
        """The graph with its tables, each of them checked."""
        graph = self.graph()
        values = {each.node: _values(each) for each in self.declarations}
        shapes = {
            each.node: TableShape(values[each.node], {name: values[name] for name in each.parents})
            for each in self.definitions
        }
        if sum(shape.size for shape in shapes.values()) > MAX_NETWORK_CHANCES:
            raise LimitError(
                f"The tables hold over {MAX_NETWORK_CHANCES:,} chances. Use a part of them."
            )
        tables = {each.node: _table(each, shapes[each.node]) for each in self.definitions}
        return BayesianNetwork(graph, {node: tables[node] for node in graph.nodes})


def _values(declaration: Declaration) -> tuple[str, ...]:
    with at(declaration.node):
        values = tuple(declaration.values())
        if not values or not all(values) or len(set(values)) < len(values):
            raise DsepError("Its values are missing or repeated. Give each a name of its own.")
    return values


def _table(definition: Definition, shape: TableShape) -> NodeTable:
    with at(f"the table of {definition.node}"):
        if len(shape.parents) < len(definition.parents):
            raise DsepError("It lists a parent twice. List each once.")
        rows: dict[Setting, list[float]] = {}
        settings = dict.fromkeys(shape.settings())
        for setting, numbers in definition.rows(shape):
            if setting not in settings:
                _refuse_setting(setting, shape)
            if setting in rows:
                raise DsepError(f"{shape.name(setting)} is given twice. Keep one.")
            rows[setting] = _chances(numbers, setting, shape)
        for setting in settings:
            if setting not in rows:
                raise DsepError(f"{shape.name(setting)} is missing. Add it.")
    nested: list[Any] = [rows[setting] for setting in settings]
    for size in map(len, reversed(list(shape.parents.values()))):
        nested = [nested[start : start + size] for start in range(0, len(nested), size)]
    return NodeTable(shape.values, tuple(shape.parents), nested[0])


def _refuse_setting(setting: Setting, shape: TableShape) -> None:
    if len(setting) != len(shape.parents):
        raise DsepError(
            f"The row ({', '.join(setting)}) does not fit {counted(len(shape.parents), 'parent')}"
            ". Name one value of each."
        )
    for value, (parent, values) in zip(setting, shape.parents.items(), strict=True):
        if value not in values:
            with at(f"row ({', '.join(setting)})"):
                raise unknown(value, f"a value of {parent}", values)


def _chances(numbers: Sequence[str], setting: Setting, shape: TableShape) -> list[float]:
    try:
        chances = list(map(float, numbers))
    except ValueError:
        chances = []
    total = sum(chances)
    if len(chances) != len(shape.values) or min(chances) < 0 or math.isnan(total):
        raise DsepError(
            f'{shape.name(setting)} reads "{" ".join(numbers):.80}". '
            f"Give {counted(len(shape.values), 'chance')} from 0 to 1, one for each value."
        )
    if abs(total - 1) > ROUNDING:
        raise DsepError(f"{shape.name(setting)} adds up to {total:.6g}. Make it add up to 1.")
    return [chance / total for chance in chances]
