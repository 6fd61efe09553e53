"""How sets of clues fare when they are ranked anew at each draw of the shares."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from dsep.design.arrays import Flags, Floats
from dsep.design.inference.case import Case, ImpossibleEvidence
from dsep.design.inference.draws import Draws, dirichlet
from dsep.design.query.expressions import outcomes
from dsep.design.ranking.leaning import Leaning
from dsep.design.ranking.weighted import Weighted
from dsep.design.seeds import Seed, generator
from dsep.design.value.joints import BATCH_CELLS, Joints, in_batches
from dsep.design.value.losses import stakes
from dsep.design.value.scores import NEGLIGIBLE, Score, losses
from dsep.design.value.sets import ceiling
from dsep.progress import Progress


@dataclass(frozen=True)
class Contender:
    """How a set of clues fares over the draws. The empty set is the advice to look for nothing.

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


class Trials:
    """How each of `scores` has fared in `count` draws so far.

    `wins` weighs a draw by the chance of the evidence. `lessons`, which is [learning or regret,
    set], weighs it by that times the loss at stake, and so is a ratio of expected losses.
    """

    def __init__(self, case: Case, scores: Sequence[Score], loss: str, seed: Seed) -> None:
        self.case, self.scores, self.loss, self.count = case, scores, loss, 0
        self.clues = sorted(
            {clue for score in scores for clue in score.clues}, key=[*case.model.nodes].index
        )
        places = {clue: at for at, clue in enumerate(self.clues)}
        self.sets = [tuple(sorted(places[clue] for clue in score.clues)) for score in scores]
        self.priors = {n: dirichlet(case.model.nodes, n) for n in _relevant(case, self.clues)}
        held = case.draws.fixed if case.draws else [n for n, a in self.priors.items() if a is None]
        self.fixed = tuple(name for name in held if name in self.priors)
        self.pooled, self.rng = case.tabulate().pooled(), generator(seed)
        self.leaning = Leaning({}) if case.draws else Leaning.of(case)
        self.wins = Weighted.of(np.zeros((len(scores), 0)), np.zeros(0))
        self.lessons = Weighted.of(np.zeros((2, len(scores), 0)), np.zeros(0))

    def run(self, count: int, progress: Progress) -> None:
        """Go on until there have been `count` draws."""
        for batch in self._batches(count - self.count):
            progress(self.count, count)
            self._add(*self.leaning.applied(batch, self.rng))

    def _batches(self, count: int) -> Iterator[Draws]:
        """The case's own draws or else `count` new ones, a few at a time."""
        cells = sum(alpha.size for alpha in self.priors.values() if alpha is not None)
        cells += len(self.pooled.values) * sum(len(score.findings) for score in self.scores)
        size = max(1, BATCH_CELLS // max(cells, 1))
        if self.case.draws:
            return in_batches(self.case.draws, size)
        sizes = (min(size, count - at) for at in range(0, count, size))
        return (self.case.model.draw(each, seed=self.rng, nodes=self.priors) for each in sizes)

    def _add(self, batch: Draws, log_leaning: Floats) -> None:
        """Rank at each of some more draws, which have had `log_leaning` of their weight already."""
        self.count += batch.count
        case, values = replace(self.case, draws=batch), self.pooled.values
        with suppress(ImpossibleEvidence):
            now = case.tabulate()
            weights = np.exp(now.log_evidence - self.pooled.log_evidence - log_leaning)
            found = {
                members: losses(values, table.reshape(batch.count, len(values), -1), self.loss)[1]
                for members, table in Joints(case, self.clues, by_draw=True).tables(self.sets)
            }
            learning = np.array([found[members] for members in self.sets])  # [set, draw]
            regret = learning.max(axis=0) - learning
            regret[regret < NEGLIGIBLE] = 0
            at_stake = stakes(values, now.joint.T, self.loss).risk
            self.wins += Weighted.of(self._winners(regret == 0), weights)
            self.lessons += Weighted.of(np.array([learning, regret]), weights * at_stake)

    def _winners(self, is_best: Flags) -> Floats:
        """A tie goes to the cheaper, then the smaller, or is shared."""
        for key in ([score.cost for score in self.scores], list(map(len, self.sets))):
            keys = np.where(is_best, np.array(key)[:, None], np.inf)
            is_best = keys <= ceiling(1.0) * keys.min(axis=0)
        shares: Floats = is_best / is_best.sum(axis=0)
        return shares

    def contenders(self) -> list[Contender]:
        """Each set's figures."""
        wins, lessons = self.wins, self.lessons
        learning, regret = lessons.mean
        in_loss = regret * lessons.weight / wins.weight
        best = wins.mean.round(12)  # so that a certainty is exactly 1
        figures = np.array([best, wins.error, learning, regret, lessons.error[1], in_loss])
        rows = zip(self.scores, figures.T.tolist(), strict=True)
        return [Contender(score.clues, score.cost, *row) for score, row in rows]


def _relevant(case: Case, clues: Sequence[str]) -> list[str]:
    """The nodes whose shares can bear on the query, the evidence or the clues."""
    model, evidence = case.model, case.evidence
    named = {each.node for part in (case.query, *evidence.statements) for each in outcomes(part)}
    needed = set(model.graph.ancestors([*named, *clues, *(f.node for f in evidence.sightings)]))
    for name in reversed(model.type_order):
        if name in needed:
            needed.update(model.nodes[name].earlier)
    return [name for name in model.nodes if name in needed]
