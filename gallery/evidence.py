"""Following the evidence.

Back from the field: the press covered the audit and there was a protest, but the district had no
windfall and no great capacity. The belief that the audit worked is updated one finding at a time.
"""

from dsep.design import Study
from dsep.gallery import Shown, beside, run
from dsep.plotting import plot


def example() -> Shown:
    """Record the findings in the order in which they came."""
    trace = (
        Study.read(beside("audit.toml")).replace(findings={"N": 1, "B": 0, "P": 1, "C": 0}).trace()
    )
    yield trace
    yield plot(trace)


if __name__ == "__main__":
    run(example)
