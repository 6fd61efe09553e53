"""A report as Markdown, with GitHub's tables. Users' text stays text."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from dsep.design.reporting.parts import Contents, Form, Instructions, Part, Picture
from dsep.display import Heading, Table, Verbatim, printable, shown


def markdown(contents: Contents, *, folder: str = ".", generator: str = "dsep") -> str:
    """The text. It looks for each picture in `folder`, as a PNG file of the picture's name."""
    pieces = [f"<!-- {generator} -->", f"# {_text(contents.title)}", _text(contents.dateline)]
    for section in contents.sections:
        pieces.append(f"## {_text(section.heading)}")
        pieces += (piece for part in section.parts for piece in _set(part, folder))
    return "\n\n".join(pieces) + "\n"


def _set(part: Part, folder: str) -> Iterator[str]:
    match part:
        case str():
            yield _text(part)
        case Heading(text):
            yield f"### {_text(text)}"
        case Verbatim(text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            yield f"{fence}\n{printable(text)}\n{fence}"
        case Instructions():
            yield "\n".join(f"{'  ' * depth}- {_text(line)}" for depth, line in part.walk())
        case Picture(name, description):
            yield f"![{_text(description)}]({quote(folder)}/{name}.png)"
        case Form(_, table) | (Table() as table):
            sides = ["--:" if table.is_numeric(at) else "---" for at in range(len(table.headers))]
            head, *rows = ([_text(shown(c)) for c in row] for row in (table.headers, *table.rows))
            yield "\n".join(map(_row, (head, sides, *rows)))


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _text(text: str) -> str:
    r"""One line, with a backslash before whatever would be markup.

    >>> print(_text("1. <b>*M*</b>\nat a_b"))
    1\. \<b\>\*M\*\</b\>; at a\_b
    """
    line = "; ".join(filter(None, map(str.strip, printable(text).splitlines())))
    line = re.sub(r"[][\\`*_<>|#&~$^@{}]|:(?=//|\w+:)|(?<=www)\.", r"\\\g<0>", line)
    return re.sub(r"^(\d*)([.)](?= |$)|(?<!\d)[-+=](?!\d))", r"\1\\\2", line)
