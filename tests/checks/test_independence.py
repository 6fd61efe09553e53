import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from dsep import DsepError
from dsep.design import Model
from dsep.design.checks import check_independencies
from dsep.design.checks.contingency import permutation_test, slopes, varies
from dsep.design.checks.missingness import how_sought
from dsep.design.data.cases import Cases
from dsep.design.data.reading import read_cases
from tests.checks.running import STRONG, WEAK, direct_effect, mediated

LIKELY = {"shares": {"01": 0.6, "10": 0.05}}
TRUTH = Model(
    "X -> M -> Y <- P; M -> K; P -> J",
    nodes={"M": LIKELY, "K": LIKELY, "J": LIKELY, "Y": {"strengths": {"M": 0.7, "P": 0.7}}},
)


def figures(tests):
    return {
        (str(each), *one.values): tuple(round(x, 3) for x in (one.estimate, one.error, one.p_value))
        for each in tests.statements
        for one in each.strata
    }


def verdicts(tests):
    return {str(each): each.verdict for each in tests.statements}


def test_tables_16_3_and_16_4(third_party):
    fits = third_party / "fits"
    democracy, institutions = (
        figures(check_independencies(Model.read(fits / f"{model}.toml"), fits / f"{data}.csv"))
        for model, data in [("democracy_restricted", "democracy_1990s"), ("institutions",) * 2]
    )
    assert democracy["P _||_ I",] == (0, 0.114, 1)
    assert democracy["P _||_ M",] == (0.291, 0.131, 0.029)
    assert democracy["P _||_ I | M", 0] == (-0.22, 0.111, 0.053)
    assert democracy["P _||_ I | M", 1] == (0.467, 0.26, 0.098)
    assert institutions["M _||_ D",] == (-0.373, 0.105, 0.001)
    assert institutions["R _||_ D",] == (0.241, 0.111, 0.033)


@settings(max_examples=25)
@given(arrays(int, (3, 3), elements=st.integers(1, 9)))
def test_a_stratum_agrees_with_statsmodels(table):
    from statsmodels.regression.linear_model import OLS

    a, b = np.array([0, 1, 5.0]), np.array([1, 2, 4.0])
    y, x = (np.repeat(grid.ravel(), table.ravel()) for grid in np.meshgrid(a, b, indexing="ij"))
    slow = OLS(y, np.column_stack([x, x**0])).fit(cov_type="HC2", use_t=True)
    expected = [slow.params[0], slow.bse[0], slow.pvalues[0]]
    assert np.ravel(slopes(table[None], a, b)) == pytest.approx(expected, abs=1e-9)


@settings(max_examples=20)
@given(
    st.lists(
        st.lists(st.tuples(*[st.integers(0, 2)] * 2), min_size=3, max_size=5),
        min_size=1,
        max_size=2,
    )
)
def test_the_overall_p_value_is_that_of_every_permutation(strata):
    def table(pairs):
        return np.histogram2d(*zip(*pairs, strict=True), bins=[range(4)] * 2)[0].astype(int)

    def g_squared(counts):
        expected = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
        return 2 * (counts[counts > 0] * np.log(counts[counts > 0] / expected[counts > 0])).sum()

    tables, every = np.array([table(pairs) for pairs in strata]), np.zeros(1)
    assume(varies(tables).all())
    for a, b in (zip(*pairs, strict=True) for pairs in strata):
        every = np.add.outer(
            every, [g_squared(table(zip(a, p, strict=True))) for p in permutations(b)]
        )
    found = permutation_test(tables, 20_000, np.random.default_rng(1))
    assert found.statistic == pytest.approx(sum(map(g_squared, tables)), abs=1e-9)
    assert found.p_value == pytest.approx((every >= found.statistic - 1e-9).mean(), rel=0.25)


