"""Many Markov chains on the posterior of one part, advanced together. See docs/methods.md.

Each iteration is one Hamiltonian trajectory, and then the moves that no trajectory can make: swaps
along the ridge of complete data, new types for atoms, and a switch of labels at a node with gaps.
Chains that still do not mix get longer trajectories and, last of all, parallel tempering.
"""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from dsep.design.arrays import Flags, Floats
from dsep.design.fitting.density import Density, State
from dsep.design.fitting.hamiltonian import Hamiltonian
from dsep.design.fitting.swaps import ROUNDS, Swaps
from dsep.design.fitting.switching import switches
from dsep.design.likelihood.parts import TINY

WINDOWS = (10, 10, 14, 10)
"""The iterations of a warm-up. The scale is tuned after each of these but the last."""

FIRST_STEPS = 8
"""No trajectory is longer in the first window. The limit grows fourfold with each."""

SHORT = 32
"""With complete data, trajectories end after so many steps, and swaps do the rest."""

MANY_TERMS = 400
"""Sums over gaps with more terms than this cost more than imputing the gaps does."""

MANY_SHARES = 10_000
"""With more shares than this, a Gibbs step is tried first if their prior outweighs the cases."""

FEWEST_CASES = 8
"""What the data are worth at the highest temperature."""

MAX_TEMPERATURES = 24

OVERHEAD = 4000
"""The work of one step beside its arithmetic."""


