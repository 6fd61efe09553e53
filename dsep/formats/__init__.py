"""Graphs and Bayesian networks as text, as files and as other libraries' objects."""

from dsep.formats.files import holds_tables, read_network
from dsep.formats.network import ChanceTable, Network

__all__ = ["ChanceTable", "Network", "holds_tables", "read_network"]
