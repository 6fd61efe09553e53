"""Figure 16.1: A wrong model can be sure of itself.

In the 200 simulated cases, X affects Y directly. The stronger model allows an effect only through
M, finds none, and is confident. The weaker model allows both, and its interval holds the truth. The
first strategy, a test of what the stronger model implies, shows the fault before any fitting.
"""

import numpy as np

from dsep.design.checks import check_independencies
from dsep.gallery import Shown, panels, run
from dsep.gallery.studies import fit
from dsep.gallery.studies.mediation import DATA, MODELS, TRUTH
from dsep.plotting.style import SKY, VERMILION

EFFECT = "Y[X=1] - Y[X=0]"


def example() -> Shown:
    """Estimate the average effect under each model."""
    truth = TRUTH.query(EFFECT).value
    figure, axes = panels(2, height=2.6)
    for ax, (name, model) in zip(axes, MODELS.items(), strict=True):
        effect = fit(model, DATA).query(EFFECT)
        yield f"The {name} model. {effect.sentence()}"
        heights, edges = np.histogram(effect.values, bins=np.linspace(-0.105, 0.595, 71))
        ax.stairs(heights / heights.max(), edges, fill=True, color=SKY, label="posterior")
        ax.axvline(truth, color=VERMILION, label="true effect")
        ax.set(title=f"The {name} model", xlabel="average effect of X on Y", yticks=[])
        ax.spines["left"].set_visible(False)
    axes[0].legend(loc="upper right")
    yield figure
    yield check_independencies(MODELS["stronger"], DATA)


if __name__ == "__main__":
    run(example)
