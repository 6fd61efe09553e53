"""Beliefs as tables of chances, and the networks that bring them."""

import json
import tomllib
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsep import DsepError, Graph
from dsep.design import Model, Study
from dsep.design.inference.draws import dirichlet, draw_prior
from dsep.design.inference.simulation import draw_cases
from dsep.design.model.beliefs.pasting import example_line
from dsep.design.studies.template import template
from dsep.design.value.provisos import provisos
from dsep.design.views.chance_tables import chance_table

REFERENCE = Path(__file__).parents[1] / "reference" / "evidence"
EXPECTED = json.loads((REFERENCE / "expected.json").read_text())
EFFECT = "Y[X=1] > Y[X=0]"
COUPLINGS = ["monotone", "independent"]
TABLE = {"X==0": 0.3, "X==1": 0.6}


def assert_matches_reference(name):
    study, expected = Study.read(REFERENCE / f"{name}.toml"), EXPECTED[name]
    ranking = study.rank(size=2)
    assert ranking.answer.value == pytest.approx(expected["value"], abs=1e-9)
    found = {",".join(sorted(score.clues)): score.learning for score in ranking.scores}
    assert found == pytest.approx(expected["learning"], abs=1e-9)
    for budget, learning in expected["plan_learning"].items():
        plan = study.plan(budget=float(budget))
        assert ranking.answer.variance - plan.expected_variance == pytest.approx(
            learning * ranking.answer.variance, abs=1e-9
        )


def simple(**keys):
    return Model("X -> Y", nodes={"Y": {"chances": TABLE, **keys}})


@st.composite
def tables(draw):
    """A model `{A B} -> Y`, and the table of Y as [A, B, level]."""
    shape = [draw(st.integers(2, most)) for most in (3, 2, 3)]
    row = st.lists(st.integers(0, 9), min_size=shape[-1], max_size=shape[-1]).filter(any)
    table = np.array([[draw(row) for _ in range(shape[1])] for _ in range(shape[0])], dtype=float)
    table /= table.sum(axis=-1, keepdims=True)
    nodes = {name: {"values": list(range(size))} for name, size in zip("ABY", shape, strict=True)}
    rows = {f"A=={a} & B=={b}": table[a, b].tolist() for a, b in np.ndindex(*shape[:2])}
    nodes["Y"] |= {"chances": rows, "coupling": draw(st.sampled_from(COUPLINGS))}
    return Model("A -> B; {A B} -> Y", nodes=nodes), table


@pytest.mark.parametrize("name", [f"tables_{number}" for number in range(6)])
def test_the_reference_studies(name):
    assert_matches_reference(name)


@given(tables())
def test_a_table_gives_back_its_own_chances_under_either_coupling(found):
    model, table = found
    rows = table.swapaxes(0, 1).reshape(-1, table.shape[-1])
    assert chance_table(model, "Y").table == pytest.approx(rows)
    listed = model.node("Y").listed()
    ones = np.eye(table.shape[-1])[listed.types.responses]
    assert np.tensordot(listed.shares, ones, 1) == pytest.approx(rows)
    beside = "(Y[A=0, B=1] == 1) + 0 * Y[A=1] + 0 * Y"  # three worlds, of which one counts
    assert model.query(beside).value == pytest.approx(table[0, 1, 1])


@given(tables())
def test_each_draw_of_a_table_answers_as_that_table_would(found):
    model, _ = found
    draws = draw_prior(model, 3, seed=1, nodes="Y")
    query = "Y[A=1] > Y[A=0] | Y == 1"
    tabulated = model.case(query, draws=draws).tabulate()
    for rows, value in zip(draws.shares["Y"], tabulated.joint @ tabulated.values, strict=True):
        alone = model.with_node("Y", chances=rows.tolist(), parents=["A", "B"])
        assert value == pytest.approx(alone.query(query).value)
        assert value == pytest.approx(
            alone.replace(graph="A -> B; {A B} -> Y; A <-> Y").query(query).value
        )


