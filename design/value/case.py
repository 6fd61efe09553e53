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
from itertools import islice
from typing import Self

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Flags, Floats
from dsep.design.inference.draws import Draws
from dsep.design.inference.engine import Tables, tabulate
from dsep.design.inference.evidence import Evidence
from dsep.design.model.causal import CausalModel
from dsep.design.model.clues import Clue, Trip
from dsep.design.query.binding import Context, read_conditions, read_query
from dsep.design.query.expressions import Constant, Expression, arrows, mentioned
from dsep.design.query.variables import Value
from dsep.design.value.losses import Scale
from dsep.design.value.screen import ModelScreen, Screen
from dsep.errors import DsepError, at
from dsep.wording import listing

MAX_LIFTED = 5000
"""The most restrictions, times nodes, that are lifted in turn to explain impossible evidence."""


class ImpossibleEvidence(DsepError):
    """The model gives what is known about the case no chance."""


class Case(ABC):
    """`text` is the query in the user's words, and `evidence` what is known so far.

    If the query asks which of some named values holds, those are its `names`. `remarks` are what
    must be said beside any answer about how the study was read.
    """

    text: str
    evidence: Evidence
    names: tuple[str, ...] | None
    remarks: tuple[str, ...]

    @property
    @abstractmethod
    def clues(self) -> Mapping[str, Clue]:
        """All that could be looked for."""

    @property
    @abstractmethod
    def theories(self) -> Mapping[str, tuple[float, ModelCase]]:
        """The same question under each rival theory, with its prior chance. One model is one."""

    @abstractmethod
    def screen(self, candidates: Iterable[str]) -> Screen:
        """Which clues could bear on the query at all, where `candidates` could yet be seen."""

    @abstractmethod
    def tables(self, each: Sequence[str], together: Sequence[str], *, pool: bool) -> Tables:
        """What `tabulate` or `pooled` gives, even if the evidence is impossible."""

    @abstractmethod
    def after(self, findings: Mapping[str, Value]) -> Self:
        """The same case, once these are found too."""

    @abstractmethod
    def before(self, facts: int) -> Self:
        """The same case, when only the first so many facts were known."""

    @abstractmethod
    def at_draws(self, draws: Sequence[Draws]) -> Case:
        """The same case at as many draws of each of its `models`: `tabulate` has a table a draw."""

    def tabulate(self, each: Sequence[str] = (), *, together: Sequence[str] = ()) -> Tables:
        """The query jointly with the clues in `together`, and with each one of `each` as well.

        There is a table for each draw of the shares, or for each rival theory.
        """
        return self._possible(self.tables(each, together, pool=False))

    def pooled(self, each: Sequence[str] = (), *, together: Sequence[str] = ()) -> Tables:
        """The same tables, for the case as a whole."""
        return self._possible(self.tables(each, together, pool=True))

    def scale(self, tables: Tables) -> Scale:
        """The values of the query in `tables`, with their names if it is a which-question."""
        names = self.names and tuple(self.names[int(value)] for value in tables.values)
        return Scale(tables.values, names)

    def error(self, pooled: Tables | None = None) -> float:
        """The Monte Carlo standard error of the answer, from drawn shares and estimated tables."""
        of_tables = max(case.table_error() for case in self.models)
        if not (of_tables or any(case.draw_count > 1 for case in self.models)):
            return 0.0
        whole = pooled or self.pooled()
        span = np.ptp(whole.values[whole.joint[0] > 0])
        variance = float(of_tables * (min(span, 1) if self.names else span)) ** 2
        likeliest = whole.values[whole.joint[0].argmax()]

        def answers(tables: Tables) -> Floats:
            return tables.joint @ (tables.values == likeliest if self.names else tables.values)

        for weight, case in self.theories.values():
            if case.draws:  # the delta method, for a ratio of means over each theory's draws
                own = case.tables((), (), pool=False)
                chances = weight * np.exp(own.log_evidence - whole.log_evidence)
                variance += float(case.draws.error(chances * (answers(own) - answers(whole)))) ** 2
        return math.sqrt(variance)

    @property
    def models(self) -> list[ModelCase]:
        """The case under each of its models, for results that speak of beliefs."""
        return [case for _, case in self.theories.values()]

    @property
    def draw_count(self) -> int:
        """How many draws of the shares stand behind each table."""
        return sum(each.draws.count if each.draws else 1 for each in self.models)

    @property
    def effort(self) -> float:
        """Roughly what one pass of the engine takes, counted in nodes."""
        return sum(max(len(c.model.nodes), 1) * (1 + c.draw_count / 100) for c in self.models)

    def counts(self, clues: Iterable[str]) -> list[int]:
        """How many things a search for each clue can turn up."""
        return [len(self.clues[clue].reports) for clue in clues]

    def trips(self, *clues: str) -> list[Trip]:
        """The trips that some clues need, but for those that a finding shows to be paid for."""
        needed = dict.fromkeys(filter(None, (self.clues[clue].trip for clue in clues)))
        return [trip for trip in needed if trip not in self._paid]

    def cost(self, *clues: str) -> float:
        """What some clues cost together, with each trip counted once."""
        own = [self.clues[clue] for clue in clues]
        trips = self.trips(*clues) if any(clue.trip for clue in own) else ()
        return math.fsum([*(clue.cost for clue in own), *(trip.cost for trip in trips)])

    def title(self, *clues: str) -> str:
        """Some clues, by their labels."""
        return listing((self.clues[clue].title for clue in clues), limit=20)

    def first_impossible(self) -> str:
        """The first fact that cannot hold beside those before it, where some fact cannot."""
        facts = self.evidence.facts

        def is_ruled_out(count: int) -> bool:
            return not self.before(count + 1).tables((), (), pool=True).is_possible

        first = bisect_left(range(len(facts) - 1), True, key=is_ruled_out)
        return facts[first].text + (f" beside {Evidence(facts[:first]).text}" if first else "")

    @abstractmethod
    def impossible(self) -> ImpossibleEvidence:
        """The error for evidence that has no chance."""

    @cached_property
    def _paid(self) -> set[Trip | None]:
        return {self.clues[clue].trip for clue in self.evidence.sought}

    def _possible(self, tables: Tables) -> Tables:
        if not tables.is_possible:
            raise self.impossible()
        return tables


