"""Which clues can be informative when some arrows are in doubt. See `docs/methods.md`.

Each of the 2^k graphs is one bit of the masks, so a single sweep judges them all.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dsep.conditions import conditions_in_words
from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import DsepError, LimitError
from dsep.formats.spelling import quoted
from dsep.graph import Edge, Edges, Graph, Names, as_edges, as_graph, theta
from dsep.masks import ones, subsets_holding
from dsep.reasons import chosen_clues, titles
from dsep.results import Result, Row
from dsep.separation import confound_note
from dsep.sweep import Adjacency, flood, most_choices, numbered, sweep
from dsep.wording import counted, listing

Outcomes = Iterable[tuple[str, Names]]
"""The nodes that a statement asks about, each with the nodes that it sets: Y[X=1] is ("Y", "X")."""

ORDER = ("some", "all", "none")


class DoubtfulVerdict(NamedTuple):
    """In how many `graphs` a clue can be informative, and the arrows `deciding` in which."""

    clue: str
    verdict: str
    graphs: int
    deciding: tuple[str, ...]
    when: str


@dataclass(frozen=True, repr=False)
class DoubtfulVerdicts(Result):
    """Whether each clue can be informative in "all", "some" or "none" of the possible graphs.

    `masks` holds one bit for each graph, numbered with the first doubtful arrow varying fastest.
    """

    graph: Graph
    doubtful: tuple[Edge, ...]
    given: frozenset[str]
    masks: Mapping[str, int]
    labels: Mapping[str, str]

    row_type = DoubtfulVerdict

    @property
    def size(self) -> int:
        """The number of graphs."""
        return 1 << len(self.doubtful)

    @property
    def verdicts(self) -> dict[str, str]:
        """Each clue's verdict, starting with the clues that depend on the doubts."""
        words = {self.size: "all", 0: "none"}
        found = {clue: words.get(mask.bit_count(), "some") for clue, mask in self.masks.items()}
        return dict(sorted(found.items(), key=lambda item: ORDER.index(item[1])))

    def records(self) -> list[DoubtfulVerdict]:
        """One row for each clue."""
        return self._records

    def summary(self) -> Row:
        """The doubtful arrows, the number of graphs, and what is given."""
        about = {"doubtful": self._arrows, "graphs": self.size, "given": sorted(self.given)}
        return about | confound_note(self.graph)

    def blocks(self) -> Iterator[Block]:
        """The clues that are worth considering in any case, then the arrows that the rest need."""
        records = self.records()
        unsure, sure = (
            [self._title(each.clue) for each in records if each.verdict == verdict]
            for verdict in ORDER[:2]
        )
        given = listing(map(self._title, sorted(self.given)), limit=6)
        graphs = counted(self.size, "possible graph")
        yield (
            f"{listing(sure) if sure else 'No clue'} can be informative in all {graphs}"
            + (f", and {listing(unsure)} in some." if unsure else ".")
            + f" That is with {counted(len(self.doubtful), 'arrow')} in doubt, and given {given}."
        )
        shown = [
            [self._title(each.clue), each.verdict, each.when, ", ".join(each.deciding)]
            for each in records[:SHOWN_ROWS]
        ]
        if shown:
            headers = ["clue", "graphs", "can be informative", "arrows that decide"]
            yield Table(headers, shown, len(records) - len(shown))
        yield from confound_note(self.graph).values()

    def _title(self, node: str) -> str:
        return self.labels.get(node) or node

    @property
    def _arrows(self) -> list[str]:
        return [f"{quoted(cause)} -> {quoted(effect)}" for cause, effect in self.doubtful]

    @cached_property
    def _records(self) -> list[DoubtfulVerdict]:
        arrows, records = self._arrows, []
        having = [subsets_holding(place, len(arrows)) for place in range(len(arrows))]
        for clue, verdict in self.verdicts.items():
            mask = self.masks[clue]
            count = mask.bit_count()
            # An arrow never closes a path, so it matters unless half of the clue's graphs lack it.
            deciding = tuple(
                arrow
                for arrow, graphs in zip(arrows, having, strict=True)
                if verdict == "some" and 2 * (mask & graphs).bit_count() != count
            )
            when = conditions_in_words(mask, arrows, "real", "absent")
            records.append(DoubtfulVerdict(clue, verdict, count, deciding, when))
        return records


