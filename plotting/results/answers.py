"""Figures of the answer to a query."""

from collections.abc import Mapping

from matplotlib.axes import Axes

from dsep.design.value.answers import Answer, Answers
from dsep.design.value.rivals import RivalScreen
from dsep.design.value.standings import Standing, Standings, in_words
from dsep.plotting.charts import about, chart, first_rows, remark, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.lettering import wrap
from dsep.plotting.paper import page_width
from dsep.plotting.series import FILLED, GUIDE, HOLLOW, bars, beside, in_margin, paired_dots
from dsep.plotting.style import BLUE, NOTE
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
    if answer.theories and answer.theories.is_asked:
        return draw_standings(answer.theories, ax=ax)
    if answer.chances:
        title = f"The likeliest value is {in_words(answer.value, answer.likeliest)}"
        return _chances(ax, title, about(answer.query, answer.given), answer.chances)
    what = "The chance that the query holds" if answer.is_yes_no else "The query's expected value"
    title, note = f"{what} is {number(answer.value)}", about(answer.query, answer.given)
    values, chances = zip(*answer.distribution, strict=True)
    if len(values) > MAX_VALUES:
        with chart(ax, title, note, height=190) as drawn:
            drawn.ax.vlines(values, 0, chances, color=BLUE, linewidth=2)
            drawn.ax.set(xlabel="value of the query", ylabel="chance", ylim=(0, None))
        return drawn.ax
    names = ("does not hold", "holds")
    labels = [names[int(v)] if answer.is_yes_no else f"is {v:.10g}" for v in values]
    return _chances(ax, title, note, dict(zip(labels, chances, strict=True)))


def _chances(ax: Axes | None, title: str, note: str, chances: Mapping[str, float]) -> Axes:
    notes = [*map(percent, chances.values())]
    with row_chart(ax, title, note, list(chances), notes=notes) as drawn:
        bars(drawn.ax, list(chances.values()), notes)
        drawn.ax.set(xlabel="chance", xlim=(0, 1))
    return drawn.ax


@plot.register(Standings)
def draw_standings(result: Standings, *, ax: Axes | None = None) -> Axes:
    """Each theory's weight before the evidence and now, the likeliest first."""
    shown, more = first_rows(result.by_weight, "theories")
    notes = [_standing(each, result.is_asked) for each in shown]
    title, note = (
        "How the rival theories stand",
        f"One of them is true, so the weights add up to 1.{more}",
    )
    with row_chart(
        ax, title, note, [each.theory for each in shown], pitch=22, notes=notes
    ) as drawn:
        paired_dots(drawn.ax, [each.before for each in shown], [each.after for each in shown])
        in_margin(drawn.ax, notes)
        drawn.ax.set(
            xlabel="chance that the theory is true", xlim=(0, 1 if len(shown) < 8 else None)
        )
        drawn.key({"before the evidence": HOLLOW, "now": FILLED})
    return drawn.ax


@plot.register(RivalScreen)
def draw_rival_screen(screen: RivalScreen, *, ax: Axes | None = None) -> Axes:
    """Under how many theories each clue is connected, and whether it can tell them apart."""
    shown, more = first_rows(list(screen.records()), "clues")
    if not shown:
        return remark("There is no clue left to look for.", ax)
    counts, theories = [len(each.connected_under) for each in shown], len(screen.case.theories)
    notes = ["can tell the theories apart" if e.tells_theories_apart else e.verdict for e in shown]
    labels = [screen.case.title(*each.clues) for each in shown]
    with row_chart(ax, "Which clues can be informative", more, labels, notes=notes) as drawn:
        bars(drawn.ax, counts, [""] * len(counts), shares=False)
        in_margin(drawn.ax, notes)
        drawn.ax.set(xlabel="theories that connect it to the query", xlim=(0, theories))
        drawn.ax.locator_params(axis="x", integer=True)
    return drawn.ax


def weights(standing: Standing) -> str:
    """How the evidence has moved a theory's weight."""
    before, after = number(standing.before), number(standing.after)
    return before if before == after else f"{before} → {after if standing.after else 'ruled out'}"


def _standing(standing: Standing, is_asked: bool) -> str:
    if is_asked or standing.answer is None:
        return weights(standing)
    own = f"its answer: {in_words(standing.answer, standing.likeliest)}"
    return f"{weights(standing)}\n{wrap(own, page_width() / 4, NOTE)}"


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
        + f": {each.likeliest}" * bool(each.likeliest)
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
        drawn.ax.set_xlabel(
            "chance" if all(a.is_yes_no or a.chances for a in answers) else "expected value"
        )
    return drawn.ax
