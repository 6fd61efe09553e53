"""Short scripts that recreate the figures of *Integrated Inferences*, or show a real use.

Each has a function `example` that yields what a notebook would show: sentences, results, tables and
one figure. `python -m dsep.gallery.NAME` prints those, and saves the figure.

A script must also run when pasted at Python's prompt, where a blank line ends a function.
"""

from dsep.design.data.reading import Data
from dsep.gallery.running import Shown, beside, panels, run

__all__ = ["Data", "Shown", "beside", "panels", "run"]
