import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsep import DsepError
from dsep.design import Model, Study
from dsep.design.tracing.probative import classic_test
from dsep.errors import LimitError
from tests.planning.twins import EFFECT, reference, studies

MEDIATION = Model("X -> M -> Y").with_shares("M", {"01": 0.4}).with_shares("Y", {"01": 0.4})
LABELS = ("00", "10", "01", "11")

# Each row: the types of X, M and Y; the data; the prior; the posterior.
UPDATES = {
    "X==1 & M==0 & Y==0": """1 00 00 X1M0Y0 .02 .1667; 1 10 00 X1M0Y0 .02 .1667;
        1 00 01 X1M0Y0 .04 .3333; 1 10 01 X1M0Y0 .04 .3333""",
    "X==1 & Y==0": """1 00 00 X1M0Y0 .02 .0833; 1 10 00 X1M0Y0 .02 .0833; 1 01 00 X1M1Y0 .04 .1667;
        1 11 00 X1M1Y0 .02 .0833; 1 01 10 X1M1Y0 .04 .1667; 1 11 10 X1M1Y0 .02 .0833;
        1 00 01 X1M0Y0 .04 .1667; 1 10 01 X1M0Y0 .04 .1667""",
    "X==1 & M==1 & Y==1": """1 01 01 X1M1Y1 .08 .4444; 1 11 01 X1M1Y1 .04 .2222;
        1 01 11 X1M1Y1 .04 .2222; 1 11 11 X1M1Y1 .02 .1111""",
    "X==1 & Y==1": """1 00 10 X1M0Y1 .02 .0769; 1 10 10 X1M0Y1 .02 .0769; 1 01 01 X1M1Y1 .08 .3077;
        1 11 01 X1M1Y1 .04 .1538; 1 00 11 X1M0Y1 .02 .0769; 1 10 11 X1M0Y1 .02 .0769;
        1 01 11 X1M1Y1 .04 .1538; 1 11 11 X1M1Y1 .02 .0769""",
}


def test_table_7_1_is_the_ambiguities_matrix_of_one_arrow():
    matrix = Study(Model("X -> Y").with_shares("Y", {"01": 0.4})).ambiguities()
    assert matrix.columns == ("theta_X", "theta_Y", "X0Y0", "X1Y0", "X0Y1", "X1Y1", "prior")
    assert [tuple(row.values()) for row in matrix.rows()] == [
        ("0", "00", 1, 0, 0, 0, pytest.approx(0.1)),
        ("1", "00", 0, 1, 0, 0, pytest.approx(0.1)),
        ("0", "10", 0, 0, 1, 0, pytest.approx(0.1)),
        ("1", "10", 0, 1, 0, 0, pytest.approx(0.1)),
        ("0", "01", 1, 0, 0, 0, pytest.approx(0.2)),
        ("1", "01", 0, 0, 0, 1, pytest.approx(0.2)),
        ("0", "11", 0, 0, 1, 0, pytest.approx(0.1)),
        ("1", "11", 0, 0, 0, 1, pytest.approx(0.1)),
    ]


def test_table_7_2_is_the_top_of_the_matrix_of_mediation():
    matrix = Study(MEDIATION).ambiguities()
    assert matrix.data_types[:6] == ("X0M0Y0", "X1M0Y0", "X0M1Y0", "X1M1Y0", "X0M0Y1", "X1M0Y1")
    assert matrix.produces[:16].tolist() == [0, 1, 2, 1, 0, 3, 2, 3, 4, 5, 2, 5, 4, 3, 2, 3]
    assert matrix.figures["prior"][:16] == pytest.approx(([0.02] * 4 + [0.04] * 2 + [0.02] * 2) * 2)


def test_table_7_3_keeps_two_types():
    matrix = Study(Model("X -> Y"), given="X==1 & Y==1").ambiguities(updated=True)
    rows = [tuple(row.values()) for row in matrix.rows()]
    assert rows == [("1", "01", 1, 1 / 8, 1 / 2), ("1", "11", 1, 1 / 8, 1 / 2)]


@pytest.mark.parametrize("data", UPDATES)
def test_tables_7_4_to_7_7_update_on_full_and_partial_data(data):
    rows = Study(MEDIATION, given=data).ambiguities(updated=True).rows()
    for row, printed in zip(rows, UPDATES[data].split(";"), strict=True):
        *types, seen, prior, posterior = printed.split()
        assert [row["theta_X"], row["theta_M"], row["theta_Y"], row[seen]] == [*types, 1]
        assert (row["prior"], row["posterior"]) == pytest.approx(
            (float(prior), float(posterior)), abs=5e-5
        )


def test_two_types_satisfy_the_query_of_section_7_2_5():
    table = Study(MEDIATION, f"X==1 & {EFFECT}", "X==1 & Y==1").query_types()
    assert table.labels == {"X": ["1", "1"], "M": ["10", "01"], "Y": ["10", "01"]}
    assert (table.figures["prior"].sum(), table.figures["posterior"].sum()) == pytest.approx(
        (0.1, 5 / 13)
    )


@given(studies(), st.booleans())
def test_summing_over_the_types_of_a_query_gives_the_engines_answer(study, is_drawn):
    study = study.replace(draws=study.model.draw(3, seed=1) if is_drawn else None)
    figures = study.query_types().figures
    assert figures["value"] @ figures["posterior"] == pytest.approx(study.answer().value, abs=1e-9)
    assert study.causal_types().figures["prior"].sum() == pytest.approx(1)


