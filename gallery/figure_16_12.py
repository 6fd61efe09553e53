"""Figure 16.12: Does geography shape mortality?

Leave-one-out predictions of the institutions model, without and with an arrow from distance to
settler mortality. Each point is a data type.
"""

from dsep.design.checks import compare
from dsep.gallery import Data, Shown, drawings, panels, run
from dsep.gallery.studies import fit
from dsep.gallery.studies.institutions import DATA, MODELS

RIVALS = ["base", "with D → M"]


def example(data: Data = DATA) -> Shown:
    """Compare the two by leave-one-out likelihood."""
    comparison = compare({name: fit(MODELS[name], data) for name in RIVALS})
    yield comparison
    figure, axes = panels(2)
    for ax, name in zip(axes, RIVALS, strict=True):
        drawings.counts(ax, comparison[name].loo)
        ax.set_title(name)
    yield figure


if __name__ == "__main__":
    run(example)
