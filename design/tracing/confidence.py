"""Confidence in each step and each link of a theory, before the findings and after them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.model.clues import Clue, Source
from dsep.design.model.nodes import Node
from dsep.design.query.expressions import Apply, Constant, Outcome, deciding_nodes, mentioned
from dsep.design.query.variables import Value, Variable
from dsep.design.value.case import Case, ModelCase
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.errors import LimitError
from dsep.graph import Edge
from dsep.results import Result
from dsep.wording import listing, number


class Claim(NamedTuple):
    """A step, that `node` has a value; or a link, that `cause` raises or lowers it in this case.

    A link holds the node's other causes as they are. Each chance is `before` the findings or `now`.
    """

    kind: str
    cause: str | None
    node: str
    claim: Value
    before: float
    now: float


@dataclass(frozen=True, repr=False)
class Confidence(Result):
    """`weakest` is the weakest link of the strongest chain from the query's cause to its outcome.

    The links `left_out` have too many causes beside them to be worked out. The causes of those
    that are `bypassed` also reach the same effects by other ways.
    """

    row_type = Claim

    steps: tuple[Claim, ...]
    links: tuple[Claim, ...]
    weakest: Claim | None
    titles: Mapping[str, str]
    left_out: tuple[Edge, ...] = ()
    bypassed: frozenset[Edge] = frozenset()

    def records(self) -> tuple[Claim, ...]:
        """The steps in causal order, then the links."""
        return self.steps + self.links

    def words(self, claim: Claim) -> str:
        """A step or a link, by its labels."""
        if claim.cause is None:
            return f"{self.titles[claim.node]} is {claim.claim}"
        how = "directly " * ((claim.cause, claim.node) in self.bypassed)
        return f"{self.titles[claim.cause]} {how}{claim.claim} {self.titles[claim.node]}"

    def blocks(self) -> Iterator[Block]:
        """The weakest link, then every step and link."""
        if self.weakest:
            chance = number(self.weakest.now)
            yield f"The weakest link is that {self.words(self.weakest)}: its chance is {chance}."
        has_moved = any(abs(each.now - each.before) > 1e-12 for each in self.records())
        headers = ["before the findings", "now"] if has_moved else ["chance"]
        for kind, claims in (("step", self.steps), ("link, in this case", self.links)):
            rows: list[list[Cell]] = [
                [self.words(each), *[each.before, each.now][-len(headers) :]]
                for each in claims[:SHOWN_ROWS]
            ]
            if rows:
                yield Table([kind, *headers], rows, len(claims) - len(rows))
        if self.left_out:
            links = listing(f"{self.titles[a]} to {self.titles[b]}" for a, b in self.left_out)
            yield f"Too many causes meet to work out the links from {links}."


def confidence(now: Case, before: Case) -> Confidence:
    """The nodes that bear on the query or have evidence, and the links that decide the query."""
    names = list(dict.fromkeys(name for case in now.models for name in _steps(case)))
    edges = list(dict.fromkeys(edge for case in now.models for edge in _links(case)))
    later = _chances(now, names, edges)
    earlier = (
        later if before.evidence.facts == now.evidence.facts else _chances(before, names, edges)
    )
    nodes = {name: node for case in now.models for name, node in case.model.nodes.items()}
    steps, links = [], []
    for name in filter(later.__contains__, names):
        values = nodes[name].variable.values
        at = 1 if len(values) == 2 else int(later[name].argmax())
        chances = float(earlier[name][at]), float(later[name][at])
        steps.append(Claim("step", None, name, values[at], *chances))
    for edge in (edge for edge in edges if edge in later and edge in earlier):
        at = int(later[edge][1] + earlier[edge][1] > later[edge][0] + earlier[edge][0] + 1e-12)
        chances = float(earlier[edge][at]), float(later[edge][at])
        links.append(Claim("link", *edge, ("raises", "lowers")[at], *chances))
    titles = {name: node.clue.phrase for name, node in nodes.items()}
    left_out = tuple(edge for edge in edges if edge not in later or edge not in earlier)
    bypassed = frozenset(edge for case in now.models for edge in _bypassed(case, edges))
    return Confidence(tuple(steps), tuple(links), _weakest(links, now), titles, left_out, bypassed)


def _steps(case: ModelCase) -> list[str]:
    graph = case.model.graph
    subjects = (mentioned(clue.truth) for clue in case.items.values())
    wanted = deciding_nodes(graph, case.query).union(*subjects, case.evidence.sought)
    return [name for name in graph.nodes if name in wanted]


def _links(case: ModelCase) -> list[Edge]:
    """Those on the way from the cause to the outcome, or else all into the query's θ set."""
    graph, cause = case.model.graph, case.screen(()).cause
    deciding = deciding_nodes(graph, case.query)
    sources = graph.nodes if cause is None else graph.descendants(cause)
    return [(a, b) for a, b in graph.edges if b in deciding and a in sources]


