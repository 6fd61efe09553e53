"""How the answer and the best clue move as one or two numbers do (the book's Table 16.2)."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.limits import MAX_RESTATED_POINTS, MAX_SWEPT_FIGURES
from dsep.design.model.keys import TOLERANCE
from dsep.design.query.variables import Value
from dsep.design.sensitivity.parameters import Followed, Parameters, parameters, tabulate
from dsep.design.sensitivity.rivals import as_study
from dsep.design.value.inquiry import Inquiry
from dsep.design.value.losses import NEGLIGIBLE
from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import DsepError, LimitError, at
from dsep.results import Result, Row
from dsep.wording import listing, number

SHOWN_FINDINGS = 6


@dataclass(frozen=True, eq=False)
class Axis:
    """The `values` that one number goes through. Its `node` may be an item, or the like."""

    node: str
    selector: str
    values: Floats

    @property
    def label(self) -> str:
        """The share's name, as in `Y: 10`."""
        return f"{self.node}: {self.selector}"


@dataclass(frozen=True, repr=False, eq=False)
class Sweep(Result):
    """Every array has one axis for each of `axes`.

    `answers` are before any clue, and `after[clue, finding]` after it. NaN marks a point at which
    the shares add up to over 1, or the evidence or the finding has no chance. `best` holds the
    name of the best clue, or "" where none teaches anything.
    """

    query: str
    given: str
    axes: tuple[Axis, ...]
    answers: Floats
    after: Mapping[tuple[str, Value], Floats]
    learning: Mapping[str, Floats]
    best: np.ndarray[tuple[int, ...], np.dtype[np.str_]]

    @property
    def columns(self) -> Sequence[str]:
        """The shares, the answer, the answer after each finding, each clue's learning, the best."""
        return list(self._columns())

    def rows(self) -> Iterator[Row]:
        """One row a point, the last share varying fastest."""
        columns = self._columns()
        cells = (column.ravel().tolist() for column in columns.values())
        return (dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True))

    def summary(self) -> Row:
        """The range of the answer, and the clues that are best somewhere."""
        return {
            "query": self.query,
            "given": self.given,
            "lowest": float(np.nanmin(self.answers)),
            "highest": float(np.nanmax(self.answers)),
            "best_clues": tuple(filter(None, dict.fromkeys(self.best.ravel().tolist()))),
        }

    def blocks(self) -> Iterator[Block]:
        """How far the answer moves and whether the advice does, then evenly spaced points."""
        found = self.summary()
        low, high, best = found["lowest"], found["highest"], found["best_clues"]
        moves = [
            f'"{axis.label}" goes from {number(axis.values[0])} to {number(axis.values[-1])}'
            for axis in self.axes
        ]
        span = f"ranges from {number(low)} to {number(high)}"
        span = span if high - low > NEGLIGIBLE else f"stays at {number(low)}"
        advice = f" The best clue changes: it is {listing(best, last='or')}." if best[1:] else ""
        if len(best) == 1:
            where = "throughout" if (self.best != "").all() else "wherever any teaches"
            advice = f" {best[0]} is the best clue {where}."
        yield f"As {listing(moves)}, the answer to {self.query} {span}.{advice}"
        columns, shown = self._columns(), [axis.label for axis in self.axes]
        telling = [key for key in self.after if np.nanmax(self.learning[key[0]]) > 0]
        telling.sort(key=lambda key: -np.nanmax(self.learning[key[0]]))
        shown += ["answer", *(f"if {clue}={value}" for clue, value in telling[:SHOWN_FINDINGS])]
        shown += ["best clue"] * bool(best)
        most = int(SHOWN_ROWS ** (1 / len(self.axes)))
        spaced = (np.linspace(0, n - 1, min(n, most)).round().astype(int) for n in self.best.shape)
        picked = np.ix_(*spaced)
        rows = list(zip(*(columns[name][picked].ravel().tolist() for name in shown), strict=True))
        yield Table(shown, rows, self.answers.size - len(rows))
        if np.isnan(self.answers).any():
            yield "In a blank row, the shares add up to over 1 or the evidence has no chance."

    def _columns(self) -> dict[str, np.ndarray]:
        grid = np.meshgrid(*(axis.values for axis in self.axes), indexing="ij")
        return {
            **{axis.label: values for axis, values in zip(self.axes, grid, strict=True)},
            "answer": self.answers,
            **{f"if {clue}={value}": each for (clue, value), each in self.after.items()},
            **{f"learning {clue}": each for clue, each in self.learning.items()},
            "best clue": self.best,
        }


