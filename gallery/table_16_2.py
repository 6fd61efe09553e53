"""Table 16.2: Sensitivity depends on what you find.

In X → M → Y, with X = 1 and Y = 1, we doubt that M ever lowers Y, but cannot say how much. The
inference from M = 0 depends on that doubt. The inference from M = 1 does not.
"""

from dsep.design import Model, Study
from dsep.design.checks import sweep
from dsep.gallery import Shown, panels, run
from dsep.plotting.style import GREY

SHARES = [0, 0.05, 0.1, 0.15, 0.2, 0.25]


def example() -> Shown:
    """Sweep the share of negative effects, from none to parity with the other types."""
    study = Study(Model("X -> M -> Y", alpha=1), query="Y[X=1] > Y[X=0]", given="X==1 & Y==1")
    swept = sweep(study, {"Y": {"10": SHARES}})
    yield swept
    figure, (ax,) = panels()
    ax.plot(SHARES, swept.after["M", 1], "o-", label="after finding M = 1")
    ax.plot(SHARES, swept.answers, ":", color=GREY, label="before looking")
    ax.plot(SHARES, swept.after["M", 0], "s--", ms=4, label="after finding M = 0")
    ax.set(title="Did X cause Y?", xlabel="share of cases in which M lowers Y")
    ax.set(ylabel="chance that it did")
    ax.legend()
    yield figure


if __name__ == "__main__":
    run(example)
