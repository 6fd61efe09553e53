"""The tables of the book's section 7.2, for models small enough to list their causal types."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from dsep.design.arrays import Flags, Floats, Integers
from dsep.design.limits import MAX_MATRIX_CELLS
from dsep.design.model.beliefs.types import distinct_rows
from dsep.design.query.expressions import Outcome
from dsep.design.tracing.causal_types import CausalTypes
from dsep.design.value.answers import answer
from dsep.design.value.case import ModelCase
from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import LimitError
from dsep.graph import theta
from dsep.results import Result, Row
from dsep.wording import counted, number

SHOWN_DATA_TYPES = 8


@dataclass(frozen=True, repr=False, eq=False)
class TypeTable(Result):
    """One row a causal type: each node's type in `labels`, and columns of `figures`.

    `produces` is the place in `data_types` of the data that each causal type gives. As a `matrix`,
    the table has a column of 0s and 1s for each data type.
    """

    conclusion: str
    labels: Mapping[str, Sequence[str]]
    data_types: tuple[str, ...]
    produces: Integers
    figures: Mapping[str, Floats]
    matrix: bool = False

    @property
    def columns(self) -> Sequence[str]:
        """The θ of each node, the data, then the figures."""
        return self._columns(self.matrix)

    def rows(self) -> Iterator[Row]:
        """One row a causal type, in the book's order."""
        return (self._row(at, self.matrix) for at in range(len(self.produces)))

    def summary(self) -> Row:
        """The conclusion."""
        return {"conclusion": self.conclusion}

    def blocks(self) -> Iterator[Block]:
        """The conclusion and the first rows. A matrix too wide to read names the data instead."""
        yield self.conclusion
        count, as_matrix = (
            len(self.produces),
            self.matrix and len(self.data_types) <= SHOWN_DATA_TYPES,
        )
        if rows := [
            list(self._row(at, as_matrix).values()) for at in range(min(count, SHOWN_ROWS))
        ]:
            headers = [f"θ {name}" for name in self.labels]
            headers += self._columns(as_matrix)[len(headers) :]
            yield Table(headers, rows, count - len(rows))

    def _columns(self, as_matrix: bool) -> tuple[str, ...]:
        data = self.data_types if as_matrix else ("data",)
        return (*map(theta, self.labels), *data, *self.figures)

    def _row(self, at: int, as_matrix: bool) -> Row:
        own = self.data_types[self.produces[at]]
        return {
            **{theta(name): labels[at] for name, labels in self.labels.items()},
            **(
                {each: int(each == own) for each in self.data_types} if as_matrix else {"data": own}
            ),
            **{name: float(column[at]) for name, column in self.figures.items()},
        }


def causal_types(case: ModelCase) -> TypeTable:
    """Every causal type, with the data that it produces and its prior."""
    types = CausalTypes.of(case.model, case.draws)
    conclusion = f"The model has {counted(types.count, 'causal type')}: one type for every node."
    return _table(types, conclusion, {"prior": types.prior()})


def ambiguities(case: ModelCase, *, updated: bool = False) -> TypeTable:
    """Which data each causal type produces; if `updated`, only the types that fit the evidence."""
    types = CausalTypes.of(case.model, case.draws)
    if not updated:
        conclusion = (
            f"Each of the {counted(types.count, 'causal type')} produces one data type. The data "
            "cannot tell apart the causal types that share one."
        )
        return _table(types, conclusion, {"prior": types.prior()}, matrix=True)
    figures = _updated(types, case)
    left = figures["posterior"] > 0
    conclusion = (
        f"Given {case.evidence.text or 'nothing'}, {left.sum():,} of the "
        f"{counted(types.count, 'causal type')} can still be that of the case."
    )
    return _table(types, conclusion, figures, left, matrix=True)


def query_types(case: ModelCase) -> TypeTable:
    """The causal types that satisfy the query or, if it is a number, for which it is not 0."""
    types = CausalTypes.of(case.model, case.draws)
    figures = {"value": types.values(case.query), **_updated(types, case)}
    chosen, is_yes_no = figures["value"] != 0, np.isin(figures["value"], (0, 1)).all()
    means = (float(figures["value"] @ figures[key]) for key in ("prior", "posterior"))
    prior, posterior = (number(round(mean, 14)) for mean in means)
    conclusion = (
        f"{case.text} {'holds' if is_yes_no else 'is not 0'} for {chosen.sum():,} of the "
        f"{counted(types.count, 'causal type')}. Its {'chance' if is_yes_no else 'expected value'} "
        f"is {prior} before any evidence"
    )
    conclusion += f", and {posterior} given {case.evidence.text}." if case.evidence.facts else "."
    return _table(types, conclusion, figures, chosen)


def _updated(types: CausalTypes, case: ModelCase) -> dict[str, Floats]:
    answer(case)  # an error that names the evidence, if it is impossible
    prior = types.prior()
    weights = prior * types.likelihood(case.evidence)
    return {"prior": prior, "posterior": weights / weights.sum()}


def _table(
    types: CausalTypes,
    conclusion: str,
    figures: Mapping[str, Floats],
    chosen: Flags | None = None,
    *,
    matrix: bool = False,
) -> TypeTable:
    chosen = np.ones(types.count, dtype=bool) if chosen is None else chosen
    data_types, produces = _data_types(types, chosen)
    if matrix and len(data_types) * len(produces) > MAX_MATRIX_CELLS:
        raise LimitError(
            f"This matrix would have over {MAX_MATRIX_CELLS:,} cells. List the causal types "
            "instead: each names the data that it produces."
        )
    labels = {name: list(compress(types.labels(name), chosen.tolist())) for name in types.types}
    kept = {name: column[chosen] for name, column in figures.items()}
    return TypeTable(conclusion, labels, data_types, produces, kept, matrix)


def _data_types(types: CausalTypes, chosen: Flags) -> tuple[tuple[str, ...], Integers]:
    """The data types that the chosen causal types produce, and which of them each one does."""
    model = types.model
    seen = [each for name, each in model.variables.items() if name not in model.graph.latent]
    if not seen or not chosen.any():
        return ("no data",) * bool(chosen.any()), np.zeros(chosen.sum(), dtype=int)
    levels = np.column_stack([types.levels(Outcome(each.name))[chosen] for each in reversed(seen)])
    patterns, produces = distinct_rows(levels.astype(np.uint8))
    # The book's X1Y0 is clear only while names are letters and values are digits.
    is_terse = all(each.name.isalpha() and set(each.values) <= {*range(10)} for each in seen)
    sign, gap = ("", "") if is_terse else ("=", ", ")
    names = tuple(
        gap.join(f"{each.name}{sign}{each.values[at]}" for each, at in zip(seen, row, strict=True))
        for row in patterns[:, ::-1].tolist()
    )
    return names, produces
