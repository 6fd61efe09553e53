"""Figure 16.8: Three versions of the democratization model predict the data.

The restricted model signs every arrow. The partly restricted one lets inequality dampen
mobilization, and the unrestricted one signs none. Each point is a data type.
"""

from dsep.design.checks import compare
from dsep.gallery import Data, Shown, drawings, panels, run
from dsep.gallery.studies import fit
from dsep.gallery.studies.democracy import DATA, MODELS


def example(data: Data = DATA) -> Shown:
    """Compare the three by leave-one-out likelihood."""
    comparison = compare({name: fit(model, data) for name, model in MODELS.items()})
    yield comparison
    figure, axes = panels(3, height=2.6)
    for ax, name in zip(axes, MODELS, strict=True):
        drawings.counts(ax, comparison[name].loo)
        ax.set_title(name.capitalize())
    yield figure


if __name__ == "__main__":
    run(example)
