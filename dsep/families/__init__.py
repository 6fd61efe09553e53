"""Families of graphs: all the DAGs on some nodes that keep some rules.

`rules` says which graphs belong, `diagram` counts and orders the acyclic ones without listing them,
and `batches` judges them many at a time, each graph being one bit of the sweep's masks.
"""

from dsep.families.building import clue_family, graph_family
from dsep.families.census import Census
from dsep.families.family import Family
from dsep.families.members import Member

__all__ = ["Census", "Family", "Member", "clue_family", "graph_family"]
