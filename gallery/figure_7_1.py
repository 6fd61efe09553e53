"""Figure 7.1: Updating is elimination.

Each tile is a causal type of X → M → Y, with an area equal to its prior (Table 7.2). Seeing X = 1
and Y = 1 rules out the types on the right. The belief that X has a positive effect on Y goes from A
+ B, as a share of everything, to A as a share of A + C.
"""

import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle

from dsep.design import Model, Study
from dsep.gallery import Shown, panels, run
from dsep.plotting.style import MIST, ORANGE, SAND, SKY, WHITE

QUERY, DATA = "Y[X=1] > Y[X=0]", "X==1 & Y==1"
REGIONS = {
    "A": (f"({QUERY}) & ({DATA})", ORANGE),
    "B": (f"({QUERY}) & !({DATA})", SAND),
    "C": (f"!({QUERY}) & ({DATA})", SKY),
    "D": (f"!({QUERY}) & !({DATA})", MIST),
}


def example() -> Shown:
    """List the causal types of each region, and stack them in two columns."""
    model = Model("X -> M -> Y").with_shares("M", {"01": 0.4}).with_shares("Y", {"01": 0.4})
    priors = {
        region: Study(model, query=statement).query_types().to_frame()["prior"].to_numpy()
        for region, (statement, _) in REGIONS.items()
    }
    a, b, c, d = (prior.sum() for prior in priors.values())
    yield f"The prior is A + B = {a + b:.3g}. The posterior is A / (A + C) = {a / (a + c):.3g}."
    yield pd.DataFrame(
        {"region": name, "where": REGIONS[name][0], "types": len(prior), "prior": prior.sum()}
        for name, prior in priors.items()
    )
    figure, (ax,) = panels(height=3.4)
    boxes = {  # left, bottom and width
        "A": (0, c / (a + c), a + c),
        "B": (a + c, d / (b + d), b + d),
        "C": (0, 0, a + c),
        "D": (a + c, 0, b + d),
    }
    for region, (left, bottom, width) in boxes.items():
        prior, colour = priors[region], REGIONS[region][1]
        height, widths = prior.sum() / width, width * prior / prior.sum()
        for x, wide in zip(left + np.cumsum(widths) - widths, widths, strict=True):
            ax.add_patch(Rectangle((x, bottom), wide, height, fc=colour, ec=WHITE, lw=0.6))
        ax.add_patch(Rectangle((left, bottom), width, height, fill=False, lw=1.2, clip_on=False))
        label, plate = f"{region} = {prior.sum():.2f}", {"fc": WHITE, "boxstyle": "round", "lw": 0}
        ax.text(left + width / 2, bottom + height / 2, label, ha="center", va="center", bbox=plate)
    ax.set_xticks([(a + c) / 2, 1 - (b + d) / 2], ["fit the data", "ruled out by the data"])
    ax.set_yticks([1 - a / (a + c) / 2, c / (a + c) / 2], ["query\nis true", "query\nis false"])
    ax.set_title(f"From {a + b:.3g} to A / (A + C) = {a / (a + c):.3g}")
    yield figure


if __name__ == "__main__":
    run(example)
