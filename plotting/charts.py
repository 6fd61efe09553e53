"""What the charts of results share: a heading, panels side by side, labelled rows and a key."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from dsep.errors import DsepError
from dsep.plotting.lettering import LEADING, fitted, font, text_width
from dsep.plotting.scene import Scene, Words
from dsep.plotting.style import (
    BLUE,
    GREY,
    INK,
    NOTE,
    PAGE_WIDTH,
    WHITE,
    Picture,
    PictureAxes,
    styled,
)
from dsep.wording import percent

MAX_ROWS = 40
REMARK = "remark"
"""The label of an Axes that holds only a sentence."""

FILLED: dict[str, Any] = {"marker": "o", "color": BLUE, "markersize": 5.5, "linestyle": ""}
HOLLOW: dict[str, Any] = FILLED | {"color": GREY, "markerfacecolor": WHITE}
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (3, 2)), "zorder": 1}

_EDGE = 6.0
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Chart:
    """The `panels` of one chart. Unless its figure is its `own`, it has only a part of that."""

    panels: list[Axes]
    own: bool

    @property
    def ax(self) -> Axes:
        """The first panel."""
        return self.panels[0]

    def key(self, entries: Mapping[str, Artist | Mapping[str, Any]]) -> None:
        """Say what each mark means. A mark is an artist, or the style of a line."""
        marks = [m if isinstance(m, Artist) else Line2D([], [], **m) for m in entries.values()]
        texts = [fitted(text, 190, 8, lines=3) for text in entries]
        if self.own:
            widest = max(text_width(line, 8) for text in texts for line in text.split("\n"))
            room = self.ax.figure.bbox.width * 72 / self.ax.figure.dpi
            across = max(min(int(room / (widest + 38)), len(texts)), 1)
            self.ax.figure.legend(marks, texts, loc="outside lower center", ncols=across)
        else:
            self.panels[-1].legend(marks, texts)


@contextmanager
def chart(
    ax: Axes | None,
    title: str,
    note: str = "",
    *,
    size: tuple[float, float] = (PAGE_WIDTH, 3.0),
    widths: Sequence[float] = (1,),
    down: int = 1,
) -> Iterator[Chart]:
    """Draw on panels of these relative `widths`: in the place of `ax`, or on a new figure.

    `size` is in inches, less the heading. Only a new figure has room for the `note`.

    >>> with chart(None, "From $5 to $10", widths=(2, 1)) as drawn:
    ...     len(drawn.panels)
    2
    """
    with styled():
        if ax is None:
            grid = _headed(title, note, *size).add_gridspec(down, len(widths), width_ratios=widths)
            assert grid.figure is not None
            cells = (grid[cell] for cell in range(down * len(widths)))
            panels = [grid.figure.add_subplot(cell, axes_class=PictureAxes) for cell in cells]
        else:
            panels = _divided(ax, widths, down)
        for text in (text for panel in panels for text in panel.findobj(Text)):
            text.set(parse_math=False, usetex=False)  # a user's Axes was made under other settings
        yield Chart(panels, own=ax is None)
        if ax is not None:
            room = ax.bbox.width * 72 / ax.figure.dpi
            ax.set_title(fitted(title, room, 10, bold=True), pad=6)
        for part in panels[0].figure.get_children() if ax is None else {ax, *panels}:
            for text in part.findobj(Text):
                if not text.get_text().isascii():
                    text.set_fontfamily(font(text.get_text()).get_family())


@contextmanager
def row_chart(
    ax: Axes | None,
    title: str,
    note: str,
    labels: Sequence[str],
    *,
    widths: Sequence[float] = (1,),
    pitch: float = 0.24,
    label_width: float = 150,
) -> Iterator[Chart]:
    """A `chart` whose panels share rows. Row 0 is on top, and each is at least `pitch` inches."""
    texts = [fitted(label, label_width, 8) for label in labels]
    pitch = max(pitch, 0.07 + 0.135 * max(text.count("\n") + 1 for text in texts))
    size = (PAGE_WIDTH if len(widths) > 1 or label_width > 220 else 6.0, 0.9 + pitch * len(texts))
    with chart(ax, title, note, size=size, widths=widths) as drawn:
        for panel in drawn.panels:
            panel.set_ylim(len(texts) - 0.4, -0.6)
            panel.set_yticks([])
            panel.tick_params(axis="y", length=0, pad=6)
            panel.spines["left"].set_visible(False)
            panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        drawn.ax.set_yticks(range(len(texts)), texts)
        yield drawn


def stacked(parts: Mapping[str, Callable[..., Any]], ax: Axes | None) -> Axes:
    """Charts one above another, each under its heading. A part draws when called with `ax`."""
    # Drawn alone, a chart finds the height that it needs.
    heights = [max(draw(ax=None).figure.get_figheight(), 0.9) for draw in parts.values()]
    with styled():
        if ax is not None:
            places = _divided(ax, (1,), len(parts), heights)
        else:
            figure = Picture((PAGE_WIDTH, sum(heights) - 0.25 * len(parts)), layout="constrained")
            rows = figure.subfigures(len(parts), squeeze=False, height_ratios=heights).ravel()
            places = [row.add_subplot(axes_class=PictureAxes) for row in rows]
        for place, (heading, draw) in zip(places, parts.items(), strict=True):
            draw(ax=place)
            place.set_title("" if ax is None else heading)
            if ax is None:
                place.figure.suptitle(heading, x=0.012, ha="left", size=10, weight="bold")
    return places[0]


def first_rows(
    items: Sequence[_Item], plural: str, most: int = MAX_ROWS
) -> tuple[list[_Item], str]:
    """The items that fit, and a sentence for the note if they are not all.

    >>> first_rows("ABC", "clues", 2)
    (['A', 'B'], ' The first 2 of 3 clues are shown.')
    """
    note = f" The first {most} of {len(items):,} {plural} are shown." * (len(items) > most)
    return list(items[:most]), note


def bars(
    ax: Axes,
    lengths: Sequence[float],
    notes: Sequence[str],
    *,
    errors: Sequence[float] | None = None,
    colours: str | Sequence[str] = BLUE,
    shares: bool = True,
) -> None:
    """A bar in each row, then its note. Unless they are `shares`, the axis shows plain numbers."""
    whiskers = {"ecolor": INK, "elinewidth": 0.8, "capsize": 2, "capthick": 0.8}
    ax.barh(range(len(lengths)), lengths, 0.6, xerr=errors, color=colours, error_kw=whiskers)
    ends = [a + b for a, b in zip(lengths, errors or [0] * len(lengths), strict=True)]
    for row, (end, note) in enumerate(zip(ends, notes, strict=True)):
        beside(ax, note, max(end, 0), row, colour=INK if end > 0 else GREY)
    ax.set_xlim(0, max(ends) if max(ends) > 0 else 1)
    if shares:
        ax.xaxis.set_major_formatter(lambda share, _: percent(share))


def dots(ax: Axes, x: ArrayLike, y: ArrayLike, look: Mapping[str, Any], **changes: Any) -> None:
    """Marks in a `look` such as `FILLED`, which stay whole at the edge of the panel."""
    ax.plot(x, y, **{**look, **changes}, clip_on=False)


def beside(
    ax: Axes,
    text: str,
    x: float,
    y: float,
    *,
    gap: float = 4,
    colour: str = INK,
    on_edge: bool = False,
) -> Text:
    """A note `gap` points right of (x, y), or left if negative. `on_edge`, x runs from 0 to 1."""
    return ax.annotate(
        text,
        (x, y),
        (gap, 0),
        xycoords=ax.get_yaxis_transform() if on_edge else "data",
        textcoords="offset points",
        annotation_clip=False,
        ha="left" if gap > 0 else "right",
        va="center",
        size=NOTE,
        color=colour,
    )


def remark(text: str, ax: Axes | None) -> Axes:
    """The figure of a result that has nothing to draw: the sentence that says why."""
    lines = fitted(text, 320, 9, lines=12).split("\n")
    words = [Words(line, 0, -row * LEADING * 9, align="left") for row, line in enumerate(lines)]
    ax = Scene(words=words).paint(ax)
    ax.set_label(REMARK)
    return ax


def about(query: str, given: str) -> str:
    """The note that says what was asked."""
    return f"Query: {query}{f', given {given}' if given else ''}."


def _headed(title: str, note: str, width: float, height: float) -> Picture:
    room = 72 * width - 2 * _EDGE
    lines = [(fitted(title, room, 10, bold=True), 10.0, INK, "bold")]
    lines += [(fitted(note.strip(), room, NOTE, lines=8), NOTE, GREY, "normal")] * bool(note)
    depths = [LEADING * size * (text.count("\n") + 1) + 4 for text, size, *_ in lines]
    whole = 72 * height + _EDGE + sum(depths)
    engine = ConstrainedLayoutEngine(rect=(0, 0, 1, 72 * height / whole), w_pad=0.07, h_pad=0.05)
    figure, top = Picture((width, whole / 72), layout=engine), whole - _EDGE
    for (text, size, colour, weight), depth in zip(lines, depths, strict=True):
        place = (_EDGE / (72 * width), top / whole)
        figure.text(*place, text, size=size, color=colour, weight=weight, va="top")
        top -= depth
    return figure


def _divided(
    ax: Axes, widths: Sequence[float], down: int, heights: Sequence[float] | None = None
) -> list[Axes]:
    if down * len(widths) == 1:
        return [ax]
    if (place := ax.get_subplotspec()) is None:
        raise DsepError("This figure has several panels. Give it an Axes that subplots() made.")
    ax.set_axis_off()
    grid = place.subgridspec(down, len(widths), width_ratios=widths, height_ratios=heights)
    cells = (grid[cell] for cell in range(down * len(widths)))
    return [ax.figure.add_subplot(cell, axes_class=PictureAxes) for cell in cells]


def bin_edges(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Bins for counts and means, which fall on a grid: each holds as many of its points."""
    step = np.diff(np.unique(values.round(9))).min(initial=np.ptp(values) or 1)
    width = step * max(np.ceil(np.ptp(values) / step / 30), 1)
    return np.arange(values.min() - step / 2, values.max() + width, width, dtype=np.float64)
