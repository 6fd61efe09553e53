"""Figure 16.11: Bayesian p-values for the institutions model.

The share of countries that grew, and the correlations of institutions with mortality and with
growth, each beside its values in data simulated from the updated model.
"""

from dsep.design.checks import check_independencies, predictive_checks
from dsep.gallery import Data, Shown, drawings, panels, run
from dsep.gallery.studies import fit
from dsep.gallery.studies.institutions import BASE, DATA

STATISTICS = ["mean of Y", "correlation of M and R", "correlation of R and Y"]


def example(data: Data = DATA) -> Shown:
    """Test the independencies (Table 16.4), then run the posterior predictive checks."""
    yield check_independencies(BASE, data, statements=["M _||_ D", "R _||_ D"])
    checks = predictive_checks(fit(BASE, data))
    figure, axes = panels(3, height=2.3, share=False)
    for ax, statistic in zip(axes, STATISTICS, strict=True):
        drawings.replicates(ax, checks, statistic)
    yield figure
    yield checks


if __name__ == "__main__":
    run(example)
