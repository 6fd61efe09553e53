"""The reference studies with evidence and with rival theories: answers, pairs and plans."""

import json
from pathlib import Path

import pytest

from dsep.design import Study
from dsep.plotting import plot

FOLDER = Path(__file__).parents[1] / "reference" / "evidence"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
NAMES = [name for name in EXPECTED if name.startswith(("evidence", "theories", "levy"))]


@pytest.mark.parametrize("name", NAMES)
def test_answers_pairs_and_plans_are_those_of_enumeration(name):
    study, expected = Study.read(FOLDER / f"{name}.toml"), EXPECTED[name]
    ranking = study.rank(max(key.count(",") for key in expected["learning"]) + 1)
    if "chances" in expected:
        assert ranking.answer.chances == pytest.approx(expected["chances"], abs=1e-9)
    else:
        assert ranking.answer.value == pytest.approx(expected["value"], abs=1e-9)
    learning = {frozenset(score.clues): score.learning for score in ranking.scores}
    for clues, share in expected["learning"].items():
        assert learning[frozenset(clues.split(","))] == pytest.approx(share, abs=1e-9)
    for budget, share in expected.get("plan_learning", {}).items():
        assert study.plan(float(budget)).learning == pytest.approx(share, abs=1e-9)
    assert Study.parse(study.to_toml()) == study


@pytest.mark.parametrize("name", ["evidence_0", "theories_0", "theories_2", "maybe_0", "tables_0"])
@pytest.mark.parametrize("form", ["table", "json"])
@pytest.mark.parametrize("command", ["query", "clues", "rank", "plan", "trace", "robustness"])
def test_every_command_takes_each_kind_of_study(cli, command, form, name):
    run = cli(command, FOLDER / f"{name}.toml", "--format", form)
    assert run.status == 0, run.err
    assert json.loads(run.out)["rows"] if form == "json" else "theta_" not in run.out


def test_the_figure_of_verdicts_hangs_items_beside_the_nodes():
    words = " ".join(text.get_text() for text in plot(Study.example("advocacy").verdicts()).texts)
    assert "(minutes): connected" in words
    assert "reliability" not in words
