"""Figures of a ranking: what each clue teaches, and where each finding moves the answer."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dsep.design.ranking.ranking import Ranking
from dsep.design.ranking.robustness import Robustness
from dsep.design.value.losses import LOSSES
from dsep.design.value.scores import Finding, Score
from dsep.plotting.charts import (
    GUIDE,
    WHISKERS,
    about,
    bars,
    beside,
    first_rows,
    remark,
    row_chart,
    row_labels,
    rows_on_page,
)
from dsep.plotting.dispatch import plot
from dsep.plotting.lettering import text_width, wrap
from dsep.plotting.paper import page_width
from dsep.plotting.style import BLUE, NOTE, ORANGE, SILVER, WHITE
from dsep.wording import counted, number, percent

MAX_CLUES = 20

_BARS, _SPAN = 50.0, 60.0
"""The least points across for the bars, and between the lowest finding and the highest."""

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
    room = _room(ranking.scores)
    scores, labels, note = _rows(ranking, ranking.scores, (_BARS, room))
    title, note = "What each clue is expected to teach", f"{note} {_DOTS}"
    with row_chart(
        ax, title, note, labels, widths=(_BARS, room), pitch=24, notes=_notes(scores)
    ) as drawn:
        _learning(drawn.panels[0], scores)
        _findings(drawn.panels[1], ranking, scores, room)
    return drawn.ax


def draw_learning(ranking: Ranking, *, ax: Axes | None = None) -> Axes:
    """Each clue's expected learning and cost, best first."""
    if not ranking.scores:
        return remark(ranking.recommendation(), ax)
    scores, labels, note = _rows(ranking, ranking.scores, [_BARS])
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
    telling = [score for score in ranking.scores if score.learning]
    room = _room(telling) + _BARS
    scores, labels, note = _rows(ranking, telling, [room])
    title = "Where each finding moves the answer"
    with row_chart(
        ax, title, f"{note} {_DOTS}", labels, widths=[room], pitch=24, notes=_notes(scores)
    ) as drawn:
        _findings(drawn.ax, ranking, scores, room)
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


def _rows(
    ranking: Ranking, scores: Sequence[Score], widths: Sequence[float]
) -> tuple[list[Score], list[str], str]:
    """The scores that a page holds beside panels of these `widths`, their labels and the note."""
    first = scores[:MAX_CLUES]
    texts = row_labels([*map(ranking.title, first)], widths, _notes(first)) + _notes(first)
    shown, more = first_rows(scores, "rows", min(rows_on_page(texts), MAX_CLUES))
    note = about(ranking.answer.query, ranking.answer.given)
    note += f" Learning is the share of {LOSSES[ranking.loss]} that is expected to go.{more}"
    return shown, [*map(ranking.title, shown)], note


def _notes(scores: Sequence[Score]) -> list[str]:
    """All the texts that stand in the rows."""
    return [text for score in scores for text in (_value(score), *_ends(score))]


def _value(score: Score) -> str:
    if not score.learning:
        return score.verdict
    return f"{percent(score.learning)}\ncost {number(score.cost)}"


def _learning(ax: Axes, scores: Sequence[Score]) -> None:
    bars(ax, [score.learning for score in scores], [*map(_value, scores)])
    ax.xaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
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
    for row, findings in rows.items():
        answers = [finding.answer for finding in findings]
        ax.hlines(row, answers[0], answers[-1], color=SILVER, linewidth=1.2, zorder=1)
        areas = [4 + 110 * finding.chance for finding in findings]
        colours = [ORANGE if answer < now else BLUE for answer in answers]
        ax.scatter(answers, [row] * len(answers), areas, colours, ec=WHITE, lw=0.5, zorder=3)
        for text, end, gap in zip(
            _ends(scores[row]), (answers[0], answers[-1]), (-8, 8), strict=True
        ):
            beside(ax, text, end, row, gap=gap)
    widest = _widest(scores)
    per_point = (high - low) / (room - sum(widest))
    ax.axvline(now, **GUIDE)
    ticks = MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(low, high)
    limits = low - widest[0] * per_point, high + widest[1] * per_point
    least, most = ranking.answer.distribution[0][0], ranking.answer.distribution[-1][0]
    ax.set_xticks([tick for tick in ticks if least - 1e-9 <= tick <= most + 1e-9])
    ax.set_xlim(*limits)
    ax.set_xlabel(f"the answer (now {number(now)}) becomes")


def _room(scores: Sequence[Score]) -> float:
    """The least points across for the findings and their names."""
    return sum(_widest(scores[:MAX_CLUES])) + _SPAN


def _widest(scores: Sequence[Score]) -> list[float]:
    """The points that the names of the findings take on the left, and on the right."""
    sides = zip(*(_ends(score) for score in scores if score.learning), strict=True)
    return [max(text_width(text, NOTE) for text in side) + 10 for side in sides]


def _ends(score: Score) -> list[str]:
    """What the findings are called that give the lowest answer, and the highest."""
    if not score.learning:
        return []
    answers = [finding.answer for finding in score.findings]
    near = 1e-9 * (max(answers) - min(answers))
    ends = (
        [each for each in score.findings if abs(each.answer - end) <= near]
        for end in (min(answers), max(answers))
    )
    return [wrap(_found(score.clues, tied), page_width() / 8, NOTE) for tied in ends]


def _found(clues: Sequence[str], findings: Sequence[Finding]) -> str:
    """Findings in words. Long names are left to the row's label, which has them in this order."""
    if len(clues) > 1 and len(findings) > 1:
        return f"{len(findings):,} findings"
    names = [f"{clue}=" if max(map(len, clues)) < 4 else "" for clue in clues]
    return " or ".join(
        ", ".join(f"{name}{found}" for name, found in zip(names, each.found, strict=True))
        for each in findings
    )
