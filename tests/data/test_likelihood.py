import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsep import LimitError
from dsep.design import Model, strategies
from dsep.design.data import Cases, log_chances
from dsep.design.likelihood import gaps
from dsep.design.likelihood import patterns as likelihood
from dsep.design.likelihood.patterns import ruled_out
from dsep.design.query.expressions import Outcome
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import spelled
from tests.oracle import Enumeration


def enumerated_chances(model, cases, shares=None):
    types = Enumeration(model, shares)
    entering = types.prior.copy()
    for rule in model.censored:
        entering *= types.value(rule) == 0
    chances = []
    for pattern in range(len(cases.patterns)):
        agrees = [types.level(Outcome(name)) == at for name, at in cases.seen(pattern).items()]
        chances.append((entering * np.prod(agrees, axis=0)).sum() / (entering.sum() or 1))
    return chances


@st.composite
def models_with_cases(draw):
    model = draw(strategies.models(max_causal_types=3000))
    names = st.lists(st.sampled_from(model.graph.nodes), unique=True, min_size=1)
    if draw(st.booleans()):
        values = {name: draw(st.sampled_from(model.variables[name].values)) for name in draw(names)}
        rule = " & ".join(f"{quoted(name)}=={spelled(value)}" for name, value in values.items())
        model = model.replace(censored=[rule])
    nodes = draw(names | st.just(model.graph.nodes))
    row = st.tuples(*(st.integers(-1, model.variables[name].size - 1) for name in nodes))
    return model, Cases.of(nodes, draw(st.lists(row, min_size=1, max_size=12)))


@settings(max_examples=80)
@given(models_with_cases())
def test_the_chances_of_patterns_agree_with_enumeration(drawn):
    model, cases = drawn
    listed = [name for name, node in model.nodes.items() if node.beliefs.types]
    draws = model.draw(3, seed=1, nodes=listed)
    at_means, at_draws = log_chances(model, cases), log_chances(model, cases, draws)
    impossible = ruled_out(model, cases)
    expected = enumerated_chances(model, cases)
    assert np.exp(at_means[0]) == pytest.approx(expected, abs=1e-12)
    assert impossible.tolist() == [chance == 0 for chance in expected]
    last = {name: shares[2] for name, shares in draws.shares.items()}
    assert np.exp(at_draws[2]) == pytest.approx(enumerated_chances(model, cases, last), abs=1e-12)


def test_batches_of_draws_and_patterns_change_nothing(monkeypatch):
    model = Model("A -> B -> C -> D; A -> D; B <-> C").with_node(
        "D", strengths={"A": 0.5, "C": 0.2}
    )
    cases = Cases.of("ABCD", np.random.default_rng(0).integers(-1, 2, (60, 4)))
    draws = model.draw(21, seed=2)
    whole = log_chances(model, cases, draws)
    monkeypatch.setattr(likelihood, "BATCH_CELLS", 500)
    monkeypatch.setattr(gaps, "MAX_TERMS", 300)
    assert log_chances(model, cases, draws) == pytest.approx(whole)


def test_a_case_of_many_nodes_does_not_underflow():
    model = Model(" -> ".join(f"N{at}" for at in range(1200)))
    cases = Cases.of(model.nodes, [[1] * 1200, [0, -1] * 600])
    assert log_chances(model, cases)[0] == pytest.approx(np.log(0.5) * np.array([600, 1200]))


def test_a_node_with_thirty_causes_needs_no_table_over_them():
    causes = [f"C{at}" for at in range(30)]
    model = Model(f"{{ {' '.join(causes)} }} -> Y")
    model = model.with_node("Y", strengths=dict.fromkeys(causes, 0.1), leak=0.2)
    cases = Cases.of([*causes, "Y"], [[-1] + [1] * 29 + [0]])
    expected = 0.5**29 * 0.8 * 0.9**29 * 0.95
    assert log_chances(model, cases)[0, 0] == pytest.approx(np.log(expected))


def test_a_case_that_may_or_may_not_be_censored_counts_only_the_part_that_enters():
    model = Model("X -> Y", censored=["X==0 & Y==0"])
    chances = np.exp(log_chances(model, Cases.of("XY", [[0, -1], [1, -1]])))
    assert chances[0] == pytest.approx([1 / 3, 2 / 3])


def test_no_cases_have_no_chances():
    assert log_chances(Model("X -> Y"), Cases.of("XY", [])).shape == (1, 0)


def test_too_many_chances_are_refused(monkeypatch):
    monkeypatch.setattr(likelihood, "MAX_SHARES", 10)
    model = Model("X -> Y")
    with pytest.raises(LimitError, match="at most 5 draws"):
        log_chances(model, Cases.of("X", [[0], [1]]), model.draw(6))


@given(st.integers(0, 99), st.integers(1, 70), st.sampled_from([2, 255]))
def test_equal_rows_are_merged_however_wide(seed, width, size):
    rng = np.random.default_rng(seed)
    rows = rng.integers(-1, size, (6, width))[rng.integers(0, 6, 20)]
    rows[::2, -1] = 0
    cases = Cases.of(map(str, range(width)), rows)
    patterns, counts = np.unique(rows, axis=0, return_counts=True)
    assert (cases.patterns.tolist(), cases.counts.tolist()) == (patterns.tolist(), counts.tolist())
