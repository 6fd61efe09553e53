"""Statements (`X -> M -> Y; M <-> Y`) and dagitty's model code, which extends them."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import pairwise, product
from typing import Any

from lark import Token, Transformer

from dsep.errors import DsepError, LimitError, unknown
from dsep.formats.attributes import SYNONYMS, UNDIRECTED, position, truth
from dsep.graph import MARKS, Edge, Graph, Position
from dsep.syntax import parsed, pointing_at

GRAMMAR = r"""
    start: (chain | setting | _GAP)*
    chain: (_name | RUN | group) (ARROW (_name | RUN | group))* [attributes]
    !group: "{" start "}"
    setting: WORD "=" _name
    attributes: ("[" (attribute | _GAP)* "]")+
    attribute: WORD ["=" (WORD | QUOTED | CURLY | NUMBER)]
    _name: WORD | QUOTED | CURLY

    // Plain statements in a row, which are several times quicker to read as one token.
    RUN.2: PLAIN (/ *[;\n]\s*/ PLAIN)*
    PLAIN: WORD (" "* ARROW " "* WORD)+
    ARROW: /(<[-–—]>|[-–—]>|<[-–—]|[→←↔])/
    NUMBER.3: /(?<==) *(-[\d.]+(e[-+]?\d+)?|[\d.]+e[-+]\d+)/
    _GAP: /[;,] ?/
    QUOTED: /"(\\.|[^"\\\n])*"|'[^'\n]*'|`[^`\n]*`/
    %ignore /\s+|#[^\n]*/
