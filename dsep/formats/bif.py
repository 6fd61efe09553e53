"""The Bayesian Interchange Format, BIF.

pgmpy's reader passes over any block that it cannot match, such as a last one with no line break
after it, and fills a missing row with zeros. So a grammar reads the blocks, and every statement
inside them is either understood or refused.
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
    start: "network" name? BODY (variable | probability)*
    variable: "variable" name BODY
    probability: "probability" "(" name (("|" | ",")? name)* ")" BODY
    name: NAME | QUOTED

    NAME: /[^\s"(){}|,\/][^\s"(){}|,]*/
    QUOTED: /"[^"\n]*"/
    BODY: /\{([^{}"\/]++|"[^"\n]*"|\/\/[^\n]*|\/\*.*?\*\/|\{[^{}]*\}|[^{}])*+\}/s
    %ignore /\s+|\/\/[^\n]*|\/\*.*?\*\//s
"""

COMMENT = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
STATEMENT = re.compile(r'(?:"[^"\n]*"|[^;"]++|")+')
TYPE = re.compile(r"type\s+discrete\s*\[\s*(\d+)\s*\]\s*\{(.*)\}", re.DOTALL)
ROW = re.compile(r"(?:(table|default)\b|\((.*)\))(.*)", re.DOTALL)


class _Builder(Transformer[Token, Any]):
    def name(self, items: list[Token]) -> str:
        return items[0].strip('"')

    def variable(self, items: list[str]) -> Declaration:
        node, body = items
        return Declaration(node, partial(_values, body))

    def probability(self, items: list[str]) -> Definition:
        node, *parents, body = items
        return Definition(node, parents, partial(_rows, body))


def parse_bif(text: str) -> NetworkFile:
    """The network in BIF text."""
    file = parsed(text, GRAMMAR, _Builder, {}, "This is not valid BIF. Export it again.")
    return NetworkFile.of(file.children)


def _statements(body: str) -> list[str]:
    """What a block says, without its comments and properties."""
    statements = map(str.strip, STATEMENT.findall(COMMENT.sub(r"\1", body[1:-1])))
    return [each for each in statements if each and not each.startswith("property")]


def _values(body: str) -> list[str]:
    statements = _statements(body)
    if len(statements) != 1 or not (stated := TYPE.fullmatch(statements[0])):
        raise DsepError("Its values are not stated. Write type discrete [2] { yes, no };")
    values = _names(stated[2], count := int(stated[1]))
    if len(values) != count:
        raise DsepError(f"It declares {count} values and lists {len(values)}. Make them agree.")
    return values


def _rows(body: str, shape: TableShape) -> Iterator[WrittenRow]:
    named, defaults = set(), []
    for statement in _statements(body):
        if not (row := ROW.fullmatch(statement)):
            raise DsepError(f'"{statement:.80}" is no row. Write one as (yes, no) 0.2, 0.8;')
        numbers = row[3].replace(",", " ").split()
        if row[1] == "default":
            defaults.append(numbers)
        elif row[1] == "table":
            yield from _whole_table(numbers, shape)
        else:
            named.add(setting := tuple(_names(row[2], len(shape.parents))))
            yield setting, numbers
    for numbers in defaults:
        yield from ((setting, numbers) for setting in shape.settings() if setting not in named)


def _whole_table(numbers: list[str], shape: TableShape) -> Iterator[WrittenRow]:
    """Unlike the other formats, BIF lists the first value's chances in every setting first."""
    if shape.parents and len(numbers) != shape.size:
        raise DsepError(
            f"It has {len(numbers):,} chances where {shape.size:,} are needed. "
            "Give one for each value in each setting of the parents."
        )
    step = shape.size // len(shape.values)
    return ((setting, numbers[place::step]) for place, setting in enumerate(shape.settings()))


def _names(text: str, count: int) -> list[str]:
    """Names are parted by commas or, in older files, by spaces."""
    by_commas = count == 1 or "," in re.sub(r'"[^"]*"', "", text)
    names = re.findall(r'(?:"[^"]*"|[^,"])+' if by_commas else r'"[^"]*"|[^\s"]+', text)
    return [name.strip().strip('"') for name in names if name.strip()]