@pytest.mark.parametrize("size", [80, 5000])
@pytest.mark.parametrize("only_with_outcome", [False, True])
def test_a_true_model_is_rejected_at_no_more_than_the_stated_rate(size, only_with_outcome):
    runs, level, alarms, p_values = 60, 0.1, 0, []
    nodes = TRUTH.graph.nodes
    everything = TRUTH.simulate(runs * size, seed=size).to_numpy().copy()
    if only_with_outcome:
        clues = [nodes.index(name) for name in "MKJ"]
        everything[np.ix_(everything[:, nodes.index("Y")] == 0, clues)] = -1
    claims = ["X _||_ P", "M _||_ P", "K _||_ X | M", "J _||_ K", "J _||_ X | P"]
    for run, rows in enumerate(np.split(everything, runs)):
        cases = Cases.of(nodes, rows)
        tests = check_independencies(TRUTH, cases, statements=claims, level=level, seed=run)
        alarms += bool(tests.failures)
        p_values += [each.p_value for each in tests.statements if each.verdict != "untestable"]
    assert len(p_values) > 2.5 * runs
    for rate, count in [
        (alarms / runs, runs),
        (np.mean(np.array(p_values) <= level), len(p_values)),
    ]:
        assert rate <= level + 2 * math.sqrt(level * (1 - level) / count)


def test_only_the_model_without_the_direct_effect_fails_and_its_repairs_are_named():
    (failure,) = check_independencies(STRONG, direct_effect()).failures
    assert str(failure) == "Y _||_ X | M"
    assert set(failure.repairs) == {"X -> Y", "X <-> Y", "M <-> Y"}
    assert not check_independencies(WEAK, direct_effect()).statements
    assert verdicts(check_independencies(STRONG, mediated())) == {"Y _||_ X | M": "passed"}


def test_statements_come_from_the_theta_graph_and_the_observed_columns():
    def claims(model, drop=()):
        data = model.simulate(50, seed=1).drop(columns=list(drop))
        return set(verdicts(check_independencies(model, data)))

    assert claims(Model("A <-> B; B <-> C")) == set()  # hidden causes would leave A and C apart
    assert claims(Model("A <-> C; B <-> C")) == {"B _||_ A"}
    assert claims(Model("X -> M -> N -> Y"), drop="N") == {"Y _||_ X | M"}


@pytest.mark.parametrize("how", ["stated", "inferred", "mostly", "censored"])
def test_a_statement_that_selection_on_a_collider_spoils_is_untestable(how):
    model = Model("M -> Y <- P").with_node("Y", strengths={"M": 0.9, "P": 0.9})
    data = model.simulate(2000, seed=1).astype(float)
    if how == "censored":
        model, data = model.replace(censored=["Y==0"]), data[data.Y == 1]
    else:
        is_sought = (data.Y == 1) | ((how == "mostly") & (data.index % 5 == 0))
        data.loc[~is_sought, ["M", "P"]] = np.nan
    if how == "stated":
        model = model.with_node("M", sought_when="Y==1").with_node("P", sought_when="Y==1")
    assert data.M.corr(data.P) < -0.2
    tests = check_independencies(model, data)
    assert verdicts(tests) == {"P _||_ M": "untestable"}
    assert "selected by Y" in tests.statements[0].reason
    assert ("Inferred from the data" in repr(tests)) == (how in ("inferred", "mostly"))


@pytest.mark.parametrize(
    ("rule", "deciders"),
    [("Y == 1", "Y"), ("X == 1 and Y == 1", "XY"), ("X == Y", "XY"), ("index % 3 == 0", "")],
)
def test_an_evident_rule_is_inferred_and_gaps_at_random_are_not(rule, deciders):
    data = direct_effect().astype(float)
    data.loc[~data.eval(rule), "M"] = np.nan
    selectors = how_sought(STRONG, read_cases(STRONG, data)).selectors("M")
    assert frozenset().union(*selectors) == set(deciders)


