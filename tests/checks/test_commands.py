import json

import pytest

from dsep import DsepError
from dsep.design import Study, checks
from dsep.design.checks import check
from tests.checks.running import ATTRIBUTION, STRONG, WEAK, direct_effect, mediated


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ATTRIBUTION.save("strong.toml")
    Study(WEAK).save("weak.toml")
    direct_effect().to_csv("cases.csv", index=False)


def test_check_opens_with_a_verdict_and_tries_the_nearest_relaxations(cli):
    run = cli("check", "strong.toml", "--data", "cases.csv")
    assert run.out.startswith("These 200 cases speak against the model")
    for words in (
        "1. Conditional",
        "2. Bayesian",
        "3. Leave-one-out",
        "4. Sensitivity",
        "add X -> Y",
    ):
        assert words in run.out


def test_check_sets_the_model_against_a_named_rival(cli):
    run = cli(
        "check", "strong.toml", "--data", "cases.csv", "--against", "weak.toml", "--format", "json"
    )
    found = json.loads(run.out)
    assert [row["finds_fault"] for row in found["rows"]] == [True, True, True, None]
    assert [row["model"] for row in found["comparison"]["rows"]] == ["weak.toml", "as stated"]
    assert len(found["sensitivity"]["rows"]) == 2


@pytest.mark.parametrize(
    ("model", "rival", "data"),
    [(WEAK, STRONG, direct_effect), (WEAK, STRONG, mediated), (STRONG, WEAK, mediated)],
)
def test_a_model_that_holds_the_truth_is_not_faulted(model, rival, data):
    found = check(model, data(), rivals={"rival": rival})
    assert found.faults == (False, False, False)
    assert "no fault" in found.verdict()
    assert "There is no query" in repr(found)


def test_the_running_example_of_the_book(third_party):
    data = third_party / "fits" / "direct_effect.csv"
    strong = check(STRONG, data, rivals={"weak": WEAK})
    assert strong.faults == (True, True, True)
    strata = strong.independence.statements[0].strata
    assert [(round(s.estimate, 3), round(s.error, 3)) for s in strata] == [
        (0.345, 0.093),
        (0.341, 0.096),
    ]
    assert check(WEAK, data, most=0).faults == (False, False, False)


def test_a_saved_fit_is_checked_with_the_bounds_of_its_ranges(cli):
    model = STRONG.with_node("Y", ranges={"10": [0, 0.25]})
    ATTRIBUTION.replace(model=model).save("ranged.toml")
    model.fit("cases.csv", seed=1).save("fit.npz")
    assert "0.167" in cli("check", "ranged.toml", "--fit", "fit.npz", "--most", 0).out


@pytest.mark.parametrize(
    ("arguments", "opening"),
    [
        ("check --data cases.csv --only independence", "Of 1 independence tested"),
        ("check --data cases.csv --statement X_||_Y|M", "Of 1 independence tested"),
        ("check --data cases.csv --only predictive", "Of 14 features"),
        ("check --data cases.csv --only loo", "The leave-one-out log-likelihood"),
        ("compare weak.toml --data cases.csv", '"weak.toml" predicts the cases left out best'),
        ("compare --against X->M->Y<-X", "The answer to Y[X=1] > Y[X=0] runs from 0.25"),
        ("sensitivity", "Given X==1 and Y==1, the answer to Y[X=1] > Y[X=0] is 0.25. Of 4"),
        ("sensitivity --against weak.toml --data cases.csv", "The answer to"),
        (
            "sensitivity --vary Y:10=0..0.25 --vary M:M=X",
            'As "Y: 10" goes from 0 to 0.25 and "M: M=X"',
        ),
        ("sensitivity --vary Y:10=0..0.25 --bounds", "Within the stated ranges"),
    ],
)
def test_each_form_opens_with_its_conclusion(cli, arguments, opening):
    command, *options = arguments.split()
    out = cli(command, "strong.toml", *options).out
    assert out.removeprefix("This rests on 200 cases in the data.\n\n").startswith(opening)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("check", "Add --data FILE"),
        ("check --data cases.csv --only loo --against weak.toml", "belong to the whole check"),
        ("check --data cases.csv --most -1", "0 or more"),
        ("check --data cases.csv --only independence --query Y", "Leave out --query"),
        ("check --data cases.csv --only loo --level 0.1", "Leave out --level"),
        ("check --data cases.csv --against weak.toml --most 2", "Leave out --most"),
        ("compare weak.toml --data cases.csv --found M=1", "Leave out --found"),
        ("sensitivity --steps 3", "Leave out --steps"),
        ("sensitivity --vary Y:10 --most 3", "Leave out --most"),
        ("compare --data cases.csv", "Name a second model"),
        ("compare strong.toml", "against itself"),
        ("compare --data cases.csv --against X->Y", "different columns"),
        ("compare --against nowhere.toml", "nowhere.toml"),
        ("sensitivity --vary Y", "NAME: NUMBER = LOW..HIGH"),
        ("sensitivity --vary Y:10=a..b", "NAME: NUMBER = LOW..HIGH"),
        ("sensitivity --vary Y:10 --data cases.csv", "by hand"),
        ("sensitivity --bounds", "No number is given as a range"),
    ],
)
def test_bad_input_gets_one_message(cli, arguments, message):
    command, *options = arguments.split()
    run = cli(command, "strong.toml", *options)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


@pytest.mark.parametrize("command", ["compare", "sensitivity --against"])
@pytest.mark.parametrize("keys", [{"findings": {"M": 0}}, {"query": "M[X=1] > M[X=0]"}])
def test_each_file_keeps_its_own_findings_and_query(cli, command, keys):
    other = ATTRIBUTION.replace(model=STRONG.replace(signs="+"), **keys)
    other.save("other.toml")
    name, *flag = command.split()
    rows = json.loads(cli(name, "strong.toml", *flag, "other.toml", "--format", "json").out)["rows"]
    assert [row["answer"] for row in rows] == pytest.approx([0.25, other.answer().value])
    shown = cli(name, "strong.toml", *flag, "other.toml").out
    assert ("M=0" if "findings" in keys else keys["query"]) in shown


def test_a_finding_on_the_command_line_holds_for_every_file(cli):
    run = cli("compare", "strong.toml", "weak.toml", "--found", "M=1", "--format", "json")
    assert all("M=1" in row["given"] for row in json.loads(run.out)["rows"])


def test_a_rival_keeps_its_findings_when_it_is_fitted():
    rivals = {"weak": ATTRIBUTION.replace(model=WEAK, findings={"M": 1})}
    found = check(ATTRIBUTION, direct_effect(), rivals=rivals).sensitivity
    assert ["M=1" in row["given"] for row in found.rows()] == [False, True]


def test_a_study_serves_for_a_model_and_other_slips_are_named():
    assert checks.check_independencies(ATTRIBUTION, direct_effect(), progress=True).failures
    for needs_a_fit in (checks.leave_one_out, checks.predictive_checks):
        with pytest.raises(DsepError, match=r"model.fit\(data\)"):
            needs_a_fit(STRONG)
    for needs_a_query in (checks.relaxations, lambda m: checks.sweep(m, {"Y": {"10": [0]}})):
        with pytest.raises(DsepError, match="There is no query"):
            needs_a_query(STRONG)
    with pytest.raises(DsepError, match="starts from a model"):
        check("X -> Y", direct_effect())
