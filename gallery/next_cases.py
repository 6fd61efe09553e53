"""Which cases next?

Six cases have been coded on X and Y, and there is time to look for the mediator in two. For
learning the average effect, cases that fit the theory are worth far more than cases that do not.
"""

import pandas as pd

from dsep.design import Model, Study
from dsep.design.selection import select_cases
from dsep.gallery import Shown, run
from dsep.plotting import plot


def example() -> Shown:
    """Weigh every choice of two cases, as the book's Table 13.7 does."""
    study = Study(Model("X -> M -> Y", signs="+", alpha=1), query="Y[X=1] - Y[X=0]")
    cases = pd.DataFrame({"X": [0, 0, 0, 1, 1, 1], "Y": [0, 0, 1, 0, 1, 1]})
    selection = select_cases(study, cases, look=2, ess=20_000, seed=1)
    yield selection
    yield plot(selection)


if __name__ == "__main__":
    run(example)
