"""How sets of clues, or whole plans, fare when they are ranked anew at each draw of the shares."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Flags, Floats, Integers
from dsep.design.inference.draws import Draws, dirichlet, draw_prior
from dsep.design.inference.error import BATCHES, monte_carlo_error
from dsep.design.query.variables import Value
from dsep.design.ranking.proposal import Proposal
from dsep.design.seeds import Seed, generator
from dsep.design.value.case import Case, ImpossibleEvidence, ModelCase
from dsep.design.value.joints import Joints, Members
from dsep.design.value.losses import NEGLIGIBLE, TINY, share_removed
from dsep.design.value.sets import ceiling
from dsep.progress import Progress

Ending = tuple[Members, Integers | slice]
"""A set of clues, and those of their joint findings, counted flat, on which a search ends."""


@dataclass(frozen=True, eq=False)
class Search:
    """A way of searching, called by `clues`, at an expected `cost`.

    A plan lists its `stops`: all that it has found, wherever it ends. Without any, the search is
    for all of `clues`, whatever turns up.
    """

    clues: tuple[str, ...]
    cost: float
    stops: Sequence[Mapping[str, Value]] = ()

    @property
    def sought(self) -> set[str]:
        """Every clue that it may look for."""
        return set[str]().union(*self.stops) if self.stops else set(self.clues)

    def endings(self, case: Case, places: Mapping[str, int]) -> list[Ending]:
        """Where it can end, by the `places` of its clues."""
        if not self.stops:
            return [(tuple(sorted(places[clue] for clue in self.clues)), slice(None))]
        cells: dict[Members, list[int]] = {}
        for found in self.stops:
            clues, cell = sorted(found, key=places.__getitem__), 0
            for clue in clues:
                reports = case.clues[clue].reports
                cell = cell * len(reports) + reports.index(found[clue])
            cells.setdefault(tuple(places[clue] for clue in clues), []).append(cell)
        return [(members, np.array(each)) for members, each in cells.items()]


@dataclass(frozen=True)
class Contender:
    """How a search fares over the draws. One with no `clues` is the advice to look for nothing.

    `best` is the chance that it is the one to choose, were the shares known. `regret_loss` is the
    expected loss that it leaves beyond that choice's. `regret` is the same, and `mean_learning`
    what it removes, as shares of the expected loss before any clue. Each `_error` is a Monte Carlo
    standard error.
    """

    clues: tuple[str, ...]
    cost: float
    best: float
    best_error: float
    mean_learning: float
    regret: float
    regret_error: float
    regret_loss: float


def own_draws(case: Case) -> int:
    """How many draws of the shares each of the case's drawn models has at least; 0 if none is."""
    return min((each.draws.count for each in case.models if each.draws), default=0)


