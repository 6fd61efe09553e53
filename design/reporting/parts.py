"""What a report is made of, whether it is then written as a page, for Word or as Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dsep.design.reporting.guide import Guide
from dsep.design.reporting.report import Missing
from dsep.design.reporting.words import Words
from dsep.display import Block, Cell, Heading, Table, Verbatim

MAX_ROWS = 200
"""The most rows of one table. It says how many it leaves out."""


@dataclass(frozen=True, eq=False)
class Figure:
    """The figure of a result, or of the graph behind a ranking. Only `plotting` can draw it."""

    name: str
    description: str
    result: object
    is_graph: bool = False


@dataclass(frozen=True)
class Picture:
    """A figure once it is drawn: an `<svg>` element or a PNG file, so many points across."""

    name: str
    description: str
    content: bytes
    width: float


class Instruction(NamedTuple):
    """A line of a plan, and those that come under it."""

    text: str
    then: list[Instruction]


@dataclass(frozen=True)
class Instructions:
    """A nested list."""

    lines: Sequence[Instruction]

    @classmethod
    def indented(cls, text: str) -> Instructions:
        """From lines that are indented under one another.

        >>> Instructions.indented("a\\n  b\\nc").lines[0]
        Instruction(text='a', then=[Instruction(text='b', then=[])])
        """
        above: list[tuple[int, list[Instruction]]] = [(-1, [])]
        for line in text.splitlines():
            indent = len(line) - len(line.lstrip())
            while above[-1][0] >= indent:
                above.pop()
            above[-1][1].append(new := Instruction(line.strip(), []))
            above.append((indent, new.then))
        return cls(above[0][1])

    def walk(self, depth: int = 0) -> Iterator[tuple[int, str]]:
        """Each line with its depth."""
        for text, then in self.lines:
            yield depth, text
            yield from Instructions(then).walk(depth + 1)


@dataclass(frozen=True, eq=False)
class Form:
    """The field guide. On a page it is ticked, and elsewhere it is the table `on_paper`."""

    guide: Guide
    on_paper: Table


Part = str | Heading | Verbatim | Table | Instructions | Form | Figure | Picture


@dataclass(frozen=True)
class Section:
    """`name` is its anchor on the page."""

    name: str
    heading: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Contents:
    """A whole report."""

    title: str
    dateline: str
    sections: Sequence[Section]


def table(headers: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Iterator[Part]:
    """A table without its empty columns, or nothing if it has no rows."""
    shown = rows[:MAX_ROWS]
    kept = [at for at in range(len(headers)) if any(row[at] not in ("", None) for row in shown)]
    if kept:
        yield Table([headers[at] for at in kept], [[row[at] for at in kept] for row in shown])
    if len(rows) > MAX_ROWS:
        yield _cut_short(len(rows) - MAX_ROWS)


def in_plain_words(blocks: Iterable[Block], words: Words) -> Iterator[Part]:
    """A result's own text, without its notation or its hints on what to type."""
    for block in blocks:
        match block:
            case Table(headers, rows, omitted):
                cells = [[words.plain(c) if isinstance(c, str) else c for c in r] for r in rows]
                yield from table(headers, cells)
                yield from [_cut_short(omitted)] * bool(omitted)
            case Verbatim(text):
                yield Instructions.indented(words.plain(text))
            case Heading():
                yield block
            case str():
                yield words.plain(block).replace("`...`", '"..."')


def left_out(part: Missing) -> str:
    """What stands in the place of a part that is past its limit."""
    return f"This part is left out. {part.reason}"


def _cut_short(rows: int) -> str:
    return f"The table is cut short: it has {rows:,} more {'rows' if rows > 1 else 'row'}."
