"""The rule of d-separation, written once, over bit masks.

Each bit of a mask is one *scenario*: a conditioning set, or a graph of a family. One sweep settles
them all, and a single question is the case of one bit. The rule is Shachter's Bayes ball.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass

from dsep.graph import Graph

EVERY = -1
"""The mask with every bit set."""

Links = Sequence[Sequence[tuple[int, int]]]
"""For each node, its neighbours of one kind, each with the scenarios that have that edge."""

Move = tuple[int, str, int]
"""The node that the ball left, the arrow as read from there, and the node it came to."""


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


class Ball:
    """A sweep in progress, which can be resumed from further sources.

    `observed` maps nodes to the scenarios that condition on them. `reached` holds, for each node,
    the scenarios in which it is unobserved and d-connected to a source.
    """

    def __init__(self, wiring: Wiring, observed: Mapping[int, int], scenarios: int = 1) -> None:
        size = len(wiring.parents)
        self.reached = [0] * size
        self._wiring = wiring
        self._hidden = [scenarios] * size
        for node, seen in observed.items():
            self._hidden[node] ^= seen & scenarios
        # Where the ball has yet to come from a child, and from a parent.
        self._below, self._above = self._hidden.copy(), [scenarios] * size
        # Where it is waiting to leave for the parents, and for the children.
        self._rising, self._falling = [0] * size, [0] * size

    def roll(self, sources: Iterable[int], moves: list[Move] | None = None) -> None:
        """Send the ball along every open path from `sources`, noting its `moves` if asked."""
        parents, children = self._wiring.parents, self._wiring.children
        hidden, below, above = self._hidden, self._below, self._above
        rising, falling, reached = self._rising, self._falling, self.reached
        for node in (pending := list(dict.fromkeys(sources))):
            rising[node] = falling[node] = below[node]
            below[node] = 0
        for node in pending:  # which grows meanwhile, so that the search is breadth first
            if ball := rising[node]:
                rising[node] = 0
                for parent, edge in parents[node]:
                    # From a child, the ball passes through an unobserved node in both directions.
                    if below[parent] and (new := ball & edge & below[parent]):
                        below[parent] ^= new
                        rising[parent] |= new
                        falling[parent] |= new
                        pending.append(parent)
                        if moves is not None:
                            moves.append((node, "<-", parent))
            if ball := falling[node]:
                falling[node] = 0
                reached[node] |= ball
                for child, edge in children[node]:
                    # From a parent, it goes on down through an unobserved node, or bounces back up.
                    if above[child] and (new := ball & edge & above[child]):
                        above[child] ^= new
                        through = new & hidden[child]
                        falling[child] |= through
                        rising[child] |= new ^ through
                        pending.append(child)
                        if moves is not None:
                            moves.append((node, "->", child))


def sweep(
    wiring: Wiring, sources: Iterable[int], observed: Mapping[int, int], scenarios: int = 1
) -> list[int]:
    """For each node, the scenarios in which it is unobserved and d-connected to a source.

    `observed` maps nodes to the scenarios that condition on them. With one scenario, no edge is
    crossed more than three times.

    >>> collider = Wiring.from_edges(3, [(0, 1, EVERY), (2, 1, EVERY)])
    >>> sweep(collider, [0], observed={1: 0b10}, scenarios=0b11)
    [3, 1, 2]
    """
    ball = Ball(wiring, observed, scenarios)
    ball.roll(sources)
    return ball.reached


def flood(links: Links, sources: Mapping[int, int], *, stop: Container[int] = ()) -> list[int]:
    """For each node, the scenarios in which `links` lead to it from a source, avoiding `stop`.

    >>> chain = Wiring.from_edges(3, [(0, 1, EVERY), (1, 2, 0b01)])
    >>> flood(chain.children, {0: 0b11})
    [3, 3, 1]
    """
    reached = [0] * len(links)
    for node, scenarios in sources.items():
        reached[node] = scenarios
    for node in (pending := list(sources)):
        for neighbour, edge in links[node]:
            grown = reached[neighbour] | reached[node] & edge
            if grown != reached[neighbour] and neighbour not in stop:
                reached[neighbour] = grown
                pending.append(neighbour)
    return reached
