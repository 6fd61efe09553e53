"""Which clue first?

An audit was followed by better services. Did it cause them? The theory has five direct causes of
the outcome and eight things that could be looked into. Each is shaded by the share of the doubt
that it is expected to remove.
"""

from dsep.design import Study
from dsep.gallery import Shown, beside, run
from dsep.plotting import draw_graph

# Where each node stands, with y running down. Without these, the graph is laid out in layers.
PLACES = {
    "X": (0, 1),
    "I": (1, 0),
    "P": (2, 0),
    "N": (1, 2),
    "S": (2, 2),
    "E": (1, 3),
    "K": (3, 3),
    "Y": (3, 1),
    "B": (4, 0),
    "C": (4, 2),
}


def example() -> Shown:
    """Rank the clues, and draw the ranking on the graph."""
    study = Study.read(beside("audit.toml"))
    ranking = study.rank()
    yield ranking
    yield draw_graph(
        study.model.graph.replace(positions=PLACES),
        labels={name: node.spec.label or name for name, node in study.model.nodes.items()},
        verdicts={"X": "observed", "Y": "observed"},
        learning={score.clues[0]: score.learning for score in ranking.scores},
        title=study.title or "",
    )


if __name__ == "__main__":
    run(example)
