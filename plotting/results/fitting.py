"""Figures of what data teach: the prior against the posterior."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from dsep.design.fitting.estimates import Estimate, Estimates
from dsep.design.fitting.fit import Fit
from dsep.design.reporting.shifts import share_shifts
from dsep.plotting.charts import about, chart, first_rows, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.lettering import text_height, wrap
from dsep.plotting.paper import page_width
from dsep.plotting.series import FILLED, HOLLOW, beside, dots
from dsep.plotting.style import BLUE, GREY, LABEL, MIST, NAVY, SKY
from dsep.wording import counted, number

MAX_SHARES = 28
MAX_HISTOGRAMS = 6

_DOTS = {"prior": HOLLOW, "posterior": FILLED}
_AREAS: dict[str, dict[str, Any]] = {
    "prior": {"facecolor": MIST, "edgecolor": GREY, "linestyle": "--", "linewidth": 0.8},
    "posterior": {"facecolor": f"{SKY}99", "edgecolor": NAVY, "linewidth": 0.9},
}


@plot.register(Fit)
def draw_posterior(posterior: Fit, *, ax: Axes | None = None) -> Axes:
    """The mean and 95% interval of each fitted share, before the data and after."""
    shifts, total = share_shifts(posterior, MAX_SHARES)
    note = "Dots are means, and lines are central 95% intervals."
    note += f" Of {total:,} shares, these {len(shifts)} moved most." * (total > len(shifts))
    title = f"The shares before and after {counted(posterior.cases.total, 'case')}"
    with row_chart(ax, title, note, [each.label for each in shifts]) as drawn:
        for (using, look), offset in zip(_DOTS.items(), (-0.17, 0.17), strict=True):
            means, lows, highs = np.array([getattr(each, using) for each in shifts]).T
            rows = np.arange(len(shifts)) + offset
            drawn.ax.hlines(rows, lows, highs, color=look["color"], linewidth=1, zorder=1)
            dots(drawn.ax, means, rows, look, markersize=4.2)
        for row in range(1, len(shifts)):
            if shifts[row].node != shifts[row - 1].node:
                drawn.ax.axhline(row - 0.5, color=MIST, linewidth=0.8)
        drawn.ax.set(xlabel="share", xlim=(0, None))
        drawn.key(_DOTS)
    return drawn.ax


@plot.register(Estimate)
def draw_estimate(estimate: Estimate, *, ax: Axes | None = None) -> Axes:
    """The distribution of the query's average over the population."""
    return draw_estimates(Estimates(("query",), (estimate,)), ax=ax)


@plot.register(Estimates)
def draw_estimates(result: Estimates, *, ax: Axes | None = None) -> Axes:
    """A panel for each query, with its prior, its posterior, or the one over the other."""
    names, more = first_rows(list(dict.fromkeys(result.names)), "queries", MAX_HISTOGRAMS)
    first, usings = result.estimates[0], sorted({each.using for each in result.estimates})[::-1]
    note = about(first.query, first.given) * (len(names) == 1)
    note += f" Under each histogram are its mean and central 95% interval.{more}"
    title = f"The population average on the {' and on the '.join(usings)}"
    queries = dict(zip(result.names, (each.query for each in result.estimates), strict=True))
    heads = {n: wrap(f"{n}: {queries[n]}", page_width() - 24, LABEL, bold=True) for n in names}
    height = (
        45 + sum(75 + text_height(head, LABEL) for head in heads.values()) + 50 * (not names[1:])
    )
    with chart(ax, title, note, height=height, down=len(names)) as drawn:
        for panel, name in zip(drawn.panels, names, strict=True):
            own = [
                each for n, each in zip(result.names, result.estimates, strict=True) if n == name
            ]
            _histograms(panel, sorted(own, key=lambda each: each.using != "prior"))
            if len(names) > 1:
                panel.set_title(heads[name], size=LABEL)
        drawn.panels[-1].set_xlabel("the query's average over cases")
        if len(usings) > 1:
            drawn.key({using: Patch(**_AREAS[using]) for using in usings})
    return drawn.ax


def _histograms(ax: Axes, estimates: list[Estimate]) -> None:
    top = 0.0
    for each in estimates:
        if np.ptp(each.values) > 1e-9:  # or else the answer is fixed, and its dot says all
            heights, edges = np.histogram(each.values, 36, density=True)
            ax.stairs(heights, edges, fill=True, **_AREAS[each.using])
            top = max(top, heights.max())
    top = top or 1.0
    for row, each in enumerate(estimates, 1):
        level, colour = -0.13 * top * row, BLUE if each.using == "posterior" else GREY
        ax.hlines(level, each.low, each.high, color=colour, linewidth=1.2, zorder=1)
        ax.plot(each.mean, level, **_DOTS[each.using])
        text = f"{number(each.mean)} ({number(each.low)} to {number(each.high)})"
        beside(ax, text, 1, level, colour=colour, on_edge=True)
    ax.set(ylim=(level - 0.13 * top, 1.04 * top), yticks=[])
    ax.spines["left"].set_visible(False)
