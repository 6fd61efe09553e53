"""One function that draws any result. Each module of figures registers its own with it."""

from collections.abc import Callable
from functools import singledispatch
from importlib import import_module
from typing import TypeVar

from matplotlib.axes import Axes

from dsep.errors import DsepError
from dsep.graph import Graph
from dsep.plotting.graphs import draw_graph
from dsep.plotting.paper import page_of
from dsep.plotting.saving import Drawing

# The module that draws the results of each package. Drawing a graph loads none of them.
_FIGURES = {
    "dsep.design.value": "answers",
    "dsep.design.checks": "checks",
    "dsep.design.fitting": "fitting",
    "dsep.design.planning": "planning",
    "dsep.design.ranking": "ranking",
    "dsep.design.selection": "selection",
    "dsep.design.sensitivity": "sensitivity",
    "dsep.design.studies": "studies",
    "dsep.design.tracing": "tracing",
    "dsep.design.views": "views",
}

_Draw = TypeVar("_Draw", bound=Callable[..., Drawing])


@singledispatch
def _draw(result: object, *, ax: Axes | None = None) -> Drawing:
    raise DsepError(
        f"There is no figure for this kind of result ({type(result).__name__}). "
        "Print it as a table instead."
    )


class Plot:
    """The figure of a graph or a result, on `ax` or else on a new figure.

    A new figure is laid out for a page, or for `width` inches.

    >>> [text.get_text() for text in plot(Graph.parse("X -> Y")).texts]
    ['X', 'Y']
    """

    def __call__(
        self, result: object, *, ax: Axes | None = None, width: float | None = None
    ) -> Drawing:
        """Draw `result` with the function that is registered for its type."""
        for kind in type(result).__mro__:
            for package, module in _FIGURES.items():
                if kind.__module__.startswith(package):
                    import_module(f"dsep.plotting.results.{module}")
        with page_of(width):
            return _draw(result, ax=ax)

    def register(self, kind: type) -> Callable[[_Draw], _Draw]:
        """Mark a function, which takes a result and `ax`, as the one that draws this `kind`."""

        def registered(draw: _Draw) -> _Draw:
            _draw.register(kind, draw)
            return draw

        return registered


plot = Plot()
plot.register(Graph)(draw_graph)
