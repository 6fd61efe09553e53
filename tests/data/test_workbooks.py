from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from dsep import DsepError, LimitError
from dsep.design import Model
from dsep.design.data import Cases, read_cases, workbooks


@pytest.fixture
def read(tmp_path):
    def read(rows, merged=(), edits=()):
        """`edits` change the XML into what other programs write."""
        book = Workbook()
        for row in rows:
            book.active.append(row)
        for area in merged:
            book.active.merge_cells(area)
        book.save(draft := tmp_path / "draft.xlsx")
        with ZipFile(draft) as old, ZipFile(path := tmp_path / "cases.xlsx", "w") as new:
            for name in old.namelist():
                xml = old.read(name).decode().replace(" />", "/>").replace("<v></v>", "<v/>")
                for edit in edits:
                    xml = xml.replace(*edit)
                new.writestr(name, xml)
        return read_cases(Model("X -> Y"), path)

    return read


def test_a_merged_value_fills_every_cell_that_it_covers(read):
    rows = [["id", "X", "Y"], ["a", 1, 0], ["b", None, 1], ["c", 0, None], ["d", None, None]]
    assert read(rows, ["B2:B3", "B4:C5"]) == Cases.of("XY", [[1, 0], [1, 1], [0, 0], [0, 0]])


def test_merged_titles_headers_and_footnotes_are_no_data(read):
    rows = [["Survey"], ["id", "X", "Y"], [], ["a", 1, 0], ["Source: invented"]]
    assert read(rows, ["A1:C1", "B2:B3", "C2:C3", "A5:C5"]) == Cases.of("XY", [[1, 0]])


def test_a_merged_count_is_refused(read):
    with pytest.raises(DsepError, match="row 2: A count is in a merged cell"):
        read([["X", "Y", "count"], [0, 0, 5], [0, 1]], ["C2:C3"])


@pytest.mark.parametrize("written", ["<v/>", "", "<v>0</v>"])
def test_a_formula_that_was_never_calculated_is_refused(read, written):
    with pytest.raises(DsepError, match='row 2, column "Y": The formula has no saved result'):
        read([["X", "Y"], [1, "=A2"]], edits=[("<v/>", written)])


def test_a_formula_in_an_ignored_column_needs_no_result(read):
    assert read([["X", "Y", "sum"], [1, 1, "=A2+B2"]]).total == 1


def test_a_calculated_formula_gives_its_result_even_if_that_is_0_or_empty(read):
    edits = [
        (' fullCalcOnLoad="1"', ""),
        ("<f>A2-1</f><v/>", "<f>A2-1</f><v>0</v>"),
        ('<c r="B3">', '<c r="B3" t="str">'),
    ]
    rows = [["X", "Y"], [1, "=A2-1"], [0, '=""']]
    assert read(rows, edits=edits) == Cases.of("XY", [[1, 0], [0, -1]])


def test_a_workbook_that_unpacks_to_too_much_is_refused(read, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(LimitError, match="Save the data as CSV"):
        read([["X", "Y"], [1, 1]])
