"""Summing a network out along a tree equals summing its whole product."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsep.design.inference import elimination
from dsep.design.inference.ordering import elimination_order
from dsep.design.model.network import Network


@settings(max_examples=4 * settings().max_examples)
@given(st.data(), st.lists(st.integers(1, 3), min_size=1, max_size=8), st.integers(1, 2))
def test_marginals_equal_those_of_the_whole_product(data, sizes, draws):
    variables, draw = range(len(sizes)), len(sizes)
    some = st.lists(st.sampled_from(variables), max_size=3, unique=True)
    scopes = data.draw(st.lists(some, max_size=10))
    scopes += [[variable] for variable in variables if not any(variable in s for s in scopes)]
    keep, rng = data.draw(some), np.random.default_rng(0)
    each = [variable for variable in data.draw(some) if variable not in keep]
    network, operands = Network(sizes, [""] * len(sizes)), []
    for scope in scopes:
        table = rng.random([*(sizes[variable] for variable in scope), draws])
        table *= table > 0.3
        network.add(scope, lambda part, table=table: table[..., part])
        operands += [table, [*scope, draw]]
    with pytest.MonkeyPatch.context() as patch:
        for name in data.draw(st.sets(st.sampled_from(["FEW_CELLS", "PRUNING_COST"]))):
            patch.setattr(elimination, name, 0)
        found = elimination.marginals(network, keep, each, draws=draws)

    total = np.einsum(*operands, [draw])
    assert np.exp(found.log_total) == pytest.approx(total)
    total[total == 0] = 1
    for axes, table in [(keep, found.joint), *(([*keep, v], found.each[v]) for v in each)]:
        assert table == pytest.approx(np.einsum(*operands, 1 / total, [draw], [draw, *axes]))


def test_a_kept_variable_is_not_carried_along_a_chain():
    network = Network([2] * 20, [""] * 20)
    for variable in range(19):
        network.add((variable, variable + 1), lambda _: np.ones((2, 2, 1)))
    for kept in (0, 7, 19):
        steps = elimination_order(network, [kept]).steps
        assert max(len(summed) + len(rest) for summed, rest in steps) == 2
