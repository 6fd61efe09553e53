"""A fit refuses gaps that it cannot ignore."""

import pandas as pd
import pytest

from dsep import DsepError, LimitError
from dsep.design import Model, Study
from dsep.design.selection import select_cases


@pytest.mark.parametrize(
    ("rule", "y", "message"),
    [
        ("K==1", [1, 1], "says something of its value"),
        ("Y==1", [None, 0], "fill in Y"),
        ("Y==1", [0, 0], "Correct"),
    ],
)
def test_a_clue_sought_on_what_the_data_do_not_show_is_refused(rule, y, message):
    model = Model("Y -> K").with_node("K", sought_when=rule)
    with pytest.raises(DsepError, match=f"nodes.K.sought_when: .*{message}"):
        model.fit(pd.DataFrame({"Y": y, "K": [1, None]}))


def test_a_rule_that_what_was_seen_settles_is_accepted():
    model = Model("X -> Y -> K").with_node("K", sought_when="Y==1 | X==1")
    cases = pd.DataFrame({"X": [None, 0, 1], "Y": [1, None, None], "K": [1, None, 0]})
    assert model.fit(cases, seed=1).cases.total == 3


def test_cases_cannot_be_chosen_for_shares_that_are_held_fixed():
    with pytest.raises(LimitError, match="shares of Y are held fixed"):
        select_cases(Study(Model("{X A B C D} -> Y"), "Y[X=1] > Y[X=0]"), seed=1)


def test_a_figure_never_overwrites_the_fit(cli, tmp_path):
    path = tmp_path / "both.png"
    run = cli("fit", "--graph", "X -> Y", "--data", "cases.csv", "-o", path, "--plot", path)
    assert (run.status, "--plot would overwrite" in run.err) == (2, True)


def test_a_table_of_alpha_may_name_a_type_that_a_share_of_0_removes():
    model = Model("X -> Y").with_node("Y", alpha={"10": 2}, shares={"10": 0})
    assert model.fit(model.simulate(30, seed=1), seed=1).cases.total == 30
