"""What could be read in two ways is asked about, and an option settles it."""

import pandas as pd
import pytest

from dsep import DsepError
from dsep.design import Model
from dsep.design.data import Cases, read_cases

PAIR = Model("X -> Y")
TALLY = "".join(
    f"{region},{x},{y},{90 if x == y else 10}\n"
    for region in ("north", "south")
    for x in (0, 1)
    for y in (0, 1)
)


@pytest.mark.parametrize(
    "name",
    [
        *("n", "N", "Total", "cases", "n_cases", "No. of cases", "numVillages", "nobs"),
        *("weight", "#", "times", "No.", "How many"),
    ],
)
def test_a_column_that_may_count_cases_is_asked_about(read, name):
    text = f"region,X,Y,{name}\n{TALLY}"
    with pytest.raises(DsepError, match=f"count_column='{name}'.*count_column='none'"):
        read(text)
    assert read(text, count_column=name).counts.tolist() == [180, 20, 20, 180]
    assert read(text, count_column="none").total == 8


def test_a_column_that_plainly_counts_is_used(read):
    assert read(f"region,X,Y,Count\n{TALLY}").total == 400
    assert read(",X,Y,Freq,share\n1,0,1,3,0.75\n2,1,1,1,0.25\n").total == 4


def test_words_and_row_numbers_are_no_counts(read):
    rows = "".join(f"{at},c{at},1,0\n" for at in range(1, 7))
    assert read(f"number,cases,X,Y\n{rows}").total == 6


def test_the_model_states_how_to_read_and_a_keyword_overrides_it(read):
    model = PAIR.replace(count_column="k", missing="-9")
    assert read("X,Y,k,j\n1,-9,5,7\n", model) == Cases.of("XY", [[1, -1]], [5])
    assert read("X,Y,k,j\n1,-9,5,7\n", model, count_column="J").total == 7
    with pytest.raises(DsepError, match=r'count_column=.k.: "k" is not a column'):
        read("X,Y\n1,1\n", model)


@pytest.mark.parametrize("word", ["none", "None", "-", "–", "null", "missing"])
def test_a_word_that_may_be_a_value_or_a_gap_is_asked_about(read, word):
    text = f"X,Y\n1,yes\n0,{word}\n"
    with pytest.raises(DsepError, match=f'row 3, column "Y".*or a gap.*missing=.{word}.'):
        read(text)
    assert read(text, missing=word) == Cases.of("XY", [[1, 1], [0, -1]])
    assert read(text, PAIR.with_node("Y", values=[word, "yes"])) == Cases.of("XY", [[1, 1], [0, 0]])


def test_beside_every_value_a_dash_is_a_gap_but_none_is_still_in_doubt(read):
    assert read("X,Y\n1,yes\n1,no\n1,-\n").gaps() == {"X": 0, "Y": 1}
    with pytest.raises(DsepError, match="or a gap"):
        read("X,Y\n1,yes\n1,no\n1,none\n")


def test_a_code_for_a_gap_is_known_however_it_is_spelled(read):
    assert read("X;Y\n1;-99,0\n0;DK\n", missing=[-99, "dk"]).gaps()["Y"] == 2


def test_a_column_of_ticks_is_asked_about(read):
    text = "X,Y\n" + "1,yes\n0,\n" * 10
    with pytest.raises(DsepError, match=r"only one value, and empty cells.*missing=''"):
        read(text)
    assert read(text, missing="").gaps()["Y"] == 10
    assert read(text.replace(",\n", ",NA\n")).gaps()["Y"] == 10
    assert read(text, PAIR.with_node("Y", sought_when="X==1")).total == 20


@pytest.mark.parametrize(
    ("node", "column", "matched"),
    [
        ("Aid(t-1)", "Aid(t+1)", False),
        ("Aid(t+1)", "Aid(t-1)", False),
        ("GDP>5", "GDP<5", False),
        ("Aid", "~Aid", False),
        ("Aid", "-Aid", False),
        ("Q11", "Q1.1", False),
        ("Aid(t-1)", "aid (t − 1)", True),
        ("Aid(t+1)", "Aid.t.1.", True),
        ("Q1.1", "q1_1", True),
        ("civil war", "Civil-war?", True),
    ],
)
def test_signs_tell_names_apart_and_other_punctuation_does_not(read, node, column, matched):
    assert (node in read(f"{column},Y\n1,0\n", Model(f'"{node}" -> Y')).nodes) is matched


@pytest.mark.parametrize(("graph", "case"), [('"0" -> "1"', "0,1"), ("N -> Y", "N,Y")])
def test_a_case_never_becomes_the_header(read, graph, case):
    with pytest.raises(DsepError, match=r'No column is named.*"Aid" and "Growth"'):
        read(f"Aid,Growth\n{case}\n{case}\n", Model(graph))
    assert read(f"Survey\n{case}\n{case}\n", Model(graph)).total == 1


def test_a_selected_node_is_1_in_every_case(read):
    with pytest.raises(DsepError, match=r"row 3.*X=1, Y=0 is censored.*Y==1 being false"):
        read("X,Y\n0,1\n1,0\n", Model("X -> Y; Y [selected]"))


def test_options_that_cannot_apply_are_refused(read):
    with pytest.raises(DsepError, match="no sheets"):
        read("X,Y\n0,1\n", sheet="Cases")
    with pytest.raises(DsepError, match="no sheets"):
        read_cases(PAIR, pd.DataFrame({"X": [1]}), sheet="Cases")
    with pytest.raises(DsepError, match="read already"):
        read_cases(PAIR, Cases.of("X", [[1]]), count_column="n")
