"""From syntax to meaning: every name and value is checked against the model, once, here."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product

from dsep.design.limits import MAX_EXPANSION
from dsep.design.query.effects import EFFECTS, joined
from dsep.design.query.expressions import (
    COMPARISONS,
    LOGICAL,
    Apply,
    ArrowIsReal,
    Constant,
    Expression,
    Outcome,
    conjuncts,
    is_statement,
)
from dsep.design.query.grammar import Syntax, has_bar, parse_query, quoted
from dsep.design.query.variables import Value, Variable
from dsep.errors import DsepError, LimitError, unknown
from dsep.graph import Edge
from dsep.syntax import pointing_at

THEORY = "theory"
CONSTANTS = {"TRUE": 1.0, "FALSE": 0.0}


@dataclass(frozen=True)
class Condition:
    """A statement known to hold, with the words that the user gave it in."""

    text: str
    statement: Expression


@dataclass(frozen=True)
class Query:
    """A query, and the conditions written after its `:|:`.

    If the query is just a node, in any world, or just `theory`, that is its `subject`.
    """

    text: str
    expression: Expression
    given: tuple[Condition, ...] = ()
    subject: Variable | None = None

    @property
    def names(self) -> tuple[str, ...] | None:
        """What its values 0, 1, 2... are called, if it asks which of some named values holds."""
        subject = self.subject
        return tuple(map(str, subject.values)) if subject and subject.is_named else None


@dataclass(frozen=True)
class Context:
    """What a text can speak of beside nodes.

    `arrows` has each arrow's chance of being real. Among rival `theories`, a text is bound once
    under each, and `theory` is the place of the one that is then true.
    """

    arrows: Callable[[Edge], float] | None = None
    theories: tuple[str, ...] = ()
    theory: int = 0

    def variables(self, nodes: Mapping[str, Variable]) -> Mapping[str, Variable]:
        """The nodes, and `theory` if there are rivals."""
        return {**nodes, THEORY: Variable(THEORY, self.theories)} if self.theories else nodes


NODES_ALONE = Context()


def read_query(
    text: str,
    variables: Mapping[str, Variable],
    context: Context = NODES_ALONE,
    *,
    others: Iterable[str] = (),
) -> Query:
    """Parse and check a query. `others` are further names that could have been meant.

    >>> read_query("Y[X=1] :|: X==0", {"X": Variable("X"), "Y": Variable("Y")}).expression
    Outcome(node='Y', world=(('X', 1),))
    """
    try:
        query, given = parse_query(text)
        binder = Binder(text, context.variables(variables), context, others)
        expression, conditions = binder.scope(query), binder.conditions(given) if given else ()
    except DsepError as error:
        if isinstance(text, str) and has_bar(text):
            error.args = (f'{error}\nA bar means "or". For "given", write :|: instead.',)
        raise
    head = text[: text.rindex(":|:", 0, given.position)] if given else text
    subject = binder.variables.get(query.bare.text) if query.bare.kind == "name" else None
    return Query(head.strip(), expression, conditions, subject)


def read_conditions(
    text: str | None, variables: Mapping[str, Variable], context: Context = NODES_ALONE
) -> tuple[Condition, ...]:
    """Parse and check a statement, split into the parts that must all hold."""
    if not text or (text in ("ALL", "All") and text not in variables):  # as CausalQueries has it
        return ()
    statement, given = parse_query(text)
    binder = Binder(text, context.variables(variables), context)
    if given is not None:
        raise binder.error(given, "Only a query takes :|:. Join conditions with &.")
    return binder.conditions(statement)


def read_statement(text: str, variables: Mapping[str, Variable]) -> Expression:
    """Parse and check something that is true or false."""
    return joined("&", [part.statement for part in read_conditions(text, variables)])


@dataclass(frozen=True)
class Binder:
    """Gives meaning to the pieces of one text. `wildcards` are the levels that `.` stands for."""

    text: str
    variables: Mapping[str, Variable]
    context: Context = NODES_ALONE
    others: Iterable[str] = ()
    wildcards: Mapping[str, int] = field(default_factory=dict)
    repeats: int = 1

    def error(self, syntax: Syntax, problem: object) -> DsepError:
        """An error that points at `syntax`."""
        return pointing_at(self.text, syntax.position, str(problem))

    def conditions(self, syntax: Syntax) -> tuple[Condition, ...]:
        """The conjuncts of a statement that runs to the end of the text."""
        parts = syntax.parts if syntax.kind == "&" and not any(_wildcards(syntax)) else (syntax,)
        ends = [*(part.position for part in parts[1:]), len(self.text)]
        return tuple(
            Condition(self.text[part.position : end].strip().rstrip("& \t\n"), conjunct)
            for part, end in zip(parts, ends, strict=True)
            for conjunct in conjuncts(self.true_or_false(part, self.scope(part)))
        )

    def scope(self, syntax: Syntax) -> Expression:
        """A whole text or a parenthesis: true if it holds at some setting of its wildcards."""
        wild = list(dict.fromkeys(self.variable(setting) for setting in _wildcards(syntax)))
        if not wild:
            return self.bind(syntax)
        repeats = self.repeats * math.prod(variable.size for variable in wild)
        self.check_expansion(repeats * len(self.text) // 10)
        names = [variable.name for variable in wild]
        binders = (
            replace(self, wildcards=dict(zip(names, levels, strict=True)), repeats=repeats)
            for levels in product(*(range(variable.size) for variable in wild))
        )
        return joined("|", [self.true_or_false(syntax, binder.bind(syntax)) for binder in binders])

    def bind(self, syntax: Syntax) -> Expression:
        """The meaning of one piece."""
        kind, parts = syntax.kind, syntax.parts
        if kind == "name":
            if syntax.text in CONSTANTS and syntax.text not in self.variables:
                return Constant(CONSTANTS[syntax.text])
            if self.is_theory(syntax) and not parts:
                return Constant(self.context.theory)
            return self.outcome(syntax)
        if kind == "number":
            return Constant(float(syntax.text))
        if kind == "parenthesis":
            return self.scope(parts[0]) if parts[0].kind in LOGICAL else self.bind(parts[0])
        if kind == "call":
            return self.call(syntax)
        if kind in COMPARISONS:
            return Apply(kind, (self.side(kind, *parts), self.side(kind, *parts[::-1])))
        if kind == "text":
            cure = 'Quotes mark a value, as in Y=="high". Put a node\'s name in `backticks`.'
            raise self.error(syntax, cure)
        if kind == "wildcard":
            raise self.error(syntax, "A wildcard sets a node, as in Y[X=1, M=.].")
        operands = tuple(map(self.bind, parts))
        if kind in LOGICAL:
            operands = tuple(map(self.true_or_false, parts, operands))
        return Apply(kind, operands)

    def is_theory(self, syntax: Syntax) -> bool:
        """Whether `syntax` asks which of the rival theories is true."""
        return bool(self.context.theories) and syntax.text == THEORY

    def variable(self, syntax: Syntax) -> Variable:
        """The node that `syntax` names."""
        name = syntax.text
        if name in self.variables:
            return self.variables[name]
        for other in self.variables:
            if name in other and quoted(other) != other and other in self.text:
                raise self.error(syntax, f"Put this name in backticks: {quoted(other)}.")
        if any(name in variable.values for variable in self.variables.values()):
            raise self.error(syntax, f'Put a value in double quotes: "{name}".')
        if name in self.others:
            raise self.error(syntax, f"{name} is an item, which cannot stand in a statement.")
        kind = "a node or an item" if self.others else "a node"
        raise self.error(syntax, unknown(name, kind, [*self.variables, *self.others]))

    def outcome(self, syntax: Syntax) -> Outcome:
        """`Y`, or `Y[X=1, M=M[X=0]]`."""
        node = self.variable(syntax)
        if any(map(self.is_theory, (syntax, *syntax.parts))):
            raise self.error(syntax, 'A theory is no cause. Compare it, as in theory == "name".')
        world: dict[str, int | Outcome] = {}
        for setting in syntax.parts:
            if setting.text in world:
                raise self.error(setting, f"{setting.text} is set twice. Keep one setting.")
            world[setting.text] = self.setting(self.variable(setting), setting.parts[0].bare)
        return Outcome(node.name, tuple(sorted(world.items())))

    def setting(self, node: Variable, syntax: Syntax) -> int | Outcome:
        """What stands after `node=` in brackets."""
        if syntax.kind == "wildcard":
            return self.wildcards[node.name]
        if (value := _literal(syntax)) is not None:
            return self.level(node, value, syntax)
        if syntax.kind != "name" or self.variable(syntax).values != node.values:
            cure = f"Set {node.name} to one of its values, or to an outcome with the same values."
            raise self.error(syntax, cure)
        return self.outcome(syntax)

    def level(self, node: Variable, value: Value, syntax: Syntax) -> int:
        """The level of a value written at `syntax`."""
        try:
            return node.level(value)
        except DsepError as error:
            raise self.error(syntax, error) from None

    def side(self, comparator: str, syntax: Syntax, other: Syntax) -> Expression:
        """One side of a comparison. A value set against a node must be one of that node's."""
        value, other = _literal(syntax.bare), other.bare
        if value is not None and other.kind == "name":
            node = self.variable(other)
            if node.is_named or isinstance(value, str) or comparator in ("==", "!="):
                return Constant(node.numbers[self.level(node, value, syntax)])
        if isinstance(value, float) and other.kind == "number" and other.text in self.variables:
            cure = f"Put a node's name in backticks if it is a number: `{other.text}`."
            raise self.error(other, cure)
        if syntax.kind == other.kind == "name":
            a, b = self.variable(syntax), self.variable(other)
            if a.is_named and b.is_named and a.values != b.values:
                problem = f"{a.name} and {b.name} have different values. Compare each with its own."
                raise self.error(syntax, problem)
        return self.bind(syntax)

    def call(self, syntax: Syntax) -> Expression:
        """`te(X, Y)` and its like."""
        if syntax.text == "abs" and len(syntax.parts) == 1:
            return Apply("abs", (self.bind(syntax.parts[0]),))
        functions = {**EFFECTS, "arrow": (2, self.arrow)} if self.context.arrows else EFFECTS
        if syntax.text not in functions:
            raise self.error(syntax, unknown(syntax.text, "a function of queries", functions))
        count, build = functions[syntax.text]
        names = {part.text for part in syntax.parts if part.text and not part.parts}
        if (
            len(names) != count
            or len(syntax.parts) != count
            or any(map(self.is_theory, syntax.parts))
        ):
            example = f"{syntax.text}({'X, Y' if count == 2 else 'X1, X2, Y'})"
            raise self.error(syntax, f"Name {count} different nodes, the outcome last: {example}.")
        nodes = [self.variable(part) for part in syntax.parts]
        self.check_expansion(self.repeats * math.prod(node.size for node in nodes[:-1]))
        return build(*nodes)

    def arrow(self, cause: Variable, effect: Variable) -> Expression:
        """`arrow(A, B)`, which is open only if that arrow is doubtful."""
        assert self.context.arrows is not None
        chance = self.context.arrows((cause.name, effect.name))
        return ArrowIsReal(cause.name, effect.name, chance) if 0 < chance < 1 else Constant(chance)

    def true_or_false(self, syntax: Syntax, expression: Expression) -> Expression:
        """`expression`, if it is a statement or a node with the values 0 and 1."""
        if isinstance(expression, Outcome):
            fits = self.variables[expression.node].numbers == (0, 1)
        else:
            fits = is_statement(expression) and not self.is_theory(syntax)
        if not fits:
            raise self.error(syntax, "This must be true or false. Compare it, as with == or >.")
        return expression

    def check_expansion(self, terms: int) -> None:
        """Refuse a text that stands for too many terms."""
        if terms > MAX_EXPANSION:
            raise LimitError("The wildcards or functions here stand for too many terms. Use fewer.")


def _literal(syntax: Syntax) -> Value | None:
    """The value that `syntax` spells, if it is nothing more."""
    if syntax.kind == "-" and syntax.parts[0].kind == "number":
        return -float(syntax.parts[0].text)
    if syntax.kind == "number":
        return float(syntax.text)
    return syntax.text if syntax.kind == "text" else None


def _wildcards(syntax: Syntax) -> Iterator[Syntax]:
    """The settings `M=.` that no inner parenthesised statement has claimed."""
    if syntax.kind == "setting" and syntax.parts[0].bare.kind == "wildcard":
        yield syntax
    if syntax.kind != "parenthesis" or syntax.parts[0].kind not in LOGICAL:
        for part in syntax.parts:
            yield from _wildcards(part)
