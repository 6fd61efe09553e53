"""What a query means, once its names and values are known to be right."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.query.variables import Variable
from dsep.errors import DsepError
from dsep.graph import Graph


@dataclass(frozen=True)
class Constant:
    """A number."""

    value: float


@dataclass(frozen=True)
class Outcome:
    """The value of `node` in a world where some nodes are set: to a level, or to an outcome."""

    node: str
    world: World = ()


@dataclass(frozen=True)
class ArrowIsReal:
    """Whether a doubtful arrow is real, as it is with this `chance`."""

    cause: str
    effect: str
    chance: float


@dataclass(frozen=True)
class Apply:
    """An operator of `UNARY` on one operand, or of `BINARY` folded over several."""

    operator: str
    operands: tuple[Expression, ...]


World = tuple[tuple[str, int | Outcome], ...]
Expression = Constant | Outcome | ArrowIsReal | Apply


def _tidy(values: Any) -> Any:
    """Round away the error of decimal fractions, so that 0.1 + 0.2 == 0.3."""
    return np.where(np.abs(values) < 1e3, np.round(np.clip(values, -1e3, 1e3), 12), values)


COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
BINARY = COMPARISONS | {
    "&": np.logical_and,
    "|": np.logical_or,
    "+": lambda a, b: _tidy(a + b),
    "*": lambda a, b: _tidy(a * b),
}
UNARY: dict[str, Callable[[Any], Any]] = {"!": np.logical_not, "-": np.negative, "abs": np.abs}
LOGICAL = frozenset({*COMPARISONS, "&", "|", "!"})


def operate(operator: str, *operands: Floats) -> Floats:
    """One step of arithmetic or logic, in which true is 1 and false is 0."""
    function: Any = UNARY[operator] if len(operands) == 1 else BINARY[operator]
    with np.errstate(over="ignore", invalid="ignore"):
        result: Floats = np.asarray(function(*operands), dtype=np.float64) + 0.0
    return result


def evaluate(expression: Expression, lookup: Callable[[Outcome], Floats]) -> Floats:
    """The value of `expression` over arrays, given the numbers that each outcome takes."""
    if isinstance(expression, Constant):
        return np.asarray(expression.value, dtype=float)
    if isinstance(expression, Outcome):
        return np.asarray(lookup(expression), dtype=float)
    if isinstance(expression, ArrowIsReal):
        raise DsepError("arrow(...) of a doubtful arrow cannot be used here. Leave it out.")
    operands = [evaluate(operand, lookup) for operand in expression.operands]
    if len(operands) == 1:
        return operate(expression.operator, *operands)
    return reduce(lambda a, b: operate(expression.operator, a, b), operands)


def outcomes(expression: Expression) -> Iterator[Outcome]:
    """Every outcome that `expression` mentions, inner ones before those that they help to set."""
    if isinstance(expression, Apply):
        for operand in expression.operands:
            yield from outcomes(operand)
    elif isinstance(expression, Outcome):
        for _, setting in expression.world:
            if isinstance(setting, Outcome):
                yield from outcomes(setting)
        yield expression


def arrows(expression: Expression) -> Iterator[ArrowIsReal]:
    """Every doubtful arrow that `expression` asks about."""
    if isinstance(expression, Apply):
        for operand in expression.operands:
            yield from arrows(operand)
    elif isinstance(expression, ArrowIsReal):
        yield expression


def is_statement(expression: Expression) -> bool:
    """Whether `expression` is true or false by its form."""
    if isinstance(expression, Apply):
        return expression.operator in LOGICAL
    if isinstance(expression, Constant):
        return expression.value in (0, 1)
    return isinstance(expression, ArrowIsReal)


def mentioned(statement: Expression | None) -> frozenset[str]:
    """The nodes that a statement is about."""
    return frozenset(each.node for each in outcomes(statement)) if statement else frozenset()


def holds(
    statement: Expression, levels: Mapping[str, Integers], variables: Mapping[str, Variable]
) -> Flags:
    """Where a statement about the real world is true."""
    values = evaluate(statement, lambda o: np.array(variables[o.node].numbers)[levels[o.node]])
    return np.asarray(values != 0)


def conjuncts(statement: Expression) -> Iterator[Expression]:
    """The parts of `statement` that must all hold."""
    if isinstance(statement, Apply) and statement.operator == "&":
        for operand in statement.operands:
            yield from conjuncts(operand)
    else:
        yield statement


def deciding_nodes(graph: Graph, expression: Expression) -> frozenset[str]:
    """The nodes whose types together decide `expression`: its θ set.

    >>> effect = Outcome("Y", (("X", 1),))
    >>> sorted(deciding_nodes(Graph.parse("Z -> X -> M -> Y"), effect))
    ['M', 'Y']
    """
    asked: dict[frozenset[str], set[str]] = {}
    for outcome in outcomes(expression):
        asked.setdefault(frozenset(dict(outcome.world)), set()).add(outcome.node)
    doubted = frozenset(arrow.effect for arrow in arrows(expression))
    return doubted.union(*(graph.ancestors(nodes, stop=cut) for cut, nodes in asked.items()))
