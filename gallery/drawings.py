"""The few kinds of panel that the figures of chapter 16 are made of."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from dsep.design import Estimate
from dsep.design.checks import Comparison, LeaveOneOut, PredictiveChecks
from dsep.plotting.series import bin_edges
from dsep.plotting.style import BLUE, ORANGE, SILVER, SKY, VERMILION


def replicates(ax: Axes, checks: PredictiveChecks, name: str, *, title: str = "") -> None:
    """A histogram of a statistic's replicates, with a line at its value in the data."""
    ax.set(xlabel=name, yticks=[])
    ax.tick_params(labelbottom=True)
    ax.spines["left"].set_visible(False)
    statistic = next((each for each in checks.statistics if each.name == name), None)
    if statistic is None or np.isnan(statistic.p_value):
        ax.set(title=f"{title}not in these data", xticks=[])
        return
    edges = bin_edges(statistic.replicated[np.isfinite(statistic.replicated)])
    ax.hist(statistic.replicated, bins=edges.tolist(), color=SKY, histtype="stepfilled")
    ax.axvline(statistic.observed, color=VERMILION)
    p_value = statistic.p_value
    ax.set_title(title + ("p < 0.01" if p_value < 0.01 else f"p = {p_value:.2f}"))


def counts(ax: Axes, loo: LeaveOneOut) -> None:
    """Each data type's count, against the count that the other cases lead the model to expect."""
    expected, seen = [each.expected for each in loo.types], [each.count for each in loo.types]
    _diagonal(ax, max(*expected, *seen))
    ax.plot(expected, seen, "o", ms=5)
    ax.set(xlabel="cases expected", ylabel="cases in the data")
    ax.label_outer()


def intervals(ax: Axes, estimates: Mapping[str, Estimate]) -> None:
    """One row for each named estimate: its mean, and its 95% credible interval."""
    for row, each in enumerate(estimates.values()):
        ax.plot(each.interval, [row, row], color=SKY, lw=3, solid_capstyle="round")
        ax.plot(each.mean, row, "o", color=BLUE, ms=5)
        ax.text(each.mean, row - 0.17, f"{each.mean:z.2f}".replace("-", "−"), ha="center", size=7.5)
    ax.set_yticks(range(len(estimates)), list(estimates))
    ax.set_ylim(len(estimates) - 0.5, -0.7)
    ax.grid(axis="x")


def likelihoods(ax: Axes, comparison: Comparison) -> None:
    """Each data type's leave-one-out likelihood under the stronger model, and under the weaker."""
    stronger, weaker = (comparison[name].loo.types for name in ("stronger", "weaker"))
    _diagonal(ax, max(each.likelihood for each in (*stronger, *weaker)))
    cases = comparison.best.loo.cases
    for place, (one, other, mark) in enumerate(zip(stronger, weaker, "os^Dv<>p", strict=False)):
        seen = cases.seen(place)
        colour = BLUE if seen["X"] == seen["Y"] else ORANGE
        ax.plot(one.likelihood, other.likelihood, mark, color=colour, alpha=0.85, label=one.label)
    ax.set(xlabel="likelihood under the stronger model", ylabel="likelihood under the weaker model")
    ax.legend(title="data type", loc="center left", bbox_to_anchor=(1, 0.5))


def _diagonal(ax: Axes, reach: float) -> None:
    ax.axline((0, 0), (reach, reach), color=SILVER, lw=0.8)
