"""Figures and reports, as far as the saved file. Graphs are set against plain `networkx.draw`."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import matplotlib
import networkx as nx
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from benchmarks.timing import Job
from dsep import Family, Graph, clue_family
from dsep.design import Model, Study
from dsep.plotting import plot, save, write_report
from dsep.plotting.saving import DPI

SQUARE = {"K": (0, 1), "Q": (1, 1), "X": (0, 0), "Y": (1, 0)}


def jobs(folder: Path, seed: int) -> Iterator[Job]:
    """The peer is handed its graphs ready made, and writes the same size, dpi and kind of font."""
    family = clue_family(clues=1)
    size = plot(family)[0].figure.get_size_inches()
    for form in ("png", "svg", "pdf"):
        file = folder / f"family.{form}"
        yield Job(
            f"Figure 7.4 as {form.upper()}",
            "34 panels",
            lambda file=file: save(plot(clue_family(clues=1)), file),
            {"networkx": partial(plain_sheet, panels(family), SQUARE, size, 6, plain(file))},
            command=["family", "--plot", file],
            target="2x",
        )

    family, file = clue_family(clues=2).where(role="mediator"), folder / "sheet.pdf"
    ring = nx.circular_layout(family.nodes)
    yield Job(
        "paged sheet as PDF",
        f"{len(family)} panels",
        partial(save_plot, family, file),
        {"networkx": partial(plain_sheet, panels(family), ring, size, 5, plain(file))},
    )

    file = folder / "graph.svg"
    for nodes in (4, 15, 25, 150):
        graph = random_theory(nodes, random.Random(seed))
        yield Job(
            "graph as SVG",
            f"{nodes} nodes",
            partial(save_plot, graph, file),
            {"networkx": partial(plain_graph, nx.DiGraph(graph.edges), plain(file))},
            command=["draw", "--graph", graph.to_statements(), "-o", file],
        )

    study_file, page = folder / "study.toml", folder / "report.html"
    for clues in (2, 8, 80):
        study = random_study(clues, random.Random(seed))
        study.save(study_file)
        yield Job(
            "ranking as SVG",
            f"{clues} clues",
            partial(save_plot, study.rank(), file),
            command=["rank", study_file, "--plot", file],
        )
        yield Job(
            "report",
            f"{clues} clues",
            partial(write_report, study, page, budget=2),
            command=["report", study_file, "--budget", 2, "-o", page],
        )
    yield Job(
        "report",
        "audit",
        partial(write_report, Study.example("audit"), page),
        command=["report", "--example", "audit", "-o", page],
        target="about 5 s",
    )


def random_study(clues: int, rng: random.Random) -> Study:
    """Did the first factor of a random theory cause the last? Every other one is a clue."""
    graph = random_theory(clues + 2, rng)
    cause, outcome = "`Factor 0`", f"`Factor {clues + 1}`"
    query = f"{outcome}[{cause}=1] > {outcome}[{cause}=0]"
    return Study(Model(graph, signs="+"), query, f"{cause}==1 & {outcome}==1")


def plain(file: Path) -> Path:
    """The peer's file, since dsep does not write over one that it did not make."""
    return file.with_stem(f"plain-{file.stem}")


def save_plot(result: object, file: Path) -> None:
    """What `--plot` does."""
    save(plot(result), file)


def random_theory(nodes: int, rng: random.Random) -> Graph:
    """Each node has one or two causes among the six before it."""
    return Graph(
        (f"Factor {rng.randrange(max(effect - 6, 0), effect)}", f"Factor {effect}")
        for effect in range(1, nodes)
        for _ in range(rng.randint(1, 2))
    )


def panels(family: Family) -> list[tuple[nx.DiGraph, str]]:
    """Each graph in networkx's form, with its title."""
    return [(nx.DiGraph(m.edges), f"({m.number}) {m.label}") for m in family.members()]


def plain_sheet(
    titled: list[tuple[nx.DiGraph, str]],
    places: dict[str, Sequence[float]],
    size: Sequence[float],
    across: int,
    file: Path,
) -> None:
    """One subplot for each graph."""

    def page(start: int) -> Figure:
        figure = Figure(size)
        for place, (graph, title) in enumerate(titled[start : start + across**2], 1):
            ax = figure.add_subplot(across, across, place)
            nx.draw(graph, places, ax=ax, with_labels=True)
            ax.set_title(title)
        return figure

    with matplotlib.rc_context({"pdf.fonttype": 42, "svg.fonttype": "none"}):
        if file.suffix != ".pdf":
            page(0).savefig(file, dpi=DPI)
            return
        with PdfPages(file) as book:
            for start in range(0, len(titled), across**2):
                book.savefig(page(start))


def plain_graph(graph: nx.DiGraph, file: Path) -> None:
    """Graphviz's layers, with straight edges that may pass through nodes."""
    figure = Figure()
    places = nx.nx_agraph.graphviz_layout(graph, "dot")
    nx.draw(graph, places, ax=figure.subplots(), with_labels=True)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(file)
