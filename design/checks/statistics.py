"""Features of a data set, worked out for a whole batch of replicates at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Literal

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.checks.replicates import Replicates
from dsep.design.data.cases import UNSEEN, Cases
from dsep.design.limits import MAX_CORRELATED_COLUMNS, MAX_OWN_STATISTIC_CELLS
from dsep.design.model.beliefs.types import distinct_rows
from dsep.design.query.variables import Variable
from dsep.errors import DsepError, LimitError

if TYPE_CHECKING:
    import pandas as pd


COUNTED_TYPES = 128
"""How many data types have their counts checked: those that the model makes commonest."""


FeatureKind = Literal["mean", "correlation", "count", "own"]
Function = Callable[["pd.DataFrame"], float]


@dataclass(frozen=True)
class Features:
    """Statistics of one kind. `of` gives them as [data set, statistic], NaN where undefined."""

    name: FeatureKind
    names: tuple[str, ...]
    of: Callable[[Replicates], Floats]


def means(variables: Mapping[str, Variable]) -> Features:
    """The mean of each node, over the cases in which it was observed."""

    def of(batch: Replicates) -> Floats:
        columns = zip(*_numbers(batch, variables), strict=True)
        return np.column_stack([_ratio(batch.totals(x), batch.totals(seen)) for x, seen in columns])

    return Features("mean", tuple(f"mean of {name}" for name in variables), of)


def correlations(variables: Mapping[str, Variable]) -> Features:
    """The correlation of each pair of nodes, over the cases in which both were observed."""
    if len(variables) > MAX_CORRELATED_COLUMNS:
        raise LimitError(
            f"Correlations are checked for at most {MAX_CORRELATED_COLUMNS} columns. Use fewer."
        )
    upper = np.triu_indices(len(variables), 1)

    def of(batch: Replicates) -> Floats:
        values, seen = (_padded(batch, each.T) for each in _numbers(batch, variables))
        weighted = _padded(batch, batch.counts[:, None])

        def sums(left: Floats, right: Floats) -> Floats:
            return (left * weighted).mT @ right  # [data set, node, node]

        cases, first = sums(seen, seen), sums(values, seen)
        squares = cases * sums(values**2, seen)
        spread = np.where(squares - first**2 > 1e-12 * squares, squares - first**2, 0)
        shared = cases * sums(values, values) - first * first.mT
        return _ratio(shared, np.sqrt(spread * spread.mT))[:, upper[0], upper[1]]

    names = tuple(f"correlation of {a} and {b}" for a, b in combinations(variables, 2))
    return Features("correlation", names, of)


def type_counts(variables: Mapping[str, Variable], cases: Cases, sample: Replicates) -> Features:
    """The count of each data type, or of the commonest in `sample` if there are many.

    The data's own types are added only where they all fit. Otherwise each would be there for having
    occurred, and would look surprising for that reason alone.
    """
    nodes = cases.nodes
    expected = Cases.of(nodes, _patterns(sample, nodes), sample.counts)
    chosen = expected.patterns[np.argsort(-expected.counts, kind="stable")[:COUNTED_TYPES]]
    types = Cases.of(nodes, np.concatenate([chosen, cases.patterns]))
    if len(expected.patterns) >= COUNTED_TYPES:
        types = Cases.of(nodes, chosen)
    size = len(types.patterns)

    def of(batch: Replicates) -> Floats:
        _, group = distinct_rows(np.concatenate([types.patterns, _patterns(batch, nodes)]))
        place = np.full(group.max() + 1, size)
        place[group[:size]] = np.arange(size)
        cells = batch.which * (size + 1) + place[group[size:]]
        counts = np.bincount(cells, batch.counts, minlength=batch.count * (size + 1))
        return counts.reshape(batch.count, -1)[:, :size].astype(float)

    return Features(
        "count", tuple(f"cases with {types.label(at, variables)}" for at in range(size)), of
    )


def own(
    variables: Mapping[str, Variable], functions: Mapping[str, Function], cells: int
) -> Features:
    """A user's functions of a DataFrame, one row a case. `cells` counts all that they will see."""
    if not isinstance(functions, Mapping) or not all(map(callable, functions.values())):
        raise DsepError('Give each statistic a name and a function: {"sum": lambda d: d.Y.sum()}.')
    if cells > MAX_OWN_STATISTIC_CELLS:
        raise LimitError(
            "There are too many cases for your own statistics. Ask for fewer replicates."
        )

    def figure(name: str, frame: pd.DataFrame) -> float:
        value = functions[name](frame.copy(deep=False))
        if np.ndim(value) or not isinstance(value, int | float | np.number | np.bool_):
            raise DsepError(f'The statistic "{name}" must return one number, not {value!r:.40}.')
        return float(value)

    def of(batch: Replicates) -> Floats:
        frames = _frames(batch, variables)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.array([[figure(name, frame) for name in functions] for frame in frames])

    return Features("own", tuple(functions), of)


def _frames(batch: Replicates, variables: Mapping[str, Variable]) -> Iterator[pd.DataFrame]:
    """Each data set with its nodes' own values, and NaN for what was not observed."""
    import pandas as pd

    kind = object if any(each.is_named for each in variables.values()) else float
    table = np.column_stack(
        [
            np.array([*each.values, np.nan], dtype=kind)[batch.levels[name]]
            for name, each in variables.items()
        ]
    )
    names, ends = pd.Index(list(variables)), np.searchsorted(batch.which, np.arange(1, batch.count))
    for rows, counts in zip(np.split(table, ends), np.split(batch.counts, ends), strict=True):
        frame = pd.DataFrame(np.repeat(rows, counts, axis=0), columns=names, copy=False)
        yield frame.infer_objects() if kind is object else frame


def _numbers(batch: Replicates, variables: Mapping[str, Variable]) -> tuple[Floats, Floats]:
    """[node, row] of each value, which is 0 where unobserved; and of 1 where observed."""
    values = [
        np.array([*each.numbers, 0.0])[batch.levels[name]] for name, each in variables.items()
    ]
    return np.array(values), np.array([batch.levels[name] != UNSEEN for name in variables], float)


def _padded(batch: Replicates, table: Floats | Integers) -> Floats:
    """[row, column] as [data set, row, column], with rows of zeros to make the data sets alike."""
    place = (
        np.arange(len(batch.which))
        - np.searchsorted(batch.which, np.arange(batch.count))[batch.which]
    )
    padded = np.zeros((batch.count, place.max() + 1, table.shape[1]))
    padded[batch.which, place] = table
    return padded


def _patterns(batch: Replicates, nodes: tuple[str, ...]) -> Integers:
    return np.array([batch.levels[name] for name in nodes], dtype=np.int16).T


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.full_like(top, np.nan), where=bottom > 0))
