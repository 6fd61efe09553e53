"""Plans for items of evidence: trips, informants, a confidence to stop at, and rival theories."""

import json
import math
from functools import cache

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from dsep import DsepError
from dsep.design import Model, Study
from dsep.design.planning import greedy, lattice, predictive, shortlist
from dsep.design.planning.problem import Problem
from dsep.progress import quietly
from tests.evidence.twin import Reports, studies_with_items
from tests.planning.test_plans import said
from tests.planning.twins import EFFECT, REFERENCE, Exhaustive, budgets, reference


class WithItems(Exhaustive):
    """Tries every plan on the list of all causal types, states of the informant and reports."""

    def __init__(self, study, until=None):
        reports, self.items, self.kind = Reports(study), study.spec.evidence, "variance"
        types, *contents = np.nonzero(reports.joint)
        self.values, self.until = reports.values[types], until
        self.start = reports.joint[types, *contents] / reports.joint.sum()
        self.is_paid = any(self.items[name].trip for name in study.findings)
        self.costs, self.likelihoods = {}, {}
        for (name, item), content in zip(self.items.items(), contents, strict=True):
            if name not in study.findings:
                self.costs[name] = item.cost
                found = {level: item.availability * (content == level) for level in (0, 1)}
                self.likelihoods[name] = {**found, "nothing": 1 - item.availability}
        self.risk, self.best, self.front = map(cache, (self.risk, self.best, self.front))

    def cost(self, clues):
        travels = not self.is_paid and any(self.items[clue].trip for clue in clues)
        return super().cost(clues) + 1.5 * travels

    def is_confident(self, found):
        weights = self.weights(found)
        most = max(weights[self.values == value].sum() for value in set(self.values))
        return self.until is not None and most >= self.until * weights.sum()

    def risk(self, found):
        chance, risk = super().risk(found)
        return chance, 0.0 if self.is_confident(found) else risk


def chain(items, **keys):
    """Items about the mediator of a chain, each as (sensitivity, cost, trip)."""
    evidence = {
        name: {"about": "M", "sensitivity": hit, "false_positive": 1 - hit, "cost": cost, "trip": t}
        for name, (hit, cost, t) in items.items()
    }
    return Study(Model("X -> M -> Y", signs="+"), EFFECT, "X==1 & Y==1", evidence=evidence, **keys)


def on_trips(**keys):
    items = {"a": (0.9, 1, "far"), "b": (0.8, 1, None), "c": (0.7, 0, "far"), "d": (0.6, 1, None)}
    return chain(items, trips={"far": {"cost": 3}}, **keys)


def past_the_exact_range(monkeypatch):
    monkeypatch.setattr(lattice, "MAX_EXACT_STATES", 3)
    monkeypatch.setattr(shortlist, "MAX_SHORTLIST_STATES", 1)


@given(studies_with_items(3), budgets, st.sampled_from([None, 30]), st.sampled_from([None, 0.7771]))
def test_a_plan_with_trips_and_informants_equals_exhaustive_search(study, budget, price, until):
    assume(not study.answer().settled)
    twin, plan = WithItems(study, until), study.plan(budget, price=price, until=until)
    rate = study.answer().variance / price if price else 0.0
    unsure = cost = confident = 0.0
    for row in plan.records():
        found = frozenset(row.found.items())
        chance, risk = twin.risk(found)
        assert (row.chance, row.spent) == pytest.approx((chance, twin.cost(row.found)))
        assert row.spent <= (math.inf if budget is None else budget) + 1e-9
        assert row.next is None or not twin.is_confident(found)
        if row.next is None:
            unsure, cost = unsure + risk, cost + chance * row.spent
            confident += chance * twin.is_confident(found)
    assert (unsure + rate * cost, cost) == pytest.approx(twin.best(budget, rate), abs=1e-9)
    assert (plan.expected_cost, plan.confident or 0) == pytest.approx((cost, confident), abs=1e-9)
    assert plan.recommendation()[:20] in repr(plan)


