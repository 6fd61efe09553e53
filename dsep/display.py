"""Paragraphs and tables, set for a terminal or a web page. Users' text stays text in both."""

import html
import io
import math
import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dsep.wording import advice, number

Cell = str | float | None

SHOWN_ROWS = 40
"""How many rows of a long result are printed. Its exports always hold them all."""


@dataclass(frozen=True)
class Heading:
    """The title of a part of a long result."""

    text: str


@dataclass(frozen=True)
class Verbatim:
    """Lines that must not be re-wrapped: a tree, or something to paste."""

    text: str


@dataclass(frozen=True)
class Hint:
    """A paragraph on what to type next, which is of no use to the reader of a report."""

    text: str


@dataclass(frozen=True)
class Table:
    """Rows under headers. Floats show three digits; `omitted` counts rows left out."""

    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    omitted: int = 0

    def is_numeric(self, column: int) -> bool:
        """Whether a column holds figures, which are set flush right."""
        return all(
            not isinstance(cell := row[column], str) or re.fullmatch(r"[-+>.,e\d]+%|", cell)
            for row in self.rows
        )

    def footnote(self) -> str:
        """What to say about the rows left out."""
        return f"... and {self.omitted:,} more."


Block = str | Heading | Verbatim | Hint | Table
"""A plain string is a paragraph."""


def all_rows() -> str:
    """How to get the rows that are not shown."""
    return advice(command="`--format csv` or `json` exports them.", python="`.to_frame()` has all.")


def printable(text: str) -> str:
    r"""Spell out control characters, which a terminal would obey.

    >>> printable("a\x1b[2Jb")
    'a\\x1b[2Jb'
    """
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda char: ascii(char[0])[1:-1], text)


def as_text(blocks: Iterable[Block]) -> str:
    """Set blocks as plain text, as wide as the terminal."""
    width = max(shutil.get_terminal_size((100, 24)).columns, 40)
    return "\n\n".join(_text(block, width) for block in blocks)


def as_html(blocks: Iterable[Block]) -> str:
    """Set blocks as an HTML fragment."""
    return "\n".join(map(_html, blocks))


def shown(cell: Cell) -> str:
    """A cell as people read it."""
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, str):
        return printable(cell)
    return f"{cell:,}" if isinstance(cell, int) else number(cell)


def _text(block: Block, width: int) -> str:
    match block:
        case Heading(text):
            return f"{printable(text)}\n{'=' * min(len(text), width)}"
        case Verbatim(text):
            return textwrap.indent(printable(text), "  ")
        case Hint(text):
            return _text(text, width)
        case Table():
            return _text_table(block, width)
    return textwrap.fill(
        printable(block), min(width, 100), break_on_hyphens=False, break_long_words=False
    )


def _text_table(table: Table, width: int) -> str:
    from rich import box, console, text
    from rich import table as tables

    drawn = tables.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    widths = _unbroken_widths(table, width)
    for column, header in enumerate(table.headers):
        drawn.add_column(
            text.Text(printable(header)),
            justify="right" if table.is_numeric(column) else "left",
            overflow="fold",
            width=widths.get(column),
        )
    for row in table.rows:
        drawn.add_row(*(text.Text(shown(cell)) for cell in row))
    out = io.StringIO()
    console.Console(file=out, width=width, color_system=None, force_jupyter=False).print(drawn)
    lines = [line.rstrip() for line in out.getvalue().splitlines()]
    note = f"{table.footnote()} {all_rows()}"
    return "\n".join([*lines, note] if table.omitted else lines)


def _unbroken_widths(table: Table, width: int) -> dict[int, int]:
    """The columns whose header's words would be split, were all wide columns narrowed alike."""
    words = [max(map(len, header.split()), default=0) for header in table.headers]
    columns = zip(table.headers, *table.rows, strict=False)
    whole = [max(len(shown(cell)) for cell in cells) for cells in columns]
    for most in range(width, 3, -1):
        narrowed = (max(word, min(own, most)) for word, own in zip(words, whole, strict=False))
        if sum(narrowed) + 2 * (len(words) - 1) <= width:
            return {column: word for column, word in enumerate(words) if word > most}
    return {}


def _html(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h3>{html.escape(text)}</h3>"
        case Verbatim(text):
            return f"<pre>{html.escape(text)}</pre>"
        case Hint(text):
            return _html(text)
        case Table():
            return _html_table(block)
    return f"<p>{html.escape(block)}</p>"


def _html_table(table: Table) -> str:
    sides = ["right" if table.is_numeric(at) else "left" for at in range(len(table.headers))]

    def line(tag: str, cells: Sequence[Cell]) -> str:
        inner = "".join(
            f'<{tag} style="text-align:{side}">{html.escape(shown(cell))}</{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )
        return f"<tr>{inner}</tr>"

    body = "\n".join(line("td", row) for row in table.rows)
    note = _html(table.footnote()) if table.omitted else ""
    return f"<table><thead>{line('th', table.headers)}</thead><tbody>{body}</tbody></table>{note}"
