"""Does the advice survive doubt about the shares? Rank again at each draw of them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from dsep.design.arrays import Floats, Seed
from dsep.design.draws import Draws, dirichlet
from dsep.design.inference.case import Case, ImpossibleEvidence
from dsep.design.query.expressions import outcomes
from dsep.design.ranking.joints import BATCH_CELLS, Joints, Members, in_batches
from dsep.design.ranking.losses import LOSSES
from dsep.design.ranking.rank import rank
from dsep.design.ranking.ranking import Ranking
from dsep.design.ranking.scores import NEGLIGIBLE, Score, losses
from dsep.design.ranking.sets import ceiling, checked_count
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.errors import DsepError, LimitError
from dsep.progress import Progress, quietly
from dsep.results import Result, Row
from dsep.wording import counted, listing, percent

DRAWS = 1000
MAX_TRIALS = 2**28
"""The most draws times sets of clues."""


@dataclass(frozen=True)
class Contender:
    """How a set of clues fares over the draws. The empty set is the advice to look for nothing.

    `best` is the share of draws in which it is the one to choose. `regret` is the mean of the
    learning by which it falls short of that choice, and `regret_loss` the same in units of the
    loss. Each `_error` is a Monte Carlo standard error.
    """

    clues: tuple[str, ...]
    cost: float
    best: float
    best_error: float
    mean_learning: float
    regret: float
    regret_error: float
    regret_loss: float


@dataclass(frozen=True, repr=False)
class Robustness(Result):
    """`contenders`, most often best first, and the `advice` of `ranking` among them.

    `draws` counts those that allow the evidence. The nodes in `fixed` could not be drawn.
    """

    contenders: tuple[Contender, ...]
    advice: Contender
    draws: int
    fixed: tuple[str, ...]
    ranking: Ranking = field(compare=False)

    @property
    def columns(self) -> Sequence[str]:
        """The keys of each row."""
        return tuple(Contender.__dataclass_fields__)

    def rows(self) -> Iterator[Row]:
        """One row a set of clues."""
        return map(asdict, self.contenders)

    def summary(self) -> Row:
        """The advice, and what was drawn."""
        drawn = {"draws": self.draws, "fixed": self.fixed, "loss": self.ranking.loss}
        return {"advice": asdict(self.advice), **drawn}

    def title(self, contender: Contender) -> str:
        """A contender's clues, by their labels."""
        return listing(self.ranking.case.model.nodes[clue].title for clue in contender.clues)

    def blocks(self) -> Iterator[Block]:
        """How the advice fares, then how each contender does."""
        advice, source = self.advice, "study's own" if self.ranking.case.draws else "prior's"
        yield (
            f"The advice, to look for {self.title(advice)}, is best in {percent(advice.best)} "
            f"(± {percent(advice.best_error)}) of the {source} {counted(self.draws, 'draw')} "
            f"of the shares. Its expected regret is {percent(advice.regret)} "
            f"(± {percent(advice.regret_error)}): so much more of {LOSSES[self.ranking.loss]} "
            "could be removed, on average, by someone who knew the shares."
        )
        if self.fixed:
            yield (
                f"The shares of {listing(self.fixed)} could not be drawn and are held at their "
                "means, so doubt about them is left out."
            )
        rows: list[list[Cell]] = [
            [self.title(c), *map(percent, (c.best, c.mean_learning, c.regret)), c.cost]
            for c in self.contenders[:SHOWN_ROWS]
        ]
        headers = ["clue", "best in", "mean learning", "expected regret", "cost"]
        yield Table(headers, rows, len(self.contenders) - len(rows))


