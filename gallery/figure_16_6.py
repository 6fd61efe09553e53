"""Figure 16.6: When the stronger model is true.

Now the 200 cases come from a chain with no direct effect. Both models predict them about equally
well: an arrow too many costs little, where an arrow too few cost a lot.
"""

from dsep.design.checks import compare
from dsep.gallery import Shown, beside, drawings, panels, run
from dsep.gallery.studies.mediation import MODELS


def example() -> Shown:
    """Compare the two models on cases simulated from "chain.toml"."""
    comparison = compare(MODELS, beside("chain.csv"))
    yield comparison
    figure, (ax,) = panels(height=3.3)
    drawings.likelihoods(ax, comparison)
    ax.set_title("When X affects Y only through M")
    yield figure


if __name__ == "__main__":
    run(example)
