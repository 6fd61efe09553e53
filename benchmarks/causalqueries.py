"""The same fit by dsep and by CausalQueries, which is run by the `Rscript` on the path."""

import json
import math
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dsep.design import Estimate, Model
from dsep.design.data import read_cases
from dsep.design.fitting.estimates import estimate
from dsep.design.inference.simulation import draw_cases

EFFECTIVE_DRAWS = 10_000
"""Each side's time is what it needs for so many effective draws of its slowest query."""

MAX_CAUSAL_TYPES = 20_000
"""CausalQueries lists every causal type, so random models keep to this many."""


def is_installed() -> bool:
    """Whether there is an R that has CausalQueries."""
    command = ["Rscript", "-e", 'stopifnot(nzchar(system.file(package = "CausalQueries")))']
    return (
        bool(shutil.which("Rscript"))
        and not subprocess.run(command, capture_output=True, check=False).returncode
    )


@dataclass
class Contest:
    """One model, with two-valued nodes and a stated `alpha`; its data; and some queries."""

    name: str
    model: Model
    data: Path | pd.DataFrame
    queries: Sequence[str]
    seed: int
    _times: list[float] = field(default_factory=list)
    _estimates: list[Estimate] = field(default_factory=list)
    _theirs: Any = None

    def ours(self) -> float:
        """CPU seconds from the data to converged draws, with another seed each time."""
        start = time.process_time()
        posterior = self.model.fit(self.data, seed=self.seed + len(self._times))
        seconds = time.process_time() - start
        # From these draws alone, whereas `query` would sample again if they fell short.
        cases = (self.model.case(query, draws=posterior.draws) for query in self.queries)
        self._estimates = [estimate(case, posterior.chains) for case in cases]
        self._times.append(seconds * EFFECTIVE_DRAWS / min(each.ess for each in self._estimates))
        return self._times[-1]

    def theirs(self, folder: Path) -> float:
        """The same for Stan, which is run only once: 4 chains of 1,000 warm-up and 1,500 draws."""
        if self._theirs is None:
            (job := folder / "job.json").write_text(json.dumps(self._job()))
            command = ["Rscript", Path(__file__).with_suffix(".R"), job]
            self._theirs = json.loads(subprocess.check_output(command).splitlines()[-1])
        slowest = min(each["ess"] for each in self._theirs["estimates"])
        return float(self._theirs["seconds"] * EFFECTIVE_DRAWS / slowest)

    def outcome(self, folder: Path) -> tuple[float, float] | None:
        """Once both have run: their time over ours, and the widest gap in standard errors."""
        if self._theirs is None:
            return None
        pairs = zip(self._estimates, self._theirs["estimates"], strict=True)
        gap = max(abs(a.mean - b["mean"]) / math.hypot(a.mcse, b["mcse"]) for a, b in pairs)
        return self.theirs(folder) / float(np.median(self._times)), gap

    def _job(self) -> dict[str, object]:
        model, cases = self.model, read_cases(self.model, self.data)
        edges = [f"{cause} -> {effect}" for cause, effect in model.graph.edges]
        confounds = [f"{a} <-> {b}" for b, node in model.nodes.items() for a in node.earlier]
        against = {"+": "<", "-": ">"}
        return {
            "graph": "; ".join(edges + confounds),
            "ruled_out": [
                f"{name}[{parent}=1] {against[sign]} {name}[{parent}=0]"
                for name, node in model.nodes.items()
                for parent, sign in zip(node.parents, node.signs, strict=True)
                if sign in against
            ],
            "alpha": model.spec.alpha,
            "patterns": dict(zip(cases.nodes, cases.patterns.T.tolist(), strict=True)),
            "counts": cases.counts.tolist(),
            "queries": list(self.queries),
            "seed": self.seed,
        }


def effect_queries(cause: str, outcome: str) -> list[str]:
    """The average effect, and the chance of causation where cause and outcome are both seen."""
    on, off = f"{outcome}[{cause}=1]", f"{outcome}[{cause}=0]"
    return [f"{on} - {off}", f"{on} > {off} :|: {cause}==1 & {outcome}==1"]


def random_contests(count: int, seed: int) -> Iterator[Contest]:
    """Three to five nodes, often with signs, a confound or gaps, and 50 to 3,000 cases."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        model = _random_model(rng)
        total = int(50 * 60 ** rng.random())
        truth = model.draw(1, seed=rng)
        levels, _ = draw_cases(model, np.zeros(total, dtype=int), rng, truth.shares)
        data, gappy = pd.DataFrame(dict(levels)), str(rng.choice(list(model.nodes)[:-1]))
        missing = rng.choice([0, 0, 0.3, 0.8])
        data[gappy] = data[gappy].mask(rng.random(total) < missing)
        name = model.graph.to_statements() + ", signed" * (model.spec.signs == "+")
        name += f", {total:,} cases" + f", {missing:.0%} of {gappy} missing" * bool(missing)
        cause = str(rng.choice(model.nodes["Y"].parents))
        yield Contest(name, model, data, effect_queries(cause, "Y"), seed)


def _random_model(rng: np.random.Generator) -> Model:
    while True:
        names = [*"ABCD"[: rng.integers(2, 5)], "Y"]
        edges = [pair for pair in combinations(names, 2) if rng.random() < 0.5]
        if {cause for cause, _ in edges} != set(names[:-1]):
            continue
        parents = [sum(effect == name for _, effect in edges) for name in names]
        if math.prod(2**2**count for count in parents) > MAX_CAUSAL_TYPES:
            continue
        statements = [f"{cause} -> {effect}" for cause, effect in edges]
        if rng.random() < 0.4:
            statements.append(" <-> ".join(edges[rng.integers(len(edges))]))
        return Model("; ".join(statements), signs=str(rng.choice(["?", "?", "+"])), alpha=1)
