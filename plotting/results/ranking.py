"""Figures of a ranking: what each clue teaches, and where each finding moves the answer."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dsep.design.ranking.ranking import Ranking
from dsep.design.ranking.robustness import Robustness
from dsep.design.value.losses import LOSSES
from dsep.design.value.scores import Finding, Score
from dsep.plotting.charts import GUIDE, about, bars, beside, first_rows, remark, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.lettering import fitted, text_width
from dsep.plotting.style import BLUE, NOTE, ORANGE, SILVER, WHITE
from dsep.wording import counted, number, percent

MAX_CLUES = 20

_DOTS = "Each dot is a finding, larger if it is likelier. The dashed line is the answer now."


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
    title = "What each clue is expected to teach"
    with row_chart(ax, title, f"{note} {_DOTS}", labels, widths=(2, 3), pitch=0.3) as drawn:
        _learning(drawn.panels[0], scores)
        _findings(drawn.panels[1], ranking, scores, 190)
    return drawn.ax


def draw_learning(ranking: Ranking, *, ax: Axes | None = None) -> Axes:
    """Each clue's expected learning and cost, best first."""
    if not ranking.scores:
        return remark(ranking.recommendation(), ax)
    scores, labels, note = _rows(ranking, ranking.scores)
    note = note if ranking.best else f"{note} {ranking.recommendation()}"
    with row_chart(ax, "What each clue is expected to teach", note, labels) as drawn:
        _learning(drawn.ax, scores)
    return drawn.ax


def draw_findings(ranking: Ranking, *, ax: Axes | None = None) -> Axes:
    """Where each finding would move the answer, for the clues that teach something."""
    if ranking.best is None:
        return remark(ranking.recommendation(), ax)
    scores, labels, note = _rows(ranking, [score for score in ranking.scores if score.learning])
    title = "Where each finding moves the answer"
    with row_chart(ax, title, f"{note} {_DOTS}", labels, pitch=0.3) as drawn:
        _findings(drawn.ax, ranking, scores, 260)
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
        f"much more of {LOSSES[result.ranking.loss]} the best choice would remove. Whiskers are "
        f"one Monte Carlo standard error.{more}"
    )
    title = "Does the advice survive doubt about the beliefs?"
    with row_chart(ax, title, note, labels, widths=(1, 1)) as drawn:
        measures = {"best": "chance of being the best", "regret": "expected regret"}
        for panel, (field, measure) in zip(drawn.panels, measures.items(), strict=True):
            lengths = [getattr(each, field) for each in shown]
            errors = [getattr(each, f"{field}_error") for each in shown]
            bars(panel, lengths, [*map(percent, lengths)], errors=errors, colours=colours)
            panel.set_xlabel(measure)
    return drawn.ax


def _rows(ranking: Ranking, scores: Sequence[Score]) -> tuple[list[Score], list[str], str]:
    shown, more = first_rows(scores, "rows", MAX_CLUES)
    note = about(ranking.answer.query, ranking.answer.given)
    note += f" Learning is the share of {LOSSES[ranking.loss]} that is expected to go.{more}"
    return shown, [*map(ranking.title, shown)], note


def _learning(ax: Axes, scores: Sequence[Score]) -> None:
    notes = [
        f"{percent(score.learning)}\ncost {number(score.cost)}" if score.learning else score.verdict
        for score in scores
    ]
    bars(ax, [score.learning for score in scores], notes)
    ax.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    ax.set_xlabel("expected learning")


def _findings(ax: Axes, ranking: Ranking, scores: Sequence[Score], room: float) -> None:
    """`room` is the least width in points that the panel is likely to get."""
    now = ranking.answer.value
    rows = {
        row: sorted(score.findings, key=lambda finding: finding.answer)
        for row, score in enumerate(scores)
        if score.learning
    }
    low, high = min(f[0].answer for f in rows.values()), max(f[-1].answer for f in rows.values())
    widest = [0.0, 0.0]
    for row, findings in rows.items():
        answers = [finding.answer for finding in findings]
        ax.hlines(row, answers[0], answers[-1], color=SILVER, linewidth=1.2, zorder=1)
        areas = [4 + 110 * finding.chance for finding in findings]
        colours = [ORANGE if answer < now else BLUE for answer in answers]
        ax.scatter(answers, [row] * len(answers), areas, colours, ec=WHITE, lw=0.5, zorder=3)
        for side, end in enumerate((answers[0], answers[-1])):
            tied = [each for each in findings if abs(each.answer - end) <= 1e-9 * (high - low)]
            text = _found(scores[row].clues, tied, room / 4)
            beside(ax, text, end, row, gap=8 if side else -8)
            widest[side] = max(widest[side], *(text_width(t, NOTE) + 10 for t in text.split("\n")))
    per_point = (high - low) / (room - sum(widest))
    ax.axvline(now, **GUIDE)
    ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high)
    limits = low - widest[0] * per_point, high + widest[1] * per_point
    least, most = ranking.answer.distribution[0][0], ranking.answer.distribution[-1][0]
    ax.set_xticks([tick for tick in ticks if least - 1e-9 <= tick <= most + 1e-9])
    ax.set_xlim(*limits)
    ax.set_xlabel(f"the answer (now {number(now)}) becomes")


def _found(clues: Sequence[str], findings: Sequence[Finding], width: float) -> str:
    """What the findings at one end of a row are called."""
    if len(clues) == 1:
        values = " or ".join(str(finding.found[0]) for finding in findings)
        return fitted(f"{clues[0]}={values}" if len(clues[0]) < 4 else values, width, NOTE, lines=2)
    if len(findings) > 1:
        return f"{len(findings):,} findings"
    pairs = zip(clues, findings[0].found, strict=True)
    return fitted(" ".join(f"{clue}={found}" for clue, found in pairs), width, NOTE, lines=2)
