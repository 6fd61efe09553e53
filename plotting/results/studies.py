"""A model's or a study's graph, with its labels and signs, and its clues shaded by learning."""

from collections.abc import Mapping

from matplotlib.axes import Axes

from dsep.design.ranking.ranking import Ranking
from dsep.design.studies.model import Model
from dsep.design.studies.study import Study
from dsep.plotting.dispatch import plot
from dsep.plotting.graphs import draw_graph
from dsep.plotting.layout import Arrangement


@plot.register(Model)
def draw_model(
    model: Model,
    *,
    ax: Axes | None = None,
    thetas: bool = False,
    layout: Arrangement = "auto",
    title: str = "",
    width: float | None = None,
) -> Axes:
    """The graph with its labels and signs and, if asked, its θ nodes.

    >>> ax = draw_model(Model("X -> Y", signs="+").with_node("X", label="Aid"))
    >>> {"Aid (X)", "+"} <= {text.get_text() for text in ax.texts}
    True
    """
    graph = model.theta_graph if thetas else model.graph
    return draw_graph(
        graph,
        ax=ax,
        labels=_labels(model),
        signs=_signs(model),
        layout=layout,
        title=title,
        width=width,
    )


@plot.register(Study)
def draw_study(
    study: Study | Ranking,
    *,
    ax: Axes | None = None,
    thetas: bool = False,
    layout: Arrangement = "auto",
    title: str | None = None,
    width: float | None = None,
) -> Axes:
    """The graph, with each clue's verdict and learning. A ranking at hand saves making another.

    With `thetas`, the θ nodes are drawn, and those that decide the query are marked.

    >>> ax = draw_study(Study.example("democracy"))
    >>> "3.65%" in [text.get_text() for text in ax.texts]
    True
    """
    if isinstance(study, Study):
        title = study.title if title is None else title
        if not study.query_names:
            return draw_model(
                study.model, ax=ax, thetas=thetas, layout=layout, title=title or "", width=width
            )
    ranking = study.rank() if isinstance(study, Study) else study
    model = ranking.case.model
    singles = {score.clues[0]: score for score in ranking.scores if len(score.clues) == 1}
    verdicts = {clue: score.verdict for clue, score in singles.items()}
    return draw_graph(
        model.theta_graph if thetas else model.graph,
        ax=ax,
        labels=_labels(model),
        signs=_signs(model),
        query=ranking.screen.query if thetas else (),
        verdicts=verdicts | dict.fromkeys(ranking.case.evidence.observed, "observed"),
        learning={clue: score.learning for clue, score in singles.items() if score.learning},
        layout=layout,
        title=title or "",
        width=width,
    )


def _labels(model: Model) -> Mapping[str, str]:
    return {name: node.title for name, node in model.nodes.items()}


def _signs(model: Model) -> Mapping[tuple[str, str], str]:
    return {
        (parent, name): sign
        for name, node in model.nodes.items()
        for parent, sign in zip(node.parents, node.signs, strict=True)
    }
