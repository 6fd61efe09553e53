"""How long work tells its caller how far it has come."""

import sys
from collections.abc import Callable

from dsep.errors import DsepError

Progress = Callable[[float, float], None]
"""Called now and then with the work done and the work there is in all."""


def quietly(done: float, total: float) -> None:
    """Report nothing: the default `Progress`."""


def as_progress(progress: Progress | bool | None) -> Progress:
    """The `Progress` that a user means. True shows a percentage on standard error."""
    if progress is None or isinstance(progress, bool):
        return _aloud if progress else quietly
    if not callable(progress):
        raise DsepError("progress takes True, or a function of the work done and the work in all.")
    return progress


def _aloud(done: float, total: float) -> None:
    print(f"{done / max(total, 1):4.0%}", end="\r", file=sys.stderr, flush=True)
