"""Proposition 1 on a model's own θ graph: which clues could bear on the query at all."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from dsep.design.inference.evidence import Evidence, Observation, Report
from dsep.design.model.causal import CausalModel
from dsep.design.model.clues import Clue
from dsep.design.query.binding import THEORY, Condition
from dsep.design.query.expressions import Expression, arrows, deciding_nodes, outcomes
from dsep.graph import Edge, Graph, Names, in_order, theta
from dsep.reasons import Reasons
from dsep.results import Result

if TYPE_CHECKING:
    from dsep.doubts import DoubtfulVerdicts
    from dsep.verdicts import ClueVerdicts


class Screen(ABC):
    """What the graph alone says of each clue, whatever the beliefs."""

    @abstractmethod
    def is_connected(self, clue: str) -> bool:
        """Whether the clue can be informative on its own."""

    @abstractmethod
    def can_matter(self, clue: str) -> bool:
        """Whether it can be informative on its own, or beside other candidates."""

    @abstractmethod
    def why_separated(self, clues: Sequence[str]) -> str:
        """The grounds on which these clues teach nothing, in words."""

    @abstractmethod
    def verdicts(self) -> Result:
        """The verdict on each candidate, with its reason."""


@dataclass(frozen=True, eq=False)
class ModelScreen(Screen):
    """A case as a question of d-separation: what is connected to `query`, once `given` is seen?

    Evidence that does not fix a node's value is an observed child of whatever decides it: a
    fallible report of its clue, `X==Y` of X and Y, a counterfactual of its θ set. An item is such a
    child of what it is about, and of its informant. Among rivals, the theory is one more node of
    the query, and a cause of all that is `disputed`.
    """

    model: CausalModel
    expression: Expression
    evidence: Evidence
    items: Mapping[str, Clue]
    candidates: tuple[str, ...]
    disputed: frozenset[str] | None = None

    @cached_property
    def graph(self) -> Graph:
        """The θ graph, with the evidence hung from it."""
        graph, items = self.model.theta_graph, self._items
        edges, hidden = list(self._conditions), []
        for name, item in items.items():
            about = (
                [item.about.name] if isinstance(item.about, Clue) else self._deciders(item.about)
            )
            edges += [(cause, name) for cause in about]
            if item.informant is not None:
                hidden.append(_informant(item.informant.name))
                edges.append((hidden[-1], name))
        if self.disputed is not None:
            hidden.append(THEORY)
            edges += [(THEORY, theta(name)) for name in self.disputed & self.model.nodes.keys()]
            edges += [(THEORY, name) for name in self.disputed & items.keys()]
        if not (edges or items or hidden):
            return graph
        nodes, latent = [*graph.nodes, *items, *hidden], graph.latent.union(hidden)
        edges += graph.edges
        return Graph(
            edges, nodes=nodes, latent=latent, exposure=graph.exposure, outcome=graph.outcome
        )

    @cached_property
    def query(self) -> frozenset[str]:
        """The query's θ set."""
        thetas = frozenset(map(theta, deciding_nodes(self.model.graph, self.expression)))
        return thetas if self.disputed is None else thetas | {THEORY}

    @cached_property
    def given(self) -> frozenset[str]:
        """The nodes of `graph` whose values are known."""
        found = (report.clue.name for report in self.evidence.reports)
        return frozenset([*self.evidence.observed, *found, *(fact for _, fact in self._conditions)])

    @cached_property
    def reasons(self) -> Reasons:
        """Each clue's verdict and its grounds."""
        return self._reasons({fact: fact for _, fact in self._conditions})

    @property
    def titles(self) -> dict[str, str]:
        """What people call each node of `graph`."""
        clues = {**self.model.clues, **self._items}
        titles = {name: clue.title for name, clue in clues.items()}
        types = {theta(name): f"the type of {name}" for name in self.model.nodes}
        return {name: name for name in self.graph.nodes} | titles | types

    @property
    def cause(self) -> str | None:
        """The cause, if the query is about the effect of one node on another."""
        return self._effect[0]

    @property
    def outcome(self) -> str | None:
        """The outcome of such a query."""
        return self._effect[1]

    def is_connected(self, clue: str) -> bool:
        """Whether the clue can be informative on its own."""
        return self.reasons.verdict(clue) == "connected"

    def can_matter(self, clue: str) -> bool:
        """Whether it can be informative on its own, or beside other candidates."""
        return self.is_connected(clue) or bool(self.reasons.openers(clue, limit=1))

    def why_separated(self, clues: Sequence[str]) -> str:
        """The grounds on which these clues teach nothing, in words."""
        return self.reasons.sentence(clues)

    def verdicts(self) -> ClueVerdicts | DoubtfulVerdicts:
        """The verdict on each candidate, with its reason; in each graph, if arrows are doubtful."""
        from dsep.verdicts import clue_verdicts

        if doubtful := [edge for edge, chance in self.model.doubtful.items() if chance < 1]:
            return self._verdicts_in_each_graph(doubtful)
        found = clue_verdicts(
            self.graph,
            self.query,
            given=self.given,
            clues=self.candidates,
            cause=self.cause,
            outcome=self.outcome,
        )
        roles = None if self._items.keys() >= {*self.candidates} else found.roles
        roles = roles and {name: each for name, each in roles.items() if name not in self._items}
        return replace(found, reasons=self._reasons(self.titles), roles=roles)

    def _verdicts_in_each_graph(self, doubtful: list[Edge]) -> DoubtfulVerdicts:
        """Which θ nodes decide a counterfactual depends on the arrows, so the sweep finds them."""
        from dsep.doubts import doubtful_verdicts

        def asked(statement: Expression) -> list[tuple[str, list[str]]]:
            return [(each.node, list(dict(each.world))) for each in outcomes(statement)]

        about = {n: i.about for n, i in self._items.items() if not isinstance(i.about, Clue)}
        about |= {
            f"({f.text})": f.statement for f in self.evidence.facts if isinstance(f, Condition)
        }
        unreal = {name: [each for each in asked(to) if each[1]] for name, to in about.items()}
        absent = {edge for edge in doubtful if not self.model.doubtful[edge]}
        for name, statement in about.items():
            kept = {theta(arrow.effect) for arrow in arrows(statement)}
            absent |= {(type_, name) for type_ in {*map(theta, self.model.nodes)} - kept}
        return doubtful_verdicts(
            self.graph.replace(edges=set(self.graph.edges) - absent),
            [edge for edge in doubtful if edge not in absent],
            [theta(arrow.effect) for arrow in arrows(self.expression)],
            outcomes=asked(self.expression),
            given=self.given,
            about={name: each for name, each in unreal.items() if each},
            clues=self.candidates,
            labels=self.titles,
        )

    def _reasons(self, labels: Mapping[str, str]) -> Reasons:
        asked = self.graph, self.query, self.given
        if not self._items:
            return Reasons(*asked, candidates=self.candidates, labels=labels)
        return _ItemReasons(self, self._items)

    @cached_property
    def _effect(self) -> tuple[str | None, str | None]:
        pairs = {(name, each.node) for each in outcomes(self.expression) for name, _ in each.world}
        return pairs.pop() if len(pairs) == 1 and len(set(*pairs)) == 2 else (None, None)

    @cached_property
    def _items(self) -> dict[str, Clue]:
        return {name: clue for name, clue in self.items.items() if clue.is_item}

    @cached_property
    def _conditions(self) -> list[Edge]:
        """The arrows into each fact that fixes no node's value and is no item."""
        edges = []
        for fact in self.evidence.facts:
            if isinstance(fact, Observation):
                causes = [] if fact.node in self.evidence.observed else [fact.node]
            else:
                causes = [] if isinstance(fact, Report) else list(self._deciders(fact.statement))
            edges += [(cause, f"({fact.text})") for cause in causes]
        return edges

    def _deciders(self, statement: Expression) -> Iterator[str]:
        yield from (theta(arrow.effect) for arrow in arrows(statement))
        for outcome in outcomes(statement):
            if outcome.world:
                yield from map(theta, deciding_nodes(self.model.graph, outcome))
            else:
                yield outcome.node


def _informant(name: str) -> str:
    return f"the reliability of {name}"


class _ItemReasons(Reasons):
    """Reasons in which an item's verdict is put in words that need no θ."""

    def __init__(self, screen: ModelScreen, items: Mapping[str, Clue]) -> None:
        labels = screen.titles
        for name, node in screen.model.nodes.items():
            how = "how {} responds to its causes" if node.parents else "what decides {}"
            labels[theta(name)] = how.format(node.clue.phrase)
        asked = screen.graph, screen.query, screen.given
        super().__init__(*asked, candidates=screen.candidates, labels=labels)
        self.items = items

    def sentence(self, clue: Names) -> str:
        """The reason for the clue's verdict, in words."""
        name, *others = in_order(clue)
        if others or name not in self.items or self.verdict(name) == "observed":
            return super().sentence(clue)
        item, path = self.items[name], self.path(name)
        about = f"It is about {item.subject}."
        if path is None:
            return f"{about} {super().sentence(clue)}"
        if item.informant and path.nodes[1] == _informant(item.informant.name):
            return f"{about} It tests {path.nodes[1]}, on which {self.label(path.nodes[2])} rests."
        return f"{about} It bears on {self.label(path.nodes[-1])}."
