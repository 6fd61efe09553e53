"""The figure of a graph's implied independencies."""

from itertools import islice
from typing import Any

from matplotlib.axes import Axes

from dsep.graph import as_names
from dsep.independencies import Independencies
from dsep.plotting.charts import MAX_ROWS, remark, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.paper import page_width
from dsep.plotting.series import FILLED, HOLLOW
from dsep.plotting.style import BLUE, INK, SMALL

MAX_NODE_ROWS = 60

_COLUMN = 10.5

_MARKS: dict[str, dict[str, Any]] = {
    "this node": FILLED,
    "is independent of these": HOLLOW | {"color": BLUE},
    "given these": FILLED | {"marker": "s", "color": INK, "markersize": 4.5},
}


@plot.register(Independencies)
def draw_independencies(result: Independencies[Any], *, ax: Axes | None = None) -> Axes:
    """A column for each statement, which marks its two sides and what is given."""
    most = min(MAX_ROWS, int(0.65 * page_width() / _COLUMN))
    found = list(islice(result, most + 1))
    if not found:
        return remark("The graph implies no independence among its observable nodes.", ax)
    parts = [([each.a], list(as_names(each.b)), list(each.given)) for each in found[:most]]
    used = {node for statement in parts for side in statement for node in side}
    nodes = [node for node in result.graph.nodes if node in used]
    note = f"Each column is a statement, listing {result.description}."
    note += f" The first {most} are shown." * (len(found) > most)
    note += f" Only {MAX_NODE_ROWS} of their {len(nodes):,} nodes fit." * (
        len(nodes) > MAX_NODE_ROWS
    )
    rows = {node: row for row, node in enumerate(nodes[:MAX_NODE_ROWS])}
    title, widths = "The independencies that the graph implies", [_COLUMN * (len(parts) + 1)]
    with row_chart(ax, title, note, list(rows), widths=widths, pitch=14) as drawn:
        for side, look in enumerate(_MARKS.values()):
            cells = [(at, rows[n]) for at, p in enumerate(parts, 1) for n in p[side] if n in rows]
            drawn.ax.plot(*zip(*cells, strict=True), **look)
        drawn.ax.set_xlim(0.4, len(parts) + 0.6)
        drawn.ax.set_xticks(range(1, len(parts) + 1))
        drawn.ax.tick_params(axis="x", length=0, labelsize=SMALL)
        drawn.ax.spines[:].set_visible(False)
        drawn.ax.grid()
        drawn.key(_MARKS)
    return drawn.ax
