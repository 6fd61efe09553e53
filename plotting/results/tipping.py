"""The figure of tipping points: how far each stated number is from changing anything."""

import math
from typing import Any

from matplotlib.axes import Axes

from dsep.design.sensitivity.tipping import TippingPoint, TippingPoints
from dsep.plotting.charts import about, first_rows, remark, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.lettering import wrap
from dsep.plotting.paper import page_width
from dsep.plotting.series import FILLED, HOLLOW, dots, in_margin
from dsep.plotting.style import MIST, NOTE, SILVER, VERMILION
from dsep.wording import number

MAX_NUMBERS = 20

_RANGE: dict[str, Any] = {"color": MIST, "linewidth": 7, "solid_capstyle": "butt", "zorder": 0.5}
_MARKS = {
    "stated": ("as stated", HOLLOW),
    "advice_tips_at": ("the best clue changes", FILLED | {"marker": "s", "markersize": 4.5}),
    "conclusion_tips_at": ("the conclusion changes", FILLED | {"marker": "D", "color": VERMILION}),
}


@plot.register(TippingPoints)
def draw_tipping_points(result: TippingPoints, *, ax: Axes | None = None) -> Axes:
    """Each number that can tip the conclusion or the advice, the nearest to doing so first."""
    telling = [e for e in result.points if min(e.distance, e.advice_distance) < math.inf]
    shown, more = first_rows(telling, "numbers that can change either", MAX_NUMBERS)
    if not shown:
        return remark(result.sentence(), ax)
    conclusion = "which value is the likeliest"
    if result.confidence is not None:
        side = "below" if result.answer < result.confidence else "at least"
        conclusion = f"that the answer is {side} {number(result.confidence)}"
    note = f"{about(result.query, result.given)} The conclusion is {conclusion}."
    note += f" Each number moves alone.{more}"
    title, notes = "How far each number is from a tipping point", [*map(_tips, shown)]
    with row_chart(ax, title, note, [e.number for e in shown], widths=[110], notes=notes) as drawn:
        for row, each in enumerate(shown):
            places = [at for field in _MARKS if not math.isnan(at := getattr(each, field))]
            drawn.ax.hlines(row, min(places), max(places), SILVER, linewidth=1.2, zorder=1)
            if each.has_range:
                drawn.ax.plot([each.low, each.high], [row, row], **_RANGE)
                drawn.key({"stated range": _RANGE})
        for field, (meaning, look) in _MARKS.items():
            places = [getattr(each, field) for each in shown]
            if not all(map(math.isnan, places)):
                dots(drawn.ax, places, range(len(shown)), look)
                drawn.key({meaning: look})
        in_margin(drawn.ax, notes)
        drawn.ax.set(xlabel="value of the number", xlim=(0, 1))
    return drawn.ax


def _tips(point: TippingPoint) -> str:
    parts = []
    if point.distance < math.inf:
        parts.append(f"tips at {number(point.conclusion_tips_at)}")
    if point.advice_distance < math.inf:
        parts.append(f"{point.best_then or 'no clue'} at {number(point.advice_tips_at)}")
    return wrap("\n".join(parts), page_width() / 4, NOTE)
