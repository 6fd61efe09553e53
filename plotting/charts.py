"""What the charts of results share: a heading, panels side by side, labelled rows and a key."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.gridspec import GridSpecBase
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from dsep.errors import DsepError
from dsep.plotting.frames import EDGE, frame, wrap_axis_labels
from dsep.plotting.lettering import font, text_height, text_width, widest_word, wrap
from dsep.plotting.paper import page_height, page_width
from dsep.plotting.scene import Scene, Words, scene_width
from dsep.plotting.style import (
    LABEL,
    NOTE,
    TITLE,
    Picture,
    PictureAxes,
    styled,
)

MAX_ROWS = 40
REMARK = "remark"
"""The label of an Axes that holds only a sentence."""

_AROUND_ROWS = 130.0
"""About the points down that a heading, an axis and a key take."""
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Chart:
    """The `panels` of one chart, and the `marks` that its key explains."""

    panels: list[Axes]
    marks: dict[str, Artist] = field(default_factory=dict)

    @property
    def ax(self) -> Axes:
        """The first panel."""
        return self.panels[0]

    def key(self, entries: Mapping[str, Artist | Mapping[str, Any]]) -> None:
        """Say what each mark means. A mark is an artist, or the style of a line."""
        for text, mark in entries.items():
            self.marks[text] = mark if isinstance(mark, Artist) else Line2D([], [], **mark)


@contextmanager
def chart(
    ax: Axes | None,
    title: str,
    note: str = "",
    *,
    height: float = 215,
    widths: Sequence[float] = (80,),
    down: int = 1,
) -> Iterator[Chart]:
    """Draw on panels side by side: in the place of `ax`, or on a new figure as wide as the page.

    `widths` are the least points across for each, and they share any more in proportion. `height`
    leaves out the heading and the key. Only a new figure has room for the `note`.

    >>> with chart(None, "From $5 to $10", widths=(160, 80)) as drawn:
    ...     len(drawn.panels)
    2
    """
    with styled():
        if ax is None:
            figure = Picture((page_width() / 72, height / 72), layout="constrained")
            panels = _panels(figure, figure.add_gridspec(down, len(widths), width_ratios=widths))
        else:
            panels = _divided(ax, widths, down)
        for text in (text for panel in panels for text in panel.findobj(Text)):
            text.set(parse_math=False, usetex=False)  # a user's Axes was made under other settings
        yield (drawn := Chart(panels))
        if ax is not None:
            ax.set_title(wrap(title, _across(ax), TITLE, bold=True), pad=6)
            for panel in panels:
                wrap_axis_labels(panel, _across(panel))
            if drawn.marks:
                panels[-1].legend(drawn.marks.values(), [wrap(t, 190, LABEL) for t in drawn.marks])
        for part in figure.axes if ax is None else {ax, *panels}:
            for text in part.findobj(Text):
                if not text.get_text().isascii():
                    text.set_fontfamily(font(text.get_text()).get_family())
        if ax is None:
            frame(panels, widths, title, note, drawn.marks)


@contextmanager
def row_chart(
    ax: Axes | None,
    title: str,
    note: str,
    labels: Sequence[str],
    *,
    widths: Sequence[float] = (80,),
    pitch: float = 17,
    notes: Sequence[str] = (),
) -> Iterator[Chart]:
    """A `chart` whose panels share rows, with row 0 on top.

    Rows are `pitch` points apart, or less to fit the page, or more if their labels need it. The
    `notes` are texts that will stand in the rows and stick out to the right, and so need room too.
    """
    texts = row_labels(labels, widths, notes)
    pitch = max(
        min(pitch, (page_height() - _AROUND_ROWS) / len(texts)), row_pitch([*texts, *notes])
    )
    with chart(ax, title, note, height=50 + pitch * len(texts), widths=widths) as drawn:
        for panel in drawn.panels:
            panel.set_ylim(len(texts) - 0.4, -0.6)
            panel.set_yticks([])
            panel.tick_params(axis="y", length=0, pad=6)
            panel.spines["left"].set_visible(False)
            panel.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
        drawn.ax.set_yticks(range(len(texts)), texts)
        yield drawn


def row_labels(labels: Sequence[str], widths: Sequence[float], notes: Sequence[str]) -> list[str]:
    """The labels, wrapped to the room that the panels and the notes leave them."""
    taken = (
        sum(widths) + 2 * EDGE * len(widths) + max((text_width(n, NOTE) for n in notes), default=0)
    )
    room = max(min(page_width() - taken - 24, 0.5 * page_width()), widest_word(labels, LABEL), 50)
    return [wrap(label, room, LABEL) for label in labels]


def row_pitch(texts: Sequence[str]) -> float:
    """The least points from row to row that keep these texts apart."""
    return max(text_height(text, LABEL) for text in texts) + 3


def rows_on_page(texts: Sequence[str]) -> int:
    """How many rows with these texts a page holds."""
    return max(int((page_height() - _AROUND_ROWS) / row_pitch(texts)), 1)


def stacked(parts: Mapping[str, Callable[..., Any]], ax: Axes | None) -> Axes:
    """Charts one above another, each under its heading. A part draws when called with `ax`."""
    # Drawn alone, a chart finds the size that it needs.
    widths, heights = zip(
        *(draw(ax=None).figure.get_size_inches() for draw in parts.values()), strict=True
    )
    heights = tuple(max(height, 0.9) for height in heights)
    with styled():
        if ax is not None:
            places = _divided(ax, (1,), len(parts), heights)
        else:
            size = max(page_width() / 72, *widths), sum(heights) - 0.25 * len(parts)
            figure = Picture(size, layout="constrained")
            rows = figure.subfigures(len(parts), squeeze=False, height_ratios=heights).ravel()
            places = [row.add_subplot(axes_class=PictureAxes) for row in rows]
        for place, (heading, draw) in zip(places, parts.items(), strict=True):
            draw(ax=place)
            place.set_title("" if ax is None else heading)
            if ax is None:
                text = wrap(heading, page_width() - 2 * EDGE, TITLE, bold=True)
                place.figure.suptitle(text, x=0.012, ha="left", size=TITLE, weight="bold")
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


def remark(text: str, ax: Axes | None) -> Axes:
    """The figure of a result that has nothing to draw: the sentence that says why."""
    ax = Scene(words=Words(text, align="left").wrapped(min(320, scene_width()))).paint(ax)
    ax.set_label(REMARK)
    return ax


def about(query: str, given: str) -> str:
    """The note that says what was asked."""
    return f"Query: {query}{f', given {given}' if given else ''}."


def _across(ax: Axes) -> float:
    return float(ax.bbox.width * 72 / ax.figure.dpi)


def _panels(figure: Figure | SubFigure, grid: GridSpecBase) -> list[Axes]:
    cells = (grid[cell] for cell in range(grid.nrows * grid.ncols))
    return [figure.add_subplot(cell, axes_class=PictureAxes) for cell in cells]


def _divided(
    ax: Axes, widths: Sequence[float], down: int, heights: Sequence[float] | None = None
) -> list[Axes]:
    if down * len(widths) == 1:
        return [ax]
    if (place := ax.get_subplotspec()) is None:
        raise DsepError("This figure has several panels. Give it an Axes that subplots() made.")
    ax.set_axis_off()
    grid = place.subgridspec(down, len(widths), width_ratios=widths, height_ratios=heights)
    return _panels(ax.figure, grid)
