"""One graph of a family, with what its clues can do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from dsep.families.batches import Batch
from dsep.families.rules import Rules
from dsep.graph import Edge, Graph
from dsep.informativeness import conditions_label
from dsep.masks import digits, subset
from dsep.roles import ROLES

Conditions = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Member:
    """A graph of a family. `number` counts from 1 before any filter, as the book's panels do.

    `conditions` gives, for each clue in view, the observed sets given which it can be informative.
    """

    number: int
    edges: tuple[Edge, ...]
    conditions: Mapping[str, Conditions]
    clue_roles: Mapping[str, tuple[str, ...]]
    _rules: Rules = field(repr=False)

    @cached_property
    def graph(self) -> Graph:
        """The graph, with the cause and the outcome marked."""
        return self._rules.graph(self.edges)

    @property
    def statements(self) -> str:
        """The graph as one line of text, without its marks."""
        spelled = self._rules.spelled
        linked = {node for edge in self.edges for node in edge}
        arrows = [f"{spelled[a]} -> {spelled[b]}" for a, b in self.edges]
        return "; ".join([*arrows, *(spelled[node] for node in spelled if node not in linked)])

    @property
    def label(self) -> str:
        """When the clue can be informative, as in "0, X, Y, XY"; or each clue, if several."""
        labels = {clue: conditions_label(sets) for clue, sets in self.conditions.items()}
        return "; ".join(f"{c}: {text}" if len(labels) > 1 else text for c, text in labels.items())

    @property
    def roles(self) -> tuple[str, ...]:
        """The roles that the clues in view play."""
        return tuple(role for role in ROLES if any(role in r for r in self.clue_roles.values()))


def members_of(batch: Batch, clues: Sequence[int], earlier: int) -> Iterator[Member]:
    """The kept graphs of a batch, which `earlier` members come before."""
    if not batch.kept:
        return
    rules, over = batch.rules, batch.rules.names(batch.rules.over)

    def flags(mask: int) -> str:
        return digits(mask, batch.size)

    edges = list(zip(rules.optional, map(flags, batch.edges), strict=True))
    conditions = {
        rules.nodes[clue]: [
            (subset(over, number), flags(batch.informative(clue, number)))
            for number in range(1 << len(over))
        ]
        for clue in clues
        if rules.has_labels
    }
    roles = {
        rules.nodes[clue]: [(role, flags(mask)) for role, mask in batch.roles[clue].items()]
        for clue in clues
        if rules.has_roles
    }
    number = earlier
    for at, (member, kept) in enumerate(zip(flags(batch.members), flags(batch.kept), strict=True)):
        number += member == "1"
        if kept == "1":
            yield Member(
                number,
                rules.edges([edge for edge, has in edges if has[at] == "1"]),
                {
                    c: tuple([s for s, holds in conditions[c] if holds[at] == "1"])
                    for c in conditions
                },
                {c: tuple([r for r, holds in roles[c] if holds[at] == "1"]) for c in roles},
                rules,
            )
