"""Planning research: the best bundle, the best adaptive plan, and the frontier of plans.

A `problem` has a `lattice` of evidence states, on which `induction` finds the best `steps`.
Where the lattice is too large, `lookahead` solves small parts of it.
"""
