"""The exact chance of what was observed in each case, at each draw of the shares."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.inference.draws import MAX_SHARES, Draws
from dsep.design.inference.elimination import BATCH_CELLS, marginals
from dsep.design.inference.ordering import elimination_order
from dsep.design.inference.responses import add_responses
from dsep.design.inference.worlds import Worlds
from dsep.design.likelihood.gaps import MAX_WORK, Plan
from dsep.design.model.causal import CausalModel
from dsep.design.model.network import MAX_PASS_CELLS, Network, Table, too_wide
from dsep.errors import LimitError

SMALL_JOINT = 2**8
"""Up to this many complete patterns, one joint table serves for every pattern."""


def log_chances(model: CausalModel, cases: Cases, draws: Draws | None = None) -> Floats:
    """[draw, pattern]: the log chance that a case which enters the data shows these values.

    Without `draws` there is one row, at the mean shares.

    >>> from dsep.design import Model
    >>> cases = Cases.of("XY", [[1, 1], [1, -1]])
    >>> np.exp(log_chances(Model("X -> Y"), cases)).round(9).tolist()
    [[0.5, 0.25]]
    >>> np.exp(log_chances(Model("X -> Y", censored=["X==0"]), cases)).round(9).tolist()
    [[1.0, 0.5]]
    """
    count = draws.count if draws else 1
    if count * len(cases.patterns) > MAX_SHARES:
        raise LimitError(
            f"The chances of {len(cases.patterns):,} patterns at {count:,} draws would not fit. "
            f"Use at most {MAX_SHARES // len(cases.patterns):,} draws."
        )
    if not len(cases.patterns):
        return np.zeros((count, 0))
    network, columns = _observed_network(model, cases, draws)
    cells = math.prod(network.sizes[variable] for variable in columns)
    if cells <= SMALL_JOINT:
        return _from_joint(network, columns, len(cases.patterns), count)
    logs, is_planned = _over_gaps(_unseen_summed(network, columns, count), columns, count)
    for pattern in np.flatnonzero(~is_planned).tolist():
        alone = _case_network(model, draws, observed=cases.seen(pattern)).network
        logs[:, pattern] = marginals(alone, [], draws=count).log_total
    if model.censored:
        entering = marginals(_case_network(model, draws).network, [], draws=count).log_total
        logs -= np.nan_to_num(entering, neginf=0)[:, None]
    return logs


def ruled_out(model: CausalModel, cases: Cases) -> Flags:
    """[pattern]: whether the beliefs, or censoring, leave it no chance."""
    network, columns = _observed_network(model, cases, None)
    network = _unseen_summed(network, columns, 1)
    if _cells(network) <= MAX_PASS_CELLS and all(t(slice(None)).all() for _, t in network.factors):
        return np.zeros(len(cases.patterns), dtype=bool)
    impossible: Flags = np.isneginf(log_chances(model, cases)[0])
    return impossible


def _case_network(
    model: CausalModel,
    draws: Draws | None,
    names: Sequence[str] = (),
    observed: Mapping[str, int] | None = None,
) -> Worlds:
    """The network of one case that is not censored, as far as these nodes need it."""
    worlds = Worlds(model.graph, model.nodes, observed or {})
    network = worlds.network
    worlds.build(names, model.censored)
    add_responses(network, model.nodes, worlds.copies, draws.shares if draws else {})
    network.add((), lambda _: np.ones(1))  # so that no network is empty
    for rule in model.censored:
        slot, holds = worlds.quantity(rule)
        network.weigh(slot, np.asarray(holds == 0, dtype=float))
    return worlds


def _observed_network(
    model: CausalModel, cases: Cases, draws: Draws | None
) -> tuple[Network, dict[int, Integers]]:
    """The network of all that any pattern observes, and those variables' levels as [pattern]."""
    columns = zip(
        cases.nodes, cases.patterns.T, (cases.patterns != UNSEEN).any(axis=0), strict=True
    )
    seen = {name: levels for name, levels, is_seen in columns if is_seen}
    worlds = _case_network(model, draws, list(seen))
    return worlds.network, {worlds.real[name]: levels for name, levels in seen.items()}


def _from_joint(
    network: Network, columns: Mapping[int, Integers], patterns: int, count: int
) -> Floats:
    """Add up the cells of the joint table that agree with each pattern."""
    agrees = np.ones((1, patterns))  # [cell, pattern]
    for variable, seen in columns.items():
        fits = (seen == np.arange(network.sizes[variable])[:, None]) | (seen == UNSEEN)
        agrees = (agrees[:, None] * fits).reshape(-1, patterns)
    joint = marginals(network, list(columns), draws=count).joint.reshape(count, -1)
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(joint @ agrees)
    return logs


