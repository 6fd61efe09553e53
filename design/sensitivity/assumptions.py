"""What a model rules out: its restrictions, and the arrows and confounds that it lacks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, combinations, zip_longest
from typing import Any

from dsep.design.model.causal import CausalModel
from dsep.design.model.nodes import Node
from dsep.graph import Graph


@dataclass(frozen=True)
class Assumption:
    """One thing that a model takes for granted about `node`.

    `subject` is the other node of a sign or of an absent link, or else a selector. A share
    without one stands for the types to which the stated shares leave nothing.
    `keys` are those of the node that lift a restriction. Among rivals, one `theory` makes it.
    """

    kind: str
    node: str
    subject: str = ""
    keys: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    theory: str = ""

    @property
    def change(self) -> str:
        """The edit that gives the assumption up."""
        node, subject = self.node, self.subject
        edit = {
            "sign": f"unsign {subject} -> {node}",
            "drop": f'restore "{subject}" to {node}',
            "keep": f"lift the keep of {node}",
            "share": f'allow "{subject}" in {node}' if subject else f"allow other types in {node}",
            "strengths": f"let the causes of {node} interact",
            "chances": f"soften the chances of 0 and 1 of {node}",
            "coupling": f"try the other coupling of {node}",
            "arrow": f"add {subject} -> {node}",
            "confound": f"add {subject} <-> {node}",
        }[self.kind]
        return f"{edit} in {self.theory}" if self.theory else edit

    def added_to(self, graph: Graph) -> Graph:
        """`graph` with this absent arrow or confound."""
        link = (self.subject, self.node)
        if self.kind == "arrow":
            return graph.replace(edges=[*graph.edges, link])
        return graph.replace(confounds=[*graph.confounds, link])


def assumptions(model: CausalModel, focus: Iterable[str] = ()) -> Iterator[Assumption]:
    """Every assumption, those nearest to the nodes in `focus` first.

    Restrictions and absent links take turns. Links among `focus` lead, and then those between the
    nodes that are closest to each other.

    >>> model = CausalModel("X -> M -> Y").with_signs("Y", M="+")
    >>> [each.change for each in assumptions(model, "XY")]
    ['unsign M -> Y', 'add X -> Y', 'add X <-> Y', 'add X <-> M', 'add M <-> Y']
    """
    graph, wanted = model.graph, set(focus) & model.nodes.keys()
    neighbours: dict[str, set[str]] = {name: set() for name in graph.nodes}
    for a, b in (*graph.edges, *graph.confounds):
        neighbours[a].add(b)
        neighbours[b].add(a)
    distance = {name: far for far, ring in enumerate(_rings(neighbours, wanted)) for name in ring}
    names = sorted(graph.nodes, key=lambda name: distance.get(name, math.inf))
    restrictions = (each for name in names for each in _restrictions(model.nodes[name]))
    leading = list(combinations(names[: len(wanted)], 2))
    others = (pair for pair in _closest_pairs(neighbours, names) if not wanted.issuperset(pair))
    links = (each for pair in chain(leading, others) for each in absent_links(graph, *pair))
    return filter(None, chain.from_iterable(zip_longest(restrictions, links)))


def absent_links(graph: Graph, a: str, b: str) -> Iterator[Assumption]:
    """The arrows and the confound that could be added between two nodes without a cycle."""
    for cause, effect in ((a, b), (b, a)):
        if cause not in graph.parents(effect) and effect not in graph.ancestors(cause):
            yield Assumption("arrow", effect, cause)
    if (min(a, b), max(a, b)) not in graph.confounds:
        first, second = sorted((a, b), key=graph.nodes.index)
        yield Assumption("confound", second, first)


def _restrictions(node: Node) -> Iterator[Assumption]:
    for each in node.beliefs.restrictions():
        yield Assumption(each.key, node.name, each.subject, each.keys)
    if node.beliefs.open_coupling == "independent":  # it rules nothing out, but is a choice
        yield Assumption("coupling", node.name, keys={"coupling": "monotone"})


def _rings(neighbours: Mapping[str, set[str]], centre: set[str]) -> Iterator[set[str]]:
    """`centre`, the nodes one link away from it, those two links away, and so on."""
    reached, ring = set(centre), centre
    while ring:
        yield ring
        ring = set().union(*(neighbours[name] for name in ring)) - reached
        reached |= ring


def _closest_pairs(
    neighbours: Mapping[str, set[str]], names: list[str]
) -> Iterator[tuple[str, str]]:
    """Every pair of nodes, by the number of links between them and then in the order of `names`."""
    place = {name: at for at, name in enumerate(names)}
    seen = set()
    for rings in zip_longest(*(_rings(neighbours, {name}) for name in names), fillvalue=set()):
        for a, ring in zip(names, rings, strict=True):
            for b in sorted((b for b in ring if place[b] > place[a]), key=place.__getitem__):
                seen.add((a, b))
                yield a, b
    yield from (pair for pair in combinations(names, 2) if pair not in seen)
