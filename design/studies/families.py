"""A family of graphs as rival theories: what to look for when any of its members may be true."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from dsep.design.limits import MAX_THEORIES
from dsep.design.query.grammar import quoted
from dsep.design.ranking.dissent import dissents
from dsep.design.ranking.ranking import Ranking
from dsep.design.studies.study import Study
from dsep.display import SHOWN_ROWS, Block, Cell, Table
from dsep.errors import DsepError, LimitError
from dsep.families import Family
from dsep.results import Result, Row
from dsep.wording import advice, counted, listing, percent


class MemberLearning(NamedTuple):
    """A graph's `weight` once the case is known, and the `learning` of the clue in view in it.

    There is no learning in a graph that has no weight, nor if the query is which graph is true.
    """

    number: int
    graph: str
    weight: float
    learning: float | None
    best: tuple[str, ...]
    best_learning: float | None


@dataclass(frozen=True, repr=False)
class FamilyRanking(Result):
    """The `ranking` of the clues over a whole family, and what they teach in each of its graphs."""

    family: Family
    study: Study
    ranking: Ranking

    row_type = MemberLearning

    @cached_property
    def learning(self) -> dict[int, float]:
        """What the clue in view is expected to teach in each graph, by the graph's number."""
        case, loss = self.ranking.case, self.ranking.loss
        if not (self.family.clues and self.ranking.dissents):  # as when asked which is true
            return {}
        found = dissents(case, self._live, [self.family.clues], (), loss)
        return {int(each.theory): each.learning for each in found}

    def records(self) -> Iterator[MemberLearning]:
        """One row for each graph."""
        own = {int(each.theory): each for each in self.ranking.dissents}
        for member in self.family.members():
            number, weight = member.number, self._weights.get(str(member.number), 0.0)
            best = (own[number].best, own[number].learning) if number in own else ((), None)
            learning = self.learning.get(number)
            yield MemberLearning(number, member.statements, weight, learning, *best)

    def summary(self) -> Row:
        """The advice, and each clue's learning over the whole family."""
        overall = {score.clues[0]: score.learning for score in self.ranking.scores}
        about = {"size": len(self.study.theories), "clues": self.family.clues}
        return {"recommendation": self.ranking.recommendation(), **about, "learning": overall}

    def blocks(self) -> Iterator[Block]:
        """The advice and each clue's learning, then the graphs one by one."""
        ranking, size = self.ranking, len(self.study.theories)
        yield ranking.recommendation()
        yield f"One of {counted(size, 'graph')} is taken to be true. {ranking.answer.sentence()}"
        overall = [[ranking.title(s), s.verdict, percent(s.learning)] for s in ranking.scores]
        yield Table(["clue", "verdict", "learning"], overall)
        clue = listing(self.family.clues)
        headers = ["number", "graph", "weight", f"learning from {clue}", "its own best"]
        width = len(headers) if self.learning else 3
        shown = [_cells(each)[:width] for each in islice(self.records(), SHOWN_ROWS)]
        yield Table(headers[:width], shown, size - len(shown))
        yield from ranking.answer.notes

    @cached_property
    def _weights(self) -> dict[str, float]:
        rivals = self.ranking.answer.theories
        assert rivals is not None
        return {each.theory: each.after for each in rivals.standings}

    @property
    def _live(self) -> list[str]:
        return [name for name, weight in self._weights.items() if weight]


def family_study(
    family: Family,
    query: str | None = None,
    given: str | None = None,
    *,
    weights: Sequence[float] | None = None,
    **beliefs: Any,
) -> Study:
    """A study whose rival theories are the family's graphs, each named by its number.

    `weights` are their prior odds, in order, and are equal by default. `beliefs` are keys of a
    model, such as `signs="+"`. The query is by default that the family's own query nodes are 1.
    Those nodes are never clues.

    >>> from dsep import clue_family
    >>> study = family_study(clue_family().where(role="mediator"), signs="+")
    >>> list(study.theories), study.spec.query
    (['20', '21', '23', '24', '26', '27', '29', '30'], 'Q==1')
    """
    size = _checked_size(family)
    odds = [1.0] * size if weights is None else list(weights)
    if len(odds) != size:
        raise DsepError(
            f"There are {counted(len(odds), 'weight')} for {counted(size, 'graph')}. "
            "Give one for each graph, in the family's order."
        )
    stated = {
        str(member.number): {
            "graph": member.graph.replace(latent=member.graph.latent.union(family.query)),
            "weight": weight,
            **beliefs,
        }
        for member, weight in zip(family.members(), odds, strict=True)
    }
    return Study(None, query or _own_query(family), given, theories=stated)


def rank_family(
    family: Family,
    query: str | None = None,
    given: str | None = None,
    *,
    weights: Sequence[float] | None = None,
    loss: str = "variance",
    **beliefs: Any,
) -> FamilyRanking:
    """Rank the clues of `family_study`, over all the graphs and in each one.

    >>> from dsep import clue_family
    >>> ranked = rank_family(clue_family(), given="X==1", signs="+")
    >>> ranked.ranking.best.clues, ranked.learning[1], round(ranked.learning[7], 3)
    (('Y',), 0.0, 0.111)
    """
    study = family_study(family, query, given, weights=weights, **beliefs)
    if not study.has_rivals:
        raise DsepError("Only one graph has any weight. Rank its clues as those of one model.")
    return FamilyRanking(family, study, study.rank(loss=loss))


def _checked_size(family: Family) -> int:
    if not isinstance(family, Family):
        raise DsepError("This takes a family of graphs, from clue_family or graph_family.")
    if not family.rules.labelled and len(family.rules.clues) > 1:
        raise DsepError("Up to relabelling, clues have no names to rank. Use the labelled family.")
    size = sum(1 for _ in islice(family, MAX_THEORIES + 1))
    if size > MAX_THEORIES:
        raise LimitError(
            f"The family has over {MAX_THEORIES:,} graphs, the most that can be rival theories. "
            "Require or forbid more arrows."
        )
    if not size:
        raise DsepError("The family has no graphs. Drop one of its rules or filters.")
    return size


def _own_query(family: Family) -> str:
    if not family.query:
        how = advice(command="--ask", python="query")
        raise DsepError(f'The family has no query node. State a {how}, such as "Y[X=1] > Y[X=0]".')
    return " & ".join(f"{quoted(node)}==1" for node in family.query)


def _cells(member: MemberLearning) -> list[Cell]:
    learning = None if member.learning is None else percent(member.learning)
    best = f"{member.best[0]} ({percent(member.best_learning or 0)})" if member.best else None
    return [member.number, member.graph, member.weight, learning, best]
