"""Expected learning: the share of the loss that a clue, or a set of them, is expected to remove."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.query.variables import Value
from dsep.design.value.case import Case
from dsep.design.value.losses import NEGLIGIBLE, Scale

Verdict = Literal["observed", "separated", "uninformative", "informative"]


@dataclass(frozen=True, slots=True)
class Finding:
    """What a search might turn up (one value a clue), its chance, and the answer after it.

    For a which-question, the answer is the chance of the value that is then the `likeliest`.
    """

    found: tuple[Value, ...]
    chance: float
    answer: float
    likeliest: str | None = None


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


def score(
    case: Case, scale: Scale, tables: Mapping[tuple[str, ...], Floats], loss: str
) -> Iterator[Score]:
    """Score each set of clues from its table [value of the query, finding], like sizes together."""
    by_size: dict[int, list[tuple[str, ...]]] = {}
    for clues, table in tables.items():
        by_size.setdefault(table.shape[-1], []).append(clues)
    for group in by_size.values():
        stacked = np.array([tables[clues] for clues in group]).swapaxes(0, 1)
        after = scale.weigh(stacked, loss)
        totals = after.variance.sum(axis=-1), after.risk.sum(axis=-1), scale.learning(stacked, loss)
        by_finding = [after.chance, after.answer]
        if scale.names:
            by_finding.append(np.array(scale.names, dtype=object)[after.likeliest])
        for clues, variance, expected, learning, *each in zip(
            group, *(figure.tolist() for figure in (*totals, *by_finding)), strict=True
        ):
            reports = product(*(case.clues[clue].reports for clue in clues))
            findings = tuple([Finding(*row) for row in zip(reports, *each, strict=True) if row[1]])
            verdict: Verdict = "informative" if learning else "uninformative"
            yield Score(clues, verdict, variance, learning, case.cost(*clues), findings, expected)


def best_first(scores: Sequence[Score]) -> tuple[Score, ...]:
    """Sort by learning, then cost, then size, then name. Rounding error does not break a tie."""
    level, keyed = math.inf, []
    for each in sorted(scores, key=lambda each: -each.learning):
        if level - each.learning >= NEGLIGIBLE:
            level = each.learning
        keyed.append(((-level, float(f"{each.cost:.12g}"), len(each.clues), each.clues), each))
    return tuple(each for _, each in sorted(keyed, key=lambda pair: pair[0]))
