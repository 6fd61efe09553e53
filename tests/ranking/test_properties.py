"""The engine and the screen against full enumeration, on random studies."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsep import Graph
from dsep.design import Model, Study
from dsep.design.inference import elimination, ordering
from dsep.design.model.beliefs import listed, summing
from dsep.design.strategies import studies
from tests.oracle import Enumeration


def assert_equals_enumeration(study):
    ranking, case, oracle = study.rank(), study.case(), Enumeration(study.model)
    answer = ranking.answer
    assert (answer.value, answer.variance) == pytest.approx(oracle.answer(case), abs=1e-10)
    for score in ranking.scores:
        expected = oracle.expected_variance(case, score.clues)
        assert score.expected_variance == pytest.approx(expected, abs=1e-10), score


@settings(max_examples=2 * settings().max_examples)
@given(studies())
def test_the_engine_equals_enumeration(study):
    assert_equals_enumeration(study)


@given(studies(max_nodes=4))
def test_diagrams_counting_and_the_careful_order_equal_enumeration_too(study):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(summing, "SMALL_TABLE", 0)
        patch.setattr(summing, "DIAGRAM_OVERHEAD", 0)
        patch.setattr(listed, "FEW_TYPES", 0)
        patch.setattr(ordering, "CHEAP_CELLS", -(10**9))
        assert_equals_enumeration(study)


@given(studies(max_nodes=4), st.integers(0, 99))
def test_each_draw_equals_enumeration_and_draws_pool_by_the_chance_of_the_evidence(study, seed):
    model = study.model
    names = [name for name, node in model.nodes.items() if node.beliefs.types]
    draws = model.draw(3, seed=seed, nodes=names)
    case = study.replace(draws=draws).case()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(elimination, "BATCH_CELLS", 1)
        tables = case.tabulate()
    weights = []
    for draw in range(3):
        oracle = Enumeration(model, {name: each[draw] for name, each in draws.shares.items()})
        weights.append(oracle.weights(case.evidence))
        assert np.exp(tables.log_evidence[draw]) == pytest.approx(weights[-1].sum())
        assert tables.joint[draw] @ tables.values == pytest.approx(oracle.answer(case)[0])
    pooled = np.average(oracle.value(case.query), weights=sum(weights))
    assert study.replace(draws=draws).answer().value == pytest.approx(pooled)


@settings(max_examples=2 * settings().max_examples)
@given(studies(max_nodes=6, max_values=2), st.integers(0, 99))
def test_a_separated_clue_teaches_nothing_under_random_beliefs(study, seed):
    model, case = study.model, study.case()
    names = [name for name, node in model.nodes.items() if node.beliefs.types]
    draw = model.draw(1, seed=seed, nodes=names).shares
    oracle = Enumeration(model, {name: shares[0] for name, shares in draw.items()})
    for score in study.rank().scores:
        if score.verdict == "separated":
            expected = oracle.expected_variance(case, score.clues)
            assert expected == pytest.approx(oracle.answer(case)[1], abs=1e-12)


def figures(study):
    return {score.clues[0]: score.expected_variance for score in study.rank().scores}


@given(studies(), st.randoms())
def test_reordering_edges_changes_no_answer(study, random):
    statements = [*study.model.graph.to_statements().split("; "), *study.model.graph.nodes]
    random.shuffle(statements)
    shuffled = study.replace(model=study.model.replace(graph="\n".join(statements)))
    assert shuffled.rank().scores == study.rank().scores


@given(studies(), st.randoms())
def test_renaming_changes_no_answer_once_parents_and_order_are_stated(study, random):
    nodes = study.model.graph.nodes
    study = study.replace(model=study.model.replace(order=nodes))
    names = {
        old: f"n{new}" for old, new in zip(nodes, random.sample(range(9), len(nodes)), strict=True)
    }
    text = re.sub(rf"\b({'|'.join(nodes)})\b", lambda old: names[old[0]], study.to_toml())
    renamed = {names[clue]: variance for clue, variance in figures(study).items()}
    assert figures(Study.parse(text)) == pytest.approx(renamed, abs=1e-12)


@given(studies())
def test_findings_average_to_the_answer_and_each_equals_conditioning_on_it(study):
    ranking = study.rank()
    for score in ranking.scores[:1]:
        for finding in score.findings:
            after = study.replace(findings={score.clues[0]: finding.found[0]})
            assert finding.answer == pytest.approx(after.answer().value)
        if score.findings:
            mean = sum(finding.chance * finding.answer for finding in score.findings)
            assert mean == pytest.approx(ranking.answer.value)


def test_the_ranker_screens_on_the_types_not_on_hidden_common_causes():
    graph = Graph.parse("A -> B; M -> Y; A <-> B; B <-> Y")
    model = Model(graph).with_when("B", {"A": "1"}, shares={"11": 0.9})
    model = model.with_when("Y", {"B": "11"}, shares={"01": 0.9})
    assert Study(model, "Y[M=1] > Y[M=0]", clues="A").rank().best.clues == ("A",)
