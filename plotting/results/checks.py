"""Figures of the checks of a model against data: one for each, and all four together."""

import math
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dsep.design.checks.comparison import CLEAR, Comparison
from dsep.design.checks.evaluation import TITLES, Evaluation
from dsep.design.checks.loo import LeaveOneOut
from dsep.design.checks.predictive import PredictiveChecks, Statistic
from dsep.design.checks.statements import IndependenceTests
from dsep.design.checks.theories import TheoryChecks
from dsep.plotting.charts import chart, first_rows, remark, row_chart, stacked
from dsep.plotting.dispatch import plot
from dsep.plotting.lettering import widest_word
from dsep.plotting.paper import page_width
from dsep.plotting.results import sensitivity  # noqa: F401  (registers the fourth check)
from dsep.plotting.series import FILLED, GUIDE, HOLLOW, beside, bin_edges, dots, paired_dots
from dsep.plotting.style import BLUE, GREY, INK, NOTE, SILVER, VERMILION
from dsep.wording import counted, number

MAX_STATEMENTS = 20
MAX_STRATA = 8
MAX_STATISTICS = 6
MAX_MODELS = 20


@plot.register(IndependenceTests)
def draw_independence_tests(tests: IndependenceTests, *, ax: Axes | None = None) -> Axes:
    """For each statement, the slope in each stratum, which it says is 0, and the verdict."""
    ordered = [each for v in ("failed", "passed", "untestable") for each in tests.having(v)]
    shown, more = first_rows(ordered, "statements", MAX_STATEMENTS)
    if all(each.verdict == "untestable" for each in shown):
        return remark(tests.sentence(), ax)
    note = (
        "Each dot is the slope of one node on the other in a stratum of what is given, for up to "
        f"{MAX_STRATA} of the largest. Verdicts rest on one test over all strata, with p adjusted "
        f"for the number of tests.{more}"
    )
    title = f"Do {counted(tests.cases, 'case')} obey the model's independencies?"
    labels = [each.words for each in shown]
    verdicts = [e.verdict + f", p = {e.adjusted:.2g}" * (e.verdict != "untestable") for e in shown]
    with row_chart(ax, title, note, labels, pitch=24, notes=verdicts) as drawn:
        drawn.ax.axvline(0, **GUIDE)
        for row, each in enumerate(shown):
            strata = [stratum for stratum in each.strata if math.isfinite(stratum.estimate)]
            strata = sorted(strata, key=lambda stratum: -stratum.cases)[:MAX_STRATA]
            colour = {"failed": VERMILION, "passed": BLUE}.get(each.verdict, GREY)
            if strata and each.verdict != "untestable":
                levels = row + np.linspace(-0.45, 0.45, len(strata) + 2)[1:-1]
                slopes, errors = np.array([(s.estimate, s.error) for s in strata]).T
                drawn.ax.hlines(levels, slopes - 2 * errors, slopes + 2 * errors, colour, lw=0.8)
                dots(drawn.ax, slopes, levels, FILLED, color=colour, markersize=3.2)
            _verdict(drawn.ax, row, verdicts[row], each.verdict == "failed")
        drawn.ax.set_xlabel("slope in each stratum ± 2 standard errors")
    return drawn.ax


@plot.register(PredictiveChecks)
def draw_predictive(checks: PredictiveChecks, *, ax: Axes | None = None) -> Axes:
    """The most unusual features of the data, each against its replicates."""
    shown = checks.by_surprise[:MAX_STATISTICS]
    if not shown:
        return remark(checks.sentence(), ax)
    least = max(widest_word((each.name for each in shown), NOTE, bold=True) + 25, 140)
    across = min(len(shown), max(int(page_width() / least), 1))
    down = math.ceil(len(shown) / across)
    note = (
        f"Each histogram is of {counted(checks.replicates, 'data set')} drawn from the fitted "
        f"model, and the line is the real one. Shown are the {len(shown)} most unusual of "
        f"{counted(len(checks.statistics), 'feature')}; the adjusted p allows for their number."
    )
    title = "Can the fitted model reproduce the data?"
    with chart(ax, title, note, height=100 * down, widths=[80] * across, down=down) as drawn:
        for panel, statistic in zip(drawn.panels, shown, strict=False):
            _replicates(panel, statistic, statistic.adjusted <= checks.level)
        for panel in drawn.panels[len(shown) :]:
            panel.set_axis_off()
    return drawn.ax


