"""Graphviz's DOT language.

Graphviz's own reader drops whatever follows the first graph, and reads `covid-19` as two nodes,
both without an error. So the text is read by a grammar, and Graphviz only draws.
"""

from __future__ import annotations

import html
import re
from collections import ChainMap
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any

from lark import Token, Transformer

from dsep.errors import DsepError
from dsep.formats.attributes import UNDIRECTED, Attributes, attributed_graph, names_for_numbers
from dsep.formats.statements import CURES, check_depth, check_size
from dsep.graph import Graph
from dsep.syntax import parsed

GRAMMAR = r"""
    start: [STRICT] (DIGRAPH | GRAPH) _name? block ";"*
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
    _name: WORD | QUOTED | CURLY

    STRICT: "strict"i
    DIGRAPH: "digraph"i
    GRAPH: "graph"i
    NODE: "node"i
    EDGE: "edge"i
    NEGATIVE: /-[\d.]+/
    QUOTED: /"(\\.|[^"\\])*+"|'[^'\n]*'/s
    HTML: /<(<[^<>]*>|[^<>])*+>/
    %ignore /\s+|(#|\/\/)[^\n]*|\/\*.*?\*\//s
"""


@dataclass
class _Scope:
    """A graph or subgraph. One that has a name can be opened again, and still has all this."""

    defaults: dict[str, ChainMap[str, Any]]
    depth: int = 1
    nodes: dict[str, None] = field(default_factory=dict)
    named: dict[str, _Scope] = field(default_factory=dict)

    def inner(self, name: str | None) -> _Scope:
        check_depth(self.depth + 1)
        new = _Scope({kind: d.new_child() for kind, d in self.defaults.items()}, self.depth + 1)
        return new if name is None else self.named.setdefault(name, new)


@dataclass
class _Drawing:
    """The nodes and edges so far, with their attributes. A `strict` one has each edge once."""

    strict: bool
    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: dict[tuple[str, str, int], Attributes] = field(default_factory=dict)

    def add_block(self, block: Any, scope: _Scope) -> None:
        """Add the statements between braces."""
        for statement in block.children:
            *parts, attributes = statement.children
            if statement.data == "defaults":
                scope.defaults[parts[0].lower()].update(attributes)
            elif statement.data == "chain":
                ends = [self.add_end(end, scope) for end in parts]
                for end in ends:
                    scope.nodes |= end
                for node in ends[0] if len(ends) == 1 else ():
                    self.nodes[node] |= attributes or {}
                for tails, heads in pairwise(ends):
                    self.add_edges(tails, heads, scope, attributes or {})

    def add_end(self, end: Any, scope: _Scope) -> dict[str, None]:
        """Add one end of an edge, and return its nodes."""
        if end.data == "subgraph":
            *name, block = end.children
            self.add_block(block, inner := scope.inner(_unquoted(name[0]) if name else None))
            return inner.nodes
        names = dict.fromkeys(_unquoted(node.children[0]) for node in end.children)  # no ports
        for name in names:
            if name not in self.nodes:
                self.nodes[name] = dict(scope.defaults["node"])
        return names

    def add_edges(
        self, tails: dict[str, None], heads: dict[str, None], scope: _Scope, attributes: Attributes
    ) -> None:
        """Add an edge from each tail to each head."""
        if not (tails and heads):
            raise DsepError("An arrow starts or ends at an empty subgraph. Name a node in it.")
        check_size(len(self.edges) + len(tails) * len(heads))
        defaults = dict(scope.defaults["edge"])
        for a, b in product(tails, heads):
            key = a, b, 0 if self.strict else len(self.edges)
            self.edges[key] = self.edges.get(key, defaults) | attributes


class _Builder(Transformer[Token, Any]):
    def attribute(self, items: list[Token]) -> tuple[str, str]:
        key = _unquoted(items[0])
        return key, _label(items[1]) if key == "label" else _unquoted(items[1])

    attributes = dict


def parse_dot(text: str) -> Graph:
    """The graph in DOT text. Attributes that only style the drawing are ignored."""
    cures = {"<-": "DOT has only ->. Write a confound as A -> B [dir=both].", **CURES}
    strict, kind, *_, block = parsed(
        text, GRAMMAR, _Builder, cures, "Write one digraph { A -> B; ... }."
    ).children
    if kind.type == "GRAPH":
        raise DsepError(f'A "graph" is undirected. {UNDIRECTED} Call it "digraph".')
    drawing = _Drawing(strict is not None)
    drawing.add_block(block, _Scope({kind: ChainMap() for kind in ("graph", "node", "edge")}))
    links = [(a, b, attributes) for (a, b, _), attributes in drawing.edges.items()]
    names = names_for_numbers(drawing.nodes)
    return attributed_graph(drawing.nodes, links, names=names, upwards=True)


def _unquoted(token: Token) -> str:
    if token.type not in ("QUOTED", "CURLY"):
        return str(token)
    return re.sub(r'\\(?:\n|(["\\]))', r"\1", token[1:-1])


def _label(token: Token) -> str:
    r"""The words that Graphviz draws. \N stands for the node's name, so alone it is no label."""
    text = token if token.type in ("WORD", "NEGATIVE") else token[1:-1]
    if token.type == "HTML":
        text = re.sub("<[^>]*>", "", re.sub(r"(?i)<(br|/td)\b[^>]*>", " ", text))
    else:
        escapes = {"n": " ", "l": " ", "r": " ", "N": "", "\n": ""}
        text = re.sub(r"(?s)\\(.)", lambda escape: escapes.get(escape[1], escape[1]), text)
    return " ".join(re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text).split())
