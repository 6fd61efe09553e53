"""Causal graphs, θ nodes and d-separation. Beliefs and rankings are in `dsep.design`."""

from dsep.errors import DsepError, LimitError
from dsep.graph import Graph
from dsep.paths import OpenPath
from dsep.reasons import Reasons
from dsep.roles import ROLES, clue_roles
from dsep.separation import connected_clues, d_connected_to, d_separated
from dsep.verdicts import ClueVerdicts, clue_verdicts

__all__ = [
    "ROLES",
    "ClueVerdicts",
    "DsepError",
    "Graph",
    "LimitError",
    "OpenPath",
    "Reasons",
    "clue_roles",
    "clue_verdicts",
    "connected_clues",
    "d_connected_to",
    "d_separated",
]
