"""What it costs to be unsure: the variance, the entropy, or the chance of a wrong conclusion.

Every score, bundle and plan is weighed by `Scale.weigh`. See docs/methods.md.
"""

from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats, Integers

LOSSES = {
    "variance": "the uncertainty (variance) about the query",
    "entropy": "the uncertainty (entropy) about the query",
    "error": "the chance of a wrong conclusion",
}
"""Each loss, and what sentences call it."""

NEGLIGIBLE = 1e-12
"""Learning under this is none, and two learnings this close are a tie."""

TINY = np.finfo(float).tiny


@dataclass(frozen=True, eq=False)
class Preposterior:
    """Where each finding would leave the researcher.

    `variance` and `risk`, which is the loss, are each times the finding's `chance`, so that their
    sums over findings are expectations. An impossible finding has zeros throughout. For a
    which-question, `answer` is the chance of the `likeliest` value, given by its place.
    """

    chance: Floats
    answer: Floats
    variance: Floats
    risk: Floats
    likeliest: Integers | None = None


@dataclass(frozen=True, eq=False)
class Scale:
    """The values that a query can take. Those of a which-question have `names`, and no order."""

    values: Floats
    names: tuple[str, ...] | None = None

    def weigh(self, table: Floats, loss: str = "variance") -> Preposterior:
        """Weigh a table of P(query, finding), as [value of the query, finding...].

        >>> table = np.array([[0.25, 0.25], [0.0, 0.5]])
        >>> found = Scale(np.array([0.0, 1.0])).weigh(table, "error")
        >>> found.chance.tolist(), found.risk.tolist()
        ([0.25, 0.75], [0.0, 0.25])
        """
        chance, answer, variance = _of_names(table) if self.names else _moments(self.values, table)
        if loss == "variance":
            risk = variance
        elif loss == "error":
            risk = np.sort(table, axis=0)[:-1].sum(axis=0)
        else:
            surprise = -np.log2(np.maximum(table / np.maximum(chance, TINY), TINY))
            risk = (table * surprise).sum(axis=0) + 0.0
        likeliest = self._likeliest(table) if self.names else None
        return Preposterior(chance, answer, variance, risk, likeliest)

    def answer(self, chances: Floats) -> tuple[float, str | None]:
        """The answer where the values have these chances, and a which-question's likeliest."""
        now = self.weigh(chances)
        return float(now.answer), self.names[self._likeliest(chances)] if self.names else None

    def learning(self, tables: Floats, loss: str = "variance") -> Floats:
        """The share of the loss that each of some tables [value, ..., finding] would remove."""
        before = self.weigh(tables.sum(axis=-1), loss).risk
        return share_removed(before, self.weigh(tables, loss).risk.sum(axis=-1))

    def _likeliest(self, table: Floats) -> Integers:
        """A tie goes to the first name in the alphabet, so that their order changes nothing."""
        order = np.argsort(self.names or ())
        places: Integers = order[
            (table[order] >= table.max(axis=0) * (1 - NEGLIGIBLE)).argmax(axis=0)
        ]
        return places


def share_removed(before: Floats | float, after: Floats | float) -> Floats:
    """Learning: how much of a loss is gone."""
    share = (before - after) / np.maximum(before, TINY)
    return np.where(share < NEGLIGIBLE, 0.0, share)


def _moments(values: Floats, table: Floats) -> tuple[Floats, Floats, Floats]:
    """Values are pooled in one at a time, so that no variance is a difference of large numbers."""
    chance, mean, variance = table[0], values[0] * (table[0] > 0), np.zeros(table.shape[1:])
    for value, mass in zip(values[1:], table[1:], strict=True):
        before, chance = chance, chance + mass
        gap = value - mean
        shift = mass / np.maximum(chance, TINY) * gap
        mean = mean + shift
        variance += before * shift * gap
    return chance, mean, variance


def _of_names(table: Floats) -> tuple[Floats, Floats, Floats]:
    """Σ p(1 - p) is twice the sum of p q over pairs of values, which takes no difference."""
    so_far = table.cumsum(axis=0)
    shares = table / np.maximum(so_far[-1], TINY)
    return so_far[-1], shares.max(axis=0), 2 * (shares[1:] * so_far[:-1]).sum(axis=0)
