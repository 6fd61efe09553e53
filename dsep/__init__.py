"""Causal graphs, θ nodes and d-separation. Beliefs and rankings are in `dsep.design`."""

from dsep.errors import DsepError, LimitError
from dsep.families import Census, Family, Member, clue_family, graph_family
from dsep.graph import Graph
from dsep.independencies import Independence, Independencies, implied_independencies, markov_basis
from dsep.informativeness import InformativenessTable, informativeness_table
from dsep.paths import OpenPath
from dsep.reasons import Reasons
from dsep.roles import ROLES, clue_roles
from dsep.separation import connected_clues, d_connected_to, d_separated
from dsep.separators import minimal_separators, smallest_separator
from dsep.verdicts import ClueVerdicts, clue_verdicts

__all__ = [
    "ROLES",
    "Census",
    "ClueVerdicts",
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
    "clue_family",
    "clue_roles",
    "clue_verdicts",
    "connected_clues",
    "d_connected_to",
    "d_separated",
    "graph_family",
    "implied_independencies",
    "informativeness_table",
    "markov_basis",
    "minimal_separators",
    "smallest_separator",
]