def sweep(study: Inquiry, shares: Mapping[str, Mapping[str, Iterable[float]]]) -> Sweep:
    """Answer the query and score the clues at every value of one number, or every pair of two.

    `shares[owner][name]` are the values to go through: of a node's types, strengths or chances, a
    rate of an item or a source, an informant's reliability, a theory's weight or an arrow's maybe.

    >>> from dsep.design import Model, Study
    >>> study = Study(Model("X -> M -> Y"), "Y[X=1] > Y[X=0]", "X==1 & Y==1")
    >>> sweep(study, {"Y": {"10": [0, 0.1, 0.25]}}).after["M", 0].round(3).tolist()
    [0.0, 0.125, 0.25]
    """
    axes, wanted = _axes(shares), {name: list(each) for name, each in shares.items() if each}
    followed = Followed.of(as_study(study).case())
    study, varied = parameters(as_study(study), wanted)
    case = study.case()
    clues = [clue for clue in study.clues if clue not in case.evidence.known]
    clues.sort(key=lambda clue: (case.cost(clue), clue))
    shape = tuple(len(axis.values) for axis in axes)
    if math.prod(shape) > (most := MAX_SWEPT_FIGURES // (1 + sum(case.counts(clues)))):
        raise LimitError(f"A sweep of this study has at most {most:,} points. Take fewer steps.")

    grid = np.meshgrid(*(axis.values for axis in axes), indexing="ij")
    points = dict(zip(((a.node, a.selector) for a in axes), map(np.ravel, grid), strict=True))
    settings = [
        _settings(one, [points[one.owner, each.name] for each in one.numbers]) for one in varied
    ]
    feasible = np.flatnonzero(~np.isnan(np.hstack(settings)).any(axis=1))
    slow = {each.label for one in varied if not one.as_draws for each in one.numbers}
    if math.prod([len(axis.values) for axis in axes if axis.label in slow]) > MAX_RESTATED_POINTS:
        raise LimitError(
            f"This sweep can have at most {MAX_RESTATED_POINTS:,} points. Take fewer steps."
        )
    if not len(feasible):
        raise DsepError(
            "At no point of this sweep can the shares add up to 1. Change its values, or the "
            "shares that are stated beside them."
        )

    blank = partial(np.full, shape, np.nan)
    answers, learning = blank(), {clue: blank() for clue in clues}
    after: dict[tuple[str, Value], Floats] = defaultdict(blank)
    for some, batch, tables in tabulate(study, varied, [s[feasible] for s in settings], clues):
        places, scale = feasible[some], batch.scale(tables)
        possible = np.isfinite(tables.log_evidence)
        answers.flat[places] = followed.answers(tables)
        for clue in clues:
            table = tables.each[clue].swapaxes(0, 1)
            learning[clue].flat[places] = np.where(possible, scale.learning(table), np.nan)
            found = followed.scale(tables).weigh(table)
            figures = np.where(found.chance > 0, found.answer, np.nan).T
            for report, figure in zip(batch.clues[clue].reports, figures, strict=True):
                after[clue, report].flat[places] = figure
    best = _best(learning, shape)
    return Sweep(followed.text, case.evidence.text, axes, answers, dict(after), learning, best)


def _axes(shares: Mapping[str, Mapping[str, Iterable[float]]]) -> tuple[Axis, ...]:
    if not isinstance(shares, Mapping) or not all(isinstance(s, Mapping) for s in shares.values()):
        raise DsepError('Name the node, its types and their shares: {"Y": {"10": [0, 0.1, 0.2]}}.')
    axes = []
    for node, selectors in shares.items():
        for selector, values in selectors.items():
            with at(f"{node}: {selector}"):
                try:
                    array = np.fromiter(values, dtype=float)
                except (TypeError, ValueError):
                    raise DsepError("Give a list of shares, such as [0, 0.1, 0.2].") from None
                if not (array.size and ((array >= 0) & (array <= 1)).all()):
                    raise DsepError("Give at least one share, each from 0 to 1.")
            axes.append(Axis(node, selector, array))
    if len(axes) not in (1, 2):
        raise DsepError(f"Sweep one or two numbers, not {len(axes)}. Bounds take any number.")
    return tuple(axes)


def _settings(varied: Parameters, values: Sequence[Floats]) -> Floats:
    """[point, part] at which each selector has its value; NaN where they cannot add up to 1."""
    if varied.held is None:
        return np.column_stack(values)
    groups = np.concatenate([varied.members, varied.held])
    if (groups.sum(axis=0) > 1).any():
        raise DsepError(
            f"The shares swept and stated for {varied.owner} overlap. Sweep types that have no "
            "stated share, or exactly the types of one."
        )
    totals = np.column_stack([*values, np.tile(varied.held_shares, (len(values[0]), 1))])
    others, rest = ~groups.any(axis=0), 1 - totals.sum(axis=1, keepdims=True)
    settings = totals @ groups + others * np.where(rest > TOLERANCE, rest, 0)
    return np.where(abs(settings.sum(axis=1, keepdims=True) - 1) <= TOLERANCE, settings, np.nan)


def _best(
    learning: Mapping[str, Floats], shape: tuple[int, ...]
) -> np.ndarray[tuple[int, ...], np.dtype[np.str_]]:
    """The first clue that ties for the most learning, at each point."""
    table = np.nan_to_num([np.zeros(shape), *learning.values()])
    first = (table > table.max(axis=0) - NEGLIGIBLE).argmax(axis=0)
    return np.asarray(np.array(["", *learning])[first])
