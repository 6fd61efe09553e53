"""Fitting, from a table of cases to converged draws, beside CausalQueries where R has it."""

import json
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import causalqueries
from benchmarks.causalqueries import Contest, effect_queries, random_contests
from benchmarks.coverage import fan, simulated
from benchmarks.timing import Job
from dsep.design import Model, Study
from dsep.design.studies.posterior import Posterior

REFERENCE = Path(__file__).parents[3] / "shared" / "reference"


def jobs(folder: Path, seed: int) -> Iterator[Job]:
    """The two fits of 30 nodes take most of the time; `--only` can pass them over."""
    yield from beside_causalqueries(folder, seed)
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

    for parents, count in ((3, 300), (4, 1000)):
        fit = partial(fan(parents).fit, simulated(parents, count, 0.6, seed), seed=seed)
        yield Job("fit, default weight", f"{parents} unsigned parents, {count:,} rows", fit)

    model = signed_web(30, seed)
    for size, count, missing in (("a million rows", 10**6, 0), ("5,000 rows, gaps", 5000, 0.2)):
        fit = partial(model.fit, cases_from(model, count, missing, seed), seed=seed)
        yield Job("fit 30 nodes", size, fit, target="about 60 s, under 1 GB")


def beside_causalqueries(folder: Path, seed: int) -> Iterator[Job]:
    """Each time is for 10,000 effective draws of the slowest query. A last row sums them up."""
    has_peer = causalqueries.is_installed()
    if not has_peer:
        print("| CausalQueries is not timed: no Rscript on the path has it | | | | | | | | |")
    contests = [*reference_contests(seed), *random_contests(20, seed)]
    for each in contests:
        peers = {"CausalQueries": partial(each.theirs, folder)} if has_peer else {}
        yield Job(
            "10,000 effective draws", each.name, each.ours, peers, target="5x", own_clock=True
        )
    if outcomes := [found for each in contests if (found := each.outcome(folder))]:
        ratios, gaps = zip(*outcomes, strict=True)
        print(
            f"| geometric mean | {len(ratios)} fits, whose answers agree within {max(gaps):.1f} "
            f"standard errors | | | | | | {statistics.geometric_mean(ratios):.0f}x | 15x |"
        )


def reference_contests(seed: int) -> Iterator[Contest]:
    """Published and simulated data sets, where they lie beside the project."""
    if not REFERENCE.is_dir():
        return
    for fit in json.loads((REFERENCE / "fits" / "expected.json").read_text()):
        model = Model.read(REFERENCE / "fits" / f"{fit['study']}.toml")
        data = REFERENCE / "fits" / f"{fit['data']}.csv"
        yield Contest(f"{fit['study']} on {fit['data']}", model, data, list(fit["queries"]), seed)
    for fit in json.loads((REFERENCE / "more_fits" / "jobs.json").read_text()):
        model, data = Model(fit["graph"], alpha=1), REFERENCE / "more_fits" / f"{fit['name']}.csv"
        yield Contest(fit["name"], model, data, effect_queries("X", "Y"), seed)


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
