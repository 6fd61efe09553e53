"""Findings multiplied into weighted states give what the engine gives."""

from pathlib import Path

import numpy as np
import pytest

from dsep.design import Study
from dsep.design.value.case import ImpossibleEvidence
from dsep.design.value.states import exact_states, weighted_states

REFERENCE = Path(__file__).parents[1] / "reference"
STUDIES = [
    *sorted((REFERENCE / "evidence").glob("*.toml")),
    *sorted((REFERENCE / "studies").glob("random_0*.toml")),
]


def random_findings(case, clues, rng, most=6):
    chosen = rng.permutation(clues)[: rng.integers(most + 1)].tolist()
    reports = {clue: case.clues[clue].reports for clue in chosen}
    return {clue: each[rng.integers(len(each))] for clue, each in reports.items()}


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_exact_states_agree_with_the_engine(path):
    study, rng = Study.read(path), np.random.default_rng(0)
    case, states = study.case(), exact_states(study.case(), study.clues)
    for _ in range(4):
        found = random_findings(case, study.clues, rng)
        rest = [clue for clue in study.clues if clue not in found]
        try:
            tables = case.after(found).pooled(rest)
        except ImpossibleEvidence:
            assert not states.after(found).weights.any()
            continue
        after, kept = states.after(found), states.scale.values.searchsorted(tables.values)
        assert after.joint()[kept] == pytest.approx(tables.joint[0])
        for clue in rest:
            assert after.joint(clue)[kept] == pytest.approx(tables.each[clue][0])


def test_states_are_pooled_over_draws():
    study = Study.example("democracy")
    case = study.replace(draws=study.model.draw(50, seed=1)).case()
    expected = case.after({"M": 1, "P": 0}).pooled().joint[0]
    assert exact_states(case, ["M", "P"]).after({"M": 1, "P": 0}).joint() == pytest.approx(expected)


@pytest.mark.parametrize("drawn", [False, True])
def test_sampled_states_err_as_much_as_they_say(drawn):
    study = Study.read(REFERENCE / "evidence" / "levy.toml")
    if drawn:
        study = study.replace(draws=study.model.draw(20, seed=1))
    case, rng, misses = study.case(), np.random.default_rng(1), []
    for seed in range(12):
        states = weighted_states(case, study.clues, most=2000, seed=seed)
        assert states.is_sampled
        assert states.joint() == pytest.approx(case.pooled().joint[0])
        found = random_findings(case, study.clues, rng, most=10)
        after = states.after(found)
        misses.append((after.joint()[1] - case.after(found).pooled().joint[0, 1]) / after.error())
    assert 0.3 < np.sqrt(np.mean(np.square(misses))) < 1.5
