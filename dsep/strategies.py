"""Hypothesis strategies, for testing graph logic. They shrink towards few nodes and few edges.

Hypothesis is not installed with dsep: `pip install hypothesis`.
"""

from dataclasses import dataclass
from string import ascii_uppercase

from hypothesis import strategies as st

from dsep.errors import DsepError
from dsep.graph import Graph


@dataclass(frozen=True)
class SeparationProblem:
    """Is `a` d-separated from `b` by `given`? The three sets do not overlap."""

    graph: Graph
    a: frozenset[str]
    b: frozenset[str]
    given: frozenset[str]


def dags(
    *,
    min_nodes: int = 1,
    max_nodes: int = 7,
    max_parents: int | None = None,
    names: st.SearchStrategy[str] | None = None,
) -> st.SearchStrategy[Graph]:
    """DAGs on the nodes A, B, C, ..., or on `names`. Any of them can come up.

    >>> from hypothesis import find
    >>> len(find(dags(), lambda graph: graph.edges).nodes)
    2
    """
    return graphs(
        min_nodes=min_nodes,
        max_nodes=max_nodes,
        max_parents=max_parents,
        max_confounds=0,
        max_latent=0,
        names=names,
    )


@st.composite
def graphs(
    draw: st.DrawFn,
    *,
    min_nodes: int = 1,
    max_nodes: int = 7,
    max_parents: int | None = None,
    max_confounds: int = 3,
    max_latent: int = 2,
    names: st.SearchStrategy[str] | None = None,
) -> Graph:
    """DAGs with confounds and latent nodes."""
    if not 1 <= min_nodes <= max_nodes:
        raise DsepError("min_nodes must be at least 1 and at most max_nodes.")
    # Every choice names a node by the same number, so that shrinking can renumber it everywhere.
    size = draw(st.integers(min_nodes, max_nodes))
    number = st.integers(0, size - 1)
    pair = st.tuples(number, number)
    parents: list[set[int]] = [set() for _ in range(size)]
    ancestors = [{node} for node in range(size)]
    for _ in range(max(1, max_nodes // 3)):  # since one list is seldom long enough for many nodes
        for cause, effect in draw(st.lists(pair)):
            if effect not in ancestors[cause] and len(parents[effect]) != max_parents:
                parents[effect].add(cause)
                for above in ancestors:
                    if effect in above:
                        above |= ancestors[cause]
    confounds = draw(st.lists(pair, max_size=max_confounds))
    latent = draw(st.lists(number, max_size=max_latent))
    nodes = [ascii_uppercase[node % 26] + str(node // 26 or "") for node in range(size)]
    if names is not None:
        nodes = draw(st.lists(names, min_size=size, max_size=size, unique=True))
    return Graph(
        [(nodes[cause], nodes[effect]) for effect in range(size) for cause in parents[effect]],
        nodes=nodes,
        confounds=[(nodes[a], nodes[b]) for a, b in confounds if a != b],
        latent=[nodes[node] for node in latent],
    )


@st.composite
def separation_problems(
    draw: st.DrawFn, source: st.SearchStrategy[Graph] | None = None, *, max_side: int = 2
) -> SeparationProblem:
    """A graph from `source`, two sides of up to `max_side` nodes each, and observed nodes."""
    source = graphs(min_nodes=2) if source is None else source
    graph = draw(source.filter(lambda graph: len(graph.nodes) > 1))
    nodes = sorted(graph.nodes)
    node = st.integers(0, len(nodes) - 1).map(nodes.__getitem__)
    first = draw(node)
    second = draw(node.filter(lambda other: other != first))
    a = frozenset([first, *draw(st.lists(node, max_size=max_side - 1))]) - {second}
    b = frozenset([second, *draw(st.lists(node, max_size=max_side - 1))]) - a
    given = frozenset(draw(st.lists(node))) - a - b - graph.latent
    return SeparationProblem(graph, a, b, given)
