"""The table in a file of any kind: text, a workbook, or the data of Stata, SPSS or R."""

from __future__ import annotations

import csv
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from dsep.design.data.spelling import bare, fold
from dsep.design.data.tables import (
    AS_COUNTS,
    HEADER_WITHIN,
    Cells,
    RawTable,
    as_text,
    check_size,
    find_header,
    frame_cells,
    from_frame,
    from_rows,
    score,
)
from dsep.design.data.workbooks import read_workbook
from dsep.design.limits import MAX_DATA_BYTES, MAX_LINE_LENGTH
from dsep.errors import DsepError, LimitError, at, unknown
from dsep.files import FilePath, open_text
from dsep.wording import listing, option

SEPARATORS = ",;\t| "


def read_table(path: FilePath, expected: Iterable[str], *, sheet: str | None = None) -> RawTable:
    """The table whose header has most of the `expected` names. A file's ending gives its kind."""
    path, names = Path(path), set(map(bare, expected))
    kind, reader = _READERS.get(path.suffix.casefold(), ("a text", _read_delimited))
    try:
        if path.stat().st_size > MAX_DATA_BYTES:
            raise LimitError(f"The file is over {MAX_DATA_BYTES // 10**6:,} MB. {AS_COUNTS}")
        with _as_kind(kind):
            tables = reader(path, names)
    except OSError as error:
        raise DsepError(f"Cannot read the file: {error.strerror}. Check the path.") from None
    if not tables:
        raise DsepError("The file holds no table. Save the data again, as a data frame or as CSV.")
    name = _best_sheet(tables, names) if sheet is None else _named_sheet(tables, sheet)
    said = [f'The data are those of the sheet "{name}".'] if len(tables) > 1 else []
    return replace(tables[name], notes=(*said, *tables[name].notes))


def _named_sheet(tables: Mapping[str, RawTable], sheet: str) -> str:
    if "" in tables:
        raise DsepError(f"This kind of file has no sheets. Leave out {option('sheet', sheet)}.")
    for name in tables:
        if fold(name) == fold(sheet):
            return name
    raise unknown(sheet, "a sheet", tables)


def _best_sheet(tables: Mapping[str, RawTable], expected: Set[str]) -> str:
    """The one sheet that fits. A codebook, which has one name in a row, is no rival to data."""
    scores = {name: score(table.header, expected) for name, table in tables.items()}
    enough = min(max(scores.values()), 2)
    fitting = [name for name in tables if scores[name] >= enough]
    if enough and len(fitting) > 1:
        sheets = listing(f'"{name}"' for name in fitting)
        raise DsepError(
            f"The sheets {sheets} each hold data. Choose one, as in {option('sheet', fitting[0])}."
        )
    return fitting[0]


@contextmanager
def _as_kind(kind: str) -> Iterator[None]:
    """The readers of binary formats raise errors of many types on a damaged file."""
    try:
        yield
    except (DsepError, MemoryError, PermissionError, IsADirectoryError):
        raise
    except Exception as error:
        raise DsepError(
            f"This is not {kind} file, or it is damaged, locked, or holds more than tables. "
            "Save the table again, by itself."
        ) from error


def _read_delimited(path: Path, expected: Set[str]) -> dict[str, RawTable]:
    """Text, cut at whichever separator gives the best header.

    pandas is not the reader, because it joins the rows that follow a stray quote without a word.
    """
    with open_text(path) as file:
        lines = list(islice(iter(lambda: file.readline(MAX_LINE_LENGTH), ""), HEADER_WITHIN))
    if any(len(line) == MAX_LINE_LENGTH for line in lines):
        raise LimitError(f"A line has over {MAX_LINE_LENGTH:,} characters. Is this the right file?")
    tops = {each: list(_rows(lines, each, strict=False)) or [[]] for each in SEPARATORS}

    def fit(separator: str) -> tuple[bool, int]:
        best = max(score(row, expected) for row in tops[separator])
        return best > 0 and separator != " ", best  # a title has spaces, and may name nodes

    def rows() -> Iterator[list[str]]:
        with path.open(encoding=file.encoding) as again:
            yield from _rows(again, separator, strict=True)

    separator = max(SEPARATORS, key=fit)
    place = find_header(top := tops[separator], expected)
    header = ["", *top[0]] if place == 0 and _has_row_names(top, lines) else top[place]
    return {"": from_rows(rows, header, place)}


