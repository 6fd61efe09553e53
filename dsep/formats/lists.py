"""Formats that list every node, and then its arrows: bnlearn's, Tetrad's and dagitty's old one."""

import re
from urllib.parse import unquote

from dsep.errors import DsepError, unknown
from dsep.formats.attributes import UNDIRECTED, Attributes, attributed_graph
from dsep.graph import Edge, Graph
from dsep.syntax import pointing_at

TETRAD_ARROWS = {"-->": "forward", "<--": "back", "<->": "both"}
OLD_DAGITTY_MARKS = {"E": "exposure", "O": "outcome", "A": "adjusted", "U": "latent"}


def parse_bnlearn(text: str) -> Graph:
    """The graph in a model string, such as `[A][B|A][C|A:B]`."""
    start, end = text.index("["), text.rfind("]") + 1
    families = []
    for part in re.compile(r"\[([^][|]+)(?:\|([^][|]+))?\]|\S").finditer(text, start, end):
        if part[1] is None:
            raise pointing_at(text, part.start(), "Write a model string as [A][B|A][C|A:B].")
        families.append((part[1].strip(), part[2].split(":") if part[2] else []))
    if rest := re.compile(r"""[^\s"'”)]""").search(text, end):
        raise pointing_at(text, rest.start(), "The model string should end here. Remove the rest.")
    return _listed(
        [(node, {}) for node, _ in families],
        [(parent.strip(), node, {}) for node, parents in families for parent in parents],
    )


def parse_tetrad(text: str) -> Graph:
    """The graph under Tetrad's headings "Graph Nodes:" and "Graph Edges:"."""
    _, *parts = re.split(r"(?m)^[ \t]*((?:Graph|Ambiguous|Underline|Dotted) [^:\n]*):", text)
    headings = [heading.title() for heading in parts[::2]]
    if not headings.count("Graph Nodes") == headings.count("Graph Edges") == 1:
        raise DsepError('Give one list of "Graph Nodes:" and one of "Graph Edges:".')
    sections = dict(zip(headings, parts[1::2], strict=True))
    names = re.findall(r"[^;,\s]+", sections["Graph Nodes"])
    nodes = [(name.strip("()"), {"latent": name.startswith("(")}) for name in names]
    links = []
    for line in filter(str.strip, sections["Graph Edges"].splitlines()):
        # What follows an edge, such as how often a bootstrap found it, does not change it.
        if not (edge := re.match(r"\s*(?:\d+\.\s+)?(\S+)\s+([-<o]-[->o])\s+(\S+)", line)):
            raise DsepError(f'"{line.strip():.80}" is no edge. Write one as 1. A --> B.')
        a, arrow, b = edge.groups()
        if arrow not in TETRAD_ARROWS:
            raise DsepError(f"{a} {arrow} {b}: {UNDIRECTED} Write -->, or <-> for a confound.")
        links.append((a, b, {"dir": TETRAD_ARROWS[arrow]}))
    return _listed(nodes, links)


def parse_old_dagitty(text: str) -> Graph:
    """The graph in a block of nodes and a block of arrows, as dagitty wrote before version 3."""
    first, *rest = re.split(r"\n\s*\n", text.strip(), maxsplit=1)
    nodes = [_old_node(line) for line in first.splitlines()]
    names, arrows = [name for name, _ in nodes], "".join(rest)
    is_matrix = re.fullmatch(r"[01\s]+", arrows)
    edges = dict.fromkeys(_matrix(arrows, names) if is_matrix else _children(arrows))
    # An arrow each way is that format's confound.
    both = {"dir": "both"}
    return _listed(nodes, [(a, b, both if (b, a) in edges else {}) for a, b in edges])


def _old_node(line: str) -> tuple[str, Attributes]:
    if not (node := re.fullmatch(r"\s*(\S+)\s+([\dEOAU]+)(?:\s+@(\S+))?\s*", line)):
        raise DsepError(f'"{line:.80}" is no node. Write one as: Aid E @1.0,2.5')
    marks = {mark: letter in node[2] for letter, mark in OLD_DAGITTY_MARKS.items()}
    return unquote(node[1]), marks | ({"pos": node[3]} if node[3] else {})


def _matrix(text: str, names: list[str]) -> list[Edge]:
    cells, size = text.split(), len(names)
    if len(cells) != size**2 or not set(cells) <= {"0", "1"}:
        raise DsepError(f"The matrix does not fit {size} nodes. Give {size} rows of {size} digits.")
    return [(names[at // size], names[at % size]) for at, cell in enumerate(cells) if cell == "1"]


def _children(text: str) -> list[Edge]:
    """Each line names a node and then its children, with @x,y where an arrow bends."""
    lines = ([unquote(w) for w in line.split() if w[0] != "@"] for line in text.splitlines())
    return [(names[0], child) for names in lines for child in names[1:]]


def _listed(nodes: list[tuple[str, Attributes]], links: list[tuple[str, str, Attributes]]) -> Graph:
    listed: dict[str, Attributes] = {}
    for node, attributes in nodes:
        if node in listed:
            raise DsepError(f"{node} is listed twice. List each node once.")
        listed[node] = attributes
    for *ends, _ in links:
        for end in ends:
            if end not in listed:
                raise unknown(end, "a listed node", listed)
    return attributed_graph(listed, links)
