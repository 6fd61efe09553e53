"""The rule of d-separation, written once, over bit masks.

Each bit of a mask is one *scenario*: a conditioning set, or a graph of a family. One sweep settles
them all, and a single question is the case of one bit. The rule is Shachter's Bayes ball.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from dsep.graph import Graph

EVERY = -1
"""The mask with every bit set."""

Links = Sequence[Sequence[tuple[int, int]]]
"""For each node, its neighbours of one kind, each with the scenarios that have that edge."""


@dataclass(frozen=True)
class Wiring:
    """A graph over the nodes 0, 1, 2, ..., whose edges may differ between scenarios."""

    parents: Links
    children: Links

    @classmethod
    def from_edges(cls, size: int, edges: Iterable[tuple[int, int, int]]) -> Wiring:
        """Wire `size` nodes with (cause, effect, scenarios) triples."""
        parents: list[list[tuple[int, int]]] = [[] for _ in range(size)]
        children: list[list[tuple[int, int]]] = [[] for _ in range(size)]
        for cause, effect, scenarios in edges:
            parents[effect].append((cause, scenarios))
            children[cause].append((effect, scenarios))
        return cls(parents, children)


def wire(graph: Graph) -> tuple[Wiring, dict[str, int]]:
    """`graph`'s wiring and its nodes' numbers. Each confound adds a hidden common cause."""
    memo = vars(graph)  # a graph never changes, so it can keep its wiring
    if "_wired" not in memo:
        index = {node: place for place, node in enumerate(graph.nodes)}
        edges = [(index[cause], index[effect], EVERY) for cause, effect in graph.edges]
        for hidden, pair in enumerate(graph.confounds, start=len(index)):
            edges += [(hidden, index[node], EVERY) for node in pair]
        memo["_wired"] = Wiring.from_edges(len(index) + len(graph.confounds), edges), index
    wired: tuple[Wiring, dict[str, int]] = memo["_wired"]
    return wired


def sweep(
    wiring: Wiring, sources: Iterable[int], observed: Mapping[int, int], scenarios: int = 1
) -> list[int]:
    """For each node, the scenarios in which it is unobserved and d-connected to a source.

    `observed` maps nodes to the scenarios that condition on them. With one scenario, each edge
    is crossed at most once in each direction.

    >>> collider = Wiring.from_edges(3, [(0, 1, EVERY), (2, 1, EVERY)])
    >>> sweep(collider, [0], observed={1: 0b10}, scenarios=0b11)
    [3, 1, 2]
    """
    size = len(wiring.parents)
    hidden = [scenarios] * size
    for node, seen in observed.items():
        hidden[node] &= ~seen
    up, down = [0] * size, [0] * size  # scenarios in which the ball leaves for parents; children
    for node in (pending := deque(sources)):
        up[node] = down[node] = hidden[node]
    while pending:
        node = pending.popleft()
        if ball := up[node]:
            for parent, edge in wiring.parents[node]:
                # From a child, the ball passes through an unobserved node in both directions.
                if new := ball & edge & hidden[parent] & ~up[parent]:
                    up[parent] |= new
                    down[parent] |= new
                    pending.append(parent)
        if ball := down[node]:
            for child, edge in wiring.children[node]:
                # From a parent, it goes on down through an unobserved node, or bounces back up.
                arriving = ball & edge
                through = arriving & hidden[child]
                if through & ~down[child] or (arriving ^ through) & ~up[child]:
                    down[child] |= through
                    up[child] |= arriving ^ through
                    pending.append(child)
    return down
