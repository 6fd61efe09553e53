"""Sum a network's variables out along a tree, then come back down for every marginal at once.

The way up is in logarithms, so no run of evidence, however long, can underflow to "impossible".
Inside this module every table is [*variables in order of elimination, draw].
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Floats, Integers
from dsep.design.inference.ordering import Step, elimination_order
from dsep.design.inference.pruning import possible_levels, pruned
from dsep.design.model.network import Network

FLOOR = -1e300
WHOLE = slice(None)

FEW_CELLS = 2**10
"""A table up to this size is summed in one call."""

PRUNING_COST = 2**12
"""To search a table for impossible levels takes about as long as to sum out this many cells."""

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
    asked: list[int] = field(default_factory=list)
    wanted_children: list[_Clique] = field(default_factory=list)

    @property
    def shared(self) -> list[int]:
        """The variables that it has in common with its parent."""
        return self.scope[self.summed :]

    def axes_for(self, variables: Sequence[int]) -> tuple[slice | None, ...]:
        """The index that gives a table over some of its variables an axis for each of the rest."""
        return tuple([WHOLE if variable in variables else None for variable in self.scope])

    @property
    def is_wanted(self) -> bool:
        """Whether the way down must come here, for a variable of its own or of a clique below."""
        return bool(self.asked or self.wanted_children)


def marginals(
    network: Network, keep: Sequence[int], each: Sequence[int] = (), *, draws: int = 1
) -> Marginals:
    """The distribution of the variables in `keep`: alone, and with each variable of `each`."""
    kept = [network.sizes[variable] for variable in keep]
    columns = math.prod(kept) if each else 1
    order = elimination_order(network, keep, columns=columns)
    is_worth_pruning = draws == 1 and order.cells > PRUNING_COST * len(network.factors)
    left = possible_levels(network, keep) if is_worth_pruning else {}
    tree = _Tree(pruned(network, left) if left else network, order.steps, keep, each)
    batch = max(1, BATCH_CELLS // (order.cells * columns))
    log_total, joint = np.empty(draws), np.empty((draws, *kept))
    tables = {variable: np.zeros((draws, *kept, network.sizes[variable])) for variable in each}
    for start in range(0, draws, batch):
        part = slice(start, start + batch)
        log_total[part], conditionals = tree.up(part)
        joint[part] = conditionals[tree.root].transpose(-1, *range(len(kept)))
        if each:
            for variable, table in tree.down(conditionals):
                by_draw = table.transpose(2, 0, 1).reshape(-1, *kept, table.shape[1])
                tables[variable][part, ..., left.get(variable, WHOLE)] = by_draw
    return Marginals(log_total, joint, tables)


def samples(
    network: Network, wanted: Sequence[int], counts: Integers, rng: np.random.Generator
) -> list[Integers]:
    """The levels of `wanted` in exact samples, of which `counts` says how many each draw gives."""
    order = elimination_order(network, wanted[:1])
    tree = _Tree(network, order.steps, wanted[:1], wanted)
    batch, parts = max(1, BATCH_CELLS // order.cells), []
    for start in range(0, len(counts), batch):
        own = counts[start : start + batch]
        which, levels = np.repeat(np.arange(len(own)), own), dict[int, Integers]()
        for clique, conditional in reversed(tree.up(slice(start, start + batch))[1].items()):
            for place, variable in enumerate(clique.scope[: clique.summed]):
                table = conditional.sum(axis=tuple(range(place + 1, clique.summed)))
                known = [*(levels[v] for v in (*clique.scope[:place], *clique.shared)), which]
                table = np.moveaxis(table, place, -1)
                # An axis of length 1 stands for all of its levels.
                cells = (at % size for at, size in zip(known, table.shape, strict=False))
                steps = table.cumsum(axis=-1)[tuple(cells)]
                levels[variable] = (steps <= rng.random((len(which), 1)) * steps[:, -1:]).sum(1)
        parts.append([levels[variable].astype(np.int32) for variable in wanted])
    return list(map(np.concatenate, zip(*parts, strict=True)))


def conditionals(
    network: Network, wanted: Sequence[int]
) -> Iterator[tuple[int, list[int], list[int], Floats]]:
    """The cliques whose product is the distribution of `wanted`, from the root down.

    Each is the place of its parent, the variables that it shares with that, its scope, and its
    table given those that it shares. The root's scope is the first of `wanted`.
    """
    order = elimination_order(network, wanted[:1])
    tables = _Tree(network, order.steps, wanted[:1], wanted).up(slice(1))[1]
    places: dict[_Clique | None, int] = {None: 0}
    for place, (clique, table) in enumerate(reversed(tables.items())):
        places[clique], shape = place, [network.sizes[variable] for variable in clique.scope]
        whole = np.broadcast_to(table[..., 0], shape)
        yield places[clique.parent], clique.shared, clique.scope, whole


class _Tree:
    """The cliques of an elimination order, leaves first. The root holds the kept variables."""

    def __init__(
        self,
        network: Network,
        steps: list[Step],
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
            self.home[variable].asked.append(variable)
        for clique in self.cliques[:-1]:
            clique.parent = self._first_to_sum(clique.shared)
            if clique.is_wanted:
                clique.parent.wanted_children.append(clique)

    def _first_to_sum(self, scope: Sequence[int]) -> _Clique:
        return self.home[min(scope, key=self.rank)] if scope else self.root

    def up(self, draws: slice) -> tuple[Floats, dict[_Clique, Floats]]:
        """The log of the total, and each clique's summed variables given the rest of it."""
        inbox: dict[_Clique, list[Floats]] = {clique: [] for clique in self.cliques}
        conditionals = {}
        with np.errstate(divide="ignore"):
            for clique in self.cliques:
                terms = inbox.pop(clique)
                terms += [self._log_factor(number, clique, draws) for number in clique.factors]
                terms.sort(key=attrgetter("size"))  # so that the sum stays small for longer
                logs = sum(terms[1:], start=terms[0])
                flat = logs.reshape(-1, *logs.shape[clique.summed :])
                peak = np.maximum.reduce(flat, initial=FLOOR)
                weights = _exponentiate(flat, peak)
                total = np.add.reduce(weights)
                message = np.log(total) + peak
                if clique.is_wanted or clique.parent is None:
                    weights /= np.maximum(total, 1)  # a total is at least 1, or else 0
                    conditionals[clique] = weights.reshape(logs.shape)
                if clique.parent is not None:
                    inbox[clique.parent].append(message[clique.parent.axes_for(clique.shared)])
        return message, conditionals

    def _log_factor(self, number: int, clique: _Clique, draws: slice) -> Floats:
        scope, table = self.network.factors[number]
        axes = map(scope.index, sorted(scope, key=self.rank))
        logs: Floats = np.log(table(draws).transpose(*axes, -1), order="C")
        return logs[clique.axes_for(scope)]

    def down(self, conditionals: dict[_Clique, Floats]) -> Iterator[tuple[int, Floats]]:
        """Each wanted variable jointly with the kept ones: [kept (flat), variable, draw]."""
        top = conditionals[self.root]
        columns = math.prod(top.shape[:-1])
        inbox = {self.root: np.eye(columns).reshape(columns, *top.shape[:-1], 1)}
        for clique, conditional in reversed(conditionals.items()):
            belief = inbox.pop(clique) * conditional  # [kept (flat), *scope, draw]
            for variable in clique.asked:
                yield variable, _summed_to([variable], clique.scope, belief)
            for child in clique.wanted_children:
                table = _summed_to(child.shared, clique.scope, belief)
                inbox[child] = table[:, *child.axes_for(child.shared)]


def _summed_to(variables: Sequence[int], scope: Sequence[int], belief: Floats) -> Floats:
    """A table that is [kept, *scope, draw], with all but `variables` of its scope summed out."""
    axes = [axis for axis, variable in enumerate(scope, start=1) if variable not in variables]
    while axes and belief.size > FEW_CELLS:
        # One at a time from the outside in, NumPy adds long runs of numbers, many times faster.
        belief, axes = belief.sum(axis=axes[0]), [axis - 1 for axis in axes[1:]]
    table: Floats = np.add.reduce(belief, axis=tuple(axes))
    return table


def _exponentiate(logs: Floats, peak: Floats) -> Floats:
    """exp(logs - peak), in place. What is possible stays so, however unlikely."""
    is_possible = logs > -np.inf
    logs -= peak
    np.exp(np.maximum(logs, FAINTEST, out=logs), out=logs)  # below that, exp is 7 times slower
    logs *= is_possible
    return logs
