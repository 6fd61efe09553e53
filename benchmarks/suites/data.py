"""Reading cases, their chances, and case selection."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum

from benchmarks.timing import Job
from dsep.design import Model, Study
from dsep.design.data import Cases, log_chances, read_cases
from dsep.design.selection import select_cases

SAVED = {
    "": lambda table, path: table.to_csv(path, index=False),
    ", ids and NA": lambda table, path: (
        table.astype("Int8").mask(table.shift(1, fill_value=0) == 1).to_csv(path, na_rep="NA")
    ),
}


def jobs(folder: Path, seed: int) -> Iterator[Job]:
    """Files of each kind, rows with and without gaps, and choices on the prior and a posterior."""
    model = _theory(30, seed)
    for rows, kind in [(10_000, ""), (100_000, ""), *((1_000_000, kind) for kind in SAVED)]:
        SAVED[kind](model.simulate(rows, seed=seed), path := folder / "cases.csv")
        yield Job(
            "read, check and count CSV",
            f"{rows:,} rows, 30 nodes{kind}",
            partial(read_cases, model, path),
            {"pandas": partial(_count, path, list(model.nodes))},
            target="seconds" if rows == 1_000_000 else "",
        )
    table = model.simulate(2000, seed=seed)
    table.to_excel(book := folder / "cases.xlsx", index=False)
    table.to_stata(stata := folder / "cases.dta", write_index=False)
    for kind, path in (("Excel", book), ("Stata", stata)):
        yield Job(f"read {kind}", "2,000 rows, 30 nodes", partial(read_cases, model, path))

    for rows in (50, 500, 5000):
        cases = _cases(model, rows, 0.2, seed)
        yield Job(
            "chances, a fifth missing",
            f"{rows:,} rows, 30 nodes",
            partial(log_chances, model, cases),
            {"pyAgrum": partial(_propagate, _network(model), cases)},
        )
    draws = model.draw(1000, seed=seed)
    size = "5,000 rows, 1,000 draws"
    yield Job("chances, a fifth missing", size, partial(log_chances, model, cases, draws))
    complete = _cases(model, 1_000_000, 0, seed)
    yield Job(
        "chances, complete", "1,000,000 rows, 30 nodes", partial(log_chances, model, complete)
    )
    yield from _selections(folder, seed)


def _count(path: Path, nodes: list[str]) -> object:
    return pd.read_csv(path, usecols=nodes).value_counts(dropna=False)


def _selections(folder: Path, seed: int) -> Iterator[Job]:
    for nodes in (3, 6, 30):
        model = _theory(nodes, seed)
        study = Study(model, query=f"N{nodes - 1}[N0=1] - N{nodes - 1}[N0=0]")
        study.save(path := folder / "study.toml")
        work = partial(select_cases, study, seed=seed)
        yield Job("select cases, prior", f"{nodes} nodes", work, command=["cases", path])
    study = Study.example("democracy")
    table = study.model.simulate(200, seed=seed)
    table = table.assign(M=table.M.where(table.D == 1), P=table.P.where(table.D == 1))
    posterior = study.model.fit(table, seed=seed, ess=4000)
    posterior.save(path := folder / "democracy.fit")
    for size in (5, 50, 500):
        yield Job(
            "select cases, posterior",
            f"{size} more cases after 200",
            partial(select_cases, study, posterior, look=size, add=size, seed=seed),
            command=[
                "cases",
                "--example",
                "democracy",
                "--fit",
                path,
                "--look",
                size,
                "--add",
                size,
            ],
        )


def _theory(size: int, seed: int) -> Model:
    """Each node has up to three signed causes, anywhere before it."""
    chance = random.Random(seed)
    edges = (
        f"N{cause} -> N{node}"
        for node in range(1, size)
        for cause in chance.sample(range(node), min(node, 3))
    )
    return Model("; ".join(edges), signs="+")


def _cases(model: Model, rows: int, missing: float, seed: int) -> Cases:
    levels = model.simulate(rows, seed=seed).to_numpy(np.int16)
    gaps = np.random.default_rng(seed).random(levels.shape, dtype=np.float32) < missing
    return Cases.of(model.nodes, np.where(gaps, -1, levels))


def _network(model: Model) -> pyagrum.BayesNet:
    network = pyagrum.BayesNet()
    for name, node in model.nodes.items():
        network.add(name, 2)
        for parent in node.parents:
            network.addArc(parent, name)
        ones = node.listed().shares @ node.listed().types.responses
        network.cpt(name).fillWith(np.column_stack([1 - ones, ones]).ravel().tolist())
    return network


def _propagate(network: pyagrum.BayesNet, cases: Cases) -> list[float]:
    engine, chances = pyagrum.LazyPropagation(network), []
    engine.setNumberOfThreads(1)
    for pattern in range(len(cases.patterns)):
        engine.setEvidence(cases.seen(pattern))
        chances.append(engine.evidenceProbability())
    return chances
