"""What stands in a chart's panels: bars, dots, bins, and the notes beside them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text
from numpy.typing import ArrayLike, NDArray

from dsep.plotting.style import BLUE, GREY, INK, NOTE, SILVER, WHITE
from dsep.wording import percent

WHISKERS = "Whiskers reach two Monte Carlo standard errors each way."

FILLED: dict[str, Any] = {"marker": "o", "color": BLUE, "markersize": 5.5, "linestyle": ""}
HOLLOW: dict[str, Any] = FILLED | {"color": GREY, "markerfacecolor": WHITE}
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (3, 2)), "zorder": 1}


def bars(
    ax: Axes,
    lengths: Sequence[float],
    notes: Sequence[str],
    *,
    errors: Sequence[float] | None = None,
    colours: str | Sequence[str] = BLUE,
    shares: bool = True,
) -> None:
    """A bar in each row, then its note. Unless they are `shares`, the axis shows plain numbers.

    Whiskers reach two standard `errors`. At one, those of two equal bars often fail to meet.
    """
    reaches = None if errors is None else [2 * error for error in errors]
    whiskers = {"ecolor": INK, "elinewidth": 0.8, "capsize": 2, "capthick": 0.8}
    ax.barh(range(len(lengths)), lengths, 0.6, xerr=reaches, color=colours, error_kw=whiskers)
    ends = [a + b for a, b in zip(lengths, reaches or [0] * len(lengths), strict=True)]
    for row, (end, note) in enumerate(zip(ends, notes, strict=True)):
        beside(ax, note, max(end, 0), row, colour=INK if end > 0 else GREY)
    ax.set_xlim(0, max(ends) if max(ends) > 0 else 1)
    if shares:
        ax.xaxis.set_major_formatter(lambda share, _: percent(share))


def dots(ax: Axes, x: ArrayLike, y: ArrayLike, look: Mapping[str, Any], **changes: Any) -> None:
    """Marks in a `look` such as `FILLED`, which stay whole at the edge of the panel."""
    ax.plot(x, y, **{**look, **changes}, clip_on=False)


def paired_dots(ax: Axes, hollow: Sequence[float], filled: Sequence[float]) -> None:
    """In each row, a `HOLLOW` and a `FILLED` dot, joined. Both show where they coincide."""
    rows = range(len(filled))
    ax.hlines(rows, hollow, filled, color=SILVER, linewidth=1.5, zorder=1)
    dots(ax, hollow, rows, HOLLOW, markersize=7.5)
    dots(ax, filled, rows, FILLED, markersize=4.5)
    ax.grid(axis="y")


def in_margin(ax: Axes, notes: Sequence[str]) -> list[Text]:
    """A note for each row, to the right of the panel."""
    return [beside(ax, note, 1, row, gap=8, on_edge=True) for row, note in enumerate(notes)]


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


def bin_edges(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Bins for counts and means, which fall on a grid: each holds as many of its points."""
    step = np.diff(np.unique(values.round(9))).min(initial=np.ptp(values) or 1)
    width = step * max(np.ceil(np.ptp(values) / step / 30), 1)
    return np.arange(values.min() - step / 2, values.max() + width, width, dtype=np.float64)
