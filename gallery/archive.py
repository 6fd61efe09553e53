"""Is a patchy archive worth the trip?

Lobbying would be the most telling clue, but only an archive can show it, and files go missing. The
date of the election is less telling, and certain. How good must the archive be to come first?
"""

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from dsep.design import Study
from dsep.gallery import Shown, beside, panels, run


def learning(study: Study, sensitivity: float) -> dict[str, float]:
    """Each clue's expected learning, if the archive shows this share of real lobbying."""
    source = {"sensitivity": sensitivity, "false_positive": 0.05}
    ranking = study.replace(model=study.model.with_node("Lobbying", source=source)).rank()
    return {score.clues[0]: score.learning for score in ranking.scores}


def example() -> Shown:
    """Rank the clues as the study stands, and then for better and worse archives."""
    study = Study.read(beside("archive.toml"))
    yield study.rank()
    shares = np.linspace(0.05, 1, 96)
    table = pd.DataFrame([learning(study, share) for share in shares], index=shares)
    enough = table.query("Lobbying > Election").index.min()
    yield f"The archive comes first if it shows at least {enough:.0%} of the lobbying."
    figure, (ax,) = panels()
    ax.plot(table["Lobbying"], label="search the archive")
    ax.plot(table["Election"], "--", label="check the election date")
    ax.set(title=f"The archive comes first from {enough:.0%} up", xlim=(0, 1), ylim=(0, None))
    ax.set(xlabel="share of real lobbying that the archive shows", ylabel="expected learning")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend()
    yield figure


if __name__ == "__main__":
    run(example)
