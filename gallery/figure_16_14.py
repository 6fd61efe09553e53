"""Figure 16.14: What are the clues worth under each assumption?

In a poor country with weak institutions, were the institutions to blame? Each row is a finding on
settler mortality and distance from the equator. Where the rows are level, the findings teach
nothing. As in the book, the case is not taken as evidence about the shares, so each point is the
posterior mean for all such countries.
"""

from itertools import product

import pandas as pd

from dsep.gallery import Data, Shown, drawings, panels, run
from dsep.gallery.studies import fit
from dsep.gallery.studies.institutions import DATA, MODELS

BLAMED = "Y[R=1] > Y[R=0]"
FINDINGS = {f"M={m}, D={d}": f"R==0 & Y==0 & M=={m} & D=={d}" for m, d in product((0, 1), (0, 1))}


def example(data: Data = DATA) -> Shown:
    """Ask each fitted model about each of the four kinds of country."""
    figure, axes = panels(4, height=2.5)
    means, errors = {}, []
    for ax, (name, model) in zip(axes, MODELS.items(), strict=True):
        posterior = fit(model, data)
        answers = {found: posterior.query(BLAMED, given) for found, given in FINDINGS.items()}
        means[name] = [each.mean for each in answers.values()]
        errors += [each.mcse for each in answers.values()]
        drawings.intervals(ax, answers)
        ax.set(title=name, xlim=(0, 1), xticks=[0, 0.5, 1])
    figure.supxlabel("chance that weak institutions kept the country poor", size="medium")
    yield figure
    yield pd.DataFrame({"finding": list(FINDINGS), **means})
    yield f"The Monte Carlo error of these means is at most {max(errors):.1g}."
    yield from posterior.cases.notes


if __name__ == "__main__":
    run(example)
