"""The parts that a clue can play, as Humphreys and Jacobs name them in section 7.4."""

from collections.abc import Collection, Iterable

from dsep.errors import DsepError
from dsep.graph import Graph, Names, as_graph, theta
from dsep.sweep import Adjacency, Links, flood, numbered
from dsep.wording import option

ROLES = {
    "mediator": "lies on a causal path from the cause to the outcome",
    "moderator": "affects the outcome, and neither affects nor is affected by the cause",
    "symptom": "is affected by the query",
    "surrogate of the cause": "is affected by the cause, and is no cause or effect of the outcome",
    "surrogate of the outcome": "is affected by the outcome, and by the cause only through it",
    "double surrogate": "is affected by the outcome, and by the cause apart from it",
    "instrument": "affects the cause, and the outcome only through it, and shares no latent cause "
    "with the outcome",
    "surrogate instrument": "is affected by a latent instrument, does not affect the outcome, and "
    "shares no other latent cause with it",
    "confounder": "affects the cause, and the outcome apart from it",
}
"""Each role, and what a clue in that role does."""


def clue_roles(
    graph: Graph | str,
    query: Names = (),
    *,
    cause: Names | None = None,
    outcome: Names | None = None,
) -> dict[str, tuple[str, ...]]:
    """The roles of every observable node other than the cause, the outcome and the query.

    `cause` and `outcome` default to the nodes marked as exposure and outcome.

    >>> clue_roles(Graph.parse("Z -> X -> K -> Y <- Q -> K"), "Q", cause="X", outcome="Y")
    {'Z': ('instrument',), 'K': ('mediator', 'symptom')}
    """
    graph = as_graph(graph)
    causes, outcomes = cause_and_outcome(graph, cause, outcome)
    queries = graph.known(query)
    adjacency, index = numbered(graph)
    hidden = [*(index[node] for node in graph.latent), *range(len(index), len(adjacency.parents))]
    x, y, q = ({index[node] for node in nodes} for nodes in (causes, outcomes, queries))
    taken = graph.latent | causes | outcomes | queries
    clues = {node: place for node, place in index.items() if node not in taken}
    masks = role_masks(adjacency, clues.values(), cause=x, outcome=y, query=q, latent=hidden)

    def trivial(clue: str, role: str) -> bool:
        return role == "symptom" and theta(clue) in queries  # every node reflects its own type

    return {
        clue: tuple(role for role, holds in roles.items() if holds and not trivial(clue, role))
        for clue, roles in zip(clues, masks, strict=True)
    }


def cause_and_outcome(
    graph: Graph, cause: Names | None, outcome: Names | None
) -> tuple[frozenset[str], frozenset[str]]:
    """The nodes named, or else those marked as exposure and outcome."""
    causes = graph.exposure if cause is None else graph.known(cause)
    outcomes = graph.outcome if outcome is None else graph.known(outcome)
    if not (causes and outcomes) or causes & outcomes:
        raise DsepError(
            f"This needs a cause and a different outcome. Name both, as in {option('cause', 'X')} "
            f"and {option('outcome', 'Y')}, or mark them in the graph: X [exposure]; Y [outcome]."
        )
    return causes, outcomes


def role_masks(
    adjacency: Adjacency,
    clues: Iterable[int],
    *,
    cause: Collection[int],
    outcome: Collection[int],
    query: Collection[int],
    latent: Collection[int],
    scenarios: int = 1,
) -> list[dict[str, int]]:
    """For each clue, the scenarios in which it plays each role."""

    def reach(links: Links, sources: Collection[int], stop: Collection[int] = ()) -> list[int]:
        return flood(links, dict.fromkeys(sources, scenarios), stop=stop)

    before_x, after_x = reach(adjacency.parents, cause), reach(adjacency.children, cause)
    before_y, after_y = reach(adjacency.parents, outcome), reach(adjacency.children, outcome)
    before_y_not_by_x = reach(adjacency.parents, outcome, stop=cause)
    after_x_not_by_y = reach(adjacency.children, cause, stop=outcome)
    after_q = reach(adjacency.children, query)
    # Where a node has a latent cause that reaches the outcome other than through the cause.
    confounded = flood(adjacency.children, {u: before_y_not_by_x[u] for u in latent}, stop=cause)

    def instrument(node: int) -> int:
        return before_x[node] & ~(before_y_not_by_x[node] | confounded[node])

    instruments = {u: instrument(u) for u in latent if u not in cause}
    after_instrument = flood(adjacency.children, instruments, stop=cause)
    return [
        {
            "mediator": after_x[k] & before_y[k],
            "moderator": before_y[k] & ~(before_x[k] | after_x[k]),
            "symptom": after_q[k],
            "surrogate of the cause": after_x[k] & ~(before_y[k] | after_y[k]),
            "surrogate of the outcome": after_y[k] & ~after_x_not_by_y[k],
            "double surrogate": after_y[k] & after_x_not_by_y[k],
            "instrument": instrument(k),
            "surrogate instrument": after_instrument[k]
            & ~(before_x[k] | before_y[k] | confounded[k]),
            "confounder": before_x[k] & before_y_not_by_x[k],
        }
        for k in clues
    ]