class Trials:
    """How each of `searches` has fared in `count` draws so far, summed in batches of draws.

    A draw's `weights` are the chance of the evidence, and that times the loss at stake. The first
    weighs which search wins. The second weighs learning and regret, which makes them ratios of
    expected losses. At a `price`, searches are compared by their learning less cost / price.
    """

    def __init__(
        self, case: Case, searches: Sequence[Search], loss: str, seed: Seed, price: float = math.inf
    ) -> None:
        self.case, self.searches, self.loss, self.price, self.count = case, searches, loss, price, 0
        sought = set[str]().union(*(search.sought for search in searches))
        self.clues = [clue for clue in case.clues if clue in sought]
        places = {clue: at for at, clue in enumerate(self.clues)}
        self.endings: dict[Members, list[tuple[int, Integers | slice]]] = {}
        for number, search in enumerate(searches):
            for members, cells in search.endings(case, places):
                self.endings.setdefault(members, []).append((number, cells))
        self.priors = [
            {name: dirichlet(each.model.nodes, name) for name in each.relevant(self.clues)}
            for each in case.models
        ]
        fixed = (name for each in self.priors for name, alpha in each.items() if alpha is None)
        self.fixed, self.own = tuple(dict.fromkeys(fixed)), own_draws(case)
        self.pooled, self.rng = case.pooled(), generator(seed)
        self.proposal = Proposal.of(case) if isinstance(case, ModelCase) and not self.own else None
        self.weights = np.zeros((2, BATCHES))
        self.sums = np.zeros((3, len(searches), BATCHES))  # wins, learning and regret
        self.squared_weights = 0.0

    @property
    def effective(self) -> float:
        """How many equally weighted draws would be as precise (Kish's number)."""
        return float(self.weights[0].sum() ** 2 / max(self.squared_weights, TINY))

    @property
    def findings(self) -> int:
        """How many joint findings are weighed at each draw."""
        counts = self.case.counts(self.clues)
        return sum(math.prod(counts[at] for at in members) for members in self.endings)

    def run(self, count: int, progress: Progress) -> None:
        """Go on until there have been `count` draws."""
        for draws in self._draws(count - self.count):
            progress(self.count, count)
            numbers = self.count + np.arange(draws[0].count)
            # A chain's batches are runs of neighbours. Independent draws can be dealt round.
            batches = numbers * BATCHES // count if self.own else numbers % BATCHES
            with suppress(ImpossibleEvidence):
                self._add(self.case.at_draws(draws), np.eye(BATCHES)[batches])
            self.count += len(numbers)

    def _draws(self, count: int) -> Iterator[Sequence[Draws]]:
        """For each model, its own draws or else `count` new ones, a few at a time."""
        cells = sum(a.size for each in self.priors for a in each.values() if a is not None)
        cells += len(self.pooled.values) * self.findings
        size = max(1, BATCH_CELLS // max(cells, 1))
        for start in range(0, count, size):
            stop = min(start + size, count)
            draws = [
                each.draws.take(np.arange(start, stop) * each.draws.count // count)
                if each.draws
                else draw_prior(each.model, stop - start, seed=self.rng, nodes=names)
                for each, names in zip(self.case.models, self.priors, strict=True)
            ]
            yield [self.proposal.applied(draws[0], self.rng)] if self.proposal else draws

    def _add(self, case: Case, batches: Floats) -> None:
        """Rank at each draw of `case`. `batches` is [draw, batch], all 0 or 1."""
        scale = case.scale(self.pooled)
        now = case.tabulate()
        left, spent = np.zeros((2, len(self.searches), len(batches)))  # [search, draw]
        for members, table in Joints(case, self.clues, by_draw=True).tables(list(self.endings)):
            flat = table.reshape(len(batches), len(scale.values), -1).swapaxes(0, 1)
            cost = self.case.cost(*(self.clues[at] for at in members))
            for number, cells in self.endings[members]:
                ends = scale.weigh(flat[..., cells], self.loss)
                left[number] += ends.risk.sum(axis=-1)
                spent[number] += cost * ends.chance.sum(axis=-1)
        before = scale.weigh(now.joint.T, self.loss).risk
        learning = share_removed(before, left)
        worth = learning - spent / self.price
        regret = worth.max(axis=0) - worth
        regret[regret < NEGLIGIBLE] = 0
        chances = np.exp(now.log_evidence - self.pooled.log_evidence)
        at_stake = chances * before
        weighted = [chances * self._winners(regret == 0), at_stake * learning, at_stake * regret]
        self.sums += np.array(weighted) @ batches
        self.weights += np.array([chances, at_stake]) @ batches
        self.squared_weights += chances @ chances

    def _winners(self, is_best: Flags) -> Floats:
        """A tie goes to the cheaper, then the smaller, or is shared."""
        costs, sizes = zip(*((each.cost, len(each.clues)) for each in self.searches), strict=True)
        for key in (costs, sizes):
            keys = np.where(is_best, np.array(key)[:, None], np.inf)
            is_best = keys <= ceiling(1.0) * keys.min(axis=0)
        shares: Floats = is_best / is_best.sum(axis=0)
        return shares

    def contenders(self) -> list[Contender]:
        """Each search's figures."""
        (best, best_error), (learning, _), (regret, regret_error) = map(
            _mean_and_error, self.sums, self.weights[[0, 1, 1]]
        )
        in_loss = regret * self.weights[1].sum() / self.weights[0].sum()
        best = best.round(12)  # so that a certainty is exactly 1
        figures = np.array([best, best_error, learning, regret, regret_error, in_loss])
        rows = zip(self.searches, figures.T.tolist(), strict=True)
        return [Contender(search.clues, search.cost, *row) for search, row in rows]


def _mean_and_error(sums: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """From weighted sums, as [search, batch], and each batch's weight."""
    if not (used := weights > 0).any():
        return np.zeros(len(sums)), np.zeros(len(sums))
    error = monte_carlo_error(sums[:, used] / weights[used], weights[used], serial=False)
    return sums.sum(axis=1) / weights.sum(), error.round(14)
