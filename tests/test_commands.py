"""The command line, for studies."""

import csv
import io
import json

import pytest

from dsep.design import Study
from dsep.design.data import read_cases

CHAIN = ["--graph", "X -> M -> Y", "--query", "Y[X=1] > Y[X=0]", "--given", "X==1 & Y==1"]


def rows(run):
    assert run.status == 0, run.err
    return json.loads(run.out)["rows"]


def test_the_recommendation_comes_first_in_a_sentence(cli):
    assert cli("rank", "--example", "democracy").out.startswith("Look for International pressure")


def test_json_and_csv_hold_the_rows_of_the_frame(cli):
    frame = Study.example("audit").rank().to_frame()
    found = rows(cli("rank", "--example", "audit", "--format", "json"))
    assert list(found[0]) == list(frame.columns)
    assert [row["learning"] for row in found] == frame.learning.tolist()
    lines = csv.DictReader(io.StringIO(cli("rank", "--example", "audit", "--format", "csv").out))
    assert [float(line["learning"]) for line in lines] == frame.learning.tolist()


def test_options_make_a_study_and_override_a_file(cli):
    (row,) = rows(cli("query", *CHAIN, "--signs", "+", "--format", "json"))
    assert row["value"] == pytest.approx(0.2)
    (row,) = rows(cli("query", "--example", "democracy", "--query", "I", "--format", "json"))
    assert (row["value"], row["settled"]) == (1, True)


def test_an_example_can_be_saved_and_ranked_but_never_overwrites(cli, tmp_path):
    path = tmp_path / "study.toml"
    assert cli("example", "audit", "-o", path).status == 0
    assert cli("rank", path).out == cli("rank", "--example", "audit").out
    assert cli("example", "democracy", "-o", path).status == 2
    assert path.read_text(encoding="utf-8") == cli("example", "audit").out


def test_the_example_data_can_be_saved_and_read(cli, tmp_path):
    assert cli("example", "democracy", "--data", "-o", tmp_path / "cases.csv").status == 0
    assert read_cases(Study.example("democracy").model, tmp_path / "cases.csv").total == 200


def test_a_drawing_becomes_a_study(cli, tmp_path):
    (tmp_path / "theory.txt").write_text("dag { X [exposure] Y [outcome] X -> M -> Y }")
    assert cli("new", tmp_path / "theory.txt", "-o", tmp_path / "study.toml").status == 0
    assert cli("rank", tmp_path / "study.toml", "--signs", "+").out.startswith("Look for M")


def verdicts(cli, *arguments):
    found = rows(cli("clues", *arguments, "--format", "json"))
    return {"+".join(row["clues"]): row["verdict"] for row in found}


def test_clues_takes_queries_in_either_form(cli):
    graph = ["--graph", "X -> M -> Y -> K"]
    expected = {"M": "connected", "K": "separated"}
    assert verdicts(cli, *graph, *CHAIN[2:]) == expected
    assert verdicts(cli, *graph, "--query", "theta_Y", "--given", "X, Y") == expected
    assert verdicts(cli, *graph, *CHAIN[2:4], "--given", "X Y") == expected
    assert verdicts(cli, *graph, "--query", "theta_Y", "--clue", "X", "--clue", "X,K") == {
        "K+X": "connected",
        "X": "separated",
    }


def test_clues_reads_a_confound_as_a_study_does_only_in_a_study(cli):
    graph = ["--graph", "A <-> B; B <-> Y; X -> Y"]
    assert verdicts(cli, *graph, "--query", "Y")["A"] == "separated"
    assert "hidden common cause" in cli("clues", *graph, "--query", "Y").out
    assert verdicts(cli, *graph, "--query", "Y[X=1]")["A"] == "connected"


def test_clues_needs_no_beliefs_that_can_be_computed_with(cli):
    wide = [
        "--graph",
        "{X A B C D E F G H I J K L M N O P Q R S T U V W Z} -> Y",
        *CHAIN[2:],
        "--signs",
        "+",
    ]
    assert set(verdicts(cli, *wide).values()) == {"connected"}
    assert cli("rank", *wide).status == 2


def test_clues_tabulates_over_subsets(cli):
    run = cli("clues", "--graph", "K -> X -> Y <- Q", "--query", "Q", "--over", "X,Y")
    assert "if Y is seen and X is unseen" in run.out


@pytest.mark.parametrize("arguments", [["M"], ["--node", "M"]])
def test_types_takes_its_node_either_way(cli, arguments):
    found = rows(cli("types", "--example", "democracy", *arguments, "--format", "json"))
    assert [row["type"] for row in found] == ["00", "01", "11"]


