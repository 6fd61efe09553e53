"""The four ways to evaluate a model. No peer packages them, so most are set against plain loops."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.theories import fresh_study
from benchmarks.timing import Job, process
from dsep.design import Model, Study, checks
from dsep.design.checks import IndependenceTests

RELEASE = "f9ee803"
CHAIN = Study(Model("X -> M -> Y"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")


def jobs(folder: Path, seed: int) -> Iterator[Job]:
    """Sensitivity, which needs no data, and then the checks against data."""
    CHAIN.save(chain := folder / "chain.toml")
    for points in (100, 1000, 10_000):
        yield _sweep(chain, points)
    for nodes in (4, 10, 100):
        path = fresh_study(folder, nodes, seed)
        run = partial(checks.relaxations, Study.read(path), most=40)
        command = ["sensitivity", path, "--most", 40]
        yield Job("up to 40 relaxations", f"{nodes} nodes", run, command=command)
    for nodes in (1, 10, 100):
        yield _bounds(folder, nodes)
    for steps in (3, 30):
        yield _tipping(folder, steps)
    for nodes, size in ((4, 80), (8, 500), (8, 5000)):
        yield _independence(folder, nodes, size, seed)
    for size in (20, 200, 2000):
        yield from _fitted(folder, chain, size, seed)
    yield from _whole(folder, seed)


def _sweep(path: Path, points: int) -> Job:
    values = np.linspace(0.01, 0.25, points)

    def loop() -> list[float]:
        models = (CHAIN.model.with_shares("Y", {"10": share}) for share in values.tolist())
        return [model.query("Y[X=1] > Y[X=0]", "X==1 & Y==1").value for model in models]

    return Job(
        "sweep",
        f"{points:,} points",
        partial(checks.sweep, CHAIN, {"Y": {"10": values}}),
        {"loop of queries": loop} if points <= 1000 else {},
        command=["sensitivity", path, "--vary", "Y: 10 = 0.01..0.25", "--steps", points],
        target="30x" * (points == 1000),
    )


def _bounds(folder: Path, ranged: int) -> Job:
    names = [f"N{place}" for place in range(ranged + 1)]
    nodes = {name: {"ranges": {"10": (0, 0.25)}} for name in names[1:]}
    query = f"{names[-1]}[N0=1] > {names[-1]}[N0=0]"
    study = Study(Model(" -> ".join(names), nodes=nodes), query)
    study.save(path := folder / f"ranges_{ranged}.toml")
    command = ["sensitivity", path, "--bounds"]
    return Job("bounds", f"{ranged} ranges", partial(checks.bounds, study), command=command)


def _independence(folder: Path, nodes: int, size: int, seed: int) -> Job:
    model = Model.read(path := fresh_study(folder, nodes, seed))
    data = model.simulate(size, seed=seed)
    data.to_csv(file := folder / f"web_{nodes}_{size}.csv", index=False)
    run = partial(checks.check_independencies, model, data)
    peers = {"statsmodels, strata only": partial(_regressions, run(), data)}
    command = ["check", path, "--data", file, "--only", "independence"]
    return Job("independence", f"{nodes} nodes, {size:,} cases", run, peers, command)


def _regressions(tests: IndependenceTests, data: pd.DataFrame) -> list[float]:
    """The book's way: one robust regression a stratum, and no overall test."""
    from statsmodels.formula.api import ols

    return [
        ols(f"{each.a} ~ {each.b}", rows).fit(cov_type="HC2").params.iloc[1]
        for each in tests.statements
        for _, rows in (data.groupby(list(each.given)) if each.given else [((), data)])
        if rows[each.a].nunique() > 1
        and rows[each.b].value_counts().reindex([0, 1], fill_value=0).min() > 1
    ]


def _fitted(folder: Path, chain: Path, size: int, seed: int) -> Iterator[Job]:
    data = Model("X -> Y; M").with_shares("Y", {"01": 0.5}).simulate(size, seed=seed)
    data.to_csv(file := folder / f"direct_{size}.csv", index=False)
    posterior, cases = CHAIN.model.fit(data, seed=seed), f"{size:,} cases"
    only = ["check", chain, "--data", file, "--only"]
    replicate = partial(checks.predictive_checks, posterior)
    yield Job("Bayesian p-values", cases, replicate, command=[*only, "predictive"])
    yield Job(
        "fit and leave-one-out",
        cases,
        lambda: checks.leave_one_out(CHAIN.model.fit(data, seed=seed)),
        {"refit each data type": partial(checks.leave_one_out, posterior, refit=True)},
        command=[*only, "loo"],
        target="5x" * (size == 200),
    )
    weak = "X -> M -> Y <- X"
    run = partial(checks.compare, {"strong": CHAIN.model, "weak": Model(weak)}, data)
    yield Job("compare", cases, run, command=["compare", chain, "--against", weak, "--data", file])


def _tipping(folder: Path, steps: int) -> Job:
    """A chain with two items about each step, one of them found."""
    names = [f"N{place}" for place in range(steps + 1)]
    nodes = {b: {"strengths": {a: 0.9}, "leak": 0.1} for a, b in pairwise(names)}
    rates = {"sensitivity": 0.7, "false_positive": 0.1}
    evidence = {f"{kind}{name}": {"about": name, **rates} for name in names[1:-1] for kind in "ab"}
    study = Study(
        Model(" -> ".join(names), nodes=nodes),
        f"{names[-1]}[N0=1] > {names[-1]}[N0=0]",
        f"N0==1 & {names[-1]}==1",
        evidence=evidence,
        findings=dict.fromkeys(list(evidence)[::2], 1),
    )
    study.save(path := folder / f"tipping_{steps}.toml")
    size, command = f"{6 * steps - 4} numbers", ["sensitivity", path, "--tipping"]
    return Job("tipping points", size, partial(checks.tipping_points, study), command=command)


def _whole(folder: Path, seed: int) -> Iterator[Job]:
    """The book's two models, with as many cases as it has, beside the first release of dsep."""
    democracy = Study.example("democracy", alpha=1)
    sought = democracy.model.simulate(84, seed=seed).astype("Int8")
    sought.loc[sought.D == 0, ["M", "P"]] = pd.NA
    model = Model("M -> R -> Y <- D; R <-> Y", alpha=0.5).with_signs("R", M="-")
    institutions = Study(model, "Y[R=1] - Y[R=0]")
    archive = subprocess.run(
        ["git", "archive", RELEASE], capture_output=True, cwd=Path(__file__).parents[2]
    )
    if not archive.returncode:
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    for name, study, data in (
        ("democracy", democracy, sought),
        ("institutions", institutions, model.simulate(79, seed=seed)),
    ):
        study.save(path := folder / f"{name}.toml")
        data.to_csv(file := folder / f"{name}.csv", index=False)
        command = [sys.executable, "-m", "dsep.cli", "check", path, "--data", file]
        old = partial(process, ["env", "-C", folder, f"PYTHONPATH={folder}", *command])
        peers = {} if archive.returncode else {"first release": old}
        yield Job("dsep check, whole process", name, partial(process, command), peers, target="5x")
