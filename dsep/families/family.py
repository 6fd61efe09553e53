"""A family of graphs as a lazy sequence, which can be filtered and counted."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, islice
from typing import TYPE_CHECKING, SupportsIndex, overload

from dsep.display import SHOWN_ROWS, Block, Table
from dsep.errors import DsepError, LimitError, unknown
from dsep.families.batches import Batch, batches
from dsep.families.census import Census, Survey
from dsep.families.diagram import Diagram, Stem
from dsep.families.members import Member, members_of
from dsep.families.rules import Filter, Rules
from dsep.graph import Graph, Names, as_names
from dsep.masks import nth_bit
from dsep.progress import Progress, quietly
from dsep.results import Result, Row
from dsep.roles import ROLES
from dsep.wording import counted, listing

if TYPE_CHECKING:
    from concurrent.futures import Executor

MAX_EXPORTED_GRAPHS = 200_000


@dataclass(frozen=True, repr=False, eq=False)
class Family(Result):
    """All the graphs that keep some rules, in a fixed order. None is built until it is asked for.

    Labels, roles, filters and the census concern the clue in view, at first the first clue. Up to
    relabelling the clues have no names of their own, so all are in view, and any one can pass.

    >>> from dsep import clue_family
    >>> mediators = clue_family(clues=1).where(role="mediator", uninformative_given=())
    >>> [(member.number, member.label) for member in mediators.members()]
    [(20, 'Y, XY'), (21, 'Y, XY')]
    """

    rules: Rules
    diagram: Diagram
    in_view: tuple[int, ...]
    filters: tuple[Filter, ...] = ()

    @property
    def nodes(self) -> tuple[str, ...]:
        """The nodes of every graph."""
        return self.rules.nodes

    @property
    def query(self) -> tuple[str, ...]:
        """The nodes to be learned about."""
        return self.rules.names(self.rules.query)

    @property
    def clues(self) -> tuple[str, ...]:
        """The clues in view."""
        return self.rules.names(self.in_view)

    def __len__(self) -> int:
        return sum(count for _, count in self._sizes())

    def __bool__(self) -> bool:
        return any(count for _, count in self._sizes())

    def __iter__(self) -> Iterator[Graph]:
        return (member.graph for member in self._members(()))

    @overload
    def __getitem__(self, index: SupportsIndex) -> Graph: ...
    @overload
    def __getitem__(self, index: slice) -> list[Graph]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Graph | list[Graph]:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        place = operator.index(index)
        place += len(self) if place < 0 else 0
        for stem, count in self._sizes():
            if 0 <= place < count:
                decisions = self.diagram.decisions(stem, nth_bit(self._kept(stem), place))
                return self.rules.graph(self.rules.edges(compress(self.rules.optional, decisions)))
            place -= count
        raise IndexError(f"The family has {counted(len(self), 'graph')}, and none at {index}.")

    def members(self) -> Iterator[Member]:
        """Each graph with its number, its informativeness label and its clue's roles."""
        return self._members(self.in_view)

    def about(self, clue: str) -> Family:
        """The same graphs, with another clue in view."""
        names = self.rules.names(self.rules.clues)
        if clue not in names:
            raise unknown(clue, "a clue of this family", names)
        if not self.rules.labelled and len(names) > 1:
            raise DsepError(f"Up to relabelling, no clue is {clue}. Use the labelled family.")
        return replace(self, in_view=(self.nodes.index(clue),))

    def where(
        self,
        *,
        role: Names = (),
        informative_given: Names | None = None,
        uninformative_given: Names | None = None,
    ) -> Family:
        """The graphs whose clue has every `role`, and is or is not informative given some nodes.

        `()` is given nothing. For several conditions of one kind, call `where` again.
        """
        roles = tuple(as_names(role))
        for name in roles:
            if name not in ROLES:
                raise unknown(name, "a role", ROLES)
        informative = tuple(
            (self._subset_number(given), wanted)
            for given, wanted in ((informative_given, True), (uninformative_given, False))
            if given is not None
        )
        self._check_parts(roles=bool(roles), labels=bool(informative))
        if not (roles or informative):
            return self
        return replace(self, filters=(*self.filters, Filter(self.in_view, roles, informative)))

    def census(
        self,
        *,
        by: str = "informativeness",
        executor: Executor | None = None,
        progress: Progress = quietly,
    ) -> Census:
        """Count the graphs by "informativeness" or by "role", sharded over `executor` if given."""
        if by not in (kinds := ("informativeness", "role")):
            raise unknown(by, "a way to count graphs", kinds)
        self._check_parts(roles=by == "role", labels=False)
        clues = self.in_view if by == "role" or self.rules.has_labels else ()
        return Survey(self.rules, self.filters, self.diagram, clues, by).run(executor, progress)

    @property
    def columns(self) -> Sequence[str]:
        """`number` is the graph's place before any filter, from 1."""
        labels, roles = self.rules.has_labels, self.rules.has_roles
        return ("number", "graph", *["informative_given"] * labels, *["roles"] * roles)

    def rows(self) -> Iterator[Row]:
        """One row for each graph."""
        if len(self) > MAX_EXPORTED_GRAPHS:
            raise LimitError(
                f"The family has {len(self):,} graphs, and {MAX_EXPORTED_GRAPHS:,} can be "
                "exported. Filter it, or take its census."
            )
        return map(self._row, self.members())

    def summary(self) -> Row:
        """The family's size, and the clues that the rows describe."""
        return {"size": len(self), "clues": self.clues}

    def blocks(self) -> Iterator[Block]:
        """The size, then the first graphs."""
        clues = listing(self.clues)
        relabelled = "" if self.rules.labelled else f", up to relabelling of {clues}"
        yield f"The family has {counted(len(self), 'graph')}{relabelled}."
        shown = [
            [", ".join(cell) if isinstance(cell, tuple) else cell for cell in row.values()]
            for row in map(self._row, islice(self.members(), SHOWN_ROWS))
        ]
        if shown:
            headers = [column.replace("_", " ") for column in self.columns]
            yield Table(headers, shown, len(self) - len(shown))
        if shown and self.rules.has_labels:
            yield (
                f'Each set under "informative given" is one whose observation leaves {clues} '
                f"d-connected to {listing(self.query)}; 0 stands for nothing observed."
            )

    def _row(self, member: Member) -> Row:
        row = {"number": member.number, "graph": member.statements}
        row |= {"informative_given": member.label, "roles": member.roles}
        return {column: row[column] for column in self.columns}

    def _check_parts(self, *, roles: bool, labels: bool) -> None:
        if roles and not self.rules.has_roles:
            raise DsepError("Roles need a clue, a cause and an outcome. Name them in the family.")
        if labels and not self.rules.has_labels:
            raise DsepError("Informativeness needs a clue and a query. Name them in the family.")

    def _subset_number(self, given: Names) -> int:
        over, names = self.rules.names(self.rules.over), set(as_names(given))
        for name in names.difference(over):
            raise unknown(name, "a node that the family's clues are judged given", over)
        return sum(1 << over.index(name) for name in names)

    def _batches(self, stems: Iterable[Stem]) -> Iterator[Batch]:
        return batches(self.rules, self.filters, self.diagram, stems)

    def _members(self, clues: Sequence[int]) -> Iterator[Member]:
        earlier = 0
        for batch in self._batches(self.diagram.stems()):
            yield from members_of(batch, clues, earlier)
            earlier += batch.members.bit_count()

    def _sizes(self) -> Iterator[tuple[Stem, int]]:
        """Each stem and how many graphs it keeps, judging no batch twice and none too soon."""
        counts = self._counts
        unjudged = self._batches(stem for stem in self._stems if stem not in counts)
        for stem in self._stems:
            if stem not in counts:
                counts[stem] = next(unjudged).kept.bit_count()
            yield stem, counts[stem]

    def _kept(self, stem: Stem) -> int:
        """The mask of a stem's kept graphs. The last is remembered, for indices that lie near."""
        if (last := vars(self).get("_last")) is None or last[0] != stem:
            last = vars(self)["_last"] = stem, next(self._batches([stem])).kept
        return int(last[1])

    @cached_property
    def _stems(self) -> list[Stem]:
        return list(self.diagram.stems())

    @cached_property
    def _counts(self) -> dict[Stem, int]:
        return {}
