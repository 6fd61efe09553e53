"""On the command line, each option is used or refused, and no file or note is lost."""

import json
from importlib.metadata import version

import pytest

PAIR = ["--graph", "X -> Y"]
EFFECT = [*PAIR, "--query", "Y[X=1] - Y[X=0]"]
NAMED = """graph = "X -> Y"
[query]
helps = "Y[X=1] > Y[X=0]"
X = "Y[X=1] >= Y[X=0]"
"""


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{r},{x},{y},{90 if x == y else 10}\n" for r in "ab" for x in (0, 1) for y in (0, 1)]
    (tmp_path / "tally.csv").write_text("".join(["region,X,Y,n\n", *rows]))
    (tmp_path / "cases.csv").write_text("country,X,Y,year\nChad,1,1,1\nPeru,0,-9,2\nLaos,0,0,3\n")
    (tmp_path / "named.toml").write_text(NAMED)


def test_the_version_is_shown(cli):
    assert cli("--version").out == f"dsep {version('dsep')}\n"


def test_a_tally_is_asked_about_and_then_gives_its_effect(cli):
    assert "--count-column n" in cli("query", *EFFECT, "--data", "tally.csv").err
    run = cli("query", *EFFECT, "--data", "tally.csv", "--count-column", "n", "--format", "json")
    assert json.loads(run.out)["rows"][0]["mean"] == pytest.approx(0.79, abs=0.015)


@pytest.mark.parametrize("command", ["query", "fit", "cases", "rank", "trace"])
def test_a_result_on_data_starts_with_its_cases_and_keeps_its_notes(cli, command):
    study = PAIR if command == "fit" else EFFECT
    arguments = [command, *study, "--data", "cases.csv", "--missing", "-9"]
    table, rows = cli(*arguments), cli(*arguments, "--format", "csv")
    assert " 3 cases" in " ".join(table.out.partition("\n\n")[0].split())
    for note in 'Columns ignored: "year".', "Gaps in the 3 cases: 1 in Y.":
        assert (table.out.count(note), rows.err.count(note), rows.out.count(note)) == (1, 1, 0)


def test_a_named_case_counts_once_from_the_data_and_from_a_saved_fit(cli, tmp_path):
    """Under a flat prior, Y[X=0] is Beta(2, 2), which Peru's row moves to a mean of 3/5."""
    (tmp_path / "two.csv").write_text("country,X,Y\nChad,1,\nPeru,0,1\nLaos,0,\n")
    assert cli("fit", *PAIR, "--data", "two.csv", "-o", "two.fit").status == 0
    for source in ["--data", "two.csv"], ["--fit", "two.fit"]:
        for name, chance in ("chad", 0.5), ("Peru", 1), ("Laos", 0.6):
            run = cli("query", *PAIR, "--query", "Y", *source, "--case", name, "--format", "json")
            assert json.loads(run.out)["rows"][0]["value"] == pytest.approx(chance, abs=0.02)
    assert "The case is Laos." in cli("rank", *EFFECT, *source, "--case", "Laos").out
    assert 'Did you mean "Laos"?' in cli("plan", *EFFECT, *source, "--case", "Loas").err


def test_rival_theories_each_read_the_data_and_one_can_be_picked(cli, tmp_path):
    (tmp_path / "rivals.txt").write_text(
        'query = "Y"\n[theories.direct]\ngraph = "X -> Y"\n[theories.other]\ngraph = "Z -> Y"\n'
    )
    (tmp_path / "z.csv").write_text("X,Z,Y,count\n1,0,1,90\n0,1,0,10\n")
    run = cli("query", "rivals.txt", "--data", "z.csv", "--format", "json")
    assert json.loads(run.out)["rows"][0]["value"] == pytest.approx(0.88, abs=0.02)
    assert "This rests on 100 cases" in run.err
    assert 'Under other: Columns ignored: "X".' in run.err
    rows = json.loads(cli("describe", "rivals.txt", "--format", "json").out)["rows"]
    arrows = [(row["theory"], row["other"]) for row in rows if row["kind"] == "arrow"]
    assert arrows == [("direct", "X"), ("other", "Z")]
    assert "--theory" in cli("simulate", "rivals.txt").err
    assert cli("simulate", "rivals.txt", "--theory", "other", "--format", "csv").out[:4] == "Z,Y\n"
    assert cli("fit", "rivals.txt", "--theory", "direct", "--data", "z.csv", "-o", "f").status == 0
    assert "Pick one with --theory" in cli("query", "rivals.txt", "--fit", "f").err
    assert cli("rank", "rivals.txt", "--fit", "f", "--theory", "direct").status == 0


