"""Summing out a node with equal shares over all that its signs allow, without listing them.

Two copies share one monotone function if their unsigned parents agree, and are independent if not.
So all that the unsigned parents decide is a partition of the copies, which is refined one parent
at a time; a node can have any number of them.
"""

from itertools import product

import numpy as np

from dsep.design.arrays import Floats
from dsep.design.model.beliefs import monotone
from dsep.design.model.beliefs.listed import Copies
from dsep.design.model.beliefs.signs import Allowed
from dsep.design.model.network import Network, Slot, constant, too_wide, variables_in
from dsep.errors import at

MAX_TRANSITIONS = 2**17

Partition = tuple[int, ...]
"""For each copy, the first copy in its block."""


def add_uniform(network: Network, owner: str, space: Allowed, copies: Copies) -> None:
    """Tie a node's copies to their inputs, every allowed type being as likely as any other."""
    known = [place for place in space.unsigned if all(inputs[place] < 0 for inputs in copies)]
    groups: dict[tuple[Slot, ...], dict[tuple[Slot, ...], int]] = {}
    for inputs, output in copies.items():
        groups.setdefault(tuple(inputs[place] for place in known), {})[inputs] = output
    for group in groups.values():
        _add_group(network, owner, space, group)


def _add_group(network: Network, owner: str, space: Allowed, copies: Copies) -> None:
    partitions, state = [(0,) * len(copies)], constant(0)
    for place in space.unsigned:
        slots = [inputs[place] for inputs in copies]
        if len(set(slots)) > 1:
            partitions, state = _refined(network, owner, partitions, state, slots)
    if state < 0:
        partitions = [partitions[~state]]
    free = variables_in([inputs[place] for inputs in copies for place in space.signed])
    scope = [*variables_in([state]), *free, *copies.values()]

    def table(_: slice) -> Floats:
        grid = [network.sizes[variable] for variable in free]
        columns = []
        for inputs in copies:
            signed = [slot if at in space.signed else constant(0) for at, slot in enumerate(inputs)]
            setting = space.signed_setting(network.levels(signed, free))
            columns.append(np.broadcast_to(setting, grid).ravel())
        settings = np.column_stack(columns)
        chances = np.ones((len(partitions), len(settings), *(space.size,) * len(copies)))
        for number, partition in enumerate(partitions):
            for first in set(partition):
                block = np.array(partition) == first
                with at(f"nodes.{owner}"):
                    shares = monotone.joint(space.signed_shape, space.size, settings[:, block])
                chances[number] *= shares.reshape(-1, *np.where(block, space.size, 1))
        return chances.reshape(*(network.sizes[variable] for variable in scope), 1)

    network.add(scope, table)


def _refined(
    network: Network, owner: str, partitions: list[Partition], state: Slot, slots: list[Slot]
) -> tuple[list[Partition], Slot]:
    """Split each block by the level of one more parent, which each copy reads from its slot."""
    free = variables_in(slots)
    shape = [len(partitions), *(network.sizes[variable] for variable in free)]
    if np.prod(shape, dtype=float) > MAX_TRANSITIONS:
        raise too_wide([owner, *(network.owners[variable] for variable in free)])
    found: dict[Partition, int] = {}
    step = []
    for number, *values in product(*map(range, shape)):
        levels = [~slot if slot < 0 else values[free.index(slot)] for slot in slots]
        keys = list(zip(partitions[number], levels, strict=True))
        step.append(found.setdefault(tuple(map(keys.index, keys)), len(found)))
    return list(found), network.gate(owner, np.reshape(step, shape), [state, *free])
