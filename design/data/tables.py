"""A table as text, whatever kind of file it came from: a header, and the cells under it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, islice
from operator import itemgetter
from struct import Struct
from typing import TYPE_CHECKING, Any

import numpy as np

from dsep.design.arrays import Integers
from dsep.design.data.spelling import bare, tidy
from dsep.design.limits import MAX_CELLS_READ, MAX_ROWS_READ
from dsep.errors import DsepError, LimitError, at
from dsep.wording import counted, listing

if TYPE_CHECKING:
    import pandas as pd


HEADER_WITHIN = 100
AS_COUNTS = 'Give each distinct row once, with a column "count".'
_ROWS_AT_A_TIME = 256
_LIKE_A_VALUE = re.compile(r"[\d.]+|[yntf]|yes|no|true|false|na")


@dataclass(frozen=True, eq=False)
class Column:
    """`codes[row]` is a place in `texts`, so that each spelling is interpreted only once."""

    codes: Integers
    texts: Sequence[str]


@dataclass(frozen=True, eq=False)
class Cells:
    """Some columns, by their places in the header. `rows` are what the user calls each row."""

    columns: Mapping[int, Column]
    rows: Sequence[Any]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class RawTable:
    """A `header`, a `sample` of the first rows, and a way to `read` the columns that are wanted.

    A published data set may have thousands of others. `read` takes their places, and that of any
    among them in which only words matter, so that its numbers may be left out.

    By a column's place, `labels` has the value labels of Stata or SPSS, and `merged` has a row in
    which it has a merged cell.
    """

    header: Sequence[str]
    sample: Sequence[Sequence[str]]
    read: Callable[[Sequence[int], int | None], Cells]
    notes: tuple[str, ...] = ()
    labels: Mapping[int, Mapping[str, str]] = field(default_factory=dict)
    merged: Mapping[int, int] = field(default_factory=dict)

    def filled(self, place: int) -> list[str]:
        """The cells of one column in the sample, but for the empty ones."""
        return [text for row in self.sample if place < len(row) and (text := tidy(row[place]))]

    def records(self) -> Iterator[tuple[Any, tuple[str, ...]]]:
        """The number of each row that is not empty, and its text under each name of the header."""
        cells = self.read(range(len(self.header)), None)
        for place, row in enumerate(cells.rows):
            texts = tuple(each.texts[each.codes[place]].strip() for each in cells.columns.values())
            if any(texts):
                yield row, texts


def score(row: Sequence[str], expected: Set[str]) -> int:
    """How many of the `expected` names, which are `bare`, a row has."""
    return len(expected & set(map(bare, set(row))))


def find_header(top: Sequence[Sequence[str]], expected: Set[str]) -> int:
    """The place of the row that is most like a header, or else of the first that is not empty.

    A case may hold cells such as "Y" and "1", which may also name nodes. So an earlier row that is
    as full takes the place of the best, if it has a name too or the best has only such cells.
    """
    scores = [score(row, expected) for row in top]
    if not any(scores):
        return next((place for place, row in enumerate(top) if any(row)), 0)
    best = top[scores.index(max(scores))]
    may_be_case = all(_LIKE_A_VALUE.fullmatch(name) for name in expected & set(map(bare, best)))
    return next(
        place
        for place, row in enumerate(top)
        if (scores[place] or may_be_case) and sum(map(bool, row)) >= sum(map(bool, best))
    )


def from_rows(
    rows: Callable[[], Iterator[list[str]]], header: list[str], place: int, *notes: str
) -> RawTable:
    """The table under a header, which stands at this `place` among all of the `rows`."""
    first, width = place + 2, len(header)

    def read(places: Sequence[int], words: int | None) -> Cells:
        code: defaultdict[str, int] = defaultdict(count().__next__)
        pick = itemgetter(*places, places[0])  # one more, so that it always gives a tuple
        pack = Struct(f"{len(places) + 1}i").pack

        @lru_cache(_ROWS_AT_A_TIME)  # rows of a few nodes repeat
        def coded(cells: tuple[str, ...]) -> bytes:
            return pack(*itemgetter(*cells)(code))

        parts, short = [np.zeros(0, dtype=np.uint8)], list[int]()
        body, end = islice(rows(), place + 1, None), first
        while chunk := list(islice(body, _ROWS_AT_A_TIME)):
            if set(map(len, chunk)) != {width}:
                short += [n for n, row in enumerate(chunk, end) if any(row) and len(row) < width]
                chunk = [_squared(row, width, n) for n, row in enumerate(chunk, end)]
            if words is not None and "".join(map(itemgetter(words), chunk)).isdecimal():
                for row in chunk:  # their own numbers would make all rows differ
                    row[words] = ""
            end += len(chunk)
            check_size(end - first, len(places))
            codes = np.frombuffer(b"".join(map(coded, map(pick, chunk))), np.intc)
            parts.append(codes.astype(np.min_scalar_type(len(code))))
        texts, by_column = list(code), np.concatenate(parts).reshape(-1, len(places) + 1).T.copy()
        columns = {at: Column(codes, texts) for at, codes in zip(places, by_column, strict=False)}
        where = listing(short, limit=5)
        note = f"Rows shorter than the header were taken to end in empty cells: {where}."
        return Cells(columns, range(first, end), (note,) if short else ())

    top = list(islice(rows(), place + 1 + HEADER_WITHIN))
    if above := sum(map(any, top[:place])):
        notes += (f"Skipped {counted(above, 'row')} above the header.",)
    return RawTable(header, top[place + 1 :], read, notes)


def _squared(row: list[str], width: int, number: int) -> list[str]:
    """A row as wide as the header. Spreadsheets leave off empty cells, or add them."""
    if any(map(tidy, row[width:])):
        with at(f"row {number}"):
            raise DsepError(
                f"It has {len(row)} cells, and the header has {width}. Name every column, and put "
                "quotes around any text that holds the separator."
            )
    return row + [""] * (width - len(row))


def from_frame(frame: pd.DataFrame) -> RawTable:
    """The table of a DataFrame. An index that has a name, or holds names, is a column too."""
    rows: Any = frame.index
    is_named = any(name is not None and name not in frame.columns for name in rows.names)
    if is_named or (rows.inferred_type == "string" and rows.name is None):
        frame = frame.reset_index(allow_duplicates=True)
    head = frame.head(HEADER_WITHIN).to_numpy(dtype=object, na_value="")
    return RawTable(
        [str(name) for name in frame.columns],
        [list(map(as_text, row)) for row in head.tolist()],
        lambda places, _: frame_cells({at: frame.iloc[:, at] for at in places}, rows),
    )


def frame_cells(series: Mapping[int, pd.Series], rows: Sequence[Any]) -> Cells:
    """The cells of some columns of a DataFrame."""
    check_size(len(rows), len(series))
    columns = {}
    for place, column in series.items():
        codes, values = column.factorize()  # which codes a missing value as -1
        texts = ["", *map(as_text, values)]
        columns[place] = Column((codes + 1).astype(np.min_scalar_type(len(texts))), texts)
    return Cells(columns, rows)


def as_text(cell: object) -> str:
    """A cell as a spreadsheet shows it, which is 1 for 1.0."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def check_size(rows: int, columns: int) -> None:
    """Refuse more rows than can be read."""
    if rows > (most := min(MAX_CELLS_READ // max(columns, 1), MAX_ROWS_READ)):
        raise LimitError(
            f"At most {most:,} rows of {counted(columns, 'column')} are read. {AS_COUNTS}"
        )
