"""Figures of the answer to a query."""

from matplotlib.axes import Axes

from dsep.design.value.answers import Answer, Answers
from dsep.plotting.charts import FILLED, GUIDE, about, bars, beside, chart, first_rows, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.style import BLUE
from dsep.wording import number, percent

MAX_VALUES = 12


@plot.register(Answer)
def draw_answer(answer: Answer, *, ax: Axes | None = None) -> Axes:
    """The chance of each value that the query can take.

    >>> from dsep.design import Model
    >>> ax = draw_answer(Model("X -> Y").query("Y[X=1] - Y[X=0]"))
    >>> [float(bar.get_width()) for bar in ax.patches]
    [0.25, 0.5, 0.25]
    """
    what = "The chance that the query holds" if answer.is_yes_no else "The query's expected value"
    title, note = f"{what} is {number(answer.value)}", about(answer.query, answer.given)
    values, chances = zip(*answer.distribution, strict=True)
    if len(values) > MAX_VALUES:
        with chart(ax, title, note, height=190) as drawn:
            drawn.ax.vlines(values, 0, chances, color=BLUE, linewidth=2)
            drawn.ax.set(xlabel="value of the query", ylabel="chance", ylim=(0, None))
        return drawn.ax
    names = ("does not hold", "holds")
    labels = [names[int(v)] if answer.is_yes_no else f"is {number(v)}" for v in values]
    notes = [*map(percent, chances)]
    with row_chart(ax, title, note, labels, notes=notes) as drawn:
        bars(drawn.ax, chances, notes)
        drawn.ax.set(xlabel="chance", xlim=(0, 1))
    return drawn.ax


@plot.register(Answers)
def draw_answers(result: Answers, *, ax: Axes | None = None) -> Axes:
    """A lone query's distribution, or the answers to several side by side."""
    if len(result.answers) == 1:
        return draw_answer(result.answers[0], ax=ax)
    answers, more = first_rows(result.answers, "queries")
    givens = {answer.given for answer in answers}
    shared = givens.pop() if len(givens) == 1 else ""
    labels = [
        f"{name}\n{each.query}{f', given {each.given}' * (each.given != shared)}"
        for name, each in zip(result.names, answers, strict=False)
    ]
    note = f"Given {shared}. " * bool(shared) + "They need not add up to 1." + more
    values = [answer.value for answer in answers]
    with row_chart(
        ax, "The answer to each query", note, labels, notes=[*map(number, values)]
    ) as drawn:
        drawn.ax.axvline(0, **GUIDE)
        drawn.ax.hlines(range(len(values)), 0, values, color=BLUE, linewidth=1)
        drawn.ax.plot(values, range(len(values)), **FILLED, clip_on=False)
        for row, value in enumerate(values):
            beside(drawn.ax, number(value), max(value, 0), row, gap=6)
        drawn.ax.set_xlabel("chance" if all(a.is_yes_no for a in answers) else "expected value")
    return drawn.ax
