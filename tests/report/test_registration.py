"""A registration freezes a study and its plan, and a later report says what has changed."""

import datetime

import pytest

from dsep import DsepError
from dsep.design import Changes, Model, Registration, Study, register
from dsep.design.reporting.report import compile_report
from tests.report.studies import PARK, park, reference

DEMOCRACY = Study.example("democracy")


@pytest.fixture(scope="module")
def registration():
    return register(DEMOCRACY, budget=2.5)


def text_of(result):
    return " ".join(str(result).split())


def test_it_is_dated_and_reads_back_whatever_the_line_endings(tmp_path):
    made = register(park(), budget=5, source=PARK)
    (tmp_path / "r.toml").write_bytes(made.to_toml().replace("\n", "\r\n").encode())
    again = Registration.read(tmp_path / "r.toml")
    assert (again, again.digest, again.study) == (made, made.digest, PARK)
    assert made.date == datetime.date.today().isoformat()


def test_its_moves_are_the_plan():
    moves = register(park(), budget=5).moves
    for path, _, step in park().plan(5).tree.walk():
        move = moves[-1]
        for _, found in path:
            move = moves[dict(move[1])[found]]
        assert (move[0] if move else None) == step.clue


@pytest.mark.parametrize(
    ("old", "new"), [("budget = 2.5", "budget = 3.5"), ('date = "2', 'date = "1'), ("cost", "Cost")]
)
def test_an_edited_registration_is_refused(registration, old, new):
    with pytest.raises(DsepError, match="does not match its digest"):
        Registration.parse(registration.to_toml().replace(old, new, 1))


def test_a_study_is_not_taken_for_a_registration():
    with pytest.raises(DsepError, match="not a registration"):
        Registration.parse(PARK)


def test_changes_in_beliefs_arrows_and_costs_are_listed_by_their_labels():
    made = register(park(), budget=5)
    source = PARK.replace("Board = 0.8", "Board = 0.6").replace("cost = 2", "cost = 4")
    now = Study.parse(
        source.replace("; Pressure", "; Fee -> Later; Pressure"), findings={"said": 1}
    )
    changes = Changes(made, now)
    assert sorted(changes.records()) == [
        ("Fee raised (Fee): strengths: Board persuaded (Board)", "0.8", "0.6"),
        ("Later", "not stated", "in the graph"),
        ('the arrow from "Fee raised" to Later', "not stated", "in the graph"),
        ("trips: town: cost", "2", "4"),
    ]
    assert changes.as_registered.value == park(findings={"said": 1}).answer().value


@pytest.mark.parametrize("name", ["theories_1", "maybe_0", "tables_0", "evidence_0"])
def test_an_unchanged_study_has_no_changes(name):
    made = Registration.parse(register(reference(name), budget=2).to_toml())
    assert list(Changes(made, reference(name)).records()) == []


def test_a_finding_that_was_registered_and_then_altered_is_a_change():
    made = register(park(findings={"said": 1}), budget=2)
    assert list(Changes(made, park(findings={"said": 0})).records()) == [
        ("findings: said", "1", "0")
    ]


def test_data_that_were_not_registered_are_a_change(registration):
    (change,) = Changes(registration, DEMOCRACY, "30 cases").records()
    assert change == ("data", "none", "30 cases")


@pytest.mark.parametrize(
    ("findings", "words"),
    [
        ({}, "Nothing has been looked for since."),
        ({"M": 1}, "The plan next asks for International pressure (P), which has not been"),
        ({"M": 0}, "It stopped where the plan said to. It has cost 1, of a budget of 2.5."),
        ({"M": 0, "P": 1}, "The plan then said to stop. The fieldwork left it here, for Intern"),
        ({"P": 1}, "The plan asked for Mobilization (M). The fieldwork left it here"),
        ({"M": "nothing", "P": 1}, "The plan listed no step after that last finding."),
        (
            {"M": {"found": 1, "date": "2100-01-02"}, "P": {"found": 1, "date": "2100-01-01"}},
            "The plan asked for Mobilization (M). The fieldwork left it here, for International",
        ),
        ({"M": {"found": 1, "date": "2001-01-01"}}, "Dated before the registration: Mobilization"),
    ],
)
def test_it_says_where_the_fieldwork_left_the_plan(registration, findings, words):
    assert words in text_of(Changes(registration, DEMOCRACY.replace(findings=findings)))


def test_searches_that_the_plan_is_sure_to_ask_for_may_come_in_any_order():
    study = Study(Model("A -> Y <- B", signs="+"), "Y==1", clues=["A", "B"])
    made = register(study)
    first, *_ = made.moves[-1]
    (second,) = {"A", "B"} - {first}
    fieldwork = Changes(made, study.replace(findings={second: 1})).fieldwork
    assert (fieldwork.followed, fieldwork.asked, fieldwork.rest) == ((second,), first, ())


def test_a_later_report_plans_with_the_budget_that_is_left(registration):
    later = DEMOCRACY.replace(findings={"M": 1})
    assert compile_report(later, registration=registration).plan.problem.budget == 1.5
    assert compile_report(later, registration=registration, budget=9).plan.problem.budget == 9


def test_the_commands_register_once_and_report_on_it(cli, tmp_path):
    file, study = tmp_path / "registration.toml", ("--example", "democracy")
    run = cli("register", *study, "--budget", 2.5, "-o", file)
    assert Registration.read(file).digest in run.out
    assert "pass --force" in cli("register", *study, "-o", file).err
    cli("report", *study, "--found", "P=1", "--registration", file, "-o", tmp_path / "report.md")
    text = (tmp_path / "report.md").read_text("utf-8")
    assert "the study has not changed, and the fieldwork has left the plan" in text
    with pytest.raises(DsepError, match="Only a study"):
        register(Model("X -> Y"))
