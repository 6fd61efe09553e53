"""Many items of evidence on a theory of change: ranked beside pyAgrum, and planned for."""

import math
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.theories import WORKLOADS, fresh_study
from benchmarks.timing import Job
from benchmarks.twins import Table, rank_with_pyagrum, twin_tables
from dsep.design import Study

Subjects = dict[str, tuple[str, str | None]]
"""Each item's node and, if the item is about the link into that node, the cause."""


def jobs(folder: Path, seed: int) -> Iterator[Job]:
    """Rankings and plans, from a study that is already read."""
    for steps, items, target in ((6, 12, ""), (30, 100, "2x"), (100, 400, "")):
        study, subjects = with_items(folder, steps, items, seed)
        study.save(path := folder / f"items_{items}.toml", overwrite=True)
        peer = partial(rank_with_pyagrum, _tables(study, subjects), study.clues)
        theirs = peer()
        for score in study.rank().scores:
            assert math.isclose(score.expected_variance, theirs[score.clues[0]], abs_tol=1e-9)
        size = f"{items} items on {steps} steps"
        yield Job("rank items", size, study.rank, {"pyAgrum": peer}, ["rank", path], target)
        for budget in (3, 10, 30, None) if items == 100 else (10,):
            command = ["plan", path, *(["--budget", budget] if budget else [])]
            terms = f"{size}, budget {budget}" if budget else size
            goal = "5 s, 1 GB" * (items == 100)
            yield Job("plan for items", terms, partial(study.plan, budget), {}, command, goal)
    levy = WORKLOADS.parent / "evidence" / "levy.toml"
    ours, command = partial(Study.read(levy).plan, 30), ["plan", levy, "--budget", 30]
    yield Job("plan for items", "levy, budget 30", ours, {}, command)


def with_items(folder: Path, steps: int, items: int, seed: int) -> tuple[Study, Subjects]:
    """A web of steps, and items from five trips. One item in five is about a link."""
    study, chance = Study.read(fresh_study(folder, steps, seed)), random.Random(seed)
    names, evidence, subjects = list(study.model.nodes), {}, Subjects()
    for number in range(items):
        place = 1 + number % (steps - 2)
        node, cause = names[place], names[place - 1] if number % 5 == 4 else None
        subjects[f"e{number}"] = node, cause
        evidence[f"e{number}"] = {
            "about": f"{node}[{cause}=1] > {node}[{cause}=0]" if cause else node,
            "sensitivity": round(chance.uniform(0.5, 0.95), 2),
            "false_positive": round(chance.uniform(0.02, 0.4), 2),
            "cost": chance.randint(1, 3),
            "trip": chance.choice([None, None, *(f"trip{at}" for at in range(5))]),
        }
    trips = {f"trip{at}": {"cost": chance.randint(1, 4)} for at in range(5)}
    return study.replace(evidence=evidence, trips=trips, clues=list(evidence)), subjects


def _tables(study: Study, subjects: Subjects) -> list[Table]:
    """The twin network, with a node for each link that has items, and one for each item."""
    tables = {table.node: table for table in twin_tables(study)}
    for name, (node, cause) in subjects.items():
        subject = f"{cause}_to_{node}" if cause else node
        if cause and subject not in tables:
            real = tables[node]
            axis = real.parents.index(cause)
            holds = real.chances[..., 1].take(1, axis) > real.chances[..., 1].take(0, axis)
            others = [parent for parent in real.parents if parent != cause]
            tables[subject] = Table(subject, others, np.eye(2)[holds.astype(int)])
        tables[name] = Table(name, [subject], study.case().clues[name].source.chances)
    return list(tables.values())
