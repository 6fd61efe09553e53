"""What whole columns mean: each row's levels, its count and its name."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import TypeVar

import numpy as np

from dsep.design.arrays import Flags, Integers
from dsep.design.data.cases import UNSEEN
from dsep.design.data.cells import Events, is_among, is_gap, read_count, read_level, value_level
from dsep.design.data.header import Header
from dsep.design.data.spelling import fold, tidy
from dsep.design.data.tables import Cells, Column, RawTable
from dsep.design.limits import MAX_CASES
from dsep.design.query.variables import Variable
from dsep.errors import DsepError, LimitError, at
from dsep.wording import counted, listing, option

T = TypeVar("T")

MAX_NAMED_CASES = 100_000
"""With more rows than this, a column names the cases only if the user says so."""

FEW_CASES = 10
"""Fewer cases than this may well all have one value."""

_TOTAL = re.compile(r"\s*((grand |sub-?)?totals?|sum|mean|average):?\s*", re.IGNORECASE)


def read_without_totals(
    table: RawTable, header: Header, variables: Mapping[str, Variable]
) -> Cells:
    """The cells of the columns in use, but for rows that start with a word such as "Total"."""
    first = next((at for at in range(len(header.names)) if table.filled(at)), 0)
    cells = table.read(sorted({first, *header.used}), None if first in header.used else first)
    starts = cells.columns[first]
    codes = [code for code, text in enumerate(starts.texts) if _TOTAL.fullmatch(text)]
    for name in (name for name, place in header.nodes.items() if place == first):
        codes = [code for code in codes if value_level(variables[name], starts.texts[code]) is None]
    if not (is_total := np.isin(starts.codes, codes)).any():
        return cells
    columns = {at: Column(each.codes[~is_total], each.texts) for at, each in cells.columns.items()}
    where = listing(compress(cells.rows, is_total), limit=5)
    note = f"Left out {counted(int(is_total.sum()), 'row')} of totals: {where}."
    return Cells(columns, list(compress(cells.rows, ~is_total)), (*cells.notes, note))


@dataclass(frozen=True)
class Columns:
    """The `cells` of a `table`, read as its `header` says. `missing` are the user's gap marks."""

    table: RawTable
    header: Header
    cells: Cells
    missing: Sequence[str]

    def levels(self, variables: Mapping[str, Variable]) -> tuple[tuple[str, ...], Integers]:
        """The nodes that the table has, and [row, node] of their levels."""
        if (place := self.header.event) is not None:
            events = self._meanings(place, self._texts(place), Events(variables).read)
            nodes = tuple(name for name in variables if any(name in e for e in events.values()))
            columns = [
                self._spread(place, {code: e.get(name, UNSEEN) for code, e in events.items()})
                for name in nodes
            ]
        else:
            nodes = tuple(self.header.nodes)
            columns = [self._node_levels(variables[name]) for name in nodes]
        return nodes, np.array(columns, np.int16).reshape(len(nodes), len(self.cells.rows)).T

    def counts(self, is_blank: Flags) -> Integers:
        """[row] of the number of cases. A row with no values counts for nothing."""
        if (place := self.header.count) is None:
            return np.array(~is_blank, dtype=np.int64)
        if place in self.table.merged:
            with at(f"row {self.table.merged[place]}"):
                raise DsepError("A count is in a merged cell. Give each row its own.")
        meant = self._meanings(place, self._texts(place, ~is_blank), read_count, ~is_blank)
        counts: Integers = self._spread(place, meant, np.int64) * ~is_blank
        if counts.sum(dtype=float) > MAX_CASES:
            raise LimitError(f"The counts add up to over {MAX_CASES:,}. Check them.")
        return counts

    def names(self, counts: Integers, *, is_stated: bool) -> tuple[tuple[int, ...], dict[str, int]]:
        """The column that names the cases, if just one does, and the row of each name."""
        rows, found = np.flatnonzero(counts), {}
        for place in self.header.naming if is_stated or len(rows) <= MAX_NAMED_CASES else ():
            try:
                names = self._names(place, rows.tolist(), counts)
            except DsepError:
                if is_stated:
                    raise
            else:
                if is_stated or len(names) == len(rows):
                    found[place] = names
        return (tuple(found), found[min(found)]) if len(found) == 1 else ((), {})

    def check_not_ticked(self, name: str, levels: Integers, is_blank: Flags) -> None:
        """Refuse to guess at a column of ticks, where an empty cell may well mean no."""
        place, seen = self.header.nodes[name], levels[levels != UNSEEN]
        if len(seen) < FEW_CASES or not 0 < seen.min() == seen.max() or is_among("", self.missing):
            return
        is_empty = self._spread(place, {c: not tidy(t) for c, t in self._texts(place).items()})
        if np.count_nonzero(is_empty) >= FEW_CASES and (is_empty & ~is_blank).any():
            raise DsepError(
                f'The column "{self.header.names[place]}" has only one value, and empty cells. If '
                f"those mean no, fill them in. If they mean that {name} was not observed, pass "
                f"{option('missing', '')}."
            )

    def label_notes(self, variables: Mapping[str, Variable]) -> Iterator[str]:
        """How the columns with value labels were read."""
        for name, place in self.header.nodes.items():
            if labels := self.table.labels.get(place):
                way = "labels" if _goes_by_labels(variables[name], labels) else "numbers"
                each = listing((f'{code} is "{label}"' for code, label in labels.items()), limit=4)
                yield f"{name} is read by the file's {way}, where {each}."

    def _node_levels(self, variable: Variable) -> Integers:
        place = self.header.nodes[variable.name]
        texts, labels = self._texts(place), self.table.labels.get(place, {})
        by_labels = _goes_by_labels(variable, labels)
        for code, text in texts.items():
            if (label := labels.get(text)) and not is_among(text, self.missing):
                says_gap = is_gap(label) or is_among(label, ["missing", *self.missing])
                texts[code] = label if by_labels or says_gap else text
        shown = {value_level(variable, text) for text in list(texts.values())[:1000]} - {None}
        read = partial(
            read_level, variable, missing=self.missing, has_all=len(shown) == variable.size
        )
        return self._spread(place, self._meanings(place, texts, read))

    def _names(self, place: int, rows: list[int], counts: Integers) -> dict[str, int]:
        column, labels = self.cells.columns[place], self.table.labels.get(place, {})
        names, first = dict[str, int](), dict[str, int]()
        for row, code in zip(rows, column.codes[rows].tolist(), strict=True):
            if not (name := tidy(labels.get(column.texts[code], column.texts[code]))):
                continue
            if (earlier := first.setdefault(fold(name), row)) != row:
                with self._at(place, row):
                    raise DsepError(
                        f'"{name}" also names row {self.cells.rows[earlier]}. Give each case a '
                        "name of its own, for instance by adding its year."
                    )
            if counts[row] > 1:
                with self._at(place, row):
                    raise DsepError(
                        f'"{name}" names a row that counts {counted(int(counts[row]), "case")}. '
                        "Give each named case its own row."
                    )
            names[name] = row
        return names

    def _texts(self, place: int, rows: Flags | None = None) -> dict[int, str]:
        """The text of each code that occurs in a column."""
        column = self.cells.columns[place]
        present = np.flatnonzero(np.bincount(column.codes if rows is None else column.codes[rows]))
        return {code: column.texts[code] for code in present.tolist()}

    def _meanings(
        self, place: int, texts: dict[int, str], read: Callable[[str], T], rows: Flags | bool = True
    ) -> dict[int, T]:
        """What each code means, or the error of the first of the `rows` that has one."""
        meant, errors = {}, {}
        for code, text in texts.items():
            try:
                meant[code] = read(text)
            except DsepError as error:
                errors[code] = error
                if len(errors) > 100:  # a column of something else altogether
                    break
        if errors:
            codes = self.cells.columns[place].codes
            first = int((np.isin(codes, list(errors)) & rows).argmax())
            with self._at(place, first):
                raise errors[codes[first]]
        return meant

    def _spread(self, place: int, meant: Mapping[int, int], kind: type = np.int16) -> Integers:
        """[row] of what each row's code means."""
        column = self.cells.columns[place]
        by_code: Integers = np.zeros(len(column.texts), dtype=kind)
        by_code[list(meant)] = list(meant.values())
        return by_code.take(column.codes)

    def _at(self, place: int, row: int) -> at:
        return at(f'row {self.cells.rows[row]}, column "{self.header.names[place]}"')


def _goes_by_labels(variable: Variable, labels: Mapping[str, str]) -> bool:
    """Labels that are values, such as "yes", mean what they would in text. Others only describe."""
    return variable.is_named or any(value_level(variable, t) is not None for t in labels.values())