def _replicates(ax: Axes, statistic: Statistic, is_unusual: bool) -> None:
    values = statistic.replicated[np.isfinite(statistic.replicated)]
    edges = bin_edges(values)
    ax.stairs(np.histogram(values, edges)[0], edges, fill=True, color=SILVER)
    ax.axvline(statistic.observed, color=VERMILION if is_unusual else INK, lw=1 + is_unusual)
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)
    ax.xaxis.set_major_locator(MaxNLocator(4, integer=statistic.kind == "count"))
    verdict = f"p = {statistic.p_value:.2g}, adjusted {statistic.adjusted:.2g}"
    if not statistic.p_value:
        verdict = f"p < {1 / len(values):.2g}"
    label = f"{statistic.name}\n{verdict}"
    ax.set_xlabel(label, size=NOTE, weight="bold" if is_unusual else "normal")


@plot.register(LeaveOneOut)
def draw_loo(loo: LeaveOneOut, *, ax: Axes | None = None) -> Axes:
    """How often each type of data occurs, and how often the other cases predict that it would."""
    ordered = sorted(loo.types, key=lambda each: -each.count)
    shown, more = first_rows(ordered, "types of data", 30)
    note = (
        f"The leave-one-out log-likelihood is {number(loo.log_likelihood)}, with a standard error "
        f"of {number(loo.error)}.{more}"
    )
    title = "Each type of data, predicted from the other cases"
    with row_chart(ax, title, note, [each.label for each in shown], pitch=14) as drawn:
        paired_dots(drawn.ax, [each.expected for each in shown], [each.count for each in shown])
        drawn.ax.set(xlabel="cases", xlim=(0, None))
        drawn.key({"observed": FILLED, "predicted": HOLLOW})
    return drawn.ax


@plot.register(Comparison)
def draw_comparison(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """How far each model falls short of the best at predicting cases left out."""
    shown, more = first_rows(comparison.entries, "models", MAX_MODELS)
    note = f"Each case is predicted from all the others. Further right is better.{more}"
    labels = [each.name for each in shown]
    gaps = [number(round(e.difference, 2)) + ", clearly worse" * e.is_clearly_worse for e in shown]
    with row_chart(ax, "Which model predicts best?", note, labels, notes=gaps) as drawn:
        drawn.ax.axvline(0, **GUIDE)
        for row, each in enumerate(shown):
            gap, reach = each.difference, CLEAR * each.difference_error
            colour = VERMILION if each.is_clearly_worse else BLUE
            drawn.ax.hlines(row, gap - reach, gap + reach, colour, linewidth=1)
            dots(drawn.ax, gap, row, FILLED, color=colour)
            _verdict(drawn.ax, row, gaps[row] if row else "best", each.is_clearly_worse)
        drawn.ax.set_xlabel(f"log-likelihood less the best, ± {number(CLEAR)} standard errors")
    return drawn.ax


@plot.register(TheoryChecks)
def draw_theory_checks(result: TheoryChecks, *, ax: Axes | None = None) -> Axes:
    """The one check that sets all the theories side by side."""
    return draw_comparison(result.comparison, ax=ax)


@plot.register(Evaluation)
def draw_evaluation(evaluation: Evaluation, *, ax: Axes | None = None) -> Axes:
    """The four checks, one above the other."""
    results = (
        evaluation.independence,
        evaluation.predictive,
        evaluation.comparison,
        evaluation.sensitivity,
    )
    named = enumerate(zip(TITLES, results, strict=True), 1)
    return stacked(
        {f"{at}. {title}": partial(plot, result) for at, (title, result) in named if result}, ax
    )


def _verdict(ax: Axes, row: int, text: str, is_fault: bool) -> None:
    beside(ax, text, 1, row, gap=6, on_edge=True).set(weight="bold" if is_fault else "normal")
