"""What every result can do: print for people, and export its rows for programs."""

from __future__ import annotations

import csv
import io
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, TextIO

from dsep.display import Block, as_html, as_text

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]


ROWS_AT_A_TIME = 10_000


@cache
def columns_of(row_type: Any) -> tuple[str, ...]:
    """The fields of a named tuple, or those of a dataclass that are not declared `repr=False`."""
    if is_dataclass(row_type):
        return tuple(each.name for each in fields(row_type) if each.repr)
    return tuple(row_type._fields)


def row_of(record: object, *, omit_none: bool = False) -> Row:
    """A named tuple or a dataclass as a row."""
    row_type: Any = type(record)
    cells = ((name, getattr(record, name)) for name in columns_of(row_type))
    return {name: cell for name, cell in cells if not (omit_none and cell is None)}


class Result(ABC):
    """An answer. Subclasses are frozen dataclasses, declared with `repr=False`.

    One with many rows names their `row_type` and gives its `records`. Any other is its own one
    row. Only a result whose columns depend on the model spells out `columns` and `rows`.
    """

    row_type: ClassVar[type | None] = None

    def records(self) -> Iterable[object]:
        """Every row, as a `row_type`."""
        return (self,)

    @property
    def columns(self) -> Sequence[str]:
        """The keys of each row, which an empty table needs too."""
        return columns_of(self.row_type or self.__class__)

    def rows(self) -> Iterator[Row]:
        """Every row, at full precision. Cells are numbers, text, None, tuples or dicts."""
        return map(row_of, self.records())

    @abstractmethod
    def blocks(self) -> Iterable[Block]:
        """The result for people: the conclusion in a sentence, then the tables."""

    def summary(self) -> Row:
        """The figures that belong to no row."""
        return {}

    def to_frame(self) -> pd.DataFrame:
        """The rows as a pandas table."""
        import pandas as pd

        return pd.DataFrame(list(self.rows()), columns=list(self.columns))

    def to_json(self) -> str:
        """One JSON object: the summary, and the `rows`."""
        self.write_json(out := io.StringIO())
        return out.getvalue()

    def to_csv(self) -> str:
        """The rows as CSV in which a spreadsheet finds no formula."""
        self.write_csv(out := io.StringIO())
        return out.getvalue()

    def write_json(self, out: TextIO) -> None:
        """Write `to_json` a part at a time, with one row on each line."""
        encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
        out.write("{\n")
        out.writelines(f" {encode(k)}: {encode(v)},\n" for k, v in _plain(self.summary()).items())
        out.write(' "rows": [')
        rows, comma = iter(self.rows()), ""
        while part := list(islice(rows, ROWS_AT_A_TIME)):
            out.write(comma + ",".join(f"\n  {encode(_plain(row))}" for row in part))
            comma = ","
        out.write("\n ]\n}")

    def write_csv(self, out: TextIO) -> None:
        """Write `to_csv` a row at a time."""
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(map(csv_cell, self.columns))
        writer.writerows(self._csv_rows())

    def _csv_rows(self) -> Iterable[Iterable[Any]]:
        columns = self.columns
        return ([csv_cell(row[column]) for column in columns] for row in self.rows())

    def __repr__(self) -> str:
        return as_text(self.blocks())

    def _repr_html_(self) -> str:
        return as_html(self.blocks())


def _plain(value: Any) -> Any:
    """`value` in JSON's terms, which have no NaN or infinity."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value


def csv_cell(value: Any) -> Any:
    """`value` for one cell, with a quote before any text that a spreadsheet would run."""
    value = _plain(value)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    elif isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
