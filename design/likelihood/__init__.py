"""The chance of the data on many cases, under a model and its shares. See docs/methods.md.

`cells` takes the engine's tables of one case, `gaps` plans the sums over what each pattern leaves
unobserved, and `circuit` computes them. `patterns` then gives the chance of each pattern, and
`parts` the likelihood of all the data, with its gradient.
"""
