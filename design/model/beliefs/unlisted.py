"""Summing out a node whose types are too many to list."""

import numpy as np

from dsep.design.model.beliefs.kinds import Unlisted
from dsep.design.model.beliefs.listed import Copies, Kind, Shares, add_listed
from dsep.design.model.beliefs.types import Types
from dsep.design.model.beliefs.uniform import add_uniform
from dsep.design.model.network import Network


def add_unlisted(network: Network, owner: str, beliefs: Unlisted, copies: Copies) -> None:
    """Tie a node's copies to their inputs. With named types, a switch picks them or the rest."""
    space, named = beliefs.allowed, beliefs.named
    if named is None:
        add_uniform(network, owner, space, copies)
        return
    picked = {inputs: network.variable(owner, space.size) for inputs in copies}
    drawn = {inputs: network.variable(owner, space.size) for inputs in copies}
    padded = Types(named.responses[[*range(len(named)), 0]], space.shape, space.size)
    switch = Kind(network.variable(owner, 2), np.array([0] * len(named) + [1]))
    add_listed(network, owner, padded, Shares(lambda _: beliefs.mixture[None]), picked, switch)
    add_uniform(network, owner, space, drawn)
    either = np.indices((space.size, space.size))
    for inputs, output in copies.items():
        network.define(output, either, [switch.variable, picked[inputs], drawn[inputs]])
