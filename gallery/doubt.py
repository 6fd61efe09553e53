"""Would other beliefs give other advice?

The ranking rests on shares that nobody knows. Here they are drawn three thousand times from the
prior, to see how often each clue comes out best, and how much the advice could cost. The windfall
and capacity stand alike in the theory, so any gap between them is noise, within the whiskers.
"""

from dsep.design import Study
from dsep.gallery import Shown, beside, run
from dsep.plotting import plot


def example() -> Shown:
    """Rank the audit's clues under each draw."""
    robustness = Study.read(beside("audit.toml")).robustness(draws=3000, seed=1)
    yield robustness
    yield plot(robustness)


if __name__ == "__main__":
    run(example)
