"""Figure 7.3: The simplest model.

Q is the way in which Y responds to X. The cause alone says nothing about it, since the arrows
collide at Y. Once the outcome is known that path is open, and X can be informative.
"""

import dsep
from dsep.gallery import Shown, panels, run
from dsep.plotting import draw_graph


def example() -> Shown:
    """Judge the clues from the graph alone, before and after the outcome is seen."""
    graph = dsep.Graph.parse("X -> Y <- Q").replace(latent=["Q"])
    figure, axes = panels(2, height=1.9, share=False)
    for ax, (seen, given) in zip(axes, {"Nothing seen": [], "Y seen": ["Y"]}.items(), strict=True):
        verdicts = dsep.clue_verdicts(graph, "Q", given=given)
        yield verdicts
        marks = {"X": verdicts.reasons.verdict("X"), **dict.fromkeys(given, "observed")}
        path, title = verdicts.reasons.path("X"), f"{seen}: X is {marks['X']}"
        draw_graph(graph, ax=ax, query="Q", verdicts=marks, path=path, title=title, legend=False)
    yield figure


if __name__ == "__main__":
    run(example)