def _bypassed(case: ModelCase, edges: list[Edge]) -> Iterator[Edge]:
    graph = case.model.graph
    for cause, effect in set(edges).intersection(graph.edges):
        others = set(graph.parents(effect)) - {cause}
        if others and cause in graph.ancestors(others):
            yield cause, effect


def _chances(case: Case, names: list[str], edges: list[Edge]) -> dict[str | Edge, Floats]:
    """Of each value of each node, and that each link raises or lowers its effect.

    Under rivals these are the mixture's. A step that some theory lacks is left out, and a link
    that a theory lacks does not work under it.
    """
    weights = case.tabulate().weights if len(case.models) > 1 else [1.0]
    each = [
        (w, dict(_under(c, names, edges))) for w, c in zip(weights, case.models, strict=True) if w
    ]
    keys: list[str | Edge] = [*names, *edges]
    shared = [key for key in keys if all(key in found for _, found in each)]
    alike = [key for key in shared if len({len(found[key]) for _, found in each}) == 1]
    return {key: np.sum([weight * found[key] for weight, found in each], axis=0) for key in alike}


def _under(
    case: ModelCase, names: list[str], edges: list[Edge]
) -> Iterator[tuple[str | Edge, Floats]]:
    nodes, case = case.model.nodes, replace(case, query=Constant(1), names=None)
    tables = case.infallible().pooled([name for name in names if name in nodes])
    yield from ((name, table[0, 0]) for name, table in tables.each.items())
    into: dict[str, list[Edge]] = {}
    for cause, effect in edges:
        if effect in nodes and cause in nodes[effect].parents:
            into.setdefault(effect, []).append((cause, effect))
        else:
            yield (cause, effect), np.zeros(2)
    # Each link takes two more copies of its effect, so a pass has just one link into each node.
    for turn in zip_longest(*into.values()):
        asked = {f"{a} -> {b}": (a, b) for a, b in filter(None, turn)}
        links = {name: _link(name, nodes[a], nodes[b]) for name, (a, b) in asked.items()}
        with suppress(LimitError):
            tables = replace(case, items={**case.items, **links}).pooled(list(links))
            yield from ((asked[name], table[0, 0, :2]) for name, table in tables.each.items())


def _link(name: str, cause: Node, effect: Node) -> Clue:
    """A clue that would show whether the cause raises the effect, lowers it, or does neither."""
    others = [(parent, Outcome(parent)) for parent in effect.parents if parent != cause.name]
    high, low = (
        Outcome(effect.name, tuple(sorted([(cause.name, level), *others])))
        for level in (cause.variable.size - 1, 0)
    )
    about = Apply("+", (Apply(">", (high, low)), Apply("-", (Apply("<", (high, low)),))))
    return Clue(about, Variable(name, (0, 1, 2)), Source((1, -1, 0), np.eye(3)), subject=name)


def _weakest(links: list[Claim], case: Case) -> Claim | None:
    """Along the chain whose weakest link is strongest: a side path that fails costs nothing."""
    screen = case.models[0].screen(())
    if screen.cause is None:
        return None
    joined: set[str | None] = {screen.cause}
    # Taken strongest first, the link that completes a chain is the weakest of the strongest one.
    taken: dict[str | None, list[str]] = {}
    for link in sorted(links, key=lambda link: -round(link.now, 12)):
        taken.setdefault(link.cause, []).append(link.node)
        for node in (reached := [link.node] * (link.cause in joined)):
            if node not in joined:
                joined.add(node)
                reached += taken.get(node, ())
        if screen.outcome in joined:
            return link
    return None
