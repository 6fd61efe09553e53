"""Figures of the cases in the data: their answers, and a choice among them."""

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from dsep.design.selection.each_case import CaseAnswer, CaseAnswers
from dsep.design.selection.selection import Selection
from dsep.design.value.standings import in_words
from dsep.plotting.charts import about, first_rows, remark, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.lettering import wrap
from dsep.plotting.paper import page_width
from dsep.plotting.series import FILLED, WHISKERS, bars, dots, in_margin
from dsep.plotting.style import BLUE, NOTE, ORANGE
from dsep.wording import counted, listing, number, percent

MAX_OPTIONS = 20
MAX_NAMED_CASES = 4

_ACTIONS = {"look": ("look deeper into cases at hand", BLUE), "add": ("add new cases", ORANGE)}


@plot.register(Selection)
def draw_selection(selection: Selection, *, ax: Axes | None = None) -> Axes:
    """What each option for further research is expected to teach, best first."""
    options, more = first_rows(selection.highlights(), "options", MAX_OPTIONS)
    if not options:
        return remark(selection.recommendation(), ax)
    labels = [option.text({name: name for name in option.nodes}) for option in options]
    note = (
        f"{about(selection.query, selection.given)} Learning is the share of the variance of its "
        f"population average that is expected to go. {WHISKERS}{more}"
    )
    notes = [f"{'≥ ' * o.at_least}{percent(o.learning)}, cost {number(o.cost)}" for o in options]
    with row_chart(ax, "What to study next", note, labels, notes=notes) as drawn:
        bars(
            drawn.ax,
            [option.learning for option in options],
            notes,
            errors=[option.mcse for option in options],
            colours=[_ACTIONS[option.action][1] for option in options],
        )
        drawn.ax.set_xlabel("expected learning")
        actions = [_ACTIONS[action] for action in dict.fromkeys(o.action for o in options)]
        drawn.key({meaning: Patch(color=colour) for meaning, colour in actions})
    return drawn.ax


@plot.register(CaseAnswers)
def draw_case_answers(result: CaseAnswers, *, ax: Axes | None = None) -> Axes:
    """The answer in each case of the data, the highest first, and the best clue to seek there."""
    alike: dict[str, list[CaseAnswer]] = {}
    for each in result.answers:
        alike.setdefault(each.known, []).append(each)
    groups, more = first_rows(list(alike.values()), "kinds of case")
    shown, labels = [group[0] for group in groups], [*map(_cases, groups)]
    notes = [
        in_words(round(each.answer, 12), each.likeliest)
        + f"; seek {each.best_clue}" * bool(each.best_clue)
        for each in shown
    ]
    notes = [wrap(text, page_width() / 3, NOTE) for text in notes]
    note = f"{about(result.query, '')} Each case is taken with what the data say of it.{more}"
    with row_chart(ax, "The answer in each case", note, labels, notes=notes) as drawn:
        dots(drawn.ax, [each.answer for each in shown], range(len(shown)), FILLED)
        in_margin(drawn.ax, notes)
        drawn.ax.grid(axis="y")
        drawn.ax.set_xlabel("chance of the likeliest value" if shown[0].likeliest else "the answer")
    return drawn.ax


def _cases(alike: list[CaseAnswer]) -> str:
    """Cases of which the same is known: by name if they are few, and otherwise by their number."""
    if len(alike) <= MAX_NAMED_CASES and all(each.case for each in alike):
        return f"{listing(each.case for each in alike)}: {alike[0].known}"
    return f"{counted(sum(each.cases for each in alike), 'case')} with {alike[0].known}"
