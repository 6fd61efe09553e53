"""The default weight of beliefs: one case for each type, but at most four."""

import numpy as np
import pytest
from hypothesis import given

from dsep.design import Model
from dsep.design.inference.draws import dirichlet
from dsep.design.strategies import models


@pytest.mark.parametrize(
    ("graph", "keys", "weight"),
    [
        ("Y", {}, 2),
        ("X -> Y", {"signs": "+"}, 3),
        ("X -> Y", {"shares": {"10": 0}}, 3),
        ("X -> Y", {}, 4),
        ("{A B C} -> Y", {}, 4),
        ("{A B C} -> Y", {"shares": {"Y = A": 0.5}}, 4),
        ("{A B C D E} -> Y", {}, 4),
        ("{A B C D E} -> Y", {"shares": {"Y = A": 0.5}}, 4),
        ("{A B C D E} -> Y", {"shares": {"Y = A": 0.5, "Y = B": 0.5}}, 2),
        ("{A B C} -> Y", {"alpha": 1}, 256),
        ("{A B C} -> Y", {"alpha": {"Y = A": 10}}, 265),
        ("{A B C} -> Y", {"prior_weight": 30}, 30),
        ("{A B C D E} -> Y", {"alpha": 1}, 2**32),
    ],
)
def test_a_node_weighs_at_most_four_cases_unless_a_weight_is_stated(graph, keys, weight):
    assert Model(graph, nodes={"Y": keys}).node("Y").prior_weight == pytest.approx(weight)


def test_a_when_that_states_alpha_keeps_it_and_the_other_dirichlets_are_light():
    model = Model("{A B} -> Y; A <-> Y").with_when("Y", {"A": "1"}, alpha={"Y = A": 5})
    assert dirichlet(model.nodes, "Y").sum(axis=-1) == pytest.approx([4, 20])
    assert model.node("Y").listed().shares.max(axis=-1) == pytest.approx([1 / 16, 1 / 4])


@given(models())
def test_the_default_weight_changes_no_mean_share(model):
    book = model.replace(alpha=1)
    for name, node in model.nodes.items():
        assert node.beliefs.is_like(book.nodes[name].beliefs)
        assert np.allclose(node.listed().shares, book.nodes[name].listed().shares)


def test_a_plain_effect_is_found_among_three_parents():
    cases = Model("{A B C} -> Y").keep("Y", "Y = A").simulate(400, seed=1)
    assert Model("{A B C} -> Y").fit(cases, seed=1).query("te(A, Y)").mean > 0.9
