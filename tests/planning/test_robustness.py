import numpy as np
import pytest

from dsep import DsepError
from dsep.design import Model, Study
from dsep.design.inference.draws import Draws
from dsep.design.ranking import proposal, trials
from dsep.errors import LimitError
from tests.planning.twins import EFFECT, documents, reference


@pytest.mark.parametrize(("size", "loss"), [(1, "variance"), (2, "entropy")])
@pytest.mark.parametrize("cells", [2**21, 500])
def test_robustness_equals_ranking_at_each_draw_in_turn(monkeypatch, size, loss, cells):
    monkeypatch.setattr(trials, "BATCH_CELLS", cells)
    study = reference("book_three_clues")
    draws = study.model.draw(12, seed=3)
    rankings = [study.replace(draws=draws.take([at])).rank(size, loss=loss) for at in range(12)]
    found = study.replace(draws=draws).robustness(size, loss=loss)
    assert found.advice.clues == study.replace(draws=draws).rank(size, loss=loss).best.clues
    weights = np.exp(study.replace(draws=draws).case().tabulate().log_evidence)
    before = np.array([r.answer.loss(loss) for r in rankings])
    assert found.effective_draws == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
    for each in found.contenders:
        pairs = [(r.best, next(s for s in r.scores if s.clues == each.clues)) for r in rankings]
        wins = np.array([best is own for best, own in pairs])
        least, left = np.array([(a.expected_loss, b.expected_loss) for a, b in pairs]).T
        assert each.best == pytest.approx(np.average(wins, weights=weights))
        assert each.regret_loss == pytest.approx(np.average(left - least, weights=weights))
        assert each.regret == pytest.approx(weights @ (left - least) / (weights @ before))
        assert each.mean_learning == pytest.approx(1 - weights @ left / (weights @ before))


def test_draws_count_by_the_chance_that_they_give_to_the_evidence():
    model = Model("X -> Y; Z; A -> Y", signs="+")
    # Z==1 is nine times as likely in the first draw, where A is constant and so teaches nothing.
    shares = {"Z": np.array([[0.1, 0.9], [0.9, 0.1]]), "A": np.array([[1.0, 0.0], [0.5, 0.5]])}
    study = Study(model, "Y==1", "Z==1", clues="A", draws=Draws(model, 2, shares))
    best = {each.clues: each.best for each in study.robustness().contenders}
    assert best == pytest.approx({(): 0.9, ("A",): 0.1})


def test_errors_match_the_scatter_between_seeds():
    study = reference("book_democracy")
    runs = [study.robustness(draws=300, seed=seed).advice for seed in range(60)]
    for figure in ("best", "regret"):
        stated = np.mean([getattr(run, f"{figure}_error") for run in runs])
        assert np.std([getattr(run, figure) for run in runs]) == pytest.approx(stated, rel=0.25)


def chain_with_findings(count):
    model = Model("X -> M -> Y; " + "; ".join(f"M -> K{at}" for at in range(count)), signs="+")
    findings = {f"K{at}": at % 2 for at in range(count)}
    return Study(model, EFFECT, "X==1 & Y==1", findings=findings)


def test_surprising_findings_waste_few_draws():
    names = "XABCDEFGHIJK"
    rare = {name: {"shares": {"01": 0.97}} for name in names[1:]}
    model = Model(" -> ".join(names) + " -> M -> Y", nodes=rare).with_signs("M", {"K": "+"})
    findings = {name: at % 2 for at, name in enumerate(names)}
    found = Study(model, "Y==1", findings=findings).robustness(seed=1)
    assert (found.draws, found.effective_draws) == (1000, pytest.approx(1000))


def test_leaning_draws_give_what_weighted_prior_draws_give():
    nodes = {
        "Y": {"strengths": {"M": 0.7, "P": 0.3}, "leak": 0.1},
        "K": {"values": [0, 1, 2], "source": {"matrix": (0.7 * np.eye(3) + 0.1).tolist()}},
    }
    model = Model("X -> M -> Y <- P; M -> K; M -> L; X <-> L", signs="+", alpha=0.3, nodes=nodes)
    study = Study(model, EFFECT, "Y==1 & L==0", findings={"K": 2})
    plain = study.replace(draws=model.draw(20_000, seed=1)).robustness()
    leant = study.robustness(draws=20_000, seed=2)
    assert leant.effective_draws > 1.5 * plain.effective_draws
    for a, b in zip(plain.contenders, leant.contenders, strict=True):
        assert a.best == pytest.approx(b.best, abs=5 * a.best_error + 1e-3)
        assert a.regret == pytest.approx(b.regret, abs=5 * a.regret_error)


def test_uneven_weights_get_more_draws_by_default_and_hopeless_ones_are_refused(monkeypatch):
    monkeypatch.setattr(proposal, "MOVED_SHARES", 0)
    found = chain_with_findings(8).robustness(seed=1)
    assert found.draws > 1000
    assert found.effective_draws >= 300
    with pytest.raises(LimitError, match="too few to judge"):
        chain_with_findings(60).robustness(draws=500, seed=1)


def test_too_much_work_is_refused_before_any_is_done():
    def fail(*_):
        raise AssertionError

    for study, keys in ((documents(3), {"draws": 10**8}), (documents(600), {"size": 2})):
        with pytest.raises(LimitError, match="too much to rank"):
            study.robustness(**keys, progress=fail)


def test_where_no_shares_could_matter_the_reason_is_given():
    study = reference("book_democracy")
    assert "already settled" in repr(study.replace(findings={"M": 0}).robustness())
    assert "buys no clue" in repr(study.robustness(budget=0.1))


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
    draws = Draws(model, 3, {"X": np.array([[1.0, 0.0], [0.5, 0.5], [0.2, 0.8]])})
    study = Study(model, EFFECT, "X==1 & Y==1", draws=draws)
    found = study.robustness()
    assert (found.effective_draws, found.advice.best) == pytest.approx((1.3**2 / 0.89, 1))
    with pytest.raises(DsepError, match="draws of its own"):
        study.robustness(draws=10)
