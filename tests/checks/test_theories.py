import json
import re
import tomllib

import numpy as np
import pytest

from dsep import DsepError
from dsep.design import Model, Study
from dsep.design.checks import check, check_theories, compare, relaxations, side_by_side
from tests.checks.running import direct_effect

GRAPHS = {"chain": "X -> M -> Y", "direct one": "X -> Y; M"}
STUDY = Study(None, "Y[X=1] - Y[X=0]", theories={n: {"graph": g} for n, g in GRAPHS.items()})


def test_stacking_weights_give_the_mixture_that_predicts_best():
    data = Model("A -> Y <- B").with_node("Y", strengths={"A": 0.6, "B": 0.6}).simulate(300, seed=1)
    found = compare({"a": Model("A -> Y; B"), "b": Model("B -> Y; A")}, data)
    first, second = ([one.likelihood for one in each.loo.types] for each in found.entries)
    grid = np.linspace(0, 1, 2001)[:, None]
    scores = np.log(grid * first + (1 - grid) * second) @ found.best.loo.cases.counts
    assert found.weights[found.best.name] == pytest.approx(grid[scores.argmax()].item(), abs=2e-3)
    assert 0.2 < found.weights["a"] < 0.8


def test_the_commands_take_a_study_of_rivals(cli, tmp_path):
    STUDY.save(study := tmp_path / "study.toml")
    direct_effect().to_csv(data := tmp_path / "cases.csv", index=False)
    out = cli("compare", study, "--data", data).out
    pasted = tomllib.loads("\n".join(re.findall(r"\[theories.*\n *weight.*", out)))["theories"]
    assert pasted["direct one"]["weight"] > 0.9 > 0.1 > pasted["chain"]["weight"]
    rows = json.loads(cli("check", study, "--data", data, "--format", "json").out)["rows"]
    assert {row["theory"]: row["faulted"] for row in rows} == {"chain": True, "direct one": False}
    assert (
        "speak against the model"
        in cli("check", study, "--data", data, "--theory", "chain", "--most", 0).out
    )


def test_a_studys_theories_stand_side_by_side():
    study = STUDY.replace(signs="+")
    assert [each.answer for each in side_by_side(study).analyses] == pytest.approx([1 / 9, 1 / 3])
    with pytest.raises(DsepError, match="Each theory answers that it is the true one"):
        side_by_side(study.replace(query="theory"))


def test_with_data_one_theory_is_refitted_and_the_weights_stay():
    found = relaxations(STUDY, direct_effect(), most=1)
    assert found.answer == pytest.approx(
        STUDY.fit(direct_effect(), seed=1).answer().value, abs=0.01
    )
    (added,) = found.relaxations
    assert (added.change, added.answer) == (
        "add X -> Y in chain",
        pytest.approx(2 * found.answer, abs=0.04),
    )


def test_what_has_no_meaning_is_refused_with_the_way_on():
    with pytest.raises(DsepError, match="check_theories"):
        check(STUDY, direct_effect())
    with pytest.raises(DsepError, match="no rival theories"):
        check_theories(Model("X -> Y"), direct_effect())


def test_the_values_of_a_which_question_are_named_side_by_side():
    model = Model("H -> K").with_node("H", values=["aid", "trade", "luck"])
    other = model.with_node("H", chances=[0.2, 0.5, 0.3])
    found = side_by_side(Study(model, "H"), {"flat": model, "other": other})
    assert 'trade (0.5) under "other"' in found.sentence()
    assert "luck" in repr(found)


def test_a_true_model_of_selected_cases_is_not_faulted():
    keys = {
        "Listed": {"strengths": {"X": 0.8, "Z": 0.8}, "leak": 0.05},
        "Y": {"shares": {"01": 0.6}},
    }
    data = Model("X -> Listed <- Z; X -> Y", nodes=keys).simulate(1500, seed=1).query("Listed == 1")
    assert check(Model("X -> Listed <- Z; X -> Y"), data, most=0).faults[0]
    found = check(Model("X -> Listed <- Z; X -> Y; Listed [selected]"), data, most=0)
    assert found.faults == (False, False, False)
    assert found.independence.having("passed")
