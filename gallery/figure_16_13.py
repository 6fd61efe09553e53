"""Figure 16.13: Three assumptions, relaxed one at a time.

The average effect of institutions on growth, and the shares of rich and of poor countries in which
institutions made the difference, with 95% credible intervals. With M → Y, growth has 256 types, and
their prior outweighs a small data set: that, and not the evidence, makes the last interval narrow.
"""

from dsep.design import Study
from dsep.gallery import Data, Shown, drawings, panels, run
from dsep.gallery.studies import fit
from dsep.gallery.studies.institutions import DATA, MODELS

QUERIES = {
    "Average effect": "Y[R=1] - Y[R=0]",
    "Mattered, if R=Y=1": "Y[R=1] > Y[R=0] :|: R==1 & Y==1",
    "Mattered, if R=Y=0": "Y[R=1] > Y[R=0] :|: R==0 & Y==0",
}


def example(data: Data = DATA) -> Shown:
    """Put the same three questions to each fitted model."""
    found = {name: fit(m, data).estimates(Study(m, QUERIES)) for name, m in MODELS.items()}
    figure, axes = panels(3, height=2.5)
    for place, (ax, title) in enumerate(zip(axes, QUERIES, strict=True)):
        drawings.intervals(ax, {name: each.estimates[place] for name, each in found.items()})
        ax.set_title(title)
    yield figure
    for name, each in found.items():
        yield f"The model: {name}."
        yield each.to_frame()[["name", "mean", "sd", "low", "high", "mcse"]]
    yield from found["base"].notes


if __name__ == "__main__":
    run(example)
