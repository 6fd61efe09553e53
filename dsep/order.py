"""Walking along arrows: causal order, and what a node leads to."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from dsep.errors import DsepError


def causal_order(parents: Mapping[str, Collection[str]]) -> tuple[str, ...]:
    """Every node that `parents` mentions, in causal order; or an error that names a cycle.

    That order is by longest path from a root, then by name.

    >>> causal_order({"Y": ["M", "Z"], "M": ["X"]})
    ('X', 'Z', 'M', 'Y')
    """
    waiting = {node: len(causes) for node, causes in parents.items() if causes}
    children: dict[str, list[str]] = {node: [] for node in parents}
    for node, causes in parents.items():
        for cause in causes:
            children.setdefault(cause, []).append(node)
    order: list[str] = []
    generation = sorted(children.keys() - waiting.keys())
    while generation:  # graphlib is slower, since it first looks for a cycle
        order += generation
        following = []
        for cause in generation:
            for node in children[cause]:
                waiting[node] -= 1
                if not waiting[node]:
                    following.append(node)
        generation = sorted(following)
    if len(order) < len(children):
        _refuse_cycle(parents)
    return tuple(order)


def reordered(
    nodes: Sequence[str], edges: Iterable[tuple[str, str]], order: Sequence[str]
) -> list[str]:
    """The nodes, as near to causal order as `order` allows."""
    import networkx as nx

    constraints: nx.DiGraph[str] = nx.DiGraph(edges)
    constraints.add_nodes_from(nodes)
    nx.add_path(constraints, order)
    rank = {node: place for place, node in enumerate(nodes)}
    try:
        return list(nx.lexicographical_topological_sort(constraints, key=rank.__getitem__))
    except nx.NetworkXUnfeasible:
        raise DsepError(
            f"The order {', '.join(order)} repeats a node or puts an effect before its cause. "
            "List each node once, causes first."
        ) from None


def reachable(
    start: frozenset[str], step: Mapping[str, tuple[str, ...]], stop: frozenset[str]
) -> frozenset[str]:
    """`start` and all that steps lead to from there, never entering `stop`."""
    seen = set(start | stop)
    pending = list(start - stop)
    while pending:
        for node in step[pending.pop()]:
            if node not in seen:
                seen.add(node)
                pending.append(node)
    return frozenset(seen - stop)


def _refuse_cycle(parents: Mapping[str, Collection[str]]) -> None:
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        cycle = error.args[1][:-1]
        first = cycle.index(min(cycle))
        path = " -> ".join(cycle[first:] + cycle[: first + 1])
        raise DsepError(
            f"The arrows form a cycle: {path}. Remove one, or split a node into earlier and later."
        ) from None
