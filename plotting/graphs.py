"""A picture of one graph, with what is known about its nodes and arrows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from matplotlib.axes import Axes

from dsep.errors import unknown
from dsep.graph import Edge, Graph, Names
from dsep.paths import OpenPath
from dsep.plotting import marks
from dsep.plotting.annotations import SIGNS, Annotations, Items, check_size, steps_of
from dsep.plotting.layout import DENSITIES, Arrangement, Layout, lay_out
from dsep.plotting.paper import page_of
from dsep.plotting.routing import sign_spots
from dsep.plotting.scene import Pen, Scene, Words, scene_height, scene_width
from dsep.plotting.shapes import Card
from dsep.plotting.style import GREY, NOTE, SMALL
from dsep.plotting.tags import TagPlacer
from dsep.wording import percent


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
    maybe: Mapping[Edge, float | None] | None = None,
    evidence: Mapping[Any, Items] | None = None,
    layout: Arrangement = "auto",
    title: str = "",
    legend: bool = True,
    width: float | None = None,
) -> Axes:
    """Draw `graph` on `ax`, or on a new figure that fits a page, or `width` inches.

    `signs` are "+", "-" or "?" by arrow, `verdicts` are the five verdicts on a clue, and `learning`
    is a share from 0 to 1. `path`, an `OpenPath` or a list of nodes, is highlighted. `maybe` is the
    chance that each doubtful arrow is real. `evidence`, by node or by arrow, is a count of items or
    a list of their labels or of `Item`s. `layout` is "right" or "down" for layers, or "auto": the
    graph's own positions if it has them, and otherwise whatever fits the page.

    >>> graph = Graph.parse("I -> M -> D; I -> D")
    >>> ax = draw_graph(graph, labels={"M": "Protest"}, signs={("M", "D"): "+"}, legend=False)
    >>> sorted(text.get_text() for text in ax.texts)
    ['+', 'D', 'I', 'Protest']
    """
    check_size(graph)
    annotated = Annotations(
        graph,
        dict(labels or {}),
        dict(signs or {}),
        graph.known(query),
        dict(verdicts or {}),
        dict(learning or {}),
        steps_of(graph, path or ()),
        dict(maybe or {}),
        {anchor: items for anchor, items in (evidence or {}).items() if items},
    )
    with page_of(width):
        return picture(annotated, layout, title, legend=legend).paint(ax)


def picture(
    annotated: Annotations,
    layout: Arrangement,
    title: str,
    note: str = "",
    *,
    legend: bool = True,
    share: float = 1,
) -> Scene:
    """The graph between its title and its key, laid out for this `share` of a page's height."""
    if layout not in get_args(Arrangement):
        raise unknown(layout, "a layout", get_args(Arrangement))

    def surround(scene: Scene) -> Scene:
        marks.add_key(scene, unanchored(annotated))
        marks.add_key(scene, annotated.key() if legend else ())
        scene.headed(title, note)
        return scene

    taken = surround(Scene(words=[Words("")])).size[1]
    room = scene_width() - 2 * marks.SIGN_RADIUS, max(share * scene_height() - taken, 100)
    placed, scene = (
        lay_out(annotated.graph, annotated.sizes, room, layout, slack=annotated.slack),
        Scene(),
    )
    for node, face in annotated.faces(placed.density).items():
        face.draw(scene, placed.boxes[node], annotated.pen(node))
    _draw_edges(scene, placed, annotated)
    _draw_tags(scene, placed, annotated)
    return surround(scene)


def unanchored(annotated: Annotations) -> list[Scene]:
    """The evidence that is about no one node or arrow, as entries to set under the graph."""
    entries = []
    for face, pen in annotated.cards_on(None, replace(DENSITIES[0], wrap_at=150, items=12)):
        entries.append(entry := Scene())
        face.draw(entry, Card(face.size[0] / 2, 0, *face.size), pen, layer="tags")
    heading = Scene(words=[Words("Other evidence:", size=NOTE, colour=GREY, align="left")])
    return [heading, *entries] if entries else []


def _draw_edges(scene: Scene, placed: Layout, annotated: Annotations) -> None:
    edges = [
        (pair in annotated.path.confounds, True, True, c) for pair, c in placed.confounds.items()
    ]
    edges += [
        (e in annotated.path.arrows, e in annotated.maybe, False, c)
        for e, c in placed.arrows.items()
    ]
    for on_path, dashed, two_way, curve in sorted(edges, key=lambda edge: edge[0]):  # path on top
        pen = replace(marks.PATH if on_path else marks.ARROW, dashed=dashed)
        scene.arrow(curve, pen, two_way=two_way, over=on_path)


def _draw_tags(scene: Scene, placed: Layout, annotated: Annotations) -> None:
    """Add the signs, the chances of doubtful arrows, and the evidence."""
    boxes, curves = (
        list(placed.boxes.values()),
        [*placed.arrows.values(), *placed.confounds.values()],
    )
    signs = {edge: sign for edge, sign in annotated.signs.items() if sign in SIGNS}
    # The sign of a doubtful arrow stands with its chance.
    alone = {
        at: signs[e]
        for at, e in enumerate(placed.arrows)
        if e in signs and e not in annotated.chances
    }
    if alone:
        spots = sign_spots(curves, alone, boxes, marks.SIGN_RADIUS + 2.5)
        for sign, (x, y) in zip(alone.values(), spots, strict=True):
            boxes.append(marks.add_sign(scene, sign, x, y))
    if not annotated.slack:
        return
    placer = TagPlacer(scene, boxes, curves, placed.bounds)
    for edge, chance in annotated.chances.items():
        text = f"{signs.get(edge, '').replace('-', '−')} {percent(chance)}".strip()
        placer.thread(marks.face(text, size=SMALL, least=11), marks.SIGN, placed.arrows[edge])
    for edge in annotated.on_arrows:
        stack = marks.Face([], (0, 0)).over(annotated.cards_on(edge, placed.density), margin=0)
        placer.hang(stack, Pen("none"), placed.arrows[edge])
