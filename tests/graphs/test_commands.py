import json

import pytest

from dsep import Graph, clue_family


def rows(run):
    assert run.status == 0, run.err
    return json.loads(run.out)["rows"]


def test_family_lists_the_books_panels_by_default(cli):
    assert cli("family").out.startswith("The family has 34 graphs.")
    assert rows(cli("family", "--format", "json"))[2] == {
        "number": 3,
        "graph": "K -> X; X -> Y; Q -> Y",
        "informative_given": "Y",
        "roles": ["instrument"],
    }


@pytest.mark.parametrize("both", ["XY", "X,Y", "Y + X"])
def test_family_filters_take_sets_and_roles_as_people_write_them(cli, both):
    filters = [
        "--role",
        "Double-surrogate",
        "--informative-given",
        "0",
        "--uninformative-given",
        both,
    ]
    assert [row["number"] for row in rows(cli("family", *filters, "--format", "json"))] == [31, 32]


def test_the_general_family_can_state_the_books(cli):
    rules = ["--nodes", "K, X, Y, Q", "--require", "Q -> Y", "--roots", "Q", "--ancestry", "X -> Y"]
    parts = ["--cause", "X", "--outcome", "Y", "--query", "Q"]
    assert cli("family", *rules, *parts, "--connectivity", "no-isolated-node") == cli("family")


def test_a_census_is_the_same_on_several_workers(cli):
    options = ["--clues", 2, "--forbid", "K1 -> K2 -> K1", "--about", "K2", "--format", "json"]
    counts = {
        row["pattern"]: row["graphs"] for row in rows(cli("family", *options, "--workers", 2))
    }
    assert counts == clue_family(2, forbidden=[("K1", "K2"), ("K2", "K1")]).census().counts


@pytest.mark.parametrize(
    ("options", "start"),
    [
        (["--clues", 2, "--up-to-relabelling"], "The family has 810 graphs, up to relabelling"),
        (["--nodes", "A,B,C", "--census"], "The family has 25 graphs."),
        (["--by", "role"], "The family has 34 graphs. A graph can count in several rows."),
        (["--role", "mediator,confounder"], "The family has 0 graphs."),
    ],
)
def test_family_opens_with_its_size(cli, options, start):
    assert cli("family", *options).out.startswith(start)


@pytest.mark.parametrize(
    ("options", "count"),
    [([], 6), (["--per-pair", 1], 5), (["--list", "Smallest"], 5), (["--list", "basis"], 4)],
)
def test_independencies_lists_each_kind(cli, options, count):
    run = cli("independencies", "--graph", "A -> {P Q} -> M -> B", *options, "--format", "json")
    assert len(rows(run)) == count


def test_a_bare_graph_and_a_study_read_confounds_each_in_their_own_way(cli, tmp_path):
    (study := tmp_path / "study.toml").write_text('graph = "A <-> B <-> C"')
    bare = cli("independencies", "--graph", "A <-> B <-> C").out
    assert "implies 1 independence" in bare
    assert "hidden common cause" in bare
    assert cli("independencies", study).out.startswith("The graph implies no independence")
    assert "--thetas" in cli("convert", study).err
    assert ("theta_A", "theta_B") in Graph.parse(cli("convert", study, "--thetas").out).edges


def test_convert_keeps_what_it_can_and_says_what_it_cannot(cli, tmp_path):
    text, path = 'X [pos="1,2"]; X -> Y; X <-> Y', tmp_path / "theory.dot"
    assert cli("convert", "--graph", text, "--output", path).status == 0
    assert cli("convert", path).out.strip() == Graph.parse(text).to_dagitty()
    run = cli("convert", path, "--to", "statements")
    assert (run.out, "positions" in run.err) == ("X -> Y; X <-> Y\n", True)


def test_convert_overwrites_nothing(cli, tmp_path):
    (path := tmp_path / "theory.txt").write_text("X -> Y  # my notes")
    assert "already exists" in cli("convert", path, "--output", path).err
    assert path.read_text() == "X -> Y  # my notes"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["independencies", "--graph", "A; B", "--list", "basis", "--per-pair", 1], "--per-pair"),
        (["convert", "--graph", "A -- B"], "no DAG"),
        (["convert", "missing.dot"], "missing.dot"),
        (["family", "--clues", 5], "about"),
        (["family", "--clues", 2, "--limit", 100], "limit of 100"),
        (["family", "--clues", 2, "--nodes", "A,B"], "Give one of them"),
        (["family", "--cause", "A"], "Add --nodes"),
        (["family", "--informative-given", "W"], "X and Y"),
    ],
)
def test_a_mistake_gets_one_message_and_status_2(cli, arguments, message):
    run = cli(*arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
