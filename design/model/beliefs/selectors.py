"""Selectors pick out nodal types: by label, by formula, or by a statement about the node."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.limits import MAX_LISTED_DIGITS, MAX_SETTINGS
from dsep.design.model.beliefs.types import Signature, Types, levels_at, setting_of
from dsep.design.query.binding import Binder
from dsep.design.query.effects import stepwise
from dsep.design.query.expressions import (
    LOGICAL,
    Apply,
    Expression,
    Outcome,
    evaluate,
    outcomes,
)
from dsep.design.query.grammar import Syntax, parse_selector
from dsep.errors import DsepError, LimitError
from dsep.wording import counted, listing

ANY = 255
"""The level that `?` stands for in a pattern."""


@dataclass(frozen=True)
class Pattern:
    """A label or a formula: one byte a setting, holding a level or `ANY`."""

    levels: bytes

    def matches(self, types: Types) -> Flags:
        """Which of `types` fit."""
        return _fitting(self.levels, types)

    @property
    def free(self) -> int:
        """The number of settings at which any level will do."""
        return self.levels.count(ANY)

    def completions(self, size: int) -> Integers:
        """Every type that fits, as [type, setting]."""
        levels = np.frombuffer(self.levels, np.uint8)
        rows = np.tile(levels, (size**self.free, 1))
        if self.free:
            rows[:, levels == ANY] = np.indices((size,) * self.free).reshape(self.free, -1).T
        return rows


@dataclass(frozen=True)
class Statement:
    """A statement true at some setting, or at every one, of the parents that it leaves out."""

    signature: Signature
    statement: Expression
    always: bool

    def matches(self, types: Types) -> Flags:
        """Which of `types` it is true of."""
        rows = max(1, 2**22 // types.responses.shape[1])
        chunks = np.array_split(types.responses, math.ceil(len(types) / rows))
        return np.concatenate([self._holds(chunk) for chunk in chunks])

    def as_sign(self) -> tuple[int, str] | None:
        """The parent's place and the sign that dropping these types amounts to, if it does."""
        spellings = [self.statement]
        if isinstance(self.statement, Apply) and self.statement.operator in ("<", ">"):
            mirrored = "<" if self.statement.operator == ">" else ">"
            spellings.append(Apply(mirrored, self.statement.operands[::-1]))
        if not self.always:
            for place, parent in enumerate(self.signature.parents):
                for comparator, sign in (("<", "+"), (">", "-")):
                    if stepwise(comparator, parent, self.signature.node) in spellings:
                        return place, sign
        return None

    def _holds(self, responses: Integers) -> Flags:
        truth = np.broadcast_to(_value(self.statement, self.signature, responses), responses.shape)
        return np.asarray(truth.all(axis=1) if self.always else truth.any(axis=1))


Selector = Pattern | Statement


def read_selector(text: str, signature: Signature, *, dropping: bool = False) -> Selector:
    """Parse and check a selector. Only when `dropping` does a bare statement mean "sometimes".

    >>> from dsep.design.query.variables import Variable
    >>> signature = Signature(Variable("Y"), (Variable("A"), Variable("B")))
    >>> read_selector("Y = A & !B", signature) == read_selector("0100", signature)
    True
    """
    text = text.strip()
    node = signature.node
    is_label = bool(text) and not text.strip(f"?0123456789{signature.digits}")
    if not signature.parents and text != "?":
        is_place = is_label and node.is_named and text not in node.values
        if text in node.values or not (is_place or re.search("[=<>(]", text)):
            return Pattern(bytes([node.level(node.read(text))]))
    if is_label:
        return _label(text, signature)
    subject, syntax = parse_selector(text)
    binder = Binder(text, signature.variables)
    cure = (
        "A type says only how a node responds to its own parents, so state this at each step of "
        "the path."
    )
    _check_names(syntax, binder, signature, cure)
    if subject is not None:
        if subject.text != node.name:
            raise binder.error(subject, f"A formula here starts with {node.name} =.")
        return _formula(syntax, binder, signature)
    return _statement(syntax, binder, signature, dropping)


def matching(text: str, signature: Signature, types: Types) -> Flags:
    """Which of `types` a selector matches. To match none is an error."""
    matched = read_selector(text, signature).matches(types)
    if not np.count_nonzero(matched):
        raise matches_nothing(text, signature)
    return matched


def settings_where(text: str, signature: Signature) -> Flags:
    """The settings at which a statement about the parents is true."""
    subject, syntax = parse_selector(text)
    binder = Binder(text, signature.variables)
    if subject is not None:
        raise binder.error(subject, f"Compare with two signs: {subject.text}==...")
    _check_names(syntax, binder, signature, "Correct the name, or add the arrow to the graph.")
    statement = binder.true_or_false(syntax, binder.scope(syntax))
    if any(each.world or each.node == signature.node.name for each in outcomes(statement)):
        raise binder.error(syntax, "A row speaks of the parents alone, without brackets.")
    truth = _value(statement, signature, np.zeros((0, 0), int)) != 0
    return np.broadcast_to(truth, math.prod(signature.shape))


def matches_nothing(text: str, signature: Signature) -> DsepError:
    """The error for a selector that picks out no type."""
    return DsepError(
        f'"{text}" matches no type that is left for {signature.node.name}. '
        "Correct it, or loosen the signs and restrictions that rule its types out."
    )


