"""Does the advice survive doubt about the shares? Rank again at each draw of them.

What is known about the case is evidence about the shares too, so each draw counts by the chance
that it gives that evidence, as in every case-level answer (the book's section 7.5.3).
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Self

from dsep.design.limits import MAX_ROBUSTNESS_WORK
from dsep.design.ranking.rank import candidate_sets, rank
from dsep.design.ranking.ranking import Ranking
from dsep.design.ranking.trials import Contender, Search, Trials, own_draws
from dsep.design.seeds import Seed
from dsep.design.value.case import Case
from dsep.design.value.joints import Joints
from dsep.design.value.losses import LOSSES
from dsep.design.value.sets import ceiling, checked_amount, checked_count, checked_size
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.errors import DsepError, LimitError
from dsep.progress import Progress, quietly
from dsep.results import Result, Row
from dsep.wording import counted, listing, percent

DRAWS = 1000
ENOUGH = 300
MAX_DRAWS = 30_000
"""By default, `DRAWS` at a time are made until they are worth `ENOUGH` equal ones, or this many."""

TOO_FEW = 30
"""Draws that are worth fewer equal ones, and under a tenth of their number, cannot be trusted."""


@dataclass(frozen=True, repr=False)
class Robustness(Result):
    """`contenders`, most often best first, and the `advice` of `ranking` among them.

    Weighted by the evidence, the `draws` are worth `effective_draws` equal ones. The nodes in
    `fixed` could not be drawn.
    """

    row_type = Contender

    contenders: tuple[Contender, ...]
    advice: Contender
    draws: int
    effective_draws: float
    fixed: tuple[str, ...]
    ranking: Ranking = field(compare=False)

    @classmethod
    def of(
        cls, trials: Trials, counts: range, advice: int, ranking: Ranking, progress: Progress
    ) -> Self:
        """Run `trials` to the first of `counts` that is enough. `advice` is a search's place."""
        for count in counts:
            trials.run(count, progress)
            if trials.effective >= ENOUGH:
                break
        if (effective := trials.effective) < min(TOO_FEW, trials.count / 10):
            raise LimitError(
                f"What is known about the case fits only about {effective:.0f} of the "
                f"{counted(trials.count, 'draw')} of the shares, too few to judge the advice by. "
                "Use more draws, or state firmer beliefs with prior_weight."
            )
        contenders = trials.contenders()
        advised = contenders[advice]
        listed = [each for each in contenders if each.clues or each.best or each is advised]
        listed.sort(key=lambda each: (-each.best, round(each.regret, 12), each.cost))
        return cls(tuple(listed), advised, trials.count, effective, trials.fixed, ranking)

    def records(self) -> tuple[Contender, ...]:
        """One row a set of clues."""
        return self.contenders

    def summary(self) -> Row:
        """The advice, and what was drawn."""
        drawn = {name: getattr(self, name) for name in ("draws", "effective_draws", "fixed")}
        return {"advice": asdict(self.advice), **drawn, "loss": self.ranking.loss}

    def title(self, contender: Contender) -> str:
        """A contender's clues, by their labels."""
        return self.ranking.case.title(*contender.clues)

    def blocks(self) -> Iterator[Block]:
        """How the advice fares, how each contender does, and what was drawn."""
        advice, ranking = self.advice, self.ranking
        if ranking.answer.settled or not any(each.clues for each in self.contenders):
            yield f"{ranking.recommendation()} That holds whatever the shares are."
            return
        yield (
            f"The advice, to look for {self.title(advice)}, has a {percent(advice.best)} "
            f"(± {margin(advice.best_error)}) chance of being the best, given your doubt about "
            f"the shares. Its expected regret is {percent(advice.regret)} "
            f"(± {margin(advice.regret_error)}): so much more of {LOSSES[ranking.loss]} "
            "could be removed by someone who chose knowing the shares."
        )
        shown = [c for c in self.contenders if c.best or len(c.clues) < 2 or c is advice]
        rows: list[list[Cell]] = [
            [self.title(c), *map(percent, (c.best, c.mean_learning, c.regret)), c.cost]
            for c in shown[:SHOWN_ROWS]
        ]
        headers = ["clue", "chance of being best", "mean learning", "expected regret", "cost"]
        yield Table(headers, rows, len(self.contenders) - len(rows))
        yield from self.basis()
        yield from ranking.answer.notes

    def basis(self) -> Iterator[str]:
        """What was drawn."""
        case = self.ranking.case
        source = "study's own" if own_draws(case) else "prior's"
        basis = f"From the {source} {counted(self.draws, 'draw')} of the shares"
        if case.evidence.facts:
            basis += (
                ", which count for more the better they fit what is known about the case. "
                f"They are worth about {self.effective_draws:,.0f} equal draws"
            )
        yield f"{basis}. Each ± is two Monte Carlo standard errors."
        if self.fixed:
            yield (
                f"The shares of {listing(self.fixed)} could not be drawn and are held at their "
                "means, so doubt about them is left out."
            )


def margin(error: float) -> str:
    """Two standard errors, as a percentage."""
    return f"{float(f'{200 * error:.2g}'):g}%"


def robustness(
    case: Case,
    clues: Sequence[str],
    size: int | None = None,
    *,
    budget: float | None = None,
    loss: str = "variance",
    draws: int | None = None,
    seed: Seed = None,
    progress: Progress = quietly,
) -> Robustness:
    """Rank at each of the case's own draws or, if it has none, at `draws` from the prior."""
    size = checked_size(size, budget)
    counts = _counts(case, draws, _most_draws(case, clues, size, budget))
    ranking = rank(case, clues, size, budget=budget, loss=loss, progress=progress)
    # A set that teaches nothing at the mean shares can teach at others, unless it is separated.
    scores = [score for score in ranking.scores if score.findings]
    searches = [Search((), 0.0), *(Search(score.clues, score.cost) for score in scores)]
    advice = 1 + scores.index(ranking.best) if ranking.best else 0
    trials = Trials(case, searches, ranking.loss, seed)
    return Robustness.of(trials, counts, advice, ranking, progress)


def _most_draws(case: Case, clues: Sequence[str], size: int, budget: float | None) -> int:
    unseen = [clue for clue in clues if clue not in case.evidence.known]
    cap, counts = ceiling(checked_amount(budget, "budget")), case.counts(unseen)
    sets = candidate_sets(case, unseen, size, cap)
    findings = sum(math.prod(map(counts.__getitem__, members)) for members in sets)
    passes = Joints(case, unseen).passes(sets)
    return int(
        MAX_ROBUSTNESS_WORK
        / (passes * sum(len(each.model.nodes) + 1 for each in case.models) + findings / 100)
    )


def _counts(case: Case, draws: int | None, most: int) -> range:
    """The numbers of draws at which to stop, if those made are enough."""
    if own_draws(case) and draws is not None:
        raise DsepError("This study has draws of its own, and those are used. Ask for no others.")
    if own_draws(case):
        first = last = own_draws(case)
    elif draws is None:
        first, last = DRAWS, MAX_DRAWS
    else:
        first = last = checked_count(draws, "number of draws")
    if first > most:
        raise LimitError(
            f"There is too much to rank {first:,} times. Ask for smaller sets, list fewer clues, "
            f"or use at most {counted(most, 'draw')}."
        )
    return range(first, min(last, most) + 1, DRAWS)
