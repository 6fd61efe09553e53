"""The sets of observable nodes that d-separate two nodes.

A minimal separator of two nodes lies among their ancestors, where d-separation is plain separation
in the moral graph. Those are listed by Takata's method, which branches on one boundary node at a
time and sees a dead end at once, so the wait for the next is short however many there are.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import or_
from typing import TypeVar

from dsep.errors import DsepError, LimitError
from dsep.graph import Graph, Names, as_graph
from dsep.masks import bits, ones
from dsep.sweep import numbered

MAX_EXPORTED_SEPARATORS = 200_000
MAX_COUNTED_SEPARATORS = 2_000
"""Separators can be exponentially many, so a printed list counts them only this far."""

Item = TypeVar("Item")

Neighbours = dict[int, int]
"""An undirected graph: for each node's number, the mask of itself and its neighbours."""


class Separators:
    """What the searches for a graph's separators share. Sets of nodes are masks.

    Nodes are numbered so that each of `parents` is a root or comes earlier. No separator holds a
    `hidden` node, nor one that is `given`, since those are observed throughout.
    """

    def __init__(
        self, names: Sequence[str], parents: Iterable[Iterable[int]], hidden: int, given: int
    ) -> None:
        self._names, self.hidden, self.given = names, hidden & ~given, given
        self._families = [[node, *causes] for node, causes in enumerate(parents)]
        self._cliques: list[int] = []
        self.ancestors = [1 << node for node in range(len(self._families))]
        for node, family in enumerate(self._families):
            clique = above = 0
            for member in family:
                clique |= 1 << member
                above |= self.ancestors[member]
            self._cliques.append(clique)
            self.ancestors[node] = above
        self._before_given = reduce(or_, (self.ancestors[node] for node in bits(self.given)), 0)

    @classmethod
    def of(cls, graph: Graph, given: Names = ()) -> "Separators":
        """The search among a graph's observable nodes, which `numbered` numbers."""
        parents = ([cause for cause, _ in links] for links in numbered(graph)[0].parents)
        return cls(graph.nodes, parents, hidden_mask(graph), mask_of(graph, given))

    def names(self, mask: int) -> tuple[str, ...]:
        """The nodes of a mask, sorted by name."""
        return tuple(sorted([self._names[node] for node in bits(mask)]))

    def moral(self, ancestral: int, keep: int = 0) -> Neighbours:
        """The moral graph of an ancestral set and of the ancestors of what is given.

        What is given is cut out of it, and hidden nodes other than `keep` are bridged.
        """
        ancestral |= self._before_given
        neighbours = dict.fromkeys(bits(ancestral), 0)
        for node in neighbours:
            for member in self._families[node]:
                neighbours[member] |= self._cliques[node]
        if self.given:
            unseen = ancestral & ~self.given
            neighbours = {node: neighbours[node] & unseen for node in bits(unseen)}
        for node in bits(ancestral & self.hidden & ~keep):
            around = neighbours.pop(node) ^ 1 << node
            for neighbour in bits(around):
                neighbours[neighbour] = (neighbours[neighbour] | around) ^ 1 << node
        return neighbours

    def minimal(self, a: int, b: int) -> Iterator[int]:
        """Every separator from which no node can be spared."""
        if neighbours := self._between(a, b):
            yield from _minimal_cuts(neighbours, a, b)

    def smallest(self, a: int, b: int) -> int | None:
        """One separator with the fewest nodes, if there is any."""
        neighbours = self._between(a, b)
        return _smallest_cut(neighbours, a, b) if neighbours else None

    def _between(self, a: int, b: int) -> Neighbours | None:
        """The graph to cut, or None if nothing can separate the two."""
        if self._cliques[a] >> b & 1 or self._cliques[b] >> a & 1:
            return None
        neighbours = self.moral(self.ancestors[a] | self.ancestors[b], keep=1 << a | 1 << b)
        return None if neighbours[a] >> b & 1 else neighbours


def mask_of(graph: Graph, names: Names) -> int:
    """The mask of these nodes."""
    index = numbered(graph)[1]
    return sum(1 << index[node] for node in graph.known(names))


