"""Mermaid's flowcharts, which Markdown and Quarto draw."""

import html
import re
from dataclasses import dataclass, field
from itertools import product

from dsep.errors import DsepError
from dsep.formats.attributes import (
    UNDIRECTED,
    Attributes,
    attributed_graph,
    flags_of,
    names_for_numbers,
)
from dsep.formats.spelling import spellings
from dsep.formats.statements import check_size
from dsep.graph import Graph
from dsep.syntax import WORD, pointing_at

KEYWORDS = "classDef|class|style|linkStyle|click|direction|accTitle|accDescr|subgraph|end"
ID = rf"{WORD}(?:-(?![-.>]){WORD})*".replace("w.", "w")

HEADING = re.compile(r"(?ms).*?^[ \t]*(?:flowchart|graph)\b[ \t]*(?:TB|TD|BT|LR|RL)?")
BETWEEN = re.compile(r"(?:[\s;]|%%[^\n]*|```)*+")
END = re.compile(r"[ \t\r]*(?:[;\n]|%%|\Z)")
COMMAND = re.compile(
    rf'({KEYWORDS})(?=[\s;:]|\Z)(?![ \t]*[-=<&])((?:"[^"]*"|\{{[^}}]*\}}|[^;\n])*)'
)
NODE = re.compile(
    rf"""[ \t]*(?P<id>{ID})
    (?: [ \t]* (?:[\[({{]++[/\\]?|>) (?:\s*["“”](?P<quoted>[^"]*?)["“”]\s*|(?P<plain>[^\])}}"\n]*?))
        [/\\]?[\])}}]++
      | @\{{ (?:[^}}]*?label:\s*"(?P<field>[^"]*)")? [^}}]*\}}
    )?
    (?: :::(?P<style>{ID}) )?""",
    re.VERBOSE,
)
AND = re.compile(r"[ \t]*&")
LINK = re.compile(
    r"""\s* (?P<tail>[<ox])?
    (?: (?:--|==|-\.)(?![-=.>]|[ox]\s) [^\n]*? )??  # words inside the link
    (?: (?P<invisible>~~~+) | (?:--+|==+|-?\.+-)(?P<head>[>ox]) | ---+ | ===+ | -?\.+- )
    (?: \s*\|[^|\n]*\| )? \s*""",
    re.VERBOSE,
)


@dataclass
class _Chart:
    """The chart so far, and how much of its text has been read."""

    text: str
    place: int = 0
    nodes: dict[str, Attributes] = field(default_factory=dict)
    links: list[tuple[str, str, Attributes]] = field(default_factory=list)
    classes: list[tuple[str, str]] = field(default_factory=list)
    subgraphs: set[str] = field(default_factory=set)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Read on, if the text goes on as `pattern` does."""
        if found := pattern.match(self.text, self.place):
            self.place = found.end()
        return found

    def add_command(self, keyword: str, rest: str) -> None:
        """Note a subgraph's name and the nodes' classes. The other commands only style."""
        if keyword == "subgraph":
            self.subgraphs.add(rest.partition("[")[0].strip())
        elif keyword == "class":
            nodes, _, style = rest.strip().rpartition(" ")
            self.classes += [(node.strip(), style) for node in nodes.split(",")]

    def add_chain(self) -> None:
        """Read a statement such as `A & B --> C --> D`."""
        tails = self.add_nodes()
        while link := self.take(LINK):
            ends = (link["tail"], link["head"])
            if ends not in ((None, ">"), ("<", ">")) and not link["invisible"]:
                problem = f"{UNDIRECTED} Write -->, or <--> for a confound."
                raise pointing_at(self.text, link.start(), problem)
            heads = self.add_nodes()
            check_size(len(self.links) + len(tails) * len(heads))
            if not link["invisible"]:
                attributes = {"dir": "both"} if link["tail"] else {}
                self.links += [(a, b, attributes) for a, b in product(tails, heads)]
            tails = heads
        if not END.match(self.text, self.place):
            raise self.error()

    def add_nodes(self) -> list[str]:
        """Read one end of a link."""
        names = list[str]()
        while not names or self.take(AND):
            if not (node := self.take(NODE)):
                raise self.error()
            names.append(node["id"])
            attributes = self.nodes.setdefault(node["id"], {})
            if label := node["quoted"] or node["plain"] or node["field"]:
                attributes["label"] = _unescaped(label)
            if node["style"]:
                self.classes.append((node["id"], node["style"]))
        return names

    def error(self) -> DsepError:
        """The error for text that cannot be read on."""
        problem = 'Write a flowchart\'s lines as A["Foreign aid"] --> B.'
        return pointing_at(self.text, self.place, problem)


def parse_mermaid(text: str) -> Graph:
    """The graph in a flowchart. A class called "latent", say, gives its nodes that mark."""
    chart = _Chart(text)
    chart.take(HEADING)
    while chart.take(BETWEEN) and chart.place < len(text):
        if command := chart.take(COMMAND):
            chart.add_command(*command.groups())
        else:
            chart.add_chain()
    for name in chart.subgraphs.intersection(chart.nodes):
        raise DsepError(f"An arrow is drawn to the whole subgraph {name}. Draw one for each node.")
    for node, style in chart.classes:
        if node in chart.nodes and style not in ("label", "name", "pos"):
            chart.nodes[node][style] = True
    return attributed_graph(chart.nodes, chart.links, names=names_for_numbers(chart.nodes))


def write_mermaid(graph: Graph) -> str:
    """A flowchart. A node whose name Mermaid cannot spell is numbered, and shows that name."""
    ids, lines, classes = {}, [], []
    for place, (node, spelled) in enumerate(spellings(graph.nodes).items(), start=1):
        is_plain = re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", spelled) and not re.fullmatch(
            f"{KEYWORDS}|graph|flowchart|default|call|href|interpolate|o|x", node
        )
        ids[node] = node if is_plain else str(place)
        label = graph.labels.get(node) if is_plain else node
        lines.append(ids[node] + (f'["{_escaped(label)}"]' if label else ""))
        classes += [f"class {ids[node]} {flag}" for flag in flags_of(graph, node)]
    lines += [f"{ids[a]} --> {ids[b]}" for a, b in graph.edges]
    lines += [f"{ids[a]} <-.-> {ids[b]}" for a, b in graph.confounds]
    if graph.latent:
        classes.append("classDef latent stroke-dasharray: 5 5")
    return "\n  ".join(["flowchart LR", *lines, *classes])


def _escaped(label: str) -> str:
    """`label` with a code, such as #60;, for each sign that Mermaid would act on."""
    return re.sub(r'["“”#%&;<>`$\\:]|[^\S ]|^ | $|[\x00-\x1f]', lambda c: f"#{ord(c[0])};", label)


def _unescaped(label: str) -> str:
    def character(code: re.Match[str]) -> str:
        return chr(int(code[1])) if code[1] else html.unescape(f"&{code[2]};")

    words = re.sub(r"</?[a-zA-Z]+\s*/?>", "", re.sub(r"\s*<br\s*/?>\s*", " ", label))
    return re.sub(r"&?#(\d{1,5});|[#&]([a-zA-Z]+);", character, words.strip().strip("`"))
