"""Sum a network's variables out along a tree, then come back down for every marginal at once.

The way up is in logarithms, so no run of evidence, however long, can underflow to "impossible".
Inside this module every table is [*variables in order of elimination, draw].
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Floats
from dsep.design.inference.ordering import elimination_order
from dsep.design.model.network import Network

FLOOR = -1e300

FAINTEST = -700.0
"""The log of the least weight that is told apart from others: about 1e-304."""


@dataclass(frozen=True, eq=False)
class Marginals:
    """`joint` is [draw, *kept]; `each[variable]` is [draw, *kept, variable]. Both sum to 1 a draw.

    `log_total` is the log of the sum of the whole product, which is the chance of the evidence.
    Where that is 0, so are the tables.
    """

    log_total: Floats
    joint: Floats
    each: dict[int, Floats]


@dataclass(eq=False)
class _Clique:
    """A table over `scope`, whose first `summed` variables go no further up the tree."""

    scope: list[int]
    summed: int
    parent: _Clique | None = None
    factors: list[int] = field(default_factory=list)
    wanted: bool = False


def marginals(
    network: Network, keep: Sequence[int], each: Sequence[int] = (), *, draws: int = 1
) -> Marginals:
    """The distribution of the variables in `keep`: alone, and with each variable of `each`."""
    kept = [network.sizes[variable] for variable in keep]
    columns = math.prod(kept) if each else 1
    order = elimination_order(network, keep, columns=columns)
    tree = _Tree(network, order.steps, keep, each)
    batch = max(1, BATCH_CELLS // (order.cells * columns))
    log_total, joint = np.empty(draws), np.empty((draws, *kept))
    tables = {variable: np.empty((draws, *kept, network.sizes[variable])) for variable in each}
    for start in range(0, draws, batch):
        part = slice(start, start + batch)
        log_total[part], conditionals = tree.up(part)
        joint[part] = conditionals[tree.root].transpose(-1, *range(len(kept)))
        if each:
            beliefs = tree.down(conditionals)
            for variable, table in tables.items():
                table[part] = tree.marginal(variable, beliefs).T.reshape(-1, *table.shape[1:])
    return Marginals(log_total, joint, tables)


class _Tree:
    """The cliques of an elimination order, leaves first. The root holds the kept variables."""

    def __init__(
        self,
        network: Network,
        steps: list[tuple[list[int], set[int]]],
        keep: Sequence[int],
        each: Sequence[int],
    ) -> None:
        steps = [*steps, (list(keep), set())]
        order = [variable for summed, _ in steps for variable in summed]
        self.network = network
        self.rank = {variable: place for place, variable in enumerate(order)}.__getitem__
        self.cliques = [_Clique([*a, *sorted(b, key=self.rank)], len(a)) for a, b in steps]
        self.root = self.cliques[-1]
        self.home = {v: clique for clique in self.cliques for v in clique.scope[: clique.summed]}
        for number, (scope, _) in enumerate(network.factors):
            self._first_to_sum(scope).factors.append(number)
        for variable in each:
            self.home[variable].wanted = True
        for clique in self.cliques[:-1]:
            clique.parent = self._first_to_sum(clique.scope[clique.summed :])
            clique.parent.wanted |= clique.wanted

    def _first_to_sum(self, scope: Sequence[int]) -> _Clique:
        return self.home[min(scope, key=self.rank)] if scope else self.root

    def up(self, draws: slice) -> tuple[Floats, dict[_Clique, Floats]]:
        """The log of the total, and each clique's summed variables given the rest of it."""
        sizes = self.network.sizes
        inbox: dict[_Clique, list[tuple[Sequence[int], Floats]]] = {c: [] for c in self.cliques}
        conditionals = {}
        with np.errstate(divide="ignore"):
            for clique in self.cliques:
                terms = inbox.pop(clique)
                terms += [self._log_factor(number, draws) for number in clique.factors]
                terms.sort(key=lambda term: term[1].size)  # so that the sum stays small for longer
                logs = sum(
                    table.reshape([sizes[v] if v in scope else 1 for v in clique.scope] + [-1])
                    for scope, table in terms
                )
                assert isinstance(logs, np.ndarray)
                flat = logs.reshape(-1, *logs.shape[clique.summed :])
                peak = flat.max(axis=0, initial=FLOOR)
                weights = _exponentiate(flat, peak)
                total = weights.sum(axis=0)
                message = np.log(total) + peak
                if clique.wanted or clique.parent is None:
                    weights /= np.maximum(total, 1)  # a total is at least 1, or else 0
                    conditionals[clique] = weights.reshape(logs.shape)
                if clique.parent is not None:
                    inbox[clique.parent].append((clique.scope[clique.summed :], message))
        return message, conditionals

    def _log_factor(self, number: int, draws: slice) -> tuple[Sequence[int], Floats]:
        scope, table = self.network.factors[number]
        axes = map(scope.index, sorted(scope, key=self.rank))
        return scope, np.log(table(draws).transpose(*axes, -1), order="C")

    def down(self, conditionals: dict[_Clique, Floats]) -> dict[_Clique, Floats]:
        """Each wanted clique jointly with the kept variables: [*scope, kept (flat), draw]."""
        top = conditionals.pop(self.root)
        columns = math.prod(top.shape[:-1])
        beliefs = {self.root: np.eye(columns).reshape(*top.shape[:-1], -1, 1) * top[..., None, :]}
        for clique, conditional in reversed(conditionals.items()):
            assert clique.parent is not None
            others = tuple([a for a, v in enumerate(clique.parent.scope) if v not in clique.scope])
            beliefs[clique] = conditional[..., None, :] * beliefs[clique.parent].sum(axis=others)
        return beliefs

    def marginal(self, variable: int, beliefs: dict[_Clique, Floats]) -> Floats:
        """[variable, kept (flat), draw]."""
        home = self.home[variable]
        others = tuple([axis for axis, v in enumerate(home.scope) if v != variable])
        table: Floats = beliefs[home].sum(axis=others)
        return table


def _exponentiate(logs: Floats, peak: Floats) -> Floats:
    """exp(logs - peak), in place. What is possible stays so, however unlikely."""
    is_possible = logs > -np.inf
    logs -= peak
    np.exp(np.maximum(logs, FAINTEST, out=logs), out=logs)  # below that, exp is 7 times slower
    logs *= is_possible
    return logs
