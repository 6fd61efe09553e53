"""Figures of a ranking: what each clue teaches, and where each finding moves the answer."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dsep.design.ranking.ranking import Ranking
from dsep.design.ranking.robustness import Robustness
from dsep.design.value.losses import LOSSES
from dsep.design.value.scores import Score
from dsep.plotting.charts import about, first_rows, remark, row_chart, row_labels, rows_on_page
from dsep.plotting.dispatch import plot
from dsep.plotting.results.findings import FindingsPanel
from dsep.plotting.series import WHISKERS, bars
from dsep.plotting.style import BLUE, SILVER
from dsep.wording import counted, number, percent

MAX_CLUES = 20

_BARS = 50.0
"""The least points across for the bars."""


@plot.register(Ranking)
def draw_ranking(ranking: Ranking, *, ax: Axes | None = None) -> Axes:
    """`draw_learning` and `draw_findings`, side by side.

    >>> from dsep.design import Study
    >>> ax = draw_ranking(Study.example("democracy").rank())
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['International pressure (P)', 'Mobilization (M)']
    """
    if ranking.best is None:
        return draw_learning(ranking, ax=ax)
    scores, labels, note = _rows(ranking, ranking.scores)
    panel, title = FindingsPanel(ranking.answer, scores), "What each clue is expected to teach"
    widths, notes = (_BARS, panel.width), [*map(_value, scores), *panel.names()]
    with row_chart(
        ax, title, f"{note} {panel.note}", labels, widths=widths, pitch=24, notes=notes
    ) as drawn:
        _learning(drawn.panels[0], scores)
        panel.draw(drawn.panels[1], panel.width)
    return drawn.ax


def draw_learning(ranking: Ranking, *, ax: Axes | None = None) -> Axes:
    """Each clue's expected learning and cost, best first."""
    if not ranking.scores:
        return remark(ranking.recommendation(), ax)
    scores, labels, note = _rows(ranking, ranking.scores)
    note = note if ranking.best else f"{note} {ranking.recommendation()}"
    with row_chart(
        ax, "What each clue is expected to teach", note, labels, notes=[*map(_value, scores)]
    ) as drawn:
        _learning(drawn.ax, scores)
    return drawn.ax


def draw_findings(ranking: Ranking, *, ax: Axes | None = None) -> Axes:
    """Where each finding would move the answer, for the clues that teach something."""
    if ranking.best is None:
        return remark(ranking.recommendation(), ax)
    scores, labels, note = _rows(ranking, [score for score in ranking.scores if score.learning])
    panel, title = FindingsPanel(ranking.answer, scores), "Where each finding moves the answer"
    width, note = panel.width + _BARS, f"{note} {panel.note}"
    with row_chart(ax, title, note, labels, widths=[width], pitch=24, notes=panel.names()) as drawn:
        panel.draw(drawn.ax, width)
    return drawn.ax


@plot.register(Robustness)
def draw_robustness(result: Robustness, *, ax: Axes | None = None) -> Axes:
    """Each clue's chance of being the best, and what is lost on average by choosing it."""
    shown, more = first_rows(result.contenders, "contenders", MAX_CLUES)
    if result.advice not in shown:
        shown.append(result.advice)
    labels = [result.title(each) + " ★" * (each is result.advice) for each in shown]
    colours = [BLUE if each is result.advice else SILVER for each in shown]
    note = (
        f"Over {counted(result.draws, 'draw')} of the shares. ★ marks the advice. Regret is how "
        f"much more of {LOSSES[result.ranking.loss]} the best choice would remove. {WHISKERS}{more}"
    )
    title = "Does the advice survive doubt about the beliefs?"
    with row_chart(ax, title, note, labels, widths=(60, 60), notes=["00.0% " * 2]) as drawn:
        measures = {"best": "chance of being the best", "regret": "expected regret"}
        for panel, (field, measure) in zip(drawn.panels, measures.items(), strict=True):
            lengths = [getattr(each, field) for each in shown]
            errors = [getattr(each, f"{field}_error") for each in shown]
            bars(panel, lengths, [*map(percent, lengths)], errors=errors, colours=colours)
            panel.set_xlabel(measure)
    return drawn.ax


def _rows(ranking: Ranking, scores: Sequence[Score]) -> tuple[list[Score], list[str], str]:
    """The scores that a page holds, their labels and the note."""
    panel = FindingsPanel(ranking.answer, scores[:MAX_CLUES])
    notes = [*map(_value, panel.scores), *panel.names()]
    texts = row_labels([*map(ranking.title, panel.scores)], (_BARS, panel.width), notes) + notes
    shown, more = first_rows(scores, "rows", min(rows_on_page(texts), MAX_CLUES))
    note = about(ranking.answer.query, ranking.answer.given)
    note += f" Learning is the share of {LOSSES[ranking.loss]} that is expected to go.{more}"
    return shown, [*map(ranking.title, shown)], note


def _value(score: Score) -> str:
    if not score.learning:
        return score.verdict
    return f"{percent(score.learning)}\ncost {number(score.cost)}"


def _learning(ax: Axes, scores: Sequence[Score]) -> None:
    bars(ax, [score.learning for score in scores], [*map(_value, scores)])
    ax.xaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
    ax.set_xlabel("expected learning")
