"""Verdicts, order, wording, and sizes at the edge."""

import math
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest

from dsep import DsepError, Graph, LimitError
from dsep.design import ImpossibleEvidence, Model, Study

EFFECT = "Y[X=1] > Y[X=0]"


def verdicts(graph, query, given=None, **keys):
    study = Study(Model(graph, signs="+"), query, given, **keys)
    return {score.clues[0]: score.verdict for score in study.rank().scores}


def test_each_verdict_is_given_where_it_applies():
    found = verdicts("X -> M -> Y -> K", EFFECT, "X==1 & Y==1", clues=["X", "M", "K"])
    assert found == {"M": "informative", "K": "separated", "X": "observed"}


@pytest.mark.parametrize(
    ("query", "thetas"),
    [(EFFECT, "MY"), ("Y[M=1]", "Y"), ("Y[M=M[X=0]]", "MY"), ("Y", "MXY"), ("Y[Y=1]", "")],
)
def test_the_theta_set_comes_from_the_query(query, thetas):
    assert Model("X -> M -> Y").case(query).screen(()).query == {f"theta_{n}" for n in thetas}


@pytest.mark.parametrize("given", ["Z==Y", "Y==1 | Z==0", "Z == Y[X=1]"])
def test_a_compound_given_opens_paths_as_an_observed_collider_does(given):
    assert verdicts("X -> Y; Z", EFFECT)["Z"] == "separated"
    assert verdicts("X -> Y; Z", "Y[X=1]", given)["Z"] == "informative"


def test_a_node_that_is_only_narrowed_down_blocks_nothing_and_is_still_a_clue():
    model = Model("X -> Y -> K", signs="+").with_node("Y", values=[0, 1, 2])
    scores = Study(model, EFFECT, "X==1 & Y>0").rank().scores
    assert [(s.clues, s.verdict) for s in scores] == [
        (("Y",), "informative"),
        (("K",), "informative"),
    ]


def test_ties_go_to_the_cheaper_clue_and_then_by_name():
    model = Model("{X A B C} -> Y", signs="+").with_node("A", cost=2)
    ranking = Study(model, EFFECT, "X==1 & Y==1").rank()
    assert [score.clues[0] for score in ranking.scores] == ["B", "C", "A"]


def test_the_frame_has_a_row_a_clue_with_learning_per_cost():
    frame = Study.example("democracy").rank().to_frame()
    assert frame.clues.tolist() == [("P",), ("M",)]
    assert frame.learning.tolist() == pytest.approx(1 - frame.expected_variance / 0.1113626075147)
    assert frame.learning_per_cost.tolist() == pytest.approx(frame.learning / [1.5, 1])


def test_latent_nodes_are_never_offered():
    assert "M" not in verdicts("X -> M -> Y; M [latent]", EFFECT)


def test_a_settled_query_is_said_to_be_settled():
    ranking = Study(Model("X -> M -> Y", signs="+"), EFFECT, "X==1 & Y==0").rank()
    assert ranking.answer.settled
    assert ranking.best is None
    assert "already settled" in ranking.recommendation()


def test_impossible_evidence_is_named():
    model = Model("X -> M -> Y").keep("M", "M = X")
    with pytest.raises(ImpossibleEvidence, match=r"no chance to M==0 beside X==1\. Check"):
        model.query("Y", "X==1 & M==0 & Y==1")
    with pytest.raises(ImpossibleEvidence, match="X==0 beside X==1"):
        model.query("Y", "X==1 & X==0")


CHAIN = ["X", *(f"M{place}" for place in range(998)), "Y"]


@pytest.fixture(scope="module")
def chain():
    return Model(Graph(pairwise(CHAIN)), signs="+")


def test_a_chain_of_a_thousand_observed_nodes_does_not_underflow(chain):
    everything = " & ".join(f"{node}==1" for node in CHAIN)
    assert math.log2(chain.query(EFFECT, everything).value) == pytest.approx(-999)
    assert chain.query("Y[M997=0]", everything).value == pytest.approx(0.5)


def test_evidence_too_unlikely_for_a_float_is_still_possible(chain):
    assert chain.query("Y", given=EFFECT).value == pytest.approx(0.5)  # its chance is 3**-999


def test_a_cause_of_a_thousand_observed_effects_does_not_underflow():
    signs = [f"K{place}" for place in range(1200)]
    model = Model(Graph([("X", node) for node in [*signs, "Y"]]), signs="+").keep("Y", "Y = X")
    assert model.query("X", " & ".join(f"{node}==1" for node in signs) + " & Y==0").value == 0


