"""Proposition 1 on a model's own θ graph: which clues could bear on the query at all."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from dsep.design.inference.case import Case
from dsep.design.inference.evidence import Sighting
from dsep.design.query.expressions import deciding_nodes, outcomes
from dsep.graph import Edge, Graph, theta
from dsep.reasons import Reasons


@dataclass(frozen=True)
class Screen:
    """A case as a question of d-separation: what is connected to `query`, once `given` is seen?

    Evidence that does not fix a node's value is an observed child of whatever decides it: a
    fallible report of its clue, `X==Y` of X and Y, a counterfactual of its θ set.
    """

    graph: Graph
    query: frozenset[str]
    given: frozenset[str]
    labels: dict[str, str]
    cause: str | None
    outcome: str | None

    def reasons(self, candidates: Iterable[str]) -> Reasons:
        """Each clue's verdict and its grounds, where `candidates` could yet be seen."""
        return Reasons(
            self.graph, self.query, self.given, candidates=candidates, labels=self.labels
        )


def screen(case: Case) -> Screen:
    """The graph, the query's θ set and the observed nodes of `case`."""
    model, observed = case.model, case.evidence.observed
    graph, edges = model.theta_graph, list(_evidence_edges(case, observed))
    if edges:
        graph = graph.replace(edges=[*graph.edges, *edges])
    query = frozenset(map(theta, deciding_nodes(model.graph, case.query)))
    labels = {fact: fact for _, fact in edges}
    return Screen(graph, query, frozenset([*observed, *labels]), labels, *_roles(case))


def worded_screen(case: Case) -> Screen:
    """The screen, with its nodes called what people call them."""
    found, nodes = screen(case), case.model.nodes
    titles = {name: node.title for name, node in nodes.items()}
    types = {theta(name): f"the type of {name}" for name in nodes}
    return replace(found, labels=found.labels | titles | types)


def _roles(case: Case) -> tuple[str | None, str | None]:
    """The cause and the outcome, if the query is about the effect of one node on another."""
    pairs = {(name, each.node) for each in outcomes(case.query) for name, _ in each.world}
    return pairs.pop() if len(pairs) == 1 and len(set(*pairs)) == 2 else (None, None)


def _evidence_edges(case: Case, observed: dict[str, int]) -> Iterator[Edge]:
    for fact in case.evidence.facts:
        if isinstance(fact, Sighting):
            if fact.node not in observed:
                yield fact.node, f"({fact.text})"
            continue
        for outcome in outcomes(fact.statement):
            if outcome.world:
                deciding = deciding_nodes(case.model.graph, outcome)
                yield from ((theta(node), f"({fact.text})") for node in deciding)
            else:
                yield outcome.node, f"({fact.text})"
