"""Freshly generated study files, of any size and of fixed width."""

import random
from pathlib import Path

import tomli_w

WORKLOADS = Path(__file__).parents[1] / "tests" / "reference" / "workloads"


def fresh_study(folder: Path, nodes: int, seed: int) -> Path:
    """A web from X to Y in which each node has up to three signed causes among the last four."""
    chance = random.Random(seed + nodes)
    names = ["X", *(f"N{place}" for place in range(1, nodes - 1)), "Y"]
    edges, keys = [], {}
    for place, name in enumerate(names[1:], start=1):
        parents = sorted({names[place - 1], *chance.choices(names[max(place - 4, 0) : place], k=2)})
        edges += [f"{parent} -> {name}" for parent in parents]
        follows = {f"{name} = {names[place - 1]}": 1 - chance.uniform(0.5, 2) / nodes}
        keys[name] = {"cost": chance.randint(1, 9), "shares": follows}
    question = {"query": "Y[X=1] > Y[X=0]", "given": "X==1 & Y==1"}
    path = folder / f"fresh_{nodes}.toml"
    path.write_text(
        tomli_w.dumps({"graph": "\n".join(edges), **question, "signs": "+", "nodes": keys})
    )
    return path