@pytest.mark.parametrize(
    ("coupling", "up", "down"), [("monotone", 0.3, 0), ("independent", 0.42, 0.12)]
)
def test_the_coupling_decides_the_effects(coupling, up, down):
    model = simple(coupling=coupling)
    (arrow,) = model.describe().arrows
    assert (arrow.positive, arrow.negative) == pytest.approx((up, down))
    cases = model.simulate(20_000, seed=1, types=True)
    assert (cases["theta_Y"] == "01").mean() == pytest.approx(up, abs=0.015)
    assert (cases["theta_Y"] == "10").mean() == pytest.approx(down, abs=0.015)


def test_rounding_makes_no_effect_possible():
    rows = {"X==0": [0.1, 0.2, 0.7], "X==1": [0.3, 0, 0.7]}
    assert simple(values=[0, 1, 2], chances=rows).query("Y[X=1]==2 & Y[X=0]!=2").settled


def test_many_worlds_need_no_table_over_all_of_them():
    rows = {"A==1 & B==1": 0.9, "otherwise": 0.2}
    model = Model("{A B C D X} -> Y").with_node("Y", chances=rows)
    assert model.query(
        "Y[A=1, B=., C=., D=., X=.] > Y[A=0, B=., C=., D=., X=.]"
    ).value == pytest.approx(0.7)


@pytest.mark.parametrize(
    "chances",
    [
        {"X": 0.6, "otherwise": 0.3},
        {"Otherwise": 0.6, "!X": [0.7, 0.3]},
        {"X<1": {"0": 0.7}, "X==1": {"1": 0.6, "0": 0.4}},
        [[0.7, 0.3], [0.4, 0.6]],
    ],
)
def test_every_way_to_write_a_table_means_the_same(chances):
    model = simple(chances=chances)
    assert model.node("Y").beliefs.is_like(simple().node("Y").beliefs)
    assert Study.parse(Study(model).to_toml()).model == model


def test_a_number_is_the_chance_of_yes_and_a_list_follows_the_values():
    for chances in (0.2, [0.2, 0.8], {"yes": 0.2}):
        model = Model("X").with_node("X", values=["yes", "no"], chances=chances)
        assert model.query('X=="yes"').value == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"chances": {"X==0": 0.3}}, "No row holds where X==1"),
        (
            {"chances": {"X==0": 0.3, "X>=0": 0.5}},
            '"X>=0": This row and "X==0" both hold where X==0',
        ),
        ({"chances": {**TABLE, "otherwise": 0.1}}, '"otherwise": No setting'),
        ({"chances": {"X==0": [0.5, 0.4], "X==1": 0.5}}, '"X==0": These chances add up to 0.9'),
        ({"chances": [[0.5, 0.5], [0.5, 0.6]]}, r"row 2 \(X==1\): These chances add up to 1.1"),
        ({"chances": {"Z==0": 0.3}}, '(?s)"Z==0".*"Z" is not a parent of Y'),
        ({"chances": {"Y==0": 0.3}}, "parents alone"),
        ({"chances": {"X=0": 0.3}}, "X=="),
        ({"chances": {"X==0": 30, "X==1": 60}}, "X==0.*less than or equal to 1"),
        ({"chances": [0.3, 0.7]}, "say when each chance holds"),
        ({"values": [0, 1, 2]}, '"X==0": Give 3 chances'),
        ({"shares": {"01": 0.5}}, "Remove shares"),
        ({"strengths": {"X": 0.5}}, "Remove strengths"),
        ({"signs": "-"}, 'against the sign "-"'),
        ({"signs": "+", "coupling": "independent"}, 'against the sign "[+]"'),
        ({"chances": None, "coupling": "monotone"}, "goes with chances"),
    ],
)
def test_a_faulty_table_gets_an_error_that_names_the_row(keys, message):
    with pytest.raises(DsepError, match=message):
        simple(**keys)


def test_a_table_outranks_the_signs_of_the_study_and_says_so():
    assert simple().replace(signs="+").node("Y").clashes == ()
    node = simple().replace(signs="-").node("Y")
    assert node.signs == ("?",)
    assert "against the study's signs" in node.clashes[0]


