"""Which clues can be informative, judged from the graph alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import DsepError
from dsep.graph import Graph, Names, as_graph, as_names, in_order
from dsep.reasons import Reasons, check_observable
from dsep.results import Result, Row
from dsep.roles import ROLES, clue_roles
from dsep.separation import confound_note
from dsep.wording import listing

ClueSet = tuple[str, ...]

ORDER = ("connected", "separated", "observed")


@dataclass(frozen=True, repr=False)
class ClueVerdicts(Result):
    """Each clue's verdict and its reason: connected clues first, then separated, then observed.

    `roles` is None unless a cause and an outcome were named.
    """

    reasons: Reasons
    clues: tuple[ClueSet, ...]
    roles: Mapping[str, tuple[str, ...]] | None

    @property
    def graph(self) -> Graph:
        """The graph that was judged."""
        return self.reasons.graph

    @property
    def query(self) -> frozenset[str]:
        """The nodes to be learned about."""
        return self.reasons.query

    @property
    def given(self) -> frozenset[str]:
        """The nodes already observed."""
        return self.reasons.given

    @property
    def labels(self) -> Mapping[str, str]:
        """What to call nodes, where not by their names."""
        return self.reasons.labels

    @property
    def verdicts(self) -> dict[ClueSet, str]:
        """Each clue's verdict."""
        return {clue: self.reasons.verdict(clue) for clue in self.clues}

    @property
    def columns(self) -> Sequence[str]:
        """`openers` holds up to 20 of the smallest opening sets."""
        roles = () if self.roles is None else ("roles",)
        return ("clues", "verdict", *roles, "path", "blockers", "openers", "reason")

    def rows(self) -> Iterator[Row]:
        """One row for each clue."""
        for clue, verdict in self.verdicts.items():
            path = self.reasons.path(clue)
            yield {
                "clues": clue,
                "verdict": verdict,
                **({} if self.roles is None else {"roles": self._roles_of(clue)}),
                "path": str(path) if path else None,
                "blockers": self.reasons.blockers(clue),
                "openers": self.reasons.openers(clue),
                "reason": self.reasons.sentence(clue),
            }

    def summary(self) -> Row:
        """The query and what is given."""
        note = confound_note(self.graph)
        return {"query": sorted(self.query), "given": sorted(self.given), **note}

    def blocks(self) -> Iterator[Block]:
        """The clues worth considering, then every clue's reason."""
        verdicts, label = self.verdicts, self.reasons.label
        connected = [self._name(clue) for clue in self.clues if verdicts[clue] == "connected"]
        given = listing(map(label, sorted(self.given)), limit=6)
        query = listing(map(label, sorted(self.query))) if 0 < len(self.query) < 4 else "the query"
        subject = listing(connected) if connected else "No clue"
        yield f"{subject} can be informative about {query}, given {given}."
        roles = self.roles is not None
        shown = [
            [self._name(clue), verdicts[clue]]
            + [", ".join(self._roles_of(clue))] * roles
            + [self.reasons.sentence(clue)]
            for clue in self.clues[:SHOWN_ROWS]
        ]
        if shown:
            headers = ["clue", "verdict", *["roles"] * roles, "why"]
            yield Table(headers, shown, len(self.clues) - len(shown))
        if connected:
            yield "The graph only rules clues out. How much the others teach depends on beliefs."
        yield from confound_note(self.graph).values()

    def _name(self, clue: ClueSet) -> str:
        return " + ".join(self.labels.get(node) or node for node in clue)

    def _roles_of(self, clue: ClueSet) -> tuple[str, ...]:
        played = {role for node in clue for role in (self.roles or {}).get(node, ())}
        return tuple(role for role in ROLES if role in played)


def clue_verdicts(
    graph: Graph | str,
    query: Names,
    *,
    given: Names = (),
    clues: str | Iterable[Names] | None = None,
    cause: Names | None = None,
    outcome: Names | None = None,
    labels: Mapping[str, str] | None = None,
) -> ClueVerdicts:
    """Judge each clue, a node or a set of nodes, by Proposition 1.

    `clues` default to every node that is not latent, given or in the query. Roles are reported if
    there is a `cause` and an `outcome`, which default to the graph's marks.

    >>> graph = Graph.parse("X -> M -> Y -> K").with_thetas()
    >>> clue_verdicts(graph, "theta_Y", given="Y").verdicts
    {('X',): 'connected', ('M',): 'connected', ('K',): 'separated'}
    """
    graph = as_graph(graph)
    reasons = Reasons(graph, query, given, labels=labels)
    if clues is None:
        clues = [node for node in graph.nodes if node in reasons.candidates]
    listed = [clues] if isinstance(clues, str | int) else clues
    sets = dict.fromkeys(map(in_order, listed))
    if () in sets:
        raise DsepError("A clue is empty. Name at least one node in each.")
    check_observable(graph, [node for clue in sets for node in clue])
    roles = None
    if as_names(cause) or as_names(outcome) or (graph.exposure and graph.outcome):
        roles = clue_roles(graph, reasons.query, cause=cause, outcome=outcome)
    ordered = sorted(sets, key=lambda clue: ORDER.index(reasons.verdict(clue)))
    return ClueVerdicts(reasons, tuple(ordered), roles)