def robustness(
    case: Case,
    clues: Sequence[str],
    size: int = 1,
    *,
    budget: float | None = None,
    loss: str = "variance",
    draws: int | None = None,
    seed: Seed = None,
    progress: Progress = quietly,
) -> Robustness:
    """Rank at each of the case's own draws or, if it has none, at `draws` from the prior."""
    if case.draws and draws is not None:
        raise DsepError("This study has draws of its own, and those are used. Leave `draws` out.")
    count = (
        case.draws.count
        if case.draws
        else checked_count(DRAWS if draws is None else draws, "number of draws")
    )
    ranking = rank(case, clues, size, budget=budget, loss=loss, progress=progress)
    # A set that teaches nothing at the mean shares can teach at others, unless it is separated.
    scores = [Score((), "uninformative", 0.0, 0.0, 0.0)]
    scores += [score for score in ranking.scores if score.findings]
    if count * len(scores) > MAX_TRIALS:
        raise LimitError(f"Ask for at most {MAX_TRIALS // len(scores):,} draws, or smaller sets.")
    used = [clue for clue in clues if any(clue in score.clues for score in scores)]
    sets = [tuple(map(used.index, score.clues)) for score in scores]
    relevant = _relevant(case, used)
    priors = {name: dirichlet(case.model.nodes, name) for name in relevant}
    cells = sum(alpha.size for alpha in priors.values() if alpha is not None)
    cells += len(ranking.answer.distribution) * sum(len(score.findings) for score in scores)

    values, sums, done = case.tabulate().values, np.zeros((6, len(sets))), 0
    for batch in _batches(case, relevant, count, max(1, BATCH_CELLS // max(cells, 1)), seed):
        progress(done, count)
        done += batch.count
        with suppress(ImpossibleEvidence):
            joints = Joints(replace(case, draws=batch), used, by_draw=True)
            sums += _tally(*_trials(joints, sets, values, ranking.loss), scores)
    if not (allowed := round(sums[0].sum())):
        raise DsepError("No draw allows the evidence. Ask for more draws.")

    contenders = {
        s.clues: _contender(s, sums[:, at] / allowed, allowed) for at, s in enumerate(scores)
    }
    advice = contenders[ranking.best.clues if ranking.best else ()]
    listed = [each for each in contenders.values() if each.clues or each.best or each is advice]
    listed.sort(key=lambda each: (-round(each.best, 12), round(each.regret, 12), each.cost))
    held = case.draws.fixed if case.draws else [n for n in relevant if priors[n] is None]
    return Robustness(
        tuple(listed), advice, allowed, tuple(n for n in held if n in priors), ranking
    )


def _relevant(case: Case, clues: Sequence[str]) -> list[str]:
    """The nodes whose shares can bear on the query, the evidence or the clues."""
    model, evidence = case.model, case.evidence
    named = {each.node for part in (case.query, *evidence.statements) for each in outcomes(part)}
    needed = set(model.graph.ancestors([*named, *clues, *(f.node for f in evidence.sightings)]))
    for name in reversed(model.type_order):
        if name in needed:
            needed.update(model.nodes[name].earlier)
    return [name for name in model.nodes if name in needed]


def _batches(case: Case, nodes: list[str], count: int, size: int, seed: Seed) -> Iterator[Draws]:
    if case.draws:
        return in_batches(case.draws, size)
    rng, sizes = (
        np.random.default_rng(seed),
        (min(size, count - at) for at in range(0, count, size)),
    )
    return (case.model.draw(each, seed=rng, nodes=nodes) for each in sizes)


def _trials(
    joints: Joints, sets: list[Members], values: Floats, loss: str
) -> tuple[Floats, Floats]:
    """Each set's expected loss and learning, as [set, draw that allows the evidence]."""
    found, allowed = {}, np.zeros(0, dtype=int)
    for members, table in joints.tables(sets):
        found[members] = losses(values, table.reshape(len(table), len(values), -1), loss)
        if not members:
            allowed = np.flatnonzero(table.sum(axis=1))
    left, learning = np.array([found[members] for members in sets])[..., allowed].swapaxes(0, 1)
    return left, learning


def _tally(left: Floats, learning: Floats, scores: Sequence[Score]) -> Floats:
    """Sums over draws, [figure, set]. A tie goes to the cheaper, then the smaller, or is shared."""
    regret = learning.max(axis=0) - learning
    regret[(is_best := regret < NEGLIGIBLE)] = 0
    for key in ([score.cost for score in scores], [len(score.clues) for score in scores]):
        keys = np.where(is_best, np.array(key)[:, None], np.inf)
        is_best = keys <= ceiling(1.0) * keys.min(axis=0)
    wins, excess = is_best / is_best.sum(axis=0), (left - left.min(axis=0)) * (regret > 0)
    sums: Floats = np.sum([wins, wins**2, learning, regret, regret**2, excess], axis=-1)
    return sums


def _contender(score: Score, means: Floats, draws: int) -> Contender:
    def error(mean: float, square: float) -> float:
        return math.sqrt(max(square - mean**2, 0) / max(draws - 1, 1))

    best, best_square, learning, regret, regret_square, excess = means.tolist()
    figures = (error(best, best_square), learning, regret, error(regret, regret_square), excess)
    return Contender(score.clues, score.cost, best, *figures)
