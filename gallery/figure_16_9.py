"""Figure 16.9: How much do the signs matter?

The average effect of inequality on democratization under the three models, with 95% credible
intervals: in all cases, in those that democratized with low inequality, and in those that did so
without mobilization. The unrestricted model has 256 types at D, whose prior weighs as much as 256
cases and keeps its intervals narrow.
"""

import pandas as pd

from dsep.gallery import Data, Shown, drawings, panels, run
from dsep.gallery.studies import fit
from dsep.gallery.studies.democracy import DATA, MODELS

EFFECT = "D[I=1] - D[I=0]"
GROUPS = {"All cases": None, "I=0, D=1": "I==0 & D==1", "I=0, D=1, M=0": "I==0 & D==1 & M==0"}


def example(data: Data = DATA) -> Shown:
    """Ask each fitted model for the effect in each group of cases."""
    posteriors = {name: fit(model, data) for name, model in MODELS.items()}
    figure, axes = panels(3, height=2.3)
    rows = []
    for ax, (title, given) in zip(axes, GROUPS.items(), strict=True):
        effects = {name: each.query(EFFECT, given) for name, each in posteriors.items()}
        rows += [(title, name, e.mean, *e.interval, e.mcse) for name, e in effects.items()]
        drawings.intervals(ax, effects)
        ax.set_title(title)
    axes[1].set_xlabel("average effect of inequality on democratization")
    yield figure
    yield pd.DataFrame(rows, columns=["cases", "model", "mean", "2.5%", "97.5%", "± error"])
    yield from posteriors["restricted"].cases.notes


if __name__ == "__main__":
    run(example)
