"""From a user's table to `Cases`, with every value checked against the model."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from dsep.design.arrays import Integers
from dsep.design.data.cases import UNSEEN, Cases, group_rows
from dsep.design.data.cells import MAX_CASES, Events, read_count, read_level, tidy
from dsep.design.data.delimited import read_delimited
from dsep.design.data.header import Matcher
from dsep.design.data.tables import AS_COUNTS, Cells, read_frame, read_stata
from dsep.design.data.workbooks import read_workbook
from dsep.design.fitting.weights import weight_notes
from dsep.design.inference.case import Case
from dsep.design.likelihood.evidence import case_evidence
from dsep.design.likelihood.patterns import ruled_out
from dsep.errors import DsepError, LimitError, at
from dsep.files import FilePath
from dsep.wording import counted, listing

if TYPE_CHECKING:
    import pandas as pd

    from dsep.design.studies.model import Model

Data: TypeAlias = "FilePath | pd.DataFrame | Cases"
T = TypeVar("T")

MAX_BYTES = 10**9
READERS = {".xlsx": read_workbook, ".xlsm": read_workbook, ".dta": read_stata}
OTHER_FORMATS = (".xls", ".ods", ".numbers", ".sav", ".rds", ".rda", ".rdata", ".parquet", ".gz")


@dataclass(frozen=True, eq=False)
class _Rows:
    """`levels` is [row, node] and `counts` is [row]. `names` are what the user calls the rows."""

    nodes: tuple[str, ...]
    levels: Integers
    counts: Integers
    names: Sequence[Any]


def read_cases(model: Model, source: Data) -> Cases:
    """The cases in a CSV, Excel or Stata file or a DataFrame: one row a case, or with a `count`.

    >>> import pandas as pd
    >>> from dsep.design import Model
    >>> cases = read_cases(Model("X -> M -> Y"), pd.DataFrame({"x": ["yes", "no"], "Y": [1, None]}))
    >>> cases
    <2 cases in 2 patterns of X and Y>
    >>> cases.notes
    ('Columns matched: "x" as X and Y.', 'There are no data on M.')
    """
    if isinstance(source, Cases):
        return _checked_again(model, source)
    matcher = Matcher(model.nodes)
    if isinstance(source, str | os.PathLike):
        with at(source):
            return _from_cells(model, _read_file(Path(source), matcher))
    import pandas as pd

    if not isinstance(source, pd.DataFrame):
        raise DsepError("Give the data as the path of a file, or as a pandas DataFrame.")
    with at("data"):
        return _from_cells(model, read_frame(source, matcher))


def _read_file(path: Path, matcher: Matcher) -> Cells:
    """The cells of a file, whose ending says what kind it is."""
    ending = path.suffix.casefold()
    if ending in OTHER_FORMATS:
        raise DsepError(f"{ending} files are not read. Save the data as .csv, .xlsx or .dta.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise LimitError(f"The file is over {MAX_BYTES // 10**6:,} MB. {AS_COUNTS}")
        return READERS.get(ending, read_delimited)(path, matcher)
    except OSError as error:
        raise DsepError(f"Cannot read the file: {error.strerror}. Check the path.") from None


def _from_cells(model: Model, cells: Cells) -> Cases:
    nodes, levels = _levels(model, cells)
    is_blank = (levels == UNSEEN).all(axis=1)
    rows = _Rows(nodes, levels, _counts(cells, is_blank), cells.rows)
    cases = _checked(model, rows)
    cells.header.check_counting(rows_differ=len(cases.patterns) == np.count_nonzero(rows.counts))
    notes = [*cells.header.notes(), *cells.notes, *_node_notes(model, cases, cells.header.hint)]
    if len(blank := np.flatnonzero(is_blank)):
        where = listing((cells.rows[row] for row in blank.tolist()), limit=5)
        notes.append(f"Left out {counted(len(blank), 'row')} with no value for any node: {where}.")
    return replace(cases, notes=tuple(notes))


def _levels(model: Model, cells: Cells) -> tuple[tuple[str, ...], Integers]:
    """The nodes that the table has, and [row, node] of their levels."""
    header = cells.header
    if header.event is not None:
        events, which = _read_column(cells, header.event, Events(model.variables).read)
        nodes = tuple(name for name in model.nodes if any(name in e for e in events.values()))
        table = np.empty((len(cells.texts), len(nodes)), dtype=np.int16)
        for code, event in events.items():
            table[code] = [event.get(name, UNSEEN) for name in nodes]
        return nodes, table[which]
    levels = np.empty((len(header.nodes), len(cells.rows)), dtype=np.int16)
    for place, (name, column) in enumerate(header.nodes.items()):
        meant, which = _read_column(cells, column, partial(read_level, model.variables[name]))
        levels[place] = _looked_up(meant, which, np.int16)
    return tuple(header.nodes), levels.T


def _counts(cells: Cells, is_blank: Any) -> Integers:
    """[row] of the number of cases. A row with no values counts for nothing, whatever it says."""
    counts = np.array(~is_blank, dtype=np.int64)
    if cells.header.count is not None:
        kept = np.flatnonzero(~is_blank)
        meant, which = _read_column(cells, cells.header.count, read_count, kept)
        counts[kept] = _looked_up(meant, which, np.int64)
        if counts.sum(dtype=float) > MAX_CASES:
            raise LimitError(f"The counts add up to over {MAX_CASES:,}. Check them.")
    return counts


def _read_column(
    cells: Cells, column: int, read: Callable[[str], T], rows: Integers | None = None
) -> tuple[dict[int, T], Integers]:
    """What each code in a column means, and [row] of those codes."""
    codes = cells.codes[cells.header.used.index(column), slice(None) if rows is None else rows]
    meant, errors = {}, {}
    for code in _present(codes):
        try:
            meant[code] = read(cells.texts[code])
        except DsepError as error:
            errors[code] = error
            if len(errors) > 100:  # a column of something else altogether
                break
    if errors:
        first = int(np.isin(codes, list(errors)).argmax())
        row = cells.rows[first if rows is None else rows[first]]
        with at(f'row {row}, column "{tidy(cells.header.names[column])}"'):
            raise errors[codes[first]]
    return meant, codes


def _present(codes: Integers) -> list[int]:
    """The codes that occur. Looking for each of a few is quicker than counting them."""
    span = range(int(codes.min()), int(codes.max()) + 1) if len(codes) else range(0)
    if len(span) <= 64:
        return [code for code in span if (codes == code).any()]
    return [int(code) for code in np.flatnonzero(np.bincount(codes))]


def _looked_up(meant: Mapping[int, int], codes: Integers, dtype: DTypeLike) -> Integers:
    table = np.zeros(max(meant, default=0) + 1, dtype=dtype)
    table[list(meant)] = list(meant.values())
    return table.take(codes)


def _checked(model: Model, rows: _Rows) -> Cases:
    """The cases, unless there are none or the model says that one of them cannot be there."""
    cases = Cases.of(rows.nodes, rows.levels, rows.counts)
    if not cases.total:
        raise DsepError("There are no cases under the header. Add one row for each.")
    for name, levels in zip(rows.nodes, rows.levels.T, strict=True):
        if name in model.graph.latent and (seen := (levels != UNSEEN) & (rows.counts > 0)).any():
            with at(f"row {rows.names[int(seen.argmax())]}"):
                raise DsepError(
                    f"{name} is latent, so cannot have been observed. Remove its column, or its "
                    "mark as latent."
                )
    is_ruled_out = ruled_out(model, cases)
    if is_ruled_out.any():
        real = np.flatnonzero(rows.counts)
        pattern_of = group_rows(rows.levels[real])[1]
        bad = np.flatnonzero(is_ruled_out[pattern_of])
        others = f" (and {counted(len(bad) - 1, 'later row')})" if len(bad) > 1 else ""
        with at(f"row {rows.names[real[bad[0]]]}{others}"):
            _refuse(model, cases, pattern_of[bad[0]])
    return cases


def _refuse(model: Model, cases: Cases, pattern: int) -> None:
    """Say why a pattern has no chance: the beliefs rule it out or, failing that, it is censored."""
    Case(model, evidence=case_evidence(model, cases.seen(pattern), entered=False)).tabulate()
    rules = listing((f'"{rule}"' for rule in model.spec.censored), last="or")
    raise DsepError(
        f"A case with {cases.label(pattern, model.variables)} is censored: the study says that no "
        f"case with {rules} enters the data. Correct the row, or change censored."
    )


def _checked_again(model: Model, cases: Cases) -> Cases:
    """Cases that were read for some model, or made by hand, as cases of this one."""
    with at("data"):
        known = model.graph.known(cases.nodes)
        nodes = tuple(name for name in model.nodes if name in known)
        levels = cases.patterns[:, [cases.nodes.index(name) for name in nodes]]
        sizes = [model.variables[name].size for name in nodes]
        for row, column in np.argwhere((levels < UNSEEN) | (levels >= sizes))[:1]:
            with at(f"row {row}"):
                raise DsepError(
                    f"{nodes[column]} has no level {levels[row, column]}. Read it anew."
                )
        if (cases.counts < 0).any():
            raise DsepError("A count is negative. Give whole numbers of cases, 0 or more.")
        checked = _checked(model, _Rows(nodes, levels, cases.counts, range(len(levels))))
    return replace(checked, notes=cases.notes or tuple(_node_notes(model, checked, lambda _: "")))


def _node_notes(model: Model, cases: Cases, hint: Callable[[str], str]) -> Iterator[str]:
    """Which nodes have no data, a source that does not apply to them, or a heavy prior."""
    is_seen = (cases.patterns != UNSEEN).any(axis=0)
    seen = [name for name, flag in zip(cases.nodes, is_seen, strict=True) if flag]
    known = model.graph.latent.union(seen)
    if unseen := [name for name in model.nodes if name not in known]:
        yield f"There are no data on {listing(unseen)}.{''.join(map(hint, unseen[:12]))}"
    if fallible := [name for name in seen if model.nodes[name].source]:
        yield f"The data on {listing(fallible)} are taken as true, not as a source's reports."
    yield from weight_notes(model, cases)
