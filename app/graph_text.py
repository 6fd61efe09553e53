"""Changing a graph's text as little as a change to the graph allows."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from dsep.errors import DsepError
from dsep.formats.spelling import in_quotes, quoted, spellings
from dsep.graph import MARKS, Graph

Fact = tuple[object, ...]
"""One thing that a text states: ("->", "X", "Y"), ("latent", "U") or ("pos", "X", (0, 1))."""

_QUOTED = r""""(?:\\.|[^"\\\n])*"|'[^'\n]*'|`[^`\n]*`"""


@lru_cache(maxsize=8)
def read_graph_text(text: str) -> Graph:
    """The graph of a text, which may have nothing in it yet."""
    is_blank = re.fullmatch(r"\s*(dag\s*\{\s*\}\s*)?", "".join(_split(text)[0]))
    return Graph() if is_blank else Graph.parse(text)


def revised(text: str, graph: Graph, renames: dict[str, str]) -> str:
    r"""`text`, made to state `graph`. Lines that still hold stay as they are, and comments stay.

    >>> print(revised("X -> M -> Y  # the chain\nK -> Y", Graph.parse("X -> M; K -> Y; Z"), {}))
    X -> M  # the chain
    K -> Y
    Z
    <BLANKLINE>
    """
    wanted, spelled = _facts(graph), spellings(graph.nodes)
    lines = list(_surviving(_renamed(text, renames), wanted, spelled))
    stated = {fact for line in lines for fact in _facts_of_line(line)}
    for line in _statements((fact for fact in wanted if fact not in stated), spelled):
        lines.insert(_place_for(line, lines), line)
    if _facts_of_text(patched := "".join(f"{line}\n" for line in lines)) == wanted:
        return patched
    # The text was in another language, such as DOT, or its statements span lines.
    comments = [comment.strip() for comment in _split(text)[1] if comment]
    return "".join(f"{line}\n" for line in [*comments, *_statements(wanted, spelled)])


def _place_for(line: str, lines: list[str]) -> int:
    """A new arrow goes below the last one, and anything else at the end."""
    end = len(lines) - (lines[-1:] == ["}"])
    if "->" not in line:
        return end
    below_links = (at for at in range(end, 0, -1) if "->" in lines[at - 1])
    return next(below_links, end if end < len(lines) else 0)


def _surviving(text: str, wanted: dict[Fact, None], spelled: dict[str, str]) -> Iterator[str]:
    for line in text.rstrip().splitlines():
        facts = _facts_of_line(line)
        if facts.keys() <= wanted.keys():
            yield line
        else:
            (comment,) = _split(line)[1]
            kept = [fact for fact in facts if fact in wanted and fact[0] != "node"]
            if remains := ("; ".join(_statements(kept, spelled)) + comment).strip():
                yield remains


def _facts(graph: Graph) -> dict[Fact, None]:
    """A graph's facts, as a set that keeps its order."""
    facts: list[Fact] = [("node", node) for node in graph.nodes]
    facts += [("->", *edge) for edge in graph.edges]
    facts += [("<->", *pair) for pair in graph.confounds]
    facts += [(mark, node) for mark in MARKS for node in sorted(getattr(graph, mark))]
    facts += [("pos", node, position) for node, position in graph.positions.items()]
    facts += [("label", node, label) for node, label in graph.labels.items()]
    return dict.fromkeys(facts)


def _facts_of_text(text: str) -> dict[Fact, None]:
    try:
        return _facts(read_graph_text(text))
    except DsepError:
        return {}


_facts_of_line = lru_cache(maxsize=8192)(_facts_of_text)


def _statements(facts: Iterable[Fact], spelled: dict[str, str]) -> list[str]:
    links: list[str] = []
    linked: set[str] = set()
    attributes: dict[str, list[str]] = {}
    for fact in facts:
        match fact:
            case ("->" | "<->" as arrow, str(first), str(second)):
                links.append(f"{spelled[first]} {arrow} {spelled[second]}")
                linked |= {first, second}
            case ("node", str(node)):
                attributes.setdefault(node, [])
            case ("pos", str(node), (x, y)):
                attributes.setdefault(node, []).append(f'pos="{x:.15g},{y:.15g}"')
            case ("label", str(node), str(label)):
                attributes.setdefault(node, []).append(f"label={in_quotes(label)}")
            case (str(mark), str(node)):
                attributes.setdefault(node, []).append(mark)
    nodes = [
        f"{spelled[node]} [{','.join(marks)}]" if marks else spelled[node]
        for node, marks in attributes.items()
        if marks or node not in linked
    ]
    return links + nodes


def _renamed(text: str, renames: dict[str, str]) -> str:
    respelled = {quoted(old): quoted(new) for old, new in renames.items()}
    tokens = rf"#.*|\[(?:{_QUOTED}|[^]\n])*\]|{_QUOTED}|[\w.]+"  # marks and comments are no names
    return re.sub(tokens, lambda token: respelled.get(token[0], token[0]), text)


def _split(text: str) -> tuple[list[str], list[str]]:
    """Each line's statements, and each line's comment with the space before it."""
    statements, comments = [], []
    for line in text.split("\n"):
        marks = (token.start() for token in re.finditer(f"{_QUOTED}|#", line) if token[0] == "#")
        statements.append(line[: next(marks, len(line))].rstrip())
        comments.append(line[len(statements[-1]) :].rstrip())
    return statements, comments
