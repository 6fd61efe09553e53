"""d-separation, and Proposition 1: only a d-connected clue can be informative.

See Humphreys and Jacobs, *Integrated Inferences*, section 7.4.
"""

from collections.abc import Iterable
from itertools import compress

from dsep.errors import DsepError, unknown
from dsep.graph import Graph, Names, as_names
from dsep.sweep import Front, sweep, wire

MAX_FRONT = 1500
"""The most nodes for which masks of nodes are the quicker way. Their cost grows as the square."""

HIDDEN_CAUSES = "Each A <-> B is read as a hidden common cause of A and B, as in dagitty."
"""What a result says about a bare graph with confounds. A model reads them otherwise."""


def d_connected_to(graph: Graph, nodes: Names, *, given: Names = ()) -> frozenset[str]:
    """The other unobserved nodes that an open path joins to any of `nodes`.

    >>> sorted(d_connected_to(Graph.parse("X -> M -> Y <- Z"), "X", given="Y"))
    ['M', 'Z']
    """
    sources, observed = as_names(nodes), as_names(given)
    try:
        if len(graph.nodes) + len(graph.confounds) > MAX_FRONT:
            return _swept(graph, frozenset(sources), observed)
        memo = vars(graph)  # a graph never changes, so it can keep this form of itself
        front: Front = memo.get("_front") or memo.setdefault("_front", Front(graph))
        reached = frozenset(front.reached(sources, observed))
    except KeyError as error:
        raise unknown(error.args[0], "a node", graph.nodes) from None
    return reached - {""} if graph.confounds else reached


def d_separated(graph: Graph, a: Names, b: Names, *, given: Names = ()) -> bool:
    """Whether `given` blocks every path between `a` and `b`.

    An observed node is separated from everything: nothing more can be learned from or about it.

    >>> chain = Graph.parse("X -> M -> Y")
    >>> d_separated(chain, "X", "Y"), d_separated(chain, "X", "Y", given="M")
    (False, True)
    """
    first, second = graph.known(a), graph.known(b)
    if shared := first & second:
        raise DsepError(f"{min(shared)} is on both sides of the test. Leave it on one.")
    return d_connected_to(graph, first, given=given).isdisjoint(second)


def connected_clues(graph: Graph, query: Names, *, given: Names = ()) -> frozenset[str]:
    """The observable nodes that can be informative about `query`.

    >>> graph = Graph.parse("X -> Y").with_thetas()
    >>> connected_clues(graph, "theta_Y"), connected_clues(graph, "theta_Y", given="Y")
    (frozenset({'Y'}), frozenset({'X'}))
    """
    return d_connected_to(graph, query, given=given) - graph.latent


def _swept(graph: Graph, sources: frozenset[str], given: Iterable[str]) -> frozenset[str]:
    wiring, index = wire(graph)
    reached = sweep(wiring, [index[node] for node in sources], {index[node]: 1 for node in given})
    return frozenset(compress(graph.nodes, reached)) - sources