@given(studies_with_items(2), budgets)
def test_bundles_frontiers_and_states_pay_each_trip_once(study, budget):
    assume(not study.answer().settled)
    twin, bundle = WithItems(study), study.best_bundle(budget)
    least = min(twin.bundles(budget).values())
    assert (bundle.expected_loss, bundle.cost) == pytest.approx((least, twin.cost(bundle.clues)))
    every = np.array(sorted(twin.front(budget)))
    for tree in study.frontier(budget).plans:
        assert np.isclose(every, (tree.expected_cost, tree.expected_loss)).all(axis=1).any()
    for row in study.evidence_states(budget).records():
        assert row.spent == pytest.approx(twin.cost(row.found))


@given(studies_with_items(3), budgets)
def test_a_free_trip_changes_nothing(study, budget):
    items = {name: item.updated({"trip": None}) for name, item in study.spec.evidence.items()}
    free, none = study.replace(trips={"far": {"cost": 0}}), study.replace(evidence=items, trips={})
    assert list(free.plan(budget).rows()) == list(none.plan(budget).rows())


@given(studies_with_items(3), st.sampled_from([0, 2**11]), st.data())
def test_searches_side_by_side_have_the_tables_of_each_alone(study, listed, data):
    problem = Problem.of(study.case(), study.clues)
    assume(problem.clues)
    check_tables(problem, listed, lambda count: data.draw(st.integers(-1, count - 1)))


@pytest.mark.parametrize("listed", [0, 2**11])
@pytest.mark.parametrize("name", ["theories_0", "theories_2", "maybe_0", "tables_0"])
def test_so_they_do_under_rival_theories_and_doubtful_arrows(name, listed):
    study, rng = reference(name), np.random.default_rng(1)
    check_tables(Problem.of(study.case(), study.clues), listed, lambda n: rng.integers(-1, n))


def check_tables(problem, listed, pick):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(predictive, "MAX_LISTED_STATES", listed)
        side_by_side = predictive.predictive(problem, np.random.default_rng(0))
    found, clues = np.array([[*map(pick, problem.counts)] for _ in range(3)]), problem.clues
    tables, beliefs = side_by_side.tables(found), side_by_side.beliefs(found)
    for search, row in enumerate(found):
        pairs = zip(clues, row, strict=True)
        seen = {clue: problem.case.clues[clue].reports[at] for clue, at in pairs if at >= 0}
        alone = problem.case.after(seen).tables([c for c in clues if c not in seen], (), pool=True)
        if alone.is_possible:
            assert beliefs[:, search] == pytest.approx(alone.joint[0, problem.possible])
            for clue, table in alone.each.items():
                ours = tables[:, : table.shape[-1], search, clues.index(clue)]
                assert ours == pytest.approx(table[0, problem.possible])


@given(studies_with_items(3), budgets, st.sampled_from([None, 0.7771]))
def test_past_the_exact_range_no_plan_is_worse_than_greedy(study, budget, until):
    assume(not study.answer().settled)
    twin = WithItems(study, until)

    def greedily(found, per_cost):
        options = {}
        for _, cost, following in twin.searches(found, budget):
            gain = twin.risk(found)[1] - sum(twin.risk(state)[1] for state in following)
            if gain > 1e-9:
                options[gain / max(cost, 1e-9) if per_cost else gain] = following
        if not options:
            return twin.risk(found)[1]
        return sum(greedily(state, per_cost) for state in options[max(options)])

    with pytest.MonkeyPatch.context() as patch:
        past_the_exact_range(patch)
        plan = study.plan(budget, until=until)
    ends = [row for row in plan.records() if row.next is None]
    assert plan.expected_loss == pytest.approx(sum(row.chance * row.variance for row in ends))
    assert plan.expected_cost == pytest.approx(sum(r.chance * twin.cost(r.found) for r in ends))
    assert all(row.spent <= (math.inf if budget is None else budget) + 1e-9 for row in ends)
    assert plan.bound <= study.plan(budget).expected_loss + 1e-12
    if until is None:
        left_out = 1e-3 * plan.learning * study.answer().variance + 1e-9
        assert plan.expected_loss <= min(greedily(frozenset(), k) for k in (0, 1)) + left_out
    else:
        sure = [row.chance for row in ends if twin.is_confident(frozenset(row.found.items()))]
        assert plan.confident == pytest.approx(sum(sure))