def test_a_network_is_queried_with_its_own_tables(cli, tmp_path):
    (tmp_path / "net.bif").write_text(
        "network n {}\n"
        + "".join(f"variable {name} {{ type discrete [2] {{ no, yes }}; }}\n" for name in "XY")
        + "probability (X) { table 0.7, 0.3; }\n"
        + "probability (Y | X) { (no) 0.9, 0.1; (yes) 0.2, 0.8; }\n"
    )
    run = cli("query", "net.bif", "--query", 'Y=="yes"', "--format", "json")
    assert json.loads(run.out)["rows"][0]["value"] == pytest.approx(0.7 * 0.1 + 0.3 * 0.8)


def test_a_table_of_evidence_has_a_row_for_each_node_and_link(cli):
    lines = cli("new", "named.toml", "--evidence").out.splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == ["X record", "Y record", "X to Y"]


def test_a_query_is_chosen_while_an_item_is_about_another(cli, tmp_path):
    item = '[evidence.memo]\nabout = "helps"\nsensitivity = 1\nfalse_positive = 0\n'
    (tmp_path / "item.toml").write_text(NAMED + item)
    run = cli("query", "item.toml", "--query", "X", "--found", "memo=0", "--format", "json")
    assert json.loads(run.out)["rows"][0]["value"] == pytest.approx(2 / 3)


def test_a_query_is_chosen_by_its_name_before_a_node_is(cli):
    def answers(text):
        run = cli("query", "named.toml", "--query", text, "--format", "json")
        return [row["value"] for row in json.loads(run.out)["rows"]]

    assert [answers(text) for text in ("helps", "X", "Y")] == [[0.25], [0.75], [0.5]]
    assert "queries (helps and X)" in cli("query", "named.toml", "--query", "help").err


@pytest.mark.parametrize(
    ("arguments", "flag"),
    [
        (["simulate", *PAIR, "--given", "X==1"], "--given"),
        (["simulate", *PAIR, "--found", "X=1"], "--found"),
        (["describe", *EFFECT], "--query"),
        (["types", *PAIR, "--given", "X==1"], "--given"),
        (["types", "named.toml", "X", "--node", "Y"], "--node"),
        (["fit", *EFFECT, "--data", "cases.csv"], "--query"),
        (["cases", *EFFECT, "--found", "X=1"], "--found"),
        (["cases", *EFFECT, "--look", "3", "--case-cost", "2"], "--case-cost"),
        (["query", *EFFECT, "--sheet", "Cases"], "--sheet"),
        (["query", *EFFECT, "--case", "Chad"], "--case"),
        (["rank", *EFFECT, "--data", "cases.csv", "--case", "Chad", "--given", "X==1"], "--given"),
        (["check", *EFFECT, "--data", "cases.csv", "--case", "Chad"], "--case"),
        (["query", *EFFECT, "--width", "4"], "--width"),
        (["query", *EFFECT, "--force"], "--force"),
        (["query", "theory.dot", *EFFECT], "--graph"),
        (["example", "audit", "--format", "json"], "--format"),
    ],
)
def test_an_option_that_would_go_unused_is_refused(cli, arguments, flag):
    run = cli(*arguments)
    assert (run.status, run.out, flag in run.err) == (2, "", True)


@pytest.mark.parametrize(
    "arguments",
    [
        ["rank", "--example", "audit", "--plot", "mine.svg"],
        ["example", "audit", "-o", "mine.toml"],
        ["fit", *PAIR, "--data", "cases.csv", "--missing", "-9", "-o", "mine.fit"],
        ["new", *PAIR, "-o", "mine.toml"],
    ],
)
def test_a_file_of_ones_own_is_replaced_only_by_force(cli, tmp_path, arguments):
    (path := tmp_path / arguments[-1]).write_text("my own work")
    refused = cli(*arguments)
    assert (refused.status, "--force" in refused.err, path.read_text()) == (2, True, "my own work")
    assert cli(*arguments, "--force").status == 0
    assert b"my own work" not in path.read_bytes()
    assert cli(*arguments).status == 0
