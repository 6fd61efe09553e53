"""A case: a question, what is known, and the clues that could be looked for.

Rankings and plans ask nothing of a case but what `Case` lists. So one model, a posterior and a set
of rival theories all go the same way.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from dsep.design.arrays import BATCH_CELLS
from dsep.design.inference.draws import Draws
from dsep.design.inference.engine import Tables, tabulate
from dsep.design.inference.evidence import Evidence
from dsep.design.model.causal import CausalModel
from dsep.design.model.clues import Clue
from dsep.design.query.binding import read_conditions, read_query
from dsep.design.query.expressions import Constant, Expression, mentioned
from dsep.design.query.variables import Value
from dsep.design.value.losses import Scale
from dsep.design.value.screen import Screen, screen
from dsep.errors import DsepError, at
from dsep.wording import listing


class ImpossibleEvidence(DsepError):
    """The model gives what is known about the case no chance."""


class Case(ABC):
    """`text` is the query in the user's words, and `evidence` what is known so far."""

    text: str
    evidence: Evidence

    @property
    @abstractmethod
    def clues(self) -> Mapping[str, Clue]:
        """All that could be looked for."""

    @property
    @abstractmethod
    def models(self) -> Sequence[ModelCase]:
        """The same question under each of its models, for results that speak of beliefs."""

    @property
    def names(self) -> tuple[str, ...] | None:
        """What the query's values 0, 1, 2... are called, if it asks which of them holds."""
        return None

    @abstractmethod
    def screen(self, candidates: Iterable[str]) -> Screen:
        """Which clues could bear on the query at all, where `candidates` could yet be seen."""

    @abstractmethod
    def tabulate(self, each: Sequence[str] = (), *, together: Sequence[str] = ()) -> Tables:
        """The query jointly with the clues in `together`, and with each one of `each` as well."""

    @abstractmethod
    def after(self, findings: Mapping[str, Value]) -> Self:
        """The same case, once these are found too."""

    @abstractmethod
    def error(self) -> float:
        """The Monte Carlo standard error of the answer: 0, unless the shares are drawn."""

    def pooled(self, each: Sequence[str] = (), *, together: Sequence[str] = ()) -> Tables:
        """The tables for the case as a whole, and not draw by draw."""
        return self.tabulate(each, together=together).pooled()

    @property
    def draw_count(self) -> int:
        """How many draws of the shares stand behind each table."""
        return sum(each.draws.count if each.draws else 1 for each in self.models)

    @property
    def effort(self) -> float:
        """Roughly what one pass of the engine takes, counted in nodes."""
        return sum(max(len(c.model.nodes), 1) * (1 + c.draw_count / 100) for c in self.models)

    def scale(self, tables: Tables) -> Scale:
        """The values of the query in `tables`, with their names if it is a which-question."""
        names = self.names and tuple(self.names[int(value)] for value in tables.values)
        return Scale(tables.values, names)

    def counts(self, clues: Iterable[str]) -> list[int]:
        """How many things a search for each clue can turn up."""
        return [len(self.clues[clue].reports) for clue in clues]

    def cost(self, *clues: str) -> float:
        """What some clues cost together."""
        return math.fsum(self.clues[clue].cost for clue in clues)

    def title(self, *clues: str) -> str:
        """Some clues, by their labels."""
        return listing((self.clues[clue].title for clue in clues), limit=20)


