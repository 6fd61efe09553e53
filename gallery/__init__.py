"""Short scripts that recreate the figures of *Integrated Inferences*, or show a real use.

Each has a function `example` that yields what a notebook would show: sentences, results, tables and
one figure. `python -m dsep.gallery.NAME` prints those, and saves the figure.
"""

from dsep.design.data.reading import Data
from dsep.gallery.running import Shown, panels, run

__all__ = ["Data", "Shown", "panels", "run"]