def test_drawn_strengths_and_fallible_findings_reach_the_types():
    model = Model("X -> Y <- B").with_node("Y", strengths={"X": 0.6, "B": 0.3}, leak=0.1)
    model = model.with_node("B", source={"sensitivity": 0.7})
    study = Study(model, EFFECT, "Y==1", findings={"B": 0}, draws=model.draw(4, seed=2))
    assert study.query_types().figures["posterior"].sum() == pytest.approx(study.answer().value)


@pytest.mark.parametrize("seed", range(4))
def test_phi_follows_the_formulas_of_section_7_3(seed):
    draws = np.random.default_rng(seed).dirichlet(np.ones(4), 2).tolist()
    k, y = (dict(zip(LABELS, shares, strict=True)) for shares in draws)
    model = Model("X -> K -> Y").with_shares("K", k).with_shares("Y", y)
    (test,) = Study(model, EFFECT, "X==1 & Y==1").probative_values().tests
    phi_b = k["01"] * y["01"] / (k["01"] * y["01"] + k["10"] * y["10"])
    phi_d = (y["11"] * (k["01"] + k["11"]) + k["11"] * y["01"]) / (
        y["11"] + k["00"] * y["10"] + k["11"] * y["01"]
    )
    seen = test.findings[1]
    assert (seen.phi_true, seen.phi_false) == pytest.approx((phi_b, phi_d))
    assert seen.likelihood_ratio == pytest.approx(phi_b / phi_d)


@pytest.mark.parametrize(
    ("hit", "alarm", "name"),
    [
        (0.99, 0.6, "hoop"),
        (0.3, 0.03, "smoking gun"),
        (0.7, 0.97, "smoking gun"),
        (0.95, 0.05, "doubly decisive"),
        (1, 0, "doubly decisive"),
        (0.6, 0.4, "straw in the wind"),
        (0.96, 0.95, "straw in the wind"),
        (0.5, 0.5, "no test"),
    ],
)
def test_a_clue_is_named_for_the_classic_test_that_it_is(hit, alarm, name):
    source = {"sensitivity": hit, "false_positive": alarm, "availability": 0.5}
    values = Study(Model("K").with_node("K", source=source), "K==1").probative_values()
    assert values.tests[0].test == name
    assert values.tests[0].findings[-1].likelihood_ratio == pytest.approx(1)
    assert "at least 10" in " ".join(repr(values).split())


def test_the_threshold_can_be_moved():
    assert classic_test([0.5, 3], threshold=3) == "smoking gun"
    for threshold in (1, math.nan):
        with pytest.raises(DsepError, match="above 1"):
            Study.example("democracy").trace(threshold=threshold)


def test_each_finding_multiplies_the_odds_by_its_likelihood_ratio():
    study = reference("audit")
    model = study.model.with_node("K", source={"sensitivity": 0.8, "availability": 0.6})
    findings = {"S": 1, "E": "nothing", "K": 0, "B": 1}
    start, *beliefs = study.replace(model=model, findings=findings).trace().beliefs
    odds, before = start.answer / (1 - start.answer), {}
    for belief in beliefs:
        earlier = study.replace(model=model, findings=dict(before))
        for row in earlier.probative_values().rows():
            if (row["clue"], row["found"]) == (belief.clue, belief.found):
                assert (belief.phi_true, belief.phi_false) == pytest.approx(
                    (row["phi_true"], row["phi_false"])
                )
        before[belief.clue] = belief.found
        odds *= belief.likelihood_ratio
        assert belief.answer == pytest.approx(odds / (1 + odds))
        assert belief.answer == pytest.approx(earlier.replace(findings=before).answer().value)
    assert before == findings


def test_queries_stand_side_by_side_and_are_not_normalised():
    queries = {"X mattered": EFFECT, "M mattered": "Y[M=1] > Y[M=0]", "size": "M[X=0] + Y[X=0]"}
    trace = Study(MEDIATION, queries, "X==1 & Y==1", findings={"M": 1}).trace()
    assert [trace.path(name)[-1].answer for name in list(queries)[:2]] == pytest.approx(
        [4 / 9, 2 / 3]
    )
    assert trace.path("size")[-1].likelihood_ratio is None
    assert "need not add up to 1" in repr(trace)
    tests = Study(MEDIATION, queries["size"], "X==1 & Y==1").probative_values().tests
    assert [test.value for test in tests] == [0, 1, 2]


def test_a_large_model_is_traced_but_its_types_are_not_listed():
    study = Study(Model(" -> ".join("XABCDEFGHIJY"), signs="+"), EFFECT, "X==1 & Y==1")
    assert {test.test for test in study.trace().probative.tests} == {"hoop"}
    with pytest.raises(LimitError, match="causal types"):
        study.causal_types()


@pytest.mark.parametrize(
    ("view", "rows"),
    [
        ("beliefs", 2),
        ("probative", 2),
        ("types", 240),
        ("ambiguities", 240),
        ("update", 40),
        ("query-types", 76),
    ],
)
def test_the_command_shows_each_view(cli, view, rows):
    arguments = ("trace", "--example", "democracy", "--found", "M=1", "--view", view)
    assert cli(*arguments).status == 0
    assert len(json.loads(cli(*arguments, "--format", "json").out)["rows"]) == rows


def test_a_query_that_is_a_number_is_traced_without_empty_columns():
    trace = Study(Model("X -> M -> Y"), "Y[X=1] - Y[X=0]", findings={"X": 1, "Y": 1}).trace()
    assert list(trace.blocks())[1].headers == ["after", "answer"]