@dataclass(frozen=True, eq=False)
class ModelCase(Case):
    """A case under one model. Without `draws`, the shares are the means.

    >>> model = CausalModel("X -> M -> Y", signs="+")
    >>> case = ModelCase.of(model, "Y[X=1] > Y[X=0]", given="X==1 & Y==1")
    >>> case.tabulate(["M"]).each["M"].round(9).tolist()
    [[[0.2, 0.6], [0.0, 0.2]]]
    """

    model: CausalModel
    query: Expression = field(default=Constant(1))
    evidence: Evidence = field(default=Evidence())
    draws: Draws | None = None
    text: str = ""
    items: Mapping[str, Clue] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        model: CausalModel,
        query: str = "1",
        given: str | None = None,
        *,
        draws: Draws | None = None,
    ) -> ModelCase:
        """The case of a query and a condition, as they are typed."""
        with at("query"):
            asked = read_query(query, model.variables)
        with at("given"):
            conditions = read_conditions(given, model.variables) if given else ()
        evidence = Evidence.given([*conditions, *asked.given], model.variables)
        return cls(model, asked.expression, evidence, draws, asked.text)

    @cached_property
    def clues(self) -> Mapping[str, Clue]:
        """The model's nodes, and the items of evidence."""
        return {**self.model.clues, **self.items}

    @property
    def models(self) -> Sequence[ModelCase]:
        """Just this."""
        return (self,)

    def infallible(self) -> ModelCase:
        """The same case, in which a search for any node would show the truth."""
        exact = {name: replace(clue, source=None) for name, clue in self.model.clues.items()}
        return replace(self, items={**self.items, **exact})

    def relevant(self, clues: Iterable[str] = ()) -> list[str]:
        """The nodes whose shares can bear on the query, the evidence or these clues."""
        texts = (self.query, *self.evidence.statements, *(self.clues[c].about for c in clues))
        seen = [fact.node for fact in self.evidence.observations]
        return self.model.behind(frozenset(seen).union(*map(mentioned, texts)))

    def screen(self, candidates: Iterable[str]) -> Screen:
        """Proposition 1 on the model's θ graph."""
        return screen(self.model, self.query, self.evidence, candidates)

    def tabulate(self, each: Sequence[str] = (), *, together: Sequence[str] = ()) -> Tables:
        """One table a draw."""
        return self._checked(self._tabulate(self.draws, each, together))

    def pooled(self, each: Sequence[str] = (), *, together: Sequence[str] = ()) -> Tables:
        """Pooled a batch at a time, so that the tables of all the draws are never held."""
        if self.draws is None:
            return self.tabulate(each, together=together)
        cells = math.prod(self.counts(together)) * (1 + sum(self.counts(each)))
        total, done = None, 0
        for batch in self.draws.batches(max(1, BATCH_CELLS // cells)):
            part = self._tabulate(batch, each, together).pooled()
            total = Tables.stacked([total, part], [done, batch.count]).pooled() if total else part
            done += batch.count
        assert total is not None
        return self._checked(total)

    def after(self, findings: Mapping[str, Value]) -> Self:
        """The same case, once these are found too."""
        if not findings:
            return self
        found = [(self.clues[name], report) for name, report in findings.items()]
        return replace(self, evidence=self.evidence.after(found))

    def error(self) -> float:
        """Each draw counts by the chance that it gives the evidence."""
        if self.draws is None:
            return 0.0
        tables = self.tabulate()
        return float(self.draws.error(tables.joint @ tables.values, tables.log_evidence))

    def _tabulate(
        self, draws: Draws | None, each: Sequence[str] = (), together: Sequence[str] = ()
    ) -> Tables:
        apart, jointly = ([self.clues[name] for name in names] for names in (each, together))
        return tabulate(self.model, self.query, self.evidence, draws, each=apart, together=jointly)

    def _checked(self, tables: Tables) -> Tables:
        """`tables`, or an error that names the first fact that cannot hold beside those before."""
        if tables.is_possible:
            return tables
        facts = self.evidence.facts

        def is_ruled_out(count: int) -> bool:
            shorter = Evidence(facts[: count + 1])
            return not tabulate(self.model, Constant(1), shorter, self.draws).is_possible

        first = bisect_left(range(len(facts) - 1), True, key=is_ruled_out)
        beside = f" beside {Evidence(facts[:first]).text}" if first else ""
        raise ImpossibleEvidence(
            f"The model gives no chance to {facts[first].text}{beside}. Check that evidence, "
            "or loosen the signs, restrictions or shares that rule it out."
        )