def hidden_mask(graph: Graph) -> int:
    """The mask of the latent nodes, and of the causes behind the confounds."""
    return mask_of(graph, graph.latent) | ones(len(graph.confounds)) << len(graph.nodes)


def minimal_separators(graph: Graph | str, a: str, b: str) -> Iterator[frozenset[str]]:
    """Lazily, every inclusion-minimal set of observable nodes that d-separates `a` from `b`.

    There are none if nothing separates them, and one, the empty set, if they are independent.

    >>> graph = Graph.parse("A -> M -> {P Q} -> B")
    >>> sorted(map(sorted, minimal_separators(graph, "A", "B")))
    [['M'], ['P', 'Q']]
    """
    search, pair = _prepared(graph, a, b)
    return (frozenset(search.names(cut)) for cut in search.minimal(*pair))


def smallest_separator(graph: Graph | str, a: str, b: str) -> frozenset[str] | None:
    """A separator with the fewest observable nodes, or None if nothing separates `a` from `b`.

    >>> smallest_separator(Graph.parse("A -> {P Q} -> M -> B"), "A", "B")
    frozenset({'M'})
    """
    search, pair = _prepared(graph, a, b)
    cut = search.smallest(*pair)
    return None if cut is None else frozenset(search.names(cut))


def first_found(items: Iterable[Item]) -> tuple[list[Item], bool]:
    """As many items as are worth counting, and whether there are more."""
    found = list(islice(items, MAX_COUNTED_SEPARATORS + 1))
    return found[:MAX_COUNTED_SEPARATORS], len(found) > MAX_COUNTED_SEPARATORS


def exportable(items: Iterable[Item], cure: str) -> Iterator[Item]:
    """Every item, or a refusal once they are too many to export."""
    for count, item in enumerate(items):
        if count == MAX_EXPORTED_SEPARATORS:
            raise LimitError(f"There are over {count:,} rows, too many to export. {cure}")
        yield item


def _prepared(graph: Graph | str, a: str, b: str) -> tuple[Separators, tuple[int, int]]:
    graph = as_graph(graph)
    if len(graph.known([a, b])) < 2:
        raise DsepError(f"{a} is on both sides of the test. Name two nodes.")
    index = numbered(graph)[1]
    return Separators.of(graph), (index[str(a)], index[str(b)])


def _minimal_cuts(neighbours: Neighbours, a: int, b: int) -> Iterator[int]:
    # Each entry: a's side so far with its neighbours, and the nodes that may never join that side.
    pending = [(neighbours[a], neighbours[b])]
    while pending:
        near, barred = pending.pop()
        cut = _spread(neighbours, b, near) & near  # the minimal cut that lies closest to a's side
        near = _spread(neighbours, a, cut)
        if near & ~cut & barred:
            continue
        for node in bits(cut & ~barred):  # any later cut moves past a first one of these
            pending.append((near | neighbours[node], barred))
            barred |= 1 << node
        yield cut


def _smallest_cut(neighbours: Neighbours, a: int, b: int) -> int:
    """Add routes that share no node until none fits; by Menger's theorem, each has one to cut."""
    before: dict[int, int] = {}  # for each node on a route, the node before it
    while True:
        entered, entered_from, left_by = 1 << a, dict[int, int](), {a: a}
        for node in (pending := [a]):
            for neighbour in bits(neighbours[node] & ~entered):
                entered_from[neighbour] = node
                # To take a node that is on a route, the node before it must go on by another way.
                if (onward := before.get(neighbour, neighbour)) not in left_by:
                    left_by[onward] = neighbour
                    pending.append(onward)
            entered |= neighbours[node]
            if b in entered_from:
                break
        else:
            return entered & ~sum(1 << node for node in left_by)
        while node != a:
            taken = left_by[node]
            node = before[taken] = entered_from[taken]


def _spread(neighbours: Neighbours, start: int, walls: int) -> int:
    """The nodes that `start` reaches without passing a wall, and the walls that it meets."""
    reached, done = neighbours[start], walls
    while fresh := reached & ~done:
        done |= fresh
        while fresh:
            node = fresh.bit_length() - 1
            fresh ^= 1 << node
            reached |= neighbours[node]
    return reached
