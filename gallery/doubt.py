"""Would other beliefs give other advice?

The ranking rests on shares that nobody knows. Here the shares are drawn a thousand times from the
prior, to see how often each clue comes out best, and how much the advice could cost.
"""

from dsep.design import Study
from dsep.gallery import Shown, run
from dsep.plotting import plot


def example() -> Shown:
    """Rank the audit's clues under each draw."""
    robustness = Study.example("audit").robustness(draws=1000, seed=1)
    yield robustness
    yield plot(robustness)


if __name__ == "__main__":
    run(example)
