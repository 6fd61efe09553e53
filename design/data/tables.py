"""The cells of a CSV, Excel or Stata file, or of a DataFrame, under the header that names nodes."""

from __future__ import annotations

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, count, islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dsep.design.arrays import Integers
from dsep.design.data.cells import AS_UTF8
from dsep.design.data.header import Header, Matcher
from dsep.errors import DsepError, LimitError, at
from dsep.wording import counted, listing

if TYPE_CHECKING:
    import pandas as pd

MAX_CELLS = 2**27
"""The most cells that are read, counting only the columns that are used."""

HEADER_WITHIN = 100
SEPARATORS = ",;\t| "
OTHER_FORMATS = (".xls", ".ods", ".numbers", ".sav", ".rds", ".rda", ".rdata", ".parquet", ".gz")
_CHUNK = 256


@dataclass(frozen=True, eq=False)
class Cells:
    """`codes[row, used column]` is a place in `texts`, so each spelling is read only once.

    `rows` are what the user calls each row.
    """

    header: Header
    codes: Integers
    texts: Sequence[str]
    rows: Sequence[Any]
    notes: tuple[str, ...] = ()


def read_file(path: Path, matcher: Matcher) -> Cells:
    """The cells of a file, whose ending says what kind it is."""
    ending = path.suffix.casefold()
    if ending in OTHER_FORMATS:
        raise DsepError(f"{ending} files are not read. Save the data as .csv, .xlsx or .dta.")
    read = {".xlsx": _read_workbook, ".xlsm": _read_workbook, ".dta": _read_stata}
    try:
        return read.get(ending, _read_text)(path, matcher)
    except OSError as error:
        raise DsepError(f"Cannot read the file: {error.strerror}. Check the path.") from None


def read_frame(frame: pd.DataFrame, matcher: Matcher) -> Cells:
    """The cells of a DataFrame, whose rows go by their labels. A named index is a column too."""
    rows: Any = frame.index
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = matcher.header([str(name) for name in frame.columns])
    _check_size(len(frame), header)
    codes = np.empty((len(frame), len(header.used)), dtype=np.int32, order="F")
    texts: list[str] = []
    for place, column in enumerate(header.used):
        of_row, values = frame.iloc[:, column].factorize()
        codes[:, place] = of_row + len(texts) + 1  # pandas codes a missing value as -1
        texts += ["", *map(str, values)]
    return Cells(header, codes, texts, rows)


def _read_text(path: Path, matcher: Matcher) -> Cells:
    # Bytes that are not UTF-8 do no harm in a column that is ignored, and are refused elsewhere.
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        top = list(islice(file, HEADER_WITHIN))
        if any("\0" in line for line in top):
            raise DsepError(f"This is not UTF-8 text. {AS_UTF8}")

        def split(lines: Iterable[str], separator: str, *, strict: bool = False) -> Any:
            if separator == " ":
                lines = map(str.strip, lines)
            return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)

        def fit(separator: str) -> tuple[bool, int]:
            score = _best_row(split(top, separator), matcher)[0]
            return score > 0 and separator != " ", score  # a title has spaces, and may name nodes

        rows = None
        try:
            separator = max(SEPARATORS, key=fit)
            rows = split(chain(top, file), separator, strict=True)
            return _read_rows(rows, matcher)
        except csv.Error as error:
            with at(f"line {rows.line_num if rows else 1:,}"):
                raise DsepError(f"A quote here or above is not closed ({error}).") from None


def _read_workbook(path: Path, matcher: Matcher) -> Cells:
    from openpyxl import load_workbook  # type: ignore[import-untyped, unused-ignore]

    def rows(sheet: Any) -> Iterator[list[str]]:
        sheet.reset_dimensions()  # some programs record them wrongly
        for row in sheet.iter_rows(values_only=True):
            yield ["" if cell is None else str(cell) for cell in row]

    with _as_kind("an Excel"), closing(load_workbook(path, read_only=True, data_only=True)) as book:
        scores = {sheet.title: _best_row(rows(sheet), matcher)[0] for sheet in book.worksheets}
        best, *rivals = [name for name, score in scores.items() if score == max(scores.values())]
        if rivals and scores[best]:
            raise DsepError(f'The sheets "{best}" and "{rivals[0]}" both hold data. Keep one.')
        notes = [f'The data are those of the sheet "{best}".'] if len(scores) > 1 else []
        return _read_rows(rows(book[best]), matcher, notes, ragged=True)


