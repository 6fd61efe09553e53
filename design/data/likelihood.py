"""The exact chance of what was observed in each case, at each draw of the shares."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.draws import MAX_SHARES, Draws
from dsep.design.inference.elimination import BATCH_CELLS, marginals
from dsep.design.inference.network import Network
from dsep.design.inference.responses import add_responses
from dsep.design.inference.worlds import Worlds
from dsep.errors import LimitError

if TYPE_CHECKING:
    from dsep.design.model import Model

SMALL_JOINT = 2**10
"""Up to this many complete patterns, one joint table serves for every pattern."""


def log_chances(model: Model, cases: Cases, draws: Draws | None = None) -> Floats:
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
    is_seen = (cases.patterns != UNSEEN).any(axis=0)
    names = [name for name, seen in zip(cases.nodes, is_seen, strict=True) if seen]
    network, variables = _case_network(model, names, draws)
    patterns = cases.patterns[:, is_seen]
    cells = math.prod(network.sizes[variable] for variable in variables)
    if cells <= SMALL_JOINT and cells * len(patterns) <= BATCH_CELLS:
        return _from_joint(network, variables, patterns, count)
    logs = np.empty((count, len(patterns)))
    complete = (patterns != UNSEEN).all(axis=1)
    logs[:, ~complete] = _by_elimination(network, variables, patterns[~complete], count)
    logs[:, complete] = _by_elimination(network, variables, patterns[complete], count)
    if model.censored:
        logs -= np.nan_to_num(marginals(network, [], draws=count).log_total, neginf=0)[:, None]
    return logs


def _case_network(
    model: Model, names: Sequence[str], draws: Draws | None
) -> tuple[Network, list[int]]:
    """The network of one case that is not censored, and the variable of each node in `names`."""
    worlds = Worlds(model.graph, model.nodes, {})
    network = worlds.network
    worlds.build(names, model.censored)
    add_responses(network, model.nodes, worlds.copies, draws.shares if draws else {})
    network.add((), lambda _: np.ones(1))  # so that no network is empty
    for rule in model.censored:
        slot, holds = worlds.quantity(rule)
        network.weigh(slot, np.asarray(holds == 0, dtype=float))
    return network, [worlds.real[name] for name in names]


def _from_joint(network: Network, variables: list[int], patterns: Integers, count: int) -> Floats:
    """Add up the cells of the joint table that agree with each pattern."""
    agrees = np.ones((1, len(patterns)))  # [cell, pattern]
    for variable, seen in zip(variables, patterns.T, strict=True):
        fits = (seen == np.arange(network.sizes[variable])[:, None]) | (seen == UNSEEN)
        agrees = (agrees[:, None] * fits).reshape(-1, len(patterns))
    joint = marginals(network, variables, draws=count).joint.reshape(count, -1)
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(joint @ agrees)
    return logs


def _by_elimination(
    network: Network, variables: list[int], patterns: Integers, count: int
) -> Floats:
    """The batch axis carries patterns; nodes that all of them observe leave the network."""
    logs = np.empty((count, len(patterns)))
    known = {v: c for v, c in zip(variables, patterns.T, strict=True) if (c != UNSEEN).all()}
    free = [v for v in range(len(network.sizes)) if v not in known]
    new = {v: at for at, v in enumerate(free)}
    for draw in range(count if len(patterns) else 0):
        batch = Network([network.sizes[v] for v in free], [network.owners[v] for v in free])
        for scope, table in network.factors:
            axes = [at for at, v in enumerate(scope) if v in known]
            cube = np.moveaxis(table(slice(draw, draw + 1))[..., 0], axes, range(-len(axes), 0))
            columns = [known[scope[at]] for at in axes]
            batch.add(
                [new[v] for v in scope if v in new],
                lambda p, t=cube, cs=columns: t[..., *(c[p] for c in cs)] if cs else t[..., None],  # type: ignore[misc]
            )
        for v, seen in zip(variables, patterns.T, strict=True):
            if v in new:
                fits = (seen == np.arange(network.sizes[v])[:, None]) | (seen == UNSEEN)
                batch.add([new[v]], lambda p, f=fits: f[:, p].astype(float))  # type: ignore[misc]
        logs[draw] = marginals(batch, [], draws=len(patterns)).log_total
    return logs
