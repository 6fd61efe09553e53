"""From a study file to a ranking, beside pyAgrum and pgmpy; and the other commands on a model."""

import math
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from benchmarks.theories import WORKLOADS, fresh_study
from benchmarks.timing import Job
from benchmarks.twins import rank_with_pgmpy, rank_with_pyagrum, twin_tables
from dsep import Graph
from dsep.design import Model, Study
from dsep.design.studies.template import template

TARGETS = {"web_14": "2x", "web_50": "5x", "web_200": "10x", "web_1000": "25x"}
TARGETS |= {"audit": "3x", "fan_5": "3x"}
EFFECT = "Y[X=1] > Y[X=0]"


def jobs(folder: Path, seed: int) -> Iterator[Job]:
    """Rankings, wide nodes, start-up, descriptions, simulation and export."""
    for name, target in TARGETS.items():
        yield _ranking(WORKLOADS / f"{name}.toml", name, target)
    yield _first_ranking(WORKLOADS / "fan_6.toml", "fan_6", {}, "5 s, 1 GB")
    for nodes in (6, 30, 300):
        path = fresh_study(folder, nodes, seed)
        yield _ranking(path, f"{nodes} nodes")
        yield from _other_commands(path, f"{nodes} nodes")
    for parents in (5, 16, 160):
        yield _strengths(folder, parents)
    yield Job(
        "whole process",
        "rank --example democracy",
        _process("-m", "dsep.cli", "rank", "--example", "democracy"),
        {"import numpy, networkx": _process("-c", "import numpy, networkx")},
        target="0.33x",
    )
    for cases in (1000, 100_000, 1_000_000):
        yield _simulation(cases, seed)


def _ranking(path: Path, size: str, target: str = "") -> Job:
    study = Study.read(path)
    tables = twin_tables(study)
    peers = {"pyAgrum": partial(rank_with_pyagrum, tables, study.clues)}
    if len(study.clues) <= 50:  # beyond that, pgmpy takes minutes
        peers["pgmpy"] = partial(rank_with_pgmpy, tables, study.clues)
        for peer in peers.values():
            theirs = peer()
            for score in study.rank().scores:
                assert math.isclose(score.expected_variance, theirs[score.clues[0]], abs_tol=1e-9)
    return _first_ranking(path, size, peers, target)


def _first_ranking(
    path: Path, size: str, peers: Mapping[str, Callable[[], object]], target: str
) -> Job:
    def rank() -> object:
        return Study.read(path).rank()

    return Job("rank, first call", size, rank, peers, ["rank", path], target, first_call=True)


def _other_commands(path: Path, size: str) -> Iterator[Job]:
    model = Model.read(path)
    model.graph.write(drawing := path.with_suffix(".dagitty"))
    yield Job("query", size, lambda: Study.read(path).answer(), command=["query", path])
    yield Job("describe", size, model.describe, command=["describe", path])
    yield Job("types", size, lambda: str(model.types("Y")), command=["types", path, "Y"])
    yield Job("new", size, lambda: template(Graph.read(drawing)), command=["new", drawing])
    yield Job("export to pgmpy", size, model.to_pgmpy)


def _strengths(folder: Path, parents: int) -> Job:
    names = [f"M{place}" for place in range(parents)]
    model = Model(f"X -> {{{' '.join(names)}}} -> Y", signs="+")
    model = model.with_node("Y", strengths=dict.fromkeys(names, 1 / parents), leak=0.1)
    Study(model, EFFECT, "X==1 & Y==1").save(path := folder / "strengths.toml")
    size = f"{parents} parents"
    return Job("rank, strengths", size, lambda: Study.read(path).rank(), command=["rank", path])


def _process(*arguments: str) -> Callable[[], object]:
    return partial(subprocess.run, [sys.executable, *arguments], capture_output=True, check=True)


def _simulation(cases: int, seed: int) -> Job:
    model = Study.example("audit").model
    theirs = partial(model.to_pgmpy().simulate, cases, seed=seed, show_progress=False)
    return Job(
        "simulate",
        f"{cases:,} cases of audit",
        partial(model.simulate, cases, seed=seed),
        {"pgmpy": theirs},
        ["simulate", "--example", "audit", "-n", cases, "--format", "csv"],
        "10x" * (cases == 1_000_000),
    )