@dataclass(frozen=True, eq=False)
class ModelCase(Case):
    """A case under one model. Without `draws`, the shares are the means.

    `items` are the clues that the study adds to the model's nodes, or states anew.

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
    names: tuple[str, ...] | None = None
    remarks: tuple[str, ...] = ()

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
        context = Context(model.arrow_chance)
        with at("query"):
            asked = read_query(query, model.variables, context)
        with at("given"):
            conditions = read_conditions(given, model.variables, context)
        evidence = Evidence.given([*conditions, *asked.given], model)
        return cls(model, asked.expression, evidence, draws, asked.text, names=asked.names)

    @cached_property
    def clues(self) -> Mapping[str, Clue]:
        """The model's nodes, and the items of evidence."""
        return {**self.model.clues, **self.items}

    @property
    def theories(self) -> Mapping[str, tuple[float, ModelCase]]:
        """Just this, with no name."""
        return {"": (1.0, self)}

    def infallible(self) -> ModelCase:
        """The same case, in which a search for any node would show the truth."""
        exact = {name: replace(self.clues[name], source=None) for name in self.model.nodes}
        return replace(self, items={**self.items, **exact})

    def relevant(self, clues: Iterable[str] = ()) -> list[str]:
        """The nodes whose shares can bear on the query, the evidence or these clues."""
        texts = (self.query, *self.evidence.expressions, *(self.clues[c].truth for c in clues))
        seen = {fact.node for fact in self.evidence.observations}
        seen.update(arrow.effect for text in texts for arrow in arrows(text))
        return self.model.behind(seen.union(*map(mentioned, texts)))

    def screen(self, candidates: Iterable[str]) -> ModelScreen:
        """Proposition 1 on the model's θ graph."""
        return ModelScreen(self.model, self.query, self.evidence, self.items, tuple(candidates))

    def tables(self, each: Sequence[str], together: Sequence[str], *, pool: bool) -> Tables:
        """Draws are pooled a batch at a time, so that the tables of all are never held."""
        apart, jointly = ([self.clues[name] for name in names] for names in (each, together))

        def over(draws: Draws | None) -> Tables:
            asked = self.model, self.query, self.evidence
            return tabulate(*asked, draws, each=apart, together=jointly)

        if self.draws is None or not pool:
            return over(self.draws)
        cells = math.prod(self.counts(together)) * (1 + sum(self.counts(each)))
        batches = self.draws.batches(max(1, BATCH_CELLS // cells))
        first = next(batches)
        total, done = over(first).pooled(), first.count
        for batch in batches:
            share = batch.count / (done := done + batch.count)
            total = Tables.mixed([total, over(batch).pooled()], [1 - share, share])
        return total

    def after(self, findings: Mapping[str, Value]) -> Self:
        """The same case, once these are found too."""
        if not findings:
            return self
        found = [(self.clues[name], report) for name, report in findings.items()]
        return replace(self, evidence=self.evidence.after(found))

    def before(self, facts: int) -> Self:
        """The same case, when only the first so many facts were known."""
        return replace(self, evidence=Evidence(self.evidence.facts[:facts]))

    def at_draws(self, draws: Sequence[Draws]) -> Case:
        """The same case at these draws."""
        return replace(self, draws=draws[0])

    def estimated(self) -> list[str]:
        """The relevant nodes with too many types to count, whose tables are estimates."""
        wide = {name for name, node in self.model.nodes.items() if node.beliefs.error}
        return [name for name in self.relevant() if name in wide] if wide else []

    def table_error(self) -> float:
        """A bound on the standard error that estimated tables give any chance in this case.

        Each is as good as a share of simulated cases, of which the evidence downstream keeps some.
        """
        if not (wide := self.estimated()):
            return 0.0
        below = self.model.graph.descendants(wide)
        upstream = [f for f in self.evidence.observations if f.node not in below]
        cases = self, replace(self, evidence=Evidence(tuple(upstream)))
        whole, part = (float(case.tables((), (), pool=True).log_evidence[0]) for case in cases)
        error = math.hypot(*(self.model.nodes[name].beliefs.error for name in wide))
        return min(error * math.exp(min(part - whole, 50) / 2), 0.5) if whole > -math.inf else 0.0

    def impossible(self) -> ImpossibleEvidence:
        """The error for evidence that has no chance, naming the restrictions that rule it out."""
        if self._contradicts_itself():
            return ImpossibleEvidence(
                f"Whatever the beliefs, there is no chance of {self.first_impossible()}. Correct "
                "the evidence, or what the study says of its source."
            )
        nodes = map(self.model.nodes.__getitem__, reversed(self.relevant()))
        every = ((node.name, each) for node in nodes for each in node.beliefs.restrictions())
        tried = list(islice(every, max(1, MAX_LIFTED // len(self.model.nodes))))
        culprits = [each.words for name, each in tried if self._allows(name, each.keys)]
        cure = f"loosen {listing(culprits, last='or', limit=4)}, which rules it out"
        if not culprits:  # no one of them is enough
            named = listing((each.words for _, each in tried), limit=4)
            cure = f"loosen several of {named}" if tried[1:] else "the beliefs that rule it out"
        return ImpossibleEvidence(
            f"The model gives no chance to {self.first_impossible()}. Check that evidence, "
            f"or {cure}."
        )

    def _contradicts_itself(self) -> bool:
        """Whether the facts leave some node no value, or a source cannot give its finding."""
        possible: dict[str, Flags] = {}
        for fact in self.evidence.observations:
            possible[fact.node] = possible.get(fact.node, np.True_) & (fact.likelihood > 0)
        sources = ((r.clue.source, r.level) for r in self.evidence.reports if not r.clue.informant)
        reported = (source.chances[:, level] for source, level in sources if source)
        return not all(each.any() for each in (*possible.values(), *reported))

    def _allows(self, name: str, keys: Mapping[str, object]) -> bool:
        """Whether the evidence would be possible, were these keys of one node changed."""
        try:
            looser = self.model.with_node(name, **keys)
            return tabulate(looser, Constant(1), self.evidence).is_possible
        except DsepError:
            return False
