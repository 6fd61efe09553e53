"""Graphs and Bayesian networks as text, as files and as other libraries' objects."""

from dsep.formats.files import holds_tables, read_network
from dsep.formats.network import BayesianNetwork, NodeTable

__all__ = ["BayesianNetwork", "NodeTable", "holds_tables", "read_network"]
