"""A picture of one graph, with what is known about its nodes and arrows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import get_args

from matplotlib.axes import Axes

from dsep.errors import DsepError, LimitError, at, unknown
from dsep.graph import Edge, Graph, Names
from dsep.paths import OpenPath
from dsep.plotting import marks
from dsep.plotting.layout import Arrangement, Layout, lay_out, thetas_of
from dsep.plotting.routing import sign_spots
from dsep.plotting.scene import Pen, Scene
from dsep.plotting.style import shade
from dsep.wording import percent

MAX_NODES = 250
MAX_EDGES = 500
MAX_LABEL = 300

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
    layout: Arrangement = "auto",
    title: str = "",
    legend: bool = True,
) -> Axes:
    """Draw `graph` on `ax`, or on a new figure of just the right size.

    `signs` are "+", "-" or "?" by arrow, `verdicts` are the five verdicts on a clue, and `learning`
    is a share from 0 to 1. `path`, an `OpenPath` or a list of nodes, is highlighted. `layout` is
    "right" or "down" for layers, or "auto": the graph's own positions if it has them, and otherwise
    the layers that fit a page better.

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
    )
    faces = notes.faces()
    placed = lay_out(graph, {node: face.size for node, face in faces.items()}, layout)
    scene = Scene()
    for node, box in placed.boxes.items():
        faces[node].draw(scene, box, notes.pen(node))
    _draw_edges(scene, placed, notes)
    if legend:
        marks.add_key(scene, notes.key())
    scene.headed(title)
    return scene.paint(ax)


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
        for edge, sign in self.signs.items():
            if edge not in self.graph.edges:
                raise DsepError(f"signs: {edge!r} is not an arrow. Give a pair (cause, effect).")
            if sign not in ("+", "-", "?"):
                with at(f"signs, {edge[0]} -> {edge[1]}"):
                    raise unknown(sign, "a sign", "+-?")

    def verdict(self, node: str) -> str | None:
        """The verdict given, or the one that the node's learning implies."""
        if node in self.verdicts or node not in self.learning:
            return self.verdicts.get(node)
        return "informative" if self.learning[node] >= 1e-12 else "uninformative"

    def shares(self) -> dict[str, float]:
        """The learning of each node that is shaded by it."""
        shaded = (node for node in self.learning if self.verdict(node) == "informative")
        return {node: self.learning[node] for node in shaded}

    def faces(self) -> dict[str, marks.Face]:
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
            plain = label != node or node not in thetas
            faces[node] = (
                marks.face(label, notes) if plain else marks.theta_face(thetas[node], notes)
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
    edges = [(pair in notes.path.confounds, True, c) for pair, c in placed.confounds.items()]
    edges += [(edge in notes.path.arrows, False, c) for edge, c in placed.arrows.items()]
    for on_path, dashed, curve in sorted(edges, key=lambda edge: edge[0]):  # the path goes on top
        pen = replace(marks.PATH if on_path else marks.ARROW, dashed=dashed)
        scene.arrow(curve, pen, two_way=dashed, over=on_path)
    signs = [notes.signs.get(edge) for edge in placed.arrows]
    signed = {index: sign for index, sign in enumerate(signs) if sign in _SIGNS}
    if signed:
        curves = [*placed.arrows.values(), *placed.confounds.values()]
        spots = sign_spots(curves, signed, placed.boxes.values(), marks.SIGN_RADIUS + 2.5)
        for sign, (x, y) in zip(signed.values(), spots, strict=True):
            marks.add_sign(scene, sign, x, y)