def test_each_row_is_a_dirichlet_with_the_stated_mean():
    table = np.array([[0.7, 0.3], [0.4, 0.6]])
    assert dirichlet(simple().nodes, "Y") == pytest.approx(2 * table)
    assert dirichlet(simple(prior_weight=10).nodes, "Y") == pytest.approx(10 * table)


def test_each_case_is_simulated_from_its_own_draw():
    shares = {"Y": np.array([np.eye(2), np.eye(2)[::-1]])}
    which = np.arange(100) % 2
    for types in (False, True):
        levels, _ = draw_cases(simple(), which, np.random.default_rng(0), shares, types=types)
        assert (levels["Y"] == levels["X"] ^ which).all()


def test_a_confound_can_bring_a_table_of_its_own():
    model = simple().replace(graph="X -> Y; X <-> Y").with_node("X", chances=0.25)
    model = model.with_when("Y", {"X": "1"}, chances={"X==0": 0.8, "X==1": 0.7})
    assert model.query("Y[X=1] - Y[X=0]", "X==0").value == pytest.approx(0.3)
    assert model.query("Y[X=1] - Y[X=0]", "X==1").value == pytest.approx(-0.1)
    assert model.query("Y[X=0]").value == pytest.approx(0.75 * 0.3 + 0.25 * 0.8)


def test_a_table_can_be_varied_loosened_and_given_a_parent():
    model = simple(chances={"X==0": 0, "otherwise": 0.6}).replace(graph="X -> Y; Z")
    node = model.node("Y")
    assert node.beliefs.adjustable == {"X==0": 0, "otherwise": 0.6}
    varied = node.beliefs.adjusted(["X==0"], np.array([[0.25], [1]]))
    assert varied[..., 1] == pytest.approx(np.array([[0.25, 0.6], [1, 0.6]]))
    (zeros,) = node.beliefs.restrictions()
    assert model.with_node("Y", **zeros.keys).query("Y[X=0]").value == pytest.approx(0.025)
    keys = {**node.spec.stated(), **node.with_parent(model.variables["Z"], "+")}
    wider = Model("X -> Y <- Z", nodes={"Y": keys})
    assert chance_table(wider, "Y").table[:, 1] == pytest.approx([0, 3 / 7, 0, 3 / 4])


def test_export_keeps_the_table():
    pytest.importorskip("pgmpy")
    assert simple().to_pgmpy().get_cpds("Y").values[1] == pytest.approx([0.3, 0.6])


def test_describe_shows_beliefs_of_any_kind_as_chances():
    model = Model("X -> Y").with_node("Y", strengths={"X": 0.5}, leak=0.2)
    rows = [row for row in model.describe().rows() if row["kind"] == "chances"]
    assert {row["other"]: row["chances"][1] for row in rows} == pytest.approx(
        {"X==0": 0.2, "X==1": 0.6}
    )
    assert "0: 40%, 1: 60%" in str(model.describe())


def test_the_lines_to_paste_are_valid_beliefs():
    for values, sign, most in product([[0, 1], ["a", "b", "c"], list(range(5))], "+-", (2, 30)):
        model = Model("{A B} -> Y", nodes={name: {"values": values} for name in "ABY"})
        for name, signs in (("Y", sign * 2), ("A", "")):
            keys = tomllib.loads(example_line(model.node(name).signature, signs, most))
            assert not model.with_node(name, **keys, signs=signs[:1] or None).node(name).is_default
    text = template(Graph.parse("X [exposure]; Y [outcome]; X -> M -> Y <- B"))
    study = Study.parse(text.replace("# chances", "chances"))
    assert not any(node.is_default for node in study.model.nodes.values())
    assert study.rank().best is not None


def test_an_answer_says_where_the_coupling_matters():
    model = Model("Z -> X -> Y").with_node("Y", chances=TABLE)
    (note,) = provisos(model.case(EFFECT, "X==1 & Y==1"))
    assert "chances of Y" in note
    assert 'coupling = "independent"' in note
    assert not list(provisos(model.case("Y[X=1]", "X==1")))
    assert list(provisos(model.replace(maybe={"X -> Y": 0.5}).case("Y", "X==1"))) == [note]


