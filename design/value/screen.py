"""Proposition 1 on a model's own θ graph: which clues could bear on the query at all."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from dsep.design.inference.evidence import Evidence, Observation
from dsep.design.model.causal import CausalModel
from dsep.design.query.expressions import Expression, deciding_nodes, outcomes
from dsep.graph import Edge, Graph, theta
from dsep.reasons import Reasons

if TYPE_CHECKING:
    from dsep.verdicts import ClueVerdicts


@dataclass(frozen=True)
class Screen:
    """A case as a question of d-separation: what is connected to `query`, once `given` is seen?

    Evidence that does not fix a node's value is an observed child of whatever decides it: a
    fallible report of its clue, `X==Y` of X and Y, a counterfactual of its θ set. `labels` name
    those children, and `candidates` are the clues that could yet be seen.
    """

    model: CausalModel
    graph: Graph
    query: frozenset[str]
    given: frozenset[str]
    candidates: tuple[str, ...]
    labels: dict[str, str]
    cause: str | None
    outcome: str | None

    @cached_property
    def reasons(self) -> Reasons:
        """Each clue's verdict and its grounds."""
        return Reasons(
            self.graph, self.query, self.given, candidates=self.candidates, labels=self.labels
        )

    def is_connected(self, clue: str) -> bool:
        """Whether the clue can be informative on its own."""
        return self.reasons.verdict(clue) == "connected"

    def can_matter(self, clue: str) -> bool:
        """Whether it can be informative on its own, or beside other candidates."""
        return self.is_connected(clue) or bool(self.reasons.openers(clue, limit=1))

    def why_separated(self, clues: Sequence[str]) -> str:
        """The grounds on which these clues teach nothing, in words."""
        return self.reasons.sentence(clues)

    @property
    def titles(self) -> dict[str, str]:
        """What people call each node of `graph`."""
        nodes = self.model.nodes
        titles = {name: node.title for name, node in nodes.items()}
        return self.labels | titles | {theta(name): f"the type of {name}" for name in nodes}

    def verdicts(self) -> ClueVerdicts:
        """The verdict on each candidate, as a result."""
        from dsep.verdicts import clue_verdicts

        roles = {"cause": self.cause, "outcome": self.outcome}
        asked = {"given": self.given, "clues": self.candidates, "labels": self.titles}
        return clue_verdicts(self.graph, self.query, **asked, **roles)  # type: ignore[arg-type]


def screen(
    model: CausalModel, query: Expression, evidence: Evidence, candidates: Iterable[str]
) -> Screen:
    """The graph, the query's θ set and the observed nodes of a case."""
    graph, edges = model.theta_graph, list(_evidence_edges(model.graph, evidence))
    if edges:
        graph = graph.replace(edges=[*graph.edges, *edges])
    thetas = frozenset(map(theta, deciding_nodes(model.graph, query)))
    labels = {fact: fact for _, fact in edges}
    given = frozenset([*evidence.observed, *labels])
    return Screen(model, graph, thetas, given, tuple(candidates), labels, *_roles(query))


def _roles(query: Expression) -> tuple[str | None, str | None]:
    """The cause and the outcome, if the query is about the effect of one node on another."""
    pairs = {(name, each.node) for each in outcomes(query) for name, _ in each.world}
    return pairs.pop() if len(pairs) == 1 and len(set(*pairs)) == 2 else (None, None)


def _evidence_edges(graph: Graph, evidence: Evidence) -> Iterator[Edge]:
    for fact in evidence.facts:
        if isinstance(fact, Observation):
            if fact.node not in evidence.observed:
                yield fact.node, f"({fact.text})"
            continue
        for outcome in outcomes(fact.statement):
            if outcome.world:
                deciding = deciding_nodes(graph, outcome)
                yield from ((theta(node), f"({fact.text})") for node in deciding)
            else:
                yield outcome.node, f"({fact.text})"
