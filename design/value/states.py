"""A case as weighted states, into which any findings can be multiplied. See docs/methods.md.

A state fixes the theory, the query and whatever the clues hang on: their subjects, whether each
informant is reliable, and what the originals of copies say. Given a state, findings are
independent, so P(state | findings) ∝ P(state) Π P(finding | state).
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.inference.engine import sample
from dsep.design.inference.error import monte_carlo_error
from dsep.design.model.clues import Clue, Informant, Source
from dsep.design.query.expressions import Constant
from dsep.design.query.variables import Value, Variable
from dsep.design.seeds import Seed, generator
from dsep.design.value.case import Case, ModelCase
from dsep.design.value.losses import Scale
from dsep.errors import LimitError

MAX_STATES = 2**16
"""By default, more states than this are sampled."""

MAX_LISTED_CELLS = 2**20
"""The largest table in which the possible states of one model are looked for."""

MAX_POOLED_CELLS = 2**27
"""The same, times the number of draws of the shares."""


class Reading(NamedTuple):
    """The chances of a clue's findings in each state are `table[rows[state]]`."""

    rows: Integers
    table: Floats
    reports: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class States:
    """Each state's chance, and its place in `scale.values` and among the case's theories.

    The `weights` add up to 1, or to 0 after findings that no state allows.

    >>> from dsep.design import Model
    >>> case = ModelCase.of(Model("X -> M -> Y", signs="+"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")
    >>> states = weighted_states(case, ["M"])
    >>> len(states), states.after({"M": 1}).joint().round(9).tolist()
    (3, [0.75, 0.25])
    """

    scale: Scale
    weights: Floats
    asked: Integers
    theory: Integers
    readings: Mapping[str, Reading]
    is_sampled: bool = False

    def __len__(self) -> int:
        return len(self.weights)

    def chances(self, clue: str) -> Floats:
        """[state, finding], with the findings in the order of the clue's `reports`."""
        rows, table, _ = self.readings[clue]
        return table[rows]

    def after(self, findings: Mapping[str, Value]) -> States:
        """The same states, once these are found too. A search in vain moves no weight."""
        weights = self.weights
        for clue, found in findings.items():
            rows, table, reports = self.readings[clue]
            if found in reports:
                weights = weights * table[rows, reports.index(found)]
                weights = weights / (weights.sum() or 1)
        return replace(self, weights=weights)

    def joint(self, clue: str | None = None) -> Floats:
        """The chances of the query's values: [value], or with a clue [value, finding]."""
        values = len(self.scale.values)
        if clue is None:
            return np.bincount(self.asked, self.weights, values).astype(float)
        rows, table, _ = self.readings[clue]
        cells = np.bincount(self.asked * len(table) + rows, self.weights, values * len(table))
        return cells.reshape(values, -1) @ table

    def error(self) -> float:
        """The standard error that sampling the states gives the answer."""
        if not self.is_sampled:
            return 0.0
        is_likeliest = self.asked == self.joint().argmax()
        figures = is_likeliest.astype(float) if self.scale.names else self.scale.values[self.asked]
        return float(monte_carlo_error(figures, self.weights, serial=False))


def exact_states(case: Case, clues: Sequence[str], *, most: int = MAX_STATES) -> States | None:
    """Every possible state for these clues; or None if there are over `most`."""
    return _states(case, clues, most, None)


def weighted_states(
    case: Case, clues: Sequence[str], *, most: int = MAX_STATES, seed: Seed = 0
) -> States:
    """Every possible state for these clues or, if there are over `most`, about that many drawn.

    Drawn states are weighted so that the theories and the query start from their exact chances.
    """
    states = exact_states(case, clues, most=most) or _states(case, clues, most, generator(seed))
    assert states is not None
    return states


def theory_chances(case: Case) -> Floats:
    """The chance of each of the case's theories, given the evidence."""
    return case.tabulate().weights if len(case.models) > 1 else np.ones(1)


