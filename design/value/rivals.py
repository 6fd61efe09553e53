"""A case under rival theories, of which one is true. See docs/methods.md.

Each theory is tabulated by the one engine, and the tables are stacked as draws are. So the evidence
moves the theories' weights exactly as it moves those of draws.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from dsep.design.inference.draws import Draws
from dsep.design.inference.engine import Tables
from dsep.design.inference.evidence import Fact, Observation
from dsep.design.model.causal import CausalModel
from dsep.design.model.clues import Clue
from dsep.design.query.binding import Condition
from dsep.design.query.expressions import Constant
from dsep.design.query.variables import Value
from dsep.design.value.case import Case, ImpossibleEvidence, ModelCase
from dsep.design.value.screen import ModelScreen, Screen
from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import at
from dsep.results import Result
from dsep.wording import counted, listing


@dataclass(frozen=True, eq=False)
class RivalCase(Case):
    """`rivals` gives each theory's prior chance, and the case under it."""

    rivals: Mapping[str, tuple[float, ModelCase]]
    remarks: tuple[str, ...] = ()
    by_draw: bool = False

    def __post_init__(self) -> None:
        first, *_ = cases = self.models
        facts = tuple(map(_agreed, zip(*(case.evidence.facts for case in cases), strict=True)))
        evidence = replace(first.evidence, facts=facts)
        vars(self).update(text=first.text, names=first.names, evidence=evidence)

    @property
    def theories(self) -> Mapping[str, tuple[float, ModelCase]]:
        """The rivals."""
        return self.rivals

    @cached_property
    def clues(self) -> Mapping[str, Clue]:
        """Those that every theory has. Where their costs differ, the highest counts."""
        first, *_ = each = [case.clues for case in self.models]
        shared = {}
        for name in first:
            versions = [clues[name] for clues in each if name in clues]
            if len(versions) == len(each):
                label = min(filter(None, (clue.label for clue in versions)), default=None)
                shared[name] = replace(max(versions, key=lambda clue: clue.cost), label=label)
        return shared

    def screen(self, candidates: Iterable[str]) -> RivalScreen:
        """A clue can teach under some theory, or by telling the theories apart."""
        return RivalScreen(self, tuple(candidates))

    def tables(self, each: Sequence[str], together: Sequence[str], *, pool: bool) -> Tables:
        """One table a theory, unless they are pooled or go `by_draw`."""
        parts, weights = [], [weight for weight, _ in self.rivals.values()]
        for name, (_, case) in self.rivals.items():
            with at(f"theories.{name}"):
                parts.append(case.tables(each, together, pool=pool or not self.by_draw))
        return (Tables.mixed if pool or self.by_draw else Tables.stacked)(parts, weights)

    def at_draws(self, draws: Sequence[Draws]) -> Case:
        """Each draw gives every theory its shares. Which theory is true stays open."""
        pairs = zip(self.rivals.items(), draws, strict=True)
        rivals = {name: (w, replace(case, draws=own)) for (name, (w, case)), own in pairs}
        return replace(self, rivals=rivals, by_draw=True)

    def after(self, findings: Mapping[str, Value]) -> Self:
        """The same case, once these are found too."""
        return replace(
            self, rivals={n: (w, c.after(findings)) for n, (w, c) in self.rivals.items()}
        )

    def before(self, facts: int) -> Self:
        """The same case, when only the first so many facts were known."""
        return replace(self, rivals={n: (w, c.before(facts)) for n, (w, c) in self.rivals.items()})

    def impossible(self) -> ImpossibleEvidence:
        """The error for evidence that has no chance."""
        return ImpossibleEvidence(
            f"No theory gives any chance to {self.first_impossible()}. Check that evidence, or add "
            "a theory that allows it."
        )


def _agreed(versions: Sequence[Fact]) -> Fact:
    """A fact as all theories read it; or else one that has its words, and fixes no node."""
    first = versions[0]
    if isinstance(first, Observation):
        is_agreed = all(
            isinstance(each, Observation) and np.array_equal(each.likelihood, first.likelihood)
            for each in versions
        )
    else:
        is_agreed = not isinstance(first, Condition) or all(each == first for each in versions)
    return first if is_agreed else Condition(first.text, Constant(1))


