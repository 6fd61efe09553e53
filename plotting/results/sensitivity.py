"""Figures of how the answer and the advice depend on the model."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.patches import Patch

from dsep.design.sensitivity.alternatives import SideBySide
from dsep.design.sensitivity.ranges import Bounds
from dsep.design.sensitivity.relaxing import Relaxations
from dsep.design.sensitivity.sweeps import Sweep
from dsep.plotting.charts import Chart, about, chart, first_rows, remark, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.lettering import widest_word, wrap
from dsep.plotting.paper import page_width
from dsep.plotting.results import tipping  # noqa: F401  (registers its figure)
from dsep.plotting.series import FILLED, GUIDE, HOLLOW, beside, dots, in_margin
from dsep.plotting.style import (
    BLUE,
    GREY,
    ICE,
    LINES,
    MIST,
    NAVY,
    NOTE,
    ORANGE,
    SAND,
    SILVER,
    SKY,
    VERMILION,
    WHITE,
)
from dsep.wording import number, percent

MAX_RELAXATIONS = 16
MAX_QUERIES = 3
MAX_TICKS = 6

_ANSWERS = 45.0
"""The least points across for a panel of answers."""
_SCALE = LinearSegmentedColormap.from_list("answer", [ICE, SKY, BLUE, NAVY])
_REGIONS = (BLUE, SAND, NAVY, ORANGE, SKY)


@plot.register(Relaxations)
def draw_relaxations(result: Relaxations, *, ax: Axes | None = None) -> Axes:
    """Where the answer goes without each assumption, and whether the best clue changes."""
    shown, more = first_rows(result.relaxations, "changes", MAX_RELAXATIONS)
    if not shown:
        return remark(result.sentence(), ax)
    note = f"{about(result.query, result.given)} The dashed line is the model as stated.{more}"
    title, labels = "What the answer rests on", [each.label for each in shown]
    notes = [
        number(round(each.answer, 14)) + f"; best clue: {each.best or 'none'}" * each.changes_best
        for each in shown
    ]
    notes = [wrap(text, page_width() / 4, NOTE) for text in notes]
    with row_chart(ax, title, note, labels, notes=notes) as drawn:
        drawn.ax.axvline(result.answer, **GUIDE)
        for row, each in enumerate(shown):
            colour, marker = (VERMILION, "D") if each.changes_best else (BLUE, "o")
            drawn.ax.hlines(row, result.answer, each.answer, SILVER, linewidth=1.2, zorder=1)
            dots(drawn.ax, each.answer, row, FILLED, color=colour, marker=marker, markersize=5)
        in_margin(drawn.ax, notes)
        drawn.ax.set_xlabel(f"the answer (as stated, {number(result.answer)})")
    return drawn.ax


@plot.register(SideBySide)
def draw_side_by_side(result: SideBySide, *, ax: Axes | None = None) -> Axes:
    """Each model's answers, and what it expects the leading clues to teach."""
    analyses, more = first_rows(result.analyses, "models")
    queries, further = first_rows(result.queries, "queries", MAX_QUERIES)
    by_place = sorted((at, c) for v in analyses for at, c in enumerate(v.learning) if v.learning[c])
    clues, others = first_rows(list(dict.fromkeys(c for _, c in by_place)), "clues", len(LINES))
    asked = {about(each.ranking.answer.query, each.ranking.answer.given) for each in analyses}
    note = (asked.pop() if len(asked) == len(queries) == 1 else "") + more + further + others
    heads = queries if queries[1:] else ["the answer"]
    if widest_word(heads) > _ANSWERS:
        heads = [f"query {place}" for place in range(1, len(queries) + 1)]
        note += "".join(
            f" {head.capitalize()}: {name}." for head, name in zip(heads, queries, strict=True)
        )
    title, widths = "The answer and the clues under each model", [_ANSWERS] * len(queries) + [65]
    labels, rows = [each.name for each in analyses], np.arange(len(analyses))
    with row_chart(
        ax, title, note, labels, widths=widths, pitch=26, notes=["0.000 " * len(queries)]
    ) as drawn:
        for place, name in enumerate(queries):
            values = [a.answers[name].value if name in a.answers else np.nan for a in analyses]
            dots(drawn.panels[place], values, rows, FILLED, color=GREY)
            drawn.panels[place].set_xlabel(heads[place])
            drawn.panels[place].locator_params(axis="x", nbins=4 // len(queries) + 1)
            for row, value in enumerate(values):
                if not np.isnan(value):
                    beside(drawn.panels[place], number(value), value, row, gap=6)
        panel = drawn.panels[-1]
        looks = {clue: look | {"linestyle": ""} for clue, look in zip(clues, LINES, strict=False)}
        offsets = np.linspace(-0.35, 0.35, len(clues) + 2)[1:-1]  # so that ties stay visible
        for (clue, look), offset in zip(looks.items(), offsets, strict=True):
            dots(panel, [a.learning.get(clue, np.nan) for a in analyses], rows + offset, look)
        panel.hlines(rows[1:] - 0.5, 0, 1, MIST, lw=0.8, transform=panel.get_yaxis_transform())
        panel.set(xlabel="expected learning", xlim=(0, None if clues else 1))
        panel.xaxis.set_major_formatter(lambda share, _: percent(share))
        if looks:
            drawn.key(looks)
    return drawn.ax


@plot.register(Sweep)
def draw_sweep(sweep: Sweep, *, ax: Axes | None = None) -> Axes:
    """Along one share, the answer and each clue's learning. Over two, maps of answer and advice."""
    best = {clue: np.nanmax(each, initial=0) for clue, each in sweep.learning.items()}
    telling = sorted((clue for clue in best if best[clue]), key=lambda clue: -best[clue])
    is_map = len(sweep.axes) > 1
    clues, more = first_rows(telling, "clues", len(telling) if is_map else len(LINES))
    note = about(sweep.query, sweep.given) + more
    title = f"The answer and the advice as {'two beliefs vary' if is_map else 'a belief varies'}"
    with chart(ax, title, note, height=200, widths=(70, 70)) as drawn:
        if is_map:
            _maps(drawn, sweep)
        else:
            _lines(drawn, sweep, clues)
        for panel in drawn.panels:
            panel.set_xlabel(sweep.axes[0].label)
    return drawn.ax


def _lines(drawn: Chart, sweep: Sweep, clues: list[str]) -> None:
    (left, right), order = drawn.panels, np.argsort(sweep.axes[0].values)
    shares, spaced = sweep.axes[0].values[order], {"markevery": max(len(order) // 10, 1)}
    looks = {clue: look | spaced for clue, look in zip(clues, LINES, strict=False)}
    dots(left, shares, sweep.answers[order], LINES[0] | spaced, color=GREY, linewidth=1.8)
    for clue, look in looks.items():
        dots(right, shares, sweep.learning[clue][order], look)
    left.set_ylabel("the answer")
    right.set(ylabel="expected learning", ylim=(0, None if clues else 1), xlim=left.get_xlim())
    right.yaxis.set_major_formatter(lambda share, _: percent(share))
    if looks:
        drawn.key(looks)


def _maps(drawn: Chart, sweep: Sweep) -> None:
    left, right = drawn.panels
    (x, across), (y, up) = (np.unique(axis.values, return_index=True) for axis in sweep.axes)
    answers, best = (each[np.ix_(across, up)].T for each in (sweep.answers, sweep.best))
    mesh = left.pcolormesh(x, y, answers, cmap=_SCALE, shading="nearest", rasterized=True)
    left.figure.colorbar(mesh, ax=left, label="the answer", location="top", aspect=30)
    names, counts = np.unique(best[best != ""], return_counts=True)
    leading = names[np.argsort(-counts, kind="stable")][: len(_REGIONS)].tolist()
    colours = dict(zip(map("{} is best".format, leading), _REGIONS, strict=False))
    colours |= {"another is best": GREY, "none teaches": MIST}
    regions = np.select([*(best == c for c in leading), best != ""], range(len(leading) + 1), -1)
    regions = np.ma.masked_array(regions % len(colours), np.isnan(answers))
    scale = ListedColormap(list(colours.values()))
    mesh = right.pcolormesh(x, y, regions, cmap=scale, shading="nearest", rasterized=True)
    mesh.set_clim(-0.5, len(colours) - 0.5)
    left.set_ylabel(wrap(sweep.axes[1].label, 130))
    used = enumerate(colours.items())
    key = {text: Patch(color=c) for at, (text, c) in used if (regions == at).any()}
    if np.isnan(answers).any():
        key["impossible shares or evidence"] = Patch(facecolor=WHITE, edgecolor=GREY, lw=0.6)
    drawn.key(key)
    for panel in drawn.panels:
        for axis, limit, shares in ((panel.xaxis, "xlim", x), (panel.yaxis, "ylim", y)):
            if len(shares) > 1:  # a cell is centred on its share, so the outer ones overhang
                panel.set(**{limit: (shares[0], shares[-1])})
            if len(shares) <= MAX_TICKS:
                axis.set_ticks(shares, [number(share) for share in shares])


@plot.register(Bounds)
def draw_bounds(bounds: Bounds, *, ax: Axes | None = None) -> Axes:
    """The range of each share, and where in it the answer is lowest and highest."""
    shown, more = first_rows(bounds.ranges, "ranges")
    if not shown:
        return remark(bounds.sentence(), ax)
    ends = f"{number(bounds.lowest)} to {number(bounds.highest)}"
    title = f"The answer ranges {'' if bounds.exact else 'at least '}from {ends}"
    labels = [f"{each.node}: {each.selector}" for each in shown]
    with row_chart(ax, title, about(bounds.query, bounds.given) + more, labels) as drawn:
        rows = range(len(shown))
        lows, highs = [each.low for each in shown], [each.high for each in shown]
        drawn.ax.hlines(rows, lows, highs, color=SILVER, linewidth=3, zorder=1)
        dots(drawn.ax, [each.at_lowest for each in shown], rows, HOLLOW, markersize=8)
        dots(drawn.ax, [each.at_highest for each in shown], rows, FILLED)
        drawn.ax.set(xlabel="value of the number", xlim=(0, 1))
        drawn.key({"where the answer is lowest": HOLLOW, "where it is highest": FILLED})
    return drawn.ax
