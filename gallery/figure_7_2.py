"""Figure 7.2: Hoop tests and smoking guns come from beliefs.

In X → K → Y, with X = 1 and Y = 1, how likely is the clue K = 1 if X caused Y (φb), and if it did
not (φd)? With flat beliefs the two are equal, and K is no test. As negative effects on K become
rarer, K turns into a hoop test. As K and Y become less likely to happen anyway, it turns into a
smoking gun.
"""

import numpy as np

from dsep.design import Model, Study
from dsep.gallery import Shown, panels, run
from dsep.plotting.style import SILVER

SHARES = np.linspace(0.005, 0.5, 34)
PANELS = {
    "A hoop test, to the left": ("share of cases in which X lowers K", {"K": "10"}),
    "A smoking gun, to the left": (
        "shares in which K, and Y, are always 1",
        {"K": "11", "Y": "11"},
    ),
}


def study(types: dict[str, str], share: float) -> Study:
    """The chain in which each of these nodes' types has this share, and the rest are even."""
    model = Model("X -> K -> Y")
    for node, label in types.items():
        model = model.with_shares(node, {label: share})
    return Study(model, query="Y[X=1] > Y[X=0]", given="X==1 & Y==1")


def example() -> Shown:
    """Read K's probative value off the model, at each share."""
    figure, axes = panels(2)
    for ax, (title, (measure, types)) in zip(axes, PANELS.items(), strict=True):
        values = [study(types, share).probative_values() for share in SHARES]
        found = [each.tests[0].findings[1] for each in values]  # the finding K = 1
        ax.axvline(0.25, color=SILVER, lw=0.8, label="flat beliefs")
        ax.plot(SHARES, [each.phi_true for each in found], label="φb: X caused Y")
        ax.plot(SHARES, [each.phi_false for each in found], "--", label="φd: it did not")
        ax.set(title=title, xlabel=measure, xlim=(0, 0.5), ylim=(0, 1))
        yield f"At the left end of the {measure}:"
        yield values[0].to_frame().drop(columns=["name", "value"])
    axes[0].set_ylabel("chance of seeing K = 1")
    axes[0].legend(loc="lower left")
    yield figure


if __name__ == "__main__":
    run(example)