def test_a_model_too_wide_is_refused_before_allocating_and_names_the_nodes():
    cells = [(row, column) for row in range(24) for column in range(24)]
    edges = [(f"N{r}_{c}", f"N{r + dr}_{c + 1 - dr}") for r, c in cells for dr in (0, 1)]
    study = Study(Model(Graph(edges), signs="+"), "N23_24[N0_0=1] > N23_24[N0_0=0]")
    tracemalloc.start()
    with pytest.raises(LimitError, match=r"too wide.*N\d+_\d+, N\d+_\d+.*Remove arrows"):
        study.rank()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


def test_a_fallible_report_on_a_collider_opens_the_path_through_it():
    model = Model("X -> Y", signs="+").with_node("Y", source={"false_positive": 0.1})
    assert Study(model, EFFECT).rank().scores[0].verdict == "separated"
    assert Study(model, EFFECT, findings={"Y": 1}).rank().best.clues == ("X",)


def test_a_counterfactual_given_links_the_types_that_decide_it():
    graph, given = "X -> Y; A -> B", "Y[X=1] == B[A=1]"
    assert verdicts(graph, "Y[X=1]", "A==1")["B"] == "separated"
    assert verdicts(graph, "Y[X=1]", f"A==1 & {given}")["B"] == "informative"
    # Once B is seen, only its type can carry the news to A.
    assert verdicts(graph, "Y[X=1]", "B==1 & Y[X=1] == B[A=0]")["A"] == "informative"


def test_a_query_too_unlikely_for_a_float_is_not_called_settled(chain):
    answer = chain.query(EFFECT, "X==1 & Y==1")
    assert not answer.settled
    assert "<1e-300" in answer.sentence()


def test_an_answer_over_draws_states_an_error_that_covers_the_truth():
    study = Study.example("democracy")
    exact = study.answer()
    drawn = study.replace(draws=study.model.draw(400, seed=1)).rank()
    assert exact.error == 0 < abs(drawn.answer.value - exact.value) < drawn.answer.error < 0.03
    assert "Monte Carlo error" in drawn.answer.sentence()


def advice(model, query=EFFECT):
    return " ".join(str(Study(model, query, "X==1 & Y==1").rank()).split())


def test_a_worthless_ranking_names_its_real_cause():
    assert "Declaring K <-> Y changes nothing" in advice(Model("X -> Y; Y <-> K", signs="+"))
    assert "No path of arrows leads from Y to X" in advice(Model("X -> M -> Y"), "te(Y, X)")
    unsigned = Model("X -> M -> Y", signs="+", nodes={node: {"signs": "?"} for node in "MY"})
    assert 'signs = { "X" = "+" }' in advice(unsigned)
    assert "--signs" not in advice(unsigned)


@pytest.mark.parametrize("value", ["nothing", "Nothing"])
@pytest.mark.parametrize("typed", ["nothing", "NOTHING"])
def test_a_value_called_nothing_is_a_finding_like_any_other(value, typed):
    model = Model("X -> M -> Y", signs="+").with_node("M", values=[value, "some"])
    assert Study(model, EFFECT, "X==1 & Y==1", findings={"M": typed}).answer().value == 0
    with pytest.raises(DsepError, match="Rename that value"):
        model.with_node("M", source={"availability": 0.5})


def test_each_cure_for_a_flat_node_of_many_causes_works():
    graph = f'graph = "{{{" ".join("ABCDEFGHIJKLMNOPX")}}} -> Y"\n[nodes.Y]\n'
    question = {"query": EFFECT, "given": "X==1 & Y==1"}
    advice = str(Study.parse(graph, **question).rank())
    lines = [line for line in advice.splitlines() if "  # " in line]
    assert len(lines) == 3
    assert "--signs" not in advice
    assert all(Study.parse(graph + line, **question).rank().scores for line in lines)


def test_a_clue_that_moves_a_tiny_answer_is_not_said_to_leave_it_alone():
    chain = Model(" -> ".join(f"N{place}" for place in range(30)), signs="+")
    ranking = Study(chain, "N29[N0=1] > N29[N0=0]", "N0==1 & N29==1", clues="N1").rank()
    assert "can move the answer" in ranking.reason(ranking.scores[0])


def test_a_budget_without_a_size_ranks_every_set_that_it_buys():
    audit = Study.example("audit")
    assert audit.rank(budget=np.float32(6)).best.clues == audit.best_bundle(6).clues
    assert len(audit.rank(1, budget=6).best.clues) == 1


def test_evidence_states_are_a_table_too():
    states = Study(Model("X -> M -> Y", signs="+"), EFFECT, "X==1 & Y==1").evidence_states()
    frame = states.to_frame()
    assert frame.found.tolist() == [{}, {"M": 1}, {"M": 0}]
    assert frame.answer.tolist() == pytest.approx([0.2, 0.25, 0])
    assert frame.next[0] == "M"
    assert "none yet" in str(states)
