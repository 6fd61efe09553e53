"""Figure 16.10: Unlikely is not impossible.

Did its level of inequality cause a case's democratization? The restricted model says that
inequality never dampens mobilization, and the alternative gives that one chance in ten. The shares
are stated, not fitted: the data only say which kinds of democratizer there are.
"""

import pandas as pd

from dsep import DsepError
from dsep.design.data import read_cases
from dsep.gallery import Data, Shown, panels, run
from dsep.gallery.studies.democracy import DATA, PARTLY_RESTRICTED, RESTRICTED

CAUSED = "D[I=1] != D[I=0]"
MODELS = {
    "I never dampens M": RESTRICTED,
    "one time in ten": PARTLY_RESTRICTED.with_shares("M", {"M = !I": 0.1}),
}


def example(data: Data = DATA) -> Shown:
    """Answer the query for each kind of democratizer in the data, under both sets of beliefs."""
    cases, rows = read_cases(RESTRICTED, data), []
    for place, count in enumerate(cases.counts.tolist()):
        seen = cases.seen(place)
        if seen.get("D") == 1:
            given = " & ".join(f"{node}=={value}" for node, value in seen.items())
            answers = {name: model.query(CAUSED, given).value for name, model in MODELS.items()}
            kind = cases.label(place, RESTRICTED.variables)
            rows.append({"kind of case": kind, "cases": count, **answers})
    if not rows:
        raise DsepError("No case in the data has D = 1, so there is no democratization to explain.")
    table = pd.DataFrame(rows)
    yield table
    yield from cases.notes
    figure, (ax,) = panels(height=1.3 + 0.27 * len(table))
    for name, mark, size in zip(MODELS, "oD", (8, 4), strict=True):
        ax.plot(table[name], table["kind of case"], mark, ms=size, label=name)
    ax.set(title="Did the level of inequality matter?", xlabel="chance that it did")
    ax.invert_yaxis()
    ax.grid(axis="y")
    figure.legend(loc="outside lower right", ncols=2)
    yield figure


if __name__ == "__main__":
    run(example)
