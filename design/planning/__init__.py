"""Planning research: the best bundle, the best adaptive plan, and the frontier of plans.

Start at `search`. A `problem` has a `lattice` of evidence states, on which `induction` finds the
best `steps`. Where the lattice is too large, an exact plan for a `shortlist` competes with `greedy`
ones, and `bounds` says how much better any plan could be.
"""
