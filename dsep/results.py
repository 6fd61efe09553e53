"""What every result can do: print for people, and export its rows for programs."""

from __future__ import annotations

import csv
import io
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dsep.display import Block, as_html, as_text

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]


class Result(ABC):
    """An answer. Subclasses are frozen dataclasses, declared with `repr=False`."""

    @property
    @abstractmethod
    def columns(self) -> Sequence[str]:
        """The keys of each row, which an empty table needs too."""

    @abstractmethod
    def rows(self) -> Iterable[Row]:
        """Every row, at full precision. Cells are numbers, text, None, tuples or dicts."""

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
        whole = {**self.summary(), "rows": list(self.rows())}
        return json.dumps(_plain(whole), ensure_ascii=False, allow_nan=False, indent=1)

    def to_csv(self) -> str:
        """The rows as CSV in which a spreadsheet finds no formula."""
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(map(csv_cell, self.columns))
        writer.writerows(self._csv_rows())
        return out.getvalue()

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
