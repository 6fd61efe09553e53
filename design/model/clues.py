"""Clues: what can be looked for, what it is about, how its source errs, and what it costs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.model.keys import TOLERANCE, Keys, Rate, Share, middle
from dsep.design.query.expressions import Expression
from dsep.design.query.variables import Value, Variable
from dsep.errors import DsepError

NOTHING = "nothing"
"""The finding of a search that could not find out, and so teaches nothing."""


class RatesSpec(Keys):
    """How a report of yes or no errs, and how often there is one at all."""

    sensitivity: Rate | None = None
    false_positive: Rate | None = None
    availability: Rate = 1

    @property
    def has_rates(self) -> bool:
        """Whether either kind of error is stated."""
        return self.sensitivity is not None or self.false_positive is not None

    def chances_of_yes(self) -> tuple[float, float]:
        """If the truth is no, and if it is yes."""
        hit = 1 if self.sensitivity is None else self.sensitivity
        return middle(self.false_positive or 0), middle(hit)


class SourceSpec(RatesSpec):
    """The source of a node, which may have more than two values."""

    matrix: tuple[tuple[Share, ...], ...] | None = None


@dataclass(frozen=True, eq=False)
class Source:
    """`rates[truth, value reported]`, where a row is for the number at its place in `truths`.

    A search turns up a report with the chance `availability`, and otherwise `NOTHING`.
    """

    truths: tuple[float, ...]
    rates: Floats
    availability: float = 1

    @classmethod
    def declared(cls, variable: Variable, spec: SourceSpec) -> Source:
        """The source that `spec` states for a node."""
        availability = middle(spec.availability)
        if availability < 1 and any(map(is_nothing, variable.values)):
            raise DsepError(f'"{NOTHING}" stands for a search in vain. Rename that value.')
        return cls(variable.numbers, _error_rates(variable, spec), availability)

    @cached_property
    def chances(self) -> Floats:
        """[truth, report], with `NOTHING` last if it can occur."""
        return self.searched(self.rates)

    @property
    def turned_up(self) -> Floats:
        """[what the source would say, what a search turns up]."""
        return self.searched(np.eye(self.rates.shape[1]))

    def searched(self, rates: Floats) -> Floats:
        """Rates of reports as the chances of what a search turns up."""
        if self.availability == 1:
            return rates
        silence = np.full(len(rates), 1 - self.availability)
        return np.column_stack([self.availability * rates, silence])


@dataclass(frozen=True)
class Trip:
    """A cost that is paid once, with the first clue that needs it."""

    name: str
    cost: float
    label: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Informant:
    """Unless they are reliable, each of their items comes out 1 with the chance `otherwise`."""

    name: str
    reliability: float
    otherwise: float
    label: str | None = None
    note: str | None = None

    @property
    def chances(self) -> Floats:
        """That they are unreliable, and that they are reliable."""
        return np.array([1 - self.reliability, self.reliability])

    def either(self, rates: Floats) -> Floats:
        """An item's `rates` as [whether they are reliable, truth, report]."""
        return np.stack([yes_no_rates((self.otherwise,) * len(rates)), rates])


@dataclass(frozen=True, eq=False)
class Clue:
    """Something to look for. A node looked at directly is the plainest: it has no `source`.

    Its `variable` has its name, and the values that it can be found to have. An item of evidence
    is `about` a node, a statement or another item, and its `subject` says which in words.
    """

    about: Expression | Clue
    variable: Variable
    source: Source | None = None
    cost: float = 1
    label: str | None = None
    note: str | None = None
    trip: Trip | None = None
    informant: Informant | None = None
    subject: str | None = None

    @property
    def name(self) -> str:
        """What it is called in findings."""
        return self.variable.name

    @property
    def is_item(self) -> bool:
        """Whether it is an item of evidence, and so no part of the causal theory."""
        return self.subject is not None

    @property
    def truth(self) -> Expression:
        """What it is about in the end, through any items that it repeats."""
        return self.about.truth if isinstance(self.about, Clue) else self.about

    @property
    def reports(self) -> tuple[Value, ...]:
        """What a search can turn up."""
        can_fail = self.source is not None and self.source.availability < 1
        return (*self.variable.values, NOTHING) if can_fail else self.variable.values

    @property
    def title(self) -> str:
        """How it is shown to people: its label and name, or its name alone."""
        return f"{self.label} ({self.name})" if self.label else self.name

    @property
    def phrase(self) -> str:
        """How it is named in the middle of a sentence."""
        return f'"{self.label}"' if self.label else self.name

    def read(self, finding: Value) -> Value:
        """The value, or `NOTHING`, that a user means by `finding`."""
        if is_nothing(finding) and not any(map(is_nothing, self.variable.values)):
            return NOTHING
        return self.variable.read(finding)


def is_nothing(finding: Value) -> bool:
    """Whether this is the word for a search in vain, however it is typed."""
    return str(finding).strip().casefold() == NOTHING


def yes_no_rates(chances_of_yes: tuple[float, ...]) -> Floats:
    """[truth, 0 or 1]."""
    return np.array([[1 - chance, chance] for chance in chances_of_yes], dtype=float)


def _error_rates(variable: Variable, spec: SourceSpec) -> Floats:
    size = variable.size
    if spec.matrix is None:
        if not spec.has_rates:
            return np.eye(size)
        if size != 2:
            raise DsepError(f"{variable.name} has {size} values, so state its errors as a matrix.")
        return yes_no_rates(spec.chances_of_yes())
    if spec.has_rates:
        raise DsepError("Give either a matrix, or sensitivity and false_positive.")
    if {len(spec.matrix), *map(len, spec.matrix)} != {size}:
        raise DsepError(f"Give {size} rows, one a true value, of {size} chances, one a report.")
    for number, row in enumerate(spec.matrix, start=1):
        if abs(sum(row) - 1) > TOLERANCE:
            raise DsepError(f"Row {number} of the matrix adds up to {sum(row):g}. Make it 1.")
    matrix = np.array(spec.matrix, dtype=float)
    return matrix[::-1, ::-1] if variable.is_reversed else matrix
