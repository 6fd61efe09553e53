"""The posterior over shares, given many cases. Start from `Model.fit`.

`blocks` and `circuit` write the likelihood down, `sampler` moves through the posterior, `chains`
decides when it has moved enough, and `posterior` is what users hold.
"""
