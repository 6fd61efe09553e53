"""Exact inference that never lists causal types.

`worlds` makes one copy of a node for each distinct world that a question needs. `responses` sums
each nodal type out, into small tables over a node's copies. `ordering` and `elimination` then give
the query jointly with every clue, in one pass up a tree and one down. `engine` is the way in.
"""
