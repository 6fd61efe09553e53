"""What to adjust for, so that an association is the causal effect. See `docs/methods.md`.

A set is sufficient if it holds no barred node, and separates the cause from the outcome once the
arrows that carry the effect are cut. So the minimal sets are that graph's minimal separators.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import DsepError, unknown
from dsep.graph import Edge, Graph, Names, as_graph
from dsep.paths import OpenPath
from dsep.reasons import Reasons
from dsep.results import Result, Row
from dsep.roles import cause_and_outcome
from dsep.separation import confound_note
from dsep.separators import Separators, exportable, first_found, hidden_mask, mask_of
from dsep.sweep import numbered
from dsep.wording import listing

KINDS = ("total", "direct")


@dataclass(frozen=True)
class Effect:
    """The "total" or "direct" effect of some nodes on others, among the cases that are selected."""

    graph: Graph
    cause: frozenset[str]
    outcome: frozenset[str]
    kind: str

    @classmethod
    def of(
        cls, graph: Graph | str, cause: Names | None, outcome: Names | None, kind: str
    ) -> "Effect":
        """The effect between these nodes, or else between those that the graph marks."""
        graph = as_graph(graph)
        causes, outcomes = cause_and_outcome(graph, cause, outcome)
        if kind not in KINDS:
            raise unknown(kind, "a kind of effect", KINDS)
        for node in sorted((causes | outcomes) & (graph.selected | graph.latent)):
            mark = "latent" if node in graph.latent else "selected"
            raise DsepError(
                f"{node} is marked as {mark}, so no data show it vary, and no adjustment can "
                "give its effect or the effect on it. Remove the mark."
            )
        return cls(graph, causes, outcomes, kind)

    @cached_property
    def carriers(self) -> frozenset[str]:
        """The nodes after the cause on the paths whose effect is wanted, up to the outcome."""
        graph = self.graph
        ends = (
            self.outcome
            if self.kind == "direct"
            else graph.ancestors(self.outcome, stop=self.cause)
        )
        return ends & graph.descendants(self.cause)

    @cached_property
    def barred(self) -> frozenset[str]:
        """The carriers and their effects, adjusting for which would distort the effect."""
        return self.graph.descendants(self.carriers, stop=self.cause)

    @cached_property
    def first_arrows(self) -> set[Edge]:
        """The first arrow of each wanted path. Any path that is open without these is bias."""
        parents = self.graph.parents
        return {(a, b) for b in self.carriers for a in self.cause.intersection(parents(b))}

    def adjustable(self, names: Names) -> frozenset[str]:
        """`names` as a set, or an error for one that nobody could adjust for."""
        nodes = self.graph.known(names)
        for node in sorted(nodes & self.graph.latent):
            raise DsepError(f"{node} is latent, so it cannot be adjusted for. Leave it out.")
        for node in sorted(nodes & (self.cause | self.outcome)):
            raise DsepError(f"{node} is the cause or the outcome. Adjust only for other nodes.")
        return nodes

    def bias(self, adjusted: frozenset[str]) -> tuple[OpenPath | None, str] | None:
        """Why `adjusted` is not sufficient, with the path that it leaves open; None if it is."""
        seen = adjusted | self.graph.selected
        for node in sorted(seen & self.barred):
            how = "carries a part of the effect" if node in self.carriers else self._follows(node)
            who = (
                f"The cases are selected by {node}, which" if node in self.graph.selected else node
            )
            return None, f"{who} {how}."
        back_doors = self.graph.replace(edges=set(self.graph.edges) - self.first_arrows)
        path = Reasons(back_doors, self.outcome, seen).path(self.cause)
        return (path, f"This path is open: {path}.") if path else None

    def summary(self) -> Row:
        """What a result about this effect is about."""
        ends = {"cause": sorted(self.cause), "outcome": sorted(self.outcome)}
        selected = sorted(self.graph.selected)
        return {**ends, "effect": self.kind, "selected": selected, **confound_note(self.graph)}

    def __str__(self) -> str:
        cause, outcome, selected = (
            listing(sorted(nodes)) for nodes in (self.cause, self.outcome, self.graph.selected)
        )
        among = f" among the cases selected by {selected}" if self.graph.selected else ""
        return f"the {self.kind} effect of {cause} on {outcome}{among}"

    def _follows(self, node: str) -> str:
        earlier = self.graph.ancestors(node) & self.carriers
        if outcomes := earlier & self.outcome:
            return f"is affected by the outcome, {min(outcomes)}"
        return f"is affected by {min(earlier)}, which carries a part of the effect"


class AdjustmentSet(NamedTuple):
    """One set to adjust for."""

    nodes: tuple[str, ...]
    size: int


@dataclass(frozen=True, repr=False)
class AdjustmentSets(Result):
    """The minimal sufficient sets, found afresh and lazily each time they are iterated.

    There are none if adjustment cannot give the effect, and one empty set if none is needed.
    """

    effect: Effect
    including: frozenset[str]

    row_type = AdjustmentSet

    def __iter__(self) -> Iterator[frozenset[str]]:
        if self._search:
            search, ends = self._search
            yield from (self.including.union(search.names(cut)) for cut in search.minimal(*ends))

    def __bool__(self) -> bool:
        return next(iter(self), None) is not None

    @property
    def smallest(self) -> frozenset[str] | None:
        """A set with the fewest nodes, found without listing the others; None if there is none."""
        if not self._search:
            return None
        search, ends = self._search
        cut = search.smallest(*ends)
        return None if cut is None else self.including.union(search.names(cut))

    def records(self) -> Iterator[AdjustmentSet]:
        """One row for each set."""
        cure = "Take the smallest set, or mark the nodes that you cannot measure as latent."
        for nodes in exportable(self, cure):
            yield AdjustmentSet(tuple(sorted(nodes)), len(nodes))

    def summary(self) -> Row:
        """The effect, and what every set includes."""
        return {**self.effect.summary(), "including": sorted(self.including)}

    def blocks(self) -> Iterator[Block]:
        """The smallest set, then the others; or why there is none."""
        first, endless = first_found(self)
        found = sorted(map(sorted, first), key=lambda nodes: (len(nodes), nodes))
        included = f" that includes {listing(sorted(self.including))}" if self.including else ""
        if not found:
            yield f"No adjustment{included} gives {self.effect}. {self._obstacle()}"
        elif found == [[]]:
            yield f"No adjustment is needed for {self.effect}."
        else:
            best = sorted(self.smallest or ()) if endless else found[0]
            yield f"To estimate {self.effect}, adjust for {listing(best, limit=len(best))}."
            if len(found) == 1:
                yield f"That is the only minimal set{included}."
            else:
                total = f"{'over ' * endless}{len(found):,}"
                yield f"None is smaller, of {total} minimal sets. Any set{included} below will do."
                shown = [(", ".join(nodes), len(nodes)) for nodes in found[:SHOWN_ROWS]]
                yield Table(
                    ["adjust for", "nodes"], shown, 0 if endless else len(found) - len(shown)
                )
        yield from confound_note(self.effect.graph).values()

    def _obstacle(self) -> str:
        """If any set is sufficient, so is that of all the ancestors that may be adjusted for."""
        effect, graph = self.effect, self.effect.graph
        ends = effect.cause | effect.outcome
        usable = graph.ancestors(ends | self.including | graph.selected)
        usable -= ends | graph.latent | effect.barred
        path, reason = effect.bias(usable | self.including) or (None, "")
        return f"Whatever blocks the other paths leaves this one open: {path}." if path else reason

    @cached_property
    def _search(self) -> tuple[Separators, tuple[int, int]] | None:
        """Each side's nodes get one child, so that sets of nodes are separated as two nodes are."""
        effect, graph = self.effect, self.effect.graph
        seen = self.including | graph.selected
        if seen & effect.barred:
            return None
        adjacency, index = numbered(graph)
        parents = [[cause for cause, _ in links] for links in adjacency.parents]
        for cause, carrier in effect.first_arrows:
            parents[index[carrier]].remove(index[cause])
        parents += [[index[node] for node in side] for side in (effect.cause, effect.outcome)]
        hidden = hidden_mask(graph) | mask_of(graph, effect.barred | effect.cause | effect.outcome)
        search = Separators(graph.nodes, parents, hidden, mask_of(graph, seen))
        return search, (len(parents) - 2, len(parents) - 1)


