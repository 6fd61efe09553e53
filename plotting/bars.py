"""Labelled horizontal bars, on a figure as high as they need."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes

from dsep.plotting.lettering import font, wrap
from dsep.plotting.style import BLUE, axes_for

MAX_BARS = 40

_WIDTH = 5.0


class Bar(NamedTuple):
    """What stands before a bar, how long it is, and what stands after it."""

    label: str
    length: float
    note: str


def draw_bars(bars: Sequence[Bar], *, title: str, measure: str, ax: Axes | None = None) -> Axes:
    """Draw the first `MAX_BARS` from the top down, and say so if there are more.

    >>> ax = draw_bars([Bar("M", 2, "two"), Bar("P", 1, "one")], title="Clues", measure="cost")
    >>> [float(bar.get_width()) for bar in ax.patches]
    [2.0, 1.0]
    """
    shown = bars[:MAX_BARS]
    if len(shown) < len(bars):
        measure += f" (the first {len(shown)} of {len(bars):,} bars)"
    labels = [wrap(bar.label, 140, 8) for bar in shown]
    pitch = 0.1 + 0.13 * max(map(len, labels), default=1)
    titles = wrap(title, 190, 10, bold=True)
    with axes_for(ax, (_WIDTH, 0.65 + 0.17 * len(titles) + pitch * len(shown))) as ax:
        drawn = ax.barh(range(len(shown)), [bar.length for bar in shown], 0.68, color=BLUE)
        ax.bar_label(drawn, [bar.note for bar in shown], padding=3, fontsize=8)
        texts = ["\n".join(lines) for lines in labels]
        ax.set_yticks(range(len(shown)), texts, fontproperties=font("".join(texts), 8))
        ax.tick_params(axis="y", length=0)
        ax.set(xlabel=measure, ylim=(len(shown) - 0.4, -0.6))
        ax.set_xlim(0, max((bar.length for bar in shown), default=0) or 1)
        ax.set_title("\n".join(titles), fontproperties=font(title, 10, bold=True))
    return ax
