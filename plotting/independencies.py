"""The figure of a graph's implied independencies."""

from itertools import islice
from typing import Any

from matplotlib.axes import Axes

from dsep.graph import as_names
from dsep.independencies import Independencies
from dsep.plotting.charts import FILLED, HOLLOW, MAX_ROWS, chart, remark
from dsep.plotting.dispatch import plot
from dsep.plotting.lettering import fitted, text_width
from dsep.plotting.style import BLUE, INK

MAX_NODES = 60

_MARKS: dict[str, dict[str, Any]] = {
    "this node": FILLED,
    "is independent of these": HOLLOW | {"color": BLUE},
    "given these": FILLED | {"marker": "s", "color": INK, "markersize": 4.5},
}


@plot.register(Independencies)
def draw_independencies(result: Independencies[Any], *, ax: Axes | None = None) -> Axes:
    """A column for each statement, which marks its two sides and what is given."""
    found = list(islice(result, MAX_ROWS + 1))
    if not found:
        return remark("The graph implies no independence among its observable nodes.", ax)
    parts = [([each.a], list(as_names(each.b)), list(each.given)) for each in found[:MAX_ROWS]]
    used = {node for statement in parts for side in statement for node in side}
    nodes = [node for node in result.graph.nodes if node in used]
    note = f"Each column is a statement, listing {result.description}."
    note += f" The first {MAX_ROWS} are shown." * (len(found) > MAX_ROWS)
    note += f" Only {MAX_NODES} of their {len(nodes):,} nodes fit." * (len(nodes) > MAX_NODES)
    rows = {node: row for row, node in enumerate(nodes[:MAX_NODES])}
    labels = [fitted(node, 170, 8, lines=1) for node in rows]
    width = 0.5 + 0.16 * len(parts) + max(text_width(label, 8) for label in labels) / 72
    size = (max(width, 5.4), 0.6 + 0.2 * len(rows))
    with chart(ax, "The independencies that the graph implies", note, size=size) as drawn:
        for side, look in enumerate(_MARKS.values()):
            cells = [(at, rows[n]) for at, p in enumerate(parts, 1) for n in p[side] if n in rows]
            drawn.ax.plot(*zip(*cells, strict=True), **look)
        drawn.ax.set(xlim=(0.4, len(parts) + 0.6), ylim=(len(rows) - 0.5, -0.5))
        drawn.ax.set_xticks(range(1, len(parts) + 1))
        drawn.ax.set_yticks(range(len(rows)), labels)
        drawn.ax.tick_params(length=0)
        drawn.ax.tick_params(axis="x", labelsize=6)
        drawn.ax.spines[:].set_visible(False)
        drawn.ax.grid()
        drawn.key(_MARKS)
    return drawn.ax
