"""The cells of a text file, such as CSV.

The `csv` module says what the text means. It makes an object of every cell, though, so a block of
lines that need no interpreting is cut at its separators by numpy, and `csv` reads only its distinct
cells.
"""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from io import StringIO
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from dsep.design.arrays import Integers
from dsep.design.data.header import Header, Matcher
from dsep.design.data.tables import (
    HEADER_WITHIN,
    Cells,
    Collector,
    best_row,
    check_size,
)
from dsep.errors import DsepError, LimitError, at

SEPARATORS = ",;\t| "
MAX_LINE = 10**6

BLOCK = 2**16
"""The characters that are read at a time: few enough for the processor's cache."""

LONGEST_CELL = 60
_WORD = 5
"""The bytes of a cell that share one integer with the code of the bytes before them."""

SURELY_SMALL = 10**7
"""The lines of a file with more bytes are counted first, so that a refusal comes at once."""


def read_delimited(path: Path, matcher: Matcher) -> Cells:
    """The cells of a UTF-8 file, cut at whichever separator gives the best header."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = _lines(file)
            top = list(islice(lines, HEADER_WITHIN))
            separator = max(SEPARATORS, key=partial(_fit, top, matcher))
            table = Collector(_rows(chain(top, lines), separator), matcher, ragged=False)
            if path.stat().st_size > SURELY_SMALL:
                check_size(_count_lines(path) - table.start, table.header)
            while block := file.read(BLOCK) + next(lines, ""):
                _add_block(table, block, separator, lines)
            return table.cells()
    except UnicodeDecodeError:
        raise DsepError('This is not UTF-8 text. Save the file again, as "CSV UTF-8".') from None


def _add_block(table: Collector, block: str, separator: str, later: Iterator[str]) -> None:
    """Take the rows that start in `block`. A quoted cell may run on into the `later` lines."""
    if len(block) >= BLOCK and (plain := _plain_cells(block.encode(), separator, table.header)):
        codes, cells = plain
        table.add_codes(table.coded(_unquoted(cell, separator) for cell in cells).take(codes).T)
    else:
        own = StringIO(block)
        rows = _rows(chain(own, later), separator, table.end)
        table.add_rows(iter(lambda: next(rows) if own.tell() < len(block) else None, None))


@lru_cache(maxsize=4096)
def _unquoted(cell: str, separator: str) -> str:
    return "".join(next(_rows([cell], separator, strict=False)))


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise LimitError(f"A line has over {MAX_LINE:,} characters. Is this the right file?")
        yield line


def _count_lines(path: Path) -> int:
    with path.open("rb") as file:
        blocks = (np.frombuffer(each, np.uint8) for each in iter(partial(file.read, 2**18), b""))
        return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def _rows(
    lines: Iterable[str], separator: str, first: int = 1, *, strict: bool = True
) -> Iterator[list[str]]:
    """The cells of each row, of which the first has this number."""
    if separator == " ":
        lines = map(str.strip, lines)
    number = first
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict):
            yield row
            number += 1
    except csv.Error as error:
        with at(f"row {number}"):
            raise DsepError(
                f"A quote is not closed where its cell ends ({error}). Close or remove it."
            ) from None


def _fit(top: list[str], matcher: Matcher, separator: str) -> tuple[bool, int]:
    score = best_row(_rows(top, separator, strict=False), matcher)[0]
    return score > 0 and separator != " ", score  # a title has spaces, and may name nodes


def _plain_cells(block: bytes, separator: str, header: Header) -> tuple[Integers, list[str]] | None:
    """[row, used column] of places in a list of cells, if every separator ends a cell.

    That is so where each line is as wide as the header, and no cell leaves a quote open.
    """
    if separator == " " or b"\0" in block or not block.endswith(b"\n"):
        return None
    data = np.frombuffer(b"\n" + block + bytes(LONGEST_CELL + 8), np.uint8)
    width = len(header.names)
    is_break = data == ord("\n")
    rows = int(np.count_nonzero(is_break)) - 1
    cuts = np.flatnonzero(is_break | (data == ord(separator)))
    if len(cuts) != rows * width + 1 or not is_break[cuts[::width]].all():
        return None
    if b'"' in block:
        cells = cuts.searchsorted(np.flatnonzero(data == ord('"')))
        if not np.array_equal(cells[::2], cells[1::2]):
            return None
    lengths = (np.diff(cuts) - 1).reshape(rows, width)[:, header.used]
    if lengths.max() > LONGEST_CELL:
        return None
    return _distinct(data[1:], cuts[:-1].reshape(rows, width)[:, header.used], lengths)


def _distinct(
    data: NDArray[np.uint8], starts: Integers, lengths: Integers
) -> tuple[Integers, list[str]]:
    """Which of the distinct texts each of these stretches of `data` is, and those texts."""
    if (longest := int(lengths.max())) <= 1:
        codes = data.take(starts) * (lengths > 0)  # one byte can be its own code
        return codes, ["", *map(chr, range(1, codes.max() + 1))]
    import pandas as pd

    words = np.ndarray(len(data) - 7, "<i8", data, strides=(1,))  # the 8 bytes from each place on
    masks = 256 ** np.arange(_WORD + 1) - 1
    places, texts = np.zeros(starts.size, dtype=np.int64), [b""]
    for offset in range(0, longest, _WORD):
        word = words[offset:][starts] & masks.take(lengths - offset, mode="clip")
        places, keys = pd.factorize(places << 8 * _WORD | word.ravel())
        parts = (divmod(key, 256**_WORD) for key in keys.tolist())
        texts = [texts[before] + last.to_bytes(_WORD, "little") for before, last in parts]
    return places.reshape(starts.shape), [text.rstrip(b"\0").decode() for text in texts]
