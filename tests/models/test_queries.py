"""The query language: what texts mean, and what is said of those that mean nothing."""

import re

import pytest

from dsep import DsepError
from dsep.design import Model

MEDIATION = (
    Model("X -> M -> Y <- X")
    .with_shares("M", {"01": 0.5, "00": 0.3})
    .with_shares("Y", {"Y = X & M": 0.3, "Y = X | M": 0.2, "Y = !M": 0.1})
)
LEVELS = Model("X -> Y", signs="+", nodes={n: {"values": ["low", "mid", "high"]} for n in "XY"})


@pytest.mark.parametrize(
    ("short", "spelled_out"),
    [
        ("te(X, Y)", "Y[X=1] - Y[X=0]"),
        ('increasing("X", "Y")', "Y[X=1] > Y[X=0]"),
        ("decreasing(X, Y)", "Y[X=1] < Y[X=0]"),
        ("non_increasing(X, Y)", "!(Y[X=1] > Y[X=0])"),
        ("non_decreasing(X, Y)", "!(Y[X=1] < Y[X=0])"),
        ("complements(X, M, Y)", "Y[X=1,M=1] - Y[X=0,M=1] > Y[X=1,M=0] - Y[X=0,M=0]"),
        ("substitutes(X, M, Y)", "Y[X=1,M=1] - Y[X=0,M=1] < Y[X=1,M=0] - Y[X=0,M=0]"),
        ("interacts(X, M, Y)", "complements(X, M, Y) | substitutes(X, M, Y)"),
        ("Y[X=1, M=.] > Y[X=0, M=.]", "Y[X=1,M=0] > Y[X=0,M=0] | Y[X=1,M=1] > Y[X=0,M=1]"),
        ("(Y[X=1, M=.] - Y[X=0, M=.]) == 1", "Y[X=1, M=.] == 1 & Y[X=0, M=.] == 0"),
        ("(Y[M=.]==1) & (Y[M=.]==0)", "Y[M=0] != Y[M=1]"),
        ("Y[X=1, M=M[X=1]]", "Y[X=1]"),
        ("Y[X=X]", "Y"),
        ("Y[X=1, M=M]", "M * Y[X=1, M=1] + (1 - M) * Y[X=1, M=0]"),
        ("X | M & Y", "X | (M & Y)"),
        ("!X==1 & M", "(X==0) && (M==1)"),
        ("1 - X - M * 2", "(1 - X) - (2 * M)"),
        ("--X + -M", "X - M"),
        ("!!X", "X"),
        ("0.1 * X + 0.2 * M == 0.3", "X & M"),
    ],
)
def test_a_short_form_equals_its_meaning_in_every_case(short, spelled_out):
    assert MEDIATION.query(f"({short}) == ({spelled_out})").distribution == ((1, pytest.approx(1)),)
    assert not MEDIATION.query(short).settled


def test_a_condition_after_the_bar_adds_to_given():
    answer = MEDIATION.query("Y[X=1] > Y[X=0] :|: X==1", given="Y==1")
    assert answer.value == MEDIATION.query("Y[X=1] > Y[X=0]", given="X==1 & Y==1").value
    assert (answer.query, answer.given) == ("Y[X=1] > Y[X=0]", "Y==1 and X==1")


@pytest.mark.parametrize(
    "name",
    [
        "state_capacity",
        "state.capacity",
        "state capacity",
        "Größe",
        "Health [at admission]",
        "10",
        "शिक्षा",
    ],
)
def test_names_are_kept_in_graphs_and_queries(name):
    model = Model(f'"{name}" -> Y', signs="+")
    assert model.query(f"Y[`{name}`=1] > Y[`{name}`=0]", f"`{name}`==1").value == pytest.approx(
        1 / 3
    )
    if re.fullmatch(r"\D[^ ]*", name):
        assert model.query(f"te({name}, Y)").value == pytest.approx(1 / 3)


def test_named_values_compare_in_their_order_and_count_from_zero():
    assert LEVELS.query('X > "low"').value == pytest.approx(2 / 3)
    assert LEVELS.query("X + 1").value == pytest.approx(2)
    assert LEVELS.query('Y[X="high"] > Y[X="low"]').value == pytest.approx(7 / 10)
    assert LEVELS.query("te(X, Y)").value == pytest.approx(1)


def test_a_number_is_a_declared_value_never_an_index():
    model = Model("X -> Y", signs="+").with_node("X", values=[-1, 1, 5])
    assert model.query("X").value == pytest.approx(5 / 3)
    assert model.query("Y[X=-1]").value == pytest.approx(1 / 4)
    assert model.query("Y[X=1]").value == pytest.approx(2 / 4)


@pytest.mark.parametrize(
    ("model", "query", "message"),
    [
        (MEDIATION, "Y[X=2]", "2 is not a value of X. Use 0 or 1. See column 5"),
        (MEDIATION, "Y==2", "2 is not a value of Y"),
        (MEDIATION, "y[x=1]", '"y" is not a node. Did you mean "Y"?'),
        (MEDIATION, "X=1", "Compare with =="),
        (MEDIATION, "Y[X==1]", "set a node with one ="),
        (MEDIATION, "X==1, Y==1", "Join conditions with &"),
        (MEDIATION, "X==1 and Y==1", "Write & for and"),
        (MEDIATION, "Y[X=1", "ends too soon"),
        (MEDIATION, "Y[X=1, X=0]", "X is set twice"),
        (MEDIATION, "te(X, Y) & M", "must be true or false"),
        (MEDIATION, "Y[X=.] - 1", "must be true or false"),
        (MEDIATION, "increases(X, Y)", 'Did you mean "increasing"?'),
        (MEDIATION, "te(X)", "Name 2 different nodes"),
        (MEDIATION, '"X" > 0', "backticks"),
        (MEDIATION, "__import__('os').system('true')", "Unexpected"),
        (MEDIATION, "(" * 500 + "X" + ")" * 500, "nested over 40 deep"),
        (LEVELS, "Y==1", '1 is not a value of Y. Use "low", "mid" or "high"'),
        (LEVELS, "Y[X=high]", 'Put a value in double quotes: "high"'),
        (Model('"civil-war" -> Y'), "civil-war==1", "backticks: `civil-war`"),
        (Model("10 -> Y"), "10==1", "`10`"),
    ],
)
def test_a_bad_query_names_the_place_and_the_cure(model, query, message):
    with pytest.raises(DsepError, match=f"^query: .*{re.escape(message)}"):
        model.query(query)


def test_the_deepest_nesting_allowed_does_not_exhaust_the_stack():
    text = "X"
    for _ in range(40):
        text = f"M | X & !!1 == 0 + 1 * --({text})"
    assert MEDIATION.query(text).value == pytest.approx(MEDIATION.query("M | X").value)


def test_a_cause_can_be_set_to_one_of_its_own_effects():
    same = "Y[X=M] == M * Y[X=1] + (1 - M) * Y[X=0]"
    assert MEDIATION.query(same).value == pytest.approx(1)


def test_names_that_differ_only_in_their_encoding_are_pointed_out():
    with pytest.raises(DsepError, match="encoded in two ways"):
        Model("Gro\u0308ße -> Y; Größe -> Z")
    with pytest.raises(DsepError, match="encoded differently"):
        Model("Größe -> Y").query("Gro\u0308ße")


def test_an_or_among_several_conditions_keeps_its_brackets():
    model = Model("X -> Y -> S; S [selected]")
    assert model.query("Y", "S==0 | X==1").given == "(S==0 | X==1) and S==1"
    assert Model("X -> Y").query("Y", "Y==0 | X==1").given == "Y==0 | X==1"
