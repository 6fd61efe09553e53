"""A picture of one graph, with what is known about its nodes and arrows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, get_args

from matplotlib.axes import Axes

from dsep.errors import DsepError, LimitError, at, unknown
from dsep.graph import Edge, Graph, Names
from dsep.paths import OpenPath
from dsep.plotting import marks
from dsep.plotting.layout import Arrangement, Density, Layout, lay_out, thetas_of
from dsep.plotting.paper import page_of
from dsep.plotting.routing import sign_spots
from dsep.plotting.scene import Pen, Scene, Words, scene_height, scene_width
from dsep.plotting.shapes import Size
from dsep.plotting.style import SMALL, shade
from dsep.plotting.tags import Pinboard
from dsep.wording import percent

MAX_NODES = 250
MAX_EDGES = 500
MAX_LABEL = 300

Items = int | Sequence[str]
"""Items of evidence: how many there are, or their labels."""

_SIGNS = {"+": "never lowers", "-": "never raises"}
_MEANINGS = {
    "observed": "observed",
    "informative": "informative",
    "connected": "connected: may be informative",
    "uninformative": "uninformative under these beliefs",
    "separated": "separated: cannot be informative",
}


def draw_graph(
    graph: Graph,
    *,
    ax: Axes | None = None,
    labels: Mapping[str, str] | None = None,
    signs: Mapping[Edge, str] | None = None,
    query: Names = (),
    verdicts: Mapping[str, str] | None = None,
    learning: Mapping[str, float] | None = None,
    path: OpenPath | Sequence[str] | None = None,
    maybe: Mapping[Edge, float] | None = None,
    evidence: Mapping[Any, Items] | None = None,
    layout: Arrangement = "auto",
    title: str = "",
    legend: bool = True,
    width: float | None = None,
) -> Axes:
    """Draw `graph` on `ax`, or on a new figure that fits a page, or `width` inches.

    `signs` are "+", "-" or "?" by arrow, `verdicts` are the five verdicts on a clue, and `learning`
    is a share from 0 to 1. `path`, an `OpenPath` or a list of nodes, is highlighted. `maybe` is
    the chance that each doubtful arrow is real. `evidence` is a count of items, or their labels, by
    node or by arrow. `layout` is "right" or "down" for layers, or "auto": the graph's own positions
    if it has them, and otherwise whatever fits the page.

    >>> graph = Graph.parse("I -> M -> D; I -> D")
    >>> ax = draw_graph(graph, labels={"M": "Protest"}, signs={("M", "D"): "+"}, legend=False)
    >>> sorted(text.get_text() for text in ax.texts)
    ['+', 'D', 'I', 'Protest']
    """
    _check_size(graph)
    if layout not in get_args(Arrangement):
        raise unknown(layout, "a layout", get_args(Arrangement))
    notes = _Notes(
        graph,
        dict(labels or {}),
        dict(signs or {}),
        graph.known(query),
        dict(verdicts or {}),
        dict(learning or {}),
        _steps(graph, path or ()),
        dict(maybe or {}),
        {anchor: items for anchor, items in (evidence or {}).items() if items},
    )
    with page_of(width):
        key = list(notes.key()) if legend else []
        placed = lay_out(graph, notes.sizes, _room(title, key), layout, slack=notes.slack)
        scene = Scene()
        for node, face in notes.faces(placed.density).items():
            face.draw(scene, placed.boxes[node], notes.pen(node))
        _draw_edges(scene, placed, notes)
        _draw_tags(scene, placed, notes)
        marks.add_key(scene, key)
        scene.headed(title)
    return scene.paint(ax)


def _room(title: str, key: list[Scene]) -> Size:
    """What the title and the key leave of the page, less a little for signs and arrowheads."""
    blank = Scene(words=[Words("")])
    marks.add_key(blank, key)
    blank.headed(title)
    return scene_width() - 2 * marks.SIGN_RADIUS, scene_height() - blank.size[1]


@dataclass(frozen=True)
class _Steps:
    arrows: frozenset[Edge]
    confounds: frozenset[Edge]


@dataclass(frozen=True)
class _Notes:
    """All that a picture says beyond the bare graph, checked against it."""

    graph: Graph
    labels: dict[str, str]
    signs: dict[Edge, str]
    query: frozenset[str]
    verdicts: dict[str, str]
    learning: dict[str, float]
    path: _Steps
    maybe: dict[Edge, float]
    evidence: dict[str | Edge, Items]

    def __post_init__(self) -> None:
        for name in ("labels", "verdicts", "learning"):
            with at(name):
                self.graph.known(getattr(self, name))
        for node, verdict in self.verdicts.items():
            if verdict not in marks.VERDICTS:
                with at(f"verdicts, {node}"):
                    raise unknown(verdict, "a verdict", marks.VERDICTS)
        for node, share in self.learning.items():
            if not -1e-9 <= share <= 1 + 1e-9:
                raise DsepError(f"learning, {node}: {share} is not a share. Give one from 0 to 1.")
        with at("evidence"):
            self.graph.known(anchor for anchor in self.evidence if isinstance(anchor, str))
        on_arrows = [anchor for anchor in self.evidence if not isinstance(anchor, str)]
        for name, edges in (("signs", self.signs), ("maybe", self.maybe), ("evidence", on_arrows)):
            for edge in edges:
                if edge not in self.graph.edges:
                    raise DsepError(
                        f"{name}: {edge!r} is not an arrow. Give a pair (cause, effect)."
                    )
        for (cause, effect), chance in self.maybe.items():
            if not 0 <= chance <= 1:
                raise DsepError(
                    f"maybe, {cause} -> {effect}: {chance} is not a chance. Give one from 0 to 1."
                )
        for edge, sign in self.signs.items():
            if sign not in ("+", "-", "?"):
                with at(f"signs, {edge[0]} -> {edge[1]}"):
                    raise unknown(sign, "a sign", "+-?")

    @property
    def slack(self) -> float:
        """How much more room the nodes should leave between them, for tags."""
        return 16 if self.maybe or self.evidence else 0

    def verdict(self, node: str) -> str | None:
        """The verdict given, or the one that the node's learning implies."""
        if node in self.verdicts or node not in self.learning:
            return self.verdicts.get(node)
        return "informative" if self.learning[node] >= 1e-12 else "uninformative"

    def shares(self) -> dict[str, float]:
        """The learning of each node that is shaded by it."""
        shaded = (node for node in self.learning if self.verdict(node) == "informative")
        return {node: self.learning[node] for node in shaded}

    def sizes(self, density: Density) -> dict[str, Size]:
        return {node: face.size for node, face in self.faces(density).items()}

    def faces(self, density: Density) -> dict[str, marks.Face]:
        thetas, shares = thetas_of(self.graph), self.shares()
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
        return faces

    def pen(self, node: str) -> Pen:
        verdict, shares = self.verdict(node), self.shares()
        hidden = node in self.graph.latent
        if node in self.query and verdict != "observed":
            return replace(marks.QUERY, dashed=hidden)
        if verdict is None:
            return marks.LATENT if hidden else marks.PLAIN
        pen = replace(marks.VERDICTS[verdict], dashed=hidden)
        if node in shares:
            return replace(pen, fill=shade(shares[node] / (max(shares.values()) or 1)))
        return pen

    def key(self) -> Iterator[Scene]:
        """An entry for each mark that the picture uses."""
        verdicts = {self.verdict(node) for node in self.graph.nodes}
        shares = self.shares()
        if self.query:
            yield marks.node_entry(marks.QUERY, "query")
        for verdict, meaning in _MEANINGS.items():
            if verdict == "informative" and shares:
                yield marks.scale_entry("expected learning: 0", percent(max(shares.values())))
            elif verdict in verdicts:
                yield marks.node_entry(marks.VERDICTS[verdict], meaning)
        if self.graph.latent:
            yield marks.node_entry(marks.LATENT, "latent")
        if self.graph.confounds:
            yield marks.edge_entry(marks.CONFOUND, "confounded", two_way=True)
        for sign, meaning in _SIGNS.items():
            if sign in self.signs.values():
                yield marks.edge_entry(marks.ARROW, meaning, sign=sign)
        if self.maybe:
            yield marks.edge_entry(marks.DOUBTFUL, "doubtful, with its chance")
        if self.evidence:
            yield marks.node_entry(marks.EVIDENCE, "evidence")
        if self.path.arrows or self.path.confounds:
            yield marks.edge_entry(marks.PATH, "open path")


