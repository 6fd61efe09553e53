"""Reading and writing users' files, with errors that name the file."""

import math
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from dsep.errors import DsepError, FileInTheWay, LimitError, at

FilePath = str | os.PathLike[str]

MAX_TEXT_BYTES = 20_000_000

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""In order of trust: bytes are rarely valid UTF-8 by chance, and nearly always valid cp1252."""


def read_text(path: FilePath) -> str:
    """The text of a study or graph file."""
    try:
        if Path(path).stat().st_size > MAX_TEXT_BYTES:
            raise LimitError(f"{path} is over {MAX_TEXT_BYTES // 10**6} MB. Is it the right file?")
        with at(path), open_text(path) as file:
            return file.read()
    except OSError as error:
        raise DsepError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def open_text(path: FilePath) -> TextIO:
    """Open a file of text, whichever way Windows, Word or a spreadsheet has encoded it."""
    from charset_normalizer import from_bytes

    # Arrows and brackets look like noise to a measure that is made for prose. So that measure has
    # no threshold, and one short sample; every byte must still decode.
    content = Path(path).read_bytes()
    matches = from_bytes(content, 1, 16, threshold=math.inf, cp_isolation=ENCODINGS)
    match = min(matches, key=lambda each: ENCODINGS.index(each.encoding), default=None)
    if match is None or "\0" in str(match):
        raise DsepError("This is not plain text. Save it again, as text in UTF-8.")
    return Path(path).open(encoding=match.encoding.replace("utf_8", "utf_8_sig"))


def check_replaceable(
    path: FilePath, *, overwrite: bool, is_superseded: Callable[[Path], bool] = lambda _: False
) -> None:
    """Refuse to write over a file, unless told to `overwrite` it or nothing would be lost.

    `is_superseded` says whether the file is our own output, of the kind that is about to take its
    place and with nothing that the new one lacks.
    """
    target = Path(path)
    if overwrite or not target.is_file():
        return
    if not target.stat().st_mode & stat.S_IWUSR:
        raise FileInTheWay(f"{path} is read-only.")
    if not is_superseded(target):
        raise FileInTheWay(f"{path} already exists, and what it holds would be lost.")


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    try:
        with TemporaryDirectory(dir=target.parent, prefix=".dsep-") as folder:
            scratch = Path(folder, target.name)
            yield scratch
            scratch.replace(target)
    except OSError as error:
        raise DsepError(f"Cannot write {path}: {error.strerror}. Check the path.") from None


def write_text(path: FilePath, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
