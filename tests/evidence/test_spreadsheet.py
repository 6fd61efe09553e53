"""Evidence from a spreadsheet, as people fill it in and save it."""

import re

import openpyxl
import pytest

from dsep import DsepError
from dsep.design import Model, Study

MODEL = Model("X -> M -> Y", signs="+").with_node("X", values=["low", "high"])
ITEMS = {
    "memo": {"about": "M", "sensitivity": [0.5, 0.8], "false_positive": 0.05, "cost": 1.5},
    "copy": {"about": "memo", "label": "=The copy"},
    "poll": {"about": "X", "chances": {"low": 0.1, "high": 0.75}},
}
CLEAN = """name,label,about,sensitivity,false_positive,chances,cost
memo,,M,0.5..0.8,0.05,,1.5
copy,'=The copy,memo,,,,
poll,,X,,,low = 0.1; high = 0.75,
"""
AS_SAVED = """Our evidence;;;;;;
;;;;;;
Item;Label;About;Sensitivity;Type I error;Chances;Cost (days)
memo;;M;50-80%;0,05;;1,5
;;;;;;
copy;=The copy;memo;;;;
poll;;X;;;low=0,1, high=75%;
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "items.csv").write_text(text, encoding=encoding)
    return Study(MODEL, "Y==1", evidence_file=tmp_path / "items.csv")


@pytest.mark.parametrize(
    ("text", "encoding"), [(CLEAN, "utf-8"), (AS_SAVED, "utf-16"), (AS_SAVED, "cp1252")]
)
def test_a_spreadsheet_gives_the_same_items_as_the_study_file(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == Study(MODEL, "Y==1", evidence=ITEMS)


def test_a_study_file_finds_its_workbook_beside_it(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["name", "about", "sensitivity", "false positive", "archive box"])
    book.active.append(["memo", "M", 0.8, 0.1, 12])
    book.save(tmp_path / "items.xlsx")
    keys = 'graph = "X -> M"\nquery = "X"\nevidence_file = "items.xlsx"\nfindings = { memo = 1 }'
    (tmp_path / "study.toml").write_text(keys)
    study = Study.read(tmp_path / "study.toml")
    assert study.spec.evidence["memo"].sensitivity == 0.8
    assert any("ignored: archive box" in note for note in study.answer().notes)


def test_the_template_has_a_row_for_each_step_and_link_and_counts_only_those_filled_in(
    tmp_path, cli
):
    MODEL.save(tmp_path / "study.toml")
    template = cli("new", tmp_path / "study.toml", "--evidence").out
    study = read(tmp_path, template.replace("Y[M=1] > Y[M=0],,", "Y[M=1] > Y[M=0],0.7,0.1"))
    assert list(study.spec.evidence) == ["M to Y"]
    assert any("no chances yet, left out: X record" in note for note in study.answer().notes)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.05", "high", 'row 2, memo, false_positive: "high" is no number'),
        ("0.05", "5", "row 2, memo, false_positive: 5.0 will not do"),
        ("0.05", "", "row 2, memo: Its false_positive is blank"),
        ("0.5..0.8", "0.1..0.5..0.8", "row 2, memo, sensitivity"),
        ("1.5\n", '"1,500"\n', "could be 1.5 or 1500"),
        ("copy,", "memo,", "row 3: memo is named twice"),
        ("poll,", ",", "row 4: This item has no name"),
        ("low = 0.1;", "low 0.1;", "row 4, poll, chances: Write"),
        (",about,", ",topic,", 'There is no column "about"'),
        ("sensitivity", "sensitivty", 'Did you mean "sensitivity"?'),
        (",,M,", ",,Q,", 'evidence.memo.about: "Q" is not a node'),
    ],
)
def test_a_mangled_spreadsheet_names_the_row_or_the_item(tmp_path, old, new, message):
    with pytest.raises(DsepError, match=re.escape(message)):
        read(tmp_path, CLEAN.replace(old, new))
