"""A report as a Word document, in Word's own styles, so that it can be pasted into a paper."""

from __future__ import annotations

import datetime
import io
import re
import zipfile
from typing import TYPE_CHECKING

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Inches, Mm, Pt

from dsep.design.reporting.parts import Contents, Form, Instructions, Part, Picture
from dsep.display import Heading, Table, Verbatim, printable, shown

if TYPE_CHECKING:
    from docx.document import Document

TEXT_WIDTH, TEXT_HEIGHT = 451, 690
"""Points between the margins: an inch each, on A4."""

LETTER = 5.6
"""About how many points a bold letter takes in a table."""


def word_file(contents: Contents, date: datetime.date, *, generator: str = "dsep") -> bytes:
    """The content of a .docx file."""
    document = _blank()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = _text(contents.title)[:255], "", ""
    properties.created = properties.modified = datetime.datetime.combine(date, datetime.time())
    document.add_heading(_text(contents.title), 0)
    document.add_paragraph(contents.dateline)
    for section in contents.sections:
        document.add_heading(section.heading, 1)
        for part in section.parts:
            _add(document, part)
    _keep_rows_whole(document)
    document.save(file := io.BytesIO())
    with zipfile.ZipFile(file, "a") as archive:
        archive.comment = generator.encode()
    return file.getvalue()


def _blank() -> Document:
    document = docx.Document()
    (page,) = document.sections
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Inches(1)
    for name, font, size, gap in (
        ("Normal", "Arial", 10, 7),
        ("Table Text", "Arial", 8.5, 2),
        ("Source Code", "Courier New", 8, 0),
    ):
        if name not in document.styles:
            document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style = document.styles[name]
        style.font.name, style.font.size = font, Pt(size)
        style.paragraph_format.space_after, style.paragraph_format.line_spacing = Pt(gap), 1.1
    document.styles["Table Text"].paragraph_format.space_before = Pt(2)
    return document


def _add(document: Document, part: Part) -> None:
    match part:
        case str():
            document.add_paragraph(_text(part))
        case Heading(text):
            document.add_heading(_text(text), 2)
        case Verbatim(text):
            document.add_paragraph(_text(text), "Source Code")
        case Instructions():
            for depth, line in part.walk():
                layout = document.add_paragraph(_text(line), "List Bullet").paragraph_format
                layout.left_indent, layout.first_line_indent = Pt(14 * (depth + 1)), Pt(-14)
        case Picture(_, description, content, width):
            shape = document.add_picture(io.BytesIO(content), Pt(width))
            scale = min(1, TEXT_WIDTH / width, Pt(TEXT_HEIGHT) / shape.height)
            shape.width, shape.height = Pt(scale * width), Pt(scale * shape.height.pt)
            document.element.xpath("//wp:docPr")[-1].set("descr", _text(description))
        case Form(_, table) | (Table() as table):
            _add_table(document, table)


def _add_table(document: Document, table: Table) -> None:
    texts = [[_text(shown(cell)) for cell in row] for row in (table.headers, *table.rows)]
    widths = _widths(texts)
    added = document.add_table(0, len(widths), "Table Grid")
    added.autofit = False
    for column, width in zip(added.columns, widths, strict=True):
        column.width = Pt(width)
    are_numeric = [
        table.is_numeric(at) and any(row[at] for row in texts[1:]) for at in range(len(widths))
    ]
    style = document.styles["Table Text"]
    for row in texts:
        for cell, text, is_numeric in zip(added.add_row().cells, row, are_numeric, strict=True):
            (paragraph,) = cell.paragraphs
            paragraph.style = style
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_numeric else None
            paragraph.add_run(text).bold = paragraph.paragraph_format.keep_with_next = (
                row is texts[0] or None
            )
    document.add_paragraph(style=style)


def _widths(rows: list[list[str]]) -> list[float]:
    """Each column gets room for its longest word, and then shares what is left by its need."""
    least, most = [], []
    for header, *cells in zip(*rows, strict=True):
        words = (word for text in (header, *cells) for word in re.split("[ \n]", text))
        lines = [line for text in cells for line in text.splitlines()] or [header * 2]
        least.append(14 + LETTER * min(max(map(len, words), default=1), 24))
        most.append(max(least[-1], 12 + LETTER * min(max(map(len, [*lines, header[:12]])), 70)))
    share = min(max(TEXT_WIDTH - sum(least), 0) / max(sum(most) - sum(least), 1), 1)
    scale = min(TEXT_WIDTH / sum(least), 1)
    return [scale * (low + share * (high - low)) for low, high in zip(least, most, strict=True)]


def _keep_rows_whole(document: Document) -> None:
    """No row is split between pages, and headers repeat. python-docx has no call for either."""
    for rows, mark in (("w:tr", "w:cantSplit"), ("w:tr[1]", "w:tblHeader")):
        for row in document.element.xpath(f"//w:tbl/{rows}"):
            row.get_or_add_trPr().append(OxmlElement(mark))


def _text(text: str) -> str:
    """XML has no way to hold control characters, or the two that are no characters at all."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
