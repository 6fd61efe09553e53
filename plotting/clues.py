"""Figures of what the graph alone says about clues."""

from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.path import Path

from dsep.doubts import DoubtfulVerdicts
from dsep.errors import DsepError
from dsep.graph import Graph
from dsep.informativeness import InformativenessTable
from dsep.masks import subset
from dsep.plotting import marks, style
from dsep.plotting.charts import first_rows, row_chart
from dsep.plotting.dispatch import plot
from dsep.plotting.graphs import draw_graph
from dsep.plotting.layout import thetas_of
from dsep.plotting.scene import Pen, Scene, Words, scene_width
from dsep.plotting.series import bars
from dsep.plotting.shapes import Box
from dsep.verdicts import ClueVerdicts
from dsep.wording import counted, listing

MAX_COLUMNS = 32

_CELL = 14.0
_LEAST_CELL = 11.0
_SEEN = Pen("none", fill=marks.VERDICTS["observed"].fill)
_UNSEEN = Pen("none", fill=style.SILVER)
_CELLS = {
    "can be informative": Pen(style.NAVY, 0.6, fill=style.shade(1)),
    "separated": marks.VERDICTS["separated"],
    "observed": _SEEN,
}


@plot.register(ClueVerdicts)
def draw_verdicts(result: ClueVerdicts, *, ax: Axes | None = None) -> Axes:
    """The graph with each clue's verdict, and the open path of the first connected clue.

    The nodes of a set are marked one by one: the set is connected if any of them is.
    """
    nodes = result.given.union(*result.clues)
    verdicts: dict[str, str] = {node: result.reasons.verdict(node) for node in nodes}
    drawn = _with_items_hung(result.graph, result.labels, verdicts)
    path = result.reasons.path(result.clues[0]) if result.clues else None
    is_drawn = path and all(node in drawn["graph"] for node in path.nodes)
    return draw_graph(**drawn, ax=ax, query=result.query, path=path if is_drawn else None)


def _with_items_hung(
    graph: Graph, labels: Mapping[str, str], verdicts: Mapping[str, str]
) -> dict[str, Any]:
    """Arguments for `draw_graph`, in which a study's items hang beside the theory, as notes.

    A study labels all of its θ graph. Its items and informants have no type, and are no condition.
    """
    thetas = thetas_of(graph)
    typed = {*thetas, *thetas.values()}
    is_study = bool(thetas) and labels.keys() >= {*graph.nodes}
    kept = [n for n in graph.nodes if not is_study or n in typed or n.startswith("(")]
    evidence: dict[str | None, list[str]] = {}
    for item in sorted(verdicts.keys() - {*kept}):
        about = [thetas.get(node, node) for node in graph.parents(item) if node in typed]
        note = f"{labels.get(item, item)}: {verdicts[item]}"
        evidence.setdefault(max(about, key=graph.nodes.index, default=None), []).append(note)
    if len(kept) < len(graph.nodes):
        edges = [(a, b) for a, b in graph.edges if b in kept and a in kept]
        graph = Graph(edges, nodes=kept, latent=graph.latent.intersection(kept))
    return {
        "graph": graph,
        "labels": {node: text for node, text in labels.items() if node in graph},
        "verdicts": {node: verdict for node, verdict in verdicts.items() if node in graph},
        "evidence": evidence,
    }


@plot.register(DoubtfulVerdicts)
def draw_doubtful_verdicts(result: DoubtfulVerdicts, *, ax: Axes | None = None) -> Axes:
    """The graph with its doubtful arrows, and in how many graphs each clue is connected."""
    labels = {node: text for node, text in result.labels.items() if node in result.graph}
    verdicts = dict.fromkeys(result.given, "observed")
    for each in result.records():
        verdicts[each.clue] = "connected" if each.graphs else "separated"
        if each.verdict == "some":
            name = labels.get(each.clue) or each.clue
            labels[each.clue] = f"{name}\nin {each.graphs:,} of {result.size:,}"
    title = f"Which clues can be informative, in {counted(result.size, 'possible graph')}"
    maybe = dict.fromkeys(result.doubtful)
    drawn = _with_items_hung(result.graph, labels, verdicts)
    return draw_graph(**drawn, ax=ax, maybe=maybe, title=title)


@plot.register(InformativenessTable)
def draw_table(table: InformativenessTable, *, ax: Axes | None = None) -> Axes:
    """A grid of clues against observed sets; or, past 32 sets, each clue's share of them."""
    if not table.clues:
        raise DsepError("The table has no clues to draw. Name some, or observe fewer nodes.")
    clues, more = first_rows(sorted(table.clues, key=table.count, reverse=True), "clues")
    thetas = thetas_of(table.graph)
    query = [f"the type of {thetas[n]}" if n in thetas else n for n in sorted(table.query)]
    title = f"When each clue can be informative about {listing(query, limit=4)}"
    title += f", given {listing(sorted(table.given), limit=4)}" if table.given else ""
    if table.size > MAX_COLUMNS or _LEAST_CELL * table.size > 0.85 * scene_width():
        counts = [table.count(clue) for clue in clues]
        with row_chart(ax, title, more, clues, notes=[f"{max(counts):,}"]) as drawn:
            bars(drawn.ax, [n / table.size for n in counts], [f"{n:,}" for n in counts])
            drawn.ax.set_xlabel(f"share of the {table.size:,} sets that might be observed")
        return drawn.ax
    scene = _grid(table, clues)
    marks.add_key(scene, [marks.node_entry(pen, meaning) for meaning, pen in _CELLS.items()])
    scene.headed(title, more)
    return scene.paint(ax)


def _grid(table: InformativenessTable, clues: list[str]) -> Scene:
    """One column for each observed set: its members on top, and each clue's verdict below."""
    sets = sorted((subset(table.over, number) for number in range(table.size)), key=len)
    pitch = 1.6 * _CELL if table.size <= 8 else _CELL if table.size <= 16 else _LEAST_CELL
    scene, room = Scene(), scene_width() - pitch * table.size - 4

    def block(heading: str, rows: dict[str, list[tuple[Pen, float]]], top: float) -> float:
        """Add rows of cells under a heading, and return where they end."""
        rule = [(-pitch / 2, top - 6), ((len(sets) - 0.5) * pitch, top - 6)]
        scene.add("background", Path(rule), Pen(style.SILVER, 0.5))
        scene.words.append(Words(heading, -pitch / 2, top, style.NOTE, style.GREY, "left"))
        for name, cells in rows.items():
            label = Words(name, -pitch / 2 - 4, top - _CELL, style.LABEL, align="right")
            scene.words += (lines := label.wrapped(room))
            for column, (pen, size) in enumerate(cells):
                scene.add("key", Box(column * pitch, label.y, size, size).outline(), pen)
            top = lines[-1].y
        return top

    seen = {n: [(_SEEN, 10.0) if n in s else (_UNSEEN, 2.5) for s in sets] for n in table.over}
    verdicts = {c: [(_CELLS[_verdict(table, c, s)], 10.0) for s in sets] for c in clues}
    bottom = block("already observed", seen, 0)
    block("verdict on each clue", verdicts, bottom - 1.4 * _CELL)
    return scene


def _verdict(table: InformativenessTable, clue: str, seen: tuple[str, ...]) -> str:
    if clue in seen or clue in table.given:
        return "observed"
    return "can be informative" if table.informative(clue, seen) else "separated"
