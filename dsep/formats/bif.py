"""The structure of a Bayesian network in the Bayesian Interchange Format.

pgmpy's reader passes over any block that it cannot match, such as a last one with no line break
after it. So the blocks' headings are read by a grammar; what is inside them is not needed.
"""

from collections import Counter
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput

from dsep.errors import DsepError, unknown
from dsep.graph import Graph
from dsep.syntax import parser, syntax_error

GRAMMAR = r"""
    file: "network" name? _BODY (variable | probability)*
    variable: "variable" name _BODY
    probability: "probability" "(" name (("|" | ",")? name)* ")" _BODY
    name: NAME | QUOTED

    NAME: /[^\s"(){}|,\/][^\s"(){}|,]*/
    QUOTED: /"[^"\n]*"/
    _BODY: /\{("[^"\n]*"|\/\/[^\n]*|\/\*.*?\*\/|\{[^{}]*\}|[^{}])*+\}/s
    %ignore /\s+|\/\/[^\n]*|\/\*.*?\*\//s
"""


class _Builder(Transformer[Token, Any]):
    def name(self, items: list[Token]) -> str:
        return items[0].strip('"')


def parse_bif(text: str) -> Graph:
    """The nodes and edges of a network in BIF. Its probabilities are not read."""
    try:
        file: Any = _parser().parse(text)
    except UnexpectedInput as error:
        raise syntax_error(text, error, {}, "This is not valid BIF. Export it again.") from None
    nodes = [block.children[0] for block in file.find_data("variable")]
    tables = [block.children for block in file.find_data("probability")]
    for name in {name for table in tables for name in table}.difference(nodes):
        raise unknown(name, "a declared variable", nodes)
    declared, tabled = Counter(nodes), Counter(table[0] for table in tables)
    for node in nodes:
        if not declared[node] == tabled[node] == 1:
            raise DsepError(f'{node} needs one "variable" and one "probability" block. Mend that.')
    return Graph([(cause, node) for node, *causes in tables for cause in causes], nodes=nodes)


@cache
def _parser() -> Lark:
    return parser(GRAMMAR, _Builder(), ["file"])
