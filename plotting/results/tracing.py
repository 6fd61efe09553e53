"""Figures of process tracing: the belief after each finding, and each clue's probative value."""

import math

from matplotlib.axes import Axes

from dsep.design.tracing.confidence import Confidence
from dsep.design.tracing.probative import NO_TEST, ProbativeValues
from dsep.design.tracing.teaching import TypeTable
from dsep.design.tracing.trace import Belief, Trace
from dsep.plotting.charts import about, first_rows, remark, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.series import FILLED, GUIDE, HOLLOW, bars, dots, in_margin, paired_dots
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
    of = {name: trace.path(name)[0].of for name in names}
    looks = {
        name + f": {of[name]}" * bool(of[name]): look
        for name, look in zip(names, LINES, strict=False)
    }
    notes = [] if names[1:] else [*map(_weighed, steps)]
    note = f"Query: {trace.answer.query}." * (len(names) == 1) + more + further
    if any("dB" in text for text in notes):
        note += " A finding's weight is in decibels: 10 dB multiplies the odds by ten."
    title = "The answer after each finding"
    with row_chart(ax, title, note, ["what was given", *labels], pitch=24, notes=notes) as drawn:
        for name, look in zip(names, looks.values(), strict=True):
            answers = [belief.answer for belief in trace.path(name)[: len(steps)]]
            dots(drawn.ax, answers, range(len(steps)), look)
        drawn.key(looks if names[1:] else {})
        in_margin(drawn.ax, notes)
        drawn.ax.grid(axis="y")
        if not all(trace.answers[name].is_yes_no or of[name] for name in names):
            drawn.ax.set_xlabel("expected value")
        elif names[1:] or not steps[0].of:
            drawn.ax.set_xlabel("chance that the query holds")
        else:
            drawn.ax.set_xlabel(f"chance of {steps[0].of}")
    return drawn.ax


def _weighed(belief: Belief) -> str:
    """The answer after a finding, and that finding's weight."""
    if belief.decibels is None:
        return number(belief.answer)
    weight = f"{belief.decibels:+z.1f} dB" if math.isfinite(belief.decibels) else "decisive"
    return f"{number(belief.answer)}  ({weight.replace('-', '−')})"


@plot.register(Confidence)
def draw_confidence(result: Confidence, *, ax: Axes | None = None) -> Axes:
    """The chance of each step and each link, before the findings and now."""
    claims, more = first_rows(result.records(), "steps and links")
    if not claims:
        return remark("The query rests on no step or link of a graph.", ax)
    notes = [
        number(round(each.now, 14)) + ", weakest link" * (each == result.weakest) for each in claims
    ]
    title, note = (
        "Confidence in each step and link",
        f"A link is what one step did to the next in this case.{more}",
    )
    with row_chart(ax, title, note, [*map(result.words, claims)], notes=notes) as drawn:
        paired_dots(drawn.ax, [each.before for each in claims], [each.now for each in claims])
        in_margin(drawn.ax, notes)
        drawn.ax.axhline(len(result.steps) - 0.5, **GUIDE)
        drawn.ax.set(xlabel="chance", xlim=(0, 1))
        drawn.key({"before the findings": HOLLOW, "now": FILLED})
    return drawn.ax


@plot.register(ProbativeValues)
def draw_probative(values: ProbativeValues, *, ax: Axes | None = None) -> Axes:
    """The chance of each finding if the first hypothesis is true, and if it is false."""
    if not values.tests:
        return remark(str(next(iter(values.blocks()))), ax)
    first, now = values.tests[0], values.answers[values.tests[0].name]
    tested = now.likeliest or first.value
    tests = [each for each in values.tests if (each.name, each.value) == (first.name, tested)]
    tests.sort(key=lambda each: each.test == NO_TEST)
    # Of two findings, one tells all.
    pairs = [(t, f) for t in tests for f in t.findings[-1 if len(t.findings) == 2 else 0 :]]
    pairs, more = first_rows(pairs, "findings")
    labels = [f"{values.titles[test.clue]}: {finding.found}" for test, finding in pairs]
    value = tested if isinstance(tested, str) else number(tested)
    claim = now.query if now.is_yes_no else f"{now.query} is {value}"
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
