"""One function that draws any result. Each module of figures registers its own with it."""

from functools import singledispatch
from importlib import import_module

from matplotlib.axes import Axes

from dsep.errors import DsepError
from dsep.graph import Graph
from dsep.plotting.graphs import draw_graph
from dsep.plotting.saving import Drawing

# The module that draws the results of each package. Drawing a graph loads none of them.
_FIGURES = {
    "dsep.design.value.answers": "answers",
    "dsep.design.checks": "checks",
    "dsep.design.fitting": "fitting",
    "dsep.design.studies.model": "studies",
    "dsep.design.planning": "planning",
    "dsep.design.ranking": "ranking",
    "dsep.design.selection": "selection",
    "dsep.design.studies": "studies",
    "dsep.design.tracing": "tracing",
    "dsep.design.views": "views",
}


@singledispatch
def plot(result: object, *, ax: Axes | None = None) -> Drawing:
    """The figure of a graph or a result, on `ax` or else on a new figure.

    >>> [text.get_text() for text in plot(Graph.parse("X -> Y")).texts]
    ['X', 'Y']
    """
    for kind in type(result).__mro__:
        for package, module in _FIGURES.items():
            if kind.__module__.startswith(package):
                import_module(f"dsep.plotting.results.{module}")
    if (draw := plot.dispatch(type(result))) is not plot.dispatch(object):
        return draw(result, ax=ax)
    raise DsepError(
        f"There is no figure for this kind of result ({type(result).__name__}). "
        "Print it as a table instead."
    )


plot.register(Graph, draw_graph)
