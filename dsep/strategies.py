"""Hypothesis strategies, for testing graph logic. They shrink towards few nodes and few edges.

Hypothesis is not installed with dsep: `pip install hypothesis`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from string import ascii_uppercase
from typing import TypeVar

from hypothesis import strategies as st

from dsep.errors import DsepError
from dsep.graph import Edge, Graph

Item = TypeVar("Item")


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
    >>> find(dags(), lambda graph: graph.edges)
    Graph.parse('A -> B')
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
    # Each node is drawn with its parents, so that shrinking can delete the two together.
    earlier = st.lists(st.integers(0, max(max_nodes - 2, 0)), max_size=max_parents, unique=True)
    picks = draw(st.lists(earlier.map(tuple), min_size=min_nodes, max_size=max_nodes))
    if names is None:
        nodes = draw(st.permutations([_letter(place) for place in range(len(picks))]))
    else:
        nodes = draw(st.lists(names, min_size=len(picks), max_size=len(picks), unique=True))
    # A pick counts back from its node, and one that falls before the first node is no parent.
    edges = [
        (nodes[place - 1 - back], node)
        for place, node in enumerate(nodes)
        for back in picks[place]
        if back < place
    ]
    pairs: list[Edge] = list(combinations(nodes, 2))
    confounds = draw(_some(pairs, max_confounds))
    return Graph(edges, nodes=nodes, confounds=confounds, latent=draw(_some(nodes, max_latent)))


@st.composite
def separation_problems(
    draw: st.DrawFn, source: st.SearchStrategy[Graph] | None = None, *, max_side: int = 2
) -> SeparationProblem:
    """A graph from `source`, two sides of up to `max_side` nodes each, and observed nodes."""
    source = graphs(min_nodes=2) if source is None else source
    graph = draw(source.filter(lambda graph: len(graph.nodes) > 1))
    a = draw(_some(graph.nodes, min(max_side, len(graph.nodes) - 1), least=1))
    b = draw(_some([node for node in graph.nodes if node not in a], max_side, least=1))
    rest = [node for node in graph.nodes if node not in {*a, *b, *graph.latent}]
    given = frozenset(node for node in rest if draw(st.booleans()))
    return SeparationProblem(graph, frozenset(a), frozenset(b), given)


def _some(items: Sequence[Item], most: int, least: int = 0) -> st.SearchStrategy[list[Item]]:
    if not (items and most):
        return st.just([])
    return st.lists(st.sampled_from(items), min_size=least, max_size=most, unique=True)


def _letter(place: int) -> str:
    return ascii_uppercase[place % 26] + str(place // 26 or "")