def test_simulated_figures_are_unbiased_and_their_errors_are_not_too_small(monkeypatch):
    study = reference("levy")
    problem = Problem.of(study.case(), study.clues[12:], budget=11, until=0.85)
    tables = predictive.predictive(problem, np.random.default_rng(0))

    def figures(seed):
        tree, errors, _ = greedy.greedy_plans(
            problem, tables, np.random.default_rng(seed), quietly
        )[0]
        return problem.learning(tree.expected_loss), tree.expected_cost, tree.confident, *errors[:3]

    exact = np.array(figures(0))
    assert not exact[3:].any()
    monkeypatch.setattr(greedy, "SEARCHES", range(8, 9))
    monkeypatch.setattr(greedy, "SEARCHES_TO_COMPARE", 10**9)
    runs = np.array([figures(seed) for seed in range(60)])
    spread = runs[:, :3].std(axis=0)
    assert (abs(runs[:, :3].mean(axis=0) - exact[:3]) < 4 * spread / math.sqrt(60)).all()
    assert (runs[:, 3:].mean(axis=0) > 0.7 * spread).all()


def test_on_levy_the_plan_is_within_two_points_of_its_bound():
    study = reference("levy")
    plan = study.plan(30)
    assert 0.18 < plan.learning < plan.problem.learning(plan.bound) < plan.learning + 0.02
    assert plan.tree.clue == study.rank().best.clues[0]
    assert "Its expected figures are simulated" in said(plan)
    row = max(plan.records(), key=lambda row: len(row.found))
    assert row.answer == pytest.approx(study.replace(findings=row.found).answer().value)


def test_with_draws_a_wide_plan_rests_on_sampled_states_and_says_so(monkeypatch):
    study = reference("audit")
    study = study.replace(draws=study.model.draw(20, seed=1))
    exact = study.plan(12)
    past_the_exact_range(monkeypatch)
    monkeypatch.setattr(predictive, "MAX_LISTED_STATES", 0)
    monkeypatch.setattr(predictive, "SAMPLED_STATES", 100)
    assert "rest on a sample of 100 states" in said(study.plan(12))
    monkeypatch.setattr(predictive, "SAMPLED_STATES", 2**13)
    assert 0.8 * exact.learning < study.plan(12).learning <= exact.learning + 1e-12


def test_where_order_is_free_the_most_useful_clue_comes_first():
    plan = chain({"a": (0.6, 1, None), "b": (0.9, 5, None), "c": (0.7, 2, None)}).plan()
    assert "Look for b, c and a, then stop" in said(plan)


def test_the_outline_leaves_out_a_clue_that_adds_next_to_nothing():
    study = chain({"a": (0.501, 7, None), "b": (0.9, 1, None)})
    plan = study.plan()
    assert "Look for b, then stop" in said(plan)
    assert "add next to nothing" in said(plan)
    assert plan.outline.cost_left_out == pytest.approx(7)
    assert plan.learning == pytest.approx(study.rank(2).best.learning, abs=1e-12)


def test_the_outline_and_the_bundle_group_clues_by_trip():
    assert "Look for a and c on the trip far (cost 3); for b and d, then" in said(on_trips().plan())
    assert "b 1 d 1 on the trip far: 3 - a 1 - c 0" in said(on_trips().best_bundle())
    assert "for c on the trip far, then" in said(on_trips(findings={"a": 1}).plan(0))
    assert "costs 3 with its trip" in said(on_trips(clues=["a", "c"]).plan(2))


def test_a_plan_says_how_likely_it_is_to_reach_a_confidence():
    plan = on_trips().plan(until=0.85)
    assert 0 < plan.confident < 1
    assert plan.expected_cost < on_trips().plan().expected_cost
    assert "It stops at a confidence of 0.85, which it reaches with a chance of" in said(plan)
    assert "It cannot reach a confidence of 1" in said(on_trips().plan(until=1))
    assert "already has a chance of 0.8" in said(on_trips().plan(until=0.8))
    states = on_trips().evidence_states(until=0.85)
    assert (states.next[states.answer <= 0.15] == -1).all()


