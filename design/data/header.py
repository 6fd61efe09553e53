"""Which column of a table holds which node."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from dsep.design.data.cells import tidy
from dsep.design.model.nodes import Node
from dsep.errors import DsepError
from dsep.wording import listing

COUNTS = ("count", "counts", "freq", "frequency")
PERHAPS_COUNTS = ("n", "cases", "number", "total")


def _bare(text: str) -> str:
    """A name without case or punctuation, which R and Stata rewrite as they please."""
    return re.sub(r"[\W_]+", "", tidy(text).casefold()) or text


@dataclass(frozen=True)
class Header:
    """A row of column names, with the place of each node's column, the counts and the events."""

    names: tuple[str, ...]
    nodes: Mapping[str, int]
    count: int | None
    event: int | None

    @cached_property
    def used(self) -> list[int]:
        """The places of the columns that are read."""
        return [at for at in [*self.nodes.values(), self.count, self.event] if at is not None]

    @property
    def ignored(self) -> list[str]:
        """The names of the other columns."""
        used = set(self.used)
        return [tidy(name) for at, name in enumerate(self.names) if at not in used and tidy(name)]

    def notes(self) -> Iterator[str]:
        """Which columns were matched, and which ignored."""
        if self.nodes:
            named = ((node, tidy(self.names[at])) for node, at in self.nodes.items())
            matched = [node if node == name else f'"{name}" as {node}' for node, name in named]
            matched.sort(key=self.nodes.__contains__)  # a long list is cut, so surprises go first
            yield f"Columns matched: {listing(matched)}."
        if self.event is not None:
            yield f'The column "{tidy(self.names[self.event])}" gives the values of each row.'
        if self.count is not None:
            yield f'The column "{tidy(self.names[self.count])}" counts the cases of each row.'
        if ignored := [f'"{name}"' for name in self.ignored]:
            yield f"Columns ignored: {listing(ignored)}."

    def check_counting(self, *, rows_differ: bool) -> None:
        """Refuse to guess whether a column counts cases. Rows that all differ look like a tally."""
        ignored = self.ignored
        if self.count is None:
            is_likely = rows_differ or len(ignored) == 1
            doubtful = [name for name in ignored if is_likely and _bare(name) in PERHAPS_COUNTS]
        else:
            name = tidy(self.names[self.count])
            is_plain = rows_differ or not ignored or _bare(name).startswith("count")
            doubtful = [] if is_plain else [name]
        if doubtful:
            raise DsepError(
                f'The column "{doubtful[0]}" may or may not count the cases of each row. '
                'Name it "count" if it does, or "other" if it does not.'
            )

    def hint(self, node: str) -> str:
        """A question about the ignored column that is most like the name of `node`, if any is."""
        ignored = {_bare(name): name for name in self.ignored}
        nearest = get_close_matches(_bare(node), ignored, n=1, cutoff=0.65)
        return f' If "{ignored[nearest[0]]}" is {node}, rename that column.' if nearest else ""


class Matcher:
    """Matches columns to nodes: by exact name, then by looser spellings, then by label."""

    def __init__(self, nodes: Mapping[str, Node]) -> None:
        self.nodes = nodes
        self.spellings: list[tuple[Callable[[str], str], dict[str, str]]] = [
            (str, {name: name for name in nodes}),
            (tidy, {name: tidy(name) for name in nodes}),
            (lambda text: tidy(text).casefold(), {name: tidy(name).casefold() for name in nodes}),
            (_bare, {name: _bare(name) for name in nodes}),
            (_bare, {name: _bare(node.title) for name, node in nodes.items()}),
            (_bare, {name: _bare(node.spec.label or name) for name, node in nodes.items()}),
        ]
        self.known = {_bare(key) for _, spelled in self.spellings for key in spelled.values()}

    def score(self, names: Sequence[str]) -> int:
        """How many columns would be read if this row were the header."""
        bare = set(map(_bare, set(names)))
        return len(bare & self.known) or 2 * ("event" in bare and not bare.isdisjoint(COUNTS))

    def header(self, names: Sequence[str]) -> Header:
        """Match a row of names, or say why that cannot be done."""
        found = self._match(names)
        rest = {at: _bare(name) for at, name in enumerate(names) if at not in found.values()}
        rest = {at: name for at, name in rest.items() if name.strip()}
        counts = [at for at, name in rest.items() if name in COUNTS]
        events = [at for at, name in rest.items() if name == "event" and counts and not found]
        if not found and not events:
            raise self.no_header(names)
        if len(counts) > 1 or len(events) > 1:
            twice = listing(f'"{names[at]}"' for at in max(counts, events, key=len))
            raise DsepError(f"The columns {twice} do the same job. Keep one.")
        nodes = {name: found[name] for name in self.nodes if name in found}
        return Header(tuple(names), nodes, min(counts, default=None), min(events, default=None))

    def no_header(self, names: Sequence[str]) -> DsepError:
        """The error for a table in which no column names a node."""
        shown = [f'"{tidy(name)[:40]}"' for name in names if tidy(name)]
        return DsepError(
            "No column is named after a node. "
            + (f"The first row holds {listing(shown)}. " if shown else "")
            + f"Put the nodes' names ({listing(self.nodes)}) in one row, above the cases."
        )

    def _match(self, names: Sequence[str]) -> dict[str, int]:
        found: dict[str, int] = {}
        for spell, spelled in self.spellings:
            places: dict[str, list[int]] = {}
            for at in sorted(set(range(len(names))).difference(found.values())):
                places.setdefault(spell(names[at]), []).append(at)
            taken: dict[str, str] = {}
            for node, key in spelled.items():
                if node in found or key not in places:
                    continue
                if len(places[key]) > 1:
                    twice = listing(f'{at + 1} ("{names[at]}")' for at in places[key])
                    raise DsepError(f"Columns {twice} all name {node}. Keep one.")
                if taken.setdefault(key, node) != node:
                    raise DsepError(
                        f'The column "{names[places[key][0]]}" could be {taken[key]} or {node}. '
                        "Name it exactly as its node."
                    )
                found[node] = places[key][0]
        return found
