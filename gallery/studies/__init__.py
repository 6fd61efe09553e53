"""The models and the simulated data that several examples share."""

from functools import cache
from pathlib import Path

from dsep.design import Model, Posterior
from dsep.design.data import example_data
from dsep.design.data.reading import Data

FOLDER = Path(__file__).parent


def fit(model: Model, data: Data) -> Posterior:
    """`model.fit(data, seed=1)`, worked out only once where the data are a bundled file."""
    if isinstance(data, Path) and data.parent in (FOLDER, example_data("democracy").parent):
        return _remembered(model, data)
    return model.fit(data, seed=1)


@cache
def _remembered(model: Model, data: Path) -> Posterior:
    return model.fit(data, seed=1)