def test_data_that_break_the_stated_rule_are_refused():
    with pytest.raises(DsepError, match=r"nodes.M.sought_when: The data have M in \d+ cases"):
        check_independencies(STRONG.with_node("M", sought_when="Y==1"), direct_effect())


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]] * 9, "is constant"),
        ([[0, 0, 0], [1, 0, 1]], "too few"),
        ([[0, 0, -1], [-1, 0, 1]], "No case has all"),
    ],
)
def test_what_the_data_cannot_contradict_is_never_passed(rows, reason):
    (statement,) = check_independencies(STRONG, Cases.of("XMY", rows)).statements
    assert statement.verdict == "untestable"
    assert reason in statement.reason


def test_empty_and_constant_strata_are_listed_as_untestable():
    model = STRONG.with_node("M", values=["low", "mid", "high"])
    rows = [[0, 0, 0], [0, 0, 1], [1, 0, 0], [1, 0, 1], [0, 2, 1], [1, 2, 1]]
    (statement,) = check_independencies(model, Cases.of("XMY", rows * 9)).statements
    assert statement.verdict == "passed"
    reasons = {one.values: one.reason for one in statement.strata}
    assert reasons == {("low",): "", ("mid",): "empty", ("high",): "Y is constant"}


def test_a_dependence_with_no_slope_still_fails():
    model = Model("X; Y").with_node("X", values=[0, 1, 2])
    (statement,) = check_independencies(
        model, Cases.of("XY", [[0, 0], [1, 1], [2, 0]] * 9)
    ).failures
    assert statement.strata[0].estimate == pytest.approx(0)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"statements": "X, Y"}, "Write a statement as"),
        ({"statements": "X _||_ Y"}, "does not imply"),
        ({"statements": "X _||_ Y | X"}, "each node once"),
        ({"statements": "X _||_ Q"}, '"Q" is not a node'),
        ({"level": 5}, "The level must be"),
    ],
)
def test_bad_statements_and_levels_are_refused(keys, message):
    with pytest.raises(DsepError, match=message):
        check_independencies(STRONG, direct_effect(), **keys)


def with_gaps_in_the_decider(how, size, rng):
    a, b = rng.integers(2, size=(2, size))
    y = (rng.random(size) < 0.02 + 0.96 * (a | b)).astype(int)
    seen = np.where(rng.random(size) < 0.4, -1, y)
    skipped = {"seen": seen == 0, "both": seen == 0, "lost later": y == 0, "pair": seen == b}[how]
    a = np.where(skipped & ((how != "pair") | (rng.random(size) < 0.6)), -1, a)
    b = np.where(skipped & (how in ("both", "lost later")), -1, b)
    rows = np.column_stack([a, b, seen])
    return Cases.of("ABY", rows[(rows >= 0).any(axis=1)])


@pytest.mark.parametrize("how", ["seen", "both", "lost later", "pair"])
def test_the_level_holds_where_the_node_that_decides_has_more_gaps_than_the_clue(how):
    model, rng = Model("A -> Y <- B"), np.random.default_rng(1)
    runs = [check_independencies(model, with_gaps_in_the_decider(how, 300, rng)) for _ in range(20)]
    assert sum(bool(each.failures) for each in runs) <= 2


def test_the_order_of_seeking_is_the_one_that_explains_the_gaps():
    cases = with_gaps_in_the_decider("seen", 2000, np.random.default_rng(1))
    rules = how_sought(Model("A -> Y <- B"), cases).rules
    assert [(name, rule.predictors) for name, rule in rules.items()] == [
        ("Y", ()),
        ("A", (("Y", True),)),
    ]


def test_random_gaps_in_every_node_leave_a_false_model_to_fail():
    data = direct_effect().astype(float)
    data = data.mask(np.random.default_rng(1).random(data.shape) < 0.1)
    assert verdicts(check_independencies(STRONG, data)) == {"Y _||_ X | M": "failed"}
