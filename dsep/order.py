"""Causal order: by longest path from a root, then by name."""

from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter

from dsep.errors import DsepError


def causal_order(parents: Mapping[str, Collection[str]]) -> tuple[str, ...]:
    """Every node that `parents` mentions, in causal order; or an error that names a cycle.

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
