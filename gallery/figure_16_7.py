"""Figure 16.7: Three tests of the democratization model.

The share of democratizers, and the correlations of inequality with mobilization and with
democratization, each beside its values in data simulated from the updated model.
"""

from dsep.design.checks import check_independencies, predictive_checks
from dsep.gallery import Data, Shown, drawings, panels, run
from dsep.gallery.studies import fit
from dsep.gallery.studies.democracy import DATA, RESTRICTED

STATISTICS = ["mean of D", "correlation of I and M", "correlation of I and D"]


def example(data: Data = DATA) -> Shown:
    """Run the posterior predictive checks, and the tests of independence."""
    checks = predictive_checks(fit(RESTRICTED, data))
    yield checks
    figure, axes = panels(3, height=2.3, share=False)
    for ax, statistic in zip(axes, STATISTICS, strict=True):
        drawings.replicates(ax, checks, statistic)
    yield figure
    yield check_independencies(RESTRICTED, data)


if __name__ == "__main__":
    run(example)
