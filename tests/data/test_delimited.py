from unittest.mock import patch

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dsep import DsepError, LimitError
from dsep.design import Model
from dsep.design.data import delimited, read_cases, reading, tables
from dsep.design.data.header import Matcher

CHAIN = Model("X -> M -> Y")
PLAIN = ["", "0", "1", " ", "NA", "FALSE", '"yes"', ' "1"', "presidential", "présidente", '"a""b"']
AWKWARD = ['"a,b;c"', '"two\nlines"', '5" disk', 'o"pen', "\0", "x" * 70, "a,b;c\td", "\n"]


def cells_of(path, block):
    short = patch.multiple(delimited, BLOCK=block, HEADER_WITHIN=1)
    with short, patch.object(tables, "HEADER_WITHIN", 1):
        try:
            cells = delimited.read_delimited(path, Matcher(CHAIN.nodes))
        except DsepError as error:
            return str(error)
    return (
        [[cells.texts[code] for code in column] for column in cells.codes],
        cells.rows,
        cells.notes,
    )


@given(
    st.lists(st.lists(st.sampled_from(PLAIN * 8 + AWKWARD), min_size=4, max_size=4), max_size=12),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 60),
)
@example([["7", "1", "", "0"], ["8", "", "", ""]], ",", "\n", 1)
def test_numpy_cuts_blocks_as_the_csv_module_does(tmp_path_factory, rows, cut, end, block):
    text = "".join(cut.join(row) + end for row in [["id", "Y", "note", "X"], *rows])
    (path := tmp_path_factory.getbasetemp() / "blocks.csv").write_bytes(text.encode())
    assert cells_of(path, block) == cells_of(path, 10**6)


@pytest.mark.parametrize(
    ("line", "message"),
    [("a,2,1", ', column "X": "2" is not'), ("a,b,1,1", ": It has 4"), ('"a,1,1', ": A quote")],
)
def test_a_fault_deep_in_a_long_file_is_named_by_its_row(tmp_path, line, message):
    half = "".join(f'"case {at}",1,NA\n' for at in range(15_000))
    ending = half.replace('"', "")
    (path := tmp_path / "long.csv").write_text(f'id,X,Y\n"two\nlines",0,0\n{half}{line}\n{ending}')
    with pytest.raises(DsepError, match=f"row 15003{message}"):
        read_cases(CHAIN, path)


def test_too_many_lines_are_refused_before_they_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 150)
    monkeypatch.setattr(delimited, "SURELY_SMALL", 0)
    (path := tmp_path / "long.csv").write_text("X,Y\n" + "0,1\n" * 120 + "0,1,1\n" * 40)
    with pytest.raises(LimitError, match="At most 150 rows"):
        read_cases(CHAIN, path)


def test_an_endless_line_and_a_huge_file_are_refused(tmp_path, monkeypatch):
    (path := tmp_path / "line.csv").write_text("X,Y\n" + "0," * delimited.MAX_LINE)
    with pytest.raises(LimitError, match="A line has over"):
        read_cases(CHAIN, path)
    monkeypatch.setattr(reading, "MAX_BYTES", 10**6)
    with pytest.raises(LimitError, match="The file is over 1 MB"):
        read_cases(CHAIN, path)
