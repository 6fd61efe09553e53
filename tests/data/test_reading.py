import io
import re

import pandas as pd
import pytest

from dsep import DsepError, LimitError
from dsep.design import ImpossibleEvidence, Model, Study
from dsep.design.data import Cases, example_data, read_cases, tables
from tests.data.example import democracy_csv

DEMOCRACY = Study.example("democracy").model
TEXT = example_data("democracy").read_text()
CLEAN = read_cases(DEMOCRACY, example_data("democracy"))
CHAIN = Model("X -> M -> Y")


def frame():
    return pd.read_csv(io.StringIO(TEXT))


def spelt(zero, one, missing="", separator=","):
    table = frame().astype(object).replace({0: zero, 1: one})
    return table.to_csv(index=False, na_rep=missing, sep=separator)


def test_the_example_data_are_what_the_simulation_gives():
    assert democracy_csv() == TEXT
    assert (frame().M.isna() == (frame().D == 0)).all()
    assert (frame().P.isna() == (frame().D == 0)).all()


def test_the_example_data_are_counted_as_pandas_counts_them():
    counts = frame().fillna(-1).groupby(list(CLEAN.nodes)).size()
    assert CLEAN.patterns.tolist() == [list(key) for key in counts.index]
    assert (CLEAN.counts.tolist(), CLEAN.total) == (counts.tolist(), 200)
    assert CLEAN.notes == (
        "Columns matched: I, P, M and D.",
        'The column "id" names the cases.',
        "Gaps in the 200 cases: 137 in P and 137 in M.",
    )


def test_an_example_without_data_says_which_have_some():
    with pytest.raises(DsepError, match="The choices are democracy"):
        example_data("audit")


