"""Counting, listing and drawing the functions that never fall as a parent rises.

Such a function is a chain of *layers*, one for each level of its last parent: each layer is such a
function of the other parents, and none is below the one before. Counting chains needs only the
layers, so the 7,828,354 functions of six two-valued parents are counted from the 7,581 of five.
Past that, the functions of up to 16 two-valued parents are drawn, and their shares estimated.

`shape` holds the parents' numbers of values, and `size` the node's.
"""

import math
from functools import cache

import numpy as np

from dsep.design.arrays import Floats, Integers
from dsep.design.limits import MAX_COUNTING_STEPS, MAX_SIGNED_PARENTS
from dsep.design.model.beliefs import estimated, heat_bath
from dsep.design.model.beliefs.types import distinct_rows

FEW_LAYERS = 20
MAX_LAYERS = 25_000
MAX_COUNTED_PARENTS = 6

Shape = tuple[int, ...]


@cache
def count(shape: Shape, size: int) -> float:
    """How many there are; infinite where they are too many to count.

    >>> [int(count((2,) * parents, 2)) for parents in range(1, 7)]
    [3, 6, 20, 168, 7581, 7828354]
    """
    if not shape:
        return size
    if len(shape) > MAX_COUNTED_PARENTS or count(shape[:-1], size) > MAX_LAYERS:
        return math.inf
    if count(shape[:-1], size) <= FEW_LAYERS and shape[-1] == 2:
        return len(listed(shape, size))  # quicker, since so few are going to be listed anyway
    return float(_chains(shape, size)[-1].sum())


def is_estimated(shape: Shape, size: int) -> bool:
    """Whether they are too many to count, but can be drawn.

    A function with three levels is the sum of the two layers of one with two levels and one more
    parent, so it can have one parent fewer.
    """
    parents = len(shape) + (size == 3)
    return set(shape) == {2} and size <= 3 and MAX_COUNTED_PARENTS < parents <= MAX_SIGNED_PARENTS


@cache
def listed(shape: Shape, size: int) -> Integers:
    """All of them, as [function, setting]."""
    if not shape:
        return np.arange(size, dtype=np.uint8)[:, None]
    layers = listed(shape[:-1], size)
    above = [np.flatnonzero((layers >= layer).all(axis=1)) for layer in layers]
    chains = np.arange(len(layers))[:, None]
    for _ in range(shape[-1] - 1):
        successors = [above[layer] for layer in chains[:, -1].tolist()]
        stems = chains.repeat([len(each) for each in successors], axis=0)
        chains = np.column_stack([stems, np.concatenate(successors)])
    return layers[chains].reshape(len(chains), -1)


def joint(shape: Shape, size: int, settings: Integers) -> Floats:
    """The share of functions with each pattern of levels at each row of `settings`.

    `settings` is [row, copy], and the result is [row, level of copy 0, level of copy 1, ...].
    """
    if is_estimated(shape, size):
        return _estimated_joint(len(shape), size, settings)
    shape = shape or (1,)
    rows, copies = settings.shape
    small = np.min_scalar_type(math.prod(shape) * size)
    patterns = np.indices((size,) * copies, dtype=small).reshape(copies, -1).T
    demands = ((settings * size).astype(small)[:, None, :] + patterns).reshape(-1, copies)
    demands.sort(axis=-1)
    demands, which = distinct_rows(demands)
    if len(demands) * count(shape[:-1], size) * shape[-1] > MAX_COUNTING_STEPS:
        raise estimated.too_many_worlds()
    chunks = np.array_split(demands, math.ceil(len(demands) / 128))
    counts = np.concatenate([_meeting(shape, size, chunk) for chunk in chunks])
    return (counts / count(shape, size))[which].reshape(rows, *(size,) * copies)


def sample(shape: Shape, size: int, draws: int, rng: np.random.Generator) -> Integers:
    """Functions drawn with equal chances, as [draw, setting]."""
    if is_estimated(shape, size):
        drawn = heat_bath.sample(len(shape) + (size == 3), draws, rng)
        return drawn if size == 2 else np.add(*np.hsplit(drawn, 2))
    shape = shape or (1,)
    layers = listed(shape[:-1], size)
    *earlier, last = _chains(shape, size)
    chain = [rng.choice(len(layers), draws, p=last / last.sum())]
    for ending in reversed(earlier):
        # Undo `_sum_below` step by step, following each term in proportion to its size.
        totals, current = _sum_below(shape[:-1], size, ending.copy()), chain[0].copy()
        for upper, lower in reversed(_steps(shape[:-1], size)):
            target, chance = np.arange(len(layers)), np.zeros(len(layers))
            target[upper], chance[upper] = lower, totals[lower] / totals[upper]
            current = np.where(rng.random(draws) < chance[current], target[current], current)
            totals[upper] -= totals[lower]
        chain.insert(0, current)
    return layers[np.column_stack(chain)].reshape(draws, math.prod(shape))


def _estimated_joint(parents: int, size: int, settings: Integers) -> Floats:
    if size == 2:
        return estimated.joint(parents, settings)
    layers = estimated.joint(parents + 1, np.hstack([settings, settings + 2**parents]))
    levels = np.indices((3,) * settings.shape[1])
    lower, upper = levels // 2, np.minimum(levels, 1)
    return layers[:, *lower, *upper]


def _chains(shape: Shape, size: int) -> list[Floats]:
    """For each length, the number of chains that end in each layer."""
    counts = [np.ones(len(listed(shape[:-1], size)))]
    for _ in range(shape[-1] - 1):
        counts.append(_sum_below(shape[:-1], size, counts[-1].copy()))
    return counts


def _meeting(shape: Shape, size: int, demands: Integers) -> Floats:
    """How many functions meet each row of demands, a demand being `setting * size + level`."""
    layers = listed(shape[:-1], size)
    meets = (layers[:, :, None] == np.arange(size)).reshape(len(layers), -1)
    depths, demands = np.divmod(demands.astype(int), meets.shape[1])
    counts = np.ones((len(layers), len(demands)))
    for depth in range(shape[-1]):
        if depth:
            _sum_below(shape[:-1], size, counts)
        for copy in range(demands.shape[1]):
            counts *= meets[:, demands[:, copy]] | (depths[:, copy] != depth)
    total: Floats = counts.sum(axis=0)
    return total


def _sum_below(shape: Shape, size: int, counts: Floats) -> Floats:
    """Add to each function's count those of all functions below it: the fast zeta transform."""
    for upper, lower in _steps(shape, size):
        counts[upper] += counts[lower]
    return counts


@cache
def _steps(shape: Shape, size: int) -> list[tuple[Integers, Integers]]:
    """Pairs of functions that differ by one level at one setting, grouped by where they differ.

    Higher settings and lower levels come first, so that each sum takes every function once.
    """
    functions = listed(shape, size)
    steps: list[tuple[Integers, Integers]] = []
    for setting in reversed(range(functions.shape[1])):
        lowered = functions.copy()
        lowered[:, setting] -= 1  # 0 wraps to 255, which is no level
        _, which = distinct_rows(np.concatenate([functions, lowered]))
        place = np.full(len(which), -1)
        place[which[: len(functions)]] = np.arange(len(functions))
        below = place[which[len(functions) :]]
        for level in range(1, size):
            upper = np.flatnonzero((functions[:, setting] == level) & (below >= 0))
            steps.append((upper, below[upper]))
    return steps
