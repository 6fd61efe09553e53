"""The figure of a choice among cases."""

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from dsep.design.selection.selection import Selection
from dsep.plotting.charts import about, first_rows, remark, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.series import WHISKERS, bars
from dsep.plotting.style import BLUE, ORANGE
from dsep.wording import number, percent

MAX_OPTIONS = 20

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
