"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[float, float], None]
"""Called now and then with the work done and the work there is in all."""


def quietly(done: float, total: float) -> None:
    """Report nothing: the default `Progress`."""