class RivalVerdict(NamedTuple):
    """The theories under which a clue is connected, and whether it can tell them apart."""

    clues: tuple[str, ...]
    verdict: str
    connected_under: tuple[str, ...]
    tells_theories_apart: bool
    reason: str


@dataclass(frozen=True, repr=False, eq=False)
class RivalScreen(Screen, Result):
    """Proposition 1 in each theory's graph, with one more node in the query: which theory is true.

    That node is a cause of all on which the theories differ. A clue that is separated from it in
    every graph has the same chances under every theory.
    """

    row_type = RivalVerdict

    case: RivalCase
    candidates: tuple[str, ...]

    def is_connected(self, clue: str) -> bool:
        """Whether the clue can be informative on its own."""
        return any(screen.is_connected(clue) for screen in self._screens)

    def can_matter(self, clue: str) -> bool:
        """Whether it can be informative on its own, or beside other candidates."""
        return any(screen.can_matter(clue) for screen in self._screens)

    def why_separated(self, clues: Sequence[str]) -> str:
        """The grounds on which these clues teach nothing, in words."""
        return "No theory connects it to the query, and all give its findings the same chances."

    def verdicts(self) -> Self:
        """The screen is its own result."""
        return self

    def records(self) -> Iterator[RivalVerdict]:
        """One row a clue, those that can teach first."""
        theories = self.case.theories
        own = {name: case.screen(self.candidates) for name, (_, case) in theories.items()}
        apart = [replace(screen, expression=Constant(1)) for screen in self._screens]
        for clue in sorted(self.candidates, key=lambda clue: not self.is_connected(clue)):
            if clue in self.case.evidence.known:
                yield RivalVerdict((clue,), "observed", (), False, "It is already known.")
                continue
            under = tuple(name for name, screen in own.items() if screen.is_connected(clue))
            tells = any(screen.is_connected(clue) for screen in apart)
            where = "every theory" if len(under) == len(own) else listing(under, limit=4)
            grounds = [f"It is connected to the query under {where}."] * bool(under)
            grounds += [
                "The theories differ on what it rests on, so it can tell them apart."
            ] * tells
            verdict = "connected" if grounds else "separated"
            why = " ".join(grounds) or self.why_separated([clue])
            yield RivalVerdict((clue,), verdict, under, tells, why)

    def blocks(self) -> Iterator[Block]:
        """The clues worth considering, then every clue's reason."""
        rows = [[self.case.title(*row.clues), row.verdict, row.reason] for row in self.records()]
        connected = [title for title, verdict, _ in rows if verdict == "connected"]
        yield (
            f"Under {counted(len(self.case.theories), 'rival theory', 'rival theories')}, "
            f"{listing(connected) if connected else 'no clue'} can be informative about the query."
        )
        if rows:
            yield Table(["clue", "verdict", "why"], rows[:SHOWN_ROWS], len(rows[SHOWN_ROWS:]))

    @cached_property
    def _screens(self) -> list[ModelScreen]:
        disputed = frozenset(self._disputed())
        screens = (case.screen(self.candidates) for case in self.case.models)
        return [replace(screen, disputed=disputed) for screen in screens]

    def _disputed(self) -> Iterator[str]:
        """The nodes and items on which the theories differ: all, if they read a fact apart."""
        first, *others = cases = self.case.models
        every = {name for case in cases for name in case.clues}
        facts = zip(self.case.evidence.facts, first.evidence.facts, strict=True)
        if any(case.draws for case in cases) or any(agreed is not own for agreed, own in facts):
            yield from every
            return
        for name in every:
            if any(_statement(name, case) != _statement(name, first) for case in others):
                yield name


def _statement(name: str, case: ModelCase) -> object:
    """All that a theory says of a node or an item, in a form that can be compared."""
    if name in case.model.nodes:
        return _node_statement(name, case.model)
    return case.clues[name].truth if name in case.clues else None


def _node_statement(name: str, model: CausalModel) -> object:
    node = model.nodes[name]
    doubts = [model.arrow_chance((parent, name)) for parent in node.parents]
    keys = node.spec.model_dump(exclude={"label", "cost", "note", "trip"}, warnings=False)
    tied = [_node_statement(other, model) for other in node.earlier]
    return [node.parents, node.signs, doubts, keys, model.spec.alpha, tied]
