"""The conditional independencies among observable nodes that a graph implies."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations, islice
from typing import Generic, TypeVar

from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import DsepError, unknown
from dsep.graph import Graph, Names, as_graph, as_names
from dsep.masks import bits
from dsep.results import Result, Row
from dsep.separation import confound_note
from dsep.separators import Separators, exportable, first_found
from dsep.sweep import numbered
from dsep.wording import counted, listing

Side = TypeVar("Side", str, tuple[str, ...])


@dataclass(frozen=True)
class Independence(Generic[Side]):
    """`a` is independent of `b` given `given`. In a Markov basis, `b` is a tuple of nodes."""

    a: str
    b: Side
    given: tuple[str, ...]

    def __str__(self) -> str:
        given = f" | {', '.join(self.given)}" if self.given else ""
        return f"{self.a} _||_ {', '.join(as_names(self.b))}{given}"


@dataclass(frozen=True, repr=False)
class Independencies(Result, Generic[Side]):
    """Statements of independence, found afresh and lazily each time they are iterated."""

    graph: Graph
    description: str
    _search: Callable[[], Iterator[Independence[Side]]]

    row_type = Independence

    def __iter__(self) -> Iterator[Independence[Side]]:
        return self._search()

    def __bool__(self) -> bool:
        return next(iter(self), None) is not None

    def records(self) -> Iterator[Independence[Side]]:
        """One row for each statement."""
        return exportable(self, "Ask for the Markov basis, or for fewer separators of each pair.")

    def summary(self) -> Row:
        """Which statements these are."""
        return {"listed": self.description, **confound_note(self.graph)}

    def blocks(self) -> Iterator[Block]:
        """How many statements there are, and the first of them."""
        found, endless = first_found(self)
        total = counted(len(found), "independence", "independencies")
        if not found:
            yield "The graph implies no independence among its observable nodes."
        else:
            yield f"The graph implies {'over ' * endless}{total}, listing {self.description}."
            shown = [[i.a, listing(as_names(i.b)), listing(i.given)] for i in found[:SHOWN_ROWS]]
            omitted = 0 if endless else len(found) - len(shown)
            yield Table(["node", "is independent of", "given"], shown, omitted)
        if endless:
            yield f"These are the first {SHOWN_ROWS}. The Markov basis says it more briefly."
        yield from confound_note(self.graph).values()


def implied_independencies(
    graph: Graph | str,
    *,
    separators: str = "minimal",
    per_pair: int | None = None,
    given: Names = (),
) -> Independencies[str]:
    """For each pair of observable nodes, in order of name, the observable sets that separate it.

    "minimal" lists every separator from which no node can be spared, as dagitty does, or the first
    `per_pair` of them. "smallest" lists one separator with the fewest nodes. Every
    statement also conditions on `given`, such as the nodes by which the cases were selected.

    >>> [str(item) for item in implied_independencies(Graph.parse("X -> M -> Y <- Z"))]
    ['M _||_ Z', 'X _||_ Y | M', 'X _||_ Z']
    """
    if per_pair is not None and per_pair < 1:
        raise DsepError(f"{per_pair} separators for each pair are too few. Ask for at least 1.")
    most = f"up to {counted(per_pair, 'minimal separator')}" if per_pair else None
    kinds = {"minimal": most or "every minimal separator", "smallest": "one smallest separator"}
    if separators not in kinds:
        raise unknown(separators, "a kind of separator", kinds)
    graph = as_graph(graph)
    search = partial(_pairwise, graph, graph.known(given), separators == "smallest", per_pair)
    return Independencies(graph, f"{kinds[separators]} of each pair", search)


def markov_basis(graph: Graph | str, *, given: Names = ()) -> Independencies[tuple[str, ...]]:
    """Each node is independent of its other non-descendants, given its parents.

    Where causes are hidden, the nodes that share them and those nodes' parents are given too. Any
    pair that can be separated, but is not by this, gets a statement of its own. Every statement
    also conditions on `given`.

    >>> [str(item) for item in markov_basis(Graph.parse("W -> X -> M -> Y"))]
    ['M _||_ W | X', 'Y _||_ W, X | M']
    """
    graph = as_graph(graph)
    search = partial(_local, graph, graph.known(given))
    return Independencies(graph, "the local Markov basis", search)


def _pairwise(
    graph: Graph, given: frozenset[str], smallest: bool, most: int | None
) -> Iterator[Independence[str]]:
    search, index = Separators.of(graph, given), numbered(graph)[1]
    for a, b in combinations(sorted(set(graph.nodes) - graph.latent - given), 2):
        pair = index[a], index[b]
        for cut in [search.smallest(*pair)] if smallest else islice(search.minimal(*pair), most):
            if cut is not None:
                yield Independence(a, b, search.names(cut | search.given))


def _local(graph: Graph, given: frozenset[str]) -> Iterator[Independence[tuple[str, ...]]]:
    search, index = Separators.of(graph, given), numbered(graph)[1]
    separated: dict[int, int] = {}
    blankets: dict[int, int] = {}
    for name, node in index.items():
        if name not in graph.latent and name not in given:
            others = sum(
                1 << n for n, above in enumerate(search.ancestors) if not above >> node & 1
            )
            blankets[node] = search.moral(others | 1 << node)[node] ^ 1 << node
            separated[node] = others & ~(search.hidden | search.given | blankets[node])
            if separated[node]:
                cut = blankets[node] | search.given
                yield Independence(name, search.names(separated[node]), search.names(cut))
    for a, blanket in blankets.items():
        for b in bits(blanket):
            # Nodes are numbered in causal order, so the later one sees every such pair.
            if b < a and not separated[b] >> a & 1:
                for cut in islice(search.minimal(a, b), 1):
                    names = search.names(cut | search.given)
                    yield Independence(graph.nodes[a], (graph.nodes[b],), names)
