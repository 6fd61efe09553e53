"""The syntax of queries, conditions and selectors. Operators bind as they do in R."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any

from lark import Token, Transformer

from dsep.design.limits import MAX_NESTING, MAX_QUERY_LENGTH
from dsep.errors import DsepError, LimitError
from dsep.syntax import is_word, parsed

GRAMMAR = r"""
    start_query: disjunction [":|:" disjunction]
    start_selector: [(WORD | BACKTICKED) "="] disjunction

    ?disjunction: conjunction (("|" | "||") conjunction)*
    ?conjunction: negation (("&" | "&&") negation)*
    ?negation: comparison | NOT+ comparison
    ?comparison: sum | sum COMPARATOR sum
    ?sum: product ((PLUS | MINUS) product)*
    ?product: signed ("*" signed)*
    ?signed: atom | MINUS+ atom
    ?atom: leaf | parenthesis | call | potential
    leaf: WORD | BACKTICKED | QUOTED
    parenthesis: OPEN disjunction ")"
    call: WORD OPEN disjunction ("," disjunction)* ")"
    potential: (WORD | BACKTICKED) "[" [setting ("," setting)*] "]"
    setting: (WORD | BACKTICKED) "=" signed

    OPEN: "("
    NOT: "!"
    PLUS: "+"
    MINUS: "-"
    COMPARATOR.2: /[=!<>]=|[<>]/
    BACKTICKED: /`[^`]+`/
    QUOTED: /"[^"]*"|'[^']*'|“[^”]*”|‘[^’]*’|„[^“”]*[“”]/
    %ignore /\s+/
"""

CURES = {
    r"(?<=-)>": "Write a link as Y[X=1] > Y[X=0], or as increasing(X, Y).",
    "==": "Inside square brackets, set a node with one =, as in Y[X=1]. Join comparisons with &.",
    "=": "Compare with ==, as in X==1. A single = sets a node, inside brackets: Y[X=1].",
    ",|;": "Join conditions with &, as in X==1 & Y==1.",
    r"(?i)(and|or)\b": "Write & for and, | for or.",
    "[“”‘’]": "Use straight quotes.",
    r"\[": "Only a node takes brackets. Put a name with spaces or signs in `backticks`.",
    r"\w": "Put a name with spaces in `backticks`, and & or | between conditions.",
}

NUMBER = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+")


@dataclass(frozen=True)
class Syntax:
    """A piece of parsed text.

    `kind` is an operator, or name, number, text, wildcard, setting, call or parenthesis.
    """

    kind: str
    position: int
    text: str = ""
    parts: tuple[Syntax, ...] = ()

    @property
    def bare(self) -> Syntax:
        """The same, without any parentheses around it."""
        return self.parts[0].bare if self.kind == "parenthesis" else self


def parse_query(text: str) -> tuple[Syntax, Syntax | None]:
    """A query, and the condition after its `:|:` if it has one."""
    query, given = _parse(text, "start_query")
    return query, given


def parse_selector(text: str) -> tuple[Syntax | None, Syntax]:
    """The node before the `=` of a formula, if this is one, and the rest."""
    node, expression = _parse(text, "start_selector")
    return node and _named("name", node), expression


def quoted(name: str) -> str:
    """`name` as a query spells it.

    >>> quoted("Aid"), quoted("civil war"), quoted("10")
    ('Aid', '`civil war`', '`10`')
    """
    return name if is_word(name) and not NUMBER.fullmatch(name) and name != "." else f"`{name}`"


def has_bar(text: str) -> bool:
    """Whether `text` has a bar that means "or", which statisticians also write for "given"."""
    return spoken(text) != text


def enclosed(text: str) -> str:
    """`text` as one of several conditions: in parentheses, if it has a bar outside any.

    >>> enclosed("(A==1) | (B==1)"), enclosed("!(A==1 | B==1)")
    ('((A==1) | (B==1))', '!(A==1 | B==1)')
    """
    outside, count = text, 1
    while count:
        outside, count = re.subn(r"\([^()]*\)", "", outside)
    return f"({text})" if has_bar(outside) else text


def spoken(text: str) -> str:
    """`text` for a sentence, in which a bar is read out.

    >>> spoken('Y[X=1] > Y[X=0] | X==1 :|: A=="a|b"')
    'Y[X=1] > Y[X=0] or X==1 :|: A=="a|b"'
    """
    return re.sub(r"""(`[^`]*`|"[^"]*"|'[^']*'|:\|:)|\s*\|+\s*""", lambda m: m[1] or " or ", text)


