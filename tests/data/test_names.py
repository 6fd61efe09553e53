"""Cases with names."""

import pandas as pd
import pytest

from dsep import DsepError
from dsep.design import Model
from dsep.design.data import read_cases

TEXT = "country,region,X,Y,notes\nMalawi,Africa,1,1,see box 3\nChad,Africa,0,,\nPeru,Andes,1,1,ok\n"


def test_one_column_that_plainly_names_the_cases_is_taken_and_said(read):
    cases = read(TEXT + "Source: invented\n")
    assert {name: cases.seen(at) for name, at in cases.names.items()} == {
        "Malawi": {"X": 1, "Y": 1},
        "Chad": {"X": 0},
        "Peru": {"X": 1, "Y": 1},
    }
    assert cases.names_of(cases.names["Peru"]) == ("Malawi", "Peru")
    assert 'The column "country" names the cases.' in cases.notes


def test_a_name_is_found_in_any_letter_case_and_the_nearest_is_suggested(read):
    assert read(TEXT).known(" malawi") == "Malawi"
    assert read(TEXT.replace("Chad", "Côte d’Ivoire")).known("Côte d'Ivoire") == "Côte d’Ivoire"
    with pytest.raises(DsepError, match='Did you mean "Malawi"'):
        read(TEXT).known("Malwi")


@pytest.mark.parametrize(
    "text",
    [
        "country,X\nChad,1\nChad,0\n",
        "country,X\nChad,1\n,0\nPeru,1\n",
        "town,mayor,X\nLima,Ann,1\nPuno,Bo,0\n",
        "year,X\n1995,1\n1996,0\n",
        "country,X\n" + "".join(f"c{at},1\n" for at in [*range(150), 0]),
    ],
)
def test_without_a_plain_column_the_cases_have_no_names(read, text):
    cases = read(text)
    assert "names the cases" not in " ".join(cases.notes)
    with pytest.raises(DsepError, match=r"no names.*case_column="):
        cases.known("Chad")


def test_a_stated_column_may_hold_numbers_and_leave_some_cases_unnamed(read):
    assert list(read("year,X\n1995,1\n,0\n1996,0\n", case_column="Year").names) == ["1995", "1996"]
    assert not read(TEXT, case_column="none").names


def test_a_stated_column_names_each_case_once(read):
    with pytest.raises(DsepError, match='row 3, column "region": "Africa" also names row 2'):
        read(TEXT, case_column="region")
    with pytest.raises(DsepError, match='"Chad" names a row that counts 3 cases'):
        read("id,X,count\nChad,1,3\n", case_column="id")


def test_names_follow_their_cases_to_a_model_with_another_order():
    frame = pd.DataFrame({"X": [0, 1], "Y": [1, 0]}, index=["Chad", "Peru"])
    cases = read_cases(Model("Y -> X"), read_cases(Model("X -> Y"), frame))
    assert cases.seen(cases.names["Chad"]) == {"X": 0, "Y": 1}
