"""Items of evidence as a spreadsheet, a row an item: reading one, and making one to fill in."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from dsep.design.data.formats import read_table
from dsep.design.data.spelling import bare, numbers
from dsep.design.model.items import ItemSpec
from dsep.design.query.binding import THEORY
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import spelled
from dsep.design.value.inquiry import Inquiry
from dsep.errors import DsepError, at, unknown
from dsep.files import FilePath
from dsep.results import csv_cell
from dsep.wording import listing

COLUMNS = (
    *("name", "label", "about", "sensitivity", "false_positive", "chances"),
    *("availability", "cost", "trip", "informant", "note"),
)
ALSO_CALLED = {
    "item": "name",
    "evidence": "name",
    "id": "name",
    "type I error": "false_positive",
    "type 1 error": "false_positive",
    "false positives": "false_positive",
    "false positive rate": "false_positive",
    "notes": "note",
}
RATES = ("sensitivity", "false_positive", "availability")


def read_evidence(path: FilePath) -> tuple[dict[str, ItemSpec], list[str]]:
    """The items of a spreadsheet by name, and remarks on all in it that was not used."""
    spellings = {bare(name): ALSO_CALLED.get(name, name) for name in (*COLUMNS, *ALSO_CALLED)}
    items: dict[str, ItemSpec] = {}
    unrated = []
    with at(path):
        table = read_table(path, [*COLUMNS, *ALSO_CALLED])
        keys = [spellings.get(bare(re.sub(r"[(\[].*", "", cell))) for cell in table.header]
        _check_header(table.header, keys)
        records = [(row, dict(zip(keys, cells, strict=True))) for row, cells in table.records()]
        names = {cells["name"] for _, cells in records}
        for row, cells in records:
            stated = {key: _unguarded(cell) for key, cell in cells.items() if key and cell}
            with at(f"row {row}"):
                if not (name := stated.pop("name", "")):
                    raise DsepError("This item has no name. Give it one, or delete the row.")
                if name in items:
                    raise DsepError(f"{name} is named twice. Give each item its own name.")
                with at(name):
                    if _is_rated(stated) or stated.get("about") in names:  # a copy needs no rates
                        items[name] = ItemSpec.checked(dict(_values(stated)))
                    else:
                        unrated.append(name)
    ignored = [cell for cell, key in zip(table.header, keys, strict=True) if cell and not key]
    remarks = [f"Columns of {path} that are ignored: {listing(ignored)}."] * bool(ignored)
    remarks += [f"Rows of {path} with no chances yet, left out: {listing(unrated)}."] * bool(
        unrated
    )
    return items, remarks


def evidence_template(study: Inquiry) -> str:
    """CSV with a row to fill in for each node and link that all theories have, and for rivals."""
    first, *others = [theory.model for theory in study.theories.values()] or [study.model]
    rows = []
    if study.theories:
        chances = "; ".join(f"{name} = 0.5" for name in study.theories)
        rows.append(
            {"name": "test of the theories", "about": THEORY, "note": f"chances: {chances}"}
        )
    for name, node in first.nodes.items():
        if not all(name in other.nodes for other in others):
            continue
        rows.append({"name": f"{name} record", "about": name})
        for parent, sign in zip(node.signature.parents, node.signs, strict=True):
            if all(parent.name in other.nodes for other in others):
                ends = (spelled(parent.values[end]) for end in (-1, 0))
                worlds = (f"{quoted(name)}[{quoted(parent.name)}={value}]" for value in ends)
                about = (" < " if sign == "-" else " > ").join(worlds)
                rows.append({"name": f"{parent.name} to {name}", "about": about})
    out = io.StringIO()
    writer = csv.DictWriter(out, COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: csv_cell(cell) for key, cell in row.items()} for row in rows)
    return out.getvalue()


def _check_header(header: Sequence[str], keys: list[str | None]) -> None:
    for needed in ("name", "about"):
        if needed not in keys:
            raise DsepError(f'There is no column "{needed}". The columns are {listing(COLUMNS)}.')
    for cell, key in zip(header, keys, strict=True):
        if key and keys.count(key) > 1:
            raise DsepError(f'Two columns give the "{key}". Keep one.')
        if not key and get_close_matches(
            cell.casefold(), set(COLUMNS).difference(keys), cutoff=0.7
        ):
            raise unknown(cell, "a column of evidence", COLUMNS)


def _is_rated(stated: Mapping[str, str]) -> bool:
    """In a spreadsheet a blank is a number that is not yet there, and never a perfect rate."""
    rates = [key for key in RATES[:2] if key in stated]
    if len(rates) == 1:
        (blank,) = set(RATES[:2]).difference(rates)
        raise DsepError(f"Its {blank} is blank. Fill it in, with a chance from 0 to 1.")
    return bool(rates) or "chances" in stated


def _unguarded(cell: str) -> str:
    """A cell without the quote that keeps a spreadsheet from running it."""
    return re.sub(r"^'(?=[=+@-])", "", cell)


def _values(stated: Mapping[str, str]) -> Iterator[tuple[str, Any]]:
    for key, cell in stated.items():
        with at(key):
            if key in RATES:
                yield key, _rate(cell)
            elif key == "chances":
                yield key, _chances(cell)
            else:
                yield key, _number(cell) if key == "cost" else cell


def _chances(cell: str) -> dict[str, float | list[float]]:
    """`low = 0.1; high = 0.8`. A comma parts them too, unless it is a decimal one."""
    chances = {}
    for part in re.split(r"[;\n]|,(?!\d)(?![^[]*\])", cell.strip("{} ")):
        value, sign, rate = part.rpartition("=" if "=" in part else ":")
        if not sign or (value := value.strip(' "')) in chances:
            raise DsepError(f'Write "{cell}" as low = 0.1; high = 0.8, with each value once.')
        chances[value] = _rate(rate)
    return chances


def _rate(cell: str) -> float | list[float]:
    """A chance, a percentage, or a range: `0.5..0.8`, `50-80%`, `[0.5, 0.8]`."""
    ends = re.split(r"\.\.|…|(?<=[\d% ])[-–] *(?=[\d.,])|\bto\b|;|, ", cell.strip("[] "))
    scale = 100 if "%" in cell else 1
    rates = [_number(end.replace("%", ""), most=scale) / scale for end in ends]
    return rates if rates[1:] else rates[0]


def _number(cell: str, most: float | None = None) -> float:
    readings = sorted(numbers(cell))
    if not readings:
        raise DsepError(f'"{cell.strip()}" is no number. Write one such as 0.6.')
    if most is None and readings[1:]:
        low, high = readings
        raise DsepError(f'"{cell}" could be {low:g} or {high:g}. Write it with no separator.')
    return readings[0]
