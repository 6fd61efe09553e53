"""Graphviz's DOT language.

Graphviz's own reader drops whatever follows the first graph, and reads `covid-19` as two nodes,
both without an error. So the text is read by a grammar, and Graphviz only draws.
"""

import re
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise, product
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput

from dsep.errors import DsepError
from dsep.formats.attributes import UNDIRECTED, Attributes, attributed_graph
from dsep.formats.statements import CURES, check_depth, check_size
from dsep.graph import Graph
from dsep.syntax import parser, syntax_error

GRAMMAR = r"""
    file: "strict"i? ("digraph"i | GRAPH) _name? block ";"*
    block: "{" (defaults | chain | setting | ";")* "}"
    defaults: (GRAPH | NODE | EDGE) attributes
    chain: _end ("->" _end)* [attributes]
    _end: nodes | subgraph
    nodes: node ("," node)*
    node: _name (":" _name)*
    subgraph: ("subgraph"i _name?)? block
    attributes: ("[" (attribute | "," | ";")* "]")+
    attribute: _name "=" _value
    setting: _name "=" _value
    _value: _name | NEGATIVE | HTML
    _name: WORD | QUOTED

    GRAPH: "graph"i
    NODE: "node"i
    EDGE: "edge"i
    NEGATIVE: /-[\d.]+/
    QUOTED: /"(\\.|[^"\\])*+"/s
    HTML: /<(<[^<>]*>|[^<>])*+>/
    %ignore /\s+|(#|\/\/)[^\n]*|\/\*.*?\*\//s
"""


@dataclass
class _Drawing:
    """The nodes and edges so far, with their attributes."""

    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: list[tuple[str, str, Attributes]] = field(default_factory=list)

    def add_block(self, block: Any, inherited: dict[str, Attributes], depth: int) -> list[str]:
        """Add the statements between braces, and return the nodes that they mention."""
        check_depth(depth)
        defaults, mentioned = dict(inherited), list[str]()
        for statement in block.children:
            *parts, attributes = statement.children
            if statement.data == "defaults":
                defaults[parts[0].lower()] = defaults[parts[0].lower()] | attributes
            elif statement.data == "chain":
                ends = [self.add_end(end, defaults, depth) for end in parts]
                mentioned += [node for end in ends for node in end]
                for node in ends[0] if len(ends) == 1 else ():
                    self.nodes[node] |= attributes or {}
                styled = defaults["edge"] | (attributes or {})
                for tails, heads in pairwise(ends):
                    check_size(len(self.edges) + len(tails) * len(heads))
                    self.edges += [(a, b, styled) for a, b in product(tails, heads)]
        return list(dict.fromkeys(mentioned))

    def add_end(self, end: Any, defaults: dict[str, Attributes], depth: int) -> list[str]:
        """Add one end of an edge, and return its nodes."""
        if end.data == "subgraph":
            return self.add_block(end.children[-1], defaults, depth + 1)
        names = [_unquoted(node.children[0]) for node in end.children]  # without their ports
        for name in names:
            self.nodes.setdefault(name, dict(defaults["node"]))
        return names


class _Builder(Transformer[Token, Any]):
    def attributes(self, items: list[Any]) -> Attributes:
        return {_unquoted(item.children[0]): _unquoted(item.children[1]) for item in items}


def parse_dot(text: str) -> Graph:
    """The graph in DOT text. Attributes that only style the drawing are ignored."""
    try:
        tree: Any = _parser().parse(text)
    except UnexpectedInput as error:
        cures = {"<-": "DOT has only ->. Write a confound as A -> B [dir=both].", **CURES}
        raise syntax_error(text, error, cures, "Write one digraph { A -> B; ... }.") from None
    if getattr(tree.children[0], "type", None) == "GRAPH":
        raise DsepError(f'A "graph" is undirected. {UNDIRECTED} Call it "digraph".')
    drawing = _Drawing()
    drawing.add_block(tree.children[-1], {"graph": {}, "node": {}, "edge": {}}, 1)
    return attributed_graph(drawing.nodes, drawing.edges, upwards=True)


@cache
def _parser() -> Lark:
    return parser(GRAMMAR, _Builder(), ["file"])


def _unquoted(token: Token) -> str:
    if token.type != "QUOTED":
        return str(token)
    return re.sub(r'\\(?:\n|(["\\]))', r"\1", token[1:-1])
