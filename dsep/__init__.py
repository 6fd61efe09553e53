"""Causal graphs, θ nodes and d-separation. Beliefs and rankings are in `dsep.design`."""

from dsep.errors import DsepError, LimitError
from dsep.graph import Graph
from dsep.separation import connected_clues, d_connected_to, d_separated

__all__ = ["DsepError", "Graph", "LimitError", "connected_clues", "d_connected_to", "d_separated"]
