"""The models and the simulated data that several examples share."""

from functools import cache
from pathlib import Path

from dsep.design import Model, Posterior
from dsep.design.data.reading import Data
from dsep.gallery.running import BUNDLED


def fit(model: Model, data: Data) -> Posterior:
    """`model.fit(data, seed=1)`, worked out only once where the data are a bundled file."""
    if isinstance(data, Path) and data.parent in BUNDLED:
        return _remembered(model, data)
    return model.fit(data, seed=1)


@cache
def _remembered(model: Model, data: Path) -> Posterior:
    return model.fit(data, seed=1)
