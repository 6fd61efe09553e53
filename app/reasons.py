"""Why a clue can teach or cannot, as something to light up in the drawing."""

from dataclasses import dataclass, field
from itertools import pairwise

from dsep.app.desk import Desk
from dsep.design.value.screen import ModelScreen, Screen
from dsep.graph import Edge, Graph, theta
from dsep.reasons import Reasons

ARROWS = {" -> ": " → ", " <- ": " ← ", " <-> ": " ↔ "}


@dataclass(frozen=True)
class Link:
    """An arrow or a confound of the drawing, with its ends in either order."""

    ends: list[str]
    confound: bool


@dataclass(frozen=True)
class Reason:
    """The verdict in a sentence; and the clue's open path, or else the nodes that block it.

    The path runs through `nodes`, along `links`, and through the nodal `types` of some nodes.
    """

    sentence: str
    nodes: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    blockers: list[str] = field(default_factory=list)


def explain(desk: Desk, text: str, clue: str, theory: str | None = None) -> Reason:
    """The graph's verdict on a clue, with its path in the theory that is in view.

    The path ends at a type on which the query depends. To show why it does, it is led on from that
    node to the outcome.
    """
    study = desk.study(text)
    alone = study if theory is None else study.under(theory)
    screen = alone.case().screen(alone.clues)
    sentence = _sentence(study.case().screen(study.clues), clue)
    if not isinstance(screen, ModelScreen) or clue not in screen.graph:
        return Reason(sentence)
    if (path := screen.reasons.path(clue)) is None:
        return Reason(sentence, blockers=list(screen.reasons.blockers(clue)))

    graph = alone.model.graph
    typed_nodes = {theta(node): node for node in graph.nodes}
    steps = [typed_nodes.get(step, step) for step in path.nodes]
    links = [
        Link([typed_nodes.get(end, end) for end in ends], all(end in typed_nodes for end in ends))
        for ends in pairwise(path.nodes)
    ]
    onward = _route(graph, steps[-1], screen.cause, screen.outcome)
    return Reason(
        sentence,
        nodes=list(dict.fromkeys([*steps, *(effect for _, effect in onward)])),
        links=links + [Link(list(edge), False) for edge in onward],
        types=[typed_nodes[step] for step in path.nodes if step in typed_nodes],
    )


def _sentence(screen: Screen, clue: str) -> str:
    """With doubtful arrows, it is the reason in the graph that has them all, as is drawn."""
    if isinstance(screen, ModelScreen):
        worded = Reasons(screen.graph, screen.query, screen.given, labels=screen.titles)
        is_item = clue not in screen.model.graph
        sentence = (screen.reasons if is_item else worded).sentence(clue)
    else:
        reasons = (row["reason"] for row in screen.verdicts().rows() if row["clues"] == (clue,))
        sentence = next(reasons, "")
    for typed, drawn in ARROWS.items():
        sentence = sentence.replace(typed, drawn)
    return sentence


def _route(graph: Graph, node: str, cause: str | None, outcome: str | None) -> list[Edge]:
    """Arrows from a node to the outcome. They avoid the cause, which the query sets."""
    leading = graph.ancestors(outcome or (), stop=cause or ())
    route = []
    while node in leading and node != outcome:
        nearest = [child for child in graph.children(node) if child in leading][-1]
        route.append((node, nearest))
        node = nearest
    return route
