"""Rival theories, and questions of which value holds."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import dsep
import dsep.strategies
from dsep import DsepError
from dsep.design import ImpossibleEvidence, Model, Study, strategies

EFFECT, GIVEN = "Y[X=1] > Y[X=0]", "X==1 & Y==1"
GRAPHS = {"chain": "X -> M -> Y; K", "direct": "X -> Y -> K; M", "fork": "M -> {X Y}; K"}


def rivals(query=EFFECT, order=GRAPHS, **keys):
    theories = {name: {"graph": GRAPHS[name], "weight": len(name)} for name in order}
    return Study(Model("X; M; Y; K", signs="+"), query, GIVEN, theories=theories, **keys)


def learning(study, size=2, **options):
    return {frozenset(each.clues): each.learning for each in study.rank(size, **options).scores}


@given(strategies.studies(max_nodes=4), st.sampled_from([["a"], ["a", "b"]]))
def test_one_theory_or_two_alike_equal_no_theories(study, names):
    same = study.replace(theories={name: {} for name in names})
    assert same.answer().value == pytest.approx(study.answer().value, abs=1e-9)
    assert learning(same) == pytest.approx(learning(study), abs=1e-9)


@given(st.lists(dsep.strategies.dags(min_nodes=4, max_nodes=4), min_size=2, max_size=3), st.data())
def test_a_clue_that_the_screen_sets_aside_teaches_nothing_about_the_mixture(graphs, data):
    nodes = graphs[0].nodes
    assume(all(set(graph.nodes) == set(nodes) for graph in graphs))
    x, y, seen = data.draw(st.permutations(nodes))[:3]
    query = data.draw(st.sampled_from(["theory", f"{y}[{x}=1] > {y}[{x}=0]"]))
    theories = {
        f"t{at}": Model(graph.replace(latent=()), signs="+") for at, graph in enumerate(graphs)
    }
    case = Study(None, query, f"{seen}==1", theories=theories).case()
    unseen = [node for node in nodes if node != seen]
    tables, screen = case.pooled(unseen), case.screen(unseen)
    for clue in unseen:
        if not screen.is_connected(clue):
            assert case.scale(tables).learning(tables.each[clue][0]) == 0


@pytest.mark.parametrize("query", [EFFECT, "theory", 'theory == "fork"'])
def test_the_order_of_theories_changes_nothing(query):
    one, other = rivals(query), rivals(query, list(GRAPHS)[::-1])
    assert other.answer().sentence() == one.answer().sentence()
    assert learning(other) == pytest.approx(learning(one))
    assert other.plan(2).learning == pytest.approx(one.plan(2).learning)


def test_the_evidence_moves_the_weights_by_bayes_rule():
    answer = rivals(findings={"K": 1}).answer()
    models = {name: Model(graph, signs="+") for name, graph in GRAPHS.items()}
    chances = {name: model.query(f"{GIVEN} & K==1").value for name, model in models.items()}
    odds = {name: len(name) * chance for name, chance in chances.items()}
    for row in answer.theories.standings:
        assert row.before == pytest.approx(len(row.theory) / 15)
        assert row.after == pytest.approx(odds[row.theory] / sum(odds.values()))
        assert row.answer == pytest.approx(
            models[row.theory].query(EFFECT, f"{GIVEN} & K==1").value
        )
    assert answer.value == pytest.approx(sum(r.after * r.answer for r in answer.theories.standings))
    for a, b, decibels in answer.theories.contests():
        assert decibels == pytest.approx(10 * math.log10(chances[a] / chances[b]))


def test_a_clue_that_is_separated_in_each_theory_can_teach_by_telling_them_apart():
    study = rivals()
    assert all(learning(study.under(name))[frozenset("K")] == 0 for name in GRAPHS)
    assert learning(study)[frozenset("K")] > 1e-3
    (row,) = (row for row in study.verdicts().rows() if row["clues"] == ("K",))
    assert (row["connected_under"], row["tells_theories_apart"]) == ((), True)


def test_each_theory_has_its_own_best_clue_and_what_the_advice_costs_it():
    study = rivals(clues=["K", "M"])
    ranking = study.rank()
    for dissent in ranking.dissents:
        own = study.under(dissent.theory).rank()
        assert dissent.best == (own.best.clues if own.best else ())
        advised = learning(study.under(dissent.theory))[frozenset(ranking.best.clues)]
        assert dissent.regret == pytest.approx(dissent.learning - advised)


def test_a_finding_that_one_theory_forbids_rules_out_that_theory_and_says_so():
    memo = {"about": "theory", "chances": {"a": 0, "b": 0.5, "c": 0.25}}
    keys = {"theories": {name: {} for name in "abc"}, "evidence": {"memo": memo}}
    study = Study(None, "theory", **keys, findings={"memo": 1})
    assert study.answer().chances == pytest.approx({"a": 0, "b": 2 / 3, "c": 1 / 3})
    assert "a is ruled out: it gives no chance to the finding memo=1" in str(study.rank())
    with pytest.raises(ImpossibleEvidence, match="No theory gives any chance to the finding memo"):
        study.replace(given='theory == "a"').answer()


def test_theories_come_inline_and_from_other_files_over_the_keys_at_the_top(tmp_path):
    Model("X -> Y", nodes={"Y": {"strengths": {"X": 0.5}}}).save(tmp_path / "strong.toml")
    (tmp_path / "study.toml").write_text(
        f'graph = "X -> Y"\nquery = "{EFFECT}"\nsigns = "+"\n'
        '[nodes.Y]\nlabel = "Peace"\nshares = { "01" = 0.9 }\n'
        '[theories.top]\n[theories.file]\nstudy = "strong.toml"\nweight = 3\n'
    )
    study = Study.read(tmp_path / "study.toml")
    assert study.answer().value == pytest.approx((0.9 + 3 * 0.5) / 4)
    assert study.under("file").model.nodes["Y"].title == "Peace (Y)"
    assert Study.parse(study.to_toml()) == study


def test_a_theory_from_another_file_takes_no_belief_from_the_top(tmp_path):
    Model("X -> M -> Y").save(tmp_path / "flat.toml")
    top = 'signs = "+"\nnodes.M.strengths.X = 0.9\ntheories.flat.study = "flat.toml"'
    study = Study.parse(top, folder=tmp_path, query=EFFECT, given=GIVEN)
    assert study.answer().value == pytest.approx(0.25)


def test_with_data_each_theory_is_fitted_and_keeps_its_weight():
    cases = pd.DataFrame({"X": [0, 1], "Y": [0, 1], "count": [50, 50]})
    study = Study(None, "te(X, Y)", theories={"on": Model("X -> Y"), "off": Model("X; Y")})
    answer = study.fit(cases, seed=1).answer()
    assert [row.after for row in answer.theories.standings] == pytest.approx([0.5, 0.5])
    assert answer.value == pytest.approx(0.5 * 0.96, abs=0.015)
    assert 0 < answer.error < 0.005


def test_the_error_over_rivals_draws_is_their_real_spread():
    study = rivals()
    models = {name: theory.model for name, theory in study.theories.items()}
    answers = [
        study.replace(
            draws={n: m.draw(200, seed=10 * s + len(n)) for n, m in models.items()}
        ).answer()
        for s in range(40)
    ]
    stated, spread = np.mean([a.error for a in answers]), np.std([a.value for a in answers])
    assert stated == pytest.approx(spread, rel=0.35)


def test_a_family_can_be_the_theories():
    family = dsep.clue_family(1)
    study = Study(Model("X; Y; K; Q", signs="+"), "Q==1", GIVEN, theories=family, clues="K")
    assert len(study.theories) == 34
    assert study.rank().best.clues == ("K",)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"theories": {"a": {}, "b": {"graph": "X"}}}, 'theories.b, query: "Y" is not a node'),
        ({"theories": {"a": {"weight": 0}, "b": {"weight": 0}}}, "a and b all have the weight 0"),
        ({"theories": {"a": {"wieght": 2}}}, 'theories.a: "wieght" is not a key here'),
        ({"theories": {"a": {"maybe": {"Y -> X": 0.5}}}}, 'theories.a, maybe."Y -> X": The graph'),
        (
            {"theories": {"a": {}, "b": {"graph": "X -> Y; K"}}, "clues": "K"},
            "theories.a: K is not",
        ),
        (
            {"theories": {"a": {}, "b": {}}, "given": 'theory == "c"'},
            '"c" is not a value of theory',
        ),
        ({"theories": {"a": {}, "b": {}}, "given": "theory"}, "must be true or false"),
    ],
)
def test_a_faulty_theory_is_named(keys, message):
    with pytest.raises(DsepError, match=re.escape(message)):
        Study(Model("X -> Y"), EFFECT, **keys)


def test_rivals_that_list_a_which_questions_values_differently_are_refused():
    orders = {"a": ["x", "y"], "b": ["y", "x"]}
    theories = {name: Model("H").with_node("H", values=order) for name, order in orders.items()}
    with pytest.raises(DsepError, match=r"theories\.b: H has other values here"):
        Study(None, "H", theories=theories)


def test_a_named_case_moves_the_weights_by_how_well_the_other_cases_predict_it():
    cases = pd.DataFrame({"case": list("abcd"), "X": [1, 1, 1, 0]})
    theories = {"light": Model("X", alpha=1), "firm": Model("X", alpha=1000)}
    answer = Study(None, "theory", theories=theories).fit(cases, case="d", seed=1).answer()
    assert answer.chances["light"] == pytest.approx(0.2 / 0.7, abs=0.02)


def test_work_that_needs_one_model_asks_for_one():
    with pytest.raises(DsepError, match=re.escape("Pick one, as with study.under('chain')")):
        rivals().causal_types()


@pytest.mark.parametrize("loss", ["variance", "entropy", "error"])
def test_no_order_of_named_values_changes_a_which_question(loss):
    def ranked(values):
        model = Model("H").with_node("H", values=values)
        item = {"about": "H", "chances": {"a": 0, "b": 1, "c": 0}}
        return Study(model, "H", evidence={"proof": item}).rank(loss=loss)

    middle, end = ranked(["a", "b", "c"]), ranked(["b", "c", "a"])
    assert middle.best.learning == pytest.approx(end.best.learning)
    assert middle.best.learning >= 0.5 - 1e-12
    assert middle.answer.variance == pytest.approx(2 / 3)
    assert middle.best.findings[1].likeliest == "b"
