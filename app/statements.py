"""The simple statements that the page has controls for, and renaming within any statement."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from dsep.design.query.grammar import quoted
from dsep.design.query.variables import Value, spelled
from dsep.syntax import WORD

Setting = dict[str, Value]
"""A value for each of some nodes."""

Values = Mapping[str, Sequence[Value]]

Form = Literal["raised", "lowered", "mattered", "effect"]
OPERATORS: dict[Form, str] = {"raised": ">", "lowered": "<", "mattered": "!=", "effect": "-"}

_TEXT = r""""[^"]*"|'[^']*'"""
_NAME = rf"`[^`]+`|{WORD}"
_VALUE = rf"{_TEXT}|-?[\d.]+"


def effect_query(form: Form, cause: str, outcome: str, values: Values) -> str:
    """The query that sets the cause at its highest value against the cause at its lowest.

    >>> effect_query("raised", "civil war", "Y", {"civil war": (0, 1)})
    'Y[`civil war`=1] > Y[`civil war`=0]'
    """
    ends = values[cause][-1], values[cause][0]
    high, low = (f"{quoted(outcome)}[{quoted(cause)}={spelled(end)}]" for end in ends)
    return f"{high} {OPERATORS[form]} {low}"


def read_effect_query(query: object, values: Values) -> tuple[Form, str, str] | None:
    """The form, cause and outcome of a query that `effect_query` could have written."""
    if not isinstance(query, str):
        return None
    if opening := re.match(rf"\s*({_NAME})\s*\[\s*({_NAME})", query):
        outcome, cause = (name.strip("`") for name in opening.groups())
        for form in OPERATORS if cause in values and outcome in values else ():
            if _squeezed(effect_query(form, cause, outcome, values)) == _squeezed(query):
                return form, cause, outcome
    return None


def first_name(statement: str) -> str:
    """The name that a statement opens with, if any.

    >>> first_name("`civil war`[X=1] > `civil war`[X=0]")
    'civil war'
    """
    opening = re.match(_NAME, statement.strip())
    return opening[0].strip("`") if opening else ""


def conjunction(setting: Mapping[str, Value]) -> str:
    """The statement that every node has its value.

    >>> conjunction({"X": 1, "Aid": "high"})
    'X==1 & Aid=="high"'
    """
    return " & ".join(f"{quoted(node)}=={spelled(value)}" for node, value in setting.items())


def read_conjunction(statement: object, values: Values) -> Setting | None:
    """The setting of a statement that `conjunction` could have written."""
    if not isinstance(statement, str):
        return {} if statement is None else None
    term = re.compile(rf"\s*({_NAME})\s*==\s*({_VALUE})\s*(?:&(?=.)|$)", re.DOTALL)
    setting: Setting = {}
    position = 0
    while statement[position:].strip():
        if not (found := term.match(statement, position)):
            return None
        node, position = found[1].strip("`"), found.end()
        meant = [value for value in values.get(node, ()) if _spells(found[2], value)]
        if not meant or node in setting:
            return None
        setting[node] = meant[0]
    return setting


def with_node_renamed(statement: str, old: str, new: str) -> str:
    """`statement` with another name for a node. Values and functions of that name are left alone.

    >>> with_node_renamed('te(te, Y) > 0 & Z=="te"', "te", "tax evasion")
    'te(`tax evasion`, Y) > 0 & Z=="te"'
    """

    def renamed(token: re.Match[str]) -> str:
        is_call = statement[token.end() :].lstrip().startswith("(")
        return quoted(new) if token[0] in (quoted(old), f"`{old}`") and not is_call else token[0]

    return re.sub(f"{_TEXT}|{_NAME}", renamed, statement)


def with_values_renamed(statement: str, node: str, renames: Mapping[Value, Value]) -> str:
    """`statement` with other values wherever `node` is set to one, or compared with one.

    >>> with_values_renamed("Y[X=1] > Y[X=0] & Y==1", "X", {0: "no", 1: "yes"})
    'Y[X="yes"] > Y[X="no"] & Y==1'
    """

    def renamed(term: re.Match[str]) -> str:
        if (term["name"] or "").strip("`") == node and term["value"]:
            for old, new in renames.items():
                if _spells(term["value"], old):
                    return term[0].removesuffix(term["value"]) + spelled(new)
        return term[0]

    terms = rf"{_TEXT}|(?P<name>{_NAME})(?:\s*(?:[=!<>]?=|[<>])\s*(?P<value>{_VALUE}))?"
    return re.sub(terms, renamed, statement)


def _spells(token: str, value: Value) -> bool:
    return token in (spelled(value), f"'{value}'")


def _squeezed(statement: str) -> str:
    return "".join(statement.split())
