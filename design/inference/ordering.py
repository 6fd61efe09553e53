"""In what order to sum variables out, so that the tables stay small; or a refusal."""

import heapq
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dsep.design.limits import MAX_PASS_CELLS
from dsep.design.model.network import Network, too_wide

CHEAP_CELLS = 2**18
"""With fewer cells than this, a better order would cost more to find than it saves."""

MAX_CLIQUE_SIZE = 40
"""No table has more axes than this, so a variable with more neighbours is not worth scoring."""

Step = tuple[list[int], set[int]]
Neighbours = list[set[int]]
Cost = Callable[[int, Neighbours, list[int]], int]


@dataclass(frozen=True)
class Order:
    """Each step sums out some variables, from a table over them and the rest of their clique."""

    steps: list[Step]
    cells: int


def elimination_order(network: Network, keep: Sequence[int], *, columns: int = 1) -> Order:
    """An order for all variables but `keep`, in which every cell is to hold `columns` numbers."""
    limit = MAX_PASS_CELLS // columns
    order = _greedy(network, keep, _table_size, limit)
    for cost in (_degree, _fill_in):
        if order.cells > min(limit, CHEAP_CELLS + 64 * len(network.sizes)):
            rival = _greedy(network, keep, cost, min(limit, order.cells))
            order = min(order, rival, key=lambda each: each.cells)
    if order.cells > limit:
        cliques = [[*summed, *rest] for summed, rest in order.steps]
        widest = max(cliques, key=lambda clique: math.prod(network.sizes[v] for v in clique))
        raise too_wide(network.owners[variable] for variable in widest)
    return Order(_ending_at(set(keep), order.steps), order.cells)


def _ending_at(keep: set[int], steps: list[Step]) -> list[Step]:
    """The same cliques, with the way from `keep` to the last of them walked backwards.

    To hold `keep` back from the start would carry it through all the cliques on that way.
    """
    aside, way, link = [], [], keep
    for summed, rest in steps:
        if link.isdisjoint(summed):
            aside.append((summed, rest))
            continue
        if others := rest.union(summed) - link:
            way.append((list(others), link))
        link = rest
    return aside + way[::-1]


def _greedy(network: Network, keep: Sequence[int], cost: Cost, limit: int) -> Order:
    """Take the cheapest variable again and again, giving up once past `limit` cells.

    The variables of `keep` are summed out too, but all lie in one clique.
    """
    sizes = network.sizes
    neighbours: Neighbours = [set() for _ in sizes]
    for scope in [keep, *(scope for scope, _ in network.factors)]:
        for variable in scope:
            neighbours[variable].update(scope)  # each counts as its own neighbour
    costs = {v: cost(v, neighbours, sizes) for v in range(len(sizes))}
    heap = [(price, variable) for variable, price in costs.items()]
    heapq.heapify(heap)
    steps, cells = [], math.prod(sizes[variable] for variable in keep)
    while heap and cells <= limit:
        price, variable = heapq.heappop(heap)
        if costs.get(variable) != price:
            continue
        clique = neighbours[variable]
        cells += math.prod(map(sizes.__getitem__, clique))
        # Whatever has no neighbour outside the clique goes in the same step, for free.
        summed = [v for v in clique if neighbours[v] <= clique]
        rest = clique.difference(summed)
        steps.append((summed, rest))
        for v in summed:
            del costs[v]
        for v in rest:
            neighbours[v] |= rest
            neighbours[v].difference_update(summed)
        for v in rest:
            costs[v] = cost(v, neighbours, sizes)
            heapq.heappush(heap, (costs[v], v))
    return Order(steps, cells)


def _table_size(variable: int, neighbours: Neighbours, sizes: list[int]) -> int:
    clique = neighbours[variable]
    if len(clique) > MAX_CLIQUE_SIZE:
        return len(clique) << 64
    return math.prod(map(sizes.__getitem__, clique))


def _degree(variable: int, neighbours: Neighbours, sizes: list[int]) -> int:
    return len(neighbours[variable])


def _fill_in(variable: int, neighbours: Neighbours, sizes: list[int]) -> int:
    """The pairs that summing `variable` out would newly join, weighted by their sizes."""
    clique = neighbours[variable]
    if len(clique) > MAX_CLIQUE_SIZE:
        return len(clique) << 64
    return sum(sizes[v] * sum(map(sizes.__getitem__, clique - neighbours[v])) for v in clique)
