"""A result's paragraphs and tables, as plain text for the page to set."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from dsep.display import Block, Heading, Table, Verbatim, shown


@dataclass(frozen=True)
class Passage:
    """A block of a result. A table's first row is its headers, and its `text` is its footnote."""

    kind: Literal["paragraph", "heading", "verbatim", "table"]
    text: str
    rows: list[list[str]] = field(default_factory=list)
    numeric: list[bool] = field(default_factory=list)


def passages(blocks: Iterable[Block]) -> list[Passage]:
    """The blocks, but for the hints on what to type next."""
    found = []
    for block in blocks:
        match block:
            case str(text):
                found.append(Passage("paragraph", text))
            case Heading(text):
                found.append(Passage("heading", text))
            case Verbatim(text):
                found.append(Passage("verbatim", text))
            case Table():
                rows = [list(map(shown, row)) for row in (block.headers, *block.rows)]
                numeric = [block.is_numeric(column) for column in range(len(block.headers))]
                footnote = block.footnote() if block.omitted else ""
                found.append(Passage("table", footnote, rows, numeric))
    return found