def test_a_confirmed_chain_says_why_its_answer_is_low_and_what_changes_it():
    names = ["X", *(f"M{step}" for step in range(1, 10)), "Y"]
    model = Model(" -> ".join(names), signs="+")
    known = " & ".join(f"{name}==1" for name in names)
    assert model.query(EFFECT, known).value == pytest.approx(0.5**10)
    (note,) = provisos(model.case(EFFECT, known))
    assert "about M1, M2" in note
    assert "a third of cases" in note
    line = note.split("[nodes.M1], as in ")[1]
    stated = model.with_node("M1", **tomllib.loads(line))
    assert stated.query(EFFECT, known).value == pytest.approx(0.5**9 * 8 / 9)


def test_data_update_each_row_as_a_dirichlet_even_against_the_stated_order():
    cases = pd.DataFrame({"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "count": [10, 38, 30, 8]})
    posterior = simple().fit(cases, seed=1)
    means = posterior.draws.shares["Y"].mean(axis=0)[:, 1]
    assert means == pytest.approx([(38 + 0.6) / 50, (8 + 1.2) / 40], abs=0.01)
    assert posterior.query("Y[X=1] < Y[X=0]").mean == pytest.approx(means[0] - means[1], abs=1e-6)


def test_one_rate_is_refused_where_neither_of_two_names_means_yes():
    signs = {"values": ["positive", "negative"]}
    with pytest.raises(DsepError, match=r'as in \{ "positive" = 0.9, "negative" = 0.1 \}'):
        Model("K", nodes={"K": {**signs, "chances": 0.9}})
    model = Model("K", nodes={"K": {**signs, "chances": {"positive": 0.2}}})
    rates = {"sensitivity": 0.9, "false_positive": 0.1}
    with pytest.raises(DsepError, match="""about = 'K=="positive"'"""):
        Study(model, "K", evidence={"test": {"about": "K", **rates}})
    item = {"about": 'K=="positive"', **rates}
    study = Study(model, item["about"], evidence={"test": item}, findings={"test": 1})
    assert study.answer().value == pytest.approx(0.18 / 0.26)


def test_the_line_offered_for_two_names_can_be_pasted():
    model = Model("X -> K", nodes={"K": {"values": ["left", "right"]}})
    line = model.query('K=="left"', "X==1").notes[0].partition("as in ")[2]
    pasted = Study.parse(f'graph = "X -> K"\n[nodes.K]\nvalues = ["left", "right"]\n{line}')
    assert pasted.model.query('K=="left"', "X==1").value == pytest.approx(0.1)


def test_draws_of_a_table_obey_its_own_signs():
    model = Model("X -> Y").with_node("Y", chances={"X==0": 0.4, "X==1": 0.6}, signs="+")
    rows = model.draw(20_000, seed=1).shares["Y"][..., 1]
    assert (rows[:, 1] >= rows[:, 0]).all()
    assert rows.mean(axis=0) == pytest.approx([0.4, 0.6], abs=0.01)
    assert rows.var(axis=0) == pytest.approx([0.24 / 3] * 2, abs=0.003)
    assert model.query_prior("Y[X=1] < Y[X=0]", seed=1).mean == 0


def test_a_range_of_a_row_names_its_value_where_neither_means_yes():
    keys = {"values": ["left", "right"], "chances": {"X==1": [0.2, 0.8], "X==0": [0.5, 0.5]}}
    model = Model("X -> K", nodes={"K": keys})
    assert not model.with_node("K", ranges={"left if X==1": [0.1, 0.3]}).nodes["K"].clashes
    with pytest.raises(DsepError, match="left if X==1"):
        model.with_node("K", ranges={"X==1": [0.1, 0.3]})


@pytest.mark.parametrize("keys", [{"graph": "X -> Y; X <-> Y"}, {"maybe": {"X -> Y": 0.5}}])
def test_a_row_keeps_its_range_where_its_table_becomes_types(keys):
    table = {"chances": {"X==0": 0.3, "X==1": 0.6}, "ranges": {"X==1": [0.7, 0.9]}}
    (clash,) = Model("X -> Y", nodes={"Y": table}).replace(**keys).nodes["Y"].clashes
    assert '"X==1" at 0.6, outside its range' in clash
