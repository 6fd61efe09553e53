import pytest

from dsep.design.checks import sweep
from dsep.plotting import plot
from tests.checks.running import ATTRIBUTION
from tests.plotting.geometry import chart_faults


@pytest.mark.parametrize("shares", [[0, 0.5, 1], [step / 10 for step in range(11)]])
def test_a_map_keeps_to_the_swept_shares_and_explains_its_blank_cells(shares):
    ax = plot(sweep(ATTRIBUTION, {"Y": {"01": shares, "11": shares}}))
    assert ax.get_xlim() == ax.get_ylim() == (0, 1)
    (key,) = ax.figure.legends
    assert "impossible shares or evidence" in [text.get_text() for text in key.get_texts()]
    assert not chart_faults(ax)
