"""What defines a family, with the nodes as the numbers 0, 1, 2, ..."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from dsep.formats.spelling import spellings
from dsep.graph import Edge, Graph

Pair = tuple[int, int]

CONNECTIVITIES = ("any", "no_isolated_node", "weakly_connected")


@dataclass(frozen=True)
class Rules:
    """Which graphs belong to a family, and which nodes play which part in them.

    Graphs are ordered as binary numbers over `optional`, the most significant edge first. A clue's
    informativeness is judged given each subset of `over`.
    """

    nodes: tuple[str, ...]
    required: tuple[Pair, ...]
    optional: tuple[Pair, ...]
    ancestry: tuple[Pair, ...]
    connectivity: str
    labelled: bool
    clues: tuple[int, ...]
    cause: tuple[int, ...]
    outcome: tuple[int, ...]
    query: tuple[int, ...]
    latent: tuple[int, ...]
    over: tuple[int, ...]

    @property
    def has_roles(self) -> bool:
        """Whether enough parts are named to give the clues roles."""
        return bool(self.clues and self.cause and self.outcome)

    @property
    def has_labels(self) -> bool:
        """Whether enough parts are named to judge informativeness."""
        return bool(self.clues and self.query)

    @cached_property
    def spelled(self) -> dict[str, str]:
        """Each node's name, as a graph's text spells it."""
        return spellings(self.nodes)

    def names(self, nodes: Iterable[int]) -> tuple[str, ...]:
        """The names of these nodes."""
        return tuple(self.nodes[node] for node in nodes)

    def edges(self, chosen: Iterable[Pair]) -> tuple[Edge, ...]:
        """The chosen optional edges and the required ones, by name."""
        return tuple((self.nodes[a], self.nodes[b]) for a, b in (*chosen, *self.required))

    def graph(self, edges: Iterable[Edge]) -> Graph:
        """The member with these edges."""
        return Graph(
            edges,
            nodes=self.nodes,
            latent=self.names(self.latent),
            exposure=self.names(self.cause),
            outcome=self.names(self.outcome),
        )

    def relabellings(self) -> Iterator[dict[int, int]]:
        """Each way to swap the clues' names, other than leaving them be."""
        for order in permutations(self.clues):
            if order != self.clues:
                yield {n: n for n in range(len(self.nodes))} | dict(
                    zip(self.clues, order, strict=True)
                )


@dataclass(frozen=True)
class Filter:
    """What one of `clues` must do for a graph to be kept.

    `informative` maps subsets of `over`, by number, to whether the clue is informative given them.
    """

    clues: tuple[int, ...]
    roles: tuple[str, ...]
    informative: tuple[tuple[int, bool], ...]
