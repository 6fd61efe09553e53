"""Figure 16.2: Bayesian p-values are not calibrated.

Suppose that Y always equals X, and that the model, X → Y, is right. After updating on N such cases,
how likely is a new set of N in which Y equals X throughout? Not very, and less so as N grows.
"""

import pandas as pd

from dsep.design import Model
from dsep.gallery import Shown, panels, run

SIZES = [4, 8, 16, 32, 64]


def chance_of_a_perfect_replicate(size: int) -> float:
    """At each draw, one new case has X = Y with some chance; all do with its Nth power."""
    data = pd.DataFrame({"X": [0, 1], "Y": [0, 1], "count": size // 2})
    match = Model("X -> Y", alpha=1).fit(data, seed=1).query("X==Y")
    return float((match.values**size).mean())


def example() -> Shown:
    """Fit the model at each size."""
    table = pd.DataFrame({"N": SIZES, "p": map(chance_of_a_perfect_replicate, SIZES)})
    yield "Each p is an average over posterior draws, with a simulation error of under 0.01."
    yield table
    figure, (ax,) = panels()
    ax.plot(table["N"], table["p"], "o-")
    ax.set(title="The right model, and still surprised", xlabel="cases, N", xticks=SIZES)
    ax.set(ylabel="chance of a replicate as extreme", ylim=(0, 0.3))
    yield figure


if __name__ == "__main__":
    run(example)
