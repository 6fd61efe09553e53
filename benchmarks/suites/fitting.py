"""Fitting, from a table of cases to converged draws, against CausalQueries' recorded speed."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import Job
from dsep.design import Model, Study
from dsep.design.studies.posterior import Posterior

REFERENCE = Path(__file__).parents[3] / "shared" / "reference" / "fits"


def jobs(folder: Path, seed: int) -> Iterator[Job]:
    """The two fits of 30 nodes take most of the time; `--only` can pass them over."""
    yield from reference_fits(seed)
    study, data, saved = folder / "study.toml", folder / "cases.csv", folder / "saved.fit"
    model, query = Model("Z -> X -> M -> Y; X <-> Y", signs="+"), "Y[X=1] - Y[X=0]"
    Study(model, query).save(study)
    for count in (100, 1000, 10_000):
        cases_from(model, count, 0.2, seed).to_csv(data, index=False)
        size = f"confounded, {count:,} rows, a fifth missing"
        command = ["fit", study, "--data", data] * (count == 1000)  # mostly start-up, at any size
        yield Job("fit", size, partial(model.fit, data, seed=seed), command=command)

    model.fit(data, seed=seed).save(saved)
    yield Job(
        "query a saved fit",
        "4 nodes",
        lambda: Posterior.read(saved).query(query),
        command=["query", study, "--fit", saved],
    )
    for nodes in (3, 30, 300):
        chain = Model(" -> ".join(f"N{number}" for number in range(nodes)), signs="+")
        effect = f"N{nodes - 1}[N0=1] - N{nodes - 1}[N0=0]"
        yield Job(
            "query the prior", f"{nodes} nodes", partial(chain.query_prior, effect, seed=seed)
        )

    model = signed_web(30, seed)
    for size, count, missing in (("a million rows", 10**6, 0), ("5,000 rows, gaps", 5000, 0.2)):
        fit = partial(model.fit, cases_from(model, count, missing, seed), seed=seed)
        yield Job("fit 30 nodes", size, fit, target="about 60 s, under 1 GB")


def reference_fits(seed: int) -> Iterator[Job]:
    """The peer's time is what it needs for as many effective draws of the slowest query."""
    if not REFERENCE.is_dir():
        return
    for fit in json.loads((REFERENCE / "expected.json").read_text()):
        study, data = REFERENCE / f"{fit['study']}.toml", REFERENCE / f"{fit['data']}.csv"
        ours = partial(Model.read(study).fit, data, seed=seed)
        posterior = ours()
        ess = min(posterior.query(query).ess for query in fit["queries"])
        yield Job(
            "reference fit",
            f"{fit['study']} on {fit['data']}",
            ours,
            recorded={"CausalQueries": ess / fit["ess_per_cpu_second"]},
            target="3x each, 10x in geometric mean",
        )


def signed_web(nodes: int, seed: int) -> Model:
    """Each node has three parents with positive effects, where there are three to have."""
    rng = np.random.default_rng(seed)
    edges = [
        f"N{parent:02} -> N{child:02}"
        for child in range(1, nodes)
        for parent in rng.choice(child, min(child, 3), replace=False)
    ]
    return Model("; ".join(edges), signs="+")


def cases_from(model: Model, count: int, missing: float, seed: int) -> pd.DataFrame:
    """Simulated cases, with this share of their values blanked at random."""
    frame = model.simulate(count, seed=seed)
    if not missing:
        return frame
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < missing)
