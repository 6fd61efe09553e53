"""A theory of change, with its evidence.

A campaign was followed by the end of school fees. None of the steps between can be seen directly,
but documents and interviews bear on them, each with its own chance of misleading. Each item stands
on the step or the link that it is about, shaded by what it is expected to teach.
"""

from dsep.design import Study
from dsep.gallery import Shown, beside, run
from dsep.plotting import plot


def example() -> Shown:
    """Rank the items of evidence, and draw them on the theory."""
    study = Study.read(beside("advocacy.toml"))
    yield study.rank()
    yield plot(study)


if __name__ == "__main__":
    run(example)
