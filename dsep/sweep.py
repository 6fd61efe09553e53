"""The rule of d-separation, written once, over bit masks.

The rule, `passes`, is Shachter's Bayes ball, and does not care what a bit stands for. In a `Ball`
each bit is one *scenario*, a conditioning set or a graph of a family, and one sweep settles them
all. In `NodeMasks` each bit is a node, which answers a single question sooner.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, TypeVar

from dsep.graph import Graph

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Bits = TypeVar("Bits", int, "NDArray[np.bool_]")

EVERY = -1
"""The mask with every bit set."""

MAX_SWEPT_BITS = 2**29
"""The most scenarios times nodes in one sweep: 2^24 on 32 nodes, or 2^19 on 1,000."""

BINARY = bytes.maketrans(b"01", b"\0\1")

Links = Sequence[Sequence[tuple[int, int]]]
"""For each node, its neighbours of one kind, each with the scenarios that have that edge."""

Move = tuple[int, str, int]
"""The node that the ball left, the arrow as read from there, and the node it came to."""


def passes(from_child: Bits, from_parent: Bits, hidden: Bits) -> tuple[Bits, Bits]:
    """Where a ball that comes to a node leaves for its parents, and where for its children.

    An unobserved node passes a ball from a child both ways, and one from a parent on down. An
    observed node stops a ball from a child, and bounces one from a parent back up.
    """
    climbing, through = from_child & hidden, from_parent & hidden
    return climbing | (from_parent ^ through), climbing | through


@dataclass(frozen=True)
class Adjacency:
    """A graph over the nodes 0, 1, 2, ..., whose edges may differ between scenarios."""

    parents: Links
    children: Links

    @classmethod
    def from_edges(cls, size: int, edges: Iterable[tuple[int, int, int]]) -> Adjacency:
        """Join `size` nodes by (cause, effect, scenarios) triples."""
        parents: list[list[tuple[int, int]]] = [[] for _ in range(size)]
        children: list[list[tuple[int, int]]] = [[] for _ in range(size)]
        for cause, effect, scenarios in edges:
            parents[effect].append((cause, scenarios))
            children[cause].append((effect, scenarios))
        return cls(parents, children)

    def edges(self) -> Iterator[tuple[int, int]]:
        """Each (cause, effect) that any scenario has."""
        return ((cause, node) for node, links in enumerate(self.parents) for cause, _ in links)


def numbered(graph: Graph) -> tuple[Adjacency, dict[str, int]]:
    """`graph`'s adjacency and its nodes' numbers. Each confound adds a hidden common cause."""
    memo = vars(graph)  # a graph never changes, so it can keep its adjacency
    if "_numbered" not in memo:
        index = {node: place for place, node in enumerate(graph.nodes)}
        edges = [(index[cause], index[effect], EVERY) for cause, effect in graph.edges]
        for hidden, pair in enumerate(graph.confounds, start=len(index)):
            edges += [(hidden, index[node], EVERY) for node in pair]
        memo["_numbered"] = Adjacency.from_edges(len(index) + len(graph.confounds), edges), index
    kept: tuple[Adjacency, dict[str, int]] = memo["_numbered"]
    return kept


def most_choices(graph: Graph) -> int:
    """How many yes-or-no choices can make up the scenarios of one sweep of `graph`."""
    return (MAX_SWEPT_BITS // max(len(graph.nodes) + len(graph.confounds), 1)).bit_length() - 1


class Ball:
    """A sweep in progress, which can be resumed from further sources.

    `observed` maps nodes to the scenarios that condition on them. `reached` holds, for each node,
    the scenarios in which it is unobserved and d-connected to a source.
    """

    def __init__(
        self, adjacency: Adjacency, observed: Mapping[int, int], scenarios: int = 1
    ) -> None:
        size = len(adjacency.parents)
        self.reached = [0] * size
        self._adjacency = adjacency
        self._hidden = [scenarios] * size
        for node, seen in observed.items():
            self._hidden[node] ^= seen & scenarios
        # Where the ball has yet to come from a child (to any purpose), and from a parent.
        self._below, self._above = self._hidden.copy(), [scenarios] * size
        # Where it has come so, and is waiting to be passed on.
        self._from_child, self._from_parent = [0] * size, [0] * size

    def roll(self, sources: Iterable[int], moves: list[Move] | None = None) -> None:
        """Send the ball along every open path from `sources`, noting its `moves` if asked."""
        parents, children = self._adjacency.parents, self._adjacency.children
        hidden, below, above = self._hidden, self._below, self._above
        from_child, from_parent, reached = self._from_child, self._from_parent, self.reached
        for node in (pending := list(sources)):
            from_child[node] |= below[node]
            below[node] = 0
        for node in pending:  # which grows meanwhile, so that the search is breadth first
            up, down = passes(from_child[node], from_parent[node], hidden[node])
            from_child[node] = from_parent[node] = 0
            if up:
                for parent, edge in parents[node]:
                    if below[parent] and (new := up & edge & below[parent]):
                        below[parent] ^= new
                        from_child[parent] |= new
                        pending.append(parent)
                        if moves is not None:
                            moves.append((node, "<-", parent))
            if down:
                reached[node] |= down
                for child, edge in children[node]:
                    if above[child] and (new := down & edge & above[child]):
                        above[child] ^= new
                        from_parent[child] |= new
                        pending.append(child)
                        if moves is not None:
                            moves.append((node, "->", child))


class NodeMasks:
    """A graph whose sets of nodes are masks, so that the ball moves from all of a set at once."""

    def __init__(self, graph: Graph) -> None:
        adjacency, index = numbered(graph)
        self._names = graph.nodes
        # These lists start at 1, to be indexed by a mask's `bit_length`.
        self._bits = [0, *(1 << node for node in range(len(adjacency.parents)))]
        self._parents, self._children = (
            [0, *(sum([1 << node for node, _ in neighbours]) for neighbours in links)]
            for links in (adjacency.parents, adjacency.children)
        )
        self._bit_of = {name: self._bits[node + 1] for name, node in index.items()}
        self._causes = sum(compress(self._bits, self._children))
        self._everyone = (1 << len(adjacency.parents)) - 1

    def reached(self, sources: Iterable[str], observed: Iterable[str]) -> frozenset[str]:
        """The other unobserved nodes that are d-connected to a source."""
        bits, parents, children = self._bits, self._parents, self._children
        hidden, start = self._everyone, 0
        for name in observed:
            hidden &= ~self._bit_of[name]
        for name in sources:
            start |= self._bit_of[name]
        up = down = risen = fallen = start & hidden
        while up or down:
            from_child = from_parent = 0
            while up:
                up ^= bits[node := up.bit_length()]
                from_child |= parents[node]
            while down:
                down ^= bits[node := down.bit_length()]
                from_parent |= children[node]
            rising, falling = passes(from_child, from_parent, hidden)
            up, down = rising & ~risen, falling & ~fallen & self._causes
            risen, fallen = risen | rising, fallen | falling
        flags = bin(fallen & ~start)[:1:-1].encode().translate(BINARY)
        return frozenset(compress(self._names, flags))


def sweep(
    adjacency: Adjacency, sources: Iterable[int], observed: Mapping[int, int], scenarios: int = 1
) -> list[int]:
    """For each node, the scenarios in which it is unobserved and d-connected to a source.

    `observed` maps nodes to the scenarios that condition on them. With one scenario, no edge is
    crossed more than three times.

    >>> collider = Adjacency.from_edges(3, [(0, 1, EVERY), (2, 1, EVERY)])
    >>> sweep(collider, [0], observed={1: 0b10}, scenarios=0b11)
    [3, 1, 2]
    """
    ball = Ball(adjacency, observed, scenarios)
    ball.roll(sources)
    return ball.reached


def flood(links: Links, sources: Mapping[int, int], *, stop: Container[int] = ()) -> list[int]:
    """For each node, the scenarios in which `links` lead to it from a source, avoiding `stop`.

    >>> chain = Adjacency.from_edges(3, [(0, 1, EVERY), (1, 2, 0b01)])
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
