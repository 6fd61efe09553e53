"""Hugin's NET language.

pgmpy's reader splits a value such as "very high" in two, and takes no account of comments.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from lark import Token, Transformer

from dsep.errors import DsepError
from dsep.formats.network import Declaration, Definition, NetworkFile, TableShape, WrittenRow
from dsep.syntax import parsed

GRAMMAR = r"""
    start: "net" fields _part* | "class" WORD "{" (field | _part)* "}"
    _part: node | potential
    node: _kind+ WORD fields
    !_kind: "discrete" | "continuous" | "node" | "decision" | "utility" | "function"
    potential: "potential" "(" WORD ("|" WORD*)? ")" fields
    fields: "{" field* "}"
    field: WORD VALUE

    VALUE: /=([^;"%]++|"(\\.|[^"\\])*+"|%[^\n]*+)*+;/s
    %ignore /\s+|(%|\/\/)[^\n]*/
"""

Fields = dict[str, list[str]]

ITEM = re.compile(r'"((?:\\.|[^"\\])*+)"|%[^\n]*|([^\s()"%]+)', re.DOTALL)


class _Builder(Transformer[Token, Any]):
    fields = dict

    def field(self, items: list[str]) -> tuple[str, list[str]]:
        """A field's texts or numbers in one list, however its brackets nest them."""
        key, value = items
        found = (item[item.lastindex] for item in ITEM.finditer(value[1:-1]) if item.lastindex)
        return key, list(found)

    def node(self, items: list[Any]) -> Declaration:
        *kind, node, fields = items
        label = " ".join(fields.get("label", ())).replace("\\n", " ")
        return Declaration(str(node), partial(_values, " ".join(kind), fields), {"label": label})

    def potential(self, items: list[Any]) -> Definition:
        node, *parents = map(str, items[:-1])
        return Definition(node, parents, partial(_rows, items[-1]))


def parse_hugin(text: str) -> NetworkFile:
    """The network in the text of a .net file."""
    cures = {r"(?<=instance )": "It holds another network. Save the whole as one flat network."}
    file = parsed(text, GRAMMAR, _Builder, cures, "This is not a valid Hugin net. Export it again.")
    return NetworkFile.of(file.children)


def _values(kind: str, fields: Fields) -> list[str]:
    if kind not in ("node", "discrete node"):
        raise DsepError(f'It is a "{kind}". Make it a discrete chance node, or remove it.')
    states = fields.get("states", [])
    return states if any(states) else fields.get("state_values", [])  # a numbered node has those


def _rows(fields: Fields, shape: TableShape) -> Iterator[WrittenRow]:
    if "data" not in fields:
        raise DsepError("It has no data. Have Hugin turn its expressions into a table of numbers.")
    return shape.in_order(fields["data"])