def _unseen_summed(network: Network, seen: Mapping[int, object], count: int) -> Network:
    """Sum out each knot of variables that no pattern observes, if it leaves a small table."""
    knots: list[tuple[set[int], list[tuple[tuple[int, ...], Table]]]] = []
    result = Network(network.sizes, network.owners)
    for scope, table in network.factors:
        if hidden := {variable for variable in scope if variable not in seen}:
            tied = [knot for knot in knots if not hidden.isdisjoint(knot[0])]
            knots = [knot for knot in knots if hidden.isdisjoint(knot[0])]
            factors = [(scope, table), *(factor for _, each in tied for factor in each)]
            knots.append((hidden.union(*(variables for variables, _ in tied)), factors))
        else:
            result.add(scope, table)
    for hidden, factors in knots:
        ends = sorted({variable for scope, _ in factors for variable in scope} - hidden)
        if math.prod(network.sizes[variable] for variable in ends) > MAX_WORK:
            result.factors += factors
        else:
            result.add(ends, _summed(Network(network.sizes, network.owners, factors), ends, count))
    return result


def _summed(part: Network, ends: Sequence[int], count: int) -> Table:
    """The table over `ends` that is left when the rest of `part` is summed out."""
    used = sorted({variable for scope, _ in part.factors for variable in scope})

    def table(draws: slice) -> Floats:
        chosen = range(count)[draws]

        def within(inner: Table) -> Table:
            return lambda batch: inner(slice(chosen[batch].start, chosen[batch].stop))

        network = Network([part.sizes[v] for v in used], [part.owners[v] for v in used])
        for scope, inner in part.factors:
            network.add([*map(used.index, scope)], within(inner))
        found = marginals(network, [*map(used.index, ends)], draws=len(chosen))
        return np.moveaxis(found.joint, 0, -1) * np.exp(found.log_total)

    return table


def _over_gaps(
    network: Network, columns: Mapping[int, Integers], count: int
) -> tuple[Floats, Flags]:
    """[draw, pattern] of log totals, and which patterns were simple enough to get one."""
    if (cells := _cells(network)) > MAX_PASS_CELLS:
        raise too_wide(network.owners[v] for v in max((s for s, _ in network.factors), key=len))
    order = _order(network, columns)
    place = {variable: at for at, variable in enumerate(order)}
    sizes = np.array([network.sizes[variable] for variable in order])
    scopes = [np.array([place[v] for v in scope], dtype=int) for scope, _ in network.factors]
    patterns = len(next(iter(columns.values())))
    unseen = np.full(patterns, UNSEEN, dtype=np.int16)
    levels = np.array([columns.get(variable, unseen) for variable in order])
    logs, is_planned = np.empty((count, patterns)), np.empty(patterns, dtype=bool)
    batch = max(2 * BATCH_CELLS // cells, 1)
    for first in range(0, count, batch):
        part = slice(first, min(first + batch, count))
        tables = [table(part) for _, table in network.factors]
        shape = [(t[..., 0].size, part.stop - first) for t in tables]
        flat = [np.broadcast_to(t.reshape(s[0], -1), s) for t, s in zip(tables, shape, strict=True)]
        with np.errstate(divide="ignore"):
            log_tables = np.log(np.concatenate(flat))
        for some in _chunks(sizes, levels, len(scopes)):
            plan = Plan(sizes, scopes, levels[:, some])
            logs[part, some], is_planned[some] = plan.log_totals(log_tables).T, plan.is_planned
    return logs, is_planned


def _order(network: Network, columns: Mapping[int, Integers]) -> list[int]:
    """The variables in an order that would suit a pattern with every gap there is."""
    used = sorted({variable for scope, _ in network.factors for variable in scope})
    gaps = {v for v in used if v not in columns or (columns[v] == UNSEEN).any()}
    factors = [(tuple(v for v in scope if v in gaps), table) for scope, table in network.factors]
    try:
        steps = elimination_order(Network(network.sizes, network.owners, factors), []).steps
    except LimitError:  # no pattern need have them all: those that meet few tables go first
        return sorted(used, key=lambda v: sum(len(scope) for scope, _ in factors if v in scope))
    first = [variable for summed, _ in steps for variable in summed if variable in gaps]
    return [*first, *(variable for variable in used if variable not in gaps)]


def _chunks(sizes: Integers, levels: Integers, tables: int) -> Iterator[slice]:
    """Runs of patterns whose plans together take a bounded amount of memory."""
    bits = np.zeros(levels.shape[1], dtype=np.float32)
    for size, column in zip(sizes, levels, strict=True):
        bits[column == UNSEEN] += math.log2(size)
    work = np.cumsum(4 * tables + 2 ** np.minimum(bits + 1, math.log2(MAX_WORK)), dtype=float)
    cuts = np.flatnonzero(np.diff(work // BATCH_CELLS)) + 1
    return map(slice, [0, *cuts], [*cuts, len(work)])


def _cells(network: Network) -> int:
    return sum(math.prod(network.sizes[v] for v in scope) for scope, _ in network.factors)
