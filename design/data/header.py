"""What each column of a table is for: a node, the counts, the names of the cases, or nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from dsep.design.data.cells import is_gap
from dsep.design.data.spelling import bare, fold, numbers, tidy
from dsep.design.data.tables import RawTable
from dsep.design.model.nodes import Node
from dsep.errors import DsepError, at, unknown
from dsep.wording import listing, option

NO_COLUMN = "none"
"""As `count_column` or `case_column`, this says that there is none."""

COUNTS = ("count", "counts", "freq", "frequency")
_PERHAPS_COUNTS = re.compile(
    r"\b(n|num|number|counts?|freq|frequency|frequencies|tally)\b|(cases|obs|observations)$"
    r"|^(total|size|times|occurrences|how many|no|nr|[fp]?weights?|wt|#|0)$"
)
_NAMES = re.compile(r"(case|country|name|id|unit)s?$|^(index)?$")
_REMARKS = re.compile(r"note|comment|remark|source|descr|date")

Spelling = tuple[Callable[[str], str], dict[str, str]]


def spellings(nodes: Mapping[str, Node]) -> list[Spelling]:
    """From the strictest to the loosest: how to spell a column, and each node spelled that way."""
    return [
        *((spell, {name: spell(name) for name in nodes}) for spell in (str, tidy, fold, bare)),
        (fold, {name: fold(re.sub(r"\W", ".", name)) for name in nodes}),  # as R rewrites it
        (bare, {name: bare(node.title) for name, node in nodes.items()}),
        (bare, {name: bare(node.spec.label or name) for name, node in nodes.items()}),
    ]


@dataclass(frozen=True)
class Header:
    """A row of column names, with the place of each node's column, the counts and the events.

    `naming` are the places of the columns that may name the cases.
    """

    names: Sequence[str]
    nodes: Mapping[str, int]
    count: int | None
    event: int | None
    naming: tuple[int, ...]

    @classmethod
    def of(
        cls,
        table: RawTable,
        nodes: Mapping[str, Node],
        count_column: str | None,
        case_column: str | None,
    ) -> Header:
        """Give each column its job, or say why that cannot be done."""
        names = [tidy(name) for name in table.header]
        count = _stated(names, "count_column", count_column)
        case = _stated(names, "case_column", case_column)
        found = _match(table.header, nodes, taken={count, case})
        rest = [at for at in range(len(names)) if at not in (*found.values(), count, case)]
        event = None if found else next((at for at in rest if bare(names[at]) == "event"), None)
        if not found and event is None:
            shown = [f'"{name[:40]}"' for name in names if name]
            raise DsepError(
                "No column is named after a node. "
                + (f"The first row holds {listing(shown)}. " if shown else "")
                + f"Put the nodes' names ({listing(nodes)}) in one row, above the cases."
            )
        rest = [at for at in rest if at != event]
        if count_column is None:
            count = _count_column(table, rest, list(found.values()))
        naming: tuple[int, ...] = () if case is None else (case,)
        if case_column is None and count is None:
            naming = _naming_columns(table, rest)
        return cls(names, found, count, event, naming)

    @property
    def used(self) -> list[int]:
        """The places of the columns that are read."""
        places = [*self.nodes.values(), self.count, self.event, *self.naming]
        return [at for at in places if at is not None]

    @property
    def ignored(self) -> list[str]:
        """The names of the other columns."""
        used = set(self.used)
        return [name for at, name in enumerate(self.names) if at not in used and name]

    def notes(self) -> Iterator[str]:
        """Which columns were matched, and which ignored."""
        if self.nodes:
            named = ((node, self.names[at]) for node, at in self.nodes.items())
            matched = [node if node == name else f'"{name}" as {node}' for node, name in named]
            matched.sort(key=self.nodes.__contains__)  # a long list is cut, so surprises go first
            yield f"Columns matched: {listing(matched)}."
        for place, job in [
            (self.event, "gives the values of each row"),
            (self.count, "counts the cases of each row"),
            *((place, "names the cases") for place in self.naming),
        ]:
            if place is not None:
                name = self.names[place]
                yield f'The column "{name}" {job}.' if name else f"Column {place + 1} {job}."
        if ignored := [f'"{name}"' for name in self.ignored]:
            yield f"Columns ignored: {listing(ignored)}."

    def hint(self, node: str) -> str:
        """A question about the ignored column that is most like the name of `node`, if any is."""
        ignored = {bare(name): name for name in self.ignored}
        nearest = get_close_matches(bare(node), ignored, n=1, cutoff=0.65)
        return f' If "{ignored[nearest[0]]}" is {node}, rename that column.' if nearest else ""


def _stated(names: Sequence[str], key: str, wanted: str | None) -> int | None:
    """The place of the column that a key names."""
    if wanted is None or fold(wanted) == NO_COLUMN:
        return None
    for spell in (tidy, bare):
        if places := [place for place, name in enumerate(names) if spell(name) == spell(wanted)]:
            if len(places) > 1:
                raise DsepError(f'{len(places)} columns are named "{wanted}". Keep one.')
            return places[0]
    with at(option(key, wanted)):
        raise unknown(wanted, "a column", filter(None, names))


def _match(
    names: Sequence[str], nodes: Mapping[str, Node], taken: set[int | None]
) -> dict[str, int]:
    """The place of each node's column: by exact name, then by looser spellings, then by label."""
    found: dict[str, int] = {}
    for spell, spelled in spellings(nodes):
        places: dict[str, list[int]] = {}
        for place in sorted(set(range(len(names))).difference(taken, found.values())):
            places.setdefault(spell(names[place]), []).append(place)
        claimed: dict[str, str] = {}
        for node, key in spelled.items():
            if node in found or key not in places:
                continue
            if len(places[key]) > 1:
                twice = listing(f'{place + 1} ("{names[place]}")' for place in places[key])
                raise DsepError(f"Columns {twice} all name {node}. Keep one.")
            if claimed.setdefault(key, node) != node:
                raise DsepError(
                    f'The column "{names[places[key][0]]}" could be {claimed[key]} or {node}. '
                    "Name it exactly as its node."
                )
            found[node] = places[key][0]
    return {name: found[name] for name in nodes if name in found}


