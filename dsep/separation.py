"""d-separation, and Proposition 1: only a d-connected clue can be informative.

See Humphreys and Jacobs, *Integrated Inferences*, section 7.4.
"""

from typing import TYPE_CHECKING

from dsep.errors import DsepError, unknown
from dsep.graph import Graph, Names, as_graph, as_names, theta
from dsep.sweep import NodeMasks

if TYPE_CHECKING:
    from dsep.large import StateGraph

MAX_MASKED_NODES = 10_000
"""The most nodes that are swept as masks, whose cost grows as the square of their number."""

HIDDEN_CAUSES = "Each A <-> B is read as a hidden common cause of A and B, as in dagitty."

LINKED_TYPES = (
    "Each A <-> B is read as in a model: the later node's type depends on the earlier node's."
)


def confound_note(graph: Graph) -> dict[str, str]:
    """The "note" of a result that says how `<->` is read in `graph`, if that matters."""
    if graph.confounds:
        return {"note": HIDDEN_CAUSES}
    types = set(map(theta, graph.nodes))
    return {"note": LINKED_TYPES} if any(map(types.issuperset, graph.edges)) else {}


def d_connected_to(graph: Graph | str, nodes: Names, *, given: Names = ()) -> frozenset[str]:
    """The other unobserved nodes that an open path joins to any of `nodes`.

    >>> sorted(d_connected_to("X -> M -> Y <- Z", "X", given="Y"))
    ['M', 'Z']
    """
    graph = as_graph(graph)
    try:
        return _searcher(graph).reached(as_names(nodes), as_names(given))
    except KeyError as error:
        raise unknown(error.args[0], "a node", graph.nodes) from None


def d_separated(graph: Graph | str, a: Names, b: Names, *, given: Names = ()) -> bool:
    """Whether `given` blocks every path between `a` and `b`.

    An observed node is separated from everything: nothing more can be learned from or about it.

    >>> chain = Graph.parse("X -> M -> Y")
    >>> d_separated(chain, "X", "Y"), d_separated(chain, "X", "Y", given="M")
    (False, True)
    """
    graph = as_graph(graph)
    first, second = graph.known(a), graph.known(b)
    if shared := first & second:
        raise DsepError(f"{min(shared)} is on both sides of the test. Leave it on one.")
    return d_connected_to(graph, first, given=given).isdisjoint(second)


def connected_clues(graph: Graph | str, query: Names, *, given: Names = ()) -> frozenset[str]:
    """The observable nodes that can be informative about `query`.

    >>> graph = Graph.parse("X -> Y").with_thetas()
    >>> connected_clues(graph, "theta_Y"), connected_clues(graph, "theta_Y", given="Y")
    (frozenset({'Y'}), frozenset({'X'}))
    """
    graph = as_graph(graph)
    return d_connected_to(graph, query, given=given) - graph.latent


def _searcher(graph: Graph) -> "NodeMasks | StateGraph":
    memo = vars(graph)  # a graph never changes, so it can keep this form of itself
    if "_searcher" not in memo:
        if len(graph.nodes) + len(graph.confounds) <= MAX_MASKED_NODES:
            memo["_searcher"] = NodeMasks(graph)
        else:
            from dsep.large import StateGraph  # which loads SciPy

            memo["_searcher"] = StateGraph(graph)
    searcher: NodeMasks | StateGraph = memo["_searcher"]
    return searcher
