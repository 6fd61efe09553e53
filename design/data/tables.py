"""The cells of a table, under the header that names nodes."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count, islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dsep.design.arrays import Integers
from dsep.design.data.header import Header, Matcher
from dsep.errors import DsepError, LimitError, at
from dsep.wording import counted, listing

if TYPE_CHECKING:
    import pandas as pd

MAX_CELLS = 2**27
"""The most cells that are read, counting only the columns that are used."""

MAX_ROWS = 10**7
HEADER_WITHIN = 100
AS_COUNTS = 'Give each distinct row once, with a column "count".'
_CHUNK = 256
_STATA_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class Cells:
    """`codes[used column, row]` is a place in `texts`, so each spelling is read only once.

    `rows` are what the user calls each row.
    """

    header: Header
    codes: Integers
    texts: Sequence[str]
    rows: Sequence[Any]
    notes: tuple[str, ...] = ()


class Collector:
    """Finds the header among the first of `rows`, and gathers the cells under it.

    `end` is the number of the next row. In a `ragged` table, rows may be of any length.
    """

    def __init__(self, rows: Iterator[list[str]], matcher: Matcher, *, ragged: bool) -> None:
        top = list(islice(rows, HEADER_WITHIN))
        score, place = best_row(top, matcher)
        if not score:
            raise matcher.no_header(next(filter(any, top), []))
        self.header = matcher.header(top[place])
        self.start = self.end = place + 2
        self._ragged, self._above = ragged, sum(map(any, top[:place]))
        self._code: defaultdict[str, int] = defaultdict(count().__next__)
        self._parts: list[Integers] = [np.zeros((len(self.header.used), 0), dtype=np.uint8)]
        self._short: list[int] = []
        self.add_rows(iter(top[place + 1 :]))

    def add_rows(self, rows: Iterator[list[str]]) -> None:
        """Take rows that hold every column, as text."""
        used = self.header.used
        pick = itemgetter(*used, used[0])  # one more, so that it always gives a tuple
        while chunk := list(islice(rows, _CHUNK)):
            if set(map(len, chunk)) != {len(self.header.names)}:
                chunk = [self._squared(row, number) for number, row in enumerate(chunk, self.end)]
            codes = self.coded(chain.from_iterable(map(pick, chunk)))
            self.add_codes(codes.reshape(len(chunk), -1).T[:-1])

    def add_codes(self, codes: Integers) -> None:
        """Take [used column, row] of what `coded` gave."""
        self.end += codes.shape[1]
        check_size(self.end - self.start, self.header)
        self._parts.append(np.ascontiguousarray(codes))

    def coded(self, texts: Iterable[str]) -> Integers:
        """The code of each text."""
        codes = np.fromiter(map(self._code.__getitem__, texts), np.int32)
        return codes.astype(np.min_scalar_type(len(self._code)))

    def cells(self, *notes: str) -> Cells:
        """All that was gathered, with notes on what was passed over."""
        if self._above:
            notes += (f"Skipped {counted(self._above, 'row')} above the header.",)
        if self._short:
            where = listing(self._short, limit=5)
            notes += (f"Rows shorter than the header were taken to end in empty cells: {where}.",)
        codes = np.concatenate(self._parts, axis=1)
        return Cells(self.header, codes, list(self._code), range(self.start, self.end), notes)

    def _squared(self, row: list[str], number: int) -> list[str]:
        """A row as wide as the header. Spreadsheets leave off empty cells, or add them."""
        width = len(self.header.names)
        if not self._ragged:
            if any(cell.strip() for cell in row[width:]):
                with at(f"row {number}"):
                    raise DsepError(
                        f"It has {len(row)} cells, and the header has {width}. Name every column "
                        "(in R, write with row.names = FALSE), and put quotes around any text "
                        "that holds the separator."
                    )
            if any(row) and len(row) < width:
                self._short.append(number)
        return row + [""] * (width - len(row))


def best_row(rows: Iterable[list[str]], matcher: Matcher) -> tuple[int, int]:
    """The score and place of the row that is most like a header.

    A case may hold cells such as "Y" and "M", so an earlier row that is as full takes its place.
    """
    top = [(matcher.score(row), sum(map(bool, row))) for row in islice(rows, HEADER_WITHIN)]
    _, width = max(top, key=itemgetter(0), default=(0, 0))
    fitting = ((score, at) for at, (score, full) in enumerate(top) if score and full >= width)
    return next(fitting, (0, 0))


def read_frame(frame: pd.DataFrame, matcher: Matcher) -> Cells:
    """The cells of a DataFrame, whose rows go by their labels. A named index is a column too."""
    rows: Any = frame.index
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = matcher.header([str(name) for name in frame.columns])
    check_size(len(frame), header)
    return _coded(frame.iloc[:, list(header.used)], header, rows)


def read_stata(path: Path, matcher: Matcher) -> Cells:
    """A node with named values is read by Stata's value labels, and any other by its numbers."""
    import pandas as pd

    with as_kind("a Stata"):
        with pd.read_stata(path, iterator=True) as reader:
            header = matcher.header(list(reader.variable_labels()))
        used = [header.names[at] for at in header.used]
        frame = _stata_columns(path, header, used, labelled=False)
        nodes = header.nodes.items()
        if named := [header.names[at] for n, at in nodes if matcher.nodes[n].variable.is_named]:
            frame[named] = _stata_columns(path, header, named, labelled=True)
    return _coded(frame, header, range(1, len(frame) + 1))


def _stata_columns(path: Path, header: Header, names: list[str], *, labelled: bool) -> pd.DataFrame:
    """A few rows at a time, since a published data set may have thousands of other columns."""
    import pandas as pd

    parts, size = [], _STATA_CELLS // len(header.names)
    options: dict[str, Any] = {"convert_categoricals": labelled, "convert_dates": False}
    # Rows that lack a label get other categories from part to part, which does no harm here.
    quiet = warnings.catch_warnings(
        action="ignore", category=pd.errors.CategoricalConversionWarning
    )
    with quiet, pd.read_stata(path, columns=names, chunksize=size, **options) as reader:
        for part in reader:
            check_size(part.index[-1] + 1, header)
            parts.append(part)
    return pd.concat(parts) if parts else pd.DataFrame(columns=names)


def _coded(used: pd.DataFrame, header: Header, rows: Sequence[Any]) -> Cells:
    codes = np.empty(used.shape[::-1], dtype=np.int32)
    texts: list[str] = []
    for place, (_, column) in enumerate(used.items()):
        of_row, values = column.factorize()
        codes[place] = of_row + len(texts) + 1  # pandas codes a missing value as -1
        texts += ["", *map(str, values)]
    return Cells(header, codes, texts, rows)


@contextmanager
def as_kind(kind: str) -> Iterator[None]:
    """The readers of binary formats raise errors of many types on a damaged file."""
    try:
        yield
    except (DsepError, MemoryError, PermissionError, IsADirectoryError):
        raise
    except Exception as error:
        raise DsepError(f"This is not {kind} file, or it is damaged. Save it again.") from error


def check_size(rows: int, header: Header) -> None:
    """Refuse more rows than can be read."""
    if rows > (most := min(MAX_CELLS // len(header.used), MAX_ROWS)):
        columns = counted(len(header.used), "column")
        raise LimitError(f"At most {most:,} rows of {columns} are read. {AS_COUNTS}")
