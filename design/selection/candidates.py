"""The options that are worth weighing: looks in existing cases, and new cases."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dsep import graph
from dsep.design.data.cases import Cases
from dsep.design.limits import MAX_NEW_CASE_CELLS, MAX_VISIT_FINDINGS
from dsep.design.selection.additions import with_deciders, worth_observing
from dsep.design.selection.options import AlikeCases, Names, Option, mixes
from dsep.design.selection.population import Population
from dsep.design.value.case import Case, ModelCase
from dsep.errors import DsepError, LimitError, at
from dsep.reasons import check_observable
from dsep.wording import listing

MAX_PATTERNS = 100
"""Looks are weighed in this many patterns of the data: the commonest that lack a clue."""


Sizes = Callable[[float], Sequence[int]]
"""The numbers of cases to weigh, given what one case costs."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Lists the options for `case`, by its `leading` theory. What it leaves out goes in `notes`."""

    case: Case
    leading: ModelCase
    cases: Cases
    notes: list[str]

    def observed_sets(self, observe: graph.Names | None) -> list[Names]:
        """What a new case could be made to show."""
        model = self.leading.model
        with at("observe"):
            chosen = self._nodes(with_deciders(model, model.graph.known(observe or ())))
        usual = (self._shared(names) for names in worth_observing(self.leading, self.cases))
        return [chosen] if chosen else list(filter(None, dict.fromkeys(usual)))

    def visits(
        self, listed: Sequence[str] | None, visit: graph.Names | None, *, is_costly: bool
    ) -> list[Names]:
        """Each clue alone; and together those of `visit`, of one trip, or of one costly visit."""
        model = self.leading.model
        clues = [c for c in self._shared(listed or model.nodes) if self.cases.gaps().get(c, 1)]
        with at("visit"):
            chosen = self._nodes(model.graph.known(visit or ()))
        trips = self.case.trips(*clues)
        sets = [tuple(c for c in clues if self.case.clues[c].trip == trip) for trip in trips]
        sets += [chosen] if chosen else [tuple(clues)] * is_costly
        kept: list[Names] = [(clue,) for clue in clues]
        for names in filter(None, sets):
            if math.prod(self.case.counts(names)) <= MAX_VISIT_FINDINGS or not names[1:]:
                kept.append(names)
            else:
                self._pass_over(
                    f"A visit that shows {listing(names, limit=5)}", "visit", names == chosen
                )
        return list(dict.fromkeys(kept))

    def looks(
        self, guide: Population, visits: Sequence[Names], sizes: Sizes, visit_cost: float
    ) -> Iterator[Option]:
        """Ways to spread each visit over the existing cases that lack any of its clues."""
        wanted = {clues: sizes(visit_cost + self.case.cost(*clues)) for clues in visits}
        visits = [clues for clues in visits if wanted[clues]]
        kinds = self._kinds(visits)
        for kind in kinds:  # one pass of the engine serves all of a kind's single clues
            guide.findings(kind.seen, [each for clues in visits if (each := kind.lacking(clues))])
        query = max(guide.uncertain.values(), key=lambda each: each.scale)
        for clues in visits:
            lack = [kind for kind in kinds if kind.lacking(clues)]
            chances = [guide.findings(kind.seen, [kind.lacking(clues)])[0] for kind in lack]
            stock = np.array([kind.cases for kind in lack], dtype=int)
            counts = dict.fromkeys(min(size, int(stock.sum())) for size in wanted[clues] if lack)
            for mix in dict.fromkeys(m for n in counts for m in mixes(n, stock, chances, query)):
                chosen = tuple(replace(k, cases=n) for k, n in zip(lack, mix, strict=True) if n)
                costs = (k.cases * (visit_cost + self.case.cost(*k.lacking(clues))) for k in chosen)
                yield Option("look", clues, sum(mix), chosen, math.fsum(costs))

    def additions(
        self,
        guide: Population,
        sets: Sequence[Names],
        sizes: Sizes,
        case_cost: float,
        *,
        are_chosen: bool,
    ) -> Iterator[Option]:
        """New cases that show each of `sets`."""
        for names in sets:
            if guide.case.draw_count > self.room(names):
                self._pass_over(
                    f"A new case that shows {listing(names, limit=5)}", "observe", are_chosen
                )
                continue
            added = guide.new_case(names)
            for size in sizes(cost := case_cost + added.cost):
                yield Option("add", names, size, (), size * cost, added.only_where)

    def room(self, names: Names) -> int:
        """The most draws at which a new case that shows these nodes can be weighed."""
        return MAX_NEW_CASE_CELLS // math.prod(self.case.counts(names))

    def _kinds(self, visits: Sequence[Names]) -> list[AlikeCases]:
        cases, clues = self.cases, {clue for each in visits for clue in each}
        patterns = [at for at in range(len(cases.counts)) if clues - cases.seen(at).keys()]
        if len(patterns) > MAX_PATTERNS:
            self.notes.append(
                f"Of {len(patterns):,} kinds of case that lack a clue, only the {MAX_PATTERNS} "
                "commonest were weighed. List fewer clues to reach others."
            )
        commonest = sorted(patterns, key=lambda at: -cases.counts[at])[:MAX_PATTERNS]
        return [
            AlikeCases(
                cases.label(at, self.leading.model.variables),
                tuple(cases.seen(at).items()),
                int(cases.counts[at]),
                cases.names_of(at),
            )
            for at in sorted(commonest)
        ]

    def _shared(self, names: graph.Names) -> Names:
        """Those that are nodes which can be seen under every theory, in causal order."""
        graphs = [each.model.graph for each in self.case.models]
        found = (name for name in self.leading.model.nodes if name in names)
        return tuple(n for n in found if all(n in g and n not in g.latent for g in graphs))

    def _nodes(self, names: frozenset[str]) -> Names:
        check_observable(self.leading.model.graph, names)
        if odd := names.difference(shared := self._shared(names)):
            raise DsepError(f"Not every theory says what {listing(sorted(odd))} would show.")
        return shared

    def _pass_over(self, what: str, key: str, is_chosen: bool) -> None:
        refusal = f"{what} can turn out in too many ways to be weighed. Name fewer nodes to {key}."
        if is_chosen:
            raise LimitError(refusal)
        self.notes.append(refusal)