def _count_column(table: RawTable, rest: list[int], of_nodes: list[int]) -> int | None:
    """The column that plainly counts cases. One that only may do so is asked about."""
    plain = [place for place in rest if bare(table.header[place]) in COUNTS]
    if len(plain) == 1:
        patterns = [tuple(row[at] for at in of_nodes if at < len(row)) for row in table.sample]
        is_tally = len(set(filter(any, patterns))) == sum(map(any, patterns)) or len(rest) == 1
        if is_tally or bare(table.header[plain[0]]).startswith("count"):
            return plain[0]
    for place in plain or [place for place in rest if _may_count(table, place)]:
        name = tidy(table.header[place])
        raise DsepError(
            f'The column "{name}" may or may not count the cases of each row. If it does, pass '
            f"{option('count_column', name)}. If each row is one case, pass "
            f"{option('count_column', NO_COLUMN)}."
        )
    return None


def _may_count(table: RawTable, place: int) -> bool:
    """Whether a column is named like a count, and holds numbers that do not number the rows."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", table.header[place])
    if not _PERHAPS_COUNTS.search(fold(words)):
        return False
    cells = table.filled(place)
    found = [max(each) for each in map(numbers, cells) if each]
    is_serial = len(found) > 4 and found == list(range(1, len(found) + 1))
    return 2 * len(found) > len(cells) and set(found) != {1} and not is_serial


def _naming_columns(table: RawTable, rest: list[int]) -> tuple[int, ...]:
    """The columns that start with words that all differ; of several, those headed like names."""

    def has_names(place: int) -> bool:
        cells = table.filled(place)
        words = [cell for cell in cells if re.search(r"[^\W\d]", cell) and not is_gap(cell)]
        return len(set(words)) == len(words) > max(len(cells) / 2, 1)

    titles = {place: bare(table.header[place]) for place in rest}
    found = [place for place in rest if not _REMARKS.search(titles[place]) and has_names(place)]
    return tuple([place for place in found if _NAMES.search(titles[place])] or found)
