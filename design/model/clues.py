"""Fallible sources: what a researcher is told, given what is true."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.model.beliefs.weights import TOLERANCE
from dsep.design.model.spec import SourceSpec
from dsep.design.query.variables import Value, Variable
from dsep.errors import DsepError

NOTHING = "nothing"
"""The finding of a search that turns up nothing, and so teaches nothing."""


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
