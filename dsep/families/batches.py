"""Judging many graphs of a family at once. Each bit of every mask here is one graph."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from operator import or_

from dsep.families.diagram import Diagram, Stem
from dsep.families.rules import Filter, Rules
from dsep.masks import bits, ones
from dsep.roles import role_masks
from dsep.sweep import EVERY, Adjacency, flood, sweep


class Batch:
    """The graphs of one stem. `members` keep all the rules, and `kept` pass the filters too."""

    def __init__(
        self, rules: Rules, filters: Sequence[Filter], stem: Stem, size: int, edges: Sequence[int]
    ) -> None:
        self.rules, self.filters, self.stem, self.size = rules, filters, stem, size
        everyone = ones(size)
        self.edges = [everyone if mask == EVERY else mask for mask in edges]
        links = [
            (a, b, mask) for (a, b), mask in zip(rules.optional, self.edges, strict=True) if mask
        ]
        links += [(a, b, everyone) for a, b in rules.required]
        self._adjacency = Adjacency.from_edges(len(rules.nodes), links)
        self.members = self._connected(
            everyone if rules.labelled else self._first_of_kind(everyone)
        )
        self._sweeps: dict[int, list[int]] = {}

    @cached_property
    def kept(self) -> int:
        """The members that pass every filter."""
        kept = self.members
        for rule in self.filters:
            if kept:
                kept &= reduce(or_, (self._passing(rule, clue) for clue in rule.clues))
        return kept

    def informative(self, clue: int, subset: int) -> int:
        """The members in which the clue is d-connected to the query, given a subset of `over`."""
        if subset not in self._sweeps:
            observed = {self.rules.over[place]: self.members for place in bits(subset)}
            self._sweeps[subset] = sweep(self._adjacency, self.rules.query, observed, self.members)
        return self._sweeps[subset][clue]

    @cached_property
    def roles(self) -> dict[int, dict[str, int]]:
        """For each clue and role, the members in which the clue plays it."""
        rules = self.rules
        masks = role_masks(
            self._adjacency,
            rules.clues,
            cause=rules.cause,
            outcome=rules.outcome,
            query=rules.query,
            latent=rules.latent,
            scenarios=self.members,
        )
        return dict(zip(rules.clues, masks, strict=True))

    def patterns(self, clue: int) -> dict[str, int]:
        """The kept graphs, split by whether the clue is informative given each subset in turn."""
        groups = {"": self.kept}
        for subset in range(1 << len(self.rules.over)):
            informative, split = self.informative(clue, subset), {}
            for pattern, graphs in groups.items():
                yes = graphs & informative
                split[pattern + "0"], split[pattern + "1"] = graphs ^ yes, yes
            groups = {pattern: graphs for pattern, graphs in split.items() if graphs}
        return groups

    def _passing(self, rule: Filter, clue: int) -> int:
        passing = self.members
        for role in rule.roles:
            passing &= self.roles[clue][role]
        for subset, wanted in rule.informative:
            informative = passing & self.informative(clue, subset)
            passing = informative if wanted else passing ^ informative
        return passing

    def _connected(self, graphs: int) -> int:
        if self.rules.connectivity == "any" or not graphs:
            return graphs
        both_ways = zip(self._adjacency.parents, self._adjacency.children, strict=True)
        neighbours = [[*parents, *children] for parents, children in both_ways]
        if self.rules.connectivity == "weakly_connected":
            joined: Iterable[int] = flood(neighbours, {0: graphs})
        else:
            joined = (reduce(or_, (edge for _, edge in links), 0) for links in neighbours)
        for mask in joined:
            graphs &= mask
        return graphs

    def _first_of_kind(self, graphs: int) -> int:
        """The graphs that no relabelling of the clues would move earlier in the family's order."""
        has = dict(zip(self.rules.optional, self.edges, strict=True))
        for name in self.rules.relabellings():
            tied = graphs
            for (a, b), mask in has.items():
                if not tied:
                    break
                if (renamed := has[name[a], name[b]]) is not mask:
                    differing = tied & (mask ^ renamed)
                    graphs ^= differing & mask
                    tied ^= differing
        return graphs


def batches(
    rules: Rules, filters: Sequence[Filter], diagram: Diagram, stems: Iterable[Stem]
) -> Iterator[Batch]:
    """A batch for each stem, made when it is needed."""
    edge_masks = diagram.edge_masks()
    for stem in stems:
        yield Batch(rules, filters, stem, diagram.counts[stem.state], edge_masks(stem))