def doubtful_verdicts(
    graph: Graph | str,
    doubtful: Edges,
    query: Names = (),
    *,
    outcomes: Outcomes = (),
    given: Names = (),
    about: Mapping[str, Outcomes] | None = None,
    clues: Names | None = None,
    labels: Mapping[str, str] | None = None,
) -> DoubtfulVerdicts:
    """Judge each clue in every graph that keeps or drops each of the `doubtful` arrows.

    The query is the nodes of `query`, and the θ nodes that decide `outcomes`. Those differ between
    the graphs, as do the θ parents of any node that is `about` a statement's outcomes.

    >>> graph = Graph.parse("X -> Y -> K; X -> B").with_thetas()
    >>> doubtful_verdicts(graph, "Y -> K", outcomes=[("Y", "X")], given="X").verdicts
    {'K': 'some', 'Y': 'all', 'B': 'none'}
    """
    graph = as_graph(graph)
    arrows = _checked(graph, doubtful)
    sources, known = graph.known(query), graph.known(given)
    chosen = chosen_clues(graph, clues, unless=sources | known)
    graph.known(about or ())
    whole, index = numbered(graph)
    everywhere = ones(1 << len(arrows))
    edges = dict.fromkeys(whole.edges(), everywhere)
    for place, (cause, effect) in enumerate(arrows):
        edges[index[cause], index[effect]] = subsets_holding(place, len(arrows))
    asked = len(whole.parents)  # the query is one more node, a child of whatever decides it

    def adjacency() -> Adjacency:
        return Adjacency.from_edges(asked + 1, ((a, b, mask) for (a, b), mask in edges.items()))

    causal = adjacency()
    statements = {index[node]: each for node, each in (about or {}).items()} | {asked: outcomes}
    for node, statement in statements.items():
        types = _deciding_types(graph, causal, statement, everywhere)
        edges |= {(parent, node): mask for parent, mask in types.items()}
    edges |= {(index[node], asked): everywhere for node in sources}
    reached = sweep(adjacency(), [asked], {index[node]: everywhere for node in known}, everywhere)
    masks = {node: reached[index[node]] for node in chosen}
    return DoubtfulVerdicts(graph, arrows, known, masks, titles(graph, labels))


def _checked(graph: Graph, doubtful: Edges) -> tuple[Edge, ...]:
    arrows = as_edges(doubtful)
    for cause, effect in arrows:
        if cause not in graph.parents(effect):
            raise DsepError(f"{cause} -> {effect} is no arrow of the graph. Add it there first.")
    if len(arrows) > (most := most_choices(graph)):
        raise LimitError(
            f"On a graph this large {most} arrows can be judged in doubt, not {len(arrows):,}: "
            "each one doubles the graphs. Settle some of them."
        )
    return tuple(arrows)


def _deciding_types(
    graph: Graph, adjacency: Adjacency, outcomes: Outcomes, everywhere: int
) -> dict[int, int]:
    """For each θ node, the graphs in which its node reaches an outcome past the nodes set."""
    index, types = numbered(graph)[1], dict[int, int]()
    for outcome, fixed in outcomes:
        graph.known([outcome, theta(outcome)])
        stop = {index[node] for node in graph.known(fixed)}
        start = {} if index[outcome] in stop else {index[outcome]: everywhere}
        reached = flood(adjacency.parents, start, stop=stop)
        for node in graph.ancestors(outcome, stop=fixed):
            if (parent := index.get(theta(node))) is not None:
                types[parent] = types.get(parent, 0) | reached[index[node]]
    return types
