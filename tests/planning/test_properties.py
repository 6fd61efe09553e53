from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from dsep.design.planning import undominated
from dsep.design.value import case as cases
from dsep.design.value import joints
from dsep.design.value.sets import Costs, affordable_sets
from tests.planning.twins import Exhaustive, budgets, documents, reference, studies, walked

losses = st.sampled_from(["variance", "entropy", "error"])
prices = st.sampled_from([None, 3, 20])


def open_question(study, loss="variance"):
    """The twin of a study that is not settled; with the variance, if `loss` does not suit."""
    answer = study.answer()
    assume(not answer.settled)
    return Exhaustive(study, loss if answer.is_yes_no or loss != "error" else "variance")


@given(studies(), budgets, prices, losses)
def test_the_plan_equals_exhaustive_search_and_its_figures_are_those_of_its_tree(
    study, budget, price, loss
):
    twin = open_question(study, loss)
    rate = twin.risk(frozenset())[1] / price if price else 0.0
    plan = study.plan(budget, price=price, loss=twin.kind)
    total = plan.expected_loss + rate * plan.expected_cost
    assert (total, plan.expected_cost) == pytest.approx(twin.best(budget, rate), abs=1e-9)
    assert total <= plan.bundle.expected_loss + rate * plan.bundle.cost + 1e-12
    variance, cost, dearest = walked(study, plan.tree)
    assert (variance, cost) == pytest.approx((plan.expected_variance, plan.expected_cost), abs=1e-9)
    assert budget is None or dearest <= budget + 1e-9
    assert plan.recommendation()[:20] in repr(plan)


@given(studies(), budgets, losses)
def test_sets_and_the_best_bundle_equal_enumeration_and_more_never_teach_less(study, budget, loss):
    twin = open_question(study, loss)
    expected = twin.bundles(budget)
    scores = {s.clues: s for s in study.rank(9, budget=budget, loss=twin.kind).scores}
    found = {clues: score.expected_loss for clues, score in scores.items()}
    assert {(): expected[()], **found} == pytest.approx(expected, abs=1e-9)
    for a, b in product(scores, repeat=2):
        assert not set(a) < set(b) or scores[a].learning <= scores[b].learning + 1e-11
    least, bundle = min(expected.values()), study.best_bundle(budget, loss=twin.kind)
    tied = [clues for clues, left in expected.items() if left < least + 1e-13]
    assert bundle.clues in tied
    assert bundle.cost == pytest.approx(min(map(twin.cost, tied)))


@given(studies(max_nodes=3, max_values=2), budgets)
def test_the_frontier_holds_just_the_plans_that_no_plan_beats(study, budget):
    # A clue that is screened out could serve only as a coin to toss.
    study = study.replace(clues=study.plan(budget).problem.clues)
    assume(np.prod([len(study.model.nodes[clue].clue.reports) for clue in study.clues]) <= 12)
    every = np.array(sorted(open_question(study).front(budget)))
    frontier = study.frontier(budget)
    points = np.array([(tree.expected_cost, tree.expected_loss) for tree in frontier.plans])
    assert frontier.kind == "all"
    assert (np.diff(points, axis=0) * [1, -1] > 0).all()
    assert all(np.isclose(every, point, atol=1e-9).all(axis=1).any() for point in points)
    assert all((points <= plan + 1e-9).all(axis=1).any() for plan in every)


def test_beyond_small_studies_the_frontier_is_the_hull_and_says_so(monkeypatch):
    study = documents(4)
    whole = study.frontier()
    monkeypatch.setattr(undominated, "MAX_FRONTIER_SUMS", 10)
    hull = study.frontier()
    corners = [t.expected_cost for t, on in zip(whole.plans, whole.on_hull, strict=True) if on]
    assert [tree.expected_cost for tree in hull.plans] == pytest.approx(corners)
    assert len(hull.plans) < len(whole.plans)
    assert hull.kind == "hull"
    assert "convex hull only" in " ".join(repr(hull).split())
    monkeypatch.setattr(undominated, "MAX_HULL_STATES", 1)
    assert documents(6).frontier().kind == "part of hull"


