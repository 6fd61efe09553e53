"""Figures of process tracing: the belief after each finding, and each clue's probative value."""

from itertools import cycle

from matplotlib.axes import Axes

from dsep.design.tracing.probative import NO_TEST, ProbativeValues
from dsep.design.tracing.teaching import TypeTable
from dsep.design.tracing.trace import Trace
from dsep.plotting.charts import about, first_rows, remark, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.series import FILLED, HOLLOW, bars, beside, dots, in_margin, paired_dots
from dsep.plotting.style import LINES
from dsep.wording import listing, number


@plot.register(Trace)
def draw_trace(trace: Trace, *, ax: Axes | None = None) -> Axes:
    """Each query's answer after each finding; or, before any, the clues' probative values."""
    names, more = first_rows(list(trace.answers), "queries", len(LINES))
    steps, further = first_rows(trace.path(names[0]), "steps")
    if len(steps) == 1:
        return draw_probative(trace.probative, ax=ax)
    labels = [f"{trace.titles[str(step.clue)]}: {step.found}" for step in steps[1:]]
    query = f"Query: {trace.answers[names[0]].query}." * (len(names) == 1)
    title, note = "The answer after each finding", query + more + further
    with row_chart(
        ax, title, note, ["what was given", *labels], pitch=24, notes=["0.000"]
    ) as drawn:
        looks = dict(zip(names, cycle(LINES)))
        for name, look in looks.items():
            answers = [belief.answer for belief in trace.path(name)[: len(steps)]]
            dots(drawn.ax, answers, range(len(steps)), look)
        if len(names) > 1:
            drawn.key(looks)
        else:
            for row, answer in enumerate(answers):
                beside(drawn.ax, number(answer), 1, row, gap=8, on_edge=True)
        drawn.ax.grid(axis="y")
        is_chance = all(trace.answers[name].is_yes_no for name in names)
        drawn.ax.set_xlabel("chance that the query holds" if is_chance else "expected value")
    return drawn.ax


@plot.register(ProbativeValues)
def draw_probative(values: ProbativeValues, *, ax: Axes | None = None) -> Axes:
    """The chance of each finding if the first hypothesis is true, and if it is false."""
    if not values.tests:
        return remark(str(next(iter(values.blocks()))), ax)
    first, now = values.tests[0], values.answers[values.tests[0].name]
    tests = [each for each in values.tests if (each.name, each.value) == (first.name, first.value)]
    tests.sort(key=lambda each: each.test == NO_TEST)
    # Of two findings, one tells all.
    pairs = [(t, f) for t in tests for f in t.findings[-1 if len(t.findings) == 2 else 0 :]]
    pairs, more = first_rows(pairs, "findings")
    labels = [f"{values.titles[test.clue]}: {finding.found}" for test, finding in pairs]
    claim = now.query if now.is_yes_no else f"{now.query} is {number(first.value)}"
    note = f"{about(claim, now.given)} The further apart two dots are, the more a clue tells.{more}"
    with row_chart(
        ax, "Each clue as a test of the query", note, labels, notes=[test.test for test, _ in pairs]
    ) as drawn:
        paired_dots(drawn.ax, [f.phi_false for _, f in pairs], [f.phi_true for _, f in pairs])
        in_margin(drawn.ax, [test.test for test, _ in pairs])
        drawn.ax.set(xlabel="φ: the chance of this finding", xlim=(0, 1))
        drawn.key({"if the query is true": FILLED, "if it is false": HOLLOW})
    return drawn.ax


@plot.register(TypeTable)
def draw_causal_types(table: TypeTable, *, ax: Axes | None = None) -> Axes:
    """A row for each causal type, with the data that it produces, and a panel for each figure."""
    if not len(table.produces):
        return remark(table.conclusion, ax)
    places, more = first_rows(range(len(table.produces)), "causal types")
    labels = [
        f"{', '.join(each[at] for each in table.labels.values())} → "
        f"{table.data_types[table.produces[at]]}"
        for at in places
    ]
    nodes = listing(table.labels, limit=len(table.labels))
    note = f"{table.conclusion} Each row has the types of {nodes}, then the data."
    widths = [30] * len(table.figures)
    with row_chart(
        ax,
        "Causal types",
        note + more,
        labels,
        widths=widths,
        pitch=13,
        notes=["0.0000 " * len(widths)],
    ) as drawn:
        for panel, (name, figures) in zip(drawn.panels, table.figures.items(), strict=True):
            shown = figures[places].tolist()
            bars(panel, shown, [*map(number, shown)], shares=False)
            panel.set_xlabel(name.replace("_", " "))
            panel.set_xticks([])
    return drawn.ax
