"""Figure 7.5: Three kinds of clue.

A mediator, a moderator, and a clue that follows the outcome and is confounded with it. Each is
shaded by what it is expected to teach. The table is the book's Table 7.11, computed exactly where
the book simulates.
"""

import pandas as pd

from dsep.design import Study
from dsep.gallery import Shown, beside, run
from dsep.plotting import plot


def example() -> Shown:
    """Draw the model, and update on each clue and then on all three."""
    study = Study.read(beside("three-clues.toml"))
    yield plot(study)
    patterns = [[], ["K1"], ["K2"], ["K3"], ["K1", "K2", "K3"]]
    answers = [study.replace(findings=dict.fromkeys(seen, 1)).answer() for seen in patterns]
    yield pd.DataFrame({"given": each.given, "posterior": each.value} for each in answers)


if __name__ == "__main__":
    run(example)
