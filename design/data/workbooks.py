"""The cells of an Excel workbook, as the sheet shows them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from dsep.design.data.header import Matcher
from dsep.design.data.tables import Cells, Collector, as_kind, best_row
from dsep.errors import DsepError, LimitError, at

MAX_UNPACKED = 2 * 10**8


def read_workbook(path: Path, matcher: Matcher) -> Cells:
    """The cells of the sheet whose header names most nodes."""
    from openpyxl import load_workbook  # type: ignore[import-untyped, unused-ignore]

    with as_kind("an Excel"), ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
            raise LimitError(
                f"The workbook unpacks to over {MAX_UNPACKED // 10**6} MB. Save the data as CSV."
            )
        # openpyxl reports this mark even where it is absent.
        is_stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            return _read_sheet(book.worksheets, matcher, is_stale=is_stale)


def _read_sheet(sheets: list[Any], matcher: Matcher, *, is_stale: bool) -> Cells:
    scores = {sheet: best_row(_rows(sheet), matcher)[0] for sheet in sheets}
    sheet, *rivals = [each for each, score in scores.items() if score == max(scores.values())]
    if rivals and scores[sheet]:
        raise DsepError(
            f'The sheets "{sheet.title}" and "{rivals[0].title}" both hold data. Keep one.'
        )
    rows = _rows(sheet)
    table = Collector(rows, matcher, ragged=True)
    table.add_rows(rows)
    cells = table.cells(*[f'The data are those of the sheet "{sheet.title}".'] * (len(sheets) > 1))
    merged, unsaved = _irregular(sheet, is_stale=is_stale)
    for name in unsaved:
        _check_formula(cells, name, table.start)
    for name in merged:
        _fill_merged(cells, name, table.start)
    return cells


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs record them wrongly
    for row in sheet.iter_rows(values_only=True):
        yield ["" if cell is None else str(cell) for cell in row]


def _irregular(sheet: Any, *, is_stale: bool) -> tuple[list[str], list[str]]:
    """The merged ranges, and the formulas without a result. openpyxl streams both as empty cells.

    A program that cannot calculate writes no result, or writes 0 and marks the book as stale.
    """
    with sheet._get_source() as source:
        xml = source.read()
    merged, unsaved = [], []
    for _, element in iterparse(BytesIO(xml)) if re.search(rb"[<:](f|mergeCell)\b", xml) else ():
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            merged.append(element.attrib["ref"])
        elif tag == "c" and element.find("{*}f") is not None:
            result = element.findtext("{*}v")
            is_empty = result is None or (not result and element.get("t") != "str")
            if is_empty or (is_stale and result == "0"):
                unsaved.append(element.attrib["r"])
        elif tag == "row":
            element.clear()
    return merged, unsaved


def _area(name: str) -> tuple[range, range]:
    """The row numbers of a range such as B2:C5, and the places of its columns."""
    from openpyxl.utils import range_boundaries  # type: ignore[import-untyped, unused-ignore]

    left, top, right, bottom = range_boundaries(name)
    return range(top, bottom + 1), range(left - 1, right)


def _check_formula(cells: Cells, name: str, start: int) -> None:
    (row,), (column,) = _area(name)
    if row == start - 1 or (row >= start and column in cells.header.used):
        with at(f"cell {name}"):
            raise DsepError(
                "The formula has no saved result. Open the workbook in a spreadsheet program, "
                "let it calculate, and save it."
            )


def _fill_merged(cells: Cells, name: str, start: int) -> None:
    """Give a merged value to every cell that it covers. Titles and footnotes are let be."""
    (rows, columns), used = _area(name), cells.header.used
    if rows[0] not in cells.rows or columns[0] not in used:
        return
    covered = cells.codes[:, rows.start - start : rows.stop - start]
    code = covered[used.index(columns[0]), 0]
    if cells.header.count in columns and cells.texts[code]:
        with at(f"cells {name}"):
            raise DsepError("A count is in a merged cell. Unmerge it, and give each row its own.")
    covered[[column in columns for column in used]] = code
