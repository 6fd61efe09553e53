import json
import math
import re

import pytest

from dsep import DsepError
from dsep.design import Model, Study
from dsep.design.planning import bounds, greedy, lattice, shortlist
from dsep.errors import LimitError
from tests.planning.twins import EFFECT, documents, reference, walked

DEMOCRACY = ("--example", "democracy")


def said(text):
    return " ".join(str(text).split())


def costing(study, **costs):
    model = study.model
    for clue, cost in costs.items():
        model = model.with_node(clue, cost=cost)
    return study.replace(model=model)


def test_tenths_that_add_up_to_the_budget_are_within_it():
    study = costing(reference("book_democracy"), M=0.1, P=0.2)
    assert (
        set(study.best_bundle(0.3).clues) == set(study.rank(2, budget=0.3).best.clues) == {"M", "P"}
    )
    assert study.plan(0.3).learning == pytest.approx(study.plan().learning)
    assert study.best_bundle(0.2999999).clues == ("P",)


def test_a_free_clue_is_sought_only_if_it_teaches():
    model = Model("X -> M -> Y; M -> A", signs="+", nodes={"A": {"cost": 0}})
    study = Study(model, EFFECT, "X==1 & Y==1")
    assert study.plan(0).tree.clue == study.plan(price=0).tree.clue == "A"
    assert study.best_bundle(1).clues == study.rank(2).best.clues == ("M",)
    assert {row["next"] for row in study.plan(1).rows()} == {"M", None}


def test_branches_that_call_for_the_same_actions_are_merged():
    plan = reference("audit").plan(6)
    assert plan.outline.is_fixed
    assert len(list(plan.rows())) == 15
    assert "A fixed list does as well" in said(plan)
    assert "Adapting pays" in said(reference("audit").plan(12))


def test_a_long_plan_prints_its_beginning_and_exports_all_of_it():
    plan = documents(11).plan(14)
    assert "The plan goes on" in said(plan)
    assert len(repr(plan).splitlines()) < 60
    assert sum(row["chance"] for row in plan.rows() if row["next"] is None) == pytest.approx(1)


def test_planning_again_after_a_finding_continues_the_plan():
    study = reference("audit")
    tree = study.plan(12).tree
    left = 12 - study.case().cost(tree.clue)
    for found, _, step in tree.branches:
        again = study.replace(findings={tree.clue: found}).plan(left)
        assert (again.expected_variance, again.tree.clue) == (
            pytest.approx(step.expected_variance),
            step.clue,
        )


def test_many_candidates_are_solved_exactly_where_the_budget_keeps_plans_shallow():
    study = documents(30)
    plan, ranking = study.plan(2), study.rank(2, budget=2)
    assert plan.optimal
    assert plan.bundle.expected_variance == pytest.approx(ranking.best.expected_variance)


@pytest.mark.parametrize("count", [9, 30])
def test_past_the_exact_range_a_search_says_so_and_gives_a_bound(monkeypatch, count):
    study = documents(count)
    exact = study.plan(7) if count == 9 else None
    monkeypatch.setattr(lattice, "MAX_EXACT_STATES", 3**6)
    monkeypatch.setattr(shortlist, "MAX_SHORTLIST_STATES", 3**5)
    plan = study.plan(7)
    assert {plan.optimal, plan.bundle.optimal, study.frontier(7).optimal} == {False}
    assert "not proven optimal" in said(plan)
    assert "not proven optimal" in said(plan.bundle)
    assert 0 < plan.bound < plan.expected_variance <= plan.bundle.expected_variance + 1e-12
    variance, cost, dearest = walked(study, plan.tree)
    assert (variance, cost) == pytest.approx((plan.expected_variance, plan.expected_cost))
    assert dearest <= 7
    if exact:
        assert plan.bound < exact.expected_variance
        assert 0.9 * exact.learning < plan.learning <= exact.learning + 1e-12