def _check_size(graph: Graph) -> None:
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


def _steps(graph: Graph, path: OpenPath | Sequence[str]) -> _Steps:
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
    return _Steps(frozenset(arrows), frozenset(confounds))


def _draw_edges(scene: Scene, placed: Layout, notes: _Notes) -> None:
    edges = [(pair in notes.path.confounds, True, True, c) for pair, c in placed.confounds.items()]
    edges += [
        (e in notes.path.arrows, e in notes.maybe, False, c) for e, c in placed.arrows.items()
    ]
    for on_path, dashed, two_way, curve in sorted(edges, key=lambda edge: edge[0]):  # path on top
        pen = replace(marks.PATH if on_path else marks.ARROW, dashed=dashed)
        scene.arrow(curve, pen, two_way=two_way, over=on_path)


def _draw_tags(scene: Scene, placed: Layout, notes: _Notes) -> None:
    """Add the signs, the chances of doubtful arrows, and the evidence."""
    boxes, curves = (
        list(placed.boxes.values()),
        [*placed.arrows.values(), *placed.confounds.values()],
    )
    signs = {edge: sign for edge, sign in notes.signs.items() if sign in _SIGNS}
    # The sign of a doubtful arrow stands with its chance.
    alone = {
        at: signs[e] for at, e in enumerate(placed.arrows) if e in signs and e not in notes.maybe
    }
    if alone:
        spots = sign_spots(curves, alone, boxes, marks.SIGN_RADIUS + 2.5)
        for sign, (x, y) in zip(alone.values(), spots, strict=True):
            boxes.append(marks.add_sign(scene, sign, x, y))
    if not notes.slack:
        return
    board = Pinboard(scene, boxes, curves, placed.bounds)
    for edge, chance in notes.maybe.items():
        text = f"{signs.get(edge, '').replace('-', '−')} {percent(chance)}".strip()
        board.thread(marks.face(text, size=SMALL, least=11), marks.SIGN, placed.arrows[edge])
    for anchor, items in notes.evidence.items():
        hook = placed.boxes[anchor] if isinstance(anchor, str) else placed.arrows[anchor]
        board.hang(marks.evidence_face(items, 90), marks.EVIDENCE, hook)