class Sampler:
    """`state` has `chains` at each temperature, those that sample the posterior itself first.

    `work` counts the numbers that have been computed, since a clock would not obey the seed.
    """

    def __init__(self, density: Density, chains: int, rng: np.random.Generator) -> None:
        self.density, self.chains, self.rng = density, chains, rng
        self.likelihood = likelihood = density.likelihood
        self.state, self.work, self._turn = density.start(chains, rng), 0.0, 0
        step = 0.5 / math.sqrt(likelihood.cases)
        self._hamiltonian = Hamiltonian(density.spread, np.full(chains, step))
        self._most_steps: float = FIRST_STEPS
        self._switches = list(switches(density))
        self._may_swap = not (likelihood.circuit.layers or density.atoms)
        alpha = likelihood.shares.alpha
        is_heavy = len(alpha) > MANY_SHARES and alpha.sum() > likelihood.cases
        self._draws_types = is_heavy and not density.atoms
        self._imputes = likelihood.circuit.terms > MANY_TERMS

    @property
    def draw(self) -> State:
        """Where the chains on the posterior itself are."""
        return State(self.state.position[:, : self.chains].copy(), self.state.types)

    def advance(self) -> Floats:
        """One iteration. Returns each trajectory's chance of acceptance."""
        if self._draws_types:
            self._gibbs_step()
            return np.ones(self.chains)
        chances = self._follow_trajectory()
        if self._may_swap and self._hamiltonian.steps > self._most_steps >= SHORT:
            self._swap()
        if self.density.atoms:
            self._retype_atoms()
        if self._switches:
            self._switch_labels()
        if len(chances) > self.chains:
            self._trade_temperatures()
        self._turn += 1
        return chances

    def warm_up(self, *, is_rough: bool = False) -> None:
        """Tune the trajectories; in half of the time, for a rough answer."""
        if self._draws_types:  # there is nothing to tune, but the start must be left behind
            for _ in range(WINDOWS[0]):
                self.advance()
            return
        for number, window in enumerate(each // (1 + is_rough) for each in WINDOWS):
            longest = min(FIRST_STEPS * 4**number, SHORT if self._may_swap else math.inf)
            self._most_steps = max(self._most_steps, longest)
            positions, gradients = [], []
            for turn in range(window):
                chances = self.advance().reshape(-1, self.chains).mean(axis=1)
                self._hamiltonian.tune_step(chances.repeat(self.chains), 3 - 2.5 * turn / window)
                if turn >= window // 3 and number < len(WINDOWS) - 1:
                    gradient = self.density.gradient(self.state, self._imputed())
                    positions.append(self.draw.position)
                    gradients.append(gradient[:, : self.chains])
            if positions:
                self._hamiltonian.tune_scale(np.hstack(positions), np.hstack(gradients))

    def escalate(self) -> bool:
        """Give chains that do not mix the next remedy, if there is one."""
        if self._draws_types:
            self._draws_types = False
        elif self._imputes:
            self._imputes = False
        elif self._hamiltonian.steps > self._most_steps:
            self._most_steps *= 8
        elif self.density.atoms or self.state.position.shape[1] > self.chains:
            return False
        else:
            self._add_temperatures()
        return True

    def _follow_trajectory(self) -> Floats:
        density, types, imputed = self.density, self.state.types, self._imputed()
        # Given their types, atoms have about half of the room that they have in all.
        whole = self._hamiltonian.steps / (2 if types else 1)
        steps = min(whole, self._most_steps) * self.rng.uniform(0.5, 1.5)
        position, chances = self._hamiltonian.move(
            lambda position: density.log(State(position, types), imputed),
            lambda position: density.gradient(State(position, types), imputed),
            self.state.position,
            math.ceil(steps),
            self.rng,
        )
        self.state = State(position, types)
        passes = 3 if self._imputes else steps + 3  # through the sums over gaps
        self.work += (steps + 3) * (OVERHEAD + position.size)
        self.work += passes * self.likelihood.circuit.terms * len(chances)
        return chances

    def _gibbs_step(self) -> None:
        """Draw each case's type, and then the shares. Each Dirichlet keeps its total weight."""
        likelihood, shares, rng = self.likelihood, self.likelihood.shares, self.rng
        old = self.density.gammas.weights(self.state.position)
        cases, alpha = (
            likelihood.imputed(self._sums(), rng),
            np.tile(shares.alpha, (self.chains, 1)),
        )
        for cell in np.flatnonzero((cases > 0).any(axis=1)):
            own = likelihood.to_sums[[cell]].indices
            chances = old[own].T
            alpha[:, own] += rng.multinomial(
                cases[cell].astype(int), chances / chances.sum(1)[:, None]
            )
        new = rng.standard_gamma(alpha.T) + TINY
        new *= ((shares.totals @ old) / (shares.totals @ new))[shares.dirichlet]
        self.state = State(self.density.gammas.coordinates(new), ())
        self.work += 4 * self.chains * likelihood.to_sums.nnz

    def _imputed(self) -> Floats | None:
        return self.likelihood.imputed(self._sums(), self.rng) if self._imputes else None

    def _sums(self) -> Floats:
        return self.density.sums(self.state)[0]

    @cached_property
    def _swaps(self) -> Swaps:
        return Swaps(self.likelihood, self.rng)

    def _swap(self) -> None:
        gammas = self.density.gammas
        weights = self._swaps.moved(gammas.weights(self.state.position))
        self.state = State(gammas.coordinates(weights), ())
        self.work += ROUNDS * (OVERHEAD + weights.size)

    def _retype_atoms(self) -> None:
        cases = self.likelihood.imputed(self._sums(), self.rng)
        position, types = self.state.position, list(self.state.types)
        for at, atoms in enumerate(self.density.atoms):
            span = self.density.spans[at]
            position[span], shuffled = atoms.shuffled(position[span], types[at], self.rng)
            types[at] = atoms.retyped(position[span], shuffled, cases, self.rng)
            self.work += len(atoms.settings) * (3 * OVERHEAD + 4 * shuffled.size)
        self.state = State(position, tuple(types))

    def _switch_labels(self) -> None:
        """Offer half of the chains their image under one switch."""
        image, gain = self._switches[self.rng.integers(len(self._switches))].image(self.state)
        gain += self.density.log(image) - self.density.log(self.state)
        is_offered = self.rng.random(len(gain)) < 0.5
        self.state = image.where(is_offered & self._accepts(gain), self.state)

    def _add_temperatures(self) -> None:
        """Space them so that about two trades in five are accepted."""
        logs = []
        for _ in range(WINDOWS[0] * 2):
            self.advance()
            logs.append(self.likelihood.log(np.log(self._sums())))
        # Between heats r times apart, a trade costs (r + 1/r - 2) times this variance, on average.
        variance = max(np.median(np.var(logs, axis=0)), 0.5)
        span = math.log(max(self.likelihood.cases / FEWEST_CASES, 2))
        count = min(1 + math.ceil(span / math.acosh(1 + 0.75 / variance)), MAX_TEMPERATURES)
        self.density.heat = np.exp(np.linspace(0, -span, count)).repeat(self.chains)
        self.state = State(np.tile(self.state.position, count), ())
        self._hamiltonian.step = np.tile(self._hamiltonian.step, count)

    def _trade_temperatures(self) -> None:
        """Offer neighbours each other's states. Pairs alternate, so that a state keeps its way."""
        heat, logs = np.asarray(self.density.heat), self.likelihood.log(np.log(self._sums()))
        chains = np.arange(len(logs)).reshape(-1, self.chains)
        cold, hot = chains[self._turn % 2 : -1 : 2].ravel(), chains[self._turn % 2 + 1 :: 2].ravel()
        taken = self._accepts((heat[cold] - heat[hot]) * (logs[hot] - logs[cold]))
        cold, hot, position = cold[taken], hot[taken], self.state.position
        position[:, cold], position[:, hot] = position[:, hot], position[:, cold]

    def _accepts(self, gain: Floats) -> Flags:
        return gain + self.rng.standard_exponential(len(gain)) > 0
