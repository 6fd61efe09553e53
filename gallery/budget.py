"""What is more effort worth?

Each point is a plan that no other beats on both cost and learning. Where the curve flattens, more
searching buys little.
"""

from dsep.design import Study
from dsep.gallery import Shown, beside, run
from dsep.plotting import plot


def example() -> Shown:
    """Trace the frontier of the audit study, up to a fortnight."""
    frontier = Study.read(beside("audit.toml")).frontier(budget=14)
    yield frontier
    yield plot(frontier)


if __name__ == "__main__":
    run(example)
