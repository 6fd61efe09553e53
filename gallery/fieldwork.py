"""A plan for twelve days in the field.

A fixed list of clues must be paid for whatever turns up. A plan lets each finding decide what to
look for next, and so can learn more within the same budget.
"""

from dsep.design import Study
from dsep.gallery import Shown, beside, run
from dsep.plotting import plot

DAYS = 12


def example() -> Shown:
    """Find the best plan in which no path costs more than the budget."""
    plan = Study.read(beside("audit.toml")).plan(budget=DAYS)
    yield plan
    yield plot(plan)


if __name__ == "__main__":
    run(example)
