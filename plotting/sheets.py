"""Many small graphs over the same nodes, as pages of numbered panels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, repeat
from typing import overload

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from dsep.errors import DsepError, LimitError, at
from dsep.graph import Edge, Graph, Names, as_names
from dsep.plotting import marks
from dsep.plotting.layout import spread
from dsep.plotting.lettering import LEADING, text_height, text_width, widest_word, wrap
from dsep.plotting.paper import page_of, page_width
from dsep.plotting.routing import Router
from dsep.plotting.scene import Pen, Scene, Words, scene_height, scene_width
from dsep.plotting.shapes import Box
from dsep.plotting.style import GREY, ICE, INK, NAVY, NOTE, SILVER, SMALL, PictureAxes
from dsep.wording import counted

MAX_PAGES = 100
MAX_PANELS = 36 * MAX_PAGES
MAX_PANEL_NODES = 10

_GUTTER = 12.0
_FOOTER = 14.0
_CLUE = replace(marks.PLAIN, fill=ICE)


@dataclass(frozen=True)
class Panel:
    """One graph of a sheet, under its number and title, and over its note."""

    graph: Graph
    number: int
    title: str = ""
    note: str = ""


@dataclass(frozen=True, repr=False)
class Sheet(Sequence[Axes]):
    """Pages of panels. `sheet[0]` draws the first page, and `save` writes them all."""

    panels: int
    per_page: int
    scene: Callable[[range], Scene]
    """Draws the page that holds these panels."""

    def __len__(self) -> int:
        return -(-self.panels // self.per_page)

    @overload
    def __getitem__(self, page: int) -> Axes: ...
    @overload
    def __getitem__(self, page: slice) -> list[Axes]: ...
    def __getitem__(self, page: int | slice) -> Axes | list[Axes]:
        if isinstance(page, slice):
            return [self.draw(number) for number in range(len(self))[page]]
        return self.draw(page)

    def draw(self, page: int = 0, *, ax: Axes | None = None) -> Axes:
        """Draw one page, counted from 0, on `ax` or else on a new figure."""
        page = range(len(self))[page]
        scene = self.scene(range(self.panels)[page * self.per_page : (page + 1) * self.per_page])
        if len(self) > 1:
            (_, bottom), (right, _) = scene.corners()
            footer = f"Page {page + 1} of {len(self)}"
            scene.words.append(
                Words(footer, right, bottom - _FOOTER + NOTE / 2, NOTE, GREY, "right")
            )
        return scene.paint(ax)

    def __repr__(self) -> str:
        return f"<Sheet of {counted(self.panels, 'graph')} on {counted(len(self), 'page')}>"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]] | None:
        first = self[0]
        assert isinstance(first, PictureAxes)
        return first._repr_png_()


def draw_sheet(
    graphs: Sequence[Graph],
    titles: Sequence[str] | None = None,
    *,
    notes: Sequence[str] | None = None,
    around: Names | None = None,
    heading: str = "",
    width: float | None = None,
) -> Sheet:
    """Draw small graphs side by side, each node in the same place in every panel.

    Each stands under its title and over its note. The nodes stand in a ring, in the order of
    `around`: anticlockwise from the lower left. Pages are `width` inches across, if that is given.

    >>> draw_sheet([Graph.parse("X -> M -> Y"), Graph.parse("X -> Y <- M")], ["chain", "collider"])
    <Sheet of 2 graphs on 1 page>
    """
    for noun, texts in (("title", titles), ("note", notes)):
        if texts is not None and len(texts) != len(graphs):
            raise DsepError(
                f"There are {counted(len(graphs), 'graph')} and {counted(len(texts), noun)}. "
                f"Give one {noun} for each graph."
            )
    nodes = dict.fromkeys(node for graph in islice(graphs, MAX_PANELS) for node in graph.nodes)
    ring = list(dict.fromkeys([*as_names(around or ()), *nodes]))
    with at("around"):
        Graph(nodes=nodes).known(ring)
    over, under = (repeat("") if texts is None else map(str, texts) for texts in (titles, notes))
    panels = map(Panel, graphs, range(1, len(graphs) + 1), over, under)
    with page_of(width):
        return sheet_of(list(islice(panels, MAX_PANELS + 1)), ring, heading=heading)


def sheet_of(
    panels: Sequence[Panel],
    ring: Sequence[str],
    *,
    query: Names = (),
    clues: Names = (),
    heading: str = "",
    caption: str = "",
) -> Sheet:
    """A sheet of `panels`, with the nodes of `ring` anticlockwise from the lower left."""
    if not panels:
        raise DsepError("There are no graphs to draw. Loosen the filters.")
    pens = dict.fromkeys(ring, marks.PLAIN) | dict.fromkeys(as_names(clues), _CLUE)
    stencil = _Stencil(pens | dict.fromkeys(as_names(query), marks.QUERY))
    titles, notes = {each.title for each in panels}, {each.note for each in panels}
    indent = text_width(f"({max(each.number for each in panels)})", SMALL) + 3
    least = max(
        stencil.width, indent + widest_word(titles, SMALL), widest_word(notes, NOTE, bold=True)
    )
    across = int(np.clip((scene_width() + _GUTTER) // (least + _GUTTER), 1, 6))
    width = max((scene_width() + _GUTTER) / across - _GUTTER, least)
    over = max(text_height(wrap(title, width - indent, SMALL), SMALL) for title in titles) + 9
    under = max(text_height(wrap(n, width, NOTE, bold=True), NOTE) if n else 0 for n in notes)
    pitch = over + stencil.height + max(under + 8, _GUTTER)
    rule = Scene([("background", Path([(0, 0), (min(across, len(panels)) * width, 0)]), Pen())])
    rule.headed(heading, caption)
    room = scene_height() - rule.size[1] + 4
    is_paged = len(panels) > across * min(room // pitch, 6)
    down = int(np.clip((room - _FOOTER * is_paged) // pitch, 1, 6))
    if len(panels) > MAX_PAGES * across * down:
        raise LimitError(
            f"A sheet has at most {MAX_PAGES} pages, which hold {MAX_PAGES * across * down:,} of "
            "these graphs, and there are more. Filter them, or draw their census."
        )
    inches = page_width() / 72

    def page(indices: range) -> Scene:
        scene = Scene()
        for place, index in enumerate(indices):
            row, column = divmod(place, across)
            left, top = column * (width + _GUTTER), -row * pitch
            panel, base = panels[index], top - over - stencil.height
            scene.place(_title(panel, width), left, top)
            scene.place(stencil.draw(panel.graph), left + (width - stencil.width) / 2, base)
            if panel.note:
                scene.words += Words(
                    panel.note, left + width / 2, base - 8, NOTE, NAVY, bold=True
                ).wrapped(width)
        with page_of(inches):  # a page is drawn when it is asked for, which may be much later
            scene.headed(heading, caption)
        return scene

    return Sheet(len(panels), across * down, page)


def _title(panel: Panel, width: float) -> Scene:
    """A rule, and under it the number and title."""
    number = Words(f"({panel.number})", 0, -LEADING * SMALL / 2 - 2.5, SMALL, GREY, "left")
    indent = number.width + 3
    lines = replace(number, text=panel.title, x=indent, colour=INK).wrapped(width - indent)
    scene = Scene(words=[number, *lines])
    scene.add("background", Path([(0, 0), (width, 0)]), Pen(SILVER, 0.5))
    return scene


class _Stencil:
    """The nodes in a ring, where a straight edge misses them all; each part is drawn once."""

    def __init__(self, pens: dict[str, Pen]) -> None:
        if not 0 < len(pens) <= MAX_PANEL_NODES:
            raise LimitError(
                f"The panels of a sheet hold 1 to {MAX_PANEL_NODES} nodes, and these graphs have "
                f"{len(pens):,}. Draw them one by one."
            )
        self._pens = pens
        self._faces = {node: marks.face(node, least=18) for node in pens}
        self._boxes = _ring({node: face.size for node, face in self._faces.items()})
        self._node, self._edge = cache(self._draw_node), cache(self._draw_edge)
        self.width = max(box.x + box.width / 2 for box in self._boxes.values())
        self.height = max(box.y + box.height / 2 for box in self._boxes.values())

    def draw(self, graph: Graph) -> Scene:
        parts = [self._node(node, node in graph.latent) for node in graph.nodes]
        parts += [self._edge(pair, True) for pair in graph.confounds]
        # In one order throughout, so that at a crossing it is always the same edge that gives way.
        parts += [self._edge(edge, False) for edge in sorted(graph.edges, key=sorted, reverse=True)]
        shapes = [shape for part in parts for shape in part.shapes]
        return Scene(shapes, [line for part in parts for line in part.words])

    def _draw_node(self, node: str, latent: bool) -> Scene:
        scene = Scene()
        pen = replace(self._pens[node], dashed=latent, width=0.7)
        self._faces[node].draw(scene, self._boxes[node], pen)
        return scene

    def _draw_edge(self, pair: Edge, confound: bool) -> Scene:
        # Arcs keep off the title, and out of the next panel.
        bounds = Box(self.width / 2, self.height / 2, self.width + _GUTTER, self.height + 8)
        scene, router = Scene(), Router(self._boxes, bounds=bounds)
        curve = router.confound(pair) if confound else router.arrow(pair)
        scene.arrow(
            curve, replace(marks.ARROW, dashed=confound), two_way=confound, head=5.2, over=True
        )
        return scene


def _ring(sizes: dict[str, tuple[float, float]]) -> dict[str, Box]:
    """Boxes on a regular polygon with a level base, touching the axes from above and the right."""
    angles = 2 * np.pi * (np.arange(len(sizes)) - 0.5) / len(sizes)
    corners = {node: (np.sin(a), -np.cos(a)) for node, a in zip(sizes, angles, strict=True)}
    boxes = spread(corners, sizes, lambda a, b: 25 if len(sizes) <= 4 else 13)
    assert boxes is not None
    left = min(box.x - box.width / 2 for box in boxes.values())
    bottom = min(box.y - box.height / 2 for box in boxes.values())
    return {node: replace(box, x=box.x - left, y=box.y - bottom) for node, box in boxes.items()}