def _states(
    case: Case, clues: Sequence[str], most: int, rng: np.random.Generator | None
) -> States | None:
    """The states of each theory that is still possible, one theory after another."""
    whole, by_theory = case.pooled(), theory_chances(case)
    live, parts = np.flatnonzero(by_theory).tolist(), list[tuple[int, _Part]]()
    for place in live:
        roots = _Roots(case.models[place], clues)
        part = roots.listed() if rng is None else roots.drawn(max(most // len(live), 1), rng)
        room = most - sum(len(each.weights) for _, each in parts)
        if part is None or (rng is None and len(part.weights) > room):
            return None
        parts.append((place, part))
    return States(
        case.scale(whole),
        np.concatenate([by_theory[place] * part.weights for place, part in parts]),
        np.concatenate([whole.values.searchsorted(part.values) for _, part in parts]),
        np.concatenate([np.full(len(part.weights), place) for place, part in parts]),
        {clue: _stacked([part.readings[clue] for _, part in parts]) for clue in clues},
        is_sampled=rng is not None,
    )


def _stacked(readings: Sequence[Reading]) -> Reading:
    starts = np.cumsum([0, *(len(each.table) for each in readings[:-1])])
    rows = np.concatenate([start + each.rows for start, each in zip(starts, readings, strict=True)])
    return Reading(rows, np.concatenate([each.table for each in readings]), readings[0].reports)


class _Part(NamedTuple):
    """The states under one theory, with the query's value in each."""

    weights: Floats
    values: Floats
    readings: dict[str, Reading]


class _Roots:
    """What some clues hang on under one model, each put to the engine as a clue that cannot err."""

    def __init__(self, case: ModelCase, clues: Iterable[str]) -> None:
        self.case = case
        self.roots: dict[Hashable, Clue] = {}
        every = case.clues.values()
        self.originals = {clue.about.name for clue in every if isinstance(clue.about, Clue)}
        self.items_of = Counter(clue.informant for clue in every)
        self.tables = {name: self._table(case.clues[name]) for name in clues}

    def listed(self) -> _Part | None:
        """The states that have any chance, unless the table of all would be too large."""
        roots = {clue.name: clue for clue in self.roots.values()}
        cells = math.prod(clue.variable.size for clue in roots.values())
        if cells > min(MAX_LISTED_CELLS, MAX_POOLED_CELLS // self.case.draw_count):
            return None
        try:
            found = replace(self.case, items=roots).pooled(together=list(roots))
        except LimitError:
            return None
        asked, *levels = possible = np.nonzero(found.joint[0])
        return self._part(found.joint[0][possible], found.values[asked], levels)

    def drawn(self, count: int, rng: np.random.Generator) -> _Part:
        """States drawn given the evidence. Those of one value of the query share its chance."""
        case, exact = self.case, self.case.pooled()
        known = case.model, case.query, case.evidence, case.draws
        asked, *levels = sample(*known, clues=list(self.roots.values()), count=count, rng=rng)
        weights = exact.joint[0][asked] / np.bincount(asked)[asked]
        return self._part(weights / weights.sum(), exact.values[asked], levels)

    def _part(self, weights: Floats, values: Floats, levels: Sequence[Integers]) -> _Part:
        of_root, readings = dict(zip(self.roots, levels, strict=True)), {}
        for name, (keys, table) in self.tables.items():
            rows = np.ravel_multi_index([of_root[key] for key in keys], table.shape[:-1])
            flat = table.reshape(-1, table.shape[-1])
            readings[name] = Reading(np.asarray(rows), flat, self.case.clues[name].reports)
        return _Part(weights, values, readings)

    def _table(self, clue: Clue) -> tuple[list[Hashable], Floats]:
        """The roots of a clue, and the chances of its findings: [*their levels, finding]."""
        source = clue.source or Source(clue.variable.numbers, np.eye(clue.variable.size))
        if clue.name in self.originals:
            return [self._content(clue)], source.turned_up
        about = clue.about
        subject = self._content(about) if isinstance(about, Clue) else self._truth(clue, source)
        if (informant := clue.informant) is None:
            return [subject], source.chances
        either = np.stack([*map(source.searched, informant.either(source.rates))])
        if self.items_of[informant] > 1:
            return [self._reliability(informant), subject], either
        return [subject], np.tensordot(informant.chances, either, 1)

    def _content(self, original: Clue) -> Hashable:
        assert original.source is not None
        source = replace(original.source, availability=1)
        self.roots.setdefault(original.name, replace(original, source=source))
        return original.name

    def _truth(self, clue: Clue, source: Source) -> Hashable:
        key, size = (clue.about, source.truths), len(source.truths)
        exact = Source(source.truths, np.eye(size))
        self.roots.setdefault(key, Clue(clue.about, self._unnamed(size), exact, subject=""))
        return key

    def _reliability(self, informant: Informant) -> Hashable:
        """An item that comes out 1 just if they are reliable."""
        yes, silent = Source((1,), np.array([[0.0, 1.0]])), replace(informant, otherwise=0)
        item = Clue(Constant(1), self._unnamed(2), yes, informant=silent, subject="")
        self.roots.setdefault(informant, item)
        return informant

    def _unnamed(self, size: int) -> Variable:
        """No clue's name has a tab in it."""
        return Variable(f"\t{len(self.roots)}", tuple(range(size)))
