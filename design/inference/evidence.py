"""What is known about a case: conditions that are certain, and findings that may not be."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.model.clues import NOTHING
from dsep.design.model.nodes import Node
from dsep.design.query.binding import Condition
from dsep.design.query.expressions import Expression, evaluate, outcomes
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import Value, spelled
from dsep.wording import listing


@dataclass(frozen=True, eq=False)
class Sighting:
    """Evidence about one node of the real world: its chance at each of the node's levels."""

    text: str
    node: str
    likelihood: Floats


Fact = Sighting | Condition


@dataclass(frozen=True, eq=False)
class Evidence:
    """`facts` in the order given. `sought` are the nodes already looked for, even in vain."""

    facts: tuple[Fact, ...] = ()
    sought: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls, nodes: Mapping[str, Node], given: Iterable[Condition], findings: Mapping[str, Value]
    ) -> Evidence:
        """The evidence of `given` and of findings, each a value of its node or `NOTHING`."""
        facts = [_simplest(condition, nodes) for condition in given]
        for name, report in findings.items():
            node = nodes[name]
            if report != NOTHING or NOTHING in node.variable.values:
                chances = node.source.chances if node.source else np.eye(node.variable.size)
                text = f"the finding {quoted(name)}={spelled(report)}"
                facts.append(Sighting(text, name, chances[:, node.variable.level(report)]))
        return cls(tuple(facts), frozenset(findings))

    @property
    def sightings(self) -> list[Sighting]:
        """The facts that are about a single node."""
        return [fact for fact in self.facts if isinstance(fact, Sighting)]

    @property
    def statements(self) -> list[Expression]:
        """The other facts: about several nodes, or about other worlds."""
        return [fact.statement for fact in self.facts if isinstance(fact, Condition)]

    @cached_property
    def observed(self) -> dict[str, int]:
        """The level of each node for which the sightings leave only one."""
        possible: dict[str, set[int]] = {}
        for fact in self.sightings:
            levels = set(np.flatnonzero(fact.likelihood).tolist())
            possible[fact.node] = possible.get(fact.node, levels) & levels
        return {node: min(levels) for node, levels in possible.items() if len(levels) == 1}

    @cached_property
    def known(self) -> frozenset[str]:
        """The nodes that are not worth offering as clues: observed, or already looked for."""
        return self.sought.union(self.observed)

    @property
    def text(self) -> str:
        """The facts in the user's words."""
        return listing(dict.fromkeys(fact.text for fact in self.facts)) if self.facts else ""


def _simplest(condition: Condition, nodes: Mapping[str, Node]) -> Fact:
    """`condition` as a sighting, if it is about one node of the real world."""
    mentioned = set(outcomes(condition.statement))
    if len(mentioned) != 1 or (outcome := mentioned.pop()).world:
        return condition
    numbers = np.array(nodes[outcome.node].variable.numbers, dtype=float)
    return Sighting(condition.text, outcome.node, evaluate(condition.statement, lambda _: numbers))
