"""All that a picture says beyond the bare graph: checked against it, and turned into marks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from dsep.errors import DsepError, LimitError, at, unknown
from dsep.graph import Edge, Graph
from dsep.paths import OpenPath
from dsep.plotting import marks
from dsep.plotting.layout import Density, thetas_of
from dsep.plotting.scene import Pen, Scene
from dsep.plotting.shapes import Size
from dsep.plotting.style import MIST, shade
from dsep.wording import counted, percent

MAX_NODES = 250
MAX_EDGES = 500
MAX_LABEL = 300

SIGNS = {"+": "never lowers", "-": "never raises"}
_MEANINGS = {
    "observed": "observed",
    "informative": "informative",
    "connected": "connected: may be informative",
    "uninformative": "uninformative under these beliefs",
    "separated": "separated: cannot be informative",
}


class Item(NamedTuple):
    """An item of evidence, with its expected learning if it is still to be sought."""

    label: str
    learning: float | None = None
    is_found: bool = False


Items = int | Sequence[str | Item]
"""Items of evidence: how many there are, or each of them."""
Anchor = str | Edge | None
"""What evidence is about: a node, an arrow, or no one part of the graph."""


class Steps(NamedTuple):
    """The edges of a path."""

    arrows: frozenset[Edge] = frozenset()
    confounds: frozenset[Edge] = frozenset()


@dataclass(frozen=True)
class Annotations:
    """A graph and what is known about it, as `draw_graph` describes."""

    graph: Graph
    labels: Mapping[str, str] = field(default_factory=dict)
    signs: Mapping[Edge, str] = field(default_factory=dict)
    query: frozenset[str] = frozenset()
    verdicts: Mapping[str, str] = field(default_factory=dict)
    learning: Mapping[str, float] = field(default_factory=dict)
    path: Steps = field(default_factory=Steps)
    maybe: Mapping[Edge, float | None] = field(default_factory=dict)
    evidence: Mapping[Anchor, Items] = field(default_factory=dict)
    greatest: float = 0
    """The greatest learning in other panels of the figure, if it has any."""

    def __post_init__(self) -> None:
        check_size(self.graph)
        for name in ("labels", "verdicts", "learning"):
            with at(name):
                self.graph.known(getattr(self, name))
        for node, verdict in self.verdicts.items():
            if verdict not in marks.VERDICTS:
                with at(f"verdicts, {node}"):
                    raise unknown(verdict, "a verdict", marks.VERDICTS)
        items = (item for anchor in self.evidence for item in self._items(anchor))
        for node, share in [*self.learning.items(), *((i.label, i.learning or 0) for i in items)]:
            if not -1e-9 <= share <= 1 + 1e-9:
                raise DsepError(f"learning, {node}: {share} is not a share. Give one from 0 to 1.")
        with at("evidence"):
            self.graph.known(anchor for anchor in self.evidence if isinstance(anchor, str))
        for name, edges in (
            ("signs", self.signs),
            ("maybe", self.maybe),
            ("evidence", self.on_arrows),
        ):
            for edge in edges:
                if edge not in self.graph.edges:
                    raise DsepError(
                        f"{name}: {edge!r} is not an arrow. Give a pair (cause, effect)."
                    )
        for (cause, effect), chance in self.maybe.items():
            if chance is not None and not 0 <= chance <= 1:
                raise DsepError(
                    f"maybe, {cause} -> {effect}: {chance} is not a chance. Give one from 0 to 1."
                )
        for edge, sign in self.signs.items():
            if sign not in ("+", "-", "?"):
                with at(f"signs, {edge[0]} -> {edge[1]}"):
                    raise unknown(sign, "a sign", "+-?")

    @property
    def on_arrows(self) -> list[Edge]:
        """The arrows that have evidence."""
        return [anchor for anchor in self.evidence if not isinstance(anchor, str | None)]

    @property
    def chances(self) -> dict[Edge, float]:
        """The chances that are stated for doubtful arrows."""
        return {edge: chance for edge, chance in self.maybe.items() if chance is not None}

    @property
    def slack(self) -> float:
        """How much more room the nodes should leave between them, for tags on the arrows."""
        return 16 if self.chances or self.on_arrows else 0

    def verdict(self, node: str) -> str | None:
        """The verdict given, or the one that the node's learning implies."""
        if node in self.verdicts or node not in self.learning:
            return self.verdicts.get(node)
        return "informative" if self.learning[node] >= 1e-12 else "uninformative"

    @cached_property
    def shares(self) -> dict[str, float]:
        """The learning of each node that is shaded by it."""
        shaded = (node for node in self.learning if self.verdict(node) == "informative")
        return {node: self.learning[node] for node in shaded}

    @cached_property
    def most(self) -> float:
        """The greatest learning of any node or item, which gets the darkest shade."""
        items = (item for anchor in self.evidence for item in self._items(anchor))
        return max([self.greatest, *self.shares.values(), *(item.learning or 0 for item in items)])

    def cards_on(self, anchor: Anchor, density: Density) -> list[tuple[marks.Face, Pen]]:
        """A card for each item of evidence or, past so many, one for the rest together."""
        items = sorted(
            self._items(anchor), key=lambda item: (not item.is_found, -(item.learning or 0))
        )
        if len(items) > density.items:
            shown, rest = items[: density.items - 1], items[density.items - 1 :]
            best = max(item.learning or 0 for item in rest)
            label = counted(len(rest), "more item" if shown else "item") + ", up to" * bool(best)
            items = [*shown, Item(label, best or None, all(item.is_found for item in rest))]
        cards = []
        for item in items:
            text, pen = item.label, marks.FOUND if item.is_found else marks.EVIDENCE
            if item.learning is not None:
                fill = shade(item.learning / self.most) if item.learning else MIST
                text, pen = f"{text} {percent(item.learning)}", replace(pen, fill=fill)
            cards.append((marks.card_face(text, 1.25 * density.wrap_at), pen))
        return cards

    def _items(self, anchor: Anchor) -> list[Item]:
        items = self.evidence.get(anchor, ())
        if not isinstance(items, Sequence):
            return [Item(counted(items, "item"))]
        listed = [items] if isinstance(items, str | Item) else items
        return [item if isinstance(item, Item) else Item(str(item)) for item in listed]

    def sizes(self, density: Density) -> dict[str, Size]:
        """The size of each node's box."""
        return {node: face.size for node, face in self.faces(density).items()}

    def faces(self, density: Density) -> dict[str, marks.Face]:
        """What stands in each node's box."""
        thetas, shares = thetas_of(self.graph), self.shares
        faces = {}
        for node in self.graph.nodes:
            roles = ("exposure", "outcome", "adjusted", "selected")
            notes = [role for role in roles if node in getattr(self.graph, role)]
            notes += [percent(shares[node])] if node in shares else []
            label = str(self.labels.get(node) or node)
            if len(label) > MAX_LABEL:
                raise LimitError(
                    f'The label "{label[:30]}..." is over {MAX_LABEL} characters. Shorten it.'
                )
            if label == node and node in thetas:
                faces[node] = marks.theta_face(thetas[node], notes, least=density.least)
            else:
                # A very long label makes a wide box, and not a tower.
                wrap_at = density.wrap_at * max((len(label) / 45) ** 0.5, 1)
                faces[node] = marks.face(
                    label, wrap_at, notes, size=density.size, least=density.least
                )
        return {node: face.over(self.cards_on(node, density)) for node, face in faces.items()}

    def pen(self, node: str) -> Pen:
        """How a node's box is drawn."""
        verdict, shares = self.verdict(node), self.shares
        hidden = node in self.graph.latent
        if node in self.query and verdict != "observed":
            return replace(marks.QUERY, dashed=hidden)
        if verdict is None:
            return marks.LATENT if hidden else marks.PLAIN
        pen = replace(marks.VERDICTS[verdict], dashed=hidden)
        if node in shares:
            return replace(pen, fill=shade(shares[node] / (self.most or 1)))
        return pen

    def key(self) -> Iterator[Scene]:
        """An entry for each mark that the picture uses."""
        verdicts = {self.verdict(node) for node in self.graph.nodes}
        if self.query:
            yield marks.node_entry(marks.QUERY, "query")
        for verdict, meaning in _MEANINGS.items():
            if verdict == "informative" and self.most:
                yield marks.scale_entry("expected learning: 0", percent(self.most))
            elif verdict in verdicts:
                yield marks.node_entry(marks.VERDICTS[verdict], meaning)
        if self.graph.latent:
            yield marks.node_entry(marks.LATENT, "latent")
        if self.graph.confounds:
            yield marks.edge_entry(marks.CONFOUND, "confounded", two_way=True)
        for sign, meaning in SIGNS.items():
            if sign in self.signs.values():
                yield marks.edge_entry(marks.ARROW, meaning, sign=sign)
        if self.maybe:
            yield marks.edge_entry(
                marks.DOUBTFUL, "doubtful" + ", with its chance" * bool(self.chances)
            )
        if any(self.evidence.values()):
            yield marks.card_entry(marks.EVIDENCE, "item of evidence")
        if any(item.is_found for anchor in self.evidence for item in self._items(anchor)):
            yield marks.card_entry(marks.FOUND, "already sought")
        if self.path.arrows or self.path.confounds:
            yield marks.edge_entry(marks.PATH, "open path")


