"""What a new case can show, and what it costs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.likelihood.evidence import case_evidence
from dsep.design.model.beliefs.types import distinct_rows
from dsep.design.model.causal import CausalModel
from dsep.design.query.expressions import Constant, holds, mentioned, outcomes
from dsep.design.selection.reweighting import Search
from dsep.design.value.case import ModelCase
from dsep.separation import d_separated

MAX_SETTING = 5
"""A node's rates are taken within the settings of at most this many others."""


@dataclass(frozen=True, eq=False)
class NewCase:
    """One case taken at random from those that are not censored. `cost` is the expected one."""

    only_where: tuple[tuple[str, str], ...]
    cost: float
    search: Search


def new_case(case: ModelCase, names: Sequence[str]) -> NewCase:
    """A case in which each of these nodes is sought, wherever its `sought_when` allows."""
    nodes = [case.model.nodes[name] for name in names]
    entering = replace(case, query=Constant(1), evidence=case_evidence(case.model, {}))
    joint = entering.tabulate(together=names).joint
    joint = joint.reshape(len(joint), -1)
    shown = _shown(case.model, names)
    shown, which = distinct_rows(shown)
    order = np.argsort(which)
    joint = np.add.reduceat(joint[:, order], which[order].searchsorted(range(len(shown))), 1)
    shown, chances = shown[joint.any(axis=0)], distributions(joint)
    sought = 1 - chances.mean(axis=0) @ (shown == UNSEEN)
    trips = sum(trip.cost for trip in case.trips(*names))
    cost = trips + float(sought @ [node.clue.cost for node in nodes])
    rules = tuple((node.name, node.spec.sought_when) for node in nodes if node.spec.sought_when)
    layout = tuple(_layout(case.model, names, shown))
    return NewCase(rules, cost, Search(1, chances, layout))


def worth_observing(case: ModelCase, cases: Cases) -> list[frozenset[str]]:
    """The nodes that the query names; those that every case so far shows; and all of them."""
    graph = case.model.graph
    named = {fact.node for fact in case.evidence.observations}
    for expression in (case.query, *case.evidence.statements):
        for outcome in outcomes(expression):
            named |= {outcome.node, *dict(outcome.world)}
    is_full = (cases.patterns != UNSEEN).all(axis=0)
    usual = {name for name, full in zip(cases.nodes, is_full, strict=True) if full}
    hidden = {name for name in graph.nodes if with_deciders(case.model, [name]) & graph.latent}
    sets = (with_deciders(case.model, each - hidden) for each in (named, usual, set(graph.nodes)))
    return [names for names in dict.fromkeys(sets) if names]


def with_deciders(model: CausalModel, names: Iterable[str]) -> frozenset[str]:
    """These nodes, and those that have to be seen to know whether to seek them."""
    found = frozenset(names)
    more = found.union(*(mentioned(model.nodes[name].sought_when) for name in found))
    return found if more == found else with_deciders(model, more)


def distributions(table: Floats) -> Floats:
    """[draw, finding] of the findings that can turn up.

    At a draw whose shares are so small that the case rounds to impossible, nothing is told.
    """
    table = table.reshape(len(table), -1)
    table = table[:, table.any(axis=0)]
    table[~table.any(axis=1)] = table.mean(axis=0)
    chances: Floats = table / table.sum(axis=1, keepdims=True)
    return chances


def _shown(model: CausalModel, names: Sequence[str]) -> Integers:
    """[each way that all could be reported, node] of the report, or `UNSEEN` where not sought.

    A rule is applied to what the researcher is told, and fails if they are told nothing.
    """
    shown = np.indices([len(model.nodes[name].clue.reports) for name in names]).reshape(
        len(names), -1
    )
    reports = dict(zip(names, shown, strict=True))
    ruled = {name: rule for name in names if (rule := model.nodes[name].sought_when) is not None}
    for _ in ruled:  # one rule may turn on a node that another withholds
        for name, rule in ruled.items():
            sizes = {other: model.variables[other].size for other in mentioned(rule)}
            levels = {other: reports[other].clip(0, size - 1) for other, size in sizes.items()}
            is_known = np.all([levels[other] == reports[other] for other in sizes], axis=0)
            reports[name][~(is_known & holds(rule, levels, model.variables))] = UNSEEN
    return shown.T


def _layout(
    model: CausalModel, names: Sequence[str], shown: Integers
) -> Iterator[tuple[Integers, Integers]]:
    """For each node, [finding] of the setting of earlier nodes that bear on it, and its report."""
    for at, name in enumerate(names):
        bearing = set(names[:at])
        for other in names[:at]:
            if d_separated(model.graph, name, other, given=bearing - {other}):
                bearing.remove(other)
        places = sorted(map(names.index, bearing))[-MAX_SETTING:]
        settings = np.column_stack([shown[:, places], shown[:, at] == UNSEEN])
        yield distinct_rows(settings)[1], shown[:, at]
