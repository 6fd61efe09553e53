"""TOML as people type it, in Notepad or in Word, with errors that say what to do."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tomli  # the standard library's parser, compiled: three times as fast

from dsep.errors import DsepError, LimitError

STRAIGHT = str.maketrans("“”„«»‘’‚–−\xa0", '"""""\'\'\'-- ')


def write_toml(keys: Mapping[str, Any]) -> str:
    """The text of a table."""
    import tomli_w

    return tomli_w.dumps(keys, multiline_strings=True)


def read_toml(text: str) -> dict[str, Any]:
    """The table that `text` states. Word's quotes and spaces are read as plain ones."""
    try:
        with suppress(tomli.TOMLDecodeError):
            return tomli.loads(text)
        return tomli.loads(_straightened(text))
    except RecursionError:
        raise LimitError("The file's brackets are nested too deeply. Is it a study?") from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
        shown = f"\n  {line:.120}" if line else ""
        raise DsepError(
            f"This is not valid TOML: {error}. {_cure(str(error), line)}{shown}"
        ) from None


def _straightened(text: str) -> str:
    """Mend what Word makes of a study, but for text that is in plain quotes and apostrophes."""
    quoted = r'"{3}[^\0]*?"{3}|"(?:[^"\\\n]|\\.)*"' + r"|'{3}[^\0]*?'{3}|(?<!\w)'[^'\n]*'"
    plain = rf"{quoted}|(?<=\w)[’–](?=\w)"
    return re.sub(f"({plain})|[^\\0-\\x7f]", lambda m: m[1] or m[0].translate(STRAIGHT), text)


def _cure(error: str, line: str) -> str:
    if "twice" in error or "overwrite" in error:
        return "State each key and each [section] once."
    if re.search(r"[^\x00-\x7f][\w.]*\s*[]=]", re.sub(r'"[^"]*"|#.*', "", line)):
        return 'Put a name with accents or other scripts in quotes, as in [nodes."Größe"].'
    if re.search(r"=\s*(True|False|TRUE|FALSE|yes|no)\b", line):
        return "Write true or false, in lower case."
    if re.fullmatch(r'[^"]*"[^"]*', line):
        return 'Close the quotes, or put text of several lines between """ and """.'
    if re.match(r'\w+\s*=\s*"[^"]*"[^\s#]', line):
        return "Put text that holds \"quotes\" between 'single quotes'."
    if "\\" in line:
        return "Write a path with / in place of \\."
    if re.search(r"=\s*\d+,\d", line):
        return "Write decimals with a point: 1.5."
    return 'Write key = value, with text and unusual names in "quotes", and # before a comment.'
