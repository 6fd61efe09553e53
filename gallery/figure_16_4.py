"""Figure 16.4: Predicting each case from all the others.

Each point is a data type. The weaker model has learned that cases with X = Y (blue) are common. The
stronger model cannot learn that, so it gives each of them a lower chance, and the others a higher
one.
"""

from dsep.design.checks import compare
from dsep.gallery import Shown, drawings, panels, run
from dsep.gallery.studies import fit
from dsep.gallery.studies.mediation import DATA, MODELS


def example() -> Shown:
    """Compare the two models by leave-one-out likelihood."""
    comparison = compare({name: fit(model, DATA) for name, model in MODELS.items()})
    yield comparison
    figure, (ax,) = panels(height=3.3)
    drawings.likelihoods(ax, comparison)
    ax.set_title("When X affects Y directly")
    yield figure


if __name__ == "__main__":
    run(example)
