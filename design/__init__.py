"""Beliefs, queries, and the choice of clues. Start from `Model` or `Study`."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dsep.design.public import *  # noqa: F403
else:
    from dsep.design.studies.model import Model as Model
    from dsep.design.studies.study import Study as Study

    # The rest is loaded on first use, so that a command starts with only what it needs.
    def __getattr__(name: str) -> object:
        is_ours = name == "__all__" or not (name.startswith("_") or find_spec(f"{__name__}.{name}"))
        if is_ours and hasattr(public := import_module(f"{__name__}.public"), name):
            return getattr(public, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__getattr__("__all__")})
