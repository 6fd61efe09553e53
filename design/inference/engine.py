"""The way into the engine: the query jointly with clues, given the evidence, at each draw."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.inference.draws import Draws
from dsep.design.inference.elimination import marginals, samples
from dsep.design.inference.evidence import Evidence
from dsep.design.inference.reports import Reports
from dsep.design.inference.responses import add_responses
from dsep.design.inference.worlds import Worlds
from dsep.design.model.causal import CausalModel
from dsep.design.model.clues import Clue
from dsep.design.model.network import Slot, variables_in
from dsep.design.query.expressions import Expression
from dsep.errors import LimitError


@dataclass(frozen=True, eq=False)
class Tables:
    """Chances given the evidence, at each draw of the shares or under each rival theory.

    `joint` is [draw, value of the query, finding of each clue taken together...], and
    `each[clue]` has one more axis, for that clue's findings. `log_evidence` is the log of the
    chance of the evidence times the draw's own weight. Where that is 0, the tables hold zeros.
    """

    values: Floats
    log_evidence: Floats
    joint: Floats
    each: Mapping[str, Floats]

    @classmethod
    def stacked(cls, parts: Sequence[Tables], weights: Sequence[float]) -> Tables:
        """Pooled tables as the draws of one, each counting by its weight."""
        values = np.unique(np.concatenate([part.values for part in parts]))

        def stack(tables: Sequence[Floats]) -> Floats:
            whole = np.zeros((len(parts), len(values), *tables[0].shape[2:]))
            for row, part, table in zip(whole, parts, tables, strict=True):
                row[values.searchsorted(part.values)] = table[0]
            return whole

        logs = np.log(np.divide(weights, np.mean(weights)))
        logs += np.concatenate([part.log_evidence for part in parts])
        each = {clue: stack([part.each[clue] for part in parts]) for clue in parts[0].each}
        return cls(values, logs, stack([part.joint for part in parts]), each)

    @classmethod
    def mixed(cls, parts: Sequence[Tables], weights: Sequence[float]) -> Tables:
        """Draw by draw, the mixture of some tables whose prior `weights` add up to 1."""
        values = np.unique(np.concatenate([part.values for part in parts]))
        logs = np.log(weights)[:, None] + [part.log_evidence for part in parts]
        total = np.logaddexp.reduce(logs)
        shares = np.exp(logs - np.where(np.isfinite(total), total, 0))

        def mix(tables: Sequence[Floats]) -> Floats:
            whole = np.zeros((len(total), len(values), *tables[0].shape[2:]))
            for share, part, table in zip(shares, parts, tables, strict=True):
                whole[:, values.searchsorted(part.values)] += (share * table.T).T
            return whole

        each = {clue: mix([part.each[clue] for part in parts]) for clue in parts[0].each}
        return cls(values, total, mix([part.joint for part in parts]), each)

    @property
    def is_possible(self) -> bool:
        """Whether any draw gives the evidence a chance."""
        return bool(np.isfinite(self.log_evidence).any())

    @property
    def weights(self) -> Floats:
        """What each draw counts for, now that the evidence is known. They add up to 1."""
        weights: Floats = np.exp(self.log_evidence - np.logaddexp.reduce(self.log_evidence))
        return weights

    def pooled(self) -> Tables:
        """One set of tables for the case: E[P(query, evidence)] / E[P(evidence)] over draws.

        Draws under which the evidence is likely count for more (the book's section 7.5.3).
        """
        if (count := len(self.log_evidence)) == 1:
            return self
        weights = self.weights[None] if self.is_possible else np.zeros((1, count))
        log_evidence = np.logaddexp.reduce(self.log_evidence, keepdims=True) - np.log(count)
        each = {clue: np.tensordot(weights, table, 1) for clue, table in self.each.items()}
        return Tables(self.values, log_evidence, np.tensordot(weights, self.joint, 1), each)


def tabulate(
    model: CausalModel,
    query: Expression,
    evidence: Evidence,
    draws: Draws | None = None,
    *,
    each: Sequence[Clue] = (),
    together: Sequence[Clue] = (),
) -> Tables:
    """The query jointly with the clues in `together`, and with each one of `each` as well."""
    reports, asked, values = network_for(model, query, evidence, draws, (*together, *each))
    network = reports.network
    kept = [asked, *map(reports.finding, together)]
    readings = {clue.name: reports.reading(clue) for clue in each}
    wanted = variables_in([slot for slot, _ in readings.values()])
    found = marginals(network, kept, wanted, draws=draws.count if draws else 1)

    def table(slot: Slot, chances: Floats | None) -> Floats:
        truth = found.joint[..., None] if slot < 0 else found.each[slot]
        return truth if chances is None else truth @ chances

    own_weights = 0 if draws is None or draws.log_weights is None else draws.log_weights
    tables = {name: table(*reading) for name, reading in readings.items()}
    return Tables(values, found.log_total + own_weights, found.joint, tables)


def sample(
    model: CausalModel,
    query: Expression,
    evidence: Evidence,
    draws: Draws | None = None,
    *,
    clues: Sequence[Clue],
    count: int,
    rng: np.random.Generator,
) -> list[Integers]:
    """Cases drawn given the evidence: the query's place among its values, then each finding's."""
    weights = tabulate(model, query, evidence, draws).weights
    reports, asked, _ = network_for(model, query, evidence, draws, clues)
    wanted = [asked, *map(reports.finding, clues)]
    return samples(reports.network, wanted, rng.multinomial(count, weights), rng)


def network_for(
    model: CausalModel,
    query: Expression,
    evidence: Evidence,
    draws: Draws | None,
    clues: Sequence[Clue],
) -> tuple[Reports, int, Floats]:
    """A network with the evidence and the clues' subjects; the query's variable; its values."""
    worlds = Worlds(model.graph, model.nodes, evidence.observed)
    network, reports = worlds.network, Reports(worlds)
    seen = [fact.node for fact in evidence.observations]
    worlds.build(
        [*seen, *(clue.name for clue in clues if not clue.is_item)],
        [query, *evidence.expressions, *(clue.truth for clue in clues if clue.is_item)],
    )
    add_responses(network, model.nodes, worlds.copies, draws.shares if draws else {})
    for fact in evidence.observations:
        network.weigh(worlds.real[fact.node], fact.likelihood)
    for statement in evidence.statements:
        network.weigh(*worlds.quantity(statement))
    for report in evidence.reports:
        assert report.clue.source is not None
        chances = report.clue.source.searched(np.eye(2))
        network.weigh(reports.content(report.clue), chances[:, report.level])

    slot, numbers = worlds.quantity(query)
    if not (np.abs(numbers) < 1e150).all():
        raise LimitError("The query's values are too large to compute with. Scale it down.")
    values, levels = np.unique(numbers, return_inverse=True)
    asked = network.variable("", len(values))
    network.define(asked, levels, [slot])
    return reports, asked, values
