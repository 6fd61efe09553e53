"""Figures of what to adjust for: the graph, with the set marked and any path that stays open."""

from matplotlib.axes import Axes

from dsep.adjustment import AdjustmentCheck, AdjustmentSets, Effect
from dsep.plotting.annotations import Annotations, steps_of
from dsep.plotting.dispatch import plot
from dsep.plotting.graphs import picture
from dsep.wording import listing


@plot.register(AdjustmentSets)
def draw_adjustment_sets(result: AdjustmentSets, *, ax: Axes | None = None) -> Axes:
    """The smallest set that suffices; or, if none does, a path that is open."""
    smallest = result.smallest
    if smallest is None:
        return _draw(result.effect, result.including, " No larger set does either.", ax)
    return _draw(result.effect, smallest, "No sufficient set is smaller.", ax)


@plot.register(AdjustmentCheck)
def draw_adjustment_check(result: AdjustmentCheck, *, ax: Axes | None = None) -> Axes:
    """The set, and a path that it leaves open."""
    return _draw(result.effect, frozenset(result.nodes), "", ax)


def _draw(effect: Effect, adjusted: frozenset[str], note: str, ax: Axes | None) -> Axes:
    graph = effect.graph.replace(exposure=effect.cause, outcome=effect.outcome, adjusted=adjusted)
    path, reason = effect.bias(adjusted) or (None, "")
    annotated = Annotations(
        graph, verdicts=dict.fromkeys(adjusted, "observed"), path=steps_of(graph, path or ())
    )
    verb = "does not give" if reason else "gives"
    title = f"Adjusting for {listing(sorted(adjusted), limit=len(adjusted))} {verb} {effect}"
    return picture(annotated, "auto", title, reason + note).paint(ax)
