"""A drawing in points, collected first and then put on an Axes as a few artists.

Type and line widths follow the size of that Axes, so what fits here fits on any.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.text import Text

from dsep.plotting.lettering import LEADING, font, text_width, wrap
from dsep.plotting.paper import page_height, page_width
from dsep.plotting.shapes import Array, Curve, arrowhead, mileage, shortened
from dsep.plotting.style import (
    FONT_SIZE,
    GREY,
    INK,
    NOTE,
    TITLE,
    WHITE,
    Picture,
    PictureAxes,
    styled,
)

Layer = Literal["background", "edges", "arrowheads", "nodes", "signs", "tags", "key"]
Align = Literal["left", "center", "right"]

MARGIN = 6.0
MAX_ENLARGEMENT = 1.5
_LEFT_OF_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}


def scene_width() -> float:
    """The points across that a scene may take on the page."""
    return page_width() - 2 * MARGIN


def scene_height() -> float:
    """The points down that it may take."""
    return page_height() - 2 * MARGIN


@dataclass(frozen=True)
class Pen:
    """How a shape is stroked and filled."""

    colour: str = INK
    width: float = 0.9
    dashed: bool = False
    fill: str = "none"


@dataclass(frozen=True)
class Words:
    """One line of text. `y` is halfway up its capitals."""

    text: str
    x: float = 0.0
    y: float = 0.0
    size: float = FONT_SIZE
    colour: str = INK
    align: Align = "center"
    bold: bool = False

    @property
    def width(self) -> float:
        """The length of the line."""
        return text_width(self.text, self.size, bold=self.bold)

    def corners(self) -> Array:
        """Shape (2, 2): lower left and upper right."""
        left = self.x - _LEFT_OF_ANCHOR[self.align] * self.width
        reach = LEADING * self.size / 2
        return np.array([(left, self.y - reach), (left + self.width, self.y + reach)])

    def wrapped(self, width: float) -> list[Words]:
        """This text on as many lines as it needs, running downwards."""
        lines = wrap(self.text, width, self.size, bold=self.bold).split("\n")
        step = LEADING * self.size
        return [replace(self, text=line, y=self.y - row * step) for row, line in enumerate(lines)]


@dataclass
class Scene:
    """Shapes, by layer, and the text that goes over them."""

    shapes: list[tuple[Layer, Path, Pen]] = field(default_factory=list)
    words: list[Words] = field(default_factory=list)

    def add(self, layer: Layer, path: Path, pen: Pen) -> None:
        """Add a shape above the others of its layer."""
        self.shapes.append((layer, path, pen))

    def arrow(
        self, curve: Curve, pen: Pen, *, two_way: bool = False, head: float = 6, over: bool = False
    ) -> None:
        """Add an arrow. If it goes `over` the earlier ones, it cuts a gap in those it crosses."""
        head += pen.width - Pen.width
        shaft = shortened(curve, 0.7 * head * two_way, 0.7 * head)
        if over:
            ends = min(2.2 * head, mileage(curve)[-1] / 3)  # arrows that meet at a node stay whole
            self.add("edges", Path(shortened(curve, ends, ends)), Pen(WHITE, pen.width + 3.2))
        self.add("edges", Path(shaft), pen)
        for end in (curve, curve[::-1]) if two_way else (curve,):
            self.add("arrowheads", arrowhead(end, head), Pen("none", 0, fill=pen.colour))

    def place(self, other: Scene, x: float, y: float) -> None:
        """Add a copy of `other`, moved by (x, y)."""
        shift = np.array([x, y])
        for layer, path, pen in other.shapes:
            self.add(layer, Path(path.vertices + shift, path.codes), pen)
        self.words += [replace(line, x=line.x + x, y=line.y + y) for line in other.words]

    def corners(self) -> Array:
        """Shape (2, 2): lower left and upper right of all that is drawn."""
        parts = [np.asarray(path.vertices) for _, path, _ in self.shapes]
        points = np.vstack([*parts, *(line.corners() for line in self.words)])
        return np.array([points.min(axis=0), points.max(axis=0)])

    @property
    def size(self) -> Array:
        """Shape (2,): the width and height of all that is drawn."""
        return np.asarray(np.ptp(self.corners(), axis=0))

    def headed(self, title: str, note: str = "") -> None:
        """Put a title and a note above the rest, flush left and wrapped to its width."""
        (left, _), (right, top) = self.corners()
        top += 8
        for line in (
            Words(note.strip(), size=NOTE, colour=GREY),
            Words(title, size=TITLE, bold=True),
        ):
            if not line.text:
                continue
            rows = replace(line, align="left").wrapped(max(right - left, min(320, scene_width())))
            top += len(rows) * LEADING * line.size + 2
            self.place(Scene(words=rows), left, top - LEADING * line.size / 2)

    def paint(self, ax: Axes | None) -> Axes:
        """Draw on `ax`, or on a new figure on which a point is a point."""
        low, high = self.corners() + np.array([[-MARGIN], [MARGIN]])
        size = (high - low) / 72
        with styled():
            if ax is None:
                ax = Picture(tuple(size)).add_axes((0, 0, 1, 1), axes_class=PictureAxes)
            room = np.array(ax.bbox.size) / ax.figure.dpi
            spare = np.maximum(room / MAX_ENLARGEMENT - size, 0) * 72 / 2
            (left, bottom), (right, top) = low - spare, high + spare
            ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
            ax.set_axis_off()
            collections = [self._collection(layer) for layer in get_args(Layer)]
            for collection in collections:
                ax.add_collection(collection, autolim=False)
            texts = [_text(line) for line in self.words if line.text]
            for text in texts:
                ax.add_artist(text)
            ax.add_artist(_Zoom(collections, texts))
        return ax

    def _collection(self, layer: Layer) -> PathCollection:
        pens = [pen for where, _, pen in self.shapes if where == layer]
        dashes = [(0, (3.2, 2.2)) if pen.dashed else "solid" for pen in pens]
        return PathCollection(
            [path for where, path, _ in self.shapes if where == layer],
            edgecolors=[pen.colour for pen in pens],
            facecolors=[pen.fill for pen in pens],
            linewidths=[pen.width for pen in pens] or 0,
            linestyles=dashes if any(pen.dashed for pen in pens) else "solid",
            label=f"_{layer}",
            capstyle="butt",
            clip_on=False,
            snap=False,
        )


def in_rows(panels: Sequence[Scene], gutter: float) -> Scene:
    """Panels from left to right, with their tops level, in as many rows as the page needs."""
    scene, left, top, bottom = Scene(), 0.0, 0.0, 0.0
    for panel in panels:
        ((start, _), (_, end)), (width, height) = panel.corners(), panel.size
        if left and left + width > scene_width():
            left, top = 0.0, bottom - gutter
        scene.place(panel, left - start, top - end)
        left, bottom = left + width + gutter, min(bottom, top - height)
    return scene


def _text(line: Words) -> Text:
    return Text(
        line.x,
        line.y - 0.365 * line.size,
        line.text,
        color=line.colour,
        horizontalalignment=line.align,
        fontproperties=font(line.text, line.size, bold=line.bold),
        clip_on=False,
        in_layout=False,
    )


class _Zoom(Artist):
    """Drawn first, to scale type and lines by as much as the Axes has scaled the shapes."""

    zorder = -1

    def __init__(self, collections: list[PathCollection], texts: list[Text]) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._collections, self._texts, self._scale = collections, texts, 1.0

    def draw(self, renderer: RendererBase) -> None:
        pixels = abs(self.get_transform().get_affine().get_matrix()[0, 0])
        scale = round(pixels / renderer.points_to_pixels(1.0), 3)
        if scale in (0, self._scale):
            return
        change, self._scale = scale / self._scale, scale
        for collection in self._collections:
            collection.set_linewidth(list(change * np.asarray(collection.get_linewidth())))
        for text in self._texts:
            text.set_fontsize(change * float(text.get_fontsize()))
