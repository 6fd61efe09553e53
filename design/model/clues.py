"""Clues: what can be looked for, what it is about, how its source errs, and what it costs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.model.keys import TOLERANCE, Keys, Share
from dsep.design.query.expressions import Expression
from dsep.design.query.variables import Value, Variable
from dsep.errors import DsepError

NOTHING = "nothing"
"""The finding of a search that turns up nothing, and so teaches nothing."""


class SourceSpec(Keys):
    """How a source errs, and how often it has nothing to say."""

    sensitivity: Share | None = None
    false_positive: Share | None = None
    availability: Share = 1
    matrix: tuple[tuple[Share, ...], ...] | None = None


@dataclass(frozen=True, eq=False)
class Source:
    """`chances[truth, report]`, where the reports are the node's values and perhaps `NOTHING`."""

    reports: tuple[Value, ...]
    chances: Floats

    @classmethod
    def declared(cls, variable: Variable, spec: SourceSpec) -> Source:
        """The source that `spec` states for a node."""
        chances = _error_rates(variable, spec)
        if spec.availability == 1:
            return cls(variable.values, chances)
        if any(map(is_nothing, variable.values)):
            raise DsepError(f'"{NOTHING}" stands for a search in vain. Rename that value.')
        silence = np.full(variable.size, 1 - spec.availability)
        chances = np.column_stack([spec.availability * chances, silence])
        return cls((*variable.values, NOTHING), chances)


@dataclass(frozen=True, eq=False)
class Clue:
    """Something to look for. A node looked at directly is the plainest: it has no `source`.

    Its `variable` has its name, and the values that it can be found to have.
    """

    about: Expression
    variable: Variable
    source: Source | None = None
    cost: float = 1
    label: str | None = None

    @property
    def name(self) -> str:
        """What it is called in findings."""
        return self.variable.name

    @property
    def reports(self) -> tuple[Value, ...]:
        """What a search can turn up."""
        return self.source.reports if self.source else self.variable.values

    def read(self, finding: Value) -> Value:
        """The value, or `NOTHING`, that a user means by `finding`."""
        if is_nothing(finding) and not any(map(is_nothing, self.variable.values)):
            return NOTHING
        return self.variable.read(finding)

    @property
    def title(self) -> str:
        """How it is shown to people: its label and name, or its name alone."""
        return f"{self.label} ({self.name})" if self.label else self.name


def is_nothing(finding: Value) -> bool:
    """Whether this is the word for a search in vain, however it is typed."""
    return str(finding).strip().casefold() == NOTHING


def _error_rates(variable: Variable, spec: SourceSpec) -> Floats:
    size = variable.size
    has_rates = spec.sensitivity is not None or spec.false_positive is not None
    if spec.matrix is None:
        if not has_rates:
            return np.eye(size)
        if size != 2:
            raise DsepError(f"{variable.name} has {size} values, so state its errors as a matrix.")
        hit = 1 if spec.sensitivity is None else spec.sensitivity
        alarm = spec.false_positive or 0
        return np.array([[1 - alarm, alarm], [1 - hit, hit]], dtype=float)
    if has_rates:
        raise DsepError("Give either a matrix, or sensitivity and false_positive.")
    if {len(spec.matrix), *map(len, spec.matrix)} != {size}:
        raise DsepError(f"Give {size} rows, one a true value, of {size} chances, one a report.")
    for number, row in enumerate(spec.matrix, start=1):
        if abs(sum(row) - 1) > TOLERANCE:
            raise DsepError(f"Row {number} of the matrix adds up to {sum(row):g}. Make it 1.")
    return np.array(spec.matrix, dtype=float)
