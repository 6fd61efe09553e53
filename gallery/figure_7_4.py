"""Figure 7.4: Every place that a clue can stand.

All the graphs on a cause X, an outcome Y, a query Q and a clue K, in the book's order. Each title
says what may have been observed for K to be informative about Q.
"""

import dsep
from dsep.gallery import Shown, run
from dsep.plotting import plot


def example() -> Shown:
    """Enumerate the family, and count its graphs by pattern and by role."""
    family = dsep.clue_family(clues=1)
    yield plot(family)
    yield family.census()
    yield family.census(by="role")


if __name__ == "__main__":
    run(example)
