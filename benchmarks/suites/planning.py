"""Sets, plans, frontiers, traces and robustness, beside a memoised recursion and pyAgrum."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
import pyagrum

from benchmarks.theories import WORKLOADS, fresh_study
from benchmarks.timing import Job
from benchmarks.twins import TWIN_Y, Table, pyagrum_network, twin_tables
from dsep.design import Model, Study


def jobs(folder: Path, seed: int) -> Iterator[Job]:
    """Each feature from a study that is already read. A study of n nodes has n - 2 candidates."""

    def fresh(candidates: int) -> tuple[Study, Path]:
        path = fresh_study(folder, candidates + 2, seed)
        return Study.read(path), path

    yield _pairs(WORKLOADS / "web_50.toml", "web_50", "5x")
    for count in (4, 12, 120):
        yield _pairs(fresh(count)[1], f"{count} candidates", with_peer=count < 100)
    for count, target in ((4, ""), (10, "30x"), (14, "5 s, 2 GB")):
        study, path = fresh(count)
        peers = {"memoised recursion": _recursion(study)} if count < 14 else {}
        yield Job("plan", f"{count} candidates", study.plan, peers, ["plan", path], target)
    for count, budget in ((4, 10), (12, 20), (120, 2)):
        (study, path), size = fresh(count), f"{count} candidates, budget {budget}"
        command = ["plan", path, "--budget", budget, "--bundle"]
        yield Job("best bundle", size, partial(study.best_bundle, budget), command=command)
    yield Job(
        "plan past the exact range", "30 candidates, budget 25", partial(fresh(30)[0].plan, 25)
    )
    for count in (2, 4, 8):
        study, path = fresh(count)
        yield Job(
            "frontier", f"{count} candidates", study.frontier, {}, ["plan", path, "--frontier"]
        )
    for count in (4, 30, 300):
        (study, path), size = fresh(count), f"{count} candidates"
        found = study.replace(findings={"N1": 1, "N3": 1})
        command = ["trace", path, "--found", "N1=1", "--found", "N3=1"]
        yield Job("trace", size, found.trace, command=command)
        draws = 1000 if count < 100 else 100
        command = ["robustness", path, "--draws", draws]
        ours = partial(study.robustness, draws=draws, seed=seed)
        yield Job("robustness", f"{size}, {draws} draws", ours, command=command)
    for graph in ("X -> Y", "X -> A -> B -> C -> Y", "X -> A -> B -> C -> D -> E -> Y"):
        study, command = Study(Model(graph)), ["trace", "--graph", graph, "--view", "ambiguities"]
        size = f"{2 * 4 ** graph.count('>'):,} causal types"
        yield Job("ambiguities", size, study.ambiguities, command=command)


def _pairs(path: Path, size: str, target: str = "", *, with_peer: bool = True) -> Job:
    study, peers = Study.read(path), {}
    if with_peer:
        peers["pyAgrum"] = partial(pairs_with_pyagrum, twin_tables(study), study.clues)
        ours = {score.clues: score.expected_variance for score in study.rank(2).scores}
        assert all(math.isclose(ours[k], v, abs_tol=1e-9) for k, v in peers["pyAgrum"]().items())
    return Job(
        "all pairs", size, partial(study.rank, 2), peers, ["rank", path, "--size", 2], target
    )


def pairs_with_pyagrum(
    tables: Sequence[Table], clues: Sequence[str]
) -> dict[tuple[str, ...], float]:
    """Each pair's expected variance: one propagation for each clue and value of the query."""
    engine = pyagrum.LazyPropagation(pyagrum_network(tables))
    engine.setNumberOfThreads(1)

    def joint(others: Sequence[str], **evidence: int) -> np.ndarray:
        weights = []
        for untreated in (0, 1):
            engine.setEvidence({"X": 1, "Y": 1, TWIN_Y: untreated, **evidence})
            engine.setTargets(set(others))
            engine.makeInference()
            chance = engine.evidenceProbability()
            weights.append([chance * engine.posterior(clue).toarray() for clue in others])
        return np.array(weights)  # [value of the query, clue, finding]

    alone, variances = joint(clues), {}
    for at, first in enumerate(clues[:-1], start=1):
        present = joint(clues[at:], **{first: 1})
        absent = np.maximum(alone[:, at:] - present, 0)
        yes, no = np.concatenate([present, absent], axis=-1) / alone[:, 0].sum()
        left = (yes * no / np.maximum(yes + no, 1e-300)).sum(axis=-1)
        variances.update(zip(((first, clue) for clue in clues[at:]), left.tolist(), strict=True))
    return variances


def _recursion(study: Study) -> partial[float]:
    joint = study.case().tabulate(together=study.clues).joint[0]
    solve = partial(least_variance, joint)
    assert math.isclose(solve(), study.plan().expected_variance, abs_tol=1e-9)
    return solve


def least_variance(joint: np.ndarray) -> float:
    """The plain way to plan, from a ready table [yes or no, finding of each clue...].

    It finds the optimal plan's variance only: no costs, no ties, no tree.
    """

    @cache
    def best(state: tuple[int | None, ...]) -> float:
        seen = joint[:, *(slice(None) if found is None else found for found in state)]
        no, yes = seen.reshape(2, -1).sum(axis=1).tolist()
        least = yes * no / (yes + no) if yes + no else 0.0
        for at, found in enumerate(state):
            if found is None:
                before, after = state[:at], state[at + 1 :]
                least = min(least, best((*before, 0, *after)) + best((*before, 1, *after)))
        return least

    return best((None,) * (joint.ndim - 1))
