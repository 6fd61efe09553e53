"""Causal graphs, θ nodes and d-separation. Beliefs and rankings are in `dsep.design`."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from dsep.errors import DsepError, LimitError
from dsep.graph import Graph
from dsep.separation import connected_clues, d_connected_to, d_separated

__version__ = "0.2.0"

# A checkout without symlinks, as on Windows, has files in the place of the links to the folders
# beside this one. Those packages are then found where they lie.
if Path(__file__).with_name("cli").is_file():
    __path__.append(str(Path(__file__).parents[1]))

if TYPE_CHECKING:
    from dsep.adjustment import AdjustmentCheck, AdjustmentSets, adjustment_sets, check_adjustment
    from dsep.doubts import DoubtfulVerdicts, doubtful_verdicts
    from dsep.families import Census, Family, Member, clue_family, graph_family
    from dsep.independencies import (
        Independence,
        Independencies,
        implied_independencies,
        markov_basis,
    )
    from dsep.informativeness import InformativenessTable, informativeness_table
    from dsep.paths import OpenPath
    from dsep.reasons import Reasons
    from dsep.roles import ROLES, clue_roles
    from dsep.separators import minimal_separators, smallest_separator
    from dsep.verdicts import ClueVerdicts, clue_verdicts
else:
    # The rest is loaded on first use, so that a command starts with only what it needs.
    _MODULES = (
        "reasons",
        "verdicts",
        "informativeness",
        "separators",
        "independencies",
        "adjustment",
        "doubts",
        "families",
    )

    def __getattr__(name: str) -> object:
        for module in _MODULES if name in __all__ else ():
            if name in (names := vars(import_module(f"dsep.{module}"))):
                return globals().setdefault(name, names[name])
        raise AttributeError(f"module 'dsep' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "ROLES",
    "AdjustmentCheck",
    "AdjustmentSets",
    "Census",
    "ClueVerdicts",
    "DoubtfulVerdicts",
    "DsepError",
    "Family",
    "Graph",
    "Independence",
    "Independencies",
    "InformativenessTable",
    "LimitError",
    "Member",
    "OpenPath",
    "Reasons",
    "adjustment_sets",
    "check_adjustment",
    "clue_family",
    "clue_roles",
    "clue_verdicts",
    "connected_clues",
    "d_connected_to",
    "d_separated",
    "doubtful_verdicts",
    "graph_family",
    "implied_independencies",
    "informativeness_table",
    "markov_basis",
    "minimal_separators",
    "smallest_separator",
]
