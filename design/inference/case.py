"""A question about one case, and the tables that answer it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.inference.draws import Draws
from dsep.design.inference.elimination import marginals
from dsep.design.inference.evidence import Evidence
from dsep.design.inference.responses import add_responses
from dsep.design.inference.worlds import Worlds
from dsep.design.query.expressions import Constant, Expression
from dsep.errors import DsepError, LimitError

if TYPE_CHECKING:
    from dsep.design.studies.model import Model


class ImpossibleEvidence(DsepError):
    """The model gives what is known about the case no chance."""


@dataclass(frozen=True, eq=False)
class Tables:
    """Chances given the evidence, at each draw of the shares.

    `joint` is [draw, value of the query, finding of each clue taken together...], and
    `each[clue]` has one more axis, for that clue's findings. `log_evidence` is the log of the
    chance of the evidence; at a draw that rules it out, the tables hold zeros. Once pooled,
    `evenness` is the share of the draws' worth that is left after weighting them.
    """

    values: Floats
    log_evidence: Floats
    joint: Floats
    each: Mapping[str, Floats]
    evenness: float = 1

    def pooled(self) -> Tables:
        """One set of tables for the case: E[P(query, evidence)] / E[P(evidence)] over draws.

        Draws under which the evidence is likely count for more (the book's section 7.5.3).
        """
        if len(self.log_evidence) == 1:
            return self
        peak = self.log_evidence.max()
        weights = np.exp(self.log_evidence - peak)
        log_evidence = np.array([np.log(weights.mean()) + peak])
        weights = weights[None] / weights.sum()
        each = {clue: np.tensordot(weights, table, 1) for clue, table in self.each.items()}
        joint, evenness = (
            np.tensordot(weights, self.joint, 1),
            1 / weights.size / np.sum(weights**2),
        )
        return Tables(self.values, log_evidence, joint, each, float(evenness))


@dataclass(frozen=True, eq=False)
class Case:
    """A model, a query and the evidence so far.

    Without `draws`, the shares are the means. `text` is the query in the user's words.
    """

    model: Model
    query: Expression = field(default=Constant(1))
    evidence: Evidence = field(default=Evidence())
    draws: Draws | None = None
    text: str = ""

    def tabulate(
        self, each: Sequence[str] = (), *, together: Sequence[str] = (), truth: bool = False
    ) -> Tables:
        """The query jointly with the clues in `together`, and with each one of `each` as well.

        A clue's axis runs over its source's reports or, with `truth`, over its own values.

        >>> from dsep.design import Model
        >>> case = Model("X -> M -> Y", signs="+").case("Y[X=1] > Y[X=0]", given="X==1 & Y==1")
        >>> case.tabulate(["M"]).each["M"].round(9).tolist()
        [[[0.2, 0.6], [0.0, 0.2]]]
        """
        tables = self._tabulate(each, together, truth)
        if not np.isfinite(tables.log_evidence).any():
            raise self._impossible()
        return tables

    def _tabulate(self, each: Sequence[str], together: Sequence[str], truth: bool) -> Tables:
        nodes, evidence = self.model.nodes, self.evidence
        worlds = Worlds(self.model.graph, nodes, evidence.observed)
        network = worlds.network
        sighted = [fact.node for fact in evidence.sightings]
        worlds.build([*each, *together, *sighted], [self.query, *evidence.statements])
        add_responses(network, nodes, worlds.copies, self.draws.shares if self.draws else {})
        for fact in evidence.sightings:
            network.weigh(worlds.real[fact.node], fact.likelihood)
        for statement in evidence.statements:
            network.weigh(*worlds.quantity(statement))

        slot, numbers = worlds.quantity(self.query)
        if not (np.abs(numbers) < 1e150).all():
            raise LimitError("The query's values are too large to compute with. Scale it down.")
        values, levels = np.unique(numbers, return_inverse=True)
        query = network.variable("", len(values))
        network.define(query, levels, [slot])

        def finding(clue: str) -> int:
            if truth or (source := nodes[clue].source) is None:
                return worlds.real[clue]
            report = network.variable(clue, len(source.reports))
            network.add((worlds.real[clue], report), lambda _: source.chances[..., None])
            return report

        findings = {clue: finding(clue) for clue in dict.fromkeys([*together, *each])}
        found = marginals(
            network,
            [query, *(findings[clue] for clue in together)],
            [findings[clue] for clue in each],
            draws=self.draws.count if self.draws else 1,
        )
        tables = {clue: found.each[findings[clue]] for clue in each}
        return Tables(values, found.log_total, found.joint, tables)

    def _impossible(self) -> ImpossibleEvidence:
        """An error that names the first fact that cannot hold beside those before it."""
        facts = self.evidence.facts

        def is_ruled_out(count: int) -> bool:
            shorter = Case(self.model, evidence=Evidence(facts[: count + 1]), draws=self.draws)
            return not np.isfinite(shorter._tabulate((), (), True).log_evidence).any()

        first = bisect_left(range(len(facts) - 1), True, key=is_ruled_out)
        beside = f" beside {Evidence(facts[:first]).text}" if first else ""
        return ImpossibleEvidence(
            f"The model gives no chance to {facts[first].text}{beside}. Check that evidence, "
            "or loosen the signs, restrictions or shares that rule it out."
        )
