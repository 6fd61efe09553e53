"""When a clue can be informative, for every subset of some nodes that might be observed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dsep.conditions import conditions_in_words
from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import DsepError, LimitError, unknown
from dsep.graph import Graph, Names, as_graph, as_names, in_order
from dsep.masks import digits, ones, subset, subsets_holding
from dsep.reasons import chosen_clues
from dsep.results import Result, Row
from dsep.separation import confound_note
from dsep.sweep import most_choices, numbered, sweep
from dsep.wording import counted, listing

MAX_EXPORTED_SUBSETS = 2**16
MAX_IN_FULL = 3
"""Over this many nodes or fewer, a printed table lists the subsets, as the book does."""


def conditions_label(conditions: Iterable[Sequence[str]]) -> str:
    """Conditioning sets as the titles of the book's Figure 7.4 list them, with 0 for nothing.

    >>> conditions_label([(), ("X", "Y")]), conditions_label([("Aid", "Y")]), conditions_label([])
    ('0, XY', 'Aid+Y', 'never')
    """
    joined = (("" if max(map(len, s), default=0) == 1 else "+").join(s) or "0" for s in conditions)
    return ", ".join(joined) or "never"


class Conditioning(NamedTuple):
    """An observed subset, and the clues that can then be informative."""

    given: tuple[str, ...]
    informative: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class InformativenessTable(Result):
    """Whether each clue is d-connected to the query, given each subset of `over` as well.

    `masks` holds one bit for each subset, numbered with the first of `over` varying fastest.
    A clue that is among the observed nodes is not informative.
    """

    graph: Graph
    query: frozenset[str]
    given: frozenset[str]
    over: tuple[str, ...]
    masks: Mapping[str, int]

    row_type = Conditioning

    @property
    def clues(self) -> tuple[str, ...]:
        """The clues, in causal order."""
        return tuple(self.masks)

    @property
    def size(self) -> int:
        """The number of subsets."""
        return 1 << len(self.over)

    def informative(self, clue: Names, given: Names = ()) -> bool:
        """Whether the clue, a node or a set, can be informative given this subset of `over`."""
        seen = set(as_names(given)) - self.given
        for node in seen.difference(self.over):
            raise unknown(node, "a node that the table is over", self.over)
        return bool(self._mask(clue) >> sum(1 << self.over.index(node) for node in seen) & 1)

    def count(self, clue: Names) -> int:
        """The number of subsets given which the clue can be informative."""
        return self._mask(clue).bit_count()

    def conditions(self, clue: Names) -> Iterator[tuple[str, ...]]:
        """The subsets given which the clue can be informative."""
        flags = enumerate(digits(self._mask(clue), self.size))
        return (subset(self.over, number) for number, flag in flags if flag == "1")

    def when(self, clue: str) -> str:
        """In words, what must be seen and unseen for the clue to be informative."""
        mask = self._mask(clue)
        if str(clue) in self.over:  # that the clue is unseen goes without saying
            mask |= mask << (1 << self.over.index(str(clue)))
        return conditions_in_words(mask, self.over, "seen", "unseen")

    def records(self) -> Iterator[Conditioning]:
        """One row for each subset."""
        if self.size > MAX_EXPORTED_SUBSETS:
            raise LimitError(
                f"The table has {self.size:,} rows, and {MAX_EXPORTED_SUBSETS:,} can be exported. "
                "Print its summary, or make it over fewer nodes."
            )
        flags = {clue: digits(mask, self.size) for clue, mask in self.masks.items()}
        for number in range(self.size):
            informative = tuple(clue for clue in flags if flags[clue][number] == "1")
            yield Conditioning(subset(self.over, number), informative)

    def summary(self) -> Row:
        """What the table is about, and each clue's count and condition."""
        return {
            "query": sorted(self.query),
            "always_given": sorted(self.given),
            "over": self.over,
            "clues": {c: {"subsets": self.count(c), "when": self.when(c)} for c in self.clues},
            **confound_note(self.graph),
        }

    def blocks(self) -> Iterator[Block]:
        """Each clue's condition, in words."""
        useful = [clue for clue, mask in self.masks.items() if mask]
        besides = f", besides {listing(sorted(self.given), limit=6)}" if self.given else ""
        yield (
            f"{listing(useful) if useful else 'No clue'} can be informative about "
            f"{listing(sorted(self.query), limit=6)} given {'some' if useful else 'any'} of the "
            f"{counted(self.size, 'subset')} of {listing(self.over, limit=6)}{besides}."
        )
        in_full = len(self.over) <= MAX_IN_FULL
        shown = [
            [
                clue,
                conditions_label(self.conditions(clue)) if in_full else self.count(clue),
                self.when(clue),
            ]
            for clue in self.clues[:SHOWN_ROWS]
        ]
        headers = ["clue", "given (0 is nothing)" if in_full else "subsets", "can be informative"]
        yield Table(headers, shown, len(self.masks) - len(shown))
        yield from confound_note(self.graph).values()

    def _mask(self, clue: Names) -> int:
        mask = 0
        for node in as_names(clue):
            if node not in self.masks:
                raise unknown(node, "a clue of this table", self.masks)
            mask |= self.masks[node]
        return mask


def informativeness_table(
    graph: Graph | str, query: Names, *, over: Names, given: Names = (), clues: Names | None = None
) -> InformativenessTable:
    """Judge every clue given each subset of `over`, and `given` throughout, in one sweep.

    >>> table = informativeness_table(Graph.parse("K -> X -> Y <- Q"), "Q", over=["X", "Y"])
    >>> list(table.conditions("K")), table.when("K")
    ([('Y',)], 'if Y is seen and X is unseen')
    """
    graph = as_graph(graph)
    sources, known = graph.known(query), graph.known(given)
    varied = in_order(over)
    if both := graph.known(varied) & known:
        raise DsepError(f"{min(both)} is always given, so the table cannot vary it. Leave it out.")
    chosen = chosen_clues(graph, clues, unless=sources | known)
    adjacency, index = numbered(graph)
    if len(varied) > (most := most_choices(graph)):
        raise LimitError(
            f"On a graph this large a table can be over {most} nodes, not {len(varied):,}: each "
            "one doubles it. Choose fewer, and state those already observed as given."
        )
    scenarios = ones(1 << len(varied))
    observed = {index[node]: subsets_holding(at, len(varied)) for at, node in enumerate(varied)}
    observed |= {index[node]: scenarios for node in known}
    reached = sweep(adjacency, [index[node] for node in sources], observed, scenarios)
    masks = {node: reached[index[node]] for node in chosen}
    return InformativenessTable(graph, sources, known, varied, masks)