@pytest.mark.parametrize("loss", ["variance", "entropy", "error"])
def test_a_simulated_bound_lies_a_little_under_the_exact_one(monkeypatch, loss):
    study = reference("audit")
    exact = study.plan(loss=loss)
    monkeypatch.setattr(bounds, "MAX_EXACT_BOUND_CELLS", 1)
    monkeypatch.setattr(bounds, "FULL_SEARCHES", range(1000, 1001))
    monkeypatch.setattr(lattice, "MAX_EXACT_STATES", 3**3)
    bundle = study.best_bundle(loss=loss)
    assert 0 < exact.expected_loss - bundle.bound < 6 * bundle.bound_error < bundle.bound
    assert "simulated, allowing for three standard errors" in said(bundle)


def test_many_clues_that_teach_nothing_together_are_proven_worthless():
    plan = Study(Model(" -> ".join("XABCDEFGHIJKLMNOPQY")), EFFECT, "X==1 & Y==1").plan()
    assert (plan.optimal, plan.tree.clue) == (True, None)


def test_the_search_finds_clues_that_teach_only_together(monkeypatch):
    model = Model("A -> Y <- B; " + "; ".join(f"Y -> K{at}" for at in range(8)))
    model = model.keep("Y", "Y = (A & !B) | (B & !A)")
    for at in range(8):
        model = model.with_shares(f"K{at}", {"01": 0.3})
    study = Study(model, "Y==1", clues=[*(f"K{at}" for at in range(8)), "A", "B"])
    monkeypatch.setattr(lattice, "MAX_EXACT_STATES", 3**4)
    monkeypatch.setattr(shortlist, "MAX_SHORTLIST_STATES", 3**3)
    assert study.best_bundle(3).clues == ("A", "B")


def test_long_work_reports_progress_and_can_be_interrupted():
    def interrupt(done, total):
        assert 0 <= done <= total
        raise KeyboardInterrupt

    study = documents(20)
    for work in (study.plan, study.best_bundle, study.frontier, study.rank, study.robustness):
        with pytest.raises(KeyboardInterrupt):
            work(2, progress=interrupt)


