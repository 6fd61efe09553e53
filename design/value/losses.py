"""What it costs to be unsure: the variance, the entropy, or the chance of a wrong conclusion."""

from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.inference.answers import Answer
from dsep.errors import DsepError, unknown

LOSSES = {
    "variance": "the uncertainty (variance) about the query",
    "entropy": "the uncertainty (entropy) about the query",
    "error": "the chance of a wrong conclusion",
}
"""Each loss, and what sentences call it."""

TINY = np.finfo(float).tiny


@dataclass(frozen=True, eq=False)
class Stakes:
    """Where each finding leaves the researcher.

    `spread` is the variance and `risk` the loss, each times the finding's chance, so that their
    sums over findings are expectations. An impossible finding has zeros throughout.
    """

    chance: Floats
    answer: Floats
    spread: Floats
    risk: Floats


def checked_loss(name: str, answer: Answer) -> str:
    """The key of `LOSSES` that a user means, if it suits the query."""
    if (loss := str(name).strip().casefold()) not in LOSSES:
        raise unknown(name, "a loss", LOSSES)
    if loss == "error" and not (answer.is_yes_no or answer.settled):
        raise DsepError(
            f'The loss "error" needs a yes/no query, and {answer.query} takes other values. '
            'Compare it with something, as with > 0, or use "variance" or "entropy".'
        )
    return loss


def stakes(values: Floats, table: Floats, loss: str) -> Stakes:
    """Weigh a table of P(query, finding), as [value of the query, finding...].

    >>> found = stakes(np.array([0.0, 1.0]), np.array([[0.25, 0.25], [0.0, 0.5]]), "error")
    >>> found.chance.tolist(), found.risk.tolist()
    ([0.25, 0.75], [0.0, 0.25])
    """
    chance, answer, spread = table[0], values[0] * (table[0] > 0), np.zeros(table.shape[1:])
    # Values are pooled in one at a time, so that no variance is a difference of large numbers.
    for value, mass in zip(values[1:], table[1:], strict=True):
        before, chance = chance, chance + mass
        gap = value - answer
        shift = mass / np.maximum(chance, TINY) * gap
        answer = answer + shift
        spread += before * shift * gap
    if loss == "variance":
        return Stakes(chance, answer, spread, spread)
    if loss == "error":
        return Stakes(chance, answer, spread, np.sort(table, axis=0)[:-1].sum(axis=0))
    surprise = -np.log2(np.maximum(table / np.maximum(chance, TINY), TINY))
    return Stakes(chance, answer, spread, (table * surprise).sum(axis=0) + 0.0)


def loss_now(answer: Answer, loss: str) -> float:
    """The loss of stopping at `answer`. Entropy is in bits."""
    if loss == "variance":
        return answer.variance
    values, chances = np.array(answer.distribution).T
    return float(stakes(values, chances[:, None], loss).risk[0])
