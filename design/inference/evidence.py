"""What is known about a case: conditions that are certain, and findings that may not be."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.model.clues import Clue
from dsep.design.query.binding import Condition
from dsep.design.query.expressions import Expression, evaluate, outcomes
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import Value, Variable, spelled
from dsep.wording import listing


@dataclass(frozen=True, eq=False)
class Observation:
    """Evidence about one node of the real world: its chance at each of the node's levels."""

    text: str
    node: str
    likelihood: Floats


Fact = Observation | Condition


@dataclass(frozen=True, eq=False)
class Evidence:
    """`facts` in the order given. `sought` are the nodes already looked for, even in vain."""

    facts: tuple[Fact, ...] = ()
    sought: frozenset[str] = frozenset()

    @classmethod
    def given(cls, conditions: Iterable[Condition], variables: Mapping[str, Variable]) -> Evidence:
        """The evidence that these conditions hold."""
        return cls(tuple(_simplest(condition, variables) for condition in conditions))

    def after(self, findings: Sequence[tuple[Clue, Value]]) -> Evidence:
        """This evidence, and then what each of some clues turned up: a value, or `NOTHING`."""
        facts = list(self.facts)
        for clue, report in findings:
            if report in clue.variable.values:
                chances = clue.source.chances if clue.source else np.eye(clue.variable.size)
                text = f"the finding {quoted(clue.name)}={spelled(report)}"
                facts.append(Observation(text, clue.name, chances[:, clue.variable.level(report)]))
        return Evidence(tuple(facts), self.sought.union(clue.name for clue, _ in findings))

    @property
    def observations(self) -> list[Observation]:
        """The facts that are about a single node."""
        return [fact for fact in self.facts if isinstance(fact, Observation)]

    @property
    def statements(self) -> list[Expression]:
        """The other facts: about several nodes, or about other worlds."""
        return [fact.statement for fact in self.facts if isinstance(fact, Condition)]

    @cached_property
    def observed(self) -> dict[str, int]:
        """The level of each node for which the observations leave only one."""
        possible: dict[str, set[int]] = {}
        for fact in self.observations:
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


def _simplest(condition: Condition, variables: Mapping[str, Variable]) -> Fact:
    """`condition` as an observation, if it is about one node of the real world."""
    mentioned = set(outcomes(condition.statement))
    if len(mentioned) != 1 or (outcome := mentioned.pop()).world:
        return condition
    numbers = np.array(variables[outcome.node].numbers, dtype=float)
    return Observation(
        condition.text, outcome.node, evaluate(condition.statement, lambda _: numbers)
    )
