"""The query, what is known, the clues within reach, and what they turned up."""

from typing import Literal

from dsep.app.draft import Draft
from dsep.app.editing.fields import read
from dsep.app.keys import listed as list_at
from dsep.app.keys import put, table, value_at
from dsep.app.statements import (
    Form,
    Setting,
    Values,
    conjunction,
    effect_query,
    read_conjunction,
    read_effect_query,
)
from dsep.design.query.grammar import quoted
from dsep.design.query.variables import Value
from dsep.design.studies.toml import write_toml
from dsep.errors import DsepError


def ask(draft: Draft, form: Form, cause: str, outcome: str) -> None:
    """Ask about the effect of a cause. Unless more is known, the case is the usual one for that."""
    draft.graph.known([cause, outcome])
    values, place = draft.values, draft.query_place()
    before = read_effect_query(value_at(draft.keys, *place), values)
    untouched = _usual_case(draft, values, *before) if before else {}
    put(draft.keys, place, effect_query(form, cause, outcome, values))
    if read_conjunction(draft.keys.get("given"), values) == untouched:
        _set_given(draft, _usual_case(draft, values, form, cause, outcome))


def ask_about(draft: Draft, name: str) -> None:
    """Ask what value a node has."""
    put(draft.keys, draft.query_place(), quoted(name))


def know(draft: Draft, name: str, value: Value | None) -> None:
    """Say that a node is known to have a value, or with None that it is not known."""
    known = read_conjunction(draft.keys.get("given"), draft.values)
    if known is None:
        raise DsepError("What is known is more than a list of values. Change it where it is typed.")
    _set_given(draft, {n: v for n, v in {**known, name: value}.items() if v is not None})


def offer(draft: Draft, name: str, offered: bool) -> None:
    """Say whether a clue is within reach."""
    if "clues" not in draft.keys:
        draft.keys["clues"] = list(draft.desk.study(write_toml(draft.keys)).clues)
    list_clue(draft, name, listed=offered)


def record(draft: Draft, name: str, found: Value | None) -> None:
    """Record what a search turned up, or with None take the finding back."""
    is_annotated = found is not None and table(draft.keys, "findings", name)
    put(draft.keys, ["findings", name, *["found"] * bool(is_annotated)], found)


def annotate(draft: Draft, name: str, key: Literal["date", "note"], typed: str) -> None:
    """Give a finding a date or a note."""
    finding = value_at(draft.keys, "findings", name)
    entry = dict(finding) if isinstance(finding, dict) else {"found": finding}
    put(entry, [key], read(typed, "date" if key == "date" else "text") if typed else None)
    if finding is not None:
        put(draft.keys, ["findings", name], entry if len(entry) > 1 else entry.get("found"))


def list_clue(draft: Draft, name: str, *, listed: bool) -> None:
    """Add a clue to the study's list or take it off, if the study has a list."""
    if "clues" in draft.keys and (name in (clues := list_at(draft.keys, "clues"))) != listed:
        draft.keys["clues"] = [*clues, name] if listed else [c for c in clues if c != name]


def forget(draft: Draft, name: str) -> None:
    """Take a node or an item out of the question, wherever that leaves no doubt of the meaning."""
    values, place = draft.values, draft.query_place()
    asked = read_effect_query(value_at(draft.keys, *place), values)
    if (asked and name in asked[1:]) or value_at(draft.keys, *place) == quoted(name):
        put(draft.keys, place, None)
        draft.remarks.append("The question was about it, so ask another.")
    if name in (read_conjunction(draft.keys.get("given"), values) or ()):
        know(draft, name, None)
    if name in table(draft.keys, "findings"):
        record(draft, name, None)
        draft.remarks.append("Its finding is deleted too.")
    list_clue(draft, name, listed=False)


def _usual_case(draft: Draft, values: Values, form: Form, cause: str, outcome: str) -> Setting:
    """The cause was present, and the outcome is what the question would explain."""
    case = {cause: values[cause][-1], outcome: values[outcome][0 if form == "lowered" else -1]}
    return {n: v for n, v in case.items() if form != "effect" and not draft.is_latent(n)}


def _set_given(draft: Draft, known: Setting) -> None:
    put(draft.keys, ["given"], conjunction(known) or None)
