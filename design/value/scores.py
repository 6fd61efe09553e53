"""Expected learning: the share of the query's variance that a clue is expected to remove."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.inference.answers import centred
from dsep.design.query.variables import Value
from dsep.design.value.losses import TINY, stakes

NEGLIGIBLE = 1e-12
"""Learning under this is none, and two learnings this close are a tie."""

Verdict = Literal["observed", "separated", "uninformative", "informative"]


@dataclass(frozen=True, slots=True)
class Finding:
    """What a search might turn up (one value a clue), its chance, and the answer after it."""

    found: tuple[Value, ...]
    chance: float
    answer: float


@dataclass(frozen=True, slots=True)
class Score:
    """What looking for some clues is worth. Clues screened out have no `findings`.

    `learning` is the share of the loss that is expected to go, and `expected_loss` what is left.
    """

    clues: tuple[str, ...]
    verdict: Verdict
    expected_variance: float
    learning: float
    cost: float
    findings: tuple[Finding, ...] = ()
    expected_loss: float = 0.0

    @property
    def learning_per_cost(self) -> float:
        """Infinite for a free clue that teaches something."""
        return self.learning / self.cost if self.cost else math.inf if self.learning else 0.0


@dataclass(frozen=True, eq=False)
class Moments:
    """Each field is [..., finding] or [...]. An impossible finding's answer is the mode."""

    chances: Floats
    answers: Floats
    expected_variance: Floats
    learning: Floats


def moments(values: Floats, tables: Floats) -> Moments:
    """Score tables of P(query, finding), as [..., value of the query, finding].

    The variance of the query is the expected variance after a finding, plus the variance of the
    answer across findings. Both are summed directly, so that neither is a small difference.

    >>> moments(np.array([0.0, 1.0]), np.array([[0.2, 0.6], [0.0, 0.2]])).learning.round(9).item()
    0.0625
    """
    prior = tables.sum(axis=-1).reshape(-1, len(values)).sum(axis=0)
    mode, deviations = centred(values, prior)
    chances = tables.sum(axis=-2)
    shifts = np.divide(deviations @ tables, chances, out=np.zeros_like(chances), where=chances > 0)
    mean = (chances * shifts).sum(axis=-1, keepdims=True)
    between = (chances * (shifts - mean) ** 2).sum(axis=-1)
    within = (tables * (deviations[:, None] - shifts[..., None, :]) ** 2).sum(axis=(-2, -1))
    learning = between / np.maximum(between + within, TINY)
    return Moments(chances, mode + shifts, within, np.where(learning < NEGLIGIBLE, 0.0, learning))


def losses(values: Floats, tables: Floats, loss: str) -> tuple[Floats, Floats]:
    """The expected loss after each of some tables [..., value, finding], and the share removed."""
    by_value = np.moveaxis(tables, -2, 0)
    before = stakes(values, by_value.sum(axis=-1), loss).risk
    after = stakes(values, by_value, loss).risk.sum(axis=-1)
    learning = (before - after) / np.maximum(before, TINY)
    return after, np.where(learning < NEGLIGIBLE, 0.0, learning)


def score(
    values: Floats,
    tables: Mapping[tuple[str, ...], Floats],
    findings: Mapping[tuple[str, ...], Sequence[tuple[Value, ...]]],
    costs: Mapping[str, float],
    loss: str = "variance",
) -> list[Score]:
    """Score each set of clues from its table [value of the query, finding], like sizes together."""
    by_size: dict[int, list[tuple[str, ...]]] = {}
    for clues, table in tables.items():
        by_size.setdefault(table.shape[-1], []).append(clues)
    scores = []
    for group in by_size.values():
        stacked = np.array([tables[clues] for clues in group])
        found = moments(values, stacked)
        left, removed = found.expected_variance, found.learning
        if loss != "variance":
            left, removed = losses(values, stacked, loss)
        figures = (found.expected_variance, left, removed, found.chances, found.answers)
        for clues, variance, expected, learning, *each in zip(
            group, *map(np.ndarray.tolist, figures), strict=True
        ):
            possible = tuple(
                Finding(*row) for row in zip(findings[clues], *each, strict=True) if row[1]
            )
            verdict: Verdict = "informative" if learning else "uninformative"
            cost = math.fsum(costs[clue] for clue in clues)
            scores.append(Score(clues, verdict, variance, learning, cost, possible, expected))
    return scores


def best_first(scores: Sequence[Score]) -> tuple[Score, ...]:
    """Sort by learning, then cost, then size, then name. Rounding error does not break a tie."""
    level, keyed = math.inf, []
    for each in sorted(scores, key=lambda each: -each.learning):
        if level - each.learning >= NEGLIGIBLE:
            level = each.learning
        keyed.append(((-level, float(f"{each.cost:.12g}"), len(each.clues), each.clues), each))
    return tuple(each for _, each in sorted(keyed, key=lambda pair: pair[0]))
