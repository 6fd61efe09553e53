"""Figure 16.3: Are the data unusual under the updated model?

Each histogram shows a statistic in data simulated from the updated model, and the line is its value
in the data. Both models get the mean of Y right. The stronger one cannot reproduce the correlation
of X and Y, even after it has seen it.
"""

from dsep.design.checks import predictive_checks
from dsep.gallery import Shown, drawings, panels, run
from dsep.gallery.studies import fit
from dsep.gallery.studies.mediation import DATA, MODELS


def example() -> Shown:
    """Check two statistics under two models."""
    figure, axes = panels(2, 2, height=4.2, share="col")
    for row, (name, model) in zip((axes[:2], axes[2:]), MODELS.items(), strict=True):
        checks = predictive_checks(fit(model, DATA))
        yield f"The {name} model. {checks.sentence()}"
        for ax, statistic in zip(row, ["mean of Y", "correlation of X and Y"], strict=True):
            drawings.replicates(ax, checks, statistic, title=f"The {name} model: ")
    yield figure


if __name__ == "__main__":
    run(example)
