"""Figures of what a model's beliefs say."""

from functools import partial
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from dsep.design.model.beliefs.words import in_words
from dsep.design.views.by_theory import ByTheory
from dsep.design.views.chance_tables import ChanceTable
from dsep.design.views.description import Description
from dsep.design.views.nodal_types import SHOWN_DIGITS, NodalTypes
from dsep.plotting.charts import MAX_ROWS, first_rows, remark, row_chart, stacked
from dsep.plotting.dispatch import plot
from dsep.plotting.series import bars
from dsep.plotting.style import BLUE, MIST, NOTE, ORANGE, WHITE, ink_on
from dsep.wording import percent

MAX_CONDITIONS = 3

_EFFECTS = {
    "positive": ("raises the effect", BLUE),
    "no_effect": ("makes no difference", MIST),
    "negative": ("lowers the effect", ORANGE),
}


@plot.register(ByTheory)
def draw_by_theory(result: ByTheory, *, ax: Axes | None = None) -> Axes:
    """Each theory's own figure, under its name."""
    return stacked({name: partial(plot, each) for name, each in result.results.items()}, ax)


@plot.register(Description)
def draw_description(description: Description, *, ax: Axes | None = None) -> Axes:
    """For each arrow, the chances that its cause raises its effect, lowers it, or does neither."""
    if not description.arrows:
        return remark("The model has no arrows, so no node has an effect on another.", ax)
    nodes, (arrows, more) = description.model.nodes, first_rows(description.arrows, "arrows")
    labels = [f"{nodes[arrow.cause].title} → {nodes[arrow.effect].title}" for arrow in arrows]
    note = "Direct effects, averaged over the settings of each effect's other causes." + more
    title = "What the beliefs say of each arrow"
    with row_chart(ax, title, note, labels, widths=[130]) as drawn:
        left, key = np.zeros(len(arrows)), {}
        for effect, (meaning, colour) in _EFFECTS.items():
            chances = [getattr(arrow, effect) for arrow in arrows]
            parts = drawn.ax.barh(range(len(arrows)), chances, 0.7, left, color=colour, ec=WHITE)
            texts = [f"{chance:.0%}" * (chance >= 0.1) for chance in chances]
            drawn.ax.bar_label(parts, texts, label_type="center", size=NOTE, color=ink_on(colour))
            left, key[meaning] = left + chances, parts.patches[0]
        drawn.ax.set(xlabel="chance, on raising the cause", xlim=(0, 1))
        drawn.ax.xaxis.set_major_formatter(PercentFormatter(1))
        drawn.key(key)
    return drawn.ax


@plot.register(ChanceTable)
def draw_chance_table(result: ChanceTable, *, ax: Axes | None = None) -> Axes:
    """The chance of each value at each setting of the parents. Of two values, one tells all."""
    shown, more = first_rows(range(len(result.table)), "settings")
    settings = list(islice(result.settings(), len(shown)))
    every = result.node.variable.values
    values, further = first_rows(every[1:] if len(every) == 2 else every, "values", 5)
    labels, title = (
        [where or "always" for where, _ in settings],
        f"The chances of {result.node.title}",
    )
    widths, notes = [40] * len(values), ["00.0% " * len(values)]
    with row_chart(ax, title, more + further, labels, widths=widths, notes=notes) as drawn:
        for panel, value in zip(drawn.panels, values, strict=True):
            chances = [row[value] for _, row in settings]
            bars(panel, chances, [*map(percent, chances)])
            panel.set(xlabel=f"chance of {value}", xlim=(0, 1), xticks=[])
    return drawn.ax


@plot.register(NodalTypes)
def draw_types(types: NodalTypes, *, ax: Axes | None = None) -> Axes:
    """Each type's share: overall and, beside that, under each of the first few `when`s."""
    if not len(types.responses):
        return remark(types.summary()["beliefs"], ax)
    signature, count = types.node.signature, len(types.responses)
    places = np.sort(np.argsort(-types.shares["share"].round(12), kind="stable")[:MAX_ROWS])
    labels = [
        f"{in_words(signature, responses)}  [{label}]"
        if len(label := signature.label(responses)) <= SHOWN_DIGITS
        else in_words(signature, responses)
        for responses in types.responses[places]
    ]
    columns, more = first_rows(list(types.shares), "columns", 1 + MAX_CONDITIONS)
    note = types.summary()["beliefs"] + f" The likeliest {MAX_ROWS} are shown." * (count > MAX_ROWS)
    title, widths = f"The types of {types.node.title}", [40] * len(columns)
    with row_chart(
        ax, title, note + more, labels, widths=widths, notes=["00.0% " * len(columns)]
    ) as drawn:
        most = max(types.shares[column][places].max() for column in columns)
        for panel, column in zip(drawn.panels, columns, strict=True):
            shares = types.shares[column][places].tolist()
            bars(panel, shares, [*map(percent, shares)])
            panel.set(xlabel=column, xlim=(0, most))
            if len(columns) > 1:
                panel.set_xticks([])
    return drawn.ax