SAVED = {
    "Windows": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "Unicode text": TEXT.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": TEXT.replace("case ", "Côte d’Ivoire ").encode("cp1252"),
    "write.table": frame()
    .rename(index=str)
    .to_csv(sep=" ", quoting=2, na_rep="NA")
    .replace('"" ', "", 1),
    "write.table without quotes": frame()[list("IMPD")]
    .set_axis(range(1, 201))
    .to_csv(sep="\t", na_rep="NA", index_label=False),
    "old Mac": TEXT.replace("\n", "\r"),
    "semicolons and decimal commas": spelt("0,0", "1,0", separator=";"),
    "a line that names the separator": "sep=;\n" + TEXT.replace(",", ";"),
    "tabs": TEXT.replace(",", "\t"),
    "bars": TEXT.replace(",", " | "),
    "spaces": spelt(0, 1, "NA", " "),
    "spaces around cells": TEXT.replace(",", " ,\N{NO-BREAK SPACE}"),
    "quotes": frame().to_csv(index=False, quoting=1),
    "an index": frame().to_csv(),
    "a title that names nodes": "Data on I M P D\nD,,,,\n\n" + TEXT,
    "empty rows and a footnote": TEXT.replace("\n", "\n\n,,,,\n", 3) + "Source: invented\n",
    "empty cells left off": re.sub(",+\n", "\n", frame()[["D", "I", "M", "P"]].to_csv()),
    "empty cells added": TEXT.replace("0\n", "0,,\n"),
    "a row of totals": TEXT + "Total,101,37,1,63\n",
    "lower case": TEXT.lower(),
    "labels": TEXT.replace("I,M,P,D", "Inequality,mobilization,international_pressure,D", 1),
    "R": spelt("FALSE", "TRUE", "NA"),
    "Stata": spelt(0, 1, "."),
    "words": spelt("no", "Yes", "n/a"),
    "initials": spelt("N", "Y", "-"),
    "counts": frame().groupby(list("IMPD"), dropna=False).size().rename("Count").to_csv(),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_example_data_read_the_same_however_saved(read, way):
    assert read(SAVED[way], DEMOCRACY) == CLEAN


@pytest.mark.parametrize("kind", ["float64", "Int64", "boolean", "category", "string", "object"])
def test_a_frame_of_any_kind_reads_as_the_file_does(kind):
    assert read_cases(DEMOCRACY, frame().set_index("id").astype(kind)) == CLEAN


def test_counts_from_pandas_keep_their_nodes_in_the_index():
    counts = frame().value_counts(list("IMPD"), dropna=False).to_frame()
    assert read_cases(DEMOCRACY, counts) == CLEAN


def test_compact_events_give_their_cases(read):
    cases = read("event,strategy,count\nX0Y0,XY,3\nX1Y0,XY,0\nX1M1Y1,XMY,2\nX0Y0,XY,1\n")
    assert cases == Cases.of("XMY", [[0, -1, 0], [1, 1, 1]], [4, 2])


def test_a_row_of_totals_is_no_case_even_if_it_could_be_one(read):
    cases = read("region,X,Y,count\nnorth,0,1,3\nsouth,1,0,4\nTOTAL,1,1,7\n")
    assert (cases.total, cases.notes[-2]) == (7, "Left out 1 row of totals: 4.")
    assert read("X,Y,count\n0,1,3\nSum,,3\n").total == 3
    assert read("X\ntotal\n", Model("X").with_node("X", values=["partial", "total"])).total == 1


def test_a_declared_value_is_never_missing_and_a_number_is_never_a_level(read):
    model = Model("X -> Y").with_node("X", values=["none", "NA"]).with_node("Y", values=[1, 2.5])
    assert read("X;Y\nNone;1\nNA;2,5\n;.\n", model).patterns.tolist() == [[0, 0], [1, 1]]


def test_awkward_names_are_matched(read):
    model = Model('"state capacity" -> Größe -> "Health [at admission]"; x -> X')
    cases = read("X,state.capacity,GRÖSSE ,Health [at admission],x\n1,0,1,0,0\n", model)
    assert cases.seen(0) == dict.fromkeys(model.nodes, 0) | {"X": 1, "Größe": 1}


def test_a_case_whose_cells_spell_nodes_is_not_the_header(read):
    assert read("X,sex,voted\n1,M,Y\n0,F,N\n").total == 2


def test_notes_leave_nothing_in_silence(read):
    model = Model("Aid -> Growth -> Votes").with_node("Aid", source={"sensitivity": 0.9})
    assert read("Survey\naid,growth_rate,Votes\n1,0,1\n,5,\n0,1\n", model).notes == (
        'Columns matched: "aid" as Aid and Votes.',
        'Columns ignored: "growth_rate".',
        "Skipped 1 row above the header.",
        "Rows shorter than the header were taken to end in empty cells: 5.",
        "Gaps in the 2 cases: 1 in Votes.",
        'There are no data on Growth. If "growth_rate" is Growth, rename that column.',
        "The data on Aid are taken as true, not as a source's reports.",
        "Left out 1 row with no value for any node: 4.",
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("X,Y\n0,1\n\n1,2\n", 'row 4, column "Y": "2" is not a value of Y. Use 0 or 1'),
        ("X,Y\n-99,1\n", "X was not observed, pass missing='-99'"),
        ("X,Y,count\n0,1,2.5\n", 'row 2, column "count": "2.5" is not a count'),
        ("X,Y,count\n0,1,-1\n", "is not a count"),
        ("X,Y,count\n0,1,\n", "is not a count"),
        ("X,Y,count\n0,1,inf\n", "is not a count"),
        ("X,Y,count\n0,1,1e30\n", "A count is at most"),
        ("X,Y,count\n0,1,12.000\n", "could be 12 or 12000 cases"),
        ("X,Y,n,share\n0,1,3,0.75\n1,1,1,0.25\n", '"n" may or may not count'),
        ("id,X,Y,frequency\n1,0,1,3\n2,0,1,5\n", '"frequency" may or may not count'),
        ("X,Y,count,freq\n0,1,1,1\n", "pass count_column='count'"),
        ("event,count\nX0Z1,2\n", 'row 2, column "event": "X0Z1" is not an event'),
        ("event,count\nX0X1,2\n", "is not an event"),
        ("X,Y,X\n0,1,1\n", r'Columns 1 \("X"\) and 3 \("X"\) all name X'),
        ("id,X,Y\nKorea, South,0,1\n", "row 2: It has 4 cells"),
        ('id,X,Y\n"Korea,0,1\nPeru,1,1\n', "row 2: A quote is not closed"),
        ("0,1,1\n1,1,0\n", "No column is named after a node"),
        ("", "No column is named after a node"),
        ("X,Y\n", "There are no cases"),
        (b"PK\x03\x04\x00\x00", "not plain text"),
        ('id,X,Y\n"Korea,0,1\n"Peru",1,1\n', "row 2: A quote is not closed"),
        ("id,X,Y\n1,0,1,1\n2,1,1,0\n", "row 2: It has 4 cells"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(read, content, message):
    with pytest.raises(DsepError, match=f"cases.csv.*{message}"):
        read(content)


def test_a_case_that_the_beliefs_rule_out_is_named(read):
    with pytest.raises(ImpossibleEvidence, match=r"row 4 \(and 1 later row\).*Y=0 beside X=1"):
        read("X,Y,count\n1,0,0\n1,1,4\n1,0,1\n1,0,2\n", Model("X -> Y").keep("Y", "Y = X", "11"))


def test_a_censored_case_is_named_unless_it_counts_zero(read):
    model = Model("X -> Y", censored=["X==0"])
    assert read("X,Y,count\n0,0,0\n1,1,4\n,0,1\n", model).total == 5
    with pytest.raises(DsepError, match="row 3: A case with X=0 is censored"):
        read("X,Y\n1,1\n0,\n", model)


def test_a_latent_node_cannot_have_data(read):
    model = CHAIN.with_node("M", latent=True)
    assert read("X,M\n1,\n", model).total == 1
    with pytest.raises(DsepError, match="row 3: M is latent"):
        read("X,M\n1,\n1,0\n", model)


def test_a_frame_names_its_rows_by_their_labels():
    with pytest.raises(DsepError, match='row Peru, column "X"'):
        read_cases(CHAIN, pd.DataFrame({"X": [0, 3]}, index=["Chad", "Peru"]))


def test_cases_are_checked_again_for_another_model():
    cases = Cases.of("YX", [[0, 1]])
    assert read_cases(CHAIN, cases) == Cases.of("XY", [[1, 0]])
    with pytest.raises(ImpossibleEvidence):
        read_cases(Model("X -> Y").keep("Y", "Y = X"), cases)
    with pytest.raises(DsepError, match="X has no level 2"):
        read_cases(CHAIN, Cases.of("X", [[2]]))


def test_too_many_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS_READ", 100)
    with pytest.raises(LimitError, match="At most 20 rows"):
        read(TEXT, DEMOCRACY)


@pytest.mark.parametrize(
    ("line", "message"),
    [("a,2,1", ', column "X": "2" is not'), ("a,b,1,1", ": It has 4"), ('"a,1,1', ": A quote")],
)
def test_a_fault_deep_in_a_long_file_is_named_by_its_row(read, line, message):
    half = "".join(f'"case {at}",1,NA\n' for at in range(1500))
    with pytest.raises(DsepError, match=f"row 1503{message}"):
        read(f'id,X,Y\n"two\nlines",0,0\n{half}{line}\n{half}')


def test_the_files_of_causalqueries_are_read(third_party):
    folder = third_party / "fits"
    assert read_cases(Model.read(folder / "lipids.toml"), folder / "lipids.csv").total == 337
    assert read_cases(DEMOCRACY, folder / "democracy.csv").total == 84


def test_a_total_is_found_under_a_long_column_of_row_numbers(read):
    cases = read("id,X,Y\n" + "".join(f"{row},1,0\n" for row in range(1, 1000)) + "Total,999,0\n")
    assert cases.counts.tolist() == [999]
    assert "Left out 1 row of totals: 1001." in cases.notes
