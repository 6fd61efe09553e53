"""The tables of evidence, trips, informants and rival theories."""

from copy import deepcopy
from itertools import count
from typing import Literal

from dsep.app.draft import Draft
from dsep.app.editing.nodes import free_name
from dsep.app.editing.question import forget, list_clue
from dsep.app.editing.renaming import rename_everywhere, rename_key, rename_values
from dsep.app.keys import Keys, put, table
from dsep.design.query.grammar import quoted
from dsep.errors import DsepError

Rows = Literal["evidence", "trips", "informants", "theories"]

NOUNS = {"evidence": "item", "trips": "trip", "informants": "informant", "theories": "theory"}
FIRST_RATES = {"sensitivity": 0.8, "false_positive": 0.1}
FIRST_ROWS: dict[str, Keys] = {"trips": {"cost": 1}, "informants": {"reliability": 0.8}}


def add_row(draft: Draft, rows: Rows, about: str | None = None) -> None:
    """Add a row, with figures to start from. An item is `about` a node, if one is named."""
    name = _unused(draft, rows)
    if rows == "theories":
        _add_theory(draft, name)
    elif rows == "evidence":
        put(draft.keys, [rows, name], {})
        set_about(draft, name, quoted(about) if about else _first_subject(draft))
        list_clue(draft, name, listed=True)
    else:
        put(draft.keys, [rows, name], dict(FIRST_ROWS[rows]))


def rename_row(draft: Draft, rows: Rows, name: str, to: str) -> None:
    """Rename a row, and whatever refers to it."""
    if rows == "evidence":
        rename_everywhere(draft.keys, name, free_name(draft, to, but=name))
        return
    to = " ".join(to.split())
    if not to or (to != name and to in table(draft.keys, rows)):
        raise DsepError(f"Give each {NOUNS[rows]} a name of its own.")
    rename_key(table(draft.keys, rows), name, to)
    if rows == "theories":
        rename_values(draft, "theory", {name: to})
        draft.theory = to if draft.theory == name else draft.theory
    for item in _items(draft):
        if item.get(NOUNS[rows]) == name:
            item[NOUNS[rows]] = to


def delete_row(draft: Draft, rows: Rows, name: str) -> None:
    """Delete a row, and the plain references to it."""
    if rows == "evidence":
        forget(draft, name)
    put(draft.keys, [rows, name], None)
    if "theories" not in draft.keys and draft.keys.get("query") == "theory":
        del draft.keys["query"]
    for item in _items(draft):
        if item.get(NOUNS[rows]) == name:
            del item[NOUNS[rows]]
        if rows == "theories" and item.get("about") == "theory":
            table(item, "chances").pop(name, None)


def set_about(draft: Draft, name: str, about: str) -> None:
    """Say what an item is about. It has two rates, or else a chance for each value or theory.

    The rates become the chances at the lowest value and the highest, and the other way round.
    Chances between those are left to be filled in, unless the item is new.
    """
    item = table(draft.keys, "evidence", name)
    is_new, item["about"] = not item, about
    old = table(item, "chances")
    figures = list(old.values()) or [item.get(key, rate) for key, rate in FIRST_RATES.items()][::-1]
    low, high = figures[0], figures[-1]
    if values := _values_to_rate(draft, about.strip()):
        ends = {values[0]: low, values[-1]: high}
        item["chances"] = {v: old.get(v, ends.get(v, 0.5 if is_new else "")) for v in values}
        for key in FIRST_RATES:
            item.pop(key, None)
    elif item.pop("chances", None) is not None or is_new:
        item |= {"sensitivity": high, "false_positive": low}


def _values_to_rate(draft: Draft, about: str) -> list[str]:
    """What an item needs a chance for each of: nothing, if it is about something true or false."""
    if about == "theory":
        return list(table(draft.keys, "theories"))
    variables = (draft.variable(node) for node in draft.graph.nodes if quoted(node) == about)
    return [str(value) for each in variables if not each.has_a_yes for value in each.values]


def _add_theory(draft: Draft, name: str) -> None:
    """A new theory starts as a copy of the one in view, which is named first if it is alone."""
    if draft.theory is None:
        put(draft.keys, ["theories", name], {})
        draft.keys.setdefault("query", "theory")
        draft.theory, name = name, _unused(draft, "theories")
    copied = deepcopy(table(draft.keys, *draft.scope))
    put(
        draft.keys, ["theories", name], {k: copied[k] for k in copied if k not in ("label", "note")}
    )
    draft.theory = name
    for item in _items(draft):
        if item.get("about") == "theory":
            put(item, ["chances", name], 0.5)


def _first_subject(draft: Draft) -> str:
    """A node between others, since that is what evidence is mostly about."""
    graph = draft.graph
    inner = [node for node in graph.nodes if graph.parents(node) and graph.children(node)]
    if nodes := inner or graph.nodes:
        return quoted(nodes[0])
    if draft.theory is None:
        raise DsepError("Evidence is about something. Draw a theory, or name rival ones, first.")
    return "theory"


def _unused(draft: Draft, rows: Rows) -> str:
    names = (f"{NOUNS[rows]}{number}" for number in count(1))
    return next(n for n in names if n not in table(draft.keys, rows) and n not in draft.graph)


def _items(draft: Draft) -> list[Keys]:
    return [table(draft.keys, "evidence", name) for name in table(draft.keys, "evidence")]
