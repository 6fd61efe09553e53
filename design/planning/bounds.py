"""The loss that a fixed list of clues leaves. That of all the clues is a bound on every plan."""

import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Floats, Integers
from dsep.design.planning.predictive import UNSEEN, Predictive, drawn
from dsep.design.planning.problem import Problem
from dsep.design.value.losses import TINY
from dsep.design.value.states import weighted_states
from dsep.errors import LimitError

MAX_EXACT_BOUND_CELLS = 2**23
"""The most numbers in the table behind an exact bound."""

MAX_SIMULATED_BOUND_CELLS = 2**27
"""The simulated searches for every clue, times the cells that each takes."""

FULL_SEARCHES = range(1000, 30_001)


@dataclass(frozen=True)
class FullSearches:
    """Simulated searches for every clue."""

    problem: Problem
    predictive: Predictive
    rng: np.random.Generator

    def bound(self) -> tuple[float, float]:
        """The bound and its standard error. One that is simulated is lowered by three of those."""
        problem, case = self.problem, self.problem.case
        cells = math.prod(problem.counts) * len(problem.possible) * case.draw_count
        if cells <= MAX_EXACT_BOUND_CELLS:
            with suppress(LimitError):
                table = case.pooled(together=problem.clues).joint[0, problem.possible]
                return float(problem.scale.weigh(table, problem.loss).risk.sum()), 0.0
        _, loss, error = self.after(problem.clues)
        return max(loss - 3 * error, 0.0), error

    def after(self, clues: Collection[str]) -> tuple[float, float, float]:
        """The expected variance and loss once `clues` are seen, and the loss's standard error."""
        problem, count = self.problem, len(self._found)
        is_seen = [clue in clues for clue in problem.clues]
        beliefs = self.predictive.beliefs(np.where(is_seen, self._found, UNSEEN))
        narrowing, gains = (_gains(problem, beliefs, loss) for loss in ("variance", problem.loss))
        # A rare finding that settles the query may not have come up, hence the floor.
        error = max(float(np.std(gains, ddof=1)) / math.sqrt(count), problem.loss_now / count)
        variance, loss = problem.answer.variance - narrowing.mean(), problem.loss_now - gains.mean()
        return max(float(variance), 0.0), max(float(loss), 0.0), error

    @cached_property
    def _found(self) -> Integers:
        """[search, clue]."""
        case, clues, rng = self.problem.case, self.problem.clues, self.rng
        room = min(MAX_SIMULATED_BOUND_CELLS / self.predictive.cells, BATCH_CELLS / len(clues))
        count = int(np.clip(room, FULL_SEARCHES[0], FULL_SEARCHES[-1]))
        states = weighted_states(case, clues, most=count, seed=rng)
        evenly = (np.arange(count) + rng.random()) / count  # so that a sampled state counts once
        truths = states.weights.cumsum()[:-1].searchsorted(evenly, side="right")
        return np.column_stack([drawn(states.chances(clue)[truths], rng) for clue in clues])


def _gains(problem: Problem, beliefs: Floats, loss: str) -> Floats:
    """In each search, the loss of keeping to today's beliefs less that of updating them.

    Its mean is the fall in the loss, and it varies far less than the loss itself.
    """
    values, prior = np.array(problem.answer.distribution).T
    squares = (values - problem.answer.value) ** 2
    penalties = {
        "variance": 1 - 2 * prior + prior @ prior if problem.scale.names else squares,
        "entropy": -np.log2(np.maximum(prior, TINY)),
        "error": 1.0 * (values != values[prior.argmax()]),
    }
    kept: Floats = penalties[loss] @ beliefs
    return kept - problem.scale.weigh(beliefs, loss).risk