def _rows(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    if separator == " ":
        lines = map(str.strip, lines)
    number = 1
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict):
            yield row
            number += 1
    except csv.Error as error:
        with at(f"row {number}"):
            raise DsepError(
                f"A quote is not closed where its cell ends ({error}). Close or remove it."
            ) from None


def _has_row_names(top: list[list[str]], lines: list[str]) -> bool:
    """Whether the header leaves out the first column, as that of R's `write.table` does."""
    header, *body = top
    body = [row for row in body if row]
    if {len(row) for row in body} != {len(header) + 1} or not any(row[-1] for row in body):
        return False
    is_numbered = [row[0] for row in body] == [str(n + 1) for n in range(len(body))]
    is_quoted = lines[0].startswith('"') and lines[1].startswith('"')
    return is_quoted or (is_numbered and bare(header[0]) not in ("id", "case", "no", "number"))


def _read_labelled(path: Path, _: Set[str]) -> dict[str, RawTable]:
    """A file of Stata or SPSS. What either marks as missing is an empty cell."""
    import pyreadstat

    reader: Any = pyreadstat.read_dta if path.suffix.casefold() == ".dta" else pyreadstat.read_sav
    head, about = reader(path, row_limit=HEADER_WITHIN, disable_datetime_conversion=True)
    table = _with_labels(from_frame(head), about.variable_value_labels)

    def read(places: Sequence[int], _: int | None) -> Cells:
        names = {place: table.header[place] for place in places}
        with _as_kind("a Stata or SPSS"):
            check_size(reader(path, metadataonly=True)[1].number_rows or 0, len(places))
            frame = reader(path, usecols=list(names.values()), disable_datetime_conversion=True)[0]
        return frame_cells({at: frame[n] for at, n in names.items()}, range(1, len(frame) + 1))

    return {"": replace(table, read=read)}


def _read_r(path: Path, _: Set[str]) -> dict[str, RawTable]:
    """The data frames in a file of R, of which none of the code is run."""
    import rdata

    def labelled(values: Any, about: Mapping[str, Any]) -> Any:
        """A column that R's haven took from Stata or SPSS, with its value labels."""
        if (codes := about.get("labels")) is None:
            return values
        return values, {code: label for label, code in codes.to_series().items()}

    def table(columns: Mapping[str, Any], about: Mapping[str, Any]) -> RawTable:
        pairs = {name: each for name, each in columns.items() if isinstance(each, tuple)}
        plain = {**columns, **{name: values for name, (values, _) in pairs.items()}}
        frame = rdata.conversion.dataframe_constructor(plain, about)
        return _with_labels(from_frame(frame), {name: each[1] for name, each in pairs.items()})

    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "data.frame": table}
    classes["haven_labelled"] = labelled
    with warnings.catch_warnings(action="ignore"):  # of classes, such as tibbles, read as plainer
        found = rdata.read_rds(path, constructor_dict=classes, default_encoding="utf-8")
    objects = found if isinstance(found, dict) else {"": found}
    return {str(name): each for name, each in objects.items() if isinstance(each, RawTable)}


def _with_labels(table: RawTable, by_name: Mapping[str, Mapping[Any, str]]) -> RawTable:
    labels = {
        table.header.index(name): {as_text(code): str(label) for code, label in each.items()}
        for name, each in by_name.items()
    }
    return replace(table, labels=labels)


_READERS = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls"], ("an Excel", read_workbook)),
    ".ods": ("an OpenDocument", read_workbook),
    ".dta": ("a Stata", _read_labelled),
    **dict.fromkeys([".sav", ".zsav"], ("an SPSS", _read_labelled)),
    **dict.fromkeys([".rds", ".rda", ".rdata"], ("an R", _read_r)),
}
