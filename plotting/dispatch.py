"""One function that draws any result. Each module of figures registers its own with it."""

from functools import singledispatch

from matplotlib.axes import Axes

from dsep.errors import DsepError
from dsep.graph import Graph
from dsep.plotting.graphs import draw_graph
from dsep.plotting.saving import Drawing


@singledispatch
def plot(result: object, *, ax: Axes | None = None) -> Drawing:
    """The figure of a graph or a result, on `ax` or else on a new figure.

    >>> [text.get_text() for text in plot(Graph.parse("X -> Y")).texts]
    ['X', 'Y']
    """
    raise DsepError(
        f"There is no figure for this kind of result ({type(result).__name__}). "
        "Print it as a table instead."
    )


plot.register(Graph, draw_graph)