def check_size(graph: Graph) -> None:
    """Refuse what is no graph, or is too large to draw."""
    if not isinstance(graph, Graph):
        raise DsepError("draw_graph takes a Graph. For text, use Graph.parse(...) first.")
    if not graph.nodes:
        raise DsepError("The graph has no nodes, so there is nothing to draw. Add one: X -> Y.")
    edges = len(graph.edges) + len(graph.confounds)
    if len(graph.nodes) > MAX_NODES or edges > MAX_EDGES:
        raise LimitError(
            f"A picture holds at most {MAX_NODES} nodes and {MAX_EDGES} edges, and this graph has "
            f"{len(graph.nodes):,} and {edges:,}. Draw a part of it."
        )


def steps_of(graph: Graph, path: OpenPath | Sequence[str]) -> Steps:
    """The edges that `path` runs along. Between listed nodes, an arrow goes before a confound."""
    if isinstance(path, str):
        raise DsepError('path: give a list of nodes, such as ["X", "M", "Y"].')
    nodes = path.nodes if isinstance(path, OpenPath) else path
    with at("path"):
        graph.known(nodes)
    arrows, confounds = set[Edge](), set[Edge]()
    for step, (a, b) in enumerate(pairwise(nodes)):
        confounded = isinstance(path, OpenPath) and path.arrows[step] == "<->"
        if not confounded and (found := {(a, b), (b, a)}.intersection(graph.edges)):
            arrows |= found
        elif found := {(a, b), (b, a)}.intersection(graph.confounds):
            confounds |= found
        else:
            raise DsepError(f"path: no edge joins {a} and {b}. List each node on the way.")
    return Steps(frozenset(arrows), frozenset(confounds))
