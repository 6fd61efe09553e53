import numpy as np
import pytest

from dsep import DsepError
from dsep.design import Model, Study
from dsep.design.draws import Draws
from dsep.design.ranking import robustness
from tests.planning.twins import EFFECT, reference


@pytest.mark.parametrize(("size", "loss"), [(1, "variance"), (2, "entropy")])
@pytest.mark.parametrize("cells", [2**21, 500])
def test_robustness_equals_ranking_at_each_draw_in_turn(monkeypatch, size, loss, cells):
    monkeypatch.setattr(robustness, "BATCH_CELLS", cells)
    study = reference("book_three_clues")
    draws = study.model.draw(12, seed=3)
    rankings = [
        study.replace(draws=Draws(1, {n: s[[at]] for n, s in draws.shares.items()})).rank(
            size, loss=loss
        )
        for at in range(12)
    ]
    found = study.replace(draws=draws).robustness(size, loss=loss)
    assert found.advice.clues == study.replace(draws=draws).rank(size, loss=loss).best.clues
    for each in found.contenders:
        pairs = [(r.best, next(s for s in r.scores if s.clues == each.clues)) for r in rankings]
        regrets = [best.learning - own.learning for best, own in pairs]
        assert each.best == pytest.approx(np.mean([best is own for best, own in pairs]))
        assert each.regret == pytest.approx(np.mean(regrets))
        assert each.regret_error == pytest.approx(np.std(regrets, ddof=1) / np.sqrt(12))
        assert each.regret_loss == pytest.approx(
            np.mean([b.expected_loss - a.expected_loss for a, b in pairs])
        )


def test_a_clue_worthless_at_the_mean_shares_can_be_best_at_every_draw():
    found = Study(Model("X -> M -> Y"), EFFECT, "X==1 & Y==1").robustness(draws=50, seed=1)
    assert (found.advice.clues, found.advice.best) == ((), 0)
    assert (found.contenders[0].clues, found.contenders[0].best) == (("M",), 1)
    assert found.advice.regret == pytest.approx(found.contenders[0].mean_learning)


def test_firm_beliefs_leave_no_regret_and_a_seed_repeats():
    study = reference("book_democracy")
    assert study.replace(model=study.model.replace(alpha=1e6)).robustness(seed=1).advice.regret == 0
    assert study.robustness(seed=1) == study.robustness(seed=1) != study.robustness(seed=2)


def test_nodes_held_fixed_are_named_only_if_they_matter():
    wide = "; ".join(f"P{at} -> W" for at in range(5))
    model = Model(f"X -> M -> Y; {wide}; W -> Z; M -> Z")
    assert Study(model, EFFECT, "X==1 & Y==1", clues="M").robustness(draws=5).fixed == ()
    found = Study(model, EFFECT, "X==1 & Y==1", clues="Z").robustness(draws=5)
    assert found.fixed == ("W",)
    assert "The shares of W could not be drawn" in repr(found)


def test_draws_that_rule_out_the_evidence_are_left_out():
    model = Model("X -> M -> Y", signs="+")
    draws = Draws(3, {"X": np.array([[1.0, 0.0], [0.5, 0.5], [0.2, 0.8]])})
    study = Study(model, EFFECT, "X==1 & Y==1", draws=draws)
    assert (study.robustness().draws, study.robustness().advice.best) == (2, 1)
    with pytest.raises(DsepError, match="draws of its own"):
        study.robustness(draws=10)
