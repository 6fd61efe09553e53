"""Figures of plans: a bundle, and the frontier of cost against loss."""

import sys

import numpy as np
from matplotlib.axes import Axes

from dsep.design.planning.bundles import Bundle
from dsep.design.planning.frontier import KINDS, Frontier, in_brief
from dsep.plotting.charts import about, chart, first_rows, remark, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.lettering import text_width
from dsep.plotting.paper import page_width
from dsep.plotting.results import trees  # noqa: F401  (registers the figure of a plan)
from dsep.plotting.series import FILLED, HOLLOW, bars, beside, dots
from dsep.plotting.style import NOTE
from dsep.wording import number, percent

MAX_NAMED_PLANS = 8

_HULL = FILLED | {"linestyle": "-", "linewidth": 1}


@plot.register(Bundle)
def draw_bundle(bundle: Bundle, *, ax: Axes | None = None) -> Axes:
    """What each clue and trip of the bundle costs, under what they teach together."""
    if not bundle.clues:
        return remark(bundle.recommendation(), ax)
    problem, (clues, more) = bundle.problem, first_rows(bundle.clues, "clues")
    title = f"The best bundle{'' if bundle.optimal else ' found'}{problem.terms()}"
    note = (
        f"{about(bundle.answer.query, bundle.answer.given)} Together, their expected learning is "
        f"{percent(bundle.learning)}, at a cost of {number(bundle.cost)}.{more}"
    )
    trips = problem.case.trips(*bundle.clues)
    names = [*map(problem.title, clues), *(f"the trip {t.label or t.name}" for t in trips)]
    costs = [*(problem.case.clues[clue].cost for clue in clues), *(trip.cost for trip in trips)]
    notes = [*map(number, costs)]
    with row_chart(ax, title, note, names, notes=notes) as drawn:
        bars(drawn.ax, costs, notes, shares=False)
        drawn.ax.set_xlabel("cost")
    return drawn.ax


@plot.register(Frontier)
def draw_frontier(frontier: Frontier, *, ax: Axes | None = None) -> Axes:
    """Each plan's expected loss against its expected cost. A line joins those on the hull."""
    problem, plans, on_hull = frontier.problem, frontier.plans, np.array(frontier.on_hull)
    points = np.array([(plan.expected_cost, plan.expected_loss) for plan in plans])
    note = f"{about(problem.answer.query, problem.answer.given)} {KINDS[frontier.kind]}"
    note += (
        "" if frontier.optimal else " They use a shortlist of the clues, so others may be better."
    )
    title = f"What each level of spending can achieve{problem.terms()}"
    size = {"markersize": 5.5 if len(plans) <= 40 else 3, "markeredgewidth": 0.6}
    with chart(ax, title, note, height=225) as drawn:
        ax, key = drawn.ax, {"best at some price": _HULL}
        if not on_hull.all():
            key["no other is both cheaper and better"] = HOLLOW
            dots(ax, points[~on_hull, 0], points[~on_hull, 1], HOLLOW, **size)
        dots(ax, points[on_hull, 0], points[on_hull, 1], _HULL, **size)
        ax.set(xlabel="expected cost", ylabel=f"expected {problem.loss}")
        ax.margins(0.03, 0.07)
        # The frontier falls to the right, so there is room above and beside each of its points.
        last, span = np.inf, np.ptp(points[:, 1])
        for at in np.flatnonzero(on_hull | (len(plans) <= MAX_NAMED_PLANS)):
            cost, loss = points[at]
            text = in_brief(plans[at], limit=sys.maxsize)  # a plan is named whole, or not at all
            spare = 1 - cost / (points[:, 0].max() or 1)  # of the panel, to the right
            room = page_width() * (0.12 + 0.5 * spare)
            if last - loss >= span / 12 and text_width(text, NOTE) <= room:
                beside(ax, text, cost, loss).set(va="bottom", y=3)
                last = loss
        drawn.key(key)
    return ax