"""

CURES = {
    r"<?-->": "Write an arrow as ->. A Mermaid chart starts with a line such as: flowchart LR.",
    r"--(?!>)|@|-@|<-@": f"{UNDIRECTED} Write ->, <- or <->.",
    r"(?:(?<=dagitty)|(?<=make_model))\(": "That is R code. Give only the text between its quotes.",
    r"(?<=\S)(-(?![->])|[/+&:%(])": 'Put a name that holds this sign in quotes: "civil-war".',
    "[\"'`“”„‘’]": "Close the quotes on the same line.",
}

BETWEEN = re.compile(r" *([-–—<>→←↔]+|[;\n])\s*")
WRAPPER = re.compile(r"(?:\s|#[^\n]*+)*+(dag|pdag|mag|pag)(?: +\w+)?\s*(?=\{)", re.I)
DAGITTY_MARKS = {"e": "exposure", "source": "exposure", "o": "outcome", "target": "outcome"}
DAGITTY_MARKS |= {"l": "latent", "u": "latent", "a": "adjusted", "s": "selected"} | SYNONYMS
MAX_EDGES = 2_000_000
MAX_BRACE_DEPTH = 50


@dataclass
class _Chain:
    """`parts` alternates ends, each a name or a group, with arrows or the breaks in a `RUN`.

    `tokens` are the same as they were read, with their places in the text.
    """

    parts: list[Any]
    tokens: list[Any]
    attributes: list[tuple[Token, Token | None]] | None

    @property
    def is_lone(self) -> bool:
        """Whether it is one name or one group, and nothing else."""
        return len(self.parts) == 1 and self.attributes is None

    @property
    def is_style(self) -> bool:
        """Whether it styles the whole drawing, as `node [shape=box]` does."""
        keys = {key.lower() if value else "mark" for key, value in self.attributes or ()}
        is_keyword = self.tokens in (["graph"], ["node"], ["edge"])
        return is_keyword and bool(keys) and keys.isdisjoint({"mark", "pos", "label", *MARKS})


@dataclass
class _Group:
    chains: list[_Chain]
    names: list[str]
    depth: int
    start_pos: int
    end_pos: int


class _Builder(Transformer[Token, Any]):
    start = attributes = list
    attribute = tuple

    def chain(self, items: list[Any]) -> _Chain:
        *tokens, attributes = items
        parts = [part for token in tokens for part in _parts(token)]
        return _Chain(parts, tokens, attributes)

    def group(self, items: list[Any]) -> _Group:
        opening, body, closing = items
        chains = _chains(body)
        ends = [end for chain in chains for end in chain.parts[::2]]
        depth = 1 + max((end.depth for end in ends if isinstance(end, _Group)), default=0)
        check_depth(depth)
        names = dict.fromkeys(name for end in ends for name in _names(end))
        return _Group(chains, list(names), depth, opening.start_pos, closing.end_pos)

    def setting(self, items: list[Token]) -> None:
        if items[0] != "bb":  # the bounding box only frames dagitty's drawing
            raise DsepError(f'"{items[0]}={items[1]}" is no part of a graph. Write an arrow: ->.')


@dataclass
class _Draft:
    """The graph so far."""

    text: str
    nodes: list[str] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    confounds: list[Edge] = field(default_factory=list)
    marks: dict[str, list[str]] = field(default_factory=lambda: {mark: [] for mark in MARKS})
    positions: dict[str, Position] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)

    def add(self, chain: _Chain) -> None:
        ends = [_names(end) for end in chain.parts[::2]]
        for arrow, (left, right) in zip(chain.parts[1::2], pairwise(ends), strict=True):
            if arrow in (";", "\n"):
                continue
            check_size(len(self.edges) + len(self.confounds) + len(left) * len(right))
            if not (left and right):
                raise pointing_at(self.text, arrow.start_pos, "Name a node between the braces.")
            back, forth = arrow[0] in "<←↔", arrow[-1] in ">→↔"
            pairs = product(left, right) if forth else product(right, left)
            (self.confounds if back and forth else self.edges).extend(pairs)
        for names in ends:
            self.nodes += names
        for key, value in chain.attributes or ():
            self.annotate(ends[0] if len(ends) == 1 else [], key, value)

    def annotate(self, nodes: list[str], key: Token, token: Token | None) -> None:
        """Apply an attribute to `nodes`; there are none if it follows an edge.

        As in dagitty, any other `key=value` only styles the drawing or states a coefficient.
        """
        word = DAGITTY_MARKS.get(key.lower(), key.lower())
        value = "true" if token is None else _unquoted(token)
        problem = None
        if word == "observed" and truth(value) is not None:
            self.marks["latent"] += [] if truth(value) else nodes
        elif word in MARKS and nodes and truth(value):
            self.marks[word] += nodes
        elif word in MARKS:
            problem = f"A mark stands alone, after one node: X [{word}]."
        elif word == "pos" and (place := position(value)):
            self.positions |= dict.fromkeys(nodes, place)
        elif word == "pos":
            problem = 'Write a position as pos="1,2".'
        elif token is None or get_close_matches(word, [*MARKS, "observed"], cutoff=0.8):
            problem = str(unknown(key, "a mark", MARKS))
        elif word == "label":
            self.labels |= dict.fromkeys(nodes, value)
        elif word in ("dir", "arrowhead", "arrowtail") or (word, value) == ("style", "invis"):
            problem = f"Only DOT reads {key}={value}. Write the arrow that you mean: ->, <- or <->."
        if problem:
            raise pointing_at(self.text, key.start_pos or 0, problem)


def parse_graph(text: str) -> Graph:
    """The graph that `text` states."""
    draft = _draft(text)
    return Graph(
        draft.edges,
        nodes=draft.nodes,
        confounds=draft.confounds,
        positions=draft.positions,
        labels=draft.labels,
        **draft.marks,
    )


def parse_edges(text: str) -> list[Edge]:
    """The arrows that `text` states, which may form cycles."""
    draft = _draft(text)
    if draft.confounds or any(draft.marks.values()) or set(draft.nodes).difference(*draft.edges):
        raise DsepError(f'"{text}" holds more than arrows. Write only arrows, as in A -> B.')
    return list(dict.fromkeys(draft.edges))


def check_size(edges: int) -> None:
    """Refuse to list more edges than fit in memory, as two large groups and an arrow would."""
    if edges > MAX_EDGES:
        raise LimitError(f"The graph has over {MAX_EDGES:,} edges. Use a part of it.")


def check_depth(depth: int) -> None:
    """Refuse groups within groups beyond any real use."""
    if depth > MAX_BRACE_DEPTH:
        raise LimitError(
            f"The braces are nested over {MAX_BRACE_DEPTH} deep. Remove the inner ones."
        )


def _draft(text: str) -> _Draft:
    if wrapper := WRAPPER.match(text):
        if wrapper[1].lower() != "dag":
            raise DsepError(f'A "{wrapper[1]}" is not a DAG. Direct every edge, and call it "dag".')
        text = re.sub(r"\S", " ", wrapper[0]) + text[wrapper.end() :]
    pending = _chains(parsed(text, GRAMMAR, _Builder, CURES, "Write statements such as X -> Y; K."))
    _check_apart(text, pending, in_braces=False)
    draft = _Draft(text)
    for chain in pending:  # which grows, by the statements inside each group
        draft.add(chain)
        for end in chain.parts[::2]:
            if isinstance(end, _Group):
                _check_apart(text, end.chains, in_braces=True)
                pending += end.chains
    if len(draft.nodes) == 1 and re.search("->|<-", draft.nodes[0]):
        raise DsepError("The whole graph is in quotes, which would make it one name. Remove them.")
    return draft


def _chains(statements: Any) -> list[_Chain]:
    return [statement for statement in statements if statement and not statement.is_style]


def _parts(token: Token | _Group) -> list[Any]:
    if isinstance(token, _Group) or token.type == "ARROW":
        return [token]
    return BETWEEN.split(token) if token.type == "RUN" else [_unquoted(token)]


def _names(end: str | _Group) -> list[str]:
    return end.names if isinstance(end, _Group) else [end]


def _unquoted(token: Token) -> str:
    if token.type in ("WORD", "NUMBER"):
        return str(token)
    return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if token[0] == '"' else token[1:-1]


def _check_apart(text: str, chains: list[_Chain], *, in_braces: bool) -> None:
    """Refuse what would be two statements and was meant as one: `state capacity -> growth`."""
    pairs = [
        (first, second, first.tokens[-1], second.tokens[0]) for first, second in pairwise(chains)
    ]
    for first, second, left, right in pairs:
        is_heading = isinstance(left, Token) and isinstance(right, _Group) and second.is_lone
        if is_heading and not (first.attributes or text[left.end_pos : right.start_pos].strip()):
            problem = (
                f'"{left} {{" starts a graph, after other text. Remove that, or put # before it.'
                if WRAPPER.match(text, left.start_pos)
                else f'"{left} {{" means nothing. Start a graph with "dag {{" or "digraph {{", '
                "and put an arrow between a node and a group."
            )
            raise pointing_at(text, left.start_pos, problem)
    for first, second, left, right in pairs:
        gap = text[left.end_pos : right.start_pos]
        is_list = gap.strip() == "," and first.is_lone != second.is_lone
        # Inside braces, as in dagitty, a space does part statements.
        is_phrase = not in_braces and gap.strip(" \t\xa0") in ("", ",")
        if is_list or is_phrase:
            ends = first.parts[-1], second.parts[0]
            name = " ".join(ends) if all(isinstance(end, str) for end in ends) else "civil war"
            problem = (
                f'Put a name with spaces in quotes ("{name}"), several names in '
                "braces ({A B} -> Y), and ; between statements."
            )
            raise pointing_at(text, right.start_pos, problem)