def _parse(text: str, start: str) -> Any:
    if not isinstance(text, str):
        raise DsepError(f'Write this as text, such as "X==1", not as {text!r}.')
    return _parse_text(text, start)


@lru_cache(maxsize=1024)  # a study is read anew for each variant of it
def _parse_text(text: str, start: str) -> Any:
    if len(text) > MAX_QUERY_LENGTH:
        raise LimitError(f"The text is over {MAX_QUERY_LENGTH:,} characters long. Shorten it.")
    steps = (1 if bracket in "([" else -1 for bracket in re.findall(r"[][()]", text))
    if max(accumulate(steps), default=0) > MAX_NESTING:
        raise LimitError(f"Brackets are nested over {MAX_NESTING} deep. Remove needless ones.")
    example = "Check the brackets and signs against Y[X=1] > Y[X=0]."
    return parsed(text, GRAMMAR, _Builder, CURES, example, start)


def _named(kind: str, token: Token, *parts: Syntax) -> Syntax:
    text = str(token) if token.type == "WORD" else token[1:-1]
    return Syntax(kind, token.start_pos or 0, text, parts)


def _joined(operator: str, parts: list[Syntax]) -> Syntax:
    return Syntax(operator, parts[0].position, parts=tuple(parts))


def _prefixed(operator: str, items: list[Any]) -> Syntax:
    """Apply a run of `!` or `-` once or twice, whichever does the same."""
    *signs, operand = items
    for _ in range(2 - len(signs) % 2):
        operand = Syntax(operator, signs[0].start_pos, parts=(operand,))
    return Syntax(operator, operand.position, parts=operand.parts)


class _Builder(Transformer[Token, Any]):
    start_query = start_selector = tuple

    def disjunction(self, items: list[Syntax]) -> Syntax:
        return _joined("|", items)

    def conjunction(self, items: list[Syntax]) -> Syntax:
        return _joined("&", items)

    def negation(self, items: list[Any]) -> Syntax:
        return _prefixed("!", items)

    def comparison(self, items: list[Any]) -> Syntax:
        return _joined(str(items[1]), items[::2])

    def sum(self, items: list[Any]) -> Syntax:
        signed = zip(items[1::2], items[2::2], strict=True)
        terms = [term if sign == "+" else _prefixed("-", [sign, term]) for sign, term in signed]
        return _joined("+", [items[0], *terms])

    def product(self, items: list[Syntax]) -> Syntax:
        return _joined("*", items)

    def signed(self, items: list[Any]) -> Syntax:
        return _prefixed("-", items)

    def leaf(self, items: list[Token]) -> Syntax:
        (token,) = items
        if token.type == "QUOTED":
            return _named("text", token)
        if NUMBER.fullmatch(token) and math.isfinite(float(token)):
            return _named("number", token)
        return _named("wildcard" if token == "." else "name", token)

    def parenthesis(self, items: list[Any]) -> Syntax:
        return Syntax("parenthesis", items[0].start_pos, parts=(items[1],))

    def call(self, items: list[Any]) -> Syntax:
        return _named("call", items[0], *items[2:])

    def potential(self, items: list[Any]) -> Syntax:
        return _named("name", items[0], *filter(None, items[1:]))

    def setting(self, items: list[Any]) -> Syntax:
        return _named("setting", *items)