@dataclass(frozen=True, repr=False)
class AdjustmentCheck(Result):
    """Whether adjusting for `nodes` gives the effect, and if not, why. It is true if so."""

    effect: Effect = field(repr=False)
    nodes: tuple[str, ...]
    sufficient: bool
    path: str | None
    reason: str

    def __bool__(self) -> bool:
        return self.sufficient

    def summary(self) -> Row:
        """The effect."""
        return self.effect.summary()

    def blocks(self) -> Iterator[Block]:
        """The verdict and its reason."""
        verb = "gives" if self.sufficient else "does not give"
        yield f"Adjusting for {listing(self.nodes)} {verb} {self.effect}. {self.reason}"
        yield from confound_note(self.effect.graph).values()


def adjustment_sets(
    graph: Graph | str,
    cause: Names | None = None,
    outcome: Names | None = None,
    *,
    effect: str = "total",
    including: Names | None = None,
) -> AdjustmentSets:
    """Every minimal set of observable nodes to adjust for, to get the "total" or "direct" effect.

    Each set holds `including`. That, `cause` and `outcome` default to the graph's marks.

    >>> sorted(map(sorted, adjustment_sets("X <- A -> B -> Y <- M <- X", "X", "Y")))
    [['A'], ['B']]
    """
    wanted = Effect.of(graph, cause, outcome, effect)
    included = wanted.graph.adjusted if including is None else including
    return AdjustmentSets(wanted, wanted.adjustable(included))


def check_adjustment(
    graph: Graph | str,
    cause: Names | None = None,
    outcome: Names | None = None,
    *,
    adjusted: Names | None = None,
    effect: str = "total",
) -> AdjustmentCheck:
    """Whether `adjusted`, minimal or not, is sufficient. The nodes default to the graph's marks.

    >>> check_adjustment("X <- A -> Y <- M <- X", "X", "Y", adjusted=["A", "M"]).reason
    'M carries a part of the effect.'
    """
    wanted = Effect.of(graph, cause, outcome, effect)
    nodes = wanted.adjustable(wanted.graph.adjusted if adjusted is None else adjusted)
    bias = wanted.bias(nodes)
    path, reason = bias or (None, "Every other path between them is blocked.")
    return AdjustmentCheck(
        wanted, tuple(sorted(nodes)), not bias, str(path) if path else None, reason
    )
