"""Every kind of file gives the cases that the same table gives as CSV."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from dsep import DsepError, Graph, LimitError
from dsep.design import Model, Study
from dsep.design.data import Cases, formats, read_cases, tables
from dsep.files import read_text

SAVED = Path(__file__).parent / "saved"
PAIR = Model("X -> Y")
FRAME = pd.DataFrame({"country": ["Chad", "Perú", "Laos"], "X": [1, 0, 1], "Y": [1, 0, np.nan]})
CLEAN = Cases.of("XY", [[1, 1], [0, 0], [1, -1]])
WRITERS = {"cases.dta": pyreadstat.write_dta, "cases.sav": pyreadstat.write_sav}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["cases.xls", "cases.ods", "cases.rds", "labelled.rds"])
def test_workbooks_and_files_of_r_are_read(name):
    cases = read_cases(PAIR, SAVED / name)
    assert (cases, list(cases.names)) == (CLEAN, ["Chad", "Perú", "Laos"])


def test_the_data_frames_in_a_workspace_of_r_are_its_sheets():
    with pytest.raises(DsepError, match='"cases" and "pilot" each hold data'):
        read_cases(PAIR, SAVED / "cases.RData")
    assert read_cases(PAIR, SAVED / "cases.RData", sheet="cases") == CLEAN


@pytest.fixture(params=WRITERS)
def labelled(request, tmp_path):
    def read(y, labels, model=PAIR, **options):
        path = tmp_path / request.param
        WRITERS[path.name](FRAME.assign(Y=y), path, variable_value_labels={"Y": labels})
        return read_cases(model, path, **options)

    return read


def test_labels_that_are_values_are_read_as_in_text(labelled):
    assert labelled([0, 1, np.nan], {0: "yes", 1: "no"}) == CLEAN
    assert labelled([1, 2, 9], {1: "Yes", 2: "No", 9: "N/A"}) == CLEAN
    assert labelled([1, 2, 9], {1: "Yes", 2: "No", 9: "refused"}, missing=9) == CLEAN
    with pytest.raises(DsepError, match='row 3, column "Y": "refused" is not a value'):
        labelled([1, 2, 9], {1: "Yes", 2: "No", 9: "refused"})


def test_labels_name_the_values_of_a_node_with_named_values(labelled):
    model = PAIR.with_node("Y", values=["low", "high"])
    assert labelled([1, 2, np.nan], {1: "high", 2: "low"}, model) == CLEAN


def test_labels_that_only_describe_leave_the_numbers_and_are_said(labelled):
    cases = labelled([1, 0, 9], {0: "poor", 1: "rich", 9: "Missing"})
    assert cases == CLEAN
    assert 'Y is read by the file\'s numbers, where 0 is "poor", 1 is "rich"' in " ".join(
        cases.notes
    )


def test_too_many_rows_of_stata_or_spss_are_refused(labelled, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS_READ", 2)
    with pytest.raises(LimitError, match="At most 2 rows"):
        labelled([1, 0, 1], {0: "no"})


def workbook(path, **sheets):
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False, startrow=2, startcol=1)
    return path


def test_the_one_sheet_that_fits_is_taken_and_said(tmp_path):
    codebook = pd.DataFrame({"node": ["X", "Y"], "means": ["aid", "growth"]})
    path = workbook(tmp_path / "a.XLSX", Empty=pd.DataFrame(), Codebook=codebook, Cases=FRAME)
    cases = read_cases(PAIR, path)
    assert cases == CLEAN
    assert 'The data are those of the sheet "Cases".' in cases.notes


def test_two_sheets_that_fit_are_asked_about_even_if_one_names_more_nodes(tmp_path):
    model = Model("X -> M -> Y")
    path = workbook(tmp_path / "a.xlsx", Template=FRAME[:1].assign(M=1), Cases=FRAME)
    with pytest.raises(DsepError, match=r'"Template" and "Cases" each hold data.*sheet='):
        read_cases(model, path)
    assert read_cases(model, path, sheet="cases") == CLEAN
    assert read_cases(model.replace(sheet="Cases"), path) == CLEAN
    with pytest.raises(DsepError, match='Did you mean "Cases"'):
        read_cases(model, path, sheet="Case")


def test_any_table_gives_its_records(tmp_path):
    table = formats.read_table(workbook(tmp_path / "a.xlsx", Cases=FRAME), ["Country"])
    assert table.header == ["", "country", "X", "Y"]
    assert list(table.records())[1:] == [(5, ("", "Perú", "0", "0")), (6, ("", "Laos", "1", ""))]


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods", "dta", "sav", "rds", "RData"])
def test_a_damaged_file_and_a_wrong_path_are_refused(read, tmp_path, ending):
    with pytest.raises(DsepError, match="or it is damaged"):
        read("X,Y\n0,1\n", name=f"a.{ending}")
    (tmp_path / f"folder.{ending}").mkdir()
    for name in f"absent.{ending}", "absent.csv", ".":
        with pytest.raises(DsepError, match="Check the path"):
            read_cases(PAIR, tmp_path / name)


def test_an_endless_line_and_a_huge_file_are_refused(read, monkeypatch):
    text = "X,Y\n" + "0," * formats.MAX_LINE_LENGTH
    with pytest.raises(LimitError, match="A line has over"):
        read(text)
    monkeypatch.setattr(formats, "MAX_DATA_BYTES", 10**6)
    with pytest.raises(LimitError, match="The file is over 1 MB"):
        read(text)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_studies_and_graphs_read_the_same_however_encoded(tmp_path, encoding, end):
    graph = "Größe -> É\nÉ -> Y\n"
    study = f"title = 'Côte d’Ivoire – “aid”'\ngraph = '''\n{graph}'''\nquery = 'Y'\n"
    for name, text in ("a.txt", graph), ("a.toml", study):
        (tmp_path / name).write_bytes(text.replace("\n", end).encode(encoding))
    assert Graph.read(tmp_path / "a.txt") == Graph.parse(graph)
    assert Study.read(tmp_path / "a.toml") == Study.parse(study)


@pytest.mark.parametrize("text", ["A → B", "θ_Y", "国家 -> 增长", "“A” -> ‘B’", ""])
def test_utf8_is_never_taken_for_another_encoding(tmp_path, text):
    (path := tmp_path / "a.txt").write_text(text, encoding="utf-8")
    assert read_text(path) == text


def test_one_accent_at_the_end_of_a_long_file_settles_its_encoding(tmp_path):
    text = "A -> B\n" * 1_600_000 + "é"
    (path := tmp_path / "a.txt").write_bytes(text.encode("cp1252"))
    assert read_text(path)[-2:] == "\né"