@pytest.mark.parametrize("until", [0, 85, -1, math.nan, "0.85", True])
def test_a_confidence_must_be_a_chance(until):
    with pytest.raises(DsepError, match="must be a chance"):
        on_trips().plan(until=until)


def test_a_which_question_names_the_likeliest_value_in_every_output():
    memo = {"about": "theory", "chances": {"norms": 0.8, "power": 0.1}}
    study = Study(query="theory", theories={"norms": {}, "power": {}}, evidence={"memo": memo})
    plan = study.plan()
    assert "If memo=1 (45%), stop: norms is likeliest (0.889)." in said(plan)
    assert [row["likeliest"] for row in plan.rows()] == ["norms", "power", "norms"]
    assert "power (0.818)" in said(study.evidence_states())
    assert not plan.dissents
    for result in (plan, plan.bundle, study.frontier()):
        assert "weight now" in said(result)


@pytest.mark.parametrize("price", [None, 4000])
def test_each_theory_says_what_it_loses_by_the_common_plan(price):
    graphs = {"a": "X -> M -> Y; X -> K; L", "b": "X -> K -> Y; K -> L; X -> M"}
    theories = {name: {"graph": graph, "signs": "+"} for name, graph in graphs.items()}
    study = Study(query=EFFECT, given="X==1 & Y==1", theories=theories)
    plan = study.plan(1, price=price)
    assert [each.theory for each in plan.dissents] == ["a", "b"]
    for theory, first, learning, regret in plan.dissents:
        own = study.under(theory)
        twin, best = Exhaustive(own), own.plan(1, price=price)
        ends = [frozenset(row.found.items()) for row in plan.records() if row.next is None]
        common = 1 - sum(twin.risk(found)[1] for found in ends) / own.answer().variance
        assert (first, learning) == (best.tree.clue, pytest.approx(best.learning))
        assert regret == pytest.approx(learning - common, abs=1e-9)
    assert max(each.regret for each in plan.dissents) > 0.01
    assert "this plan loses" in said(plan)
    assert len(json.loads(plan.to_json())["dissents"]) == 2


def test_every_result_ends_with_the_notes_on_its_answer():
    study = reference("levy").replace(clues=["IntentPlan", "PersInt"])
    for result in (study.plan(), study.best_bundle(), study.frontier(), study.evidence_states()):
        assert list(result.blocks())[-1] == study.answer().notes[-1]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["plan", "--budget", 3, "--until", 0.85], 0, "It stops at a confidence of 0.85"),
        (["plan", "--until", 85], 2, "as in --until 0.85"),
        (["plan", "--until", 0.9, "--bundle"], 2, "Leave out --until"),
        (["plan", "--until", 0.9, "--frontier"], 2, "Leave out --until"),
        (["trace", "--view", "types", "--threshold", 5], 2, "Leave out --threshold"),
        (["trace", "--view", "confidence"], 0, "weakest link"),
        (["trace", "--view", "ceiling"], 0, "findings"),
    ],
)
def test_options_are_used_or_refused(cli, arguments, status, words):
    run = cli(*arguments, REFERENCE / "evidence" / "levy.toml")
    assert run.status == status
    assert words in said(run.out + run.err)


def test_a_search_hundreds_of_steps_long_is_listed_only_so_far():
    rare = {"about": "theory", "chances": {"norms": 0.002, "power": 0}}
    evidence = {f"e{at}": rare for at in range(350)}
    plan = Study(query="theory", theories={"norms": {}, "power": {}}, evidence=evidence).plan()
    unfound = 0.998**350
    assert plan.learning == pytest.approx(1 - 2 * unfound / (1 + unfound), abs=0.02)
    assert max(len(row.found) for row in plan.records()) == greedy.MAX_LISTED_DEPTH
    assert "The plan goes on" in said(plan)
