"""From a user's table to `Cases`, with every value checked against the model."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from dsep.design.arrays import Integers
from dsep.design.data.cases import UNSEEN, Cases, group_rows
from dsep.design.data.columns import Columns, read_without_totals
from dsep.design.data.formats import read_table
from dsep.design.data.header import Header, spellings
from dsep.design.data.tables import RawTable, from_frame
from dsep.design.likelihood.evidence import case_evidence
from dsep.design.likelihood.patterns import ruled_out
from dsep.design.model.causal import CausalModel
from dsep.design.model.spec import ModelSpec
from dsep.design.value.case import ModelCase
from dsep.errors import DsepError, at
from dsep.files import FilePath
from dsep.wording import counted, listing

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "FilePath | pd.DataFrame | Cases"


def read_cases(
    model: CausalModel,
    source: Data,
    *,
    count_column: str | None = None,
    case_column: str | None = None,
    sheet: str | None = None,
    missing: str | float | Iterable[str | float] | None = None,
) -> Cases:
    """The cases in a file or a DataFrame: one row a case, or with a column that counts them.

    The keywords take the place of the model's keys of the same names.

    >>> import pandas as pd
    >>> from dsep.design import Model
    >>> table = pd.DataFrame({"x": ["yes", "no"], "Y": [1, -99]})
    >>> cases = read_cases(Model("X -> Y"), table, missing=-99)
    >>> cases
    <2 cases in 2 patterns of X and Y>
    >>> cases.notes
    ('Columns matched: "x" as X and Y.', 'Gaps in the 2 cases: 1 in Y.')
    """
    marks = [missing] if isinstance(missing, str | int | float) else missing
    given = {"count_column": count_column, "case_column": case_column, "sheet": sheet}
    stated: dict[str, Any] = {key: str(each) for key, each in given.items() if each is not None}
    if marks is not None:
        stated["missing"] = tuple(map(str, marks))
    keys = model.spec.model_copy(update=stated)
    if isinstance(source, Cases):
        if stated:
            raise DsepError(f"These cases have been read already. Leave out {listing(stated)}.")
        with at("data"):
            return _checked_again(model, source)
    if isinstance(source, str | os.PathLike):
        names = {name for _, spelled in spellings(model.nodes) for name in spelled.values()}
        with at(source):
            table = read_table(source, [*names, "event"], sheet=keys.sheet)
            return _from_table(model, table, keys, is_typed=True)
    import pandas as pd

    if not isinstance(source, pd.DataFrame):
        raise DsepError("Give the data as the path of a file, or as a pandas DataFrame.")
    if sheet is not None:
        raise DsepError("A DataFrame has no sheets. Leave out sheet.")
    with at("data"):
        return _from_table(model, from_frame(source), keys, is_typed=False)


def _from_table(model: CausalModel, table: RawTable, keys: ModelSpec, *, is_typed: bool) -> Cases:
    header = Header.of(table, model.nodes, keys.count_column, keys.case_column)
    cells = read_without_totals(table, header, model.variables)
    columns = Columns(table, header, cells, keys.missing or ())
    nodes, levels = columns.levels(model.variables)
    is_blank = (levels == UNSEEN).all(axis=1)
    counts = columns.counts(is_blank)
    naming, names = columns.names(counts, is_stated=keys.case_column is not None)
    cases = _checked(model, Cases.of(nodes, levels, counts, names), levels, counts, cells.rows)
    if is_typed:
        for name in header.nodes:
            if model.nodes[name].sought_when is None and name not in model.graph.selected:
                columns.check_not_ticked(name, levels[:, nodes.index(name)], is_blank)

    header = replace(header, naming=naming)
    notes = [*header.notes(), *table.notes, *cells.notes, *columns.label_notes(model.variables)]
    notes += _node_notes(model, cases, header.hint)
    if len(blank := np.flatnonzero(is_blank)):
        where = listing((cells.rows[row] for row in blank.tolist()), limit=5)
        notes.append(f"Left out {counted(len(blank), 'row')} with no value for any node: {where}.")
    return replace(cases, notes=tuple(notes))


def _checked(
    model: CausalModel, cases: Cases, levels: Integers, counts: Integers, rows: Sequence[Any]
) -> Cases:
    """The cases, unless there are none or the model says that one of them cannot be there.

    They were made from `levels` [row, node] and `counts` [row]; the user knows those as `rows`.
    """
    if not cases.total:
        raise DsepError("There are no cases under the header. Add one row for each.")
    for name, column in zip(cases.nodes, levels.T, strict=True):
        if name in model.graph.latent and (seen := (column != UNSEEN) & (counts > 0)).any():
            with at(f"row {rows[int(seen.argmax())]}"):
                raise DsepError(
                    f"{name} is latent, so cannot have been observed. Remove its column, or its "
                    "mark as latent."
                )
    is_ruled_out = ruled_out(model, cases)
    if is_ruled_out.any():
        real = np.flatnonzero(counts)
        pattern_of = group_rows(levels[real])[1]
        bad = np.flatnonzero(is_ruled_out[pattern_of])
        others = f" (and {counted(len(bad) - 1, 'later row')})" if len(bad) > 1 else ""
        with at(f"row {rows[real[bad[0]]]}{others}"):
            _refuse(model, cases, pattern_of[bad[0]])
    return cases


def _refuse(model: CausalModel, cases: Cases, pattern: int) -> None:
    """Say why a pattern has no chance: the beliefs rule it out or, failing that, it is censored."""
    ModelCase(model, evidence=case_evidence(model, cases.seen(pattern), entered=False)).tabulate()
    raise DsepError(
        f"A case with {cases.label(pattern, model.variables)} is censored: the study says that no "
        f"case with {listing(model.censoring, last='or')} enters the data. Correct the row, or "
        "change censored or the selected marks."
    )


def _checked_again(model: CausalModel, cases: Cases) -> Cases:
    """Cases that were read for some model, or made by hand, as cases of this one."""
    known = model.graph.known(cases.nodes)
    nodes = tuple(name for name in model.nodes if name in known)
    levels = cases.patterns[:, [cases.nodes.index(name) for name in nodes]]
    sizes = [model.variables[name].size for name in nodes]
    for row, column in np.argwhere((levels < UNSEEN) | (levels >= sizes))[:1]:
        with at(f"row {row}"):
            raise DsepError(f"{nodes[column]} has no level {levels[row, column]}. Read it anew.")
    if (cases.counts < 0).any():
        raise DsepError("A count is negative. Give whole numbers of cases, 0 or more.")
    ordered = Cases.of(nodes, levels, cases.counts, cases.names)
    checked = _checked(model, ordered, levels, cases.counts, range(len(levels)))
    return replace(checked, notes=cases.notes or tuple(_node_notes(model, checked, lambda _: "")))


def _node_notes(model: CausalModel, cases: Cases, hint: Callable[[str], str]) -> Iterator[str]:
    """Which nodes have gaps, no data, or a source that does not apply to the data."""
    gaps = {name: count for name, count in cases.gaps().items() if count < cases.total}
    if gappy := sorted(filter(gaps.get, gaps), key=lambda name: -gaps[name]):
        each = listing((f"{gaps[name]:,} in {name}" for name in gappy), limit=40)
        yield f"Gaps in the {counted(cases.total, 'case')}: {each}."
    known = model.graph.latent.union(gaps, model.graph.selected)
    if unseen := [name for name in model.nodes if name not in known]:
        yield f"There are no data on {listing(unseen)}.{''.join(map(hint, unseen[:12]))}"
    if fallible := [name for name in gaps if model.nodes[name].clue.source]:
        yield f"The data on {listing(fallible)} are taken as true, not as a source's reports."