@lru_cache(maxsize=256)
def _fitting(pattern: bytes, types: Types) -> Flags:
    levels = np.frombuffer(pattern, np.uint8)
    fits = np.asarray(((types.responses == levels) | (levels == ANY)).all(axis=1))
    fits.flags.writeable = False
    return fits


def _label(text: str, signature: Signature) -> Pattern:
    name, digits, settings = signature.node.name, signature.digits, math.prod(signature.shape)
    if len(text) != settings:
        raise DsepError(
            f'The label "{text}" has {counted(len(text), "digit")}, but a type of {name} has '
            f"{settings:,}: one for each setting of its parents."
        )
    if stray := set(text) - {"?", *digits}:
        choices = listing([*digits, "?"], last="or")
        raise DsepError(f'"{min(stray)}" in "{text}" stands for no value of {name}. Use {choices}.')
    signature.check_order(f'The label "{text}"')
    levels = np.array([ANY if digit == "?" else digits.index(digit) for digit in text], np.uint8)
    return Pattern(signature.in_listed_order(levels).tobytes())


def _formula(syntax: Syntax, binder: Binder, signature: Signature) -> Pattern:
    node, settings = signature.node, math.prod(signature.shape)
    if settings > MAX_SETTINGS:
        raise LimitError(
            f"{node.name}'s parents have over {MAX_SETTINGS:,} settings, too many for a formula. "
            "Give strengths, or gather some parents into a node of their own."
        )
    if syntax.kind in ("text", "number"):
        value = syntax.text if syntax.kind == "text" else float(syntax.text)
        return Pattern(bytes([binder.level(node, value, syntax)]) * settings)
    formula = binder.scope(syntax)
    if any(outcome.world or outcome.node == node.name for outcome in outcomes(formula)):
        raise binder.error(syntax, "A formula uses the parents alone, without brackets.")
    copied = binder.variables[formula.node].values if isinstance(formula, Outcome) else ()
    if node.is_named and any(
        v in node.values and node.level(v) != at for at, v in enumerate(copied)
    ):
        cure = "The two nodes order their values differently. Reorder them, or use a label."
        raise binder.error(syntax, cure)
    values = np.broadcast_to(_value(formula, signature, np.zeros((0, 0), int)), settings)
    is_truth = isinstance(formula, Apply) and formula.operator in LOGICAL and node.size == 2
    numbers = np.array((0, 1) if is_truth else node.numbers)
    if (stray := np.setdiff1d(values, numbers)).size:
        raise binder.error(syntax, f"This can give {stray[0]:g}, which is no value of {node.name}.")
    return Pattern(np.searchsorted(numbers, values).astype(np.uint8).tobytes())


def _statement(syntax: Syntax, binder: Binder, signature: Signature, dropping: bool) -> Statement:
    node = signature.node.name
    wrapped = syntax.kind == "call" and syntax.text in ("sometimes", "always")
    if wrapped and len(syntax.parts) != 1:
        raise binder.error(syntax, f"{syntax.text}(...) takes one statement.")
    inner = syntax.parts[0] if wrapped else syntax
    statement = binder.true_or_false(inner, binder.scope(inner))
    mentioned = list(outcomes(statement))
    if not any(outcome.node == node for outcome in mentioned) or any(
        (outcome.world and outcome.node != node) or node in dict(outcome.world)
        for outcome in mentioned
    ):
        raise binder.error(inner, f"State what {node} does when its parents are set: {node}[...].")
    complete = all(
        outcome.node == node and len(outcome.world) == len(signature.parents)
        for outcome in mentioned
    )
    if not (wrapped or dropping or complete):
        raise DsepError(
            f'"{binder.text}" leaves some of {node}\'s parents unset. Say which you mean: '
            f"sometimes({binder.text}) or always({binder.text})."
        )
    return Statement(signature, statement, always=wrapped and syntax.text == "always")


def _check_names(syntax: Syntax, binder: Binder, signature: Signature, cure: str) -> None:
    named = syntax.kind in ("name", "setting") and syntax.text not in binder.variables
    if named and not any(syntax.text in node.values for node in binder.variables.values()):
        raise binder.error(syntax, f"{signature.no_parent(syntax.text)} {cure}")
    for part in syntax.parts:
        _check_names(part, binder, signature, cure)


def _value(expression: Expression, signature: Signature, responses: Integers) -> Floats:
    """`expression` as [type, setting], the setting standing in for every parent left unset."""
    shape, node, variables = signature.shape, signature.node, signature.variables
    if len(responses) * math.prod(shape) > MAX_LISTED_DIGITS:
        raise LimitError(f"{node.name} has too many parents for a statement. Use formulas.")
    places = {parent.name: place for place, parent in enumerate(signature.parents)}

    def levels(outcome: Outcome) -> Integers:
        if outcome.node != node.name:
            return levels_at(shape, places[outcome.node])
        world = (dict(outcome.world).get(name, Outcome(name)) for name in places)
        inputs = [np.array(to) if isinstance(to, int) else levels(to) for to in world]
        return np.take_along_axis(responses, np.atleast_2d(setting_of(shape, inputs)), axis=1)

    return evaluate(expression, lambda one: np.array(variables[one.node].numbers)[levels(one)])
