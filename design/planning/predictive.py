"""The query jointly with each clue, for many searches at once that have found different things."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from dsep.design.arrays import BATCH_CELLS, Floats, Integers
from dsep.design.inference.elimination import marginals
from dsep.design.inference.engine import Tables, network_for
from dsep.design.inference.ordering import elimination_order
from dsep.design.model.clues import Clue
from dsep.design.model.network import Slot, variables_in
from dsep.design.planning.problem import Problem
from dsep.design.value.case import ModelCase
from dsep.design.value.states import States, exact_states, weighted_states
from dsep.errors import LimitError

UNSEEN = -1

MAX_LISTED_STATES = 2**11
"""Up to this many states of what the clues are about, a list of them is quicker than the engine."""

MAX_SEARCH_CELLS = 2**16
"""The most numbers that the engine may work through for one step of one search."""

SAMPLED_STATES = 2**13
"""How many states stand in for a case that is too wide for that, or has draws of the shares."""

LOG_OF_ZERO = -1e5


class Predictive(ABC):
    """What is expected after findings, which are [search, clue]: a report's place, or `UNSEEN`.

    One search takes about as long as the engine does over so many `cells`. The chances are exact,
    unless they come from `sampled_states`.
    """

    cells: float
    sampled_states = 0

    @abstractmethod
    def beliefs(self, found: Integers) -> Floats:
        """[possible value of the query, search]."""

    @abstractmethod
    def tables(self, found: Integers) -> Floats:
        """[possible value of the query, finding, search, clue]; 0 past a clue's last finding."""


def predictive(problem: Problem, rng: np.random.Generator) -> Predictive:
    """From a list of all states if it is short, or else from the engine, or else from a sample."""
    case, clues = problem.case, problem.clues
    if states := exact_states(case, clues, most=MAX_LISTED_STATES):
        return _FromStates(problem, states)
    if not any(each.draws for each in case.models):
        with suppress(LimitError):
            if (exact := _FromEngine(problem)).cells <= MAX_SEARCH_CELLS:
                return exact
    most = min(SAMPLED_STATES, 2 * BATCH_CELLS // sum(problem.counts))
    return _FromStates(problem, weighted_states(case, clues, most=most, seed=rng))


def drawn(chances: Floats, rng: np.random.Generator) -> Integers:
    """A finding at random for each row of `chances`, which are [search, finding]."""
    totals = chances.cumsum(axis=1)
    findings: Integers = (totals <= rng.random((len(totals), 1)) * totals[:, -1:]).sum(axis=1)
    return findings


class _FromStates(Predictive):
    """P(state | findings) ∝ P(state) Π P(finding | state)."""

    def __init__(self, problem: Problem, states: States) -> None:
        self.shape = max(problem.counts), len(problem.clues)
        chances = np.zeros((len(states), *self.shape))
        for at, (clue, count) in enumerate(zip(problem.clues, problem.counts, strict=True)):
            chances[:, :count, at] = states.chances(clue)
        flat = chances.reshape(len(states), -1)
        with np.errstate(divide="ignore"):
            self.log_prior = np.log(states.weights)
            self.log_chances = np.maximum(np.log(flat), LOG_OF_ZERO).T
        self.of_value = [states.asked == value for value in np.flatnonzero(problem.possible)]
        self.chances_of_value = [flat[has] for has in self.of_value]
        self.cells = len(states) / 2 + flat.size / 200
        self.sampled_states = len(states) if states.is_sampled else 0

    def beliefs(self, found: Integers) -> Floats:
        return np.hstack([np.array(self.of_value) @ each.T for each in self._weights(found)])

    def tables(self, found: Integers) -> Floats:
        pairs = list(zip(self.of_value, self.chances_of_value, strict=True))
        tables = np.hstack(
            [[each[:, has] @ chances for has, chances in pairs] for each in self._weights(found)]
        )
        return tables.reshape(len(tables), len(found), *self.shape).swapaxes(1, 2)

    def _weights(self, found: Integers) -> Iterator[Floats]:
        """[search, state], for a batch of searches at a time."""
        size = max(1, BATCH_CELLS // len(self.log_prior))
        for start in range(0, len(found), size):
            is_found = found[start : start + size, None] == np.arange(self.shape[0])[:, None]
            logs = is_found.reshape(len(is_found), -1).astype(float) @ self.log_chances
            logs += self.log_prior
            weights = np.exp(logs - logs.max(axis=1, keepdims=True))
            yield weights / weights.sum(axis=1, keepdims=True)


class _FromEngine(Predictive):
    """Searches go through the engine side by side, as draws of the shares do."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.networks = [_Network(case, problem.clues) for case in problem.case.models]
        self.priors = [prior for prior, _ in problem.case.theories.values()]
        self.cells = sum(each.cells for each in self.networks)

    def beliefs(self, found: Integers) -> Floats:
        return self._mixed(found, each=False).joint.T.compress(self.problem.possible, axis=0)

    def tables(self, found: Integers) -> Floats:
        each, problem = self._mixed(found, each=True).each, self.problem
        tables = np.zeros(
            (len(problem.clues), max(problem.counts), len(problem.possible), len(found))
        )
        for table, clue, count in zip(tables, problem.clues, problem.counts, strict=True):
            table[:count] = each[clue].T
        return tables.transpose(2, 1, 3, 0)[problem.possible]

    def _mixed(self, found: Integers, *, each: bool) -> Tables:
        parts = [network.tables(found, each=each) for network in self.networks]
        return Tables.mixed(parts, self.priors) if parts[1:] else parts[0]


class _Network:
    """One model's network, and for each clue a slot and the chances [its level, finding]."""

    def __init__(self, case: ModelCase, names: Sequence[str]) -> None:
        clues = [case.clues[name] for name in names]
        known = case.model, case.query, case.evidence
        reports, self.asked, self.values = network_for(*known, None, clues)
        for clue in clues:
            if clue.informant or isinstance(clue.about, Clue):
                reports.content(clue)  # so that reports which hang together are read together
        self.network, self.readings = reports.network, dict[str, tuple[Slot, Floats]]()
        for clue in clues:
            slot, chances = reports.reading(clue)
            exact = np.eye(clue.variable.size)
            self.readings[clue.name] = slot, exact if chances is None else chances
        self.cells = elimination_order(self.network, [self.asked]).cells

    def tables(self, found: Integers, *, each: bool) -> Tables:
        """With a search in the place of each draw."""
        likelihoods: dict[Slot, Floats] = {}
        for (slot, chances), findings in zip(self.readings.values(), found.T, strict=True):
            if (findings != UNSEEN).any():
                or_unseen = np.column_stack([chances, np.ones(len(chances))])
                likelihoods[slot] = likelihoods.get(slot, 1.0) * or_unseen[:, findings]
        network = replace(self.network, factors=list(self.network.factors))
        for slot, table in likelihoods.items():
            network.add(variables_in([slot]), partial(_part, table if slot >= 0 else table[0]))
        readings = self.readings if each else {}
        wanted = variables_in([slot for slot, _ in readings.values()])
        now = marginals(network, [self.asked], wanted, draws=len(found))
        tables = {
            name: np.tensordot(now.joint[..., None] if slot < 0 else now.each[slot], chances, 1)
            for name, (slot, chances) in readings.items()
        }
        return Tables(self.values, now.log_total, now.joint, tables)


def _part(table: Floats, searches: slice) -> Floats:
    return table[..., searches]
