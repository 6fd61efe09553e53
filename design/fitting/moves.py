"""Moves of the joint types' chances that stay long however many cases there are.

Drawing types for cases and then shares given types takes steps of about 1/√cases, even along
directions that the data leave free. These moves condition on the cells' counts alone.

An *edge* joins two joint types of a block. Edges are *parallel* if moving chance along either
changes the cells alike. A round takes one bundle of parallel edges from each block, and

- *swaps*: moves chance up one edge and down another, which the data cannot see;
- *tilts*: multiplies the odds on all edges alike, by a step fitted to the posterior's curvature;
- *redraws*: proposes some edges' odds afresh from the prior, which suits weights far below 1.

Each keeps every edge's total or every cell's chance, and is a Metropolis-Hastings step.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.fitting.dirichlets import log_gamma
from dsep.design.fitting.matrices import Matrix
from dsep.design.fitting.space import TINY

NEGLIGIBLE = 1e-50
"""The odds on an edge with less chance than this may have been cut off at `TINY`."""


@dataclass(frozen=True, eq=False)
class Round:
    """One bundle from each of several blocks.

    `edges` is [low or high, edge] of joint types, with their `alpha`; `bundle` numbers each edge's.
    The target is the Dirichlet density times the chance of some sums of joint types, each to a
    power: its row of the `powers` passed in. A sum is `rest @ joint + ends @ joint[edges]`, and
    `slope` is its change along each edge. `pairs` is [one way or the other, 2, swap] of ends.
    """

    edges: Integers
    alpha: Floats
    bundle: Integers
    over_edges: Matrix
    sums: Integers
    rest: Matrix
    ends: Matrix
    slope: Matrix
    over_sums: Matrix
    pairs: Integers
    is_tied: bool
    is_local: bool
    is_flat: bool
    redraws: bool

    def play(self, joint: Floats, powers: Floats, rng: np.random.Generator) -> None:
        """Move `joint`, which is [joint type, chain], in place."""
        state = _State(self, joint[self.edges], self.rest @ joint, powers[self.sums], rng)
        if self.pairs.size:
            state.swap()
        state.tilt()
        if self.redraws:
            state.redraw()
        joint[self.edges] = state.ends


@dataclass(eq=False)
class _State:
    """A round in play. `ends` is [low or high, edge, chain]."""

    round: Round
    ends: Floats
    rest: Floats
    powers: Floats
    rng: np.random.Generator

    def swap(self) -> None:
        """The two smallest chances bound the move, and share their total as a Beta would."""
        pairs, chains = self.round.pairs, self.ends.shape[-1]
        moved = self.ends.reshape(-1, chains).copy()
        old = moved[pairs]
        least = np.minimum(old[:, 0], old[:, 1])
        total = least[0] + least[1]
        alpha = self.round.alpha.reshape(-1, 1)[pairs]
        shape: Floats | float
        if self.round.is_local:  # a step in log odds, which can climb out of a narrow corner
            shape, parts = 0, least * np.exp(self.rng.standard_normal(least.shape))
            parts /= parts[0] + parts[1]
        elif self.round.is_flat:
            part = self.rng.random(total.shape)
            shape, parts = 1, np.array([part, 1 - part])
        else:
            shape = np.minimum(np.where(old[:, 0] <= old[:, 1], alpha[:, 0], alpha[:, 1]), 1)
            parts = _beta(shape, self.rng)
        fresh = np.maximum(total * parts, TINY)
        new = old - least[:, None] + fresh[:, None]
        if self.round.is_local or not self.round.is_flat:
            gain = ((alpha - 1) * np.log(new / old)).sum(axis=1)
            gain -= (shape - 1) * np.log(fresh / least)
            new = np.where(self._accepts(gain[0] + gain[1]), new, old)
        moved[pairs] = new
        if self.round.is_tied:  # the prior on confounded types has factors that a swap can change
            self._offer(moved.reshape(self.ends.shape))
        else:
            self.ends = moved.reshape(self.ends.shape)

    def tilt(self) -> None:
        """Add one step to every edge's log odds: a Newton step, with noise to match."""
        total = self.ends[0] + self.ends[1]
        alpha = self.round.alpha * (total > NEGLIGIBLE)
        both = alpha[0] + alpha[1]

        def survey(ends: Floats) -> tuple[Floats, Floats, Floats]:
            """The sums; and the mean step from here, with its precision."""
            sums, high = self._sums(ends), ends[1] / total
            spread = ends[0] * high
            change = (self.round.slope @ spread) / sums
            pull = self.powers * change
            prior_pull = self.round.over_edges @ (alpha[1] - both * high)
            precision = self.round.over_edges @ (both * spread / total) + 0.2
            precision += self.round.over_sums @ np.maximum(pull * change, 0)
            reach = 2.5 / np.sqrt(precision)
            mean = (prior_pull + self.round.over_sums @ pull) / precision
            return sums, np.minimum(np.maximum(mean, -reach), reach), precision

        sums, mean, precision = survey(self.ends)
        noise = self.rng.standard_normal(mean.shape)
        step = mean + noise / np.sqrt(precision)
        steps = step[self.round.bundle]
        new = self.ends.copy()
        new[1] *= np.exp(steps)
        shrink = total / (new[0] + new[1])
        new = np.maximum(new * shrink, TINY)
        new_sums, new_mean, new_precision = survey(new)
        gain = self.round.over_edges @ (alpha[1] * steps + both * np.log(shrink))
        gain += self.round.over_sums @ (self.powers * np.log(new_sums / sums))
        back = new_precision * (step + new_mean) ** 2
        gain += 0.5 * (noise**2 - back + np.log(new_precision / precision))
        self.ends = np.where(self._accepts(gain)[self.round.bundle], new, self.ends)

    def redraw(self) -> None:
        """Edges are picked the more often the lighter they are, against a scale drawn afresh."""
        total = self.ends[0] + self.ends[1]
        cases = self.round.over_sums @ np.maximum(self.powers, 0)
        scale = (1 + cases) ** (-0.6 * self.rng.random(cases.shape))
        picked = self.rng.random(total.shape) * total < 0.3 * scale[self.round.bundle]
        fresh = total * _beta(np.broadcast_to(self.round.alpha, self.ends.shape), self.rng)
        self._offer(np.where(picked, np.maximum(fresh, TINY), self.ends))

    def _offer(self, new: Floats) -> None:
        ratios = np.log(self._sums(new) / self._sums(self.ends))
        accepted = self._accepts(self.round.over_sums @ (self.powers * ratios))
        self.ends = np.where(accepted[self.round.bundle], new, self.ends)

    def _sums(self, ends: Floats) -> Floats:
        sums: Floats = self.rest + self.round.ends @ ends.reshape(-1, ends.shape[-1])
        return sums

    def _accepts(self, gain: Floats) -> Flags:
        return gain + self.rng.standard_exponential(gain.shape) > 0


def _beta(alpha: Floats, rng: np.random.Generator) -> Floats:
    """Two parts that sum to 1, each to full precision however small it is."""
    logs = log_gamma(alpha, rng)
    parts = np.exp(logs - logs.max(axis=0))
    parts /= parts[0] + parts[1]
    return np.asarray(parts)
