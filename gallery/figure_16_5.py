"""Figure 16.5: Predictions against counts.

Each point is a data type: how many such cases the model expects, with one of them left out, and how
many there are. The weaker model's points follow the diagonal. The stronger model's do not.
"""

from dsep.design.checks import leave_one_out
from dsep.gallery import Shown, drawings, panels, run
from dsep.gallery.studies import fit
from dsep.gallery.studies.mediation import DATA, MODELS


def example() -> Shown:
    """Set each model's leave-one-out predictions beside the data."""
    figure, axes = panels(2)
    for ax, (name, model) in zip(axes, MODELS.items(), strict=True):
        loo = leave_one_out(fit(model, DATA))
        yield f"The {name} model:"
        yield loo
        drawings.counts(ax, loo)
        ax.set_title(f"The {name} model")
    yield figure


if __name__ == "__main__":
    run(example)
