"""Names for the kinds of array that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

BATCH_CELLS = 2**21
"""Long work is done in batches of about this many numbers, so that its memory stays small."""
