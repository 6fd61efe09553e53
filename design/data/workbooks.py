"""The sheets of a workbook, as a spreadsheet program shows them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import fromstring, iterparse
from zipfile import ZipFile

from dsep.design.data.spelling import bare
from dsep.design.data.tables import HEADER_WITHIN, RawTable, as_text, find_header, from_rows
from dsep.design.limits import MAX_UNPACKED_BYTES
from dsep.errors import LimitError


def read_workbook(path: Path, expected: Set[str]) -> dict[str, RawTable]:
    """The table of each sheet. A formula that was never calculated is the text "="."""
    from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

    def text(cell: object) -> str:
        return cell.value if isinstance(cell, CellError) else as_text(cell)

    ending, tables = path.suffix.casefold(), {}
    uncalculated = dict(_uncalculated(path)) if ending in (".xlsx", ".xlsm") else {}
    with CalamineWorkbook.from_path(path) as book:
        for about in book.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=ending != ".ods")
            cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [list(map(text, row)) for row in cells] or [[]]
            for row, column in uncalculated.get(about.name, ()):
                rows += [[""] * len(rows[0]) for _ in range(row + 1 - len(rows))]
                if column < len(rows[row]):
                    rows[row][column] = "="
            merged = sheet.merged_cell_ranges if ending != ".ods" else []
            tables[about.name] = _table(rows, merged, expected)
    return tables


def _table(rows: list[list[str]], areas: list[Any], expected: Set[str]) -> RawTable:
    """A merged value holds for every cell that it covers. Titles and footnotes are let be."""
    place = find_header(rows[:HEADER_WITHIN], expected)
    header, merged = rows[place], dict[int, int]()
    for (top, left), (bottom, right) in areas:
        if place < top < len(rows) and left < len(header) and rows[top][left]:
            last = min(right, len(header) - 1) if bare(header[left]) in expected else left
            for row in rows[top : bottom + 1]:
                row[left : last + 1] = [rows[top][left]] * (last + 1 - left)
            if bottom > top or last > left:
                merged |= dict.fromkeys(range(left, last + 1), top + 1)
    return replace(from_rows(lambda: iter(rows), header, place), merged=merged)


def _uncalculated(path: Path) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    """Each sheet's formulas without a result, which calamine would give as empty cells or as 0.

    A program that cannot calculate writes no result, or writes 0 and marks the book as stale.
    """
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            most = MAX_UNPACKED_BYTES // 10**6
            raise LimitError(f"The workbook unpacks to over {most} MB. Save the data as CSV.")
        book = archive.read("xl/workbook.xml")
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        parts = {link.attrib["Id"]: link.attrib["Target"].split("xl/")[-1] for link in links}
        empty = ("", "0") if b'fullCalcOnLoad="1"' in book else ("",)
        for sheet in fromstring(book).iterfind(".//{*}sheet"):
            (link,) = (value for key, value in sheet.items() if key.endswith("}id"))
            xml, cells = archive.read(f"xl/{parts[link]}"), []
            for _, cell in iterparse(BytesIO(xml)) if re.search(rb"[<:]f\b", xml) else ():
                if cell.find("{*}f") is not None and "r" in cell.attrib:
                    if cell.findtext("{*}v", "") in empty and cell.get("t") != "str":
                        cells.append(_place(cell.attrib["r"]))
                elif cell.tag.endswith("}row"):
                    cell.clear()
            yield sheet.attrib["name"], cells


def _place(name: str) -> tuple[int, int]:
    """The row and column of a cell such as B7, from 0."""
    letters = name.rstrip("0123456789")
    column = sum((ord(each) - ord("@")) * 26**power for power, each in enumerate(letters[::-1]))
    return int(name[len(letters) :]) - 1, column - 1
