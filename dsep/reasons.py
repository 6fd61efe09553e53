"""Why a clue can or cannot be informative: open paths, blockers, and what would open the way."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Literal

from dsep.errors import DsepError
from dsep.formats.spelling import quoted
from dsep.graph import Graph, Names, as_graph
from dsep.paths import OpenPath, Step, open_paths
from dsep.sweep import Ball, Move, numbered, sweep
from dsep.wording import listing

Verdict = Literal["observed", "separated", "connected"]

NAMED_NODES = 4
"""How many blockers, or further observations, a sentence names."""


class Reasons:
    """The graph's verdict on any clue, with its grounds. A clue is a node or a set of nodes.

    Each kind of ground is worked out when first asked for, and then for all clues at once.
    `candidates` are the nodes that could still be observed (by default, all that are not latent),
    and `labels` are what sentences call the nodes, beside the graph's own.

    >>> reasons = Reasons(Graph.parse("X -> K -> Y <- Q"), "Q")
    >>> reasons.verdict("K"), reasons.blockers("K"), reasons.openers("K")
    ('separated', ('Y',), (('Y',),))
    >>> print(Reasons(reasons.graph, "Q", "Y").path("X"))
    X -> K -> Y <- Q
    """

    def __init__(
        self,
        graph: Graph | str,
        query: Names,
        given: Names = (),
        *,
        candidates: Names | None = None,
        labels: Mapping[str, str] | None = None,
    ) -> None:
        graph = as_graph(graph)
        self.graph, self.query, self.given = graph, graph.known(query), graph.known(given)
        offered = frozenset(graph.nodes) if candidates is None else graph.known(candidates)
        self.candidates = offered - graph.latent - self.given - self.query
        self.labels = titles(graph, labels)
        self._adjacency, self._index = numbered(graph)
        self._sources = self._numbers(self.query)
        self._observed = dict.fromkeys(self._numbers(self.given), 1)
        self._neighbourhoods: dict[tuple[int, ...], list[int]] = {}

    def verdict(self, clue: Names) -> Verdict:
        """Whether the clue is already observed, or else d-separated from the query or not."""
        if not (members := self._numbers(clue)):
            return "observed"
        if any(self._reached[node] for node in members):
            return "connected"
        return "observed" if all(node in self._observed for node in members) else "separated"

    def path(self, clue: Names) -> OpenPath | None:
        """A short open path from the clue to the query, if there is any."""
        return self._step(clue).path() if self.verdict(clue) == "connected" else None

    def blockers(self, clue: Names) -> tuple[str, ...]:
        """Where the paths from a separated clue to the query are stopped, in causal order.

        Each blocker is an observed node or an unobserved collider, and every path runs through
        one. If nothing would open the clue, they are the blocks that no observation would lift.
        There are none if there is no path at all.
        """
        if self.verdict(clue) != "separated":
            return ()
        members = [node for node in self._numbers(clue) if node not in self._observed]
        if len(members) == 1:
            return self._frontiers[members[0]]
        found = {blocker for node in members for blocker in self._frontiers[node]}
        return tuple(sorted(found, key=self._index.__getitem__))

    def openers(self, clue: Names, *, limit: int | None = 20) -> tuple[tuple[str, ...], ...]:
        """The smallest sets of further observations that would connect a separated clue.

        There are none if nothing would. They can be very many, so only `limit` are returned.
        """
        return tuple(islice(self._smallest_sets(clue), limit))

    def sentence(self, clue: Names) -> str:
        """The reason for the clue's verdict, in words."""
        verdict = self.verdict(clue)
        if verdict == "observed":
            return "It is already known."
        if verdict == "separated":
            return self._why_separated(clue)
        if not (step := self._step(clue)).length:
            return "It is itself part of the query."
        return f"An open path joins it to the query: {step.abbreviated(self.label)}."

    def label(self, node: str) -> str:
        """What sentences call `node`."""
        return self.labels.get(node) or quoted(node)

    def _why_separated(self, clue: Names) -> str:
        if not (blockers := self.blockers(clue)):
            return "No path joins it to the query, whatever else is seen."
        grounds = []
        if known := [node for node in blockers if node in self.given]:
            grounds.append(f"by what is already known ({self._listed(known)})")
        if colliders := [node for node in blockers if node not in self.given]:
            grounds.append(f"where arrows collide at {self._listed(colliders)}")
        blocked = f"Every path to the query is blocked {' or '.join(grounds)}."
        if (node := self._nearest(clue)) is None:
            return f"{blocked} No further clue would open one."
        if (size := self._openings[node][0]) > NAMED_NODES:
            return f"{blocked} It could be informative only once {size:,} more nodes are seen."
        needed = [node := self._openings[node][1] for _ in range(size)]
        names = self._listed([self.graph.nodes[place] for place in sorted(needed)])
        return f"{blocked} It could be informative once {names} {'are' if size > 1 else 'is'} seen."

    def _listed(self, nodes: list[str]) -> str:
        named = [self.label(node) for node in nodes[: NAMED_NODES + 1]]
        return listing([*named, *nodes[NAMED_NODES + 1 :]], limit=NAMED_NODES)

    def _numbers(self, names: Names) -> list[int]:
        if isinstance(names, str) and names in self._index:
            return [self._index[names]]
        return sorted(self._index[node] for node in self.graph.known(names))

    def _step(self, clue: Names) -> Step:
        steps = (self._steps[node] for node in self._numbers(clue) if self._reached[node])
        return min(steps, key=lambda step: step.length)

    def _nearest(self, clue: Names) -> int | None:
        """The member of the clue that the fewest further observations would connect."""
        members = (node for node in self._numbers(clue) if node in self._openings)
        return min(members, key=lambda node: self._openings[node][0], default=None)

    def _smallest_sets(self, clue: Names) -> Iterator[tuple[str, ...]]:
        """A smallest set is a chain of colliders, each connected to the next and costing one less.

        Were any of them no collider on the joined path, a smaller set would do.
        """
        if self.verdict(clue) != "separated" or (nearest := self._nearest(clue)) is None:
            return
        size = self._openings[nearest][0]
        chain: list[int] = []
        choices = [iter(self._colliders_beside(tuple(self._numbers(clue)), size - 1))]
        while choices:
            del chain[len(choices) - 1 :]
            if (node := next(choices[-1], None)) is None:
                choices.pop()
                continue
            chain.append(node)
            if len(chain) == size:
                yield tuple(self.graph.nodes[place] for place in sorted(chain))
            else:
                choices.append(iter(self._colliders_beside((node,), size - 1 - len(chain))))

    def _colliders_beside(self, nodes: tuple[int, ...], cost: int) -> list[int]:
        """The candidates connected to `nodes` that `cost` observations connect to the query."""
        if nodes not in self._neighbourhoods:
            reached = sweep(self._adjacency, nodes, self._observed)
            self._neighbourhoods[nodes] = [node for node in self._layers[cost] if reached[node]]
        return self._neighbourhoods[nodes]

    @cached_property
    def _reached(self) -> list[int]:
        return sweep(self._adjacency, self._sources, self._observed)

    @cached_property
    def _steps(self) -> dict[int, Step]:
        moves: list[Move] = []
        Ball(self._adjacency, self._observed).roll(self._sources, moves)
        sources = [node for node in self._sources if node not in self._observed]
        return open_paths(self.graph.nodes, sources, moves)

    @cached_property
    def _openings(self) -> dict[int, tuple[int, int]]:
        """For each node that can be connected: how many observations it takes, and the last."""
        ball = Ball(self._adjacency, self._observed)
        candidates = set(self._numbers(self.candidates))
        found: dict[int, tuple[int, int]] = {}
        # Observing a candidate sends the ball on from it, as from one more source.
        for sources, cost in (pending := [(self._sources, 0)]):
            moves: list[Move] = []
            ball.roll(sources, moves)
            for _, _, node in moves:
                if node not in found and node not in self._observed:
                    found[node] = cost, sources[0]
                    if node in candidates:
                        pending.append(([node], cost + 1))
        return found

    @cached_property
    def _layers(self) -> dict[int, list[int]]:
        """The candidates, by how many observations connect them."""
        candidates = set(self._numbers(self.candidates))
        layers: dict[int, list[int]] = {}
        for node, (cost, _) in self._openings.items():
            if node in candidates:
                layers.setdefault(cost, []).append(node)
        return layers

    @cached_property
    def _frontiers(self) -> dict[int, tuple[str, ...]]:
        """Each separated node's blockers."""
        connected = {node for node, reached in enumerate(self._reached) if reached}
        return self._borders(connected) | self._borders(connected | self._openings.keys())

    def _borders(self, reached: set[int]) -> dict[int, tuple[str, ...]]:
        """For each node that the ball misses, where its part of the graph meets the ball's part."""
        parents, children, observed = (
            self._adjacency.parents,
            self._adjacency.children,
            self._observed,
        )
        inside = reached | {child for node in reached for child, _ in children[node]}
        inside |= {parent for node in inside for parent, _ in parents[node] if parent in observed}
        inside.update(self._sources)
        frontiers: dict[int, tuple[str, ...]] = {}
        for start in range(len(parents)):
            if start in inside or start in frontiers:
                continue
            seen = {start}
            for node in (part := [start]):
                for neighbour, _ in (*parents[node], *children[node]):
                    if neighbour not in seen:
                        seen.add(neighbour)
                        if neighbour not in inside:
                            part.append(neighbour)
            names = tuple(self.graph.nodes[node] for node in sorted(seen & inside))
            frontiers.update(dict.fromkeys(part, names))
        return frontiers


def titles(graph: Graph, labels: Mapping[str, str] | None) -> dict[str, str]:
    """What to call nodes, where not by their names: `labels`, or else the graph's own."""
    return {node: f"{label} ({node})" for node, label in graph.labels.items()} | dict(labels or {})


def chosen_clues(graph: Graph, clues: Names | None, *, unless: frozenset[str]) -> list[str]:
    """`clues` in causal order, or else every observable node that is not among `unless`."""
    chosen = (
        set(graph.nodes) - graph.latent - unless
        if clues is None
        else check_observable(graph, clues)
    )
    return [node for node in graph.nodes if node in chosen]


def check_observable(graph: Graph, names: Names) -> frozenset[str]:
    """`names` as a set, or an error for one that is latent or no node."""
    nodes = graph.known(names)
    if hidden := nodes & graph.latent:
        raise DsepError(f"{min(hidden)} is latent, so it cannot be a clue. Leave it out.")
    return nodes
