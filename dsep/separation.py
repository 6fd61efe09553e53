"""d-separation, and Proposition 1: only a d-connected clue can be informative.

See Humphreys and Jacobs, *Integrated Inferences*, section 7.4.
"""

from itertools import compress

from dsep.errors import DsepError
from dsep.graph import Graph, Names
from dsep.sweep import sweep, wire

HIDDEN_CAUSES = "Each A <-> B is read as a hidden common cause of A and B, as in dagitty."
"""What a result says about a bare graph with confounds. A model reads them otherwise."""


def d_connected_to(graph: Graph, nodes: Names, *, given: Names = ()) -> frozenset[str]:
    """The other unobserved nodes that an open path joins to any of `nodes`.

    >>> sorted(d_connected_to(Graph.parse("X -> M -> Y <- Z"), "X", given="Y"))
    ['M', 'Z']
    """
    sources = graph.known(nodes)
    wiring, index = wire(graph)
    observed = {index[node]: 1 for node in graph.known(given)}
    reached = sweep(wiring, [index[node] for node in sources], observed)
    return frozenset(compress(graph.nodes, reached)) - sources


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