def test_ctrl_c_ends_the_command_without_a_traceback(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(lattice.Lattice, "of", interrupt)
    run = cli("plan", *DEMOCRACY)
    assert (run.status, run.out, run.err.strip()) == (130, "", "")


@pytest.mark.parametrize("amount", [-1, math.nan, "3", True])
def test_a_budget_or_price_must_be_a_number_from_zero(amount):
    for key in ("budget", "price"):
        with pytest.raises(DsepError, match=f"The {key} must be a number"):
            Study.example("democracy").plan(**{key: amount})


def test_a_budget_too_large_for_a_float_is_no_limit():
    study = Study.example("democracy")
    assert study.plan(10**400) == study.plan()


def test_a_tree_with_too_many_ends_lists_only_its_likelier_branches(monkeypatch):
    monkeypatch.setattr(lattice, "MAX_PLAN_ENDS", 8)
    monkeypatch.setattr(greedy, "SEARCHES", range(8, 9))
    plan = documents(9).plan()
    assert (plan.optimal, plan.is_complete) == (False, False)
    assert len(list(plan.rows())) == 15
    assert "The plan goes on" in said(plan)


def test_a_set_padded_with_a_useless_clue_is_exported_but_not_printed():
    ranking = Study(Model("X -> M -> Y; Rain", signs="+"), EFFECT, "X==1 & Y==1").rank(2)
    assert {"M", "Rain"} in [set(row["clues"]) for row in ranking.rows()]
    assert not re.search("Rain and M|M and Rain", said(ranking))
    assert "A set is not shown" in said(ranking)
    assert "A set is not shown" not in said(Study.example("democracy").rank(2))


def test_a_long_frontier_prints_its_hull():
    frontier = documents(4).frontier()
    assert len(frontier.plans) > 40
    marks = re.findall("% (yes|no) ", said(frontier))
    assert marks == ["yes"] * sum(frontier.on_hull)


def test_every_command_learns_the_same_shares_from_the_same_data(cli, tmp_path):
    path = tmp_path / "cases.csv"
    path.write_text("X,Y\n0,0\n1,1\n1,1\n1,0\n")
    study = ["--graph", "X -> Y", "--query", EFFECT, "--data", path, "--format", "json"]
    values = {json.loads(cli(name, *study).out)["value"] for name in ("rank", "plan", "trace")}
    assert max(values) - min(values) < 1e-12


def test_too_many_sets_or_states_are_refused():
    with pytest.raises(LimitError, match="smaller sets"):
        documents(40).rank(6)
    with pytest.raises(LimitError, match="fewer clues"):
        documents(13).evidence_states()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["plan", "--budget", 2.5], "If M=0 (14.9%), stop"),
        (["plan", "--budget", 0.5], "buys nothing: the cheapest clue, Mobilization (M), costs 1"),
        (["plan", "--budget", 0.5, "--bundle"], "buys nothing"),
        (["plan", "--budget", 2, "--bundle"], "Look for International pressure (P): the best"),
        (["plan", "--price", 10], "no search is worth its cost"),
        (["plan", "--price", 38], "Adapting pays"),
        (["plan"], "A range of answers is no margin of error"),
        (["plan", "--frontier"], "P; if P=0: M"),
        (["plan", "--found", "M=1"], "Look for International pressure (P) first"),
        (["plan", "--found", "P=nothing"], "Look for Mobilization (M) first"),
        (["plan", "--found", "M=0"], "already settled"),
        (["plan", "--found", "M=1", "--found", "P=1"], "no clue left"),
        (["plan", "--loss", "Error"], "change the conclusion"),
        (["rank", "--size", 2], "together"),
        (["rank", "--budget", 3], "together"),
        (["rank", "--budget", 0.5], "buys no clue"),
        (["rank", "--loss", "error"], "never far enough to change the conclusion"),
        (["robustness", "--draws", 50], "From the prior's 50 draws"),
    ],
)
def test_commands_give_a_clear_answer_in_every_format(cli, arguments, words):
    assert words in said(cli(*arguments, *DEMOCRACY).out)
    rows = json.loads(cli(*arguments, *DEMOCRACY, "--format", "json").out)["rows"]
    assert len(cli(*arguments, *DEMOCRACY, "--format", "csv").out.splitlines()) == len(rows) + 1


@pytest.mark.parametrize(
    ("keys", "arguments", "words"),
    [
        ("cost = -1", [], "nodes.M.cost"),
        ('cost = "a lot"', [], "nodes.M.cost"),
        ("cost = nan", [], "nodes.M.cost"),
        ("source = { sensitivity = 1.2 }", [], "nodes.M.source.sensitivity"),
        ("source = { false_positive = -0.1 }", [], "nodes.M.source.false_positive"),
        ("source = { availability = 2 }", [], "nodes.M.source.availability"),
        ('keep = ["01"]', ["--found", "M=0"], "no chance to the finding M=0"),
        ("", ["--found", "M=2"], "not a value of M"),
        ("", ["--budget", -1], "The budget must be a number"),
        ("", ["--loss", "entropie"], 'Did you mean "entropy"'),
        ("", ["--loss", "error", "--query", "2 * M"], "needs a yes/no query"),
        ("", ["--frontier", "--price", 2], "Leave out"),
    ],
)
def test_bad_input_gets_a_message_that_names_it(cli, tmp_path, keys, arguments, words):
    path = tmp_path / "study.toml"
    path.write_text(f'graph = "X -> M -> Y"\nquery = "{EFFECT}"\ngiven = "X==1"\n[nodes.M]\n{keys}')
    run = cli("plan", path, *arguments)
    assert (run.status, run.out) == (2, "")
    assert words in said(run.err)
