"""How often `dsep check`, under its defaults, finds fault with a true model.

Run as `python -m benchmarks.false_alarms`. Each run draws a new truth and new cases.
"""

import argparse
import secrets

import numpy as np

from dsep.design import Model
from dsep.design.checks import check

SIZES = (100, 500, 3000)
LARGEST_EFFECT = 0.8


def truth(parents: int, rng: np.random.Generator) -> Model:
    """Y has so many parents and a child. Its parents' effects add up to at most the largest."""
    names = list("ABCD"[:parents])
    total, link = rng.uniform(0, LARGEST_EFFECT, 2)
    effects = total * rng.dirichlet(np.full(parents, 0.5)) * rng.choice([-1, 1], parents)
    rows = {
        " & ".join(f"{name}=={level}" for name, level in zip(names, levels, strict=True)): float(
            0.5 + effects @ (np.array(levels) - 0.5)
        )
        for levels in np.ndindex(*[2] * parents)
    }
    chances: dict[str, object] = {name: rng.uniform(0.3, 0.7) for name in names}
    chances |= {"Y": rows, "K": {"Y==0": 0.5 - link / 2, "Y==1": 0.5 + link / 2}}
    nodes = {name: {"chances": each} for name, each in chances.items()}
    return Model(f"{{ {' '.join(names)} }} -> Y -> K", nodes=nodes)


def main() -> None:
    """Print a Markdown table: the runs in which each strategy, and any, found fault."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=40, help="for each size and number of parents")
    parser.add_argument("--parents", type=int, nargs="+", default=[1, 2, 3, 4])
    parser.add_argument("--most", type=int, help="relaxations; by default, those of dsep check")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    print(f"Seed {options.seed}.\n")
    print("| parents | cases | runs | independence | p-values | leave-one-out | any |")
    print("| --- " * 7 + "|")
    for parents in options.parents:
        for size in SIZES:
            faults = []
            for _ in range(options.runs):
                model = truth(parents, rng)
                data = model.simulate(size, seed=rng)
                faults.append(check(Model(model.graph), data, most=options.most, seed=rng).faults)
            counts = [*np.sum(faults, axis=0), np.any(faults, axis=1).sum()]
            print(
                "|", " | ".join(map(str, [parents, size, options.runs, *counts])), "|", flush=True
            )


if __name__ == "__main__":
    main()
