"""One copy of each node for each distinct world that a question needs."""

from collections.abc import Iterable, Mapping
from functools import reduce

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.limits import MAX_NODE_COPIES, MAX_QUERY_VALUES
from dsep.design.model.network import Network, Slot, constant
from dsep.design.model.nodes import Node
from dsep.design.query.expressions import (
    ArrowIsReal,
    Constant,
    Expression,
    Outcome,
    World,
    operate,
    outcomes,
)
from dsep.errors import LimitError
from dsep.graph import Graph

Quantity = tuple[Slot, Floats]
"""A slot, and the number that each of its levels stands for."""


class Worlds:
    """Builds the variables of a network. Copies of a node whose inputs agree are one variable.

    An observed node passes its level on as a constant. So where X=1 was seen, the world in which
    X is set to 1 turns out to be the real one, and costs nothing.
    """

    def __init__(
        self, graph: Graph, nodes: Mapping[str, Node], observed: Mapping[str, int]
    ) -> None:
        self.graph, self.nodes, self.observed = graph, nodes, observed
        self.network = Network()
        self._places = {name: place for place, name in enumerate(graph.nodes)}
        self.copies: dict[str, dict[tuple[Slot, ...], int]] = {}
        self.real: dict[str, int] = {}
        self._slots: dict[World, dict[str, Slot]] = {}
        self._seen: dict[int, Slot] = {}
        self._applied: dict[int, Quantity] = {}

    def build(self, real: Iterable[str], expressions: Iterable[Expression]) -> None:
        """Make the copies that these nodes of the real world, and these expressions, need."""
        asked: dict[World, set[str]] = {(): {*real, *self.observed}}
        for expression in expressions:
            for outcome in outcomes(expression):
                asked.setdefault(outcome.world, set()).add(outcome.node)
        for world, names in asked.items():  # the real world first, and inner before outer
            self._build(world, names)
            if len(self._slots) > 100 and sum(map(len, self._slots.values())) > MAX_NODE_COPIES:
                raise LimitError("The query spans too many worlds. Use fewer wildcards or terms.")

    def _build(self, world: World, names: set[str]) -> None:
        slots = {name: self._setting(name, to) for name, to in world}
        needed = self.graph.ancestors(names, stop=slots)
        for name in sorted(needed, key=self._places.__getitem__):
            node = self.nodes[name]
            inputs = tuple([slots[parent] for parent in node.parents])
            copies = self.copies.setdefault(name, {})
            if inputs not in copies:
                copies[inputs] = self.network.variable(name, node.variable.size)
            copy = copies[inputs]
            if not world:
                self.real[name] = copy
                if name in self.observed:
                    self._seen[copy] = constant(self.observed[name])
                    self.network.weigh(copy, np.eye(node.variable.size)[self.observed[name]])
            slots[name] = self._seen.get(copy, copy)
        self._slots[world] = slots

    def _setting(self, name: str, to: int | Outcome) -> Slot:
        if isinstance(to, int):
            return constant(to)
        if to.node == name:
            return self._slot(to)
        # In Y[X=M] a copy of M feeds another copy of M, and no table can hold a variable twice.
        return self.network.gate(name, np.arange(self.nodes[name].variable.size), [self._slot(to)])

    def _slot(self, outcome: Outcome) -> Slot:
        return self._slots[outcome.world][outcome.node]

    def quantity(self, expression: Expression) -> Quantity:
        """Compute an expression inside the network, one small gate for each operator."""
        if isinstance(expression, Constant):
            return constant(0), np.array([expression.value], dtype=float)
        if isinstance(expression, Outcome):
            numbers = np.array(self.nodes[expression.node].variable.numbers, dtype=float)
            slot = self._slot(expression)
            return (constant(0), numbers[[~slot]]) if slot < 0 else (slot, numbers)
        if isinstance(expression, ArrowIsReal):
            switch = self.network.switch(expression.cause, expression.effect, expression.chance)
            return switch, np.array([0.0, 1.0])
        if id(expression) not in self._applied:  # several items can be about one statement
            first, *rest = map(self.quantity, expression.operands)
            if not rest:
                first = first[0], operate(expression.operator, first[1])
            found = reduce(lambda a, b: self._combine(expression.operator, a, b), rest, first)
            self._applied[id(expression)] = found
        return self._applied[id(expression)]

    def _combine(self, operator: str, left: Quantity, right: Quantity) -> Quantity:
        (a, first), (b, second) = left, right
        if a < 0 or b < 0 or a == b:
            return max(a, b), operate(operator, first, second)
        if len(first) * len(second) > MAX_QUERY_VALUES:
            raise LimitError("The query can take too many different values. Simplify it.")
        results = operate(operator, first[:, None], second)
        numbers, function = np.unique(results, return_inverse=True)
        return self.network.gate("", function.reshape(results.shape), [a, b]), numbers
