"""Figure 7.4, with what each clue would teach.

A graph only says whether a clue can be informative. With beliefs, here that no cause ever lowers
its effect, each graph also says by how much, in a case where X and Y are both 1. A clue that the
graph connects to the query can still teach nothing.
"""

import dsep
from dsep.design import rank_family
from dsep.gallery import Shown, run
from dsep.plotting import plot


def example() -> Shown:
    """Treat the 34 graphs as rival theories, and rank the clue under each."""
    ranking = rank_family(dsep.clue_family(clues=1), given="X==1 & Y==1", signs="+")
    yield plot(ranking)
    yield ranking


if __name__ == "__main__":
    run(example)
