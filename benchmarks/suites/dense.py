"""Rankings from a bare graph and `--signs +`, where most nodes point to the outcome."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.theories import WORKLOADS
from benchmarks.timing import Job
from dsep import Graph
from dsep.design import Model, Study

EFFECT, GIVEN = "Y[X=1] > Y[X=0]", "X==1 & Y==1"
TARGET = "2 s, 1 GB"


def jobs(folder: Path, seed: int) -> Iterator[Job]:
    """Graphs of the sizes of published ones, then fresh ones, then the widest fan."""
    texts = json.loads((WORKLOADS.parent / "dense_graphs.json").read_text())
    for number, text in enumerate(texts, start=1):
        yield _ranking(folder, f"dense {number}", text)
    for nodes in (9, 13, 17):
        yield _ranking(folder, "fresh", _fresh_graph(nodes, seed))
    yield _ranking(folder, "fan", f"X -> {{{' '.join(f'M{place}' for place in range(16))}}} -> Y")


def _fresh_graph(nodes: int, seed: int) -> str:
    """Every node points to Y, and has up to three causes. X comes after two thirds of the rest."""
    chance = random.Random(seed + nodes)
    names = [f"C{place}" for place in range(nodes - 2)]
    names.insert(2 * len(names) // 3, "X")
    edges = [f"{name} -> Y" for name in names]
    for place, name in enumerate(names[1:], start=1):
        edges += [f"{cause} -> {name}" for cause in chance.sample(names[:place], min(place, 3))]
    return "; ".join(edges)


def _ranking(folder: Path, name: str, text: str) -> Job:
    graph = Model(text).graph
    graph.write(path := folder / "dense.dagitty", overwrite=True)

    def rank() -> object:
        return Study(Model(Graph.read(path), signs="+"), EFFECT, GIVEN).rank()

    size = f"{name}: {len(graph.nodes)} nodes, {len(graph.parents('Y'))} causes of Y"
    command = ["rank", path, "--signs", "+", "--query", EFFECT, "--given", GIVEN]
    return Job("rank, signs alone", size, rank, command=command, target=TARGET, first_call=True)
