"""How often the 95% interval of an average effect holds the truth, under the default settings.

Run it as `python -m benchmarks.coverage`. It prints a Markdown table.
"""

import argparse
import secrets

import numpy as np
import pandas as pd

from dsep.design import Model

PARENTS = "XABC"
SIZES = (100, 300, 1000, 3000)
LARGEST_EFFECT = 0.8

CASES_A_SETTING = 30
"""Sizes that leave each setting of the parents with fewer cases, on average, are left out."""


def fan(parents: int) -> Model:
    """Y with so many parents, and no belief stated."""
    return Model("; ".join(f"{parent} -> Y" for parent in PARENTS[:parents]))


def simulated(parents: int, count: int, effect: float, seed: int) -> pd.DataFrame:
    """Cases in which X raises the chance of Y by `effect`, from a base that the others decide."""
    rng = np.random.default_rng(seed)
    causes = rng.integers(2, size=(count, parents))
    bases = rng.uniform(0, 1 - effect, 2 ** (parents - 1))
    chances = bases[causes[:, 1:] @ 2 ** np.arange(parents - 1)] + effect * causes[:, 0]
    data = pd.DataFrame(causes, columns=list(PARENTS[:parents]))
    return data.assign(Y=(rng.random(count) < chances).astype(int))


def is_covered(parents: int, count: int, effect: float, seed: int) -> bool:
    """Whether one fit's interval holds the effect."""
    posterior = fan(parents).fit(simulated(parents, count, effect, seed), seed=seed)
    low, high = posterior.query("Y[X=1] - Y[X=0]").interval
    return low <= effect <= high


def main() -> None:
    """Fit each number of parents at each size, with effects spread evenly from 0 to the largest."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.coverage", description=__doc__)
    parser.add_argument("--fits", type=int, default=40, help="for each cell of the table")
    parser.add_argument("--parents", type=int, nargs="+", default=[1, 2, 3, 4])
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    rng, effects = np.random.default_rng(options.seed), np.linspace(0, LARGEST_EFFECT, options.fits)
    print(f"Seed {options.seed}.\n")
    print("| parents |", *(f"{count:,} cases |" for count in SIZES))
    print("| --- |", *("--- |" for _ in SIZES))
    for parents in options.parents:
        print(f"| {parents} |", end="")
        for count in SIZES:
            if count < CASES_A_SETTING * 2**parents:
                print(" too few |", end="")
                continue
            held = sum(is_covered(parents, count, e, int(rng.integers(2**32))) for e in effects)
            print(f" {held} of {options.fits} |", end="", flush=True)
        print()


if __name__ == "__main__":
    main()
