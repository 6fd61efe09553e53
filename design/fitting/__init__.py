"""The posterior over shares, given many cases. Start from `fit`. See docs/methods.md.

Each part of the likelihood has a posterior of its own. A conjugate part is drawn exactly. For any
other, `density` writes the posterior in unbounded coordinates, `sampler` moves many chains through
it by Hamiltonian Monte Carlo, and `chains` decides when they have moved enough.
"""
