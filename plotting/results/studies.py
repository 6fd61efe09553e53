"""A model's or a study's graph, with its labels, signs and evidence, shaded by learning."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from matplotlib.axes import Axes

from dsep.design.model.causal import CausalModel
from dsep.design.model.clues import NOTHING, Clue
from dsep.design.query.expressions import arrows, outcomes
from dsep.design.ranking.ranking import Ranking
from dsep.design.studies.families import FamilyRanking
from dsep.design.studies.study import Study
from dsep.design.value.case import ModelCase
from dsep.design.value.standings import Standings
from dsep.graph import Graph
from dsep.plotting import marks
from dsep.plotting.annotations import Anchor, Annotations, Item
from dsep.plotting.charts import about, first_rows
from dsep.plotting.dispatch import plot
from dsep.plotting.families import draw_family
from dsep.plotting.graphs import picture, unanchored
from dsep.plotting.layout import Arrangement
from dsep.plotting.paper import MIN_WIDTH, page_of, page_width
from dsep.plotting.results.answers import draw_standings, weights
from dsep.plotting.scene import MARGIN, Scene, Words, in_rows
from dsep.plotting.sheets import Sheet
from dsep.plotting.style import GREY, NOTE

MAX_THEORIES = 12


@plot.register(CausalModel)
def draw_model(
    model: CausalModel,
    *,
    ax: Axes | None = None,
    thetas: bool = False,
    layout: Arrangement = "auto",
    title: str = "",
    width: float | None = None,
) -> Axes:
    """The graph with its labels, signs and doubtful arrows and, if asked, its θ nodes.

    >>> from dsep.design import Model
    >>> ax = draw_model(Model("X -> Y", signs="+").with_node("X", label="Aid"))
    >>> {"Aid (X)", "+"} <= {text.get_text() for text in ax.texts}
    True
    """
    with page_of(width):
        return picture(_of_model(model, thetas), layout, title).paint(ax)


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

    Items of evidence are cards on what they are about. Rival theories get a panel each. With
    `thetas`, the θ nodes are drawn, and those that decide the query are marked.

    >>> ax = draw_study(Study.example("democracy"))
    >>> "3.65%" in [text.get_text() for text in ax.texts]
    True
    """
    if isinstance(study, Study):
        title = study.title if title is None else title
        if not study.query_names and study.has_rivals:
            study = study.replace(query="theory")
        elif not study.query_names:
            options: dict[str, Any] = {"thetas": thetas, "layout": layout, "width": width}
            return draw_model(study.model, ax=ax, title=title or "", **options)
    ranking = study.rank() if isinstance(study, Study) else study
    cases, rivals = ranking.case.models, ranking.answer.theories
    with page_of(width):
        if rivals is None:
            return picture(_of_case(cases[0], ranking, thetas), layout, title or "").paint(ax)
        if not any(case.model.nodes for case in cases):
            return draw_standings(rivals, ax=ax)
        return _panels(ranking, rivals, thetas, layout, title or "").paint(ax)


@plot.register(FamilyRanking)
def draw_family_ranking(result: FamilyRanking, *, ax: Axes | None = None) -> Sheet | Axes:
    """The family's sheet, with what the clue is expected to teach under each graph."""
    answer = result.ranking.answer
    note = f"{about(answer.query, answer.given)} {result.ranking.recommendation()}"
    return draw_family(result.family, ax=ax, learning=result.learning, note=note)


def _panels(
    ranking: Ranking, rivals: Standings, thetas: bool, layout: Arrangement, title: str
) -> Scene:
    """Each theory's graph under its name and weight, the likeliest first, over one key."""
    by_weight = rivals.by_weight
    shown, more = first_rows(by_weight, "theories", MAX_THEORIES)
    greatest = max((each.learning for each in ranking.scores if not each.clues[1:]), default=0)
    key: dict[str, Scene] = {}
    panels, loose = [], list[Scene]()
    for standing in shown:
        case, weight = ranking.case.theories[standing.theory][1], f"Weight {weights(standing)}"
        if case.model.nodes:
            annotated = replace(_of_case(case, ranking, thetas), greatest=greatest)
            loose = loose or unanchored(annotated)  # it is the same under every theory
            annotated = replace(annotated, evidence={**annotated.evidence, None: ()})
            is_small = len(annotated.graph.nodes) <= 6  # so two stand side by side
            with page_of(max(page_width() / 72 / (1 + is_small), MIN_WIDTH)):
                panel = picture(
                    annotated, layout, standing.theory, weight, legend=False, share=0.45
                )
            key |= {entry.words[0].text: entry for entry in annotated.key()}
        else:
            panel = Scene(words=[Words("A hypothesis with no graph.", 0, 0, NOTE, GREY, "left")])
            panel.headed(standing.theory, weight)
        panels.append(panel)
    scene = in_rows(panels, 2 * MARGIN)
    marks.add_key(scene, loose)
    marks.add_key(scene, key.values())
    note = (
        f"{about(ranking.answer.query, ranking.answer.given)} An arrow between two weights is what "
        f"the evidence has done. Learning is over all the theories together.{more}"
    )
    scene.headed(title, note)
    return scene


def _of_model(model: CausalModel, thetas: bool) -> Annotations:
    return Annotations(
        model.theta_graph if thetas else model.graph,
        labels={name: node.title for name, node in model.nodes.items()},
        signs={
            (parent, name): sign
            for name, node in model.nodes.items()
            for parent, sign in zip(node.parents, node.signs, strict=True)
        },
        maybe=model.doubtful,
    )


def _of_case(case: ModelCase, ranking: Ranking, thetas: bool) -> Annotations:
    """One theory's graph, with what `ranking` says of its nodes and its items."""
    annotated = _of_model(case.model, thetas)
    singles = {score.clues[0]: score for score in ranking.scores if len(score.clues) == 1}
    nodes = {name: score for name, score in singles.items() if name in case.model.nodes}
    verdicts: dict[str, str] = {name: score.verdict for name, score in nodes.items()}
    found = {
        each.clue.name: each.clue.variable.values[each.level] for each in case.evidence.reports
    }
    found |= dict.fromkeys(case.evidence.in_vain, NOTHING)
    evidence = defaultdict(list)
    for name, clue in case.items.items():
        item = Item(clue.label or name, singles[name].learning if name in singles else None)
        if name in found:
            item = Item(f"{item.label}: {found[name]}", is_found=True)
        evidence[_anchor(clue, case.model.graph)].append(item)
    return replace(
        annotated,
        query=frozenset(case.screen(()).query).intersection(annotated.graph.nodes)
        if thetas
        else frozenset(),
        verdicts=verdicts | dict.fromkeys(case.evidence.observed, "observed"),
        learning={name: score.learning for name, score in nodes.items() if score.learning},
        evidence=evidence,
    )


def _anchor(clue: Clue, graph: Graph) -> Anchor:
    """The one node or the one link that an item is about, if there is one."""
    said = list(outcomes(clue.truth))
    links = {(cause, each.node) for each in said for cause, _ in each.world}
    links |= {(arrow.cause, arrow.effect) for arrow in arrows(clue.truth)}
    nodes = {each.node for each in said}
    if len(links) == 1 and links <= set(graph.edges):
        return links.pop()
    return nodes.pop() if len(nodes) == 1 and not links else None
