"""What the graph and query grammars share: the spelling of names, and syntax errors."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from lark import Lark, Transformer, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from dsep.errors import DsepError

# Letters, digits, "_" and ".", with the combining marks that `\w` leaves out.
WORD = r"[\w.\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0eff]+"

# Text in the quotes that a word processor puts in the place of straight ones.
CURLY = r"""[“”„][^“”"\n]*[“”"]|[‘’‚][^‘’'\n]*[‘’']|[«»][^«»\n]*[«»]"""


def is_word(name: str) -> bool:
    """Whether `name` can be written without quotes."""
    return re.fullmatch(WORD, name) is not None


@cache
def _parser(grammar: str, builder: type[Transformer[Any, Any]]) -> Lark:
    """An LALR parser, which builds its result as it reads and so never recurses.

    It can begin at any rule whose name begins with "start".
    """
    rules = f"{grammar}\nWORD: /{WORD}/\nCURLY: /{CURLY}/"
    starts = re.findall(r"(?m)^ *(start\w*):", grammar)
    return Lark(rules, parser="lalr", lexer="basic", transformer=builder(), start=starts)


def parsed(
    text: str,
    grammar: str,
    builder: type[Transformer[Any, Any]],
    cures: Mapping[str, str],
    otherwise: str,
    start: str = "start",
) -> Any:
    """What `builder` makes of `text`; or an error with the cure whose pattern matches the fault."""
    try:
        return _parser(grammar, builder).parse(text, start=start)
    except UnexpectedInput as error:
        raise _syntax_error(text, error, cures, otherwise) from None


def pointing_at(text: str, position: int, problem: str) -> DsepError:
    """An error that shows the line of `text` at fault, with a mark under `position`."""
    start = text.rfind("\n", 0, position) + 1
    before = text[max(start, position - 40) : position].replace("\t", " ")
    after = text[position : position + 40].partition("\n")[0]
    line = text.count("\n", 0, position) + 1
    where = f"line {line}, " if "\n" in text.strip() else ""
    return DsepError(
        f"{problem} See {where}column {position - start + 1}:\n"
        f"  {before}{after}\n  {' ' * len(before)}^"
    )


def _syntax_error(
    text: str, error: UnexpectedInput, cures: Mapping[str, str], otherwise: str
) -> DsepError:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return pointing_at(text, len(text.rstrip()), f"The text ends too soon. {otherwise}")
    position = error.pos_in_stream or 0
    found = error.char if isinstance(error, UnexpectedCharacters) else vars(error)["token"]
    fitting = (cure for pattern, cure in cures.items() if re.compile(pattern).match(text, position))
    return pointing_at(text, position, f'Unexpected "{found}". {next(fitting, otherwise)}')