@given(studies(max_nodes=3), budgets)
def test_every_evidence_state_has_its_answer_and_an_optimal_next_step(study, budget):
    twin, states = open_question(study), study.evidence_states(budget)
    for cell in np.ndindex(states.chance.shape):
        axes = zip(states.clues, states.reports, cell, strict=True)
        found = frozenset((clue, reports[at]) for clue, reports, at in axes if at < len(reports))
        chance, risk = twin.risk(found)
        assert (states.chance[cell], states.spent[cell]) == pytest.approx(
            (chance, twin.cost(dict(found)))
        )
        assert states.possible[cell] == (chance > 0)
        if chance:
            assert states.answer[cell] == pytest.approx(twin.weights(found) @ twin.values / chance)
            assert states.variance[cell] == pytest.approx(risk / chance)
        if states.next[cell] >= 0:
            options = {clue: following for clue, _, following in twin.searches(found, budget)}
            following = options[states.clues[states.next[cell]]]
            risk = sum(twin.best(budget, 0.0, state)[0] for state in following)
        assert risk == pytest.approx(twin.best(budget, 0.0, found)[0], abs=1e-9)


@given(st.lists(st.integers(0, 4), max_size=7), st.integers(0, 12))
def test_affordable_sets_are_all_listed_with_their_subsets(costs, cap):
    layers = affordable_sets(
        Costs(np.array(costs, float), np.full(len(costs), -1), np.zeros(len(costs))), cap
    )
    every = (s for k in range(8) for s in combinations(range(len(costs)), k))
    listed = [tuple(row) for layer in layers for row in layer.members.tolist()]
    assert sorted(listed) == sorted(s for s in every if sum(costs[at] for at in s) <= cap)
    for smaller, layer in pairwise(layers):
        for place, rows in enumerate(layer.without.T):
            assert (smaller.members[rows] == np.delete(layer.members, place, axis=1)).all()


@pytest.mark.parametrize("shared", [1, 16])
def test_many_passes_give_what_one_table_gives(monkeypatch, shared):
    def figures():
        sets = {s.clues: s.expected_variance for s in study.rank(3).scores}
        return {**sets, "plan": study.plan(12).expected_variance}

    study = reference("audit")
    expected = figures()
    monkeypatch.setattr(joints, "MAX_ONE_TABLE_FINDINGS", 1)
    monkeypatch.setattr(joints, "MAX_SHARED_FINDINGS", shared)
    assert figures() == pytest.approx(expected, abs=1e-12)


def test_a_perfect_source_equals_no_source():
    study = reference("audit")
    model = study.model
    for clue in study.clues:
        model = model.with_node(clue, source={"sensitivity": 1, "false_positive": 0})
    for findings in ({}, {"B": 1}):
        plain, told = (study.replace(model=m, findings=findings) for m in (study.model, model))
        a, b = plain.plan(12), told.plan(12)
        assert (a.expected_variance, a.expected_cost) == pytest.approx(
            (b.expected_variance, b.expected_cost)
        )
        assert [row["next"] for row in a.rows()] == [row["next"] for row in b.rows()]


def test_with_draws_the_plan_is_made_on_the_pooled_tables(monkeypatch):
    study = reference("book_democracy")
    study = study.replace(draws=study.model.draw(9, seed=1))
    table = study.case().tabulate(together=study.clues).pooled().joint[0].reshape(2, -1)
    variance = (table.prod(axis=0) / table.sum(axis=0)).sum()
    assert study.plan().expected_variance == pytest.approx(variance)
    monkeypatch.setattr(cases, "BATCH_CELLS", 8)
    assert study.plan().expected_variance == pytest.approx(variance)
    assert study.rank(2).best.expected_variance == pytest.approx(variance)