def _read_stata(path: Path, matcher: Matcher) -> Cells:
    """A node with named values is read by Stata's value labels, and any other by its numbers."""
    import pandas as pd

    with _as_kind("a Stata"):
        frame = pd.read_stata(path, convert_categoricals=False, convert_dates=False)
        header = matcher.header(list(frame.columns))
        nodes = header.nodes.items()
        if named := [
            header.names[at] for node, at in nodes if matcher.nodes[node].variable.is_named
        ]:
            frame[named] = pd.read_stata(path, columns=named)
    frame.index += 1
    return read_frame(frame, matcher)


@contextmanager
def _as_kind(kind: str) -> Iterator[None]:
    """The readers of binary formats raise errors of many types on a damaged file."""
    try:
        yield
    except (DsepError, FileNotFoundError, PermissionError, IsADirectoryError):
        raise
    except Exception as error:
        raise DsepError(f"This is not {kind} file, or it is damaged. Save it again.") from error


def _best_row(rows: Iterable[list[str]], matcher: Matcher) -> tuple[int, int]:
    """The score and place of the row that is most like a header.

    A case may hold cells such as "Y" and "M", so an earlier row that is as full takes its place.
    """
    top = [(matcher.score(row), sum(map(bool, row))) for row in islice(rows, HEADER_WITHIN)]
    _, width = max(top, key=itemgetter(0), default=(0, 0))
    fitting = ((score, at) for at, (score, full) in enumerate(top) if score and full >= width)
    return next(fitting, (0, 0))


def _read_rows(
    rows: Iterator[list[str]], matcher: Matcher, notes: Sequence[str] = (), *, ragged: bool = False
) -> Cells:
    top = list(islice(rows, HEADER_WITHIN))
    score, place = _best_row(top, matcher)
    if not score:
        raise matcher.no_header(next(filter(any, top), []))
    header = matcher.header(top[place])
    if above := sum(map(any, top[:place])):
        notes = [*notes, f"Skipped {counted(above, 'row')} above the header."]
    rows = chain(top[place + 1 :], rows)
    width, start = len(header.names), place + 2
    pick = itemgetter(*header.used, header.used[0])  # one more, so that it always gives a tuple
    code: defaultdict[str, int] = defaultdict(count().__next__)
    parts, end, short = [np.zeros(0, dtype=np.uint8)], start, list[int]()
    while chunk := list(islice(rows, _CHUNK)):
        if set(map(len, chunk)) != {width}:
            short += [end + at for at, row in enumerate(chunk) if any(row) and len(row) < width]
            chunk = [_squared(row, width, end + at, ragged) for at, row in enumerate(chunk)]
        cells = map(code.__getitem__, chain.from_iterable(map(pick, chunk)))
        parts.append(np.fromiter(cells, np.int32).astype(np.min_scalar_type(len(code))))
        end += len(chunk)
        _check_size(end - start, header)
    if short and not ragged:
        where = listing(short, limit=5)
        notes = [*notes, f"Rows shorter than the header were taken to end in empty cells: {where}."]
    codes = np.concatenate(parts).reshape(end - start, len(header.used) + 1)[:, :-1]
    return Cells(header, codes, list(code), range(start, end), tuple(notes))


def _squared(row: list[str], width: int, number: int, ragged: bool) -> list[str]:
    """A row as wide as the header. Spreadsheets leave off empty cells at the end, or add them."""
    if not ragged and any(cell.strip() for cell in row[width:]):
        with at(f"row {number:,}"):
            raise DsepError(
                f"It has {len(row)} cells, and the header has {width}. Name every column, and put "
                "quotes around any text that holds the separator."
            )
    return row + [""] * (width - len(row))


def _check_size(rows: int, header: Header) -> None:
    if rows * len(header.used) > MAX_CELLS:
        raise LimitError(
            f"At most {MAX_CELLS // len(header.used):,} rows of {len(header.used)} columns are "
            'read. Give each distinct row once, with a column "count".'
        )
