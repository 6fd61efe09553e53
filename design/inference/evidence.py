"""What is known about a case: conditions that are certain, and findings that may not be."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.model.causal import CausalModel
from dsep.design.model.clues import Clue
from dsep.design.query.binding import Condition
from dsep.design.query.expressions import Expression, arrows, evaluate, outcomes
from dsep.design.query.grammar import enclosed, quoted
from dsep.design.query.variables import Value, Variable, spelled
from dsep.wording import listing

FINDING = "the finding "
NAMED_FINDINGS = 4


@dataclass(frozen=True, eq=False)
class Observation:
    """Evidence about one node of the real world: its chance at each of the node's levels."""

    text: str
    node: str
    likelihood: Floats


@dataclass(frozen=True, eq=False)
class Report:
    """That an item of evidence was found to have this level."""

    text: str
    clue: Clue
    level: int


Fact = Observation | Condition | Report


@dataclass(frozen=True, eq=False)
class Evidence:
    """`facts` in the order given. `sought` are the clues already looked for, some `in_vain`."""

    facts: tuple[Fact, ...] = ()
    sought: frozenset[str] = frozenset()
    in_vain: tuple[str, ...] = ()

    @classmethod
    def given(
        cls, conditions: Sequence[Condition], model: CausalModel, found: Collection[str] = ()
    ) -> Evidence:
        """That these conditions hold, and that the case was selected.

        A selected node is not taken as 1 if the conditions fix it, or it is to be `found`.
        """
        stated = cls(tuple(_simplest(condition, model.variables) for condition in conditions))
        if not model.selection:
            return stated
        selected = (_simplest(condition, model.variables) for condition in model.selection)
        known = {*stated.observed, *found}
        more = (f for f in selected if isinstance(f, Observation) and f.node not in known)
        return cls((*stated.facts, *more))

    def after(self, findings: Sequence[tuple[Clue, Value]]) -> Evidence:
        """This evidence, and then what each of some clues turned up: a value, or `NOTHING`."""
        facts, in_vain = list(self.facts), list(self.in_vain)
        for clue, report in findings:
            if report not in clue.variable.values:
                in_vain.append(clue.name)
                continue
            text = f"{FINDING}{quoted(clue.name)}={spelled(report)}"
            level = clue.variable.level(report)
            if clue.is_item:
                facts.append(Report(text, clue, level))
            else:
                chances = clue.source.chances if clue.source else np.eye(clue.variable.size)
                facts.append(Observation(text, clue.name, chances[:, level]))
        sought = self.sought.union(clue.name for clue, _ in findings)
        return Evidence(tuple(facts), sought, tuple(in_vain))

    @property
    def observations(self) -> list[Observation]:
        """The facts that are about a single node."""
        return [fact for fact in self.facts if isinstance(fact, Observation)]

    @property
    def statements(self) -> list[Expression]:
        """The conditions that are about several nodes, or about other worlds."""
        return [fact.statement for fact in self.facts if isinstance(fact, Condition)]

    @property
    def reports(self) -> list[Report]:
        """The findings of items."""
        return [fact for fact in self.facts if isinstance(fact, Report)]

    @property
    def expressions(self) -> list[Expression]:
        """What the statements and the reports are about."""
        return [*self.statements, *(report.clue.truth for report in self.reports)]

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
        """The facts in the user's words; many findings go by their number."""
        texts = list(dict.fromkeys(fact.text for fact in self.facts))
        found = [text for text in texts if text.startswith(FINDING)]
        if len(found) > NAMED_FINDINGS:
            texts = [*(text for text in texts if text not in found), f"{len(found):,} findings"]
        return listing(map(enclosed, texts)) if texts[1:] else "".join(texts)


def _simplest(condition: Condition, variables: Mapping[str, Variable]) -> Fact:
    """`condition` as an observation, if it is about one node of the real world."""
    mentioned = set(outcomes(condition.statement))
    if (
        len(mentioned) != 1
        or (outcome := mentioned.pop()).world
        or any(arrows(condition.statement))
    ):
        return condition
    numbers = np.array(variables[outcome.node].numbers, dtype=float)
    return Observation(
        condition.text, outcome.node, evaluate(condition.statement, lambda _: numbers)
    )
