import json

import pytest

from dsep.design import Study

STUDY = 'graph = "X -> M -> Y"\nsigns = "+"\nquery = "Y[X=1] > Y[X=0]"\ngiven = "X==1 & Y==1"\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.toml").write_text(STUDY)
    (tmp_path / "d.csv").write_text("place,x,M,Y\n" + "a,1,1,1\nb,0,0,0\nc,1,,0\n" * 3)


def test_fit_shows_the_data_beside_the_prior_and_saves_what_query_then_uses(cli):
    run = cli("fit", "s.toml", "--data", "d.csv", "-o", "a.fit")
    assert "Fitted to 9 cases" in run.out
    assert '"place"' in run.out
    assert ["M", "6", "3", "fitted"] in map(str.split, run.out.splitlines())
    direct = cli("query", "s.toml", "--data", "d.csv", "--format", "json").out
    assert cli("query", "s.toml", "--fit", "a.fit", "--format", "json").out == direct
    alone = cli("query", "--fit", "a.fit", "--query", "Y[X=1] > Y[X=0] :|: X==1 & Y==1")
    assert f"{json.loads(direct)['mean']:.3g}" in alone.out
    assert "Monte Carlo error" in alone.out

    run = cli("rank", "s.toml", "--fit", "a.fit", "--signs", "?")
    assert (run.status, run.out) == (2, "")
    assert "a.fit: This fit is of another model: the beliefs about M differ" in run.err


def test_rank_uses_the_joint_draws_and_says_that_they_carry_error(cli):
    study = Study.parse(STUDY)
    expected = study.replace(draws=study.model.fit("d.csv", seed=7).draws).rank()
    run = cli("rank", "s.toml", "--data", "d.csv", "--seed", 7, "--format", "json")
    assert json.loads(run.out)["rows"] == json.loads(expected.to_json())["rows"]
    assert "Monte Carlo error" in " ".join(run.err.split())


def test_query_gives_the_prior_alone_or_beside_the_posterior(cli):
    (row,) = json.loads(cli("query", "s.toml", "--prior", "--format", "json").out)["rows"]
    assert row["case_level"] == pytest.approx(0.2, abs=4 * row["case_level_mcse"])
    both = json.loads(cli("query", "s.toml", "--prior", "--data", "d.csv", "--format", "json").out)
    assert [row["using"] for row in both["rows"]] == ["posterior", "prior"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("fit s.toml", "Name the cases to fit"),
        ("fit s.toml --data d.csv -o d.csv", "already exists"),
        ("fit s.toml --data d.csv -o no/a.fit", "no such folder"),
        ("query s.toml --data d.csv --fit a.fit", "either --data or --fit"),
        ("query s.toml --fit d.csv", "goes with --data"),
        ("describe s.toml --data d.csv", "No such option"),
        ("simulate s.toml --fit a.fit", "No such option"),
    ],
)
def test_arguments_that_make_no_sense_are_refused(cli, arguments, words):
    run = cli(*arguments.split())
    assert (run.status, run.out) == (2, "")
    assert words in run.err