def test_describe_and_simulate(cli):
    assert "strong belief" in cli("describe", *CHAIN[:2]).out
    assert "0.667" in cli("describe", *CHAIN[:2], "--signs", "+", "--node", "Y").out
    cases = rows(cli("simulate", *CHAIN[:2], "-n", 7, "--do", "M=1", "--format", "json"))
    assert [case["M"] for case in cases] == [1] * 7


def test_names_stay_text_in_the_terminal_and_in_a_spreadsheet(cli):
    study = ["--graph", 'X -> "=1+[red]x\x1b[2J" -> Y', *CHAIN[2:], "--signs", "+"]
    assert "=1+[red]x\\x1b[2J" in cli("rank", *study).out
    assert "\n'=1+[red]x" in cli("rank", *study, "--format", "csv").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rank"], "dsep rank --example democracy"),
        (["rank", "absent.toml"], "Cannot read absent.toml"),
        (["rank", "--example", "democrcy"], 'Did you mean "democracy"?'),
        (["rank", "--graph", "X -> Y"], "There is no query"),
        (["rank", "--graph", "aid -> civil-war"], "quotes"),
        (["rank", *CHAIN, "--signs", "up"], "'+', '-' or '?'"),
        (["rank", *CHAIN, "--found", "M"], "NODE=VALUE"),
        (["query", *CHAIN[:4], "--given", "X==1 & X==0"], "no chance of X==0"),
        (["types", "--example", "audit", "Q"], '"Q" is not a node'),
        (["clues", *CHAIN[:2], "--query", "theta_Z"], '--query: "theta_Z" is not a node'),
    ],
)
def test_bad_input_gets_one_message_and_status_2(cli, arguments, message):
    run = cli(*arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_clues_counts_findings_and_names_its_reading_of_a_confound(cli):
    found = verdicts(cli, *CHAIN[:2], "--query", "theta_Y", "--found", "Y=1")
    assert found == {"X": "connected", "M": "connected"}
    assert "later node's type" in cli("clues", "--graph", "A <-> B", "--query", "A==1").out


def test_signs_that_the_study_states_itself_are_said_to_stand(cli):
    assert "the study gives M and D" in cli("query", "--example", "democracy", "--signs", "-").out


def test_a_text_file_may_be_a_study_or_a_marked_graph(cli, tmp_path):
    (tmp_path / "a.txt").write_text(cli("example", "audit").out, encoding="utf-8")
    assert cli("rank", tmp_path / "a.txt").out == cli("rank", "--example", "audit").out
    (tmp_path / "b.txt").write_text("X [exposure]; Y [outcome]; X -> Y")
    assert "Y[X=1] > Y[X=0] is 0.25" in cli("query", tmp_path / "b.txt").out


def test_no_node_is_called_a_symptom_of_its_own_type(cli):
    found = rows(cli("clues", "--example", "democracy", "--format", "json"))
    assert [row["roles"] for row in found] == [["mediator"], ["moderator"]]


SELECTED = "X -> Y -> S <- K; K -> Y; X [exposure]; Y [outcome]; S [selected]"


@pytest.mark.parametrize(
    ("stated", "meant"),
    [("X==1", "X==1 & S==1"), ("X==1 | K==1", "(X==1 | K==1) & S==1"), ("S==0", "S==0")],
)
def test_a_study_made_from_a_graph_is_given_its_selected_nodes(cli, stated, meant):
    run = cli("query", "--graph", SELECTED, "--signs", "+", "--given", stated, "--format", "json")
    study = Study.parse("", graph=SELECTED, signs="+", query="Y[X=1] > Y[X=0]", given=meant)
    assert rows(run)[0]["value"] == pytest.approx(study.answer().value)


def test_a_bare_graph_is_given_its_selected_nodes(cli):
    assert verdicts(cli, "--graph", SELECTED, "--query", "X")["K"] == "connected"


def test_several_marks_give_named_queries(cli):
    graph = "A -> Y <- B; A [exposure]; B [exposure]; Y [outcome]"
    found = rows(cli("query", "--graph", graph, "--format", "json"))
    assert [row["query"] for row in found] == ["Y[A=1] > Y[A=0]", "Y[B=1] > Y[B=0]"]


RIVALS = """query = "Y[X=1] > Y[X=0]"
signs = "+"
theories.direct.graph = "X -> Y; M"
theories.mediated.graph = "X -> M -> Y"
"""


def test_rival_theories_take_a_named_case_and_a_table_of_evidence(cli, tmp_path):
    (study := tmp_path / "study.toml").write_text(RIVALS)
    (data := tmp_path / "cases.csv").write_text("country,X,Y\nChad,1,1\nPeru,0,0\nFiji,1,0\n")
    ran = cli("query", study, "--data", data, "--case", "chad")
    assert "Given X==1 and Y==1" in ran.out
    assert ran.out.count("The case is Chad.") == 1
    assert "test of the theories" in cli("new", study, "--evidence").out
